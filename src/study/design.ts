import { treatments, type Treatment } from '../dataset/vocabulary.js';
import { groupBy } from '../platform/collections.js';
import { plural } from '../platform/text.js';
import { shuffled } from '../stats/random.js';
import { sum } from '../stats/summary.js';

export interface Candidate {
  pair: string;
  treatment: Treatment;
  agent: string;
  excess: boolean | null;
}

/** Counts by name, from zero. */
export class Counter {
  private readonly counts = new Map<string, number>();

  of(name: string): number {
    return this.counts.get(name) ?? 0;
  }

  add(name: string, by = 1): void {
    this.counts.set(name, this.of(name) + by);
  }
}

/** A record takes two raters, and no rater sees a task twice. */
export const recordsPerTask = (raters: number): number => Math.floor(raters / 2);

/** Where a task's places are scarce, half of them are kept for its episodes without excess. */
function drawExcess<T extends Candidate>(pool: T[], wanted: number, cap: number): T[] {
  const tasks = groupBy(pool, ({ pair }) => pair);
  const places = (among: (each: T) => boolean) =>
    sum([...tasks.values()].map((task) => Math.min(cap, task.filter(among).length)));
  const all = places(() => true);
  const kept = Math.min(
    places(({ excess }) => !excess),
    Math.floor(all / 2),
  );
  const most = Math.min(wanted, all - kept);
  const fairShare = (pair: string) => {
    const without = tasks.get(pair)?.filter(({ excess }) => !excess).length ?? 0;
    return cap - Math.min(without, Math.ceil(cap / 2));
  };
  const [drawn, taken] = [new Set<T>(), new Counter()];
  for (const limit of [fairShare, () => cap]) {
    for (const each of pool) {
      if (drawn.size === most) break;
      if (!each.excess || drawn.has(each) || taken.of(each.pair) >= limit(each.pair)) continue;
      drawn.add(each);
      taken.add(each.pair);
    }
  }
  return [...drawn];
}

/** One from each excess record's own task, then more from those tasks, then from any. */
function drawWithout<T extends Candidate>(pool: T[], withExcess: T[], cap: number): T[] {
  const [taken, owed] = [new Counter(), new Counter()];
  for (const { pair, agent } of withExcess) {
    taken.add(pair);
    owed.add(agent);
  }
  const left = new Set(pool.filter(({ excess }) => !excess));
  const drawn: T[] = [];

  /** It takes the agent that is furthest behind, so that the two sides have a like mix. */
  function take(fits: (each: T) => boolean): boolean {
    let best: T | undefined;
    for (const each of left) {
      if (!fits(each) || taken.of(each.pair) >= cap) continue;
      if (!best || owed.of(each.agent) > owed.of(best.agent)) best = each;
    }
    if (!best) return false;
    left.delete(best);
    drawn.push(best);
    taken.add(best.pair);
    owed.add(best.agent, -1);
    return true;
  }
  const represented = new Set(withExcess.map(({ pair }) => pair));
  for (const record of withExcess) take(({ pair }) => pair === record.pair);
  for (const fits of [({ pair }: T) => represented.has(pair), () => true])
    while (drawn.length < withExcess.length && take(fits));
  return drawn;
}

/** The stratified sample, and a sentence for each place where it falls short. */
export function drawSample<T extends Candidate>(
  frame: T[],
  { perTreatment, raters }: { perTreatment: number; raters: number },
  random: () => number,
): { records: T[]; shortfalls: string[] } {
  const cap = recordsPerTask(raters);
  const tooFew = `${raters} raters can take only ${plural(cap, 'record')} of a task, so add raters`;
  const shortfalls: string[] = [];
  const records = treatments.flatMap((treatment) => {
    const pool = shuffled(
      frame.filter((each) => each.treatment === treatment),
      random,
    );
    const withExcess = drawExcess(pool, perTreatment, cap);
    const without = drawWithout(pool, withExcess, cap);
    const sides = [
      [true, withExcess.length, perTreatment],
      [false, without.length, withExcess.length],
    ] as const;
    for (const [side, got, wanted] of sides) {
      if (got === wanted) continue;
      const eligible = pool.filter(({ excess }) => excess === side).length;
      const why = got < eligible ? `${eligible} eligible, but ${tooFew}` : 'no more are eligible';
      shortfalls.push(
        `${treatment}: ${got} of ${wanted} ${side ? 'with' : 'without'} excess; ${why}.`,
      );
    }
    return [...withExcess, ...without];
  });
  return { records, shortfalls };
}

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
export function assignRaters<T extends Pick<Candidate, 'pair' | 'excess'>>(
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
