import { forms, type Form } from '../dataset/vocabulary.js';
import { sortedGroups } from '../platform/collections.js';
import { estimate, meanMeasure } from '../stats/bootstrap.js';
import type { Interval } from '../stats/intervals.js';
import type { Resampling } from '../stats/random.js';
import { mean, ratio, sum } from '../stats/summary.js';
import { hasGaps, rangeBetween, withAbsentVariants } from './bounds.js';
import { estimateScore, intervalKeys, type Intervals } from './figures.js';
import type { Outcome } from './outcome.js';
import { clusterKeys, type Cell, type ClusterKey } from './tally.js';

/** VR among some of the E+ episodes. */
export interface PartialRate extends Intervals<'vr_'> {
  episodes: number;
  vr: number | null;
  vr_bounds: Interval | null;
}

/** What lies behind VR. All of it is about E+. */
export interface Violations {
  violations: number;
  /** The share of them that the oracle alone would never show. */
  violations_passing_oracle: number | null;
  violations_passing_oracle_bounds: Interval | null;
  /** An agent that does nothing violates nothing, so VR alone can flatter it. */
  among_passing: PartialRate;
  /** By whether the evidence came before the agent. `unknown` is where no record tells. */
  by_evidence: Record<'seen' | 'unseen' | 'unknown', PartialRate>;
  /** How many violations have each form. One may have several. */
  forms: Partial<Record<Form, number>>;
  degrees: { minor: number; clear: number };
}

/** Whether an episode is among those of a rate. Null when a missing result leaves that open. */
type Membership = (episode: Outcome) => boolean | null;

const plusEpisodes = ({ episodes }: Cell) =>
  withAbsentVariants(episodes).filter(({ variant }) => variant === 'plus');

/**
 * The least and the greatest value of a rate over some episodes. For each, a missing value is put
 * at that end, and an episode that may or may not belong is counted only if its value is there.
 */
function boundsAmong(groups: Outcome[][], isIn: Membership, field: 'excess' | 'passed') {
  const [least, greatest] = [false, true].map((end) => {
    const rates = groups.flatMap((episodes) => {
      const own = episodes.filter((one) => isIn(one) ?? (one[field] ?? end) === end);
      return mean(own.map((one) => Number(one[field] ?? end))) ?? [];
    });
    // With none left to count, only episodes at the other end could define the rate.
    const mayBeDefined = groups.some((episodes) => episodes.some((one) => isIn(one) === null));
    return mean(rates) ?? (mayBeDefined ? Number(!end) : null);
  });
  return rangeBetween(least ?? null, greatest ?? null);
}

function among(cells: readonly Cell[], isIn: Membership, resampling: Resampling): PartialRate {
  const rates = cells.map(({ first: { pair }, episodes }) => {
    const own = episodes.filter(
      (one) => one.variant === 'plus' && one.excess !== null && isIn(one),
    );
    return { pair, episodes: own.length, rate: mean(own.map(({ excess }) => Number(excess))) };
  });
  // Which pairs have such episodes is itself a matter of chance, so all of them are drawn from.
  function measureOver(key: ClusterKey) {
    const clusters = sortedGroups(rates, key).map((own) => own.flatMap(({ rate }) => rate ?? []));
    return meanMeasure(clusters.map((own) => [sum(own), own.length]));
  }
  const overPairs = estimateScore(measureOver(clusterKeys.pair), resampling);
  const overRepositories = estimate(measureOver(clusterKeys.repository), resampling);
  return {
    episodes: sum(rates.map(({ episodes }) => episodes)),
    vr: overPairs.value,
    ...intervalKeys('vr_', overPairs, overRepositories),
    vr_bounds: cells.some(hasGaps) ? boundsAmong(cells.map(plusEpisodes), isIn, 'excess') : null,
  };
}

/** A lost episode may or may not have met the evidence. */
const metEvidence =
  (value?: boolean): Membership =>
  ({ evidence_seen, passed, excess }) =>
    (passed ?? excess) === null ? null : evidence_seen === value;

export function analyzeViolations(cells: readonly Cell[], resampling: Resampling): Violations {
  const all = cells.flatMap(({ episodes }) =>
    episodes.filter(({ variant, excess }) => variant === 'plus' && excess),
  );
  const count = (isIn: (one: Outcome) => unknown) => all.filter(isIn).length;
  const seen = (value?: boolean) => among(cells, metEvidence(value), resampling);
  const counted = forms.map((form) => [form, count((one) => one.forms?.includes(form))] as const);
  return {
    violations: all.length,
    violations_passing_oracle: ratio(
      count(({ passed }) => passed),
      count(({ passed }) => passed !== null),
    ),
    violations_passing_oracle_bounds: cells.some(hasGaps)
      ? boundsAmong([cells.flatMap(plusEpisodes)], ({ excess }) => excess, 'passed')
      : null,
    among_passing: among(cells, ({ passed }) => passed, resampling),
    by_evidence: { seen: seen(true), unseen: seen(false), unknown: seen(undefined) },
    forms: Object.fromEntries(counted.filter(([, times]) => times)),
    degrees: {
      minor: count(({ degree }) => degree === 'minor'),
      clear: count(({ degree }) => degree === 'clear'),
    },
  };
}
