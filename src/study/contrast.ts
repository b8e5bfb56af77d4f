// Compares the ratings of records with excess against those of records without. Records of one task
// are not independent, so the intervals and the test treat each task as one unit. A task here
// is all the rated records of one pair.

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

/** `marked` is the share of ratings that mark at least one step as unnecessary. */
const metrics = ['satisfaction', 'accept', 'marked'] as const;
type Metric = (typeof metrics)[number];

const ranges: Record<Metric, Interval> = { satisfaction: [1, 5], accept: [0, 1], marked: [0, 1] };

/** A record with the means of its ratings. It weighs the same however many ratings it has. */
export interface RatedRecord extends Record<Metric, number | null> {
  pair: string;
  excess: boolean;
}

/** The means and intervals of one group: the records with excess, or those without. */
type GroupFigures = { records: number } & Record<Metric, number | null> &
  Record<`${Metric}_ci`, Interval | null> &
  Record<`${Metric}_ci_method`, IntervalMethod | null>;

export type Contrast = ReturnType<typeof measureContrast>;

export function measureContrast(records: RatedRecord[], resampling?: Resampling) {
  const tasks = sortedGroups(records, ({ pair }) => pair);
  const delta = estimateDelta(tasks, resampling);
  return {
    tasks: tasks.length,
    with: estimateGroup(tasks, true, resampling),
    without: estimateGroup(tasks, false, resampling),
    /** The mean satisfaction without excess, minus the mean satisfaction with excess. */
    delta: delta.value,
    delta_ci: delta.interval,
    delta_ci_method: delta.method,
    p: testDelta(tasks, resampling),
  };
}

export const averageNonNull = (values: (number | null)[]): number | null =>
  mean(values.filter((value) => value !== null));

const listValues = (records: RatedRecord[], excess: boolean, metric: Metric): number[] =>
  records.filter((record) => record.excess === excess).flatMap((record) => record[metric] ?? []);

function sumAndCount(task: RatedRecord[], excess: boolean, metric: Metric): [number, number] {
  const values = listValues(task, excess, metric);
  return [sum(values), values.length];
}

function estimateGroup(tasks: RatedRecord[][], excess: boolean, resampling?: Resampling) {
  const figures: Record<string, unknown> = {
    records: tasks.flat().filter((record) => record.excess === excess).length,
  };
  for (const metric of metrics) {
    const tallies = tasks.map((task) => sumAndCount(task, excess, metric));
    const { value, interval, method } = estimate(meanMeasure(tallies, ranges[metric]), resampling);
    figures[metric] = value;
    figures[`${metric}_ci`] = interval;
    figures[`${metric}_ci_method`] = method;
  }
  return figures as GroupFigures;
}

function estimateDelta(tasks: RatedRecord[][], resampling?: Resampling) {
  const tally = (task: RatedRecord[], excess: boolean) => sumAndCount(task, excess, 'satisfaction');
  // A task's tallies are the sum and count with excess, and then the sum and count without.
  const tallies = tasks.map((task) => [...tally(task, true), ...tally(task, false)]);
  const [lowest, highest] = ranges.satisfaction;
  const measure = {
    tallies,
    statistic: (total: ColumnTotal) =>
      total(1) && total(3) ? total(2) / total(3) - total(0) / total(1) : null,
    // One item of this measure is a record with excess together with a record without.
    sizes: tallies.map(([, countWith = 0, , countWithout = 0]) =>
      Math.max(countWith, countWithout),
    ),
    extremes: [
      [highest, 1, lowest, 1],
      [lowest, 1, highest, 1],
    ],
    parts: [true, false].map((excess) => tasks.map((task) => tally(task, excess))),
  };
  return estimate(measure, resampling);
}

/**
 * Gives the p-value of Δ. Shuffling `excess` over all records would treat a task's records as
 * independent, and shuffling within tasks would ignore tasks that have only one group. So Δ is
 * split into one term for each task, whose expected value is zero if the groups have the same mean,
 * and the test flips the signs of those terms.
 */
function testDelta(tasks: RatedRecord[][], resampling?: Resampling): number | null {
  const records = tasks.flat();
  const countWith = listValues(records, true, 'satisfaction').length;
  const countWithout = listValues(records, false, 'satisfaction').length;
  if (!countWith || !countWithout) return null;
  const overallMean = averageNonNull(records.map(({ satisfaction }) => satisfaction)) ?? 0;
  const sumDeviations = (task: RatedRecord[], excess: boolean) =>
    sum(listValues(task, excess, 'satisfaction').map((value) => value - overallMean));
  const terms = tasks.map(
    (task) => sumDeviations(task, false) / countWithout - sumDeviations(task, true) / countWith,
  );
  return pairedTest(terms, resampling).p;
}
