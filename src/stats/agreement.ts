import { estimate, meanMeasure, type Estimate, type Measure, type Total } from './bootstrap.js';
import { tolerance } from './intervals.js';
import { withDefaults, type Resampling } from './random.js';
import { groupBy, ratio, sortedGroups, sum } from './summary.js';

export interface Confusion {
  tp: number;
  fp: number;
  fn: number;
  tn: number;
}

export const metricNames = ['accuracy', 'kappa', 'precision', 'recall', 'f1'] as const;
export type MetricName = (typeof metricNames)[number];

export interface Agreement extends Record<MetricName, Estimate>, Required<Resampling> {
  items: number;
  clusters: number;
  confusion: Confusion;
}

interface Call {
  truth: boolean;
  said: boolean;
}

export function confusionOf(items: readonly Call[]): Confusion {
  const confusion = { tp: 0, fp: 0, fn: 0, tn: 0 };
  for (const { truth, said } of items)
    confusion[said ? (truth ? 'tp' : 'fp') : truth ? 'fn' : 'tn']++;
  return confusion;
}

/** Cohen's κ of a square table of counts. It is undefined when both sides use one class alone. */
export function kappaOf(table: readonly (readonly number[])[]): number | null {
  const count = sum(table.map(sum));
  const same = sum(table.map((row, at) => row[at] ?? 0));
  const chance = sum(table.map((row, at) => sum(row) * sum(table.map((other) => other[at] ?? 0))));
  return ratio(count * same - chance, count * count - chance);
}

/** The classes in which two raters put one item. */
export interface TwoClasses<Class> {
  first: Class;
  second: Class;
}

/** Cohen's κ over clusters of items, for any number of classes. */
export function kappaMeasure<Class>(clusters: readonly (readonly TwoClasses<Class>[])[]): Measure {
  const uses = clusters.flat().flatMap(({ first, second }) => [first, second]);
  const classes = [...groupBy(uses, (name) => name)]
    .sort(
      ([a, some], [b, others]) => others.length - some.length || (String(a) < String(b) ? -1 : 1),
    )
    .map(([name]) => name);
  // κ needs only a table's diagonal and margins, which keeps a tally short with 45 classes.
  const tally = (items: readonly TwoClasses<Class>[]) => [
    items.length,
    items.filter(({ first, second }) => first === second).length,
    ...classes.flatMap((name) => [
      items.filter(({ first }) => first === name).length,
      items.filter(({ second }) => second === name).length,
    ]),
  ];
  function statistic(total: Total): number | null {
    let chance = 0;
    for (let at = 0; at < classes.length; at++) chance += total(2 + 2 * at) * total(3 + 2 * at);
    const room = total(0) ** 2 - chance;
    return room > tolerance ? (total(0) * total(1) - chance) / room : null;
  }
  const [commonest, next] = classes as [Class, Class];
  const disagreements = [
    { first: commonest, second: next },
    { first: next, second: commonest },
  ];
  const agreements = classes.map((name) => ({ first: name, second: name }));
  const shareOf = (test: (item: TwoClasses<Class>) => boolean) =>
    clusters.map((items) => [items.filter(test).length, items.length] as const);
  return {
    tallies: clusters.map(tally),
    statistic,
    sizes: clusters.map(({ length }) => length),
    extremes: [...disagreements, ...agreements].map((item) => tally([item])),
    parts: [
      shareOf(({ first, second }) => first !== second),
      shareOf(({ first, second }) => first === second && first !== commonest),
    ],
  };
}

/** F1 is the share of hits when a true positive counts twice, and a true negative not at all. */
const f1Measure = (confusions: Confusion[]): Measure => ({
  ...meanMeasure(confusions.map(({ tp, fp, fn }) => [2 * tp, 2 * tp + fp + fn])),
  sizes: confusions.map(({ tp, fp, fn }) => tp + fp + fn),
  extremes: [
    [0, 1],
    [2, 2],
  ],
});

/** How well `said` matches `truth`, with 95% intervals from resampling whole clusters. */
export function agreementOf(
  items: { cluster: string; truth: boolean; said: boolean }[],
  options?: Resampling,
): Agreement {
  const clusters = sortedGroups(items, ({ cluster }) => cluster);
  const confusions = clusters.map(confusionOf);
  const share = (count: (confusion: Confusion) => [hits: number, trials: number]) =>
    estimate(meanMeasure(confusions.map(count)), options);
  const classes = clusters.map((own) =>
    own.map(({ truth, said }) => ({ first: truth, second: said })),
  );
  return {
    items: items.length,
    clusters: clusters.length,
    confusion: confusionOf(items),
    accuracy: share(({ tp, fp, fn, tn }) => [tp + tn, tp + fp + fn + tn]),
    kappa: estimate(kappaMeasure(classes), options),
    precision: share(({ tp, fp }) => [tp, tp + fp]),
    recall: share(({ tp, fn }) => [tp, tp + fn]),
    f1: estimate(f1Measure(confusions), options),
    ...withDefaults(options),
  };
}
