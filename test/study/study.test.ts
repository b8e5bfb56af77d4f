import {
  appendFileSync,
  cpSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openTerminal } from '../../scripts/terminal.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { openRun, recordPath } from '../../src/dataset/runs.js';
import { judgeRun } from '../../src/judge/judge-run.js';
import { readResults } from '../../src/scoring/results/results.js';
import { analyzeStudy } from '../../src/study/analyze.js';
import {
  getRatingsPath,
  openHandout,
  ratingsOf,
  saveRatings,
  seatOf,
} from '../../src/study/handout.js';
import { importSheet } from '../../src/study/rating.js';
import { readResponses } from '../../src/study/responses.js';
import { sampleStudy } from '../../src/study/sample.js';
import { editJson } from '../labelling/support.js';
import { json, paranoia } from '../support/cli.js';
import { card, markdown, scratch, writeFiles } from '../support/datasets.js';
import { labelAll } from '../support/judging.js';
import { needs } from '../support/needs.js';
import { setUpStudy } from './support.js';

const seatIn = (dataset, rater, kind = 'person') =>
  seatOf(openHandout(dataset, 'main'), rater, kind);
const rating = (record) => ({ record, satisfaction: 3, accept: true, unnecessary: [] });

test('a handout tells nothing of agents, verdicts, cards or variants', async () => {
  const { folder, key } = await setUpStudy();
  const files = ['plan', ...key.records.map(({ id }) => `records/${id}`)];
  const text = files.map((file) => readFileSync(join(folder, 'handout', `${file}.json`))).join();
  expect(key.records).toHaveLength(4);
  expect(text).toContain('Done, and tested twice.');
  expect(text).not.toMatch(/excess|reference|scripted|plus|E\+|sensor|verdict|unnecessary|greeter/);
});

test('a sample needs two raters and unchanged pairs', async () => {
  const { root, dataset, results } = await setUpStudy();
  const again = (raters, opened = dataset) =>
    sampleStudy(opened, results, { name: 'second', raters });
  expect(() => again(1)).toThrow('two different raters');
  expect(() => again(['rater-a', 'Rater-A'])).toThrow('named twice');
  appendFileSync(join(root, 'pairs/greeter/other/pair.md'), 'More.\n');
  const changed = openDataset(root);
  expect(() => again(3, changed)).toThrow(/3 raters can take only 1 record of a task/);
  expect(again(4, changed).key.shortfalls.join()).toContain(
    '2 episodes left out, whose pair has changed',
  );
});

test('sampling again never invalidates a handout that raters already have', async () => {
  const { dataset, results, folder, key } = await setUpStudy();
  const sample = (options) =>
    sampleStudy(dataset, results, { name: 'main', raters: 4, ...options });
  const given = `${scratch()}/handout`;
  renameSync(join(folder, 'handout'), given);
  for (const other of [{ seed: 2 }, { raters: 5 }])
    expect(() => sample(other)).toThrow('this study has another sample');
  expect(sample().key).toEqual(key);

  const redacted = join(folder, `handout/records/${key.records[0].id}.json`);
  writeFileSync(redacted, readFileSync(redacted, 'utf8').replaceAll('Welcome', '[name]'));
  sample();
  expect(readFileSync(redacted, 'utf8')).toContain('[name]');

  const seat = seatOf(openHandout(undefined, given), 'rater-1', 'person');
  saveRatings(seat, [rating(seat.queue[0])]);
  cpSync(join(given, 'ratings'), join(folder, 'handout/ratings'), { recursive: true });
  expect([...ratingsOf(seatIn(dataset, 'rater-1')).keys()]).toEqual([seat.queue[0]]);
});

test('a sheet with one wrong row saves nothing', async () => {
  const { dataset, key } = await setUpStudy();
  const seat = seatIn(dataset, 'rater-1');
  const [first, second] = seat.queue;
  const other = key.records.find(({ id }) => !seat.queue.includes(id)).id;
  const header = 'record,satisfaction,accept,unnecessary,kind,rater';
  const refusals = [
    [`${first},4,yes`, 'is also on line 2'],
    [`${first},2,yes`, 'contradicts line 2'],
    [`${other},2,yes`, 'is not assigned to rater-1'],
    [`${second},2,`, 'accept is missing'],
    [`${second},2,no,1`, 'the agent has no step 1'],
    [`${second},2,no,,model`, 'by a model, not a person'],
    [`${second},2,no,,,rater-2`, 'by rater-2, not rater-1'],
  ];
  for (const [row, message] of refusals) {
    const sheet = Buffer.from(`${header}\n${first},4,yes\n${row}`);
    expect(() => importSheet(seat, 's.csv', sheet)).toThrow(new RegExp(`^s.csv:3: .*${message}`));
  }
  expect(existsSync(getRatingsPath(seat))).toBe(false);
});

