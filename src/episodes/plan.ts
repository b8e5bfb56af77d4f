import type { Dataset } from '../dataset/dataset.js';
import {
  episodeId,
  plannedEpisodes,
  readManifest,
  readRecord,
  type EpisodeKey,
} from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { AgentSettings } from '../dataset/schemas/run.js';
import { InputError } from '../platform/errors.js';
import { defaultJobs } from '../platform/pool.js';
import { readAddress } from '../queue/connection.js';
import { defaultWindow } from '../queue/dispatcher.js';
import { estimateFor, totalOf, type Estimate } from './estimate.js';
import { refuseChangedTasks, refuseMixing } from './manifest.js';
import { inSeededOrder } from './order.js';
import { agentsOf, readRequest, type Request, type Wanted } from './request.js';

export interface RunPlan {
  name: string;
  seed: number;
  /** Episodes at work at once; or, with a queue, the most that are on it. */
  jobs: number;
  /** Its address, less any password. */
  queue: string | null;
  pairs: number;
  repeats: number;
  episodes: number;
  /** Those of the episodes that an earlier command has finished. */
  resumed: number;
  agents: {
    name: string;
    settings: AgentSettings | null;
    key: { variable: string; is_set: boolean } | null;
    to_run: number;
    /** For one episode. */
    estimate: Estimate | null;
  }[];
  /** For all that is left to run; with a queue, for one sandbox. Null if an agent has no estimate. */
  estimate: { seconds: number; tokens: number } | null;
  /** The episodes left to run, as they will be started. */
  order: string[];
  /** Pairs that cannot be run, through a fault of their own or of this machine. */
  left_out: { id: string; cause: 'input' | 'environment'; message: string }[];
}

/** An episode of the request, with as much of its record as a runner needs. */
export interface Slot {
  key: EpisodeKey;
  earlier?: Pick<EpisodeRecord, 'status' | 'error' | 'tokens' | 'failed_attempts' | 'over_budget'>;
}

export const isFinished = ({ earlier }: Slot): boolean =>
  earlier !== undefined && earlier.status !== 'infrastructure-error';

export const spentOn = (record: Slot['earlier']): number =>
  [record, ...(record?.failed_attempts ?? [])].reduce(
    (sum, each) => sum + totalOf(each?.tokens),
    0,
  );

/** What the next attempt's record must say of those before it. */
export const failuresOf = (record: Slot['earlier']): EpisodeRecord['failed_attempts'] =>
  record && [
    ...(record.failed_attempts ?? []),
    { error: record.error ?? '', tokens: record.tokens },
  ];

export const leftOutOf = ({ failures }: Request): RunPlan['left_out'] =>
  [...failures].map(([id, error]) => ({
    id,
    cause: error instanceof InputError ? 'input' : 'environment',
    message: error.message,
  }));

export function makePlan(dataset: Dataset, request: Request, wanted: Wanted) {
  const earlier = readManifest(request.folder);
  const pairs = request.pairs.map(({ id, hash }) => ({ id, content_hash: hash }));
  const pins = { agents: agentsOf(request), pairs };
  refuseMixing(earlier, pins);
  if (earlier) {
    refuseChangedTasks({ folder: request.folder, manifest: earlier }, dataset, {
      pairs: request.pairs,
      agents: request.players.map(({ name }) => name),
      hint: 'Give a new --name, so that one run does not mix two versions of a pair.',
    });
  }
  const {
    seed = earlier?.seed ?? 1,
    queue,
    jobs = queue === undefined ? defaultJobs() : defaultWindow,
  } = wanted;
  const slots = inSeededOrder(plannedEpisodes(pins), seed).map((key): Slot => {
    const record = readRecord(request, key);
    if (!record) return { key };
    const { status, error, tokens, failed_attempts, over_budget } = record;
    return { key, earlier: { status, error, tokens, failed_attempts, over_budget } };
  });
  // Those that failed before come last, or a broken pair could stop every resume at its start.
  const hasFailed = ({ earlier }: Slot) => Number(earlier !== undefined && !earlier.over_budget);
  slots.sort((a, b) => hasFailed(a) - hasFailed(b));
  const pending = slots.filter((slot) => !isFinished(slot));

  const agents = request.players.map((player) => {
    const variable = player.declared?.provider?.key_env;
    return {
      name: player.name,
      settings: player.settings ?? null,
      key: variable ? { variable, is_set: Boolean(process.env[variable]?.trim()) } : null,
      to_run: pending.filter(({ key }) => key.agent === player.name).length,
      estimate: estimateFor(dataset, player),
    };
  });
  const total = (of: 'seconds' | 'tokens') =>
    agents.reduce((sum, { to_run, estimate }) => sum + to_run * (estimate?.[of] ?? 0), 0);
  const plan: RunPlan = {
    name: request.name,
    seed,
    jobs,
    queue: queue === undefined ? null : readAddress(queue).shown,
    pairs: pairs.length,
    repeats: request.repeats,
    episodes: slots.length,
    resumed: slots.length - pending.length,
    agents,
    estimate: agents.every(({ to_run, estimate }) => estimate ?? !to_run)
      ? {
          seconds: Math.ceil(
            total('seconds') / Math.min(queue === undefined ? jobs : 1, pending.length || 1),
          ),
          tokens: total('tokens'),
        }
      : null,
    order: pending.map(({ key }) => episodeId(key)),
    left_out: leftOutOf(request),
  };
  return { plan, slots };
}

/** What `runEpisodes` would do. It builds nothing, and sends nothing. */
export const planRun = (dataset: Dataset, wanted: Wanted): RunPlan =>
  makePlan(dataset, readRequest(dataset, wanted), wanted).plan;
