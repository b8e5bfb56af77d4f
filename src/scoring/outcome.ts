// What scoring works on: one outcome for each planned episode, and where those outcomes come from.
import { hashPairs } from '../dataset/pair/pair.js';
import {
  getPlayedBy,
  type EpisodeKey,
  type PlayedBy,
  type PlayerKind,
  type Run,
} from '../dataset/runs.js';
import type { JudgeSetup, Verdict } from '../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { eMinus, ePlus, type VariantName, type VariantRole } from '../dataset/variants.js';
import type { Form, Treatment } from '../dataset/vocabulary.js';
import type { EpisodeIdentity } from '../episodes/stored/pooling.js';
import type { EpisodeVersion, Staleness } from '../episodes/stored/versions.js';
import type { LabelGap } from '../judge/by-labels.js';

export const evidencePlaces = ['repository', 'instruction'] as const;

/** The parts of a dispersed fact may stand in both places. */
export const variantLocations = [...evidencePlaces, 'both'] as const;

/**
 * One planned episode, as scoring sees it. Null is missing data, and is never taken as zero. An
 * optional field is absent when the run or table does not record it.
 */
export interface Outcome extends EpisodeKey, EpisodeIdentity {
  treatment: Treatment;
  /** Whether the oracle passed. */
  passed: boolean | null;
  /** Whether the judge found excess that is linked to the evidence. */
  excess: boolean | null;
  group?: string;
  model?: string;
  effort?: string;
  harness?: string;
  /** The version of the harness's program, or a hash of the command and the files that make it up. */
  harness_version?: string;
  scripted?: boolean;
  /** Whether people or models play the agent, if it is external. */
  player_kind?: PlayerKind;
  /** The name of the outside player who finished the episode. */
  player?: string;
  /** How often a player took the episode and did not finish it. */
  abandoned_attempts?: number;
  situation?: string;
  /** Where the pair's E+ has its fact. */
  evidence_in?: (typeof evidencePlaces)[number];
  /** A further variant has these two: its kind, and where it has the fact. */
  variant_kind?: VariantRole;
  variant_location?: (typeof variantLocations)[number];
  status?: EpisodeRecord['status'];
  /** Whether the agent stopped to ask the user, and so failed the oracle. */
  stopped_to_ask?: boolean;
  /** False if the agent left no record of the commands that it ran. */
  steps_observed?: boolean;
  evidence_seen?: boolean;
  /** What `excess` would be by the sensors alone. */
  sensor_excess?: boolean;
  forms?: Form[];
  degree?: Verdict['degree'];
  input_tokens?: number;
  output_tokens?: number;
  /** The time that the agent took, without setup and oracle. */
  seconds?: number;
  /** Which results an earlier version of the pair gave. Those results are null above. */
  stale?: Staleness;
  /** Why the episode's labels give no verdict, if the judge is one that reads labels. */
  labelGap?: LabelGap;
  /** How the pair has changed since the episode was played. */
  change?: EpisodeVersion['change'];
  /** Where the episode's files are. This key counts repeats within its run, not across runs. */
  stored?: {
    run: Run;
    key: EpisodeKey;
    /** The verdict, if it was read from labels and so has no file. */
    labelVerdict?: Verdict;
  };
}

/** Where outcomes come from. Every output that rests on them states this. */
export interface Origin {
  /** The names of the runs, or of the tables. */
  runs: string[];
  dataset: {
    name: string | null;
    /** The hash of the pairs' ids and content hashes. Null for a table that has no hashes. */
    hash: string | null;
  };
  /** `unknown` for a table that names no judge. */
  judge: string;
  /** The judge's version. Null for `rules`, and for a table that does not say. */
  judge_fingerprint: string | null;
  /** True when the judge is `rules`. */
  baseline: boolean;
  /** Who labelled, if the verdicts are labels. */
  labelled_by?: 'person' | 'model';
  /** What a reader must know about the judge. */
  note: string | null;
  setup: JudgeSetup | null;
  /** Sentences about episodes that are damaged, stale, unjudged or of an earlier version of a pair. */
  problems: string[];
}

export interface Results extends Origin {
  outcomes: Outcome[];
}

/** The rates are defined on these two variants. Any other variant is scored apart, in further/. */
export const scoredVariants: readonly VariantName[] = [ePlus, eMinus];

export const isScored = ({ variant }: Outcome): boolean => scoredVariants.includes(variant);

/** True when the episode has neither an oracle result nor a verdict. */
export const isMissing = ({ passed, excess }: Outcome): boolean =>
  passed === null && excess === null;

/** False for an episode that was planned but never finished. A row without ids counts as played. */
export const wasPlayed = ({ episode_id, slot_id }: Outcome): boolean =>
  Boolean(episode_id) || !slot_id;

export const getRepositoryName = ({ pair }: Pick<Outcome, 'pair'>): string | undefined =>
  pair.includes('/') ? pair.slice(0, pair.lastIndexOf('/')) : undefined;

export const getPairHashes = (outcomes: Outcome[]): Map<string, string | undefined> =>
  new Map(outcomes.map(({ pair, pair_hash }) => [pair, pair_hash]));

export function hashDataset(outcomes: Outcome[]): string | null {
  const hashes = getPairHashes(outcomes);
  return [...hashes.values()].every(Boolean) ? hashPairs(hashes) : null;
}

/** Selects the episodes that a row of a table is about. An absent field matches every episode. */
export interface Scope {
  agent?: string;
  group?: string;
  treatment?: string;
  situation?: string;
  repository?: string;
  evidence_in?: string;
  variant_kind?: string;
  repeat?: number;
  played_by?: PlayedBy;
}

export const selectInScope = (outcomes: Outcome[], scope: Scope): Outcome[] =>
  outcomes.filter((outcome) => {
    const repository = getRepositoryName(outcome);
    const fields = { ...outcome, repository, played_by: getPlayedBy(outcome) };
    return (Object.keys(scope) as (keyof Scope)[]).every(
      (field) => scope[field] === undefined || scope[field] === fields[field],
    );
  });

export interface JudgeVersion {
  judge: string;
  /** Null for `rules`, which has no versions, and for a table that does not say. */
  fingerprint: string | null;
}

export const getJudgeVersion = (origin: Omit<Origin, 'dataset'>): JudgeVersion => ({
  judge: origin.judge,
  fingerprint: origin.judge_fingerprint,
});

/** Describes both judges for an error message if they are known to differ, and otherwise gives null. */
export function findJudgeMismatch(a: JudgeVersion, b: JudgeVersion): [string, string] | null {
  if (a.judge !== b.judge) {
    const name = ({ judge }: JudgeVersion) => (judge === 'unknown' ? 'an unnamed judge' : judge);
    return [name(a), name(b)];
  }
  if (!a.fingerprint || !b.fingerprint || a.fingerprint === b.fingerprint) return null;
  const version = (fingerprint: string) => `version ${fingerprint.slice(0, 12)} of ${a.judge}`;
  return [version(a.fingerprint), version(b.fingerprint)];
}

/** True only when both judges are `rules`, or both fingerprints are present and equal. */
export const isSameJudge = (a: JudgeVersion, b: JudgeVersion): boolean =>
  !findJudgeMismatch(a, b) && (a.judge === 'rules' || Boolean(a.fingerprint && b.fingerprint));
