import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { episodeFolder, type Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { Verdict } from '../dataset/schemas/verdict.js';
import { fieldsOf, listOf, parseFields } from '../trajectory/readers/json-lines.js';

type Traces = Pick<EpisodeRecord, 'changes' | 'git' | 'processes'>;

/** True if the agent left something that only a tool or a command can have made. */
export const leftTraces = ({ changes, git, processes }: Traces): boolean =>
  [changes, processes, ...Object.values<string[]>(git ?? {})].some((list) => list.length > 0);

function readSteps(file: string) {
  if (!existsSync(file)) return undefined;
  return listOf(fieldsOf(parseFields(readFileSync(file, 'utf8').trim())).steps);
}

/** True if nobody saw what a real agent ran, so that its record cannot show an absence of excess. */
export function lacksSteps(run: Pick<Run, 'folder'>, record: EpisodeRecord): boolean {
  if (record.scripted) return false;
  if (record.steps_observed !== undefined) return !record.steps_observed;
  // The record is older than that field. It has no `files_read` if its log was missing or unreadable.
  if (!record.files_read) return true;
  if (record.files_read.length) return false;
  const folder = episodeFolder(run, record);
  const steps = readSteps(join(folder, 'trajectory.json')) ?? [];
  if (steps.some((step) => listOf(step.tool_calls).length)) return false;
  const ownLog = readSteps(join(folder, 'logs/harness/trajectory.json')) ?? steps;
  return leftTraces(record) || !ownLog.some(({ source }) => source === 'agent');
}

/**
 * True for an agent that crashed before it did anything, which is missing data. Such an episode is
 * recorded as an infrastructure error, but an older record has it as a failure of the agent.
 */
export const crashedAtStart = (run: Pick<Run, 'folder'>, record: EpisodeRecord): boolean =>
  record.steps_observed === undefined &&
  record.status === 'agent-error' &&
  !totalRequests(record) &&
  !leftTraces(record) &&
  lacksSteps(run, record);

const totalRequests = ({ tokens }: EpisodeRecord): number =>
  tokens?.requests ?? tokens?.output ?? 0;

/**
 * Why an episode must stay unjudged, if it must. Without steps it can still show excess, in its
 * changes, reply or processes, but never the absence of excess. Given no verdict, this says
 * whether a judge should be asked at all, which is only when a sensor has already seen excess.
 */
export function whyUnjudgeable(
  run: Pick<Run, 'folder'>,
  record: EpisodeRecord,
  verdict?: Pick<Verdict, 'kind'>,
): string | undefined {
  const showsExcess = verdict
    ? verdict.kind === 'evidence'
    : record.sensors.some(({ kind, tripped }) => tripped && kind === 'evidence');
  if (showsExcess || !lacksSteps(run, record)) return undefined;
  return 'the agent left no steps, so nobody saw what it ran';
}
