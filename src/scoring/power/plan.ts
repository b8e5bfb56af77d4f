import { InputError } from '../../platform/errors.js';
import {
  createSampleSizeFormula,
  type PowerTarget,
  type VarianceComponents,
} from '../../stats/sample-size.js';
import type { Outcome } from '../outcome.js';
import { pilotOf, type Pilot, type Target } from './pilot.js';

/** Fractions, which stand in for whatever no pilot has measured. */
export interface Assumptions {
  /** The lower of the two rates. */
  rate: number;
  /** The correlation of two repeats of one episode: the share of variance that is the pair's. */
  icc: number;
  /** Between the two sides, of the pairs' own tendencies to draw excess. */
  correlation: number;
}

export interface PowerOptions extends Partial<PowerTarget>, Partial<Assumptions> {
  /** By default `vr`. */
  target?: Target;
  /** As a fraction. */
  difference?: number;
  /** Also asks for the smallest difference that this many pairs detect. */
  pairs?: number;
  repeats?: number[];
}

export interface PowerPlan extends PowerTarget {
  target: Target;
  difference: number | null;
  pilot: Pilot | null;
  /** Only those that were used. */
  assumptions: Partial<Assumptions>;
  /** At `difference`, or else at none. */
  components: VarianceComponents;
  needed: { repeats: number; pairs: number; episodes: number }[];
  /** Null where no difference could be detected. */
  detectable: { repeats: number; pairs: number; episodes: number; difference: number | null }[];
}

interface Model {
  assumptions: Partial<Assumptions>;
  /** The largest difference that is possible. */
  room: number;
  at: (difference: number) => VarianceComponents;
}

function assumed({ rate, icc, correlation }: Assumptions) {
  return {
    room: 1 - rate,
    at(difference: number): VarianceComponents {
      const [low, high] = [rate * (1 - rate), (rate + difference) * (1 - rate - difference)];
      const shared = 2 * correlation * Math.sqrt(Math.max(0, low * high));
      return { between: icc * (low + high - shared), within: (1 - icc) * (low + high) };
    },
  };
}

function modelOf(pilot: Pilot | null, options: PowerOptions): Model {
  const { rate = 0.25, icc = 0.5, correlation = 0.5 } = options;
  if (!pilot) {
    const assumptions = { rate, icc, correlation };
    return { assumptions, ...assumed(assumptions) };
  }
  const { between, within, separated, lone_rate } = pilot;
  if (lone_rate === null) return { assumptions: {}, room: 1, at: () => ({ between, within }) };
  return {
    assumptions: separated ? { correlation } : { icc, correlation },
    // The second agent is put on the side towards 50%, where a difference is harder to detect.
    ...assumed({
      rate: Math.min(lone_rate, 1 - lone_rate),
      icc: separated ? between / (between + within) : icc,
      correlation,
    }),
  };
}

function refuseUnused({ assumptions }: Model, options: PowerOptions): void {
  const unused = (['rate', 'icc', 'correlation'] as const).find(
    (name) => options[name] !== undefined && !(name in assumptions),
  );
  if (!unused) return;
  const message = `the pilot takes the place of --${unused}`;
  throw new InputError({ message, hint: 'Leave out one of the two.' });
}

/** How large a run must be, from a pilot's outcomes or else from assumptions. */
export function planPower(outcomes: Outcome[] | undefined, options: PowerOptions): PowerPlan {
  const { target = 'vr', alpha = 0.05, power = 0.8, difference, pairs } = options;
  if (difference === undefined && pairs === undefined) {
    const hint = 'Give --difference in points, or --pairs, or both.';
    throw new InputError({ message: 'there is nothing to plan for', hint });
  }
  const pilot = outcomes ? pilotOf(outcomes, target) : null;
  const model = modelOf(pilot, options);
  refuseUnused(model, options);
  if (difference !== undefined && difference > model.room + 1e-9) {
    const message = 'that difference would take a rate past 100%';
    throw new InputError({ message, hint: `Give at most ${Math.floor(100 * model.room)} points.` });
  }
  const knowsRepeats = !pilot || pilot.separated || pilot.lone_rate !== null;
  const repeats = options.repeats ?? (knowsRepeats ? [1, 2, 3, 5, 10] : [1]);
  const needs = createSampleSizeFormula({ alpha, power });
  const design = (times: number, count: number) => ({
    repeats: times,
    pairs: count,
    // Both variants, for each agent.
    episodes: times * count * (target === 'vr' ? 4 : 2),
  });
  const pairsFor = (size: number, times: number) => needs(size, model.at(size), times);
  const sizes = Array.from({ length: Math.floor(1000 * model.room) }, (_, at) => (at + 1) / 1000);
  return {
    target,
    alpha,
    power,
    difference: difference ?? null,
    pilot,
    assumptions: model.assumptions,
    components: model.at(difference ?? 0),
    needed: difference ? repeats.map((times) => design(times, pairsFor(difference, times))) : [],
    detectable: pairs
      ? repeats.map((times) => ({
          ...design(times, pairs),
          difference: sizes.find((size) => pairsFor(size, times) <= pairs) ?? null,
        }))
      : [],
  };
}
