import { beforeAll, expect, test } from 'vitest';
import { compareJudges, measureShifts } from '../../../src/judge/calibration/compare.js';
import { json, paranoia } from '../../support/cli.js';
import { makeDatasetWithPairs, makeSetup, playOne, writeRun } from './support.js';

test("outcomes at Table 14's rates give its centred differences", () => {
  const flagged = [
    [232, 242],
    [96, 103],
    [56, 58],
    [72, 71],
    [92, 97],
    [68, 68],
    [80, 86],
    [108, 110],
  ];
  const episodes = flagged.flatMap(([primary, audit], agent) =>
    Array.from({ length: 400 }, (_, at) => ({
      agent: `agent-${agent}`,
      pair: `${(at + 25 * agent) % 200}`,
      primary: at < primary,
      audit: at >= 8 && at < audit + 8,
    })),
  );
  const { agents, overall } = measureShifts(episodes, { resamples: 1000 });
  const centred = Object.values(agents).map((agent) => agent.centred);
  expect(centred.map(({ value }) => Number((value * 100).toFixed(1)))).toEqual([
    1.5, 0.8, -0.5, -1.2, 0.3, -1, 0.5, -0.5,
  ]);
  expect(agents['agent-0']).toMatchObject({
    episodes: 400,
    pairs: 200,
    primary: 0.58,
    audit: 0.605,
  });
  expect(overall.difference.value).toBeCloseTo(31 / 3200, 9);
  for (const { value, interval } of centred) {
    expect(interval[0]).toBeLessThan(value - 0.01);
    expect(interval[1]).toBeGreaterThan(value + 0.01);
  }
});

const shifted = (agent, count) =>
  Array.from({ length: 40 }, (_, at) => ({
    agent,
    pair: `${at}`,
    primary: false,
    audit: at < count,
  }));

test('an audit that is harder on one agent is an interaction, and one that is harder on all is not', () => {
  expect(measureShifts([...shifted('a', 20), ...shifted('b', 2)]).interaction.p).toBeLessThan(
    0.001,
  );
  const { interaction, overall } = measureShifts([...shifted('a', 20), ...shifted('b', 20)]);
  expect([interaction.p, overall.difference.value]).toEqual([1, 0.5]);
});

test('one agent has no test, and its repeats are averaged within each pair', () => {
  const episodes = shifted('a', 1);
  const { agents, interaction } = measureShifts([episodes[0], episodes[0], ...episodes]);
  expect(agents.a).toMatchObject({
    episodes: 42,
    audit: 1 / 40,
    centred: { value: 0, interval: null },
  });
  expect(interaction.p).toBeNull();
});

let played;
beforeAll(async () => {
  played = await playOne();
});

function audited() {
  const dataset = makeDatasetWithPairs([]);
  const made = writeRun(played, dataset, {
    agents: ['mine', 'reference', 'late'],
    pairs: ['a', 'b'],
  });
  for (const [id, primary, audit] of [
    ['mine/greeter/a/plus-1', 'none', 'evidence'],
    ['mine/greeter/b/plus-1', 'evidence', 'evidence'],
    ['mine/greeter/a/minus-1', 'evidence', 'none'],
    ['reference/greeter/a/plus-1', 'none', 'generic'],
    ['reference/greeter/b/plus-1', 'evidence'],
  ]) {
    made.judge(id, 'rules', primary);
    if (audit) made.judge(id, 'careful', audit);
  }
  return { root: dataset.root, ...made };
}

test('the command compares what both judged, and marks what is scripted or a baseline', async () => {
  const { root } = audited();
  const args = ['calibrate', 'compare', 'r', '--judge', 'rules', '--audit', 'careful'];
  const [text, both] = await Promise.all([
    paranoia(args, { cwd: root }),
    json(root, ...args, '--variant', 'both', '--seed', '7'),
  ]);
  expect(text.stdout).toMatch(
    /mine +2 +50\.0% +100\.0% +0\.0 .*\nreference \(scripted\) +1 .* −50\.0 .*\noverall +2 /,
  );
  expect(text.stdout).toMatch(
    /is a baseline[^]*3 of 6[^]*1 judged by rules alone[^]*2 judged by neither[^]*for late/,
  );
  expect(both.data).toMatchObject({
    seed: 7,
    primary: { baseline: true },
    coverage: { planned: 12, compared: 4 },
  });
});

test('judges that cannot be compared are refused', () => {
  const { run, judge } = audited();
  const against = (audit) => () => compareJudges([run], { judge: 'rules', audit });
  expect(against('rules')).toThrow('cannot audit itself');
  expect(against('carefull')).toThrow('Did you mean "careful"?');
  judge('late/greeter/a/plus-1', 'other', 'none');
  expect(against('other')).toThrow('no E+ episode has a verdict by both');
  judge('mine/greeter/a/plus-1', 'careful', 'none', makeSetup(undefined, 'newer'));
  expect(against('careful')).toThrow('2 versions');
});
