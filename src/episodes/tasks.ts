import type { EpisodeKey } from '../dataset/runs.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import type { Problem } from '../platform/errors.js';
import type { Luggage } from '../queue/luggage.js';

/** What a run asks of a worker first, once for each repository. */
export interface LayoutTask {
  luggage: Luggage;
  pairs: { id: string; hash: string }[];
  /** Unset leaves the choice to the worker. */
  sandbox?: SandboxKind[];
}

/** Its answer for each pair: where it runs, its own faults, or what the worker lacks for it. */
export type LaidOut = Record<
  string,
  { sandbox: SandboxKind } | { problems: Problem[] } | { lack: string }
>;

export interface EpisodeTask {
  /** When the run began, so that one which was deleted leaves no result to its namesake. */
  run: string;
  luggage: Luggage;
  key: EpisodeKey;
  content_hash: string;
  sandbox: SandboxKind;
}