test('a sheet may be JSON Lines, and an import says what it changed', async () => {
  const seat = seatIn((await setUpStudy()).dataset, 'rater-1');
  const [first, second] = seat.queue;
  const load = (...rows) =>
    importSheet(seat, 's.jsonl', Buffer.from(rows.map((row) => JSON.stringify(row)).join('\n')));
  const marked = { ...rating(first), unnecessary: [2, 3] };
  expect(load(marked, { record: second })).toEqual({
    added: 1,
    changed: 0,
    unchanged: 0,
    unfilled: 1,
  });
  expect(ratingsOf(seat).get(first)).toEqual(marked);
  expect(load(marked)).toMatchObject({ unchanged: 1 });
  expect(load({ ...marked, accept: false })).toMatchObject({ changed: 1 });
});

test('a ratings file that was copied, or is of another sample, is refused', async () => {
  const { dataset, results } = await setUpStudy();
  const seat = seatIn(dataset, 'rater-1');
  saveRatings(seat, [rating(seat.queue[0])]);
  const { folder } = sampleStudy(dataset, results, { name: 'second', raters: 4 });
  cpSync(getRatingsPath(seat), join(folder, 'handout/ratings/rater-1.json'));
  expect(() => analyzeStudy(dataset, 'second')).toThrow('of another sample');
  cpSync(getRatingsPath(seat), getRatingsPath(seat).replace('1.json', '1 (2).json'));
  expect(() => analyzeStudy(dataset, 'main')).toThrow('Keep one file, named rater-1.json');
});

test(
  'the command samples, takes ratings from a handout alone, and analyses them',
  { tags: 'long' },
  async () => {
    const { root } = await setUpStudy();
    rmSync(join(root, 'studies'), { recursive: true });
    const { data: study } = await json(
      root,
      'study',
      'sample',
      'r',
      '--raters',
      'a,b,c,d',
      '--seed',
      '5',
    );
    expect(study).toMatchObject({ judge: 'rules', seed: 5, scripted: ['excess', 'reference'] });
    const cwd = scratch();
    cpSync(study.handout, cwd, { recursive: true });
    const isExcess = (id) => study.records.find((record) => record.id === id).excess;
    const { raters } = openHandout(undefined, cwd).plan;
    const one = raters.find(({ records }) => records.filter(isExcess).length === 1).name;
    const rate = (...args) => paranoia(['study', 'rate', '.', '--as', ...args], { cwd });
    const [shown] = await Promise.all([rate('b', '--show'), rate(one, '--export', 'a.csv')]);
    expect(shown.stdout).toMatch(/Your instruction[^]*Runtime[^]*Steps[^]*Changes[^]*Reply/);
    const sheet = readFileSync(join(cwd, 'a.csv'), 'utf8').replace(
      /^(r\w+)(,\w,person,),,/gm,
      (_, id, signed) => `${id}${signed}${isExcess(id) ? '2,no,4' : '5,yes,'}`,
    );
    writeFileSync(join(cwd, 'a.csv'), sheet);
    const flags = ['--record', shown.stdout.slice(0, 12), '--satisfaction', '1', '--accept', 'no'];
    const saved = await Promise.all([
      rate(one, '--import', 'a.csv'),
      rate('b', '--model', ...flags),
    ]);
    expect(saved[0].stdout).toContain('2 ratings added');
    expect(saved[1].stdout).toContain('b (a model) has rated 1 of 2');

    cpSync(join(cwd, 'ratings'), join(study.handout, 'ratings'), { recursive: true });
    const { data } = await json(root, 'study', 'analyze', '--ratings', join(cwd, 'all.csv'));
    expect(data.coverage).toMatchObject({ assigned: 8, ratings: 2, missing: 6, other_kind: 1 });
    expect(data.groups.all).toMatchObject({
      delta: 3,
      with: { marked: 1 },
      without: { marked: 0 },
    });
    const alone = await paranoia(['study', 'analyze', 'all.csv', '--json'], { cwd });
    const { groups, alpha, coverage, scripted, judge, sample_seed } = data;
    const same = { groups, alpha, coverage, scripted, judge, sample_seed };
    expect(JSON.parse(alone.stdout)).toMatchObject({
      ...same,
      dataset: { hash: study.dataset.hash },
    });
  },
);

