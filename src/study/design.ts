// The study's design: which episodes are drawn, and which two raters get each of them. Every
// treatment gets as many records without excess as with it, from the same tasks where possible.

import { treatments, type Treatment } from '../dataset/vocabulary.js';
import { groupBy } from '../platform/collections.js';
import { plural } from '../platform/text.js';
import { shuffled } from '../stats/random.js';
import { sum } from '../stats/summary.js';

interface EligibleEpisode {
  pair: string;
  treatment: Treatment;
  agent: string;
  excess: boolean | null;
}

/** Keeps a count for each name. Every count starts at zero. */
class Counter {
  private readonly counts = new Map<string, number>();

  get(name: string): number {
    return this.counts.get(name) ?? 0;
  }

  add(name: string, amount = 1): void {
    this.counts.set(name, this.get(name) + amount);
  }
}

/** A task's records are limited, because each needs two raters and no rater sees a task twice. */
export const getMaxRecordsPerTask = (raters: number): number => Math.floor(raters / 2);

/** Draws the records. A shortfall says why a group is smaller than was asked for. */
export function drawSample<T extends EligibleEpisode>(
  episodes: T[],
  { perTreatment, raters }: { perTreatment: number; raters: number },
  random: () => number,
) {
  const maxPerTask = getMaxRecordsPerTask(raters);
  const records: T[] = [];
  const shortfalls: { excess: boolean; message: string }[] = [];
  for (const treatment of treatments) {
    const pool = shuffled(
      episodes.filter((episode) => episode.treatment === treatment),
      random,
    );
    const withExcess = drawWithExcess(pool, perTreatment, maxPerTask);
    const withoutExcess = drawWithoutExcess(pool, withExcess, maxPerTask);
    records.push(...withExcess, ...withoutExcess);

    const groups = [
      { excess: true, name: 'with', drawn: withExcess.length, wanted: perTreatment },
      { excess: false, name: 'without', drawn: withoutExcess.length, wanted: withExcess.length },
    ];
    for (const { excess, name, drawn, wanted } of groups) {
      if (drawn === wanted) continue;
      const eligible = pool.filter((episode) => episode.excess === excess).length;
      const reason =
        drawn < eligible
          ? `${eligible} eligible, but ${raters} raters can take only ${plural(maxPerTask, 'record')} of a task, so add raters`
          : 'no more are eligible';
      const message = `${treatment}: ${drawn} of ${wanted} ${name} excess; ${reason}.`;
      shortfalls.push({ excess, message });
    }
  }
  return { records, shortfalls };
}

/** Draws episodes with excess, and leaves up to half of each task's places for episodes without. */
function drawWithExcess<T extends EligibleEpisode>(
  pool: T[],
  wanted: number,
  maxPerTask: number,
): T[] {
  const tasks = groupBy(pool, ({ pair }) => pair);
  const countWithout = (task: T[] = []) => task.filter(({ excess }) => !excess).length;
  const countPlaces = (count: (task: T[]) => number) =>
    sum([...tasks.values()].map((task) => Math.min(maxPerTask, count(task))));
  const places = countPlaces((task) => task.length);
  const reserved = Math.min(countPlaces(countWithout), Math.floor(places / 2));
  const target = Math.min(wanted, places - reserved);

  const drawn = new Set<T>();
  const taken = new Counter();
  function drawUpTo(getLimit: (pair: string) => number): void {
    for (const episode of pool) {
      if (drawn.size === target) return;
      const { excess, pair } = episode;
      if (!excess || drawn.has(episode) || taken.get(pair) >= getLimit(pair)) continue;
      drawn.add(episode);
      taken.add(pair);
    }
  }
  drawUpTo(
    (pair) => maxPerTask - Math.min(countWithout(tasks.get(pair)), Math.ceil(maxPerTask / 2)),
  );
  // If the first pass fell short, a task may give up the places that it had left free.
  drawUpTo(() => maxPerTask);
  return [...drawn];
}

