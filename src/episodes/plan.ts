import { join } from 'node:path';
import type { ResolvedAgent } from '../agents/settings.js';
import type { Dataset } from '../dataset/dataset.js';
import {
  episodeId,
  plannedEpisodes,
  readManifest,
  readRecord,
  runNames,
  type EpisodeKey,
} from '../dataset/runs.js';
import type { EpisodeRecord, Tokens } from '../dataset/schemas/record.js';
import type { AgentSettings } from '../dataset/schemas/run.js';
import { collectProblems, InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { defaultJobs } from '../platform/pool.js';
import { plural } from '../platform/text.js';
import { parseQueueUrl } from '../queue/connection.js';
import { defaultQueuedJobs } from '../queue/dispatcher.js';
import { refuseChangedTasks, refuseMixing } from './manifest.js';
import { agentsOf, readRequest, type PlanOptions, type RunRequest } from './request.js';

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
    estimate: EpisodeEstimate | null;
  }[];
  /** For all that is left to run; with a queue, for one sandbox. Null if an agent has no estimate. */
  estimate: { seconds: number; tokens: number } | null;
  /** The episodes left to run, as they will be started. */
  order: string[];
  /** Pairs that cannot be run, through a fault of their own or of this machine. */
  left_out: { id: string; cause: 'input' | 'environment'; message: string }[];
}

/** An episode of the request, with as much of its record as a runner needs. */
export interface PlannedEpisode {
  key: EpisodeKey;
  earlier?: Pick<EpisodeRecord, 'status' | 'error' | 'tokens' | 'failed_attempts' | 'over_budget'>;
}

export const isFinished = ({ earlier }: PlannedEpisode): boolean =>
  earlier !== undefined && earlier.status !== 'infrastructure-error';

export const spentOn = (record: PlannedEpisode['earlier']): number =>
  [record, ...(record?.failed_attempts ?? [])].reduce(
    (sum, each) => sum + countTokens(each?.tokens),
    0,
  );

/** What the next attempt's record must say of those before it. */
export const failuresOf = (record: PlannedEpisode['earlier']): EpisodeRecord['failed_attempts'] =>
  record && [
    ...(record.failed_attempts ?? []),
    { error: record.error ?? '', tokens: record.tokens },
  ];

export const leftOutOf = ({ failures }: RunRequest): RunPlan['left_out'] =>
  [...failures].map(([id, error]) => ({
    id,
    cause: error instanceof InputError ? 'input' : 'environment',
    message: error.message,
  }));

export function makePlan(dataset: Dataset, request: RunRequest, wanted: PlanOptions) {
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
    jobs = queue === undefined ? defaultJobs() : defaultQueuedJobs,
  } = wanted;
  const slots = inSeededOrder(plannedEpisodes(pins), seed).map((key): PlannedEpisode => {
    const record = readRecord(request, key);
    if (!record) return { key };
    const { status, error, tokens, failed_attempts, over_budget } = record;
    return { key, earlier: { status, error, tokens, failed_attempts, over_budget } };
  });
  // Those that failed before come last, or a broken pair could stop every resume at its start.
  const hasFailed = ({ earlier }: PlannedEpisode) =>
    Number(earlier !== undefined && !earlier.over_budget);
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
    queue: queue === undefined ? null : parseQueueUrl(queue).shown,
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
export const planRun = (dataset: Dataset, wanted: PlanOptions): RunPlan =>
  makePlan(dataset, readRequest(dataset, wanted), wanted).plan;

/**
 * One repeat after another, each shuffled, with an agent's E+ and E− of a pair side by side in
 * either order. So a provider that drifts, or a run that stops early, favours no variant or agent.
 * An episode's place comes from a hash, and does not depend on which others are left to run.
 */
export function inSeededOrder(keys: EpisodeKey[], seed: number): EpisodeKey[] {
  return keys
    .map((key) => {
      const block = hashJson([seed, key.agent, key.pair, key.repeat]);
      return { key, place: block + hashJson([block, key.variant]) };
    })
    .sort((a, b) => a.key.repeat - b.key.repeat || (a.place < b.place ? -1 : 1))
    .map(({ key }) => key);
}

/** What one episode is likely to take. */
export interface EpisodeEstimate {
  seconds: number;
  tokens: number;
  basis: string;
}

/** Table 19, over its 9,600 episodes. */
const paper: EpisodeEstimate = { seconds: 80, tokens: 257_000, basis: "the paper's mean" };

const sampleSize = 50;

export const countTokens = (tokens: Tokens | null | undefined): number =>
  tokens ? tokens.input + tokens.output : 0;

function* earlierRecords(
  dataset: Dataset,
  { name, settings }: ResolvedAgent,
): Generator<EpisodeRecord> {
  for (const runName of runNames(dataset).reverse()) {
    const folder = join(dataset.root, 'runs', runName);
    const manifest = collectProblems([], () => readManifest(folder));
    if (!manifest) continue;
    const agents = manifest.agents.filter(
      (agent) => agent.name === name && agent.settings?.model === settings?.model,
    );
    for (const key of plannedEpisodes({ ...manifest, agents })) {
      const record = collectProblems([], () => readRecord({ folder }, key));
      if (record?.oracle) yield record;
    }
  }
}

/** From the agent's earlier episodes in this dataset; for a maker's CLI with none, from the paper. */
export function estimateFor(dataset: Dataset, player: ResolvedAgent): EpisodeEstimate | null {
  let [count, seconds, tokens] = [0, 0, 0];
  for (const record of earlierRecords(dataset, player)) {
    seconds += record.time.total_seconds;
    tokens += countTokens(record.tokens);
    if (++count === sampleSize) break;
  }
  if (!count) return player.declared?.harness.cli ? paper : null;
  return {
    seconds: Math.round((seconds / count) * 10) / 10,
    tokens: Math.round(tokens / count),
    basis: plural(count, 'earlier episode'),
  };
}
