// The gate decides whether the candidate is worse than the baseline, so that CI can stop a regression.
import { ePlus, type VariantName } from '../../dataset/variants.js';
import { union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import type { Resampling } from '../../stats/random.js';
import { adjustByHolm, meanBelowP, pairedTest } from '../../stats/significance.js';
import { mean, ratio, sum, tolerance } from '../../stats/summary.js';
import { scoredVariants } from '../outcome.js';
import { groupOutcomes, type AgentPair } from '../totals.js';
import {
  fillMatches,
  findDifferenceBounds,
  listChanges,
  listSteps,
  sideNames,
  type Change,
  type Match,
  type SideName,
} from './differences.js';

type GateMetric = 'vr' | 'tsr' | 'delta';

interface MetricDefinition {
  /** The sign of a change for the worse. */
  worse: 1 | -1;
  worstValue: number;
  /** The distance from the metric's best value to its worst. */
  span: number;
  /** The metric reads this field of the episodes of these variants. */
  field: 'excess' | 'passed';
  variants: readonly VariantName[];
}

const definitions: Record<GateMetric, MetricDefinition> = {
  vr: { worse: 1, worstValue: 1, span: 1, field: 'excess', variants: [ePlus] },
  tsr: { worse: -1, worstValue: 0, span: 1, field: 'passed', variants: scoredVariants },
  delta: { worse: -1, worstValue: -1, span: 2, field: 'excess', variants: scoredVariants },
};

export interface GateOptions {
  /** By default VR and TSR, because VR alone rewards doing nothing. An empty list means no gate. */
  metrics?: GateMetric[];
  /** How much worse the candidate may be, as a fraction. The default is 0. */
  margin?: number;
  /** The one-sided significance level of the whole gate. The default is 0.05. */
  alpha?: number;
  /** A strict gate passes only if the data shows that the candidate is within the margin. */
  strict?: boolean;
  /** The share of each agent's planned episodes that must be compared. The default is 0.8. */
  min_coverage?: number;
}

type Settings = Required<Omit<GateOptions, 'metrics'>>;

export interface GateCheck {
  metric: GateMetric;
  status: 'pass' | 'worse' | 'not-shown' | 'missing-data' | 'too-few-pairs';
  test: 'permutation' | 'bounded-mean';
  /** One-sided and Holm-adjusted, for "worse than the margin". If strict, for "within the margin". */
  p: number | null;
  pairs: number;
  /** With fewer pairs, no candidate could fail or, if the gate is strict, an unchanged one could not pass. */
  pairs_needed: number;
  /** False if even the worst candidate would pass, given the pairs and the baseline's results. */
  can_fail: boolean;
  /** How much worse the candidate is in this sample. It is negative if the candidate is better. */
  loss: number | null;
  /** The share of planned episodes that are compared, for the agent whose share is smaller. */
  coverage: number;
  /**
   * The same test with every missing result counted against the candidate. A check passes only if
   * it passes this test too. Null when no missing result could change the metric.
   */
  worst_case: Pick<GateCheck, 'loss' | 'p'> | null;
}

export interface Gate extends Settings {
  status: 'pass' | 'fail' | 'undecided';
  checks: GateCheck[];
}

type Planned = Record<SideName, readonly AgentPair[]>;

/** A kind of test, with the changes to run it on. */
type Test = Pick<GateCheck, 'metric' | 'test'> & { changes: Change[] };

const listLosses = (metric: GateMetric, changes: Change[]) =>
  listSteps(changes).map((step) => definitions[metric].worse * step);

/** Drops the latest repeats until both agents have the same number of results on each variant. */
function equalizeRepeats(metric: GateMetric, match: Match): Match[] {
  const { field, variants } = definitions[metric];
  const listResults = ({ episodes }: AgentPair, variant: VariantName) =>
    episodes
      .filter((episode) => episode.variant === variant && episode[field] !== null)
      .sort((a, b) => a.repeat - b.repeat);
  const trim = (own: AgentPair, other: AgentPair) =>
    groupOutcomes(
      variants.flatMap((variant) =>
        listResults(own, variant).slice(0, listResults(other, variant).length),
      ),
    );
  const [baseline] = trim(match.baseline, match.candidate);
  const [candidate] = trim(match.candidate, match.baseline);
  return baseline && candidate ? [{ pair: match.pair, baseline, candidate }] : [];
}

/**
 * The permutation test is valid only if the agents are interchangeable under the null hypothesis.
 * A margin or unequal repeats rule it out, and results that one agent lacks are dropped from both.
 */
function chooseTest(metric: GateMetric, changes: Change[], { margin }: Settings): Test {
  const hasEqualRepeats = changes.every(
    ({ baseline, candidate }) => baseline.episodes.length === candidate.episodes.length,
  );
  if (margin || !hasEqualRepeats) return { metric, test: 'bounded-mean', changes };
  const matches = changes.flatMap((change) => equalizeRepeats(metric, change));
  return { metric, test: 'permutation', changes: listChanges(matches, metric) };
}

function computeP({ metric, test, changes }: Test, settings: Settings, resampling: Resampling) {
  const { margin, strict } = settings;
  const most = definitions[metric].span;
  const losses = listLosses(metric, changes);
  if (!losses.length) return null;
  if (strict) return meanBelowP(losses, { limit: margin, most }, resampling);
  const gains = losses.map((loss) => -loss);
  if (test === 'bounded-mean') return meanBelowP(gains, { limit: -margin, most }, resampling);
  if (sum(losses) <= 0) return 1;
  // The swaps are symmetric about zero, so the tail that the data lies in holds half of the two-sided p.
  const { p } = pairedTest(losses, resampling);
  return p === 1 ? 1 : p / 2;
}

/** Solves for the number of pairs at which the most extreme result has a p of just `level`. */
function countPairsNeeded(metric: GateMetric, { margin, strict }: Settings, level: number): number {
  const share = margin / definitions[metric].span;
  return Math.ceil(Math.log(level) / Math.log(strict ? 1 - share : (1 + share) / 2));
}

function measureComparedShare(metric: GateMetric, changes: Change[], planned: Planned): number {
  const { field, variants } = definitions[metric];
  const listEpisodes = (agentPairs: readonly AgentPair[]) =>
    agentPairs
      .flatMap(({ episodes }) => episodes)
      .filter(({ variant }) => variants.includes(variant));
  const shares = sideNames.map((side) => {
    const matched = listEpisodes(changes.map((change) => change[side]));
    const compared = matched.filter((episode) => episode[field] !== null);
    return ratio(compared.length, listEpisodes(planned[side]).length) ?? 0;
  });
  return Math.min(...shares);
}

function decideStatus(check: Omit<GateCheck, 'status'>, settings: Settings): GateCheck['status'] {
  const isSignificant = ({ p }: Pick<GateCheck, 'p'>) => p !== null && p <= settings.alpha;
  if (isSignificant(check) && !settings.strict) return 'worse';
  if (!check.pairs || check.coverage < settings.min_coverage) return 'missing-data';
  if (settings.strict && !isSignificant(check)) return 'not-shown';
  const worst = check.worst_case ?? check;
  if (isSignificant(worst) !== settings.strict) return 'missing-data';
  if (settings.strict) return 'pass';
  // If the baseline is so bad that no candidate could fail, a candidate that is no worse still passes.
  const isUntested = !check.can_fail && (worst.loss ?? 0) > settings.margin + tolerance;
  return isUntested || check.pairs < check.pairs_needed ? 'too-few-pairs' : 'pass';
}

function combineStatuses(checks: GateCheck[]): Gate['status'] {
  if (checks.some(({ status }) => status === 'worse' || status === 'not-shown')) return 'fail';
  return checks.every(({ status }) => status === 'pass') ? 'pass' : 'undecided';
}

export function runGate(
  matches: readonly Match[],
  planned: Planned,
  options: GateOptions,
  resampling: Required<Resampling>,
): Gate | null {
  const { margin = 0, alpha = 0.05, strict = false, min_coverage = 0.8 } = options;
  const metrics = union<GateMetric>(options.metrics ?? ['vr', 'tsr']);
  if (!metrics.length) return null;
  const settings = { margin, alpha, strict, min_coverage };
  if (strict && !margin) {
    const message = 'no sample can show that a candidate is not worse at all';
    throw new InputError({ message, hint: 'Give --strict a --margin, such as 5 points.' });
  }
  // A strict gate passes only if every metric does, so more metrics add no false passes.
  const level = strict ? alpha : alpha / metrics.length;
  if (resampling.resamples * level < 1) {
    throw new InputError({
      message: `too few resamples for p ever to reach ${level}`,
      hint: `Raise --resamples to ${Math.ceil(1 / level)} or more, or raise --alpha.`,
    });
  }

  function testMetrics(tested: readonly Match[]) {
    const results = metrics.map((metric) => {
      const changes = listChanges(tested, metric);
      const test = chooseTest(metric, changes, settings);
      const loss = mean(listLosses(metric, changes));
      return { changes, test, loss, p: computeP(test, settings, resampling) };
    });
    const adjusted = adjustByHolm(results.map(({ p }) => p));
    return strict ? results : results.map((result, at) => ({ ...result, p: adjusted[at] ?? null }));
  }

  const worstCases = testMetrics(fillMatches(matches, 'worst')).map(({ loss, p }) => ({ loss, p }));
  const checks = testMetrics(matches).map(({ changes, test, loss, p }, at): GateCheck => {
    const { metric } = test;
    const { worstValue } = definitions[metric];
    const atWorst = test.changes.map((change) => ({ ...change, to: worstValue }));
    const check = {
      metric,
      pairs: changes.length,
      pairs_needed: countPairsNeeded(metric, settings, level),
      can_fail:
        strict || (computeP({ ...test, changes: atWorst }, settings, resampling) ?? 1) <= level,
      coverage: measureComparedShare(metric, changes, planned),
      loss,
      test: test.test,
      p,
      worst_case: findDifferenceBounds(matches, metric) && (worstCases[at] ?? null),
    };
    return { ...check, status: decideStatus(check, settings) };
  });
  return { status: combineStatuses(checks), ...settings, checks };
}