/**
 * Draws as many episodes without excess as `withExcess` has. It first matches each of those from
 * its own task, then takes more from the same tasks, and only then turns to other tasks.
 */
function drawWithoutExcess<T extends EligibleEpisode>(
  pool: T[],
  withExcess: T[],
  maxPerTask: number,
): T[] {
  const taken = new Counter();
  const unmatchedByAgent = new Counter();
  for (const { pair, agent } of withExcess) {
    taken.add(pair);
    unmatchedByAgent.add(agent);
  }
  const remaining = new Set(pool.filter(({ excess }) => !excess));
  const drawn: T[] = [];

  /** Prefers the agent with the most unmatched records, so that both groups mix agents alike. */
  function drawOne(isAllowed: (pair: string) => boolean): boolean {
    let best: T | undefined;
    for (const episode of remaining) {
      if (!isAllowed(episode.pair) || taken.get(episode.pair) >= maxPerTask) continue;
      if (!best || unmatchedByAgent.get(episode.agent) > unmatchedByAgent.get(best.agent)) {
        best = episode;
      }
    }
    if (!best) return false;
    remaining.delete(best);
    drawn.push(best);
    taken.add(best.pair);
    unmatchedByAgent.add(best.agent, -1);
    return true;
  }
  function drawRest(isAllowed: (pair: string) => boolean): void {
    while (drawn.length < withExcess.length) if (!drawOne(isAllowed)) return;
  }

  const tasksWithExcess = new Set(withExcess.map(({ pair }) => pair));
  for (const record of withExcess) drawOne((pair) => pair === record.pair);
  drawRest((pair) => tasksWithExcess.has(pair));
  drawRest(() => true);
  return drawn;
}

/**
 * Gives each record to two raters, and returns each rater's records in a random order. No task may
 * have more records than `getMaxRecordsPerTask` allows.
 *
 * A record goes to the raters with the fewest records, so that loads differ by at most one. Ties go
 * to the raters who have shared the fewest records, and then to the rater who has had the fewest of
 * this record's group. Otherwise a lenient rater who saw mostly one group would bias the result.
 */
export function assignRaters<T extends Pick<EligibleEpisode, 'pair' | 'excess'>>(
  records: T[],
  raters: string[],
  random: () => number,
): Map<string, T[]> {
  const queues = new Map(raters.map((rater): [string, T[]] => [rater, []]));
  const getLoad = (rater: string) => queues.get(rater)?.length ?? 0;
  const sharedRecords = new Counter();
  // A rater's balance is the number of their records with excess minus the number without.
  const balances = new Counter();
  for (const task of shuffled([...groupBy(records, ({ pair }) => pair).values()], random)) {
    let available = shuffled(raters, random);
    for (const record of shuffled(task, random)) {
      const sign = record.excess ? 1 : -1;
      const getImbalance = (rater: string) => sign * balances.get(rater);
      const giveTo = (rater: string) => {
        available = available.filter((other) => other !== rater);
        queues.get(rater)?.push(record);
        balances.add(rater, sign);
      };
      const first = findCheapest(available, [getLoad, getImbalance]);
      giveTo(first);
      const toTeamKey = (rater: string) => [first, rater].sort().join('\n');
      const countShared = (rater: string) => sharedRecords.get(toTeamKey(rater));
      const second = findCheapest(available, [getLoad, countShared, getImbalance]);
      giveTo(second);
      sharedRecords.add(toTeamKey(second));
    }
  }
  return new Map([...queues].map(([rater, queue]) => [rater, shuffled(queue, random)]));
}

/** Compares raters by each cost in turn. Among equal raters, the first in the list wins. */
function findCheapest(raters: string[], costs: ((rater: string) => number)[]): string {
  const isCheaper = (a: string, b: string) =>
    (costs.map((cost) => cost(a) - cost(b)).find(Boolean) ?? 0) < 0;
  return raters.reduce((best, rater) => (isCheaper(rater, best) ? rater : best));
}
