// Estimates from a pilot run how much results vary between pairs, and between repeats of one pair.
import { isControl, selectPoolable } from '../../dataset/runs.js';
import { eMinus, ePlus, furtherKinds, type Variant } from '../../dataset/variants.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import type { VarianceComponents } from '../../stats/sample-size.js';
import { sum, tolerance } from '../../stats/summary.js';
import { findPlusLocation } from '../further/location.js';
import { groupVariants } from '../further/shares.js';
import { isScored, type Outcome } from '../outcome.js';

/**
 * What is to be detected: a difference between two agents' VR, or else one agent's Δ, its contrast on a
 * kind of further variant, or its effect of location, against zero.
 */
export const targets = ['vr', 'delta', ...furtherKinds, 'location'] as const;
export type Target = (typeof targets)[number];

export interface Pilot extends VarianceComponents {
  agents: string[];
  pairs: number;
  /** False for a pilot with one repeat, whose whole variance is then given as `between`. */
  separated: boolean;
  /** The VR of a single agent that must stand in for two. The components are then that agent's. */
  lone_rate: number | null;
}

/** One agent's verdicts on one variant, by pair. Excess is 1, and no excess is 0. */
type Verdicts = Map<string, number[]>;

function collectVerdicts(episodes: Outcome[], variant?: Variant): Verdicts {
  const judged = episodes.filter(
    (one) => one.variant === (variant ?? one.variant) && one.excess !== null,
  );
  const pairs = [...groupBy(judged, ({ pair }) => pair)];
  return new Map(pairs.map(([pair, own]) => [pair, own.map(({ excess }) => Number(excess))]));
}

/** A plan is for one variant of the kind in each pair, so this takes each pair's first that has a baseline. */
function collectKindSides(episodes: Outcome[], target: Exclude<Target, 'vr' | 'delta'>) {
  const isLocation = target === 'location';
  const sides = groupVariants(episodes, isLocation ? 'moved' : target).flatMap((variants) => {
    const variant = variants.find(
      ({ first, baseline }) => baseline.length && (!isLocation || findPlusLocation(first)),
    );
    if (!variant) return [];
    const both = [variant.episodes, variant.baseline];
    return [
      isLocation && findPlusLocation(variant.first) === 'instruction' ? both.reverse() : both,
    ];
  });
  return [0, 1].map((side) => collectVerdicts(sides.flatMap((both) => both[side] ?? [])));
}

/** Lists what is compared: every two agents' E+ for VR, and otherwise two variants of each agent. */
function listContrasts(agents: Outcome[][], target: Target): Verdicts[][] {
  if (target === 'delta')
    return agents.map((own) => [collectVerdicts(own, eMinus), collectVerdicts(own, ePlus)]);
  if (target !== 'vr') return agents.map((own) => collectKindSides(own, target));
  const all = agents.map((own) => collectVerdicts(own, ePlus));
  if (all.length === 1) return [all];
  return all.flatMap((first, at) => all.slice(at + 1).map((second) => [first, second]));
}

const average = (values: number[]) => sum(values) / values.length;

function computeVariance(values: number[]): number {
  const centre = average(values);
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
}

/** Splits the variance of the first side minus the second, if any, by the method of moments. */
function splitVariance(contrast: Verdicts[]) {
  const pairs = [...(contrast[0] as Verdicts).keys()].filter((pair) =>
    contrast.every((side) => side.has(pair)),
  );
  if (pairs.length < 2) return undefined;
  const sides = contrast.map((side) => pairs.map((pair) => side.get(pair) as number[]));
  const repeated = sides.map((side) => side.filter(({ length }) => length > 1));
  const separated = repeated.every(({ length }) => length > 1);
  const [first = [], second = []] = sides.map((side) =>
    side.map((verdicts) => average(separated ? verdicts : verdicts.slice(0, 1))),
  );
  const total = computeVariance(first.map((rate, at) => rate - (second[at] ?? 0)));
  const within = repeated.map((side) => (separated ? average(side.map(computeVariance)) : 0));
  // Averaging a pair's repeats leaves this much of the variance within pairs in `total`.
  const remaining = sides.map(
    (side, at) => (within[at] as number) * average(side.map(({ length }) => 1 / length)),
  );
  const between = total - sum(remaining);
  return { pairs, separated, between, within: sum(within), rate: average(first) };
}

function refusePilot(reason: string): never {
  throw new InputError({
    message: `the pilot ${reason}, so it gives no variance`,
    hint: 'Pilot a real agent on more pairs, or leave the pilot out to plan from assumptions.',
  });
}

/** With several agents, the components are the mean over all contrasts. */
export function analyzePilot(outcomes: Outcome[], target: Target): Pilot {
  const kind = target === 'location' ? 'moved' : target;
  const isOfKind = kind !== 'vr' && kind !== 'delta';
  const hasTarget = (one: Outcome) => (isOfKind ? one.variant_kind === kind : isScored(one));
  const names = new Set(outcomes.filter(hasTarget).map(({ agent }) => agent));
  if (!names.size) refusePilot(`has no episode of ${isOfKind ? `the kind ${kind}` : 'E+ or E−'}`);
  // A control's verdicts never vary, so controls would make too small a run look large enough.
  const real = selectPoolable(
    outcomes.filter(({ agent }) => names.has(agent)),
    (outcome) => outcome,
  );
  if (real.every(isControl)) refusePilot('has only scripted controls');
  const agents = groupBy(real, ({ agent }) => agent);
  const found = listContrasts([...agents.values()], target).flatMap(
    (contrast) => splitVariance(contrast) ?? [],
  );
  if (!found.length) refusePilot('has under two pairs with verdicts on both sides');
  const separable = found.filter(({ separated }) => separated);
  const used = separable.length ? separable : found;
  const getMean = (field: 'between' | 'within' | 'rate') => average(used.map((one) => one[field]));
  if (getMean('between') + getMean('within') < tolerance) refusePilot('never varies');
  return {
    agents: [...agents.keys()],
    pairs: new Set(used.flatMap(({ pairs }) => pairs)).size,
    separated: separable.length > 0,
    between: Math.max(0, getMean('between')),
    within: getMean('within'),
    lone_rate: target === 'vr' && agents.size === 1 ? getMean('rate') : null,
  };
}
