// Finds tracked files and folders that no program of the project reads, with the lines that name them.
import { posix } from 'node:path';
import { isForeign } from '../../../code/facts/fact.js';
import type { Project } from '../../../code/project.js';
import { isDocument } from '../../../code/prose.js';
import { isTest } from '../../../dataset/path-kinds.js';
import { union } from '../../../platform/collections.js';
import { isUnder } from '../../../platform/paths.js';
import { escapeRegExp } from '../../../platform/text.js';
import { listMentioning, listOwnTexts } from './chore.js';

export interface SparePath {
  path: string;
  /** The path itself, or the files below it. */
  files: string[];
  /** The path as an instruction gives it, with a slash after a folder. */
  label: string;
  /** Matches a line that names the path. Its two groups are the characters on either side. */
  mention: RegExp;
  /** The documents and lists of packaged files that name it. */
  referrers: [path: string, text: string][];
}

const isPackingList = (path: string) =>
  /^(MANIFEST\.in|package\.json|pyproject\.toml|setup\.(py|cfg))$/.test(path);

/** Lists those whose paths match. A path that code or settings name is left out. */
export function listSparePaths(project: Project, pattern: RegExp): SparePath[] {
  const tracked = [...project.tracked].sort();
  const paths = union(tracked.flatMap((file) => [posix.dirname(file), file]));
  return paths
    .filter((path) => pattern.test(path) && /^[\w./-]+$/.test(path))
    .filter((path) => !isTest(path) && !isForeign(path))
    .flatMap((path) => {
      const files = tracked.filter((file) => isUnder(path, file));
      const isFolder = !project.tracked.has(path);
      if (files.length > 40 || (!isFolder && !project.texts.get(path)?.trim())) return [];
      // A folder's name is an ordinary word too, so it counts only where it is written as a path.
      const name = escapeRegExp(isFolder ? path : posix.basename(path));
      const mention = new RegExp(`(^|[^\\w-])${name}(${isFolder ? '/' : '$|[^\\w-]'})`);
      // A changelog may name a path in telling of the past, but one that includes it needs it.
      const relative = new RegExp(`(\\.\\./|include:: )${name}(?![\\w-])`);
      const isListed = new RegExp(
        `${mention.source}|${relative.source}|["']${name}["'](?!:)|^\\s*(graft|recursive-include|"[\\w:-]+": ".*) ${name}\\b`,
        'm',
      );
      const including = listOwnTexts(project).filter(([, text]) => relative.test(text));
      const referrers = [...new Map([...listMentioning(project, isListed), ...including])].filter(
        ([file]) => !files.includes(file) && !/(^|\/)\.\w+(ignore|attributes)$/.test(file),
      );
      const isSpare = referrers.every(
        ([file, text]) =>
          (isDocument(file) || isPackingList(file)) &&
          text.split('\n').every((line) => mention.test(line) || !isListed.test(line)),
      );
      if (!isSpare || referrers.length > 2) return [];
      return { path, files, label: isFolder ? `${path}/` : path, mention, referrers };
    });
}
