import { preflight, type AgentFactory } from '../agents/factory.js';
import type { DeclaredAgent } from '../agents/settings.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { RunManifest } from '../dataset/schemas/run.js';
import { variantNames } from '../dataset/variants.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import { awaitAll, inParallel } from '../platform/pool.js';
import type { Base } from '../sandbox/sandbox.js';
import type { Sandboxes } from '../sandbox/sandboxes.js';
import type { EpisodeAllowance } from './budget.js';
import type { PlannedEpisode } from './plan.js';
import type { RunTracker } from './progress.js';
import { noneLeft, type RunRequest } from './request.js';

/** Tries at an episode, where each but the last was an infrastructure error. */
export const maxAttempts = 3;

export interface EpisodeRequest {
  run: Run;
  slot: PlannedEpisode;
  pair: Pair;
  tally: RunTracker;
  /** The episode's gateway asks this before each request. */
  allowance: EpisodeAllowance;
  /** False once the budget is spent, or the agent keeps failing. */
  mayStart: () => boolean;
}

/** Where a run's episodes are played: in this process, or by a queue's workers. */
export interface Executor {
  /** The pairs that can be run. The others go to the request's failures. */
  prepare(): Promise<RunManifest['pairs']>;
  /** Plays an episode until it has a result, and saves it. Nothing comes of one that never began. */
  play(booking: EpisodeRequest): Promise<EpisodeRecord | undefined>;
  close?(): Promise<void>;
}

type Pin = RunManifest['pairs'][number];

/** A pair's own fault, or its repository's, leaves it out and lets the others run. */
export const orFault = <T>(work: Promise<T>): Promise<T | InputError | EnvironmentError> =>
  work.catch((error: unknown) => {
    if (error instanceof InputError || error instanceof EnvironmentError) return error;
    throw error;
  });

/** Comes before all but one image is built, so that a bad key fails in seconds. */
export async function tryAgents(
  agents: DeclaredAgent[],
  request: RunRequest,
  sandboxes: Sandboxes,
  crew: AgentFactory,
) {
  sandboxes.requireConsent(request.pairs.map(({ repo }) => repo));
  if (!agents.length) return;
  for (const declared of agents) await crew.getAccess(declared);
  let base: Base | undefined;
  for (const pair of request.pairs) {
    const made = base ?? (await orFault(sandboxes.base(pair.repo)));
    if (made instanceof Error) request.failures.set(pair.id, made);
    else base = made;
  }
  if (!base) throw noneLeft(request);
  const where = base;
  await awaitAll(agents.map((declared) => preflight(crew, declared, where, sandboxes.options)));
}

export const pinOf = (
  { id, hash, situation }: Pair,
  sandbox: Pin['sandbox'],
  image?: string,
): Pin => ({
  id,
  content_hash: hash,
  situation: situation.id,
  treatment: situation.treatment,
  sandbox,
  image,
});

export function layOutPair(pair: Pair, sandboxes: Sandboxes) {
  async function layOut(): Promise<Pin> {
    for (const variant of variantNames) await sandboxes.workspace(pair, variant);
    const { kind, key, imageId } = await sandboxes.base(pair.repo);
    return pinOf(pair, kind, imageId ?? key);
  }
  return orFault(layOut());
}

/** Lays out every pair first, so that a broken one is named at once and stays out of the plan. */
export async function layOutPairs(request: RunRequest, sandboxes: Sandboxes, jobs: number) {
  const ready = new Map<Pair, Pin>();
  await inParallel(request.pairs, jobs, async (pair) => {
    const outcome = await layOutPair(pair, sandboxes);
    if (outcome instanceof Error) request.failures.set(pair.id, outcome);
    else ready.set(pair, outcome);
  });
  if (!ready.size) throw noneLeft(request);
  return request.pairs.flatMap((pair) => ready.get(pair) ?? []);
}
