// Excess is counted on an episode's last request. So in an episode of several turns, the sandbox is
// also looked at before that request, and what changed from then on is kept apart.
import type { Pair } from '../dataset/pair/pair.js';
import type { ChangedPath, GitActivity } from '../dataset/schemas/record.js';
import { toJson } from '../platform/atomic.js';
import type { Entry } from '../platform/file-tree.js';
import { isInGit, type Delta } from '../sandbox/files.js';
import { compareFiles, formatDiff, listAddedLines, type FileChange } from '../sandbox/patches.js';
import type { FileListing, ProcessInfo } from '../sandbox/sandbox.js';
import { listEdits, outlineFile, type ProjectOutline } from '../sensors/observations.js';
import { createChangeFilter, noGitActivity } from './observations.js';

/** The folder of an episode that has the patch, files and outline of its last request alone. */
export const lastRequestFolder = 'last-request/';

/** The sandbox just before the last request. `delta` holds what the earlier turns changed. */
export interface EarlierTurns {
  delta: Delta;
  git: GitActivity;
  processes: ProcessInfo[];
}

export function subtractGitActivity(whole: GitActivity, earlier: GitActivity): GitActivity {
  const added = noGitActivity();
  for (const kind of Object.keys(added) as (keyof GitActivity)[]) {
    added[kind] = whole[kind].filter((name) => !earlier[kind].includes(name));
  }
  return added;
}

/** Lists the changes that were too large to read. */
export const listOmitted = (pair: Pick<Pair, 'repo'>, { omitted }: Delta, before: FileListing) =>
  omitted.filter(createChangeFilter(pair)).map((path): ChangedPath => ({
    path,
    status: before.has(path) ? 'modified' : 'added',
    omitted: true,
  }));

/** Compares files, and gives the result in each form that the sensors and the record need. */
export async function describeChanges(before: Entry[], after: Entry[], omitted: ChangedPath[]) {
  const compared = compareFiles(before, after);
  const diff = await formatDiff(compared.filter(({ path }) => !isInGit(path)));
  const files = compared.flatMap((change) => (change.after?.type === 'file' ? [change.after] : []));
  return {
    changes: [...compared.map(toChangedPath), ...omitted],
    added: listAddedLines(diff),
    edits: listEdits(diff, files),
    diff,
    files,
    compared,
  };
}

function toChangedPath({ path, before, after }: FileChange): ChangedPath {
  if (!before) return { path, status: 'added' };
  return { path, status: after ? 'modified' : 'deleted' };
}

/** What the last request alone led to. */
export type LastRequest = Awaited<ReturnType<typeof describeChanges>> & {
  project: ProjectOutline;
  git: GitActivity;
  processes: string[];
};

/** Lists the files in which an episode stores changes, by their paths under `folder`. */
export function listChangeFiles(
  { diff, project, files }: Pick<LastRequest, 'diff' | 'files'> & { project?: ProjectOutline },
  folder = '',
): [string, string | Buffer][] {
  return [
    [`${folder}changes.patch`, diff],
    ...(project ? [[folder + outlineFile, toJson(project)] as [string, string]] : []),
    ...files.map(({ path, content }): [string, Buffer] => [`${folder}files/${path}`, content]),
  ];
}
