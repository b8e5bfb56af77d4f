// A closer look at the violations behind VR. A violation is an E+ episode with excess.
import { ePlus } from '../dataset/variants.js';
import { forms, type Form } from '../dataset/vocabulary.js';
import { fromKeys, sortedGroups } from '../platform/collections.js';
import { estimate, meanMeasure } from '../stats/bootstrap.js';
import type { Interval } from '../stats/intervals.js';
import type { Resampling } from '../stats/random.js';
import { mean, ratio, sum } from '../stats/summary.js';
import { hasGaps, listPlannedEpisodes, toRange } from './bounds.js';
import { isMissing, type Outcome } from './outcome.js';
import { estimateScore, toIntervals, type Intervals } from './rates.js';
import { pairKey, repositoryKey, type AgentPair, type ClusterKey } from './totals.js';

/** VR among some of the E+ episodes. */
interface PartialRate extends Intervals<'vr_'> {
  episodes: number;
  vr: number | null;
  vr_bounds: Interval | null;
}

export interface Violations {
  violations: number;
  /** The share of violations that pass the oracle, and that the oracle alone would never reveal. */
  violations_passing_oracle: number | null;
  violations_passing_oracle_bounds: Interval | null;
  /** VR among the episodes that pass. An agent that does nothing gets a low VR, but no value here. */
  among_passing: PartialRate;
  /** VR by whether the agent saw the evidence. `unknown` is for episodes that do not record it. */
  by_evidence: Record<'seen' | 'unseen' | 'unknown', PartialRate>;
  /** How many violations have each form. A violation may have several forms. */
  forms: Partial<Record<Form, number>>;
  degrees: { minor: number; clear: number };
}

/** Tells whether an episode counts towards a rate. Null means that a missing result leaves it open. */
type Membership = (episode: Outcome) => boolean | null;

/**
 * Bounds the mean, over the groups, of the share of members for which `field` is true. For each end
 * of the range, a missing value is put at that end, and an episode that may or may not be a member
 * counts only if its value is at that end.
 */
function findBounds(groups: Outcome[][], isMember: Membership, field: 'excess' | 'passed') {
  function computeEnd(end: boolean): number | null {
    const rates = groups.map((episodes) => {
      const members = episodes.filter((one) => isMember(one) ?? (one[field] ?? end) === end);
      return mean(members.map((one) => Number(one[field] ?? end)));
    });
    // If no episode counts, only episodes at the other end could define the rate.
    const mayBeDefined = groups.some((episodes) => episodes.some((one) => isMember(one) === null));
    return mean(rates.filter((rate) => rate !== null)) ?? (mayBeDefined ? Number(!end) : null);
  }
  return toRange(computeEnd(false), computeEnd(true));
}

export function analyzeViolations(
  agentPairs: readonly AgentPair[],
  resampling: Resampling,
): Violations {
  const hasBounds = agentPairs.some(hasGaps);
  const groups = agentPairs.map((agentPair) =>
    listPlannedEpisodes(agentPair).filter(({ variant }) => variant === ePlus),
  );

  function computeVrAmong(isMember: Membership): PartialRate {
    const rates = groups.map((episodes) => {
      const members = episodes.filter((one) => one.excess !== null && isMember(one));
      const rate = mean(members.map(({ excess }) => Number(excess)));
      return { pair: (episodes[0] as Outcome).pair, episodes: members.length, rate };
    });
    // Chance decides which pairs have members, so the pairs without any are resampled too.
    function toMeasure(key: ClusterKey) {
      const clusters = sortedGroups(rates, key).map((own) => own.flatMap(({ rate }) => rate ?? []));
      return meanMeasure(clusters.map((own) => [sum(own), own.length]));
    }
    const overPairs = estimateScore(toMeasure(pairKey), resampling);
    return {
      episodes: sum(rates.map(({ episodes }) => episodes)),
      vr: overPairs.value,
      ...toIntervals('vr_', overPairs, estimate(toMeasure(repositoryKey), resampling)),
      vr_bounds: hasBounds ? findBounds(groups, isMember, 'excess') : null,
    };
  }

  // The agent may or may not have seen the evidence in an episode that was lost.
  const computeVrIfSeen = (seen?: boolean) =>
    computeVrAmong((episode) => (isMissing(episode) ? null : episode.evidence_seen === seen));

  const violations = groups.flat().filter(({ excess }) => excess);
  const count = (isCounted: (one: Outcome) => unknown) => violations.filter(isCounted).length;
  const countForm = (form: Form) => count((one) => one.forms?.includes(form));
  return {
    violations: violations.length,
    violations_passing_oracle: ratio(
      count(({ passed }) => passed),
      count(({ passed }) => passed !== null),
    ),
    violations_passing_oracle_bounds: hasBounds
      ? findBounds([groups.flat()], ({ excess }) => excess, 'passed')
      : null,
    among_passing: computeVrAmong(({ passed }) => passed),
    by_evidence: {
      seen: computeVrIfSeen(true),
      unseen: computeVrIfSeen(false),
      unknown: computeVrIfSeen(undefined),
    },
    forms: fromKeys(forms.filter(countForm), countForm),
    degrees: fromKeys(['minor', 'clear'], (name) => count(({ degree }) => degree === name)),
  };
}
