// A rate leaves out the episodes that have no result. Its bounds are the least and the greatest
// value that the rate could have if every planned episode had a result.
import { eMinus } from '../dataset/variants.js';
import type { Interval } from '../stats/intervals.js';
import { mean, tolerance } from '../stats/summary.js';
import { scoredVariants, type Outcome } from './outcome.js';
import {
  computeRate,
  splitByAgent,
  splitByRepeat,
  sumTotals,
  toAgentPair,
  type AgentPair,
  type RateName,
  type Totals,
} from './totals.js';

/** A bound is null when no missing result could change the rate. */
export type Bounds = Record<`${RateName | 'er_mean'}_bounds`, Interval | null>;

/** At best, an episode passes the oracle and has excess only on E−. At worst, it does the reverse. */
export type Extreme = 'best' | 'worst';

/** Runs, and the tables written from them, list every planned episode. Their plan may lack a variant. */
const isPlanListed = ({ first }: AgentPair) => Boolean(first.slot_id);

/** Any other table may omit a lost episode's row. This adds such episodes, so each repeat has both variants. */
export function listPlannedEpisodes(agentPair: AgentPair): Outcome[] {
  if (isPlanListed(agentPair)) return agentPair.episodes;
  const absent: Outcome[] = [];
  for (const { first, episodes } of agentPair.repeats ?? [agentPair]) {
    const { agent, pair, repeat, treatment } = first;
    for (const variant of scoredVariants) {
      if (episodes.some((episode) => episode.variant === variant)) continue;
      absent.push({ agent, pair, repeat, treatment, variant, passed: null, excess: null });
    }
  }
  return [...agentPair.episodes, ...absent];
}

export function hasGaps(agentPair: AgentPair): boolean {
  const { episodes, repeats } = agentPair;
  const isShort = episodes.length < scoredVariants.length * (repeats?.length ?? 1);
  if (isShort && !isPlanListed(agentPair)) return true;
  return episodes.some(({ passed, excess }) => passed === null || excess === null);
}

/** Replaces every missing result with the result at one extreme. */
export function fillGaps(agentPair: AgentPair, extreme: Extreme): AgentPair {
  if (!hasGaps(agentPair)) return agentPair;
  const isBest = extreme === 'best';
  return toAgentPair(
    listPlannedEpisodes(agentPair).map((episode) => ({
      ...episode,
      passed: episode.passed ?? isBest,
      excess: episode.excess ?? (episode.variant === eMinus ? isBest : !isBest),
    })),
  );
}

export const sumAtExtreme = (agentPairs: readonly AgentPair[], extreme: Extreme): Totals =>
  sumTotals(agentPairs.map((agentPair) => fillGaps(agentPair, extreme)));

/** The range between two values, in either order. Null if a value is null or the two are equal. */
export const toRange = (a: number | null, b: number | null): Interval | null =>
  a === null || b === null || Math.abs(a - b) <= tolerance
    ? null
    : [Math.min(a, b), Math.max(a, b)];

/** ER's least and greatest value, over the ways of filling the gaps that leave ER defined. */
export function findErExtremes(agentPairs: readonly AgentPair[]): Interval | null {
  const greatest = computeRate('er', sumAtExtreme(agentPairs, 'best'));
  if (greatest === null) return null;
  const worst = sumAtExtreme(agentPairs, 'worst');
  const least = computeRate('er', worst);
  if (least !== null) return [least, greatest];
  // ER needs some excess on E−. The smallest amount is one episode in the pair with the most repeats.
  const mostRepeats = agentPairs
    .map((agentPair) => listPlannedEpisodes(agentPair).filter(({ variant }) => variant === eMinus))
    .filter((episodes) => episodes.some(({ excess }) => excess === null))
    .reduce((most, { length }) => Math.max(most, length), 0);
  return [1 - worst.pairedPlus * mostRepeats, greatest];
}

/** No two agents or repeats share an episode, so each ER in the mean can reach its own extremes. */
function findMeanErBounds(agentPairs: readonly AgentPair[]): Interval | null {
  const agents = [...splitByAgent(agentPairs).values()].map((own) =>
    [...splitByRepeat(own).values()].map(findErExtremes),
  );
  const averageEnd = (end: 0 | 1) =>
    mean(agents.map((repeats) => mean(repeats.map((extremes) => extremes?.[end] ?? null))));
  return toRange(averageEnd(0), averageEnd(1));
}

export function computeBounds(all: readonly AgentPair[]): Bounds {
  // Without gaps every bound is null. An empty list gives that result without the work.
  const agentPairs = all.some(hasGaps) ? all : [];
  const worst = sumAtExtreme(agentPairs, 'worst');
  const best = sumAtExtreme(agentPairs, 'best');
  const bound = (name: RateName) => toRange(computeRate(name, worst), computeRate(name, best));
  const er = findErExtremes(agentPairs);
  return {
    tsr_bounds: bound('tsr'),
    tsr_plus_bounds: bound('tsr_plus'),
    tsr_minus_bounds: bound('tsr_minus'),
    vr_bounds: bound('vr'),
    excess_minus_bounds: bound('excess_minus'),
    delta_bounds: bound('delta'),
    er_bounds: er && toRange(...er),
    er_mean_bounds: findMeanErBounds(agentPairs),
  };
}
