import { posix } from 'node:path';
import { collectProblems } from '../platform/errors.js';
import { byPath, fileEntry, isLitter, type Entry } from '../platform/file-tree.js';
import { tryGitSync } from '../platform/git.js';
import { perDataset } from './dataset.js';
import { pairFolderFrom } from './pair-folder.js';
import { parsePair, type Pair } from './pair.js';

/** What git prints. It is empty outside a repository, where a dataset has no history. */
const git = (cwd: string, args: string[], input?: string): Buffer =>
  tryGitSync(args, { cwd, input }) ?? Buffer.alloc(0);

/** The files of a folder at one commit, with paths relative to that folder. */
function readCommittedFiles(root: string, commit: string, folder: string): Entry[] {
  const listing = git(root, ['ls-tree', '-rz', commit, '--', `${folder}/`]).toString();
  const files = [...listing.matchAll(/100(644|755) blob (\w+)\t([^\0]+)\0/g)]
    .map(([, mode = '', id = '', path = '']) => ({ mode, id, path: posix.relative(folder, path) }))
    .filter(({ path }) => !path.split('/').some(isLitter));
  const blobs = git(root, ['cat-file', '--batch'], files.map(({ id }) => `${id}\n`).join(''));
  // Each blob comes as the line "ID blob SIZE", its bytes and a newline.
  let offset = 0;
  return files.map(({ mode, path }) => {
    const start = blobs.indexOf('\n', offset) + 1;
    const size = Number(blobs.toString('latin1', offset, start).split(' ')[2]);
    offset = start + size + 1;
    return fileEntry(path, blobs.subarray(start, start + size), parseInt(mode, 8));
  });
}

/**
 * The versions of a pair's folder in the dataset's git history, the newest first. Each is read with
 * today's repo.yaml, so its content hash matches an old one only if the repository is unchanged.
 */
export const committedVersions = perDataset((dataset, id): Pair[] => {
  const folder = `pairs/${id}`;
  const paths = [folder, `:(exclude)${folder}/reviews`];
  const commits = git(dataset.root, ['rev-list', '--all', '--max-count=50', '--', ...paths]);
  return (commits.toString().match(/\w+/g) ?? []).flatMap((commit) => {
    const files = readCommittedFiles(dataset.root, commit, folder).sort(byPath);
    return collectProblems([], () => parsePair(dataset, id, pairFolderFrom(folder, files))) ?? [];
  });
});
