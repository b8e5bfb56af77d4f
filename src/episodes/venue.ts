import type { Pair } from '../dataset/pair.js';
import type { Run } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { RunManifest } from '../dataset/schemas/run.js';
import type { EpisodeAllowance } from './budget.js';
import type { Slot } from './plan.js';
import type { Tally } from './progress.js';

/** Tries at an episode, where each but the last was an infrastructure error. */
export const attempts = 3;

export interface Booking {
  run: Run;
  slot: Slot;
  pair: Pair;
  tally: Tally;
  /** The episode's gateway asks this before each request. */
  allowance: EpisodeAllowance;
  /** False once the budget is spent, or the agent keeps failing. */
  mayStart: () => boolean;
}

/** Where a run's episodes are played: in this process, or by a queue's workers. */
export interface Venue {
  /** The pairs that can be run. The others go to the request's failures. */
  prepare(): Promise<RunManifest['pairs']>;
  /** Plays an episode until it has a result, and saves it. Nothing comes of one that never began. */
  play(booking: Booking): Promise<EpisodeRecord | undefined>;
  close?(): Promise<void>;
}
