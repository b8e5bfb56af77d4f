// A repository's files as plain data, which is all that the code in this folder works on.
import { memo } from '../platform/cache.js';
import { parseSource, type SourceTree } from './syntax.js';

export interface Project {
  /** Every file outside .git, sorted, including binaries, caches and installed packages. */
  paths: string[];
  tracked: ReadonlySet<string>;
  /**
   * The text of the project's own files by path, with LF line ends. Caches, installed packages,
   * links, binaries and files over 1 MiB have none.
   */
  texts: ReadonlyMap<string, string>;
  /** Parses a file on first use. It returns undefined if the file has no text or no grammar. */
  parse: (path: string) => Promise<SourceTree | undefined>;
}

/** By default the project has no files but those in `texts`, and git tracks them all. */
export function createProject(
  texts: Iterable<readonly [path: string, text: string]>,
  listing: { paths?: Iterable<string>; tracked?: Iterable<string> } = {},
): Project {
  const byPath = new Map(texts);
  const paths = [...(listing.paths ?? byPath.keys())].sort();
  const trees = new Map<string, Promise<SourceTree | undefined>>();
  async function parse(path: string) {
    const text = byPath.get(path);
    return text === undefined ? undefined : memo(trees, path, () => parseSource(path, text));
  }
  return { paths, tracked: new Set(listing.tracked ?? paths), texts: byPath, parse };
}
