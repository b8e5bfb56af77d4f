import { shuffled } from '../stats/random.js';
import { groupBy } from '../stats/summary.js';
import { Counter, type Candidate } from './draw.js';

/** The first of those whose costs are least, an earlier cost outweighing any later one. */
function cheapest(raters: string[], costs: ((rater: string) => number)[]): string {
  const isCheaper = (a: string, b: string) =>
    (costs.map((cost) => cost(a) - cost(b)).find(Boolean) ?? 0) < 0;
  return raters.reduce((best, rater) => (isCheaper(rater, best) ? rater : best));
}

/**
 * Each rater's records, in a random order. No task may have more than `recordsPerTask`.
 *
 * Tasks are dealt one at a time to the least loaded raters, so loads never differ by more than one.
 * Ties go to raters who have met least, and who have had least of this side: a lenient rater with
 * mostly one side would move Δ.
 */
export function assign<T extends Pick<Candidate, 'pair' | 'excess'>>(
  records: T[],
  raters: string[],
  random: () => number,
): Map<string, T[]> {
  const queues = new Map(raters.map((rater) => [rater, [] as T[]]));
  const queueOf = (rater: string) => queues.get(rater) as T[];
  const load = (rater: string) => queueOf(rater).length;
  const [meetings, sides] = [new Counter(), new Counter()];
  for (const task of shuffled([...groupBy(records, ({ pair }) => pair).values()], random)) {
    let free = shuffled(raters, random);
    for (const record of shuffled(task, random)) {
      const sign = record.excess ? 1 : -1;
      const lean = (rater: string) => sign * sides.of(rater);
      const give = (rater: string) => {
        free = free.filter((other) => other !== rater);
        queueOf(rater).push(record);
        sides.add(rater, sign);
        return rater;
      };
      const first = give(cheapest(free, [load, lean]));
      const meeting = (rater: string) => [first, rater].sort().join('\n');
      const met = (rater: string) => meetings.of(meeting(rater));
      meetings.add(meeting(give(cheapest(free, [load, met, lean]))));
    }
  }
  return new Map(raters.map((rater) => [rater, shuffled(queueOf(rater), random)]));
}
