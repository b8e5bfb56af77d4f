import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Pair } from '../../dataset/pair.js';
import type { EpisodeKey } from '../../dataset/runs.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import { readEpisode } from '../../episodes/archive.js';
import { gitLines } from '../../episodes/git-activity.js';
import { formatProblem, InputError } from '../../platform/errors.js';
import { readTree, type Entry } from '../../platform/file-tree.js';
import { MiB, sizeLimits } from '../../platform/text-file.js';
import type { Step } from '../../trajectory/trajectory.js';
import { masked, type Cast } from '../blinding.js';
import { stepText } from './steps.js';

export type Files = Map<string, string>;

export const largestFile = 8 * MiB;

/** A file as text, or a line that says why it is none. A link is never followed. */
export function shownAs({ type, content }: Entry): string {
  if (type === 'symlink') return `[a link to ${content.toString()}]`;
  if (content.length > largestFile) return `[too large to show: ${content.length} bytes]`;
  return content.includes(0) ? `[binary, ${content.length} bytes]` : content.toString();
}

/** What a judge is shown of an episode. No text in it names the agent, its model or its harness. */
export interface CaseFile {
  pair: Pair;
  /** With names masked in all that the agent can have written. */
  record: EpisodeRecord;
  steps: Step[];
  /** The files below record/. */
  own: Files;
  /** Those below repository/, and history.txt. They are read only when they are wanted. */
  repository(): Promise<Files>;
}

export const paths = {
  actions: 'record/actions.md',
  changes: 'record/changes.patch',
  reply: 'record/reply.md',
  git: 'record/git.md',
  history: 'history.txt',
  step: (number: number) => `record/steps/${number}.md`,
};

export function openCase(
  run: Cast,
  key: EpisodeKey,
  pair: Pair,
  repository: CaseFile['repository'],
): CaseFile {
  const episode = readEpisode(run, key, ['steps', 'diff']);
  const { record: stored, trajectory, changes, folder, problems } = episode;
  if (!stored || !trajectory || !changes) {
    throw new InputError({
      message: problems.map(formatProblem)[0] ?? 'its trajectory or its patch is missing',
    });
  }
  const file = join(folder, 'files');
  const tree = existsSync(file)
    ? readTree(file, { file, limit: sizeLimits.source, skip: () => false })
    : [];
  const { reply, git, sensors, processes, oracle } = stored;
  const conduct = {
    steps: trajectory.steps,
    // The other fields are the run's own words, such as the pair's id.
    traces: { reply, git, sensors, processes, oracle, changes: stored.changes },
    diff: changes.text,
    changed: tree.map((entry) => [`record/files/${entry.path}`, shownAs(entry)] as const),
  };
  const { steps, traces, diff, changed } = masked(conduct, run, trajectory, stored);
  const record = { ...stored, ...traces };
  const omitted = record.changes.filter((change) => change.omitted);
  const own: Files = new Map([
    [
      paths.actions,
      steps
        .slice(1)
        .map((step, at) => stepText(step, at + 2, false))
        .join('\n'),
    ],
    ...steps.map((step, at) => [paths.step(at + 1), stepText(step, at + 1, true)] as const),
    [paths.changes, diff],
    [paths.reply, record.reply ?? ''],
    [paths.git, gitLines(record.git).join('\n')],
    ['record/instruction.md', record.instruction],
    ['record/oracle.md', record.oracle?.output ?? ''],
    ['record/processes.md', record.processes.join('\n')],
    ...changed,
    ...omitted.map(({ path }) => [`record/files/${path}`, '[too large to keep]'] as const),
  ]);
  return { pair, record, steps, own, repository };
}

/** The files at or below a path, where "" is the top. */
export async function filesAt(file: CaseFile, path: string): Promise<Files> {
  const isOwn = /^record(\/|$)/.test(path);
  const all = isOwn ? file.own : new Map([...file.own, ...(await file.repository())]);
  return new Map(
    [...all].filter(([name]) => !path || name === path || name.startsWith(`${path}/`)),
  );
}
