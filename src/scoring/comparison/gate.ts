import { InputError } from '../../platform/errors.js';
import type { Resampling } from '../../stats/random.js';
import { adjustByHolm } from '../../stats/significance.js';
import { mean, ratio, tolerance } from '../../stats/summary.js';
import type { Cell } from '../tally.js';
import {
  changesOf,
  differenceBounds,
  fillMatches,
  type Change,
  type Match,
} from './differences.js';
import {
  designOf,
  fewestPairs,
  gated,
  testOf,
  type GateMetric,
  type GateTest,
} from './gate-metrics.js';

export interface GateOptions {
  /** By default VR and TSR, since doing nothing violates nothing. With none there is no gate. */
  metrics?: GateMetric[];
  /** How much worse is tolerated, as a fraction. By default 0. */
  margin?: number;
  /** One-sided, and for the gate as a whole. By default 0.05. */
  alpha?: number;
  /** The candidate must be shown to be within the margin, and not merely not shown to be beyond. */
  strict?: boolean;
  /** The share of each agent's planned episodes that must be compared. By default 0.8. */
  min_coverage?: number;
}

/** Unless the gate is strict, its p is Holm-adjusted. */
export interface GateCheck extends GateTest {
  metric: GateMetric;
  status: 'pass' | 'worse' | 'not-shown' | 'missing-data' | 'too-few-pairs';
  pairs: number;
  /** With fewer, no candidate could fail; or, if strict, an unchanged one could not pass. */
  pairs_needed: number;
  /** False if even the worst candidate would pass, given the pairs and the baseline's results. */
  can_fail: boolean;
  /** How much worse the candidate is in this sample. Negative if it is better. */
  loss: number | null;
  /** The lesser of the two agents' shares of planned episodes that are compared. */
  coverage: number;
  /**
   * The same test with every missing result counted against the candidate. A check passes only if
   * it passes this too. Null when no missing result could change the metric.
   */
  worst_case: Pick<GateCheck, 'loss' | 'p'> | null;
}

export interface Gate extends Required<Omit<GateOptions, 'metrics'>> {
  status: 'pass' | 'fail' | 'undecided';
  checks: GateCheck[];
}

type Settings = Omit<Gate, 'status' | 'checks'>;
type Planned = Record<'baseline' | 'candidate', readonly Cell[]>;

function coverageOf(metric: GateMetric, changes: Change[], planned: Planned): number {
  const { field, variants } = gated[metric];
  const answersIn = (cells: readonly Cell[]) =>
    cells
      .flatMap(({ episodes }) => episodes)
      .filter(({ variant }) => variants.some((read) => read === variant))
      .map((episode) => episode[field]);
  const shares = (['baseline', 'candidate'] as const).map((side) => {
    const used = answersIn(changes.map((change) => change[side])).filter((one) => one !== null);
    return ratio(used.length, answersIn(planned[side]).length) ?? 0;
  });
  return Math.min(...shares);
}

function statusOf(check: Omit<GateCheck, 'status'>, settings: Settings): GateCheck['status'] {
  const isSignificant = ({ p }: Pick<GateCheck, 'p'>) => p !== null && p <= settings.alpha;
  if (isSignificant(check) && !settings.strict) return 'worse';
  if (!check.pairs || check.coverage < settings.min_coverage) return 'missing-data';
  if (settings.strict && !isSignificant(check)) return 'not-shown';
  const worst = check.worst_case ?? check;
  if (isSignificant(worst) !== settings.strict) return 'missing-data';
  if (settings.strict) return 'pass';
  // A baseline at the bad end leaves nothing to lose, which is no reason to stop one that is better.
  const isUntested = !check.can_fail && (worst.loss ?? 0) > settings.margin + tolerance;
  return isUntested || check.pairs < check.pairs_needed ? 'too-few-pairs' : 'pass';
}

export function runGate(
  matches: readonly Match[],
  planned: Planned,
  options: GateOptions,
  resampling: Required<Resampling>,
): Gate | null {
  const { margin = 0, alpha = 0.05, strict = false, min_coverage = 0.8 } = options;
  const metrics = [...new Set<GateMetric>(options.metrics ?? ['vr', 'tsr'])];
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
  function testAll(tested: readonly Match[]) {
    const tests = metrics.map((metric) => {
      const changes = changesOf(tested, metric);
      const design = designOf(metric, changes, settings);
      const loss = mean(changes.map(({ from, to }) => gated[metric].worse * (to - from)));
      return { metric, changes, design, loss, ...testOf(metric, design, settings, resampling) };
    });
    const adjusted = adjustByHolm(tests.map(({ p }) => p));
    return tests.map((test, at) => (strict ? test : { ...test, p: adjusted[at] ?? null }));
  }
  const worstTests = testAll(fillMatches(matches, 'worst'));
  const checks = testAll(matches).map(({ metric, changes, design, ...test }, at): GateCheck => {
    const ruined = {
      ...design,
      changes: design.changes.map((change) => ({ ...change, to: gated[metric].worst })),
    };
    const { loss, p } = worstTests[at] as (typeof worstTests)[number];
    const check = {
      metric,
      pairs: changes.length,
      pairs_needed: fewestPairs(metric, settings, level),
      can_fail: strict || (testOf(metric, ruined, settings, resampling).p ?? 1) <= level,
      coverage: coverageOf(metric, changes, planned),
      ...test,
      worst_case: differenceBounds(matches, metric) && { loss, p },
    };
    return { ...check, status: statusOf(check, settings) };
  });
  const hasFailed = checks.some(({ status }) => status === 'worse' || status === 'not-shown');
  const hasPassed = checks.every(({ status }) => status === 'pass');
  return { status: hasFailed ? 'fail' : hasPassed ? 'pass' : 'undecided', ...settings, checks };
}
