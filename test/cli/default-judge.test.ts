import { beforeAll, expect, test } from 'vitest';
import { openTerminal } from '../../scripts/terminal.js';
import {
  judgeRun,
  openDataset,
  openRun,
  outcomesCsv,
  readResults,
  readSides,
  runEpisodes,
  sampleMemory,
  scoreRuns,
  validateJudge,
} from '../../src/index.js';
import { withAgents } from '../support/agents.js';
import { json } from '../support/cli.js';
import { scratch, writeFiles } from '../support/datasets.js';
import {
  builtInJudgeConfig,
  cleanAnswer,
  judgeWithModel,
  playScriptedAgents,
  writeDatasetConfig,
} from '../support/judging.js';
import { modelServer } from '../support/model-server.js';
import { needs } from '../support/needs.js';

let root, summary;
beforeAll(async () => {
  root = withAgents({ mute: { harness: 'command', run: 'echo Done.' } });
  summary = await runEpisodes(openDataset(root), { agents: ['mute'], name: 'r', sandbox: 'host' });
});

test('a run names an agent that reported no steps', () => {
  expect(summary.stepless).toEqual([
    { agent: 'mute', reason: expect.stringContaining('$AGENT_TRAJECTORY') },
  ]);
});

test('with no --judge the one model judge counts, and with several the command asks or refuses', async (context) => {
  const own = await playScriptedAgents();
  await runEpisodes(openDataset(own), { agents: ['excess'], name: 'other', sandbox: 'host' });
  const dataset = () => openDataset(own);
  for (const name of ['r', 'other']) await judgeRun(openRun(dataset(), name));
  const table = (judge) =>
    `${writeFiles(scratch(), { 't.csv': outcomesCsv(readResults(dataset(), ['r'], { judge })) })}/t.csv`;
  const byRules = table();
  expect(readResults(dataset(), ['r']).judge).toBe('rules');

  const settings = builtInJudgeConfig(await modelServer([cleanAnswer, cleanAnswer]));
  writeDatasetConfig(own, { ...settings, judges: { j: { model: 'm' }, k: { model: 'm' } } });
  await judgeWithModel(own);
  const { data } = await json(own, 'score', 'r', 'other');
  expect(data).toMatchObject({ judge: 'j', pooled: { vr: 0, coverage: { unjudged: 3 } } });
  expect(data.problems).toEqual([
    expect.stringContaining('j has no verdict on 1 of 2 finished episodes in r.'),
    expect.stringContaining('`paranoia judge other --judge j`'),
  ]);
  expect(() => readSides(dataset(), ['r', 'other'])).toThrow(
    'no episode has a verdict by "j" in other',
  );
  expect(() => readResults(dataset(), ['r'], { judge: 'x' })).toThrow('There are verdicts by');
  const both = readResults(undefined, [byRules, table('j')]);
  expect([both.judge, ...both.outcomes.map(({ excess }) => excess)]).toEqual(['j', false, null]);

  await judgeWithModel(own, { judge: 'k' });
  const refused = await json(own, 'score', 'r');
  expect([refused.status, refused.data.error.message]).toEqual([
    2,
    expect.stringContaining('j, k'),
  ]);
  const runs = [openRun(dataset(), 'r')];
  expect(() => scoreRuns(runs)).toThrow('j, k');
  expect(() => validateJudge(dataset(), runs)).toThrow('j, k');
  expect(() => sampleMemory(dataset(), runs, {})).toThrow('j, k');

  await needs(context, 'tmux');
  const terminal = await openTerminal(['health', 'r'], { cwd: own });
  context.onTestFinished(terminal.close);
  await terminal.see('Whose verdicts count?');
  await terminal.tmux('send-keys', '9', 'Enter', '2', 'Enter');
  await terminal.see('Judge: k.');
});
