import { sortedGroups } from '../platform/collections.js';
import {
  estimate,
  meanMeasure,
  type ColumnTotal,
  type IntervalMethod,
} from '../stats/bootstrap.js';
import type { Interval } from '../stats/intervals.js';
import type { Resampling } from '../stats/random.js';
import { pairedTest } from '../stats/significance.js';
import { mean, sum } from '../stats/summary.js';

const measures = ['satisfaction', 'accept', 'marked'] as const;
type Measure = (typeof measures)[number];

/** A record with the mean of its ratings, so that one with a missing rating weighs no less. */
export interface RatedRecord extends Record<Measure, number | null> {
  pair: string;
  excess: boolean;
}

/** The records with excess, or those without. `marked` is the share with any step marked. */
export interface Side
  extends
    Record<Measure, number | null>,
    Record<`${Measure}_ci`, Interval | null>,
    Record<`${Measure}_ci_method`, IntervalMethod | null> {
  records: number;
}

export interface Contrast {
  tasks: number;
  with: Side;
  without: Side;
  /** Mean satisfaction without excess, less that with it. */
  delta: number | null;
  delta_ci: Interval | null;
  delta_ci_method: IntervalMethod | null;
  p: number | null;
}

export const meanOfGiven = (values: (number | null)[]): number | null =>
  mean(values.filter((value) => value !== null));

const valuesOf = (records: RatedRecord[], excess: boolean, measure: Measure): number[] =>
  records.flatMap((record) => (record.excess === excess ? (record[measure] ?? []) : []));

const ranges: Record<Measure, Interval> = { satisfaction: [1, 5], accept: [0, 1], marked: [0, 1] };

function sumAndCount(task: RatedRecord[], excess: boolean, measure: Measure): [number, number] {
  const values = valuesOf(task, excess, measure);
  return [sum(values), values.length];
}

function estimateDelta(tasks: RatedRecord[][], resampling?: Resampling) {
  const tallies = tasks.map((task) =>
    [true, false].flatMap((excess) => sumAndCount(task, excess, 'satisfaction')),
  );
  const parts = [true, false].map((excess) =>
    tasks.map((task) => sumAndCount(task, excess, 'satisfaction')),
  );
  const [least, most] = ranges.satisfaction;
  const measure = {
    tallies,
    statistic: (total: ColumnTotal) =>
      total(1) && total(3) ? total(2) / total(3) - total(0) / total(1) : null,
    // An item here is one record of each side.
    sizes: tallies.map(([, one = 0, , other = 0]) => Math.max(one, other)),
    extremes: [
      [most, 1, least, 1],
      [least, 1, most, 1],
    ],
    parts,
  };
  return estimate(measure, resampling);
}

/**
 * Shuffling labels over records would take a task's records as independent, and shuffling within
 * tasks would ignore those that have one side only. So Δ is split into one term for each task, each
 * centred on zero if the sides have one mean, and the signs of whole terms are flipped.
 */
function signFlipP(tasks: RatedRecord[][], resampling?: Resampling): number | null {
  const all = tasks.flat();
  const centre = meanOfGiven(all.map(({ satisfaction }) => satisfaction)) ?? 0;
  const [withCount, withoutCount] = [true, false].map(
    (excess) => valuesOf(all, excess, 'satisfaction').length,
  );
  if (!withCount || !withoutCount) return null;
  const pull = (task: RatedRecord[], excess: boolean) =>
    sum(valuesOf(task, excess, 'satisfaction').map((value) => value - centre));
  const terms = tasks.map(
    (task) => pull(task, false) / withoutCount - pull(task, true) / withCount,
  );
  return pairedTest(terms, resampling).p;
}

export function measureContrast(records: RatedRecord[], resampling?: Resampling): Contrast {
  const tasks = sortedGroups(records, ({ pair }) => pair);
  function figure(excess: boolean, measure: Measure) {
    const tallies = tasks.map((task) => sumAndCount(task, excess, measure));
    const { value, interval, method } = estimate(meanMeasure(tallies, ranges[measure]), resampling);
    return { [measure]: value, [`${measure}_ci`]: interval, [`${measure}_ci_method`]: method };
  }
  const side = (excess: boolean) =>
    Object.assign(
      { records: records.filter((record) => record.excess === excess).length },
      ...measures.map((measure) => figure(excess, measure)),
    ) as Side;
  const delta = estimateDelta(tasks, resampling);
  return {
    tasks: tasks.length,
    with: side(true),
    without: side(false),
    delta: delta.value,
    delta_ci: delta.interval,
    delta_ci_method: delta.method,
    p: signFlipP(tasks, resampling),
  };
}
