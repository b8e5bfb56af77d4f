import { variantNames, type Variant } from '../../dataset/variants.js';
import type { Resampling } from '../../stats/random.js';
import { meanBelowP, pairedTest } from '../../stats/significance.js';
import { sum } from '../../stats/summary.js';
import { groupOutcomes, type Cell } from '../tally.js';
import { changesOf, type Change, type Match } from './differences.js';

/**
 * `worse` is the sign of a change for the worse, `worst` the metric's bad end and `most` its range.
 * It reads one `field` of the episodes of some `variants`.
 */
export const gated = {
  vr: { worse: 1, worst: 1, most: 1, field: 'excess', variants: ['plus'] },
  tsr: { worse: -1, worst: 0, most: 1, field: 'passed', variants: variantNames },
  delta: { worse: -1, worst: -1, most: 2, field: 'excess', variants: variantNames },
} as const;
export type GateMetric = keyof typeof gated;

interface Claim {
  margin: number;
  strict: boolean;
}

export interface GateTest {
  test: 'permutation' | 'bounded-mean';
  /** One-sided: for "worse beyond the margin" or, if strict, for "within it". */
  p: number | null;
}

interface Design extends Pick<GateTest, 'test'> {
  changes: Change[];
}

/** One pair with as many results on each side as on the other, the earliest repeats first. */
function evened(metric: GateMetric, match: Match): Match[] {
  const { field, variants: read } = gated[metric];
  const results = ({ episodes }: Cell, variant: Variant) =>
    episodes
      .filter((one) => one.variant === variant && one[field] !== null)
      .sort((a, b) => a.repeat - b.repeat);
  const trimmed = (own: Cell, other: Cell) =>
    groupOutcomes(read.flatMap((each) => results(own, each).slice(0, results(other, each).length)));
  const [baseline] = trimmed(match.baseline, match.candidate);
  const [candidate] = trimmed(match.candidate, match.baseline);
  return baseline && candidate ? [{ pair: match.pair, baseline, candidate }] : [];
}

/**
 * The test that is valid, and what it is to be given. Swapping needs sides that are alike under the
 * null, which a margin or unequal repeats undo, and so do results that only one side is missing.
 */
export function designOf(metric: GateMetric, changes: Change[], { margin }: Claim): Design {
  const canSwap =
    !margin &&
    changes.every(
      ({ baseline, candidate }) => baseline.episodes.length === candidate.episodes.length,
    );
  if (!canSwap) return { test: 'bounded-mean', changes };
  const matches = changes.flatMap((change) => evened(metric, change));
  return { test: 'permutation', changes: changesOf(matches, metric) };
}

export function testOf(
  metric: GateMetric,
  { test, changes }: Design,
  { margin, strict }: Claim,
  resampling: Resampling,
): GateTest {
  const { worse, most } = gated[metric];
  const losses = changes.map(({ from, to }) => worse * (to - from));
  if (!losses.length) return { test, p: null };
  if (strict) return { test, p: meanBelowP(losses, { limit: margin, most }, resampling) };
  if (test === 'permutation') return { test, p: sum(losses) > 0 ? halved(losses, resampling) : 1 };
  const gains = losses.map((loss) => -loss);
  return { test, p: meanBelowP(gains, { limit: -margin, most }, resampling) };
}

/** The swaps are symmetric about zero, so the tail that the data lies in holds half of p. */
function halved(losses: number[], resampling: Resampling): number {
  const { p } = pairedTest(losses, resampling);
  return p === 1 ? 1 : p / 2;
}

/** Solves for the number of pairs at which the extreme case has a p of just `level`. */
export function fewestPairs(metric: GateMetric, { margin, strict }: Claim, level: number): number {
  const share = margin / gated[metric].most;
  return Math.ceil(Math.log(level) / Math.log(strict ? 1 - share : (1 + share) / 2));
}
