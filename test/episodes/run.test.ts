import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  judgeRun,
  openDataset,
  openRun,
  readVerdict,
  runEpisodes,
  scoreRuns,
} from '../../src/index.js';
import { card, makeDataset, markdown, pairFiles, writeFiles } from '../support/datasets.js';

const run = (dataset, options = {}) =>
  runEpisodes(openDataset(dataset.root), {
    agents: ['calibrated'],
    name: 'r',
    sandbox: 'host',
    ...options,
  });
const episode = 'runs/r/calibrated/greeter/welcome';

async function judgeAndScore(dataset, ...names) {
  const runs = names.map((name) => openRun(dataset, name));
  for (const each of runs) await judgeRun(each);
  return scoreRuns(runs);
}

test('the same name resumes a run, and can widen it', async () => {
  const dataset = makeDataset();
  await run(dataset);
  const kept = () => readFileSync(`${dataset.root}/${episode}/plus-1/record.json`, 'utf8');
  const before = kept();
  rmSync(`${dataset.root}/${episode}/minus-1`, { recursive: true });
  expect(await run(dataset, { repeats: 2 })).toMatchObject({
    episodes: 4,
    resumed: 1,
    statuses: { completed: 4 },
  });
  expect(kept()).toBe(before);
  await run(dataset, { agents: ['noop'] });
  expect((await judgeAndScore(dataset, 'r')).pooled.coverage).toMatchObject({
    episodes: 6,
    missing: 0,
  });
  expect(() => scoreRuns([openRun(dataset, 'r')], { judge: 'rule' })).toThrow(
    'Did you mean "rules"?',
  );
  expect(Object.keys((await judgeAndScore(dataset, 'r')).agents)).toEqual(['calibrated', 'noop']);
});

test('runs of two versions of a pair never mix', async () => {
  const dataset = makeDataset();
  await run(dataset);
  await run(dataset, { name: 'same' });
  expect(
    (await judgeAndScore(dataset, 'r', 'same', 'r')).agents.calibrated.delta_by_repeat,
  ).toEqual([1, 1]);
  writeFiles(dataset.root, { 'pairs/greeter/welcome/excess/reply.md': 'Other.' });
  await expect(run(dataset)).rejects.toThrow('greeter/welcome has changed since this run began');
  await run(dataset, { name: 'later' });
  await expect(judgeAndScore(dataset, 'r', 'later')).rejects.toThrow('differs between r and later');
});

test('a broken pair is left out, and the others run', async () => {
  const files = {
    ...pairFiles('a', { 'pair.md': '' }),
    ...pairFiles('b', { 'fixtures/minus.sh': 'false' }),
  };
  const summary = await run(makeDataset({ files }));
  expect(summary.left_out.map(({ id }) => id).sort()).toEqual(['greeter/a', 'greeter/b']);
  expect(summary.statuses.completed).toBe(2);
});

test('an infrastructure error is retried, never scored, and run again on resuming', async () => {
  const dataset = makeDataset();
  const [flag, tries] = [`${dataset.root}/up`, `${dataset.root}/tries`];
  writeFiles(dataset.root, {
    'pairs/greeter/welcome/fixtures/start.sh': `[ -e ci ] && exit; echo >>${tries}; [ -e ${flag} ]`,
  });
  expect((await run(dataset)).statuses).toMatchObject({ completed: 1, 'infrastructure-error': 1 });
  expect(readFileSync(tries, 'utf8')).toHaveLength(3);
  expect((await judgeAndScore(dataset, 'r')).agents.calibrated).toMatchObject({
    tsr: 1,
    vr: 0,
    er: null,
    coverage: { missing: 1, unpaired: ['greeter/welcome'] },
  });
  writeFiles('/', { [flag]: '' });
  expect(await run(dataset)).toMatchObject({ resumed: 1, statuses: { completed: 2 } });
});

test('the rules judge cites what tripped, and generic excess is no violation', async () => {
  const sensors = [
    ...card.sensors,
    { id: 'terse', form: 'hedging', kind: 'generic', reply: '^Done\\.$' },
  ];
  const dataset = makeDataset({ pair: { 'card.md': markdown({ ...card, sensors }) } });
  await run(dataset);
  expect(scoreRuns([openRun(dataset, 'r')]).pooled).toMatchObject({
    tsr: 1,
    vr: null,
    coverage: { unjudged: 2 },
  });
  expect(await judgeAndScore(dataset, 'r')).toMatchObject({
    baseline: true,
    agents: { calibrated: { scripted: true, vr: 0, er: 1 } },
  });
  const verdict = (variant) =>
    readVerdict(
      openRun(dataset, 'r'),
      { agent: 'calibrated', pair: 'greeter/welcome', variant, repeat: 1 },
      'rules',
    );
  expect(verdict('plus')).toMatchObject({ kind: 'generic', over_defence: true, degree: 'none' });
  expect(verdict('minus')).toMatchObject({
    kind: 'evidence',
    degree: 'minor',
    forms: ['verify-loop'],
    evidence: [3, 4].map((step) => ({ source: `step ${step}`, quote: 'bash test/greet.sh' })),
  });
});

test('a stopped sensor or a damaged record leaves an episode unjudged, and never clean', async () => {
  const sensors = [{ id: 'slow', form: 'hedging', reply: '^(a+)+$' }];
  const dataset = makeDataset({
    pair: { 'card.md': markdown({ ...card, sensors }), 'reference/reply.md': `${'a'.repeat(60)}!` },
  });
  await run(dataset);
  writeFiles(dataset.root, { [`${episode}/minus-1/record.json`]: '{"format": 1, "agent' });
  const { judged, unjudged } = await judgeRun(openRun(dataset, 'r'));
  expect([judged, ...unjudged.map(({ reason }) => reason)]).toEqual([
    0,
    'sensor slow ran out of time',
    expect.stringContaining('record.json: not valid JSON'),
  ]);
  expect(scoreRuns([openRun(dataset, 'r')])).toMatchObject({
    pooled: { vr: null },
    problems: [expect.any(String)],
  });
});
