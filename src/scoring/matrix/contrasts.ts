// Separates the effect of the model from that of the harness. Two models are compared only within
// the harnesses that ran both, and two harnesses only within the models that ran in both.
import { fromKeys, union } from '../../platform/collections.js';
import { subtractMeasures } from '../../stats/bootstrap.js';
import type { Resampling } from '../../stats/random.js';
import { adjustByHolm, pairedTest } from '../../stats/significance.js';
import { toRange } from '../bounds.js';
import {
  compareRate,
  estimateDifference,
  findDifferenceExtremes,
  listChanges,
  subtractRanges,
  sumStepsByPair,
  toDifferenceMeasure,
  type Change,
  type Difference,
  type Match,
} from '../comparison/differences.js';
import { computeRate, sumTotals, type AgentPair } from '../totals.js';
import { buildGrid, type Cell, type Grid } from './grid.js';

export const matrixRates = ['tsr', 'vr', 'er'] as const;
export type MatrixRate = (typeof matrixRates)[number];

/** `p_holm` is `p` adjusted for the other tests of the same rate in the same list. */
export type Effect = Omit<Difference, 'baseline' | 'candidate'> & { p_holm?: number | null };
export type Effects = Record<MatrixRate, Effect>;

/** The candidate's rates minus the baseline's. The two are both models, or both harnesses. */
export interface Contrast extends Record<MatrixRate, Difference & Effect> {
  baseline: string;
  candidate: string;
  /** The harnesses that the two models share, or the models that the two harnesses share. */
  within: string[];
}

type Two = [first: string, second: string];

/** The second model minus the first in the second harness, less that difference in the first harness. */
export interface InteractionEffects extends Effects {
  models: Two;
  harnesses: Two;
}

export interface MatrixScores extends Omit<Grid, 'cells'> {
  models: string[];
  harnesses: string[];
  /** Each cell's rates, over all the pairs that it has. */
  cells: (Omit<Cell, 'pairs'> & { pairs: number } & Record<MatrixRate, number | null>)[];
  model_contrasts: Contrast[];
  harness_contrasts: Contrast[];
  interactions: InteractionEffects[];
  /** The models that never met a pair in the same harness, and the harnesses that never did with the same model. */
  confounded: { models: Two[]; harnesses: Two[] };
}

type Factor = 'model' | 'harness';

const listLevels = (cells: Cell[], factor: Factor) =>
  union(cells.map((cell) => cell[factor])).sort();

const chooseTwo = (names: string[]): Two[] =>
  names.flatMap((first, at) => names.slice(at + 1).map((second): Two => [first, second]));

/** Matches two models pair by pair in each harness that ran both, or two harnesses in each model. */
function matchWithin(cells: Cell[], factor: Factor, [first, second]: Two): Map<string, Match[]> {
  const other = factor === 'model' ? 'harness' : 'model';
  const shared = new Map<string, Match[]>();
  for (const from of cells.filter((cell) => cell[factor] === first)) {
    const to = cells.find((cell) => cell[factor] === second && cell[other] === from[other]);
    const matches = [...from.pairs].flatMap(([pair, baseline]) => {
      const candidate = to?.pairs.get(pair);
      return candidate ? { pair, baseline, candidate } : [];
    });
    if (matches.length) shared.set(from[other], matches);
  }
  return shared;
}

function addHolm<T extends Effects>(family: T[]): T[] {
  for (const rate of matrixRates) {
    const adjusted = adjustByHolm(family.map((effects) => effects[rate].p));
    for (const [at, effects] of family.entries()) effects[rate].p_holm = adjusted[at];
  }
  return family;
}

