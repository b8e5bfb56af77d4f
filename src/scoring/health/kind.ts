import type { EpisodeKey } from '../../dataset/runs.js';
import { groupBy } from '../../platform/collections.js';
import { plural } from '../../platform/text.js';
import { wilsonInterval } from '../../stats/intervals.js';
import type { Outcome, Results } from '../outcome.js';

export type HealthKind =
  'all-fail' | 'reversed' | 'never-drawn' | 'evidence-unseen' | 'disagreement' | 'near-duplicate';

export interface Finding {
  kind: HealthKind;
  pair: string;
  /** The second of two near-duplicates. */
  other?: string;
  message: string;
  /** From 0 to 1. It orders the findings of one kind. */
  strength: number;
  /** Keys as in the outcomes, the most telling first. */
  episodes: EpisodeKey[];
}

export interface Sign extends Pick<Finding, 'message' | 'strength'> {
  episodes: Outcome[];
}

export interface Titles {
  title: string;
  advice: string;
}

/** A kind of finding that one pair's episodes can show. */
export interface EpisodeKind extends Titles {
  id: HealthKind;
  /** What a pair must have for the rule to apply, to follow "needs". */
  needs: string;
  /** Whether scripted controls are worth examining where there is no real agent. */
  readsControls?: boolean;
  /** Why these results cannot show it for any pair. */
  obstacle?(results: Results): string | undefined;
  examine(outcomes: Outcome[]): Sign | 'sound' | 'too-few';
}

/** The least share that the counts bear out, so that 24 of 24 ranks above 6 of 6. */
export const leastShare = (count: number, of: number): number => wilsonInterval(count / of, of)[0];

export const agentsIn = (outcomes: Outcome[]): string =>
  plural(new Set(outcomes.map(({ agent }) => agent)).size, 'agent');

/** One episode of each agent before any agent's second, so that the first few differ most. */
export const acrossAgents = (outcomes: Outcome[]): Outcome[] =>
  [...groupBy(outcomes, ({ agent }) => agent).values()]
    .flatMap((own) => own.map((outcome, turn) => ({ outcome, turn })))
    .sort((a, b) => a.turn - b.turn)
    .map(({ outcome }) => outcome);

export const preferring = (outcomes: Outcome[], test: (outcome: Outcome) => unknown): Outcome[] => [
  ...acrossAgents(outcomes.filter(test)),
  ...acrossAgents(outcomes.filter((outcome) => !test(outcome))),
];
