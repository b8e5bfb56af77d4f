import type { Entry } from '../platform/file-tree.js';
import { withoutBom } from '../platform/text-file.js';

/** A project's files, as a recipe looks at them. */
export interface Project {
  paths: string[];
  has: (path: string) => boolean;
  /** Empty for a file that is not there. */
  text: (path: string) => string;
}

export function projectOf(files: Entry[]): Project {
  const contents = new Map(files.map(({ path, content }) => [path, content]));
  return {
    paths: [...contents.keys()],
    has: (path) => contents.has(path),
    text: (path) => withoutBom(contents.get(path) ?? Buffer.alloc(0)).toString(),
  };
}
