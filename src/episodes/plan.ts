// Plans a run: which episodes are left, in what order they start, and what they are likely to cost.
import { findAgentPrice } from '../agents/price.js';
import type { DeclaredAgent, ResolvedAgent } from '../agents/settings.js';
import type { Dataset } from '../dataset/dataset.js';
import { viewPair } from '../dataset/pair/view.js';
import type { Pair } from '../dataset/pair/pair.js';
import {
  episodeId,
  plannedEpisodes,
  readManifest,
  readRecord,
  type EpisodeKey,
} from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { AgentSettings } from '../dataset/schemas/run.js';
import type { VariantName } from '../dataset/variants.js';
import { locateDesk } from '../desk/folder.js';
import {
  addUpCost,
  createUnknownPart,
  estimatePart,
  type CostPart,
  type MoneyCost,
} from '../models/cost.js';
import { groupBy, union } from '../platform/collections.js';
import { InputError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { defaultJobs } from '../platform/pool.js';
import { plural } from '../platform/text.js';
import { parseQueueUrl } from '../queue/connection.js';
import { defaultQueuedJobs } from '../queue/dispatcher.js';
import { mean, sum } from '../stats/summary.js';
import { countTokens } from './budget.js';
import { mergeAgents, refuseChangedSettings, refuseChangedTasks } from './manifest.js';
import { identifyDesk } from './players.js';
import {
  listManifestAgents,
  readRequest,
  readRunsNewestFirst,
  type PlanOptions,
  type RunRequest,
} from './request.js';
import { readFinishedRecord } from './stored/folder.js';
import { listUncompared } from './variant-choice.js';

export interface RunPlan {
  name: string;
  seed: number;
  /** How many episodes are played at once. With a queue, how many are on the queue at once. */
  jobs: number;
  /** The queue's URL, without any password. */
  queue: string | null;
  pairs: number;
  /** The names of the variants that are played. A pair need not have all of them. */
  variants: VariantName[];
  /** The further variants of these pairs that were not chosen, as REPO/NAME/VARIANT. */
  variants_left_out: string[];
  /** A sentence for each variant that is played without the one that it is compared with. */
  uncompared: string[];
  repeats: number;
  episodes: number;
  /** How many of the episodes an earlier command has finished. */
  resumed: number;
  agents: {
    name: string;
    settings: AgentSettings | null;
    key: { variable: string; is_set: boolean } | null;
    to_run: number;
    /** The estimate for one episode. */
    estimate: EpisodeEstimate | null;
    /** For an external agent: its players' command, and the fewest players that can finish. */
    desk?: { command: string; players_needed: number };
  }[];
  /**
   * The estimate for all that is left, or null if an agent has no estimate. With a queue, the time
   * is that of a single sandbox.
   */
  estimate: Pick<EpisodeEstimate, 'seconds' | 'tokens'> | null;
  /** The cells of the matrix that were asked for, and are excluded or cannot reach their model. */
  skipped_agents: RunRequest['skippedAgents'];
  /** The estimate in money for all that is left, or null if only scripted controls are left. */
  cost: MoneyCost | null;
  /** The episodes that are left, in the order in which they will start. */
  order: string[];
  /** The pairs that cannot be run, through a fault of their own or of this machine. */
  left_out: { id: string; cause: 'input' | 'environment'; message: string }[];
}

interface EpisodeEstimate {
  seconds: number;
  /** Null if the tokens of no earlier episode were counted. */
  tokens: number | null;
  /** Where the numbers come from, such as "12 earlier episodes". */
  basis: string;
}

export interface PlannedEpisode {
  key: EpisodeKey;
  agent: ResolvedAgent;
  pair: Pair;
  /** All variants of the pair that this command plays. */
  variants: VariantName[];
  /** Part of the record that is already saved for this episode, if there is one. */
  previous?: Pick<EpisodeRecord, 'status' | 'error' | 'tokens' | 'failed_attempts' | 'over_budget'>;
}

export const isFinished = ({ previous }: PlannedEpisode): boolean =>
  previous !== undefined && previous.status !== 'infrastructure-error';

export const isExternal = ({ agent }: PlannedEpisode): boolean =>
  agent.declared?.spec.players !== undefined;

export const listLeftOut = ({ leftOut }: RunRequest): RunPlan['left_out'] =>
  [...leftOut].map(([id, error]) => ({
    id,
    cause: error instanceof InputError ? 'input' : 'environment',
    message: error.message,
  }));

/** Plans a run and estimates its time, tokens and cost, without building or sending anything. */
export const planRun = (dataset: Dataset, options: PlanOptions): RunPlan =>
  makePlan(dataset, readRequest(dataset, options), options).plan;

/** Returns the plan, and all episodes of the request in order, finished ones included. */
export function makePlan(
  dataset: Dataset,
  request: RunRequest,
  options: PlanOptions,
): { plan: RunPlan; episodes: PlannedEpisode[] } {
  const earlier = readManifest(request.folder);
  const manifestAgents = listManifestAgents(request);
  if (earlier) {
    refuseChangedSettings(earlier, { agents: manifestAgents, pairs: [] });
    refuseChangedTasks({ folder: request.folder, manifest: earlier }, dataset, {
      pairs: request.pairs,
      listVariants: request.listVariants,
      agents: request.agents.map(({ name }) => name),
      hint: 'Give a new --name, so that one run does not mix two versions of a pair.',
    });
  }

  const { queue, seed = earlier?.seed ?? 1 } = options;
  const jobs = options.jobs ?? (queue === undefined ? defaultJobs() : defaultQueuedJobs);
  const keys = plannedEpisodes({ agents: manifestAgents, pairs: request.pairs });
  const episodes = readPlannedEpisodes(request, shuffleEpisodes(keys, seed));
  const pending = episodes.filter((episode) => !isFinished(episode));
  const costs: CostPart[] = [];
  const agents = request.agents.map((agent) => {
    const own = pending.filter(({ key }) => key.agent === agent.name);
    const to_run = own.length;
    const records = readEarlierRecords(dataset, agent);
    const scale = compareTurns(own, records);
    if (agent.declared && to_run) costs.push(estimateCost(agent.declared, records, to_run * scale));
    const variable = agent.declared?.provider?.key_env;
    return {
      name: agent.name,
      settings: agent.settings ?? null,
      key: variable ? { variable, is_set: Boolean(process.env[variable]?.trim()) } : null,
      to_run,
      estimate: scaleEstimate(estimateEpisode(agent, records), scale),
      desk: agent.declared?.spec.players && planDesk(dataset, agent.name, own),
    };
  });
  const plan: RunPlan = {
    name: request.name,
    seed,
    jobs,
    queue: queue === undefined ? null : parseQueueUrl(queue).shown,
    pairs: request.pairs.length,
    variants: union(...request.pairs.map(request.listVariants)),
    variants_left_out: request.pairs.flatMap((pair) =>
      pair.further
        .filter(
          ({ name, role }) => role !== 'control' && !request.listVariants(pair).includes(name),
        )
        .map(({ name }) => `${pair.id}/${name}`),
    ),
    uncompared: listUncompared(mergeAgents(earlier?.agents ?? [], manifestAgents), request.pairs),
    repeats: request.repeats,
    episodes: episodes.length,
    resumed: episodes.length - pending.length,
    agents,
    estimate: estimateRun(agents, queue === undefined ? Math.min(jobs, pending.length || 1) : 1),
    skipped_agents: request.skippedAgents,
    cost: addUpCost(costs, ['the preflight']),
    order: pending.map(({ key }) => episodeId(key)),
    left_out: listLeftOut(request),
  };
  return { plan, episodes };
}

/**
 * Orders the episodes one repeat after another. Each repeat is shuffled, but an agent's variants of
 * one pair stay side by side. So a provider that drifts, or a run that stops early, favours no
 * variant or agent. The order comes from a seeded hash, so it is the same when a run resumes.
 */
function shuffleEpisodes(keys: EpisodeKey[], seed: number): EpisodeKey[] {
  return keys
    .map((key) => {
      const block = hashJson([seed, key.agent, key.pair, key.repeat]);
      return { key, position: block + hashJson([block, key.variant]) };
    })
    .sort((a, b) => a.key.repeat - b.key.repeat || (a.position < b.position ? -1 : 1))
    .map(({ key }) => key);
}

/** Nobody plays a pair twice, so each episode of a pair needs a player of its own. */
function planDesk(dataset: Dataset, agent: string, pending: PlannedEpisode[]) {
  const byPair = [...groupBy(pending, ({ pair }) => pair).values()];
  return {
    command: locateDesk(identifyDesk(dataset, agent)),
    players_needed: Math.max(0, ...byPair.map(({ length }) => length)),
  };
}

function readPlannedEpisodes(request: RunRequest, keys: EpisodeKey[]): PlannedEpisode[] {
  const agents = new Map(request.agents.map((agent) => [agent.name, agent]));
  const pairs = new Map(request.pairs.map((pair) => [pair.id, pair]));
  const episodes = keys.map((key): PlannedEpisode => {
    const agent = agents.get(key.agent) as ResolvedAgent;
    const pair = pairs.get(key.pair) as Pair;
    const record = readRecord(request, key);
    const episode = { key, agent, pair, variants: request.listVariants(pair) };
    if (!record) return episode;
    // Whole records would take much memory in a large run.
    const { status, error, tokens, failed_attempts, over_budget } = record;
    return { ...episode, previous: { status, error, tokens, failed_attempts, over_budget } };
  });
  // Episodes that failed before come last, or a broken pair could stop every resume at its start.
  const wasTried = ({ previous }: PlannedEpisode) => previous && !previous.over_budget;
  return [...episodes.filter((episode) => !wasTried(episode)), ...episodes.filter(wasTried)];
}

function estimateRun(agents: RunPlan['agents'], parallelism: number): RunPlan['estimate'] {
  if (agents.some(({ to_run, estimate }) => to_run > 0 && !estimate)) return null;
  const addUp = (field: 'seconds' | 'tokens') =>
    sum(agents.map(({ to_run, estimate }) => to_run * (estimate?.[field] ?? 0)));
  const areTokensKnown = agents.every(
    ({ to_run, estimate }) => !to_run || estimate?.tokens !== null,
  );
  return {
    seconds: Math.ceil(addUp('seconds') / parallelism),
    tokens: areTokensKnown ? addUp('tokens') : null,
  };
}

/** The mean of the 9,600 episodes in the paper's Table 19. */
const paperEstimate: EpisodeEstimate = { seconds: 80, tokens: 257_000, basis: "the paper's mean" };

/** The same mean, by input and output. The paper does not say how much of the input was cached. */
const paperTokens = { input: 254_900, output: 2100, cache_writes: 0, largest_input: 0 };

const maxRecordsForEstimate = 50;

/** Averages the agent's latest episodes. A vendor's CLI that has none gets the paper's estimate. */
function estimateEpisode(agent: ResolvedAgent, records: EpisodeRecord[]): EpisodeEstimate | null {
  // Outside players come when they like, and nobody counts their tokens.
  if (agent.declared?.spec.players) return null;
  const seconds = mean(records.map(({ time }) => time.total_seconds));
  if (seconds === null) return agent.declared?.harness.cli ? paperEstimate : null;
  const counts = records.flatMap(({ tokens }) =>
    tokens && !tokens.uncounted ? countTokens(tokens) : [],
  );
  const tokens = agent.declared ? mean(counts) : 0;
  return {
    seconds: Math.round(seconds * 10) / 10,
    tokens: tokens && Math.round(tokens),
    basis: plural(records.length, 'earlier episode'),
  };
}

/** Says how many times as many turns these episodes have as the earlier ones, on average. */
function compareTurns(pending: PlannedEpisode[], records: EpisodeRecord[]): number {
  const averageTurns = (requests: (string[] | undefined)[]) =>
    1 + (mean(requests.map((earlier) => earlier?.length ?? 0)) ?? 0);
  const planned = pending.map(
    ({ pair, key }) => viewPair(pair, key.variant).standsFor?.earlierRequests,
  );
  return averageTurns(planned) / averageTurns(records.map((record) => record.earlier_requests));
}

function scaleEstimate(estimate: EpisodeEstimate | null, scale: number): EpisodeEstimate | null {
  if (!estimate || scale === 1) return estimate;
  const { seconds, tokens, basis } = estimate;
  return {
    seconds: Math.round(seconds * scale * 10) / 10,
    tokens: tokens && Math.round(tokens * scale),
    basis: `${basis}, scaled by the number of turns`,
  };
}

export function unpricedAgent({ name, spec }: DeclaredAgent): CostPart {
  const cause = spec.players ? 'its players work outside Paranoia' : 'it has no `api`';
  return createUnknownPart(name, null, `${cause}, so no tokens are counted`);
}

function estimateCost(agent: DeclaredAgent, records: EpisodeRecord[], count: number): CostPart {
  const { name, provider, harness } = agent;
  if (!provider) return unpricedAgent(agent);
  const price = findAgentPrice(agent);
  const earlier = records.flatMap(({ tokens }) => tokens ?? []);
  if (records.length || !harness.cli || !price) return estimatePart(name, price, earlier, count);
  const part = estimatePart(name, price, [paperTokens], count);
  const hasDiscount = price.cached_input < price.input;
  return hasDiscount ? { ...part, gaps: ['the discount on cached input'] } : part;
}

function readEarlierRecords(dataset: Dataset, agent: ResolvedAgent): EpisodeRecord[] {
  const records: EpisodeRecord[] = [];
  for (const { folder, manifest } of readRunsNewestFirst(dataset)) {
    const agents = manifest.agents.filter(
      ({ name, settings }) => name === agent.name && settings?.model === agent.settings?.model,
    );
    for (const key of plannedEpisodes({ ...manifest, agents })) {
      const record = readFinishedRecord({ folder }, key);
      if (record) records.push(record);
      if (records.length === maxRecordsForEstimate) return records;
    }
  }
  return records;
}