/** A pair has a match in each shared harness or model, and all of them are resampled together. */
function contrastLevels(cells: Cell[], factor: Factor, resampling: Resampling) {
  const contrasts: Contrast[] = [];
  const confounded: Two[] = [];
  for (const two of chooseTwo(listLevels(cells, factor))) {
    const shared = matchWithin(cells, factor, two);
    if (!shared.size) {
      confounded.push(two);
      continue;
    }
    const matches = [...shared.values()].flat();
    contrasts.push({
      baseline: two[0],
      candidate: two[1],
      within: [...shared.keys()],
      ...fromKeys(matrixRates, (rate) => compareRate(matches, rate, resampling)),
    });
  }
  return { contrasts: addHolm(contrasts), confounded };
}

function keepCommonPairs<T extends Match>(own: T[], others: Match[]): T[] {
  const common = new Set(others.map(({ pair }) => pair));
  return own.filter(({ pair }) => common.has(pair));
}

/** Estimates how far the difference in `second` exceeds that in `first`. Both have the same pairs. */
function estimateInteraction(
  [first, second]: [Match[], Match[]],
  rate: MatrixRate,
  resampling: Resampling,
): Effect {
  const listComplete = (matches: Match[]) => listChanges(matches, rate === 'er' ? 'delta' : rate);
  const after = new Map(listComplete(second).map((change) => [change.pair, change]));
  const before = listComplete(first).filter(({ pair }) => after.has(pair));
  const toAfter = (changes: Change[]) => changes.map(({ pair }) => after.get(pair) as Change);
  const toMeasure = (clusters: Change[][]) =>
    subtractMeasures(
      toDifferenceMeasure(rate, clusters),
      toDifferenceMeasure(rate, clusters.map(toAfter)),
    );
  const earlierSteps = sumStepsByPair(before);
  const steps = sumStepsByPair(toAfter(before)).map(
    (step, at) => step - (earlierSteps[at] as number),
  );
  // ER is no mean over pairs, and swapping cells would test the main effects too, so it gets no test.
  const test = rate !== 'er' && steps.length ? pairedTest(steps, resampling) : undefined;
  const extremes = subtractRanges(
    findDifferenceExtremes(first, rate),
    findDifferenceExtremes(second, rate),
  );
  return {
    pairs: before.length,
    ...estimateDifference(before, toMeasure, resampling),
    bounds: extremes && toRange(...extremes),
    p: test?.p ?? null,
    p_exact: test?.exact ?? false,
  };
}

/** There is an interaction for every two models that ran the same pairs in the same two harnesses. */
function listInteractions(cells: Cell[], resampling: Resampling): InteractionEffects[] {
  const interactions = chooseTwo(listLevels(cells, 'model')).flatMap((models) => {
    const shared = matchWithin(cells, 'model', models);
    return chooseTwo([...shared.keys()]).flatMap((harnesses) => {
      const [first = [], second = []] = harnesses.map((harness) => shared.get(harness));
      const sides: [Match[], Match[]] = [
        keepCommonPairs(first, second),
        keepCommonPairs(second, first),
      ];
      if (!sides[0].length) return [];
      const effects = fromKeys(matrixRates, (rate) => estimateInteraction(sides, rate, resampling));
      return { models, harnesses, ...effects };
    });
  });
  return addHolm(interactions);
}

export function scoreMatrix(
  agentPairs: readonly AgentPair[],
  resampling: Resampling,
): MatrixScores | null {
  const { cells, ...unplaced } = buildGrid(agentPairs);
  if (cells.length < 2) return null;
  const models = contrastLevels(cells, 'model', resampling);
  const harnesses = contrastLevels(cells, 'harness', resampling);
  return {
    models: listLevels(cells, 'model'),
    harnesses: listLevels(cells, 'harness'),
    cells: cells.map(({ pairs, ...cell }) => {
      const totals = sumTotals([...pairs.values()]);
      const rates = fromKeys(matrixRates, (rate) => computeRate(rate, totals));
      return { ...cell, pairs: pairs.size, ...rates };
    }),
    model_contrasts: models.contrasts,
    harness_contrasts: harnesses.contrasts,
    interactions: listInteractions(cells, resampling),
    confounded: { models: models.confounded, harnesses: harnesses.confounded },
    ...unplaced,
  };
}
