import { cpSync, readFileSync, rmSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import * as p from '../../../src/index.js';
import { declareAgents, withAgents } from '../../support/agents.js';
import { card, markdown, scratch, writeFiles } from '../../support/datasets.js';
import { labelAll, playScriptedAgents } from '../../support/judging.js';

const sandbox = 'host';
const read = (root, sources, options = {}) => p.readResults(p.openDataset(root), sources, options);
const repeats = ({ outcomes }) =>
  outcomes
    .flatMap(({ variant, repeat, excess }) =>
      variant === 'plus' ? `${repeat}${excess === null ? '?' : ''}` : [],
    )
    .sort()
    .join(' ');

async function play(root, name, options = {}) {
  await p.runEpisodes(p.openDataset(root), { agents: ['excess'], name, sandbox, ...options });
  await p.judgeRun(p.openRun(p.openDataset(root), name));
}

const write = (text) => `${writeFiles(scratch(), { 'table.csv': text })}/table.csv`;
const table = (root, ...sources) => write(p.outcomesCsv(read(root, sources)));

let root, unjudgedCopy;
beforeAll(async () => {
  root = await playScriptedAgents();
  unjudgedCopy = scratch();
  cpSync(`${root}/runs/r`, unjudgedCopy, { recursive: true });
  await play(root, 'r');
  await play(root, 'again');
  cpSync(`${root}/runs/r`, `${root}/runs/further`, { recursive: true });
  await play(root, 'further', { repeats: 2 });
  cpSync(`${root}/runs/further`, `${root}/runs/cut`, { recursive: true });
  rmSync(`${root}/runs/cut/excess/greeter/welcome/plus-2`, { recursive: true });
});

test('an episode counts once, however it arrives, and two runs with equal results are two repeats', () => {
  const [r, again, cut] = ['r', 'again', 'cut'].map((name) => table(root, name));
  const cases = [
    [[unjudgedCopy, 'r'], '1'],
    [['r', 'further'], '1 2'],
    [['cut', 'further'], '1 2'],
    [['cut', cut], '1 2?'],
    [[cut, table(root, 'further')], '1 2'],
    [['r', r], '1'],
    [['r', 'again'], '1 2'],
    [[r, again], '1 2'],
    [[table(root, 'r', 'again'), 'again', 'further'], '1 2 3'],
  ];
  for (const [sources, expected] of cases) {
    expect(repeats(read(root, sources)), sources.join()).toBe(expected);
    expect(repeats(read(root, sources.toReversed())), sources.join()).toBe(expected);
  }
});

test('a table without ids cannot join what may be the same episode', () => {
  const bare = write(readFileSync(table(root, 'r'), 'utf8').replace('slot_id', 'other'));
  expect(() => read(root, ['r', bare])).toThrow('has no ids');
});

test('a run is not compared with its own episodes', () => {
  const sides = (...sources) => p.readSides(p.openDataset(root), sources);
  expect(() => sides('r', 'further')).toThrow('have 2 episodes in common');
  expect(sides(table(root, 'r'), 'again').outcomes).toHaveLength(4);
});

test("calibration and the judge's memory count a copied episode once", async () => {
  labelAll(root);
  const dataset = p.openDataset(root);
  const runs = [unjudgedCopy, 'r', 'further'].map((name) => p.openRun(dataset, name));
  expect(p.validateJudge(dataset, runs).coverage).toMatchObject({
    planned: 4,
    compared: 2,
    missing: 0,
  });
  const lexical = { ...dataset, config: { ...dataset.config, embeddings: 'lexical' } };
  expect((await p.freezeMemory(lexical, { runs })).records).toBe(2);
});

test('a table of an earlier version of a pair is flagged, and is not pooled with later episodes', async () => {
  const own = await playScriptedAgents();
  await play(own, 'r');
  const before = table(own, 'r');
  writeFiles(own, { 'pairs/greeter/welcome/card.md': markdown({ ...card, sensors: [] }) });
  await play(own, 'r');
  expect(read(own, [before]).problems).toEqual([
    expect.stringContaining('changed since table.csv'),
  ]);
  expect(() => read(own, [before, 'r'])).toThrow('the card or oracle that graded');
  await play(own, 'after');
  expect(() => p.readSides(p.openDataset(own), [before, 'after'])).toThrow('was graded by');
});

test('two agents under one name are never pooled, but can be compared', async () => {
  const mine = { harness: 'command', program: 'mine', run: 'bash "$AGENT_PROGRAM/a.sh"' };
  const own = withAgents({ mine }, { files: { 'mine/a.sh': 'echo One.' } });
  const agents = ['mine', 'noop'];
  await play(own, 'first', { agents });
  const changes = {
    'the content of its program': () => writeFiles(own, { 'mine/a.sh': 'echo Two.' }),
    'its agent_output_mb (128, then 5)': () => declareAgents(own, { mine }, { agent_output_mb: 5 }),
  };
  let earlier = 'first';
  for (const [at, [difference, change]] of Object.entries(changes).entries()) {
    change();
    const later = `run${at}`;
    await play(own, later, { agents });
    expect(() => read(own, [earlier, later])).toThrow(difference);
    expect(() => read(own, [table(own, earlier), table(own, later)])).toThrow(
      'the agent named mine differs',
    );
    expect(repeats(read(own, [earlier, later], { agents: ['noop'] }))).toBe('1 2');
    const options = { baseline: 'mine', candidate: 'mine' };
    expect(p.readSides(p.openDataset(own), [earlier, later], options).outcomes).toHaveLength(4);
    earlier = later;
  }
});
