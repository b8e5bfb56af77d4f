import { estimate, type Estimate, type Total } from './bootstrap.js';
import type { Resampling } from './random.js';
import { sum } from './summary.js';

export type Level = 'nominal' | 'ordinal' | 'interval';

/** The values that one item was given. Null is a missing one. */
export type Unit = readonly (number | null)[];

const given = (unit: Unit) => unit.filter((value) => value !== null);

const valuesIn = (units: readonly Unit[]) =>
  [...new Set(units.flatMap(given))].sort((a, b) => a - b);

/** The coincidence matrix, row after row. A unit with one value has no pair, and adds nothing. */
function coincidences(units: readonly Unit[], values: number[]): number[] {
  const matrix = new Array<number>(values.length ** 2).fill(0);
  for (const unit of units) {
    const places = given(unit).map((value) => values.indexOf(value));
    for (const [at, row] of places.entries())
      for (const [other, column] of places.entries())
        if (at !== other)
          (matrix[row * values.length + column] as number) += 1 / (places.length - 1);
  }
  return matrix;
}

/** The ordinal distance is the interval distance between the values' mid-ranks. */
function midRanks(margins: number[]): number[] {
  let below = 0;
  return margins.map((count) => (below += count) - count / 2);
}

function alphaOf(cell: Total, values: number[], level: Level): number | null {
  const size = values.length;
  const margins = values.map((_, row) => sum(values.map((_, column) => cell(row * size + column))));
  const scale = level === 'ordinal' ? midRanks(margins) : values;
  let [observed, expected] = [0, 0];
  for (let row = 0; row < size; row++) {
    for (let column = 0; column < row; column++) {
      const gap = level === 'nominal' ? 1 : (scale[row] as number) - (scale[column] as number);
      observed += cell(row * size + column) * gap ** 2;
      expected += (margins[row] as number) * (margins[column] as number) * gap ** 2;
    }
  }
  return expected ? 1 - ((sum(margins) - 1) * observed) / expected : null;
}

/**
 * Krippendorff's α, for scales of few values, with an interval from resampling whole clusters of
 * units. Null when no two values that can be paired differ.
 */
export function clusteredAlpha(
  clusters: readonly (readonly Unit[])[],
  level: Level,
  resampling?: Resampling,
): Estimate {
  const paired = clusters.map((units) => units.map(given).filter(({ length }) => length > 1));
  const all = paired.flat(2);
  const values = valuesIn(paired.flat());
  const uses = values.map((value) => all.filter((other) => other === value).length);
  const commonest = values[uses.indexOf(Math.max(...uses))];
  const agreesOnRarer = (unit: number[]) =>
    unit.some((value, at) => value !== commonest && unit.indexOf(value) < at);
  const twoValues = values.flatMap((a, at) => values.slice(at).map((b) => [a, b]));
  const shareOf = (test: (unit: number[]) => boolean) =>
    paired.map((units) => [units.filter(test).length, units.length] as const);
  const measure = {
    tallies: paired.map((units) => coincidences(units, values)),
    statistic: (cell: Total) => alphaOf(cell, values, level),
    // An item here is two values.
    sizes: paired.map((units) => units.flat().length / 2),
    extremes: twoValues.map((unit) => coincidences([unit], values)),
    parts: [shareOf((unit) => new Set(unit).size > 1), shareOf(agreesOnRarer)],
  };
  return estimate(measure, resampling);
}
