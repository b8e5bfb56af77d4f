import { expect, test } from 'vitest';
import { groupBy } from '../../src/platform/collections.js';
import { seededRandom } from '../../src/stats/random.js';
import { measureContrast } from '../../src/study/contrast.js';
import { assignRaters, drawSample } from '../../src/study/design.js';
import { raterNames, simulateEpisodes, simulateStudy } from './support.js';

const sizes = (items, keyOf) => [...groupBy(items, keyOf).values()].map(({ length }) => length);
const spread = (counts) => Math.max(...counts) - Math.min(...counts);

function design(seed, { tasks = 200, episodes = 24, perTreatment = 100, raters = 20 } = {}) {
  const random = seededRandom(seed);
  const sample = drawSample(
    simulateEpisodes(tasks, episodes, random),
    { perTreatment, raters },
    random,
  );
  const queues = assignRaters(sample.records, raterNames(raters), random);
  const seats = [...queues].flatMap(([rater, own]) => own.map((record) => ({ rater, record })));
  return { ...sample, queues: [...queues.values()], seats };
}

test("at the paper's size, 800 records go to 20 raters, 80 each, in every pairing", () => {
  const { records, shortfalls, queues, seats } = design(1);
  expect(shortfalls).toEqual([]);
  expect(sizes(records, (each) => each.treatment + each.excess)).toEqual(Array(8).fill(100));
  expect(queues.map(({ length }) => length)).toEqual(Array(20).fill(80));
  const twos = [...groupBy(seats, ({ record }) => record).values()];
  const meetings = sizes(twos, (two) => two.map(({ rater }) => rater).join());
  expect(meetings).toHaveLength(190);
  expect(Math.max(...meetings)).toBeLessThanOrEqual(7);
  expect(spread(queues.map((own) => own.filter(({ excess }) => excess).length))).toBeLessThan(11);
  const flagged = new Set(records.filter(({ excess }) => excess).map(({ pair }) => pair));
  expect(records.filter(({ pair }) => !flagged.has(pair))).toEqual([]);
  for (const own of groupBy(records, ({ agent }) => agent).values())
    expect(spread(sizes(own, ({ excess }) => excess))).toBeLessThanOrEqual(4);
});

test('at any size, each record has two raters, loads are level, and nobody sees a task twice', () => {
  for (let seed = 1; seed <= 80; seed++) {
    const size = { tasks: 8 + (seed % 23), perTreatment: 1 + (seed % 31), raters: 2 + (seed % 13) };
    const { records, queues, seats } = design(seed, size);
    expect(sizes(seats, ({ record }) => record)).toEqual(records.map(() => 2));
    expect(new Set(sizes(seats, ({ rater, record }) => `${rater} ${record.pair}`))).toEqual(
      new Set([1]),
    );
    expect(spread(queues.map(({ length }) => length))).toBeLessThanOrEqual(1);
  }
});

test('the seed fixes the sample, the assignment and the order', () => {
  const small = { tasks: 20, perTreatment: 5, raters: 6 };
  expect(design(3, small)).toEqual(design(3, small));
  const { records } = design(3, small);
  const [one, other] = [1, 2].map((seed) =>
    assignRaters(records, raterNames(6), seededRandom(seed)),
  );
  expect(one).not.toEqual(other);
});

test('a shortfall says whether episodes or raters are lacking', () => {
  const episode = (excess) => ({ pair: 'one', treatment: 'transfer', agent: 'a', excess });
  const frame = [true, true, true, false, false, false].map(episode);
  const drawn = (raters) => drawSample(frame, { perTreatment: 5, raters }, seededRandom(1));
  const shortfalls = (raters) => drawn(raters).shortfalls.map(({ message }) => message);
  expect(drawn(12).records).toHaveLength(6);
  expect(shortfalls(12)).toContain('transfer: 3 of 5 with excess; no more are eligible.');
  expect(drawn(4).records.map(({ excess }) => excess)).toEqual([true, false]);
  expect(shortfalls(4)).toContain(
    'transfer: 1 of 5 with excess; 3 eligible, but 4 raters can take only 2 records of a task, so add raters.',
  );
});

test("Δ's interval covers about 95%, and p rejects a true null about 5% of the time", () => {
  const random = seededRandom(1);
  const studies = Array.from({ length: 300 }, () =>
    measureContrast(simulateStudy({ tasks: 64, perTreatment: 20, raters: 8, delta: 0 }, random), {
      resamples: 250,
    }),
  );
  const share = (holds) => studies.filter(holds).length / studies.length;
  // Three standard errors of a share of 300 come to 0.038.
  expect(Math.abs(share(({ delta_ci: [low, high] }) => low < 0 && 0 < high) - 0.95)).toBeLessThan(
    0.038,
  );
  expect(Math.abs(share(({ p }) => p <= 0.05) - 0.05)).toBeLessThan(0.038);
  const harmful = simulateStudy({ tasks: 64, perTreatment: 20, raters: 8, delta: 1.2 }, random);
  const { p, delta } = measureContrast(harmful);
  expect(p).toBeLessThan(0.001);
  expect(delta).toBeCloseTo(1.2, 0);
});
