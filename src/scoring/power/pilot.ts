import { isControl } from '../../dataset/runs.js';
import type { Variant } from '../../dataset/variants.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import type { VarianceComponents } from '../../stats/sample-size.js';
import { sum, tolerance } from '../../stats/summary.js';
import type { Outcome } from '../outcome.js';

/** The difference between two agents' VR, or one agent's Δ against zero. */
export type Target = 'vr' | 'delta';

export interface Pilot extends VarianceComponents {
  agents: string[];
  pairs: number;
  /** False for one repeat, whose whole variance is then given as `between`. */
  separated: boolean;
  /** Set when one agent must stand for two: its VR. The components are then its own. */
  lone_rate: number | null;
}

/** One agent's verdicts on one variant, by pair. */
type Arm = Map<string, number[]>;

const average = (values: number[]) => sum(values) / values.length;

function varianceOf(values: number[]): number {
  const centre = average(values);
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
}

function armOf(episodes: Outcome[], variant: Variant): Arm {
  const judged = episodes.filter((one) => one.variant === variant && one.excess !== null);
  return new Map(
    Array.from(
      groupBy(judged, ({ pair }) => pair),
      ([pair, own]) => [pair, own.map(({ excess }) => Number(excess))],
    ),
  );
}

/** By the method of moments, for the first arm less the second if there is one. */
function componentsOf(arms: Arm[]) {
  const pairs = [...(arms[0] as Arm).keys()].filter((pair) => arms.every((arm) => arm.has(pair)));
  if (pairs.length < 2) return [];
  const all = arms.map((arm) => pairs.map((pair) => arm.get(pair) as number[]));
  const repeated = all.map((side) => side.filter(({ length }) => length > 1));
  const separated = repeated.every(({ length }) => length > 1);
  const [first = [], second = []] = all.map((side) =>
    side.map((verdicts) => average(separated ? verdicts : verdicts.slice(0, 1))),
  );
  const total = varianceOf(first.map((rate, at) => rate - (second[at] ?? 0)));
  const noise = repeated.map((side) => (separated ? average(side.map(varianceOf)) : 0));
  const left = all.map(
    (side, at) => (noise[at] as number) * average(side.map((own) => 1 / own.length)),
  );
  return [
    { pairs, separated, between: total - sum(left), within: sum(noise), rate: average(first) },
  ];
}

/** With several agents, the mean over each of them (Δ) or over each two of them (VR). */
export function pilotOf(outcomes: Outcome[], target: Target): Pilot {
  // A control's verdicts never vary, so it would flatter the design.
  const real = outcomes.filter((outcome) => !isControl(outcome));
  const agents = groupBy(real, ({ agent }) => agent);
  const pluses = Array.from(agents.values(), (own) => armOf(own, 'plus'));
  const isLone = target === 'vr' && agents.size === 1;
  const contrasts =
    target === 'delta'
      ? Array.from(agents.values(), (own, at) => [armOf(own, 'minus'), pluses[at] as Arm])
      : pluses.flatMap((arm, at) => pluses.slice(at + 1).map((other) => [arm, other]));
  const found = (isLone ? [pluses] : contrasts).flatMap(componentsOf);
  const separable = found.filter(({ separated }) => separated);
  const used = separable.length ? separable : found;
  const meanOf = (field: 'between' | 'within' | 'rate') => average(used.map((one) => one[field]));
  if (!used.length || meanOf('between') + meanOf('within') < tolerance) {
    const reason = !real.length
      ? 'has only scripted controls'
      : used.length
        ? 'never varies'
        : 'has under two pairs with verdicts on both sides';
    throw new InputError({
      message: `the pilot ${reason}, so it gives no variance`,
      hint: 'Pilot a real agent on more pairs, or leave the pilot out to plan from assumptions.',
    });
  }
  return {
    agents: [...agents.keys()],
    pairs: new Set(used.flatMap(({ pairs }) => pairs)).size,
    separated: separable.length > 0,
    between: Math.max(0, meanOf('between')),
    within: meanOf('within'),
    lone_rate: isLone ? meanOf('rate') : null,
  };
}
