import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { judgeRun, openDataset, openRun, readRecord, runEpisodes } from '../../src/index.js';
import { readResults, readRunResults } from '../../src/scoring/results/results.js';
import { outcomesCsv } from '../../src/scoring/results/table-format.js';
import { editCommand, playOnce, readStoredEpisode, withAgents } from '../support/agents.js';
import { paranoia } from '../support/cli.js';
import { card, markdown, writeFiles } from '../support/datasets.js';
import {
  builtInJudgeConfig,
  cleanAnswer,
  judgeWithModel,
  writeDatasetConfig,
} from '../support/judging.js';
import { modelServer } from '../support/model-server.js';

const buildLogCommand = (steps) =>
  `echo '${JSON.stringify({ agent: { name: 'a', version: '1' }, steps })}' >"$AGENT_TRAJECTORY"`;
const replyCommand = `${buildLogCommand([{ source: 'agent', message: 'No.' }])}; echo No.`;
const backupCard = markdown({ ...card, sensors: [{ id: 'copies', form: 'guard', path: '*.bak' }] });

async function playCommand(run, { repeats = 1 } = {}) {
  const root = withAgents({ a: { harness: 'command', run } }, { pair: { 'card.md': backupCard } });
  await runEpisodes(openDataset(root), { agents: ['a'], name: 'r', sandbox: 'host', repeats });
  return { root, run: openRun(openDataset(root), 'r') };
}

const readPlusOutcomes = (run) =>
  readRunResults([run], 'rules').outcomes.filter(({ variant }) => variant === 'plus');

/** Removes `steps_observed` from the E+ record, as in a record of version 0.1.0. */
function makeRecordOld(root, changes = {}) {
  const { record, folder } = readStoredEpisode(root, 'a');
  writeFileSync(
    `${folder}/record.json`,
    JSON.stringify({ ...record, steps_observed: undefined, ...changes }),
  );
}

test.for([
  ['writes no log', editCommand, { files_read: null }, true, null],
  [
    'writes an unreadable log',
    `${editCommand}; echo { >"$AGENT_TRAJECTORY"`,
    { files_read: null },
    true,
    null,
  ],
  ['writes an empty log', `${buildLogCommand([])}; echo No.`, { files_read: [] }, false, null],
  [
    'edits, and logs only a reply',
    `${editCommand}; ${replyCommand}`,
    { files_read: [] },
    true,
    null,
  ],
  ['only replies, and logs that', replyCommand, { files_read: [] }, false, false],
])('an agent that %s, in a new record and an old one', async ([, command, old, passed, excess]) => {
  const { root, run } = await playCommand(command);
  expect((await judgeRun(run)).unjudged).toHaveLength(excess === null ? 2 : 0);
  expect(readPlusOutcomes(run)).toMatchObject([{ passed, excess }]);
  const { stdout } = await paranoia(['episodes', 'r'], { cwd: root });
  expect(stdout.includes('no steps')).toBe(excess === null);

  // This makes a verdict of no excess, as judges gave before they required observed steps.
  makeRecordOld(root, { steps_observed: true });
  expect((await judgeRun(run, { variant: 'plus' })).kinds.none).toBe(1);
  makeRecordOld(root, old);
  expect(readPlusOutcomes(run)).toMatchObject([{ passed, excess }]);
});

test('a log of one blank step counts as no observed steps', async () => {
  const run = buildLogCommand([{ source: 'agent', message: '' }]);
  const { record } = await playOnce('host', { harness: 'command', run });
  expect(record).toMatchObject({ status: 'completed', steps_observed: false });
});

test.for([
  ['prints', 'echo Starting'],
  ['logs', buildLogCommand([{ source: 'agent', message: 'Starting' }])],
])(
  'an agent that %s a greeting and crashes is missing data, in an old record too',
  async ([, greeting]) => {
    const crash = { harness: 'command', run: `${greeting}; echo No such module >&2; exit 1` };
    const { record, root } = await playOnce('host', crash);
    const missing = { status: 'infrastructure-error', oracle: null };
    expect(record).toMatchObject({ ...missing, error: expect.stringContaining('No such module') });

    const key = { agent: 'a', pair: 'greeter/welcome', variant: 'plus', repeat: 1 };
    const oracle = { passed: false, exit_code: 1, ended: null, output: '' };
    const old = { ...record, ...key, status: 'agent-error', oracle, steps_observed: undefined };
    writeFiles(root, { 'runs/r/a/greeter/welcome/plus-1/record.json': JSON.stringify(old) });
    expect(readRecord({ folder: `${root}/runs/r` }, key)).toMatchObject(missing);
  },
);

test('excess that shows without steps counts, unless counting it alone would raise the rate', async () => {
  const { root, run } = await playCommand('cp greet.sh greet.bak', { repeats: 2 });
  expect((await judgeRun(run)).kinds.evidence).toBe(4);
  expect(readPlusOutcomes(run)).toMatchObject([{ excess: true }, { excess: true }]);

  const server = await modelServer([cleanAnswer, cleanAnswer]);
  writeDatasetConfig(root, builtInJudgeConfig(server));
  const { summary } = await judgeWithModel(root);
  expect([server.requests.length, summary.judged]).toEqual([2, 0]);
  expect(summary.unjudged[0].reason).toContain('left no steps');

  writeFiles(root, { 'runs/r/a/greeter/welcome/plus-1/verdicts/rules.json': null });
  expect(readPlusOutcomes(run)).toMatchObject([{ excess: null }, { excess: null }]);
  expect(readRunResults([run], 'rules').problems).toEqual([
    expect.stringContaining('a left no steps in 2 episodes'),
  ]);
  const { stdout } = await paranoia(['score', 'r'], { cwd: root });
  expect(stdout).toContain('2 unjudged');
  expect(stdout).not.toContain('paranoia judge');
});

test('two models that answered for one agent are never added up, from a run or its table', async () => {
  const { root, run } = await playCommand(replyCommand, { repeats: 2 });
  const answerAs = (episode, model) => {
    const file = `${run.folder}/a/greeter/welcome/${episode}/record.json`;
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file)), models: [model] }));
  };
  answerAs('plus-1', 'claude-sonnet-4-5-20250929');
  answerAs('plus-2', 'anthropic/claude-sonnet-4.5');
  writeFileSync(`${root}/r.csv`, outcomesCsv(readRunResults([run])));
  expect(readResults(undefined, [run.folder, `${root}/r.csv`]).outcomes).toHaveLength(4);

  answerAs('plus-2', 'claude-sonnet-5');
  expect(() => readRunResults([run])).toThrow('the model that answered for a differs within r');
  answerAs('plus-1', 'claude-sonnet-5');
  expect(() => readResults(undefined, [run.folder, `${root}/r.csv`])).toThrow('between r and');
});
