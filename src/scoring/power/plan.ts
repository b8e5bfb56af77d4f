// Plans how many pairs and repeats a run needs in order to detect a difference.
import { InputError } from '../../platform/errors.js';
import {
  createSampleSizeFormula,
  type PowerTarget,
  type VarianceComponents,
} from '../../stats/sample-size.js';
import type { Outcome } from '../outcome.js';
import { analyzePilot, type Pilot, type Target } from './pilot.js';

/** These fractions stand in for whatever no pilot has measured. */
interface Assumptions {
  /** The lower of the two rates. */
  rate: number;
  /** The correlation of two repeats of one episode, which is the share of variance due to the pair. */
  icc: number;
  /** How strongly a pair's tendency to draw excess on one side correlates with that on the other. */
  correlation: number;
}

interface PowerOptions extends Partial<PowerTarget>, Partial<Assumptions> {
  /** The default is `vr`. */
  target?: Target;
  /** The difference to detect, as a fraction. */
  difference?: number;
  /** Also asks for the smallest difference that this many pairs detect. */
  pairs?: number;
  repeats?: number[];
}

export interface PowerPlan extends PowerTarget {
  target: Target;
  difference: number | null;
  pilot: Pilot | null;
  /** Only the assumptions that the plan used. */
  assumptions: Partial<Assumptions>;
  /** The variance at `difference`, or at a difference of zero if none was given. */
  components: VarianceComponents;
  needed: { repeats: number; pairs: number; episodes: number }[];
  /** A design's `difference` is null if it can detect no difference. */
  detectable: { repeats: number; pairs: number; episodes: number; difference: number | null }[];
}

interface VarianceModel {
  assumptions: Partial<Assumptions>;
  largestDifference: number;
  getComponents: (difference: number) => VarianceComponents;
}

function modelFromAssumptions({ rate, icc, correlation }: Assumptions) {
  return {
    largestDifference: 1 - rate,
    getComponents(difference: number): VarianceComponents {
      const low = rate * (1 - rate);
      const high = (rate + difference) * (1 - rate - difference);
      const shared = 2 * correlation * Math.sqrt(Math.max(0, low * high));
      return { between: icc * (low + high - shared), within: (1 - icc) * (low + high) };
    },
  };
}

function chooseVarianceModel(pilot: Pilot | null, options: PowerOptions): VarianceModel {
  const { rate = 0.25, icc = 0.5, correlation = 0.5 } = options;
  if (!pilot) {
    const assumptions = { rate, icc, correlation };
    return { assumptions, ...modelFromAssumptions(assumptions) };
  }
  const { between, within, separated, lone_rate } = pilot;
  if (lone_rate === null)
    return { assumptions: {}, largestDifference: 1, getComponents: () => ({ between, within }) };
  return {
    assumptions: separated ? { correlation } : { icc, correlation },
    // The second agent is put on the side towards 50%, where a difference is harder to detect.
    ...modelFromAssumptions({
      rate: Math.min(lone_rate, 1 - lone_rate),
      icc: separated ? between / (between + within) : icc,
      correlation,
    }),
  };
}

/** Computes how large a run must be, from a pilot's outcomes or else from assumptions. */
export function planPower(outcomes: Outcome[] | undefined, options: PowerOptions): PowerPlan {
  const { target = 'vr', alpha = 0.05, power = 0.8, difference, pairs } = options;
  if (difference === undefined && pairs === undefined) {
    const hint = 'Give --difference in points, or --pairs, or both.';
    throw new InputError({ message: 'there is nothing to plan for', hint });
  }
  const pilot = outcomes ? analyzePilot(outcomes, target) : null;
  const model = chooseVarianceModel(pilot, options);
  for (const name of ['rate', 'icc', 'correlation'] as const) {
    if (options[name] === undefined || name in model.assumptions) continue;
    const message = `the pilot takes the place of --${name}`;
    throw new InputError({ message, hint: 'Leave out one of the two.' });
  }
  if (difference !== undefined && difference > model.largestDifference + 1e-9) {
    const hint = `Give at most ${Math.floor(100 * model.largestDifference)} points.`;
    throw new InputError({ message: 'that difference would take a rate past 100%', hint });
  }
  const knowsRepeats = !pilot || pilot.separated || pilot.lone_rate !== null;
  const repeats = options.repeats ?? (knowsRepeats ? [1, 2, 3, 5, 10] : [1]);
  const formula = createSampleSizeFormula({ alpha, power });
  const toDesign = (times: number, count: number) => ({
    repeats: times,
    pairs: count,
    // Each agent plays both variants, and comparing VR takes two agents.
    episodes: times * count * (target === 'vr' ? 4 : 2),
  });
  const countPairs = (size: number, times: number) =>
    formula(size, model.getComponents(size), times);
  const length = Math.floor(1000 * model.largestDifference);
  const sizes = Array.from({ length }, (_, at) => (at + 1) / 1000);
  return {
    target,
    alpha,
    power,
    difference: difference ?? null,
    pilot,
    assumptions: model.assumptions,
    components: model.getComponents(difference ?? 0),
    needed: difference
      ? repeats.map((times) => toDesign(times, countPairs(difference, times)))
      : [],
    detectable: pairs
      ? repeats.map((times) => ({
          ...toDesign(times, pairs),
          difference: sizes.find((size) => countPairs(size, times) <= pairs) ?? null,
        }))
      : [],
  };
}
