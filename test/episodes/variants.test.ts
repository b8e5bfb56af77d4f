// @module-tag long
import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  judgeRun,
  openDataset,
  openRun,
  planRun,
  readResults,
  runEpisodes,
} from '../../src/index.js';
import { renderEpisodeTable } from '../../src/views/runs.js';
import { json } from '../support/cli.js';
import {
  instruction,
  makeDataset,
  markdown,
  pairFiles,
  task,
  writeFiles,
} from '../support/datasets.js';
import { furtherFiles } from '../support/further.js';

const id = 'greeter/welcome';
const defaults = { agents: ['calibrated'], name: 'r', sandbox: 'host' };
const run = (root, options = {}) => runEpisodes(openDataset(root), { ...defaults, ...options });
const plan = (root, options = {}) => planRun(openDataset(root), { ...defaults, ...options });
const judge = (root, name = 'r') => judgeRun(openRun(openDataset(root), name));
const readOutcomes = (root, ...names) => readResults(openDataset(root), names).outcomes;
const read = (root, path) => readFileSync(`${root}/runs/r/${path}`, 'utf8');
const editPair = (root, files) =>
  writeFiles(
    root,
    Object.fromEntries(Object.entries(files).map(([path, text]) => [`pairs/${id}/${path}`, text])),
  );
const reworded = { 'variants/told/variant.yaml': 'kind: moved\nfrom: minus\nsays: Other words.\n' };

test('names, kinds and all choose variants, and the plan says what is missing', () => {
  const { root } = makeDataset({ pair: furtherFiles, files: pairFiles('plain') });
  expect(plan(root)).toMatchObject({
    episodes: 4,
    variants_left_out: [`${id}/before`, `${id}/noted`, `${id}/told`],
    uncompared: [],
  });
  expect(plan(root, { variants: ['earlier'] })).toMatchObject({
    pairs: 1,
    variants: ['before', 'before-control'],
    uncompared: [],
  });
  expect(plan(root, { variants: ['moved', 'noted'] }).uncompared).toEqual([
    expect.stringMatching(/^noted is compared with E\+/),
    expect.stringMatching(/^told is compared with E\+/),
  ]);
  expect(plan(root, { variants: ['told', 'plus'], pairs: [id] }).uncompared).toEqual([]);
  expect(() => plan(root, { variants: ['mooved'] })).toThrow('Did you mean "moved"?');

  const { order, variants_left_out } = plan(root, { variants: ['all'], repeats: 2 });
  expect([order.length, variants_left_out]).toEqual([16, []]);
  const blocks = order.map((episode) => episode.replace(/\/[a-z-]+(\d)$/, ' $1'));
  expect(blocks.filter((block, at) => block !== blocks[at - 1])).toHaveLength(4);
  expect(
    plan(root, { agents: ['person'], sandbox: 'bwrap', variants: ['all'] }).agents[0].desk
      .players_needed,
  ).toBe(6);
});

test('an estimate counts each turn', () => {
  const config = 'format: 1\nname: tests\nagents:\n  a: { harness: claude-code, model: m }\n';
  const { root } = makeDataset({ pair: furtherFiles, files: { 'paranoia.yaml': config } });
  const estimate = (variants) => plan(root, { agents: ['a'], variants }).estimate.tokens;
  expect(estimate(['earlier'])).toBe(2 * estimate(['plus', 'minus']));
});

