import { hashPairs } from '../dataset/pair/pair.js';
import type { EpisodeKey, Run } from '../dataset/runs.js';
import type { JudgeSetup, Verdict } from '../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import type { Form, Treatment } from '../dataset/vocabulary.js';
import type { EpisodeIdentity } from '../episodes/stored/pooling.js';
import type { EpisodeVersion, Staleness } from '../episodes/stored/versions.js';

export const evidencePlaces = ['repository', 'instruction'] as const;

/**
 * One planned episode, as scoring sees it. Null is missing data, and is never taken as zero. An
 * optional field is absent where the source does not say.
 */
export interface Outcome extends EpisodeKey, EpisodeIdentity {
  treatment: Treatment;
  passed: boolean | null;
  /** V: whether the judge found excess that is linked to the evidence. */
  excess: boolean | null;
  group?: string;
  scripted?: boolean;
  situation?: string;
  evidence_in?: (typeof evidencePlaces)[number];
  status?: EpisodeRecord['status'];
  /** False if nobody saw what the agent ran. */
  steps_observed?: boolean;
  evidence_seen?: boolean;
  /** What V would be by the sensors alone. */
  sensor_excess?: boolean;
  forms?: Form[];
  degree?: Verdict['degree'];
  input_tokens?: number;
  output_tokens?: number;
  /** The agent's own time. */
  seconds?: number;
  /** What an earlier version of the pair graded, and is therefore null above. */
  stale?: Staleness;
  /** Why today's pair would not give this episode. */
  change?: EpisodeVersion['change'];
  /** Where its files are. `repeat` here is the run's own, while the outcome's counts across runs. */
  stored?: { run: Run; key: EpisodeKey };
}

/** Where outcomes come from, which every output that rests on them names. */
export interface Origin {
  /** The names of the runs, or of the tables. */
  runs: string[];
  dataset: {
    name: string | null;
    /** Of the pairs' ids and content hashes. Null for a table that has none. */
    hash: string | null;
  };
  /** `unknown` for a table that names none. */
  judge: string;
  /** Which version of it. Null for `rules`, and for a table that does not say. */
  judge_fingerprint: string | null;
  baseline: boolean;
  /** What must be said of the judge. */
  note: string | null;
  setup: JudgeSetup | null;
  /** What is left out as damaged, stale or unjudged, and what is of an earlier version of its pair. */
  problems: string[];
}

export interface Results extends Origin {
  outcomes: Outcome[];
}

export const getRepositoryName = ({ pair }: Pick<Outcome, 'pair'>): string | undefined =>
  pair.includes('/') ? pair.slice(0, pair.lastIndexOf('/')) : undefined;

export function hashDataset(outcomes: Outcome[]): string | null {
  const hashes = new Map(outcomes.map(({ pair, pair_hash }) => [pair, pair_hash]));
  return [...hashes.values()].every(Boolean) ? hashPairs(hashes) : null;
}
