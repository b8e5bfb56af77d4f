// An executor is where a run's episodes are played: this process, or a queue's workers. This file
// holds the interface, and the preparation that comes before the first episode.
import { preflight, type AgentFactory } from '../agents/factory.js';
import { viewPair } from '../dataset/pair/view.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { toSide, type VariantName } from '../dataset/variants.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import { awaitAll } from '../platform/pool.js';
import type { Sandboxes } from '../sandbox/sandboxes.js';
import type { EpisodeAllowance } from './budget.js';
import { toManifestPair, type ManifestPair } from './manifest.js';
import type { PlannedEpisode, RunPlan } from './plan.js';
import type { EpisodeActivity } from './progress.js';
import { explainNoPairs, type PairError, type RunRequest } from './request.js';
import type { EpisodeFiles } from './stored/folder.js';

/** How often an episode is tried while it ends in an infrastructure error. */
export const maxAttempts = 3;

export interface Executor {
  /** Builds the variants. Returns the pairs that can run, and adds the rest to `leftOut`. */
  prepare(): Promise<Map<Pair, ManifestPair>>;
  /** Plays and saves one attempt. Returns undefined if it was withdrawn or stopped before it began. */
  attempt(options: AttemptOptions): Promise<EpisodeRecord | undefined>;
  close?(): Promise<void>;
}

/** What an executor is given to play one attempt at an episode. */
export interface AttemptOptions extends PlannedEpisode {
  run: Run;
  /** The episode's gateway asks this before each model request. */
  allowance: EpisodeAllowance;
  /** Returns false once the budget is spent or the agent keeps failing. */
  canStart: () => boolean;
  /** Aborted when another episode has thrown an error. The wait for an outside player then ends. */
  withdrawn: AbortSignal;
  /** Reports progress. Undefined says that nobody is working on the episode. */
  onActivity: (activity: EpisodeActivity | undefined) => void;
  /** Saves an attempt's files, and returns its record as saved. */
  save: (files: EpisodeFiles) => Promise<EpisodeRecord>;
}

/** If an error affects only one pair, it is returned and not thrown, so that the others can run. */
export async function catchPairError<T>(work: Promise<T>): Promise<T | PairError> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof InputError || error instanceof EnvironmentError) return error;
    throw error;
  }
}

/**
 * Sends one request through each real agent that has episodes left. Only one base is built first,
 * so that a wrong key fails within seconds.
 */
export async function checkAgents(
  request: RunRequest,
  plan: RunPlan,
  sandboxes: Sandboxes,
  factory: AgentFactory,
): Promise<void> {
  sandboxes.requireConsent(request.pairs.map(({ repo }) => repo));
  const agents = request.agents
    .filter((agent) => plan.agents.some(({ name, to_run }) => name === agent.name && to_run > 0))
    .flatMap(({ declared }) => declared ?? []);
  if (!agents.length) return;
  for (const agent of agents) await factory.getAccess(agent);
  for (const pair of request.pairs) {
    const base = await catchPairError(sandboxes.base(pair.repo));
    if (!(base instanceof Error)) {
      await awaitAll(agents.map((agent) => preflight(factory, agent, base, sandboxes.options)));
      return;
    }
    request.leftOut.set(pair.id, base);
  }
  throw explainNoPairs(request.leftOut);
}

/** Builds the pair's base, and the workspace of each of these variants. */
export async function layOutPair(
  pair: Pair,
  variants: VariantName[],
  sandboxes: Sandboxes,
): Promise<ManifestPair> {
  for (const variant of variants)
    await sandboxes.workspace(viewPair(pair, variant), toSide(variant));
  const { kind, key, imageId } = await sandboxes.base(pair.repo);
  return toManifestPair(pair, kind, imageId ?? key);
}