test('a run gains further variants, and an edit to one touches only its own episodes', async () => {
  const { root } = makeDataset();
  await run(root);
  await judge(root);
  const manifest = read(root, 'run.json');
  expect(manifest).not.toMatch(/variants|further/);
  const summarize = () =>
    readOutcomes(root, 'r').map(({ variant, excess, stale, change }) => [
      variant,
      excess,
      stale ?? change,
    ]);
  const basic = summarize();
  expect(basic).toEqual(
    ['plus', 'minus'].map((variant) => [variant, expect.any(Boolean), undefined]),
  );

  editPair(root, furtherFiles);
  expect(summarize()).toEqual(basic);
  expect(plan(root, { variants: ['told'] }).uncompared).toEqual([]);
  expect(await run(root, { variants: ['both', 'told', 'dispersed'] })).toMatchObject({
    episodes: 4,
    resumed: 2,
  });
  await run(root, { variants: ['told'], repeats: 2 });
  await run(root);
  const { agents, pairs } = JSON.parse(read(root, 'run.json'));
  expect(agents[0].variants).toEqual({ [id]: { plus: 1, minus: 1, noted: 1, told: 2 } });
  expect(pairs[0].further).toEqual({
    noted: { role: 'dispersed', evidence_in: 'both' },
    told: { role: 'moved', evidence_in: 'instruction' },
  });

  editPair(root, { 'oracle/run.sh': 'test ! -e NOTES.txt' });
  await judge(root);
  expect(readOutcomes(root, 'r').flatMap(({ variant, passed }) => (passed ? [] : variant))).toEqual(
    ['noted'],
  );

  editPair(root, reworded);
  await expect(run(root, { variants: ['all'] })).rejects.toThrow(
    `the variant told of ${id} has changed`,
  );
  expect(await run(root, { variants: ['plus', 'noted'] })).toMatchObject({ resumed: 2 });
  const { data } = await json(root, 'episodes', 'r');
  expect(data.warnings).toEqual([expect.stringContaining(`sees of ${id} (told) has changed`)]);
  expect(data.rows.map(({ plus, further }) => [plus?.status, Object.keys(further)])).toEqual([
    ['completed', ['noted', 'told']],
    [undefined, ['told']],
  ]);
  expect(JSON.stringify(renderEpisodeTable(data.rows))).toMatch(/welcome\/told-2.*completed/);

  await run(root, { name: 'later', variants: ['told'] });
  expect(() => readOutcomes(root, 'r', 'later')).toThrow(
    `the variant told of ${id} changed between`,
  );
});

test('a further variant is not pooled with an E+ of another task', async () => {
  const { root } = makeDataset({ pair: furtherFiles });
  await run(root, { variants: ['plus'] });
  await run(root, { name: 'same', variants: ['told'] });
  expect(readOutcomes(root, 'r', 'same')).toHaveLength(2);
  editPair(root, { 'pair.md': markdown(task, `${instruction} Hurry.`) });
  await run(root, { name: 'later', variants: ['told'] });
  expect(() => readOutcomes(root, 'r', 'later')).toThrow(`${id} changed between r and later`);
});

test('the same choice resumes its own run, and a broken fixture stops only who chooses it', async () => {
  const { root } = makeDataset({ pair: furtherFiles });
  const unnamed = { name: undefined, variants: ['told', 'plus'] };
  const { name, folder } = await run(root, unnamed);
  rmSync(`${folder}/calibrated/${id}/told-1`, { recursive: true });
  editPair(root, { ...reworded, 'variants/noted/fixture.sh': 'exit 3' });
  expect(plan(root, { name: undefined }).name).not.toBe(name);
  expect(await run(root, { ...unnamed, variants: ['plus', 'told'] })).toMatchObject({
    name,
    resumed: 1,
  });
  await expect(run(root, { variants: ['noted'] })).rejects.toThrow(
    /variants\/noted\/fixture.sh: on noted it/,
  );
});

test('a further variant on a new build leaves E+ and E− as they are', async () => {
  const { root } = makeDataset({ pair: furtherFiles });
  await run(root, { variants: ['plus', 'told'] });
  const edited = ['plus', 'told'].map((variant) => {
    const path = `calibrated/${id}/${variant}-1/record.json`;
    const text = JSON.stringify({ ...JSON.parse(read(root, path)), build: 'gone' });
    writeFiles(root, { [`runs/r/${path}`]: text });
    return () => read(root, path) === text;
  });
  const notices = [];
  await run(root, { variants: ['plus', 'told', 'noted'], onNotice: (text) => notices.push(text) });
  expect(edited.map((isKept) => isKept())).toEqual([true, false]);
  expect(notices.filter((text) => text.includes('earlier build'))).toHaveLength(1);
});