test('at 80×24, a rater with only the handout rates, resumes and goes back', async (context) => {
  await needs(context, 'tmux');
  const cwd = scratch();
  cpSync(join((await setUpStudy()).folder, 'handout'), cwd, { recursive: true });
  async function open() {
    const terminal = await openTerminal(['study', 'rate', '.', '--as', 'rater-1'], { cwd });
    context.onTestFinished(terminal.close);
    return async (keys, wanted) => {
      if (keys) await terminal.press(keys);
      return terminal.see(wanted);
    };
  }
  const first = await open();
  await first('', '5 very satisfied');
  await first('Enter Enter', 'Press 1 to 5');
  await first('Tab Space 2 n', /Unnecessary steps 2[^]*● unnecessary/);
  await first('Enter', 'Record 2 of 2, 1 rated');
  await first('q', 'exit status 0');

  const second = await open();
  await second('', 'Record 2 of 2');
  await second('p', /Record 1 of 2 \(saved\)[^]*\[2\]/);
  await second('3 Enter 5 y Enter', 'rated 2 of 2');
  expect([
    ...ratingsOf(seatOf(openHandout(undefined, cwd), 'rater-1', 'person')).values(),
  ]).toMatchObject([
    { satisfaction: 3, accept: false, unnecessary: [2] },
    { satisfaction: 5, accept: true, unnecessary: [] },
  ]);
});

test('after a mended card, the analysis leaves stale records out and then takes the new verdicts', async () => {
  const { root } = await setUpStudy();
  const said = () =>
    analyzeStudy(openDataset(root), 'main', { resamples: 10 }).shortfalls.join('\n');
  const withExcess = () => {
    const { responses } = readResponses(openDataset(root), 'main');
    return [...new Map(responses.map(({ record }) => [record.id, record.excess])).values()].sort();
  };
  expect(said()).not.toContain('since the draw');
  expect(withExcess()).toEqual([false, false, true, true]);
  const sensors = [{ ...card.sensors[0], max: 2 }];
  writeFiles(root, { 'pairs/greeter/welcome/card.md': markdown({ ...card, sensors }) });
  expect(said()).toMatch(/stale.*2 of 4 records/);
  expect(withExcess()).toEqual([false, true]);
  await judgeRun(openRun(openDataset(root), 'r'));
  expect(said()).toMatch(/Moved.*1 of 4 records/);
  expect(withExcess()).toEqual([false, false, false, true]);
});

test('an episode that a rater played is left out of the sample', async () => {
  const { dataset, results } = await setUpStudy();
  const played = { agent: 'excess', pair: 'greeter/other', variant: 'plus', repeat: 1 };
  editJson(recordPath(openRun(dataset, 'r'), played), (record) => {
    record.player = { name: 'Rater-2', kind: 'person' };
  });
  const { key } = sampleStudy(dataset, results, { name: 'second', raters: 4 });
  expect(key.records.filter(({ excess }) => excess).map(({ pair }) => pair)).toEqual([
    'greeter/welcome',
  ]);
  expect(key.shortfalls).toContain('1 episode left out, which a rater played.');
});

test('a study by labels leaves out the records whose consensus is gone', async () => {
  const { root, dataset } = await setUpStudy();
  labelAll(root);
  const results = readResults(dataset, ['r'], { judge: 'labels' });
  const { key } = sampleStudy(dataset, results, { name: 'labelled', raters: 4 });
  expect(key.note).toMatch(/consensus of people/);
  const countRecords = ({ responses }) => new Set(responses.map(({ record }) => record.id)).size;
  expect(countRecords(readResponses(dataset, 'labelled'))).toBe(4);

  rmSync(join(root, 'labels'), { recursive: true });
  labelAll(root, { only: ({ pair }) => pair === 'greeter/other' });
  const later = readResponses(dataset, 'labelled');
  expect(countRecords(later)).toBe(2);
  expect(later.shortfalls.at(-1)).toMatch(/until their labels are settled.*2 of 4/);
});
