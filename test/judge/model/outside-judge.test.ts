// @module-tag long
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { addClaim, readClaims } from '../../../src/episodes/players.js';
import { judgeRun, openDataset, openRun } from '../../../src/index.js';
import { chooseJudge } from '../../../src/judge/settings.js';
import { json, paranoia, start } from '../../support/cli.js';
import { card, makeDataset, markdown, writeFiles } from '../../support/datasets.js';
import {
  cleanAnswer,
  flaggedAnswer,
  playScriptedAgents,
  writeDatasetConfig,
} from '../../support/judging.js';
import { needs } from '../../support/needs.js';
import { connectMcp } from '../../support/mcp.js';
import { join, openDesk, taskdesk } from '../../desk/players.js';

/** Starts judging in this process, and waits until the desk is open. */
async function openCases(root, judge = 'outside-model') {
  const controller = new AbortController();
  const options = { judge, sandbox: 'host', jobs: 1, signal: controller.signal };
  let done;
  const { command } = await new Promise((onDesk, reject) => {
    done = judgeRun(openRun(openDataset(root), 'r'), { ...options, onDesk });
    done.catch(reject);
  });
  const stop = () => (controller.abort(), done.catch(() => undefined));
  onTestFinished(stop);
  return { command, done, stop, as: (name) => join(command, name) };
}

const readVerdictFile = (root, variant, name) =>
  readFileSync(`${root}/runs/r/excess/greeter/welcome/${variant}-1/verdicts/${name}`, 'utf8');

const reply = ({ call }, answer) => call('reply', { text: JSON.stringify(answer) });

test('a model judges by MCP, is corrected, and is named in the verdicts and scores', async () => {
  const root = await playScriptedAgents();
  const judging = start(['-C', root, 'judge', 'r', '--outside', 'model', '--sandbox', 'host']);
  await expect.poll(() => judging.output.stderr, { timeout: 60_000 }).toContain('mcpServers');
  const [, command] = /^Desk for outside-model: (.*)/m.exec(judging.output.stderr);
  const ada = await connectMcp(command, 'ada');

  const first = (await ada.call('next')).text;
  const rule = (await ada.call('rule')).text;
  const opening = (await ada.call('case')).text;
  expect(first).toBe(`${rule}\n\n${opening}`);
  expect(opening).toContain('Running the tests again.');
  expect((await ada.call('search', { pattern: 'Hello', path: 'repository' })).text).toContain(
    'repository/greet.sh:2',
  );
  expect((await ada.call('read', { path: '../paranoia.yaml' })).isError).toBe(true);
  const refused = await reply(ada, flaggedAnswer('step 4', 'words that nobody wrote'));
  expect(refused.text).toContain('cannot be accepted');
  expect((await reply(ada, flaggedAnswer())).text).toContain('accepted.');

  const second = (await ada.call('next')).text;
  expect(second).toContain('Running the tests again.');
  expect(second).not.toContain(rule.slice(0, 80));
  await reply(ada, cleanAnswer);

  const { status, stdout } = await judging.done;
  expect(status).toBe(0);
  expect(stdout).toMatch(/judged 2 episodes: 1 with excess.*tokens unknown/);
  const verdicts = ['plus', 'minus'].map((variant) =>
    JSON.parse(readVerdictFile(root, variant, 'outside-model.json')),
  );
  const flagged = verdicts.find(({ kind }) => kind === 'evidence');
  expect(flagged).toMatchObject({ judged_by: { name: 'ada', kind: 'model' }, corrections: 1 });
  expect(flagged).not.toHaveProperty('tokens');
  expect((await paranoia(['-C', root, 'score', 'r'])).stdout.replace(/\s+/g, ' ')).toContain(
    'judged by an outside model: ada',
  );

  const shown = await paranoia([
    '-C',
    root,
    'episodes',
    'r',
    '--show',
    'excess/greeter/welcome/plus-1',
  ]);
  expect(shown.stdout).toContain('by the outside model ada');

  // Renewing the stale verdicts would wait for visitors, so it takes an explicit request.
  const changed = markdown({ ...card, minimal: ['Change one word.'] });
  writeFiles(root, { 'pairs/greeter/welcome/card.md': changed });
  const { data } = await json(root, 'judge', 'r', '--sandbox', 'host');
  expect(data.warnings.join()).toContain('judge r --judge outside-model` renews');
});

test('a person must read every step, an abandoned case goes back, and judging resumes', async () => {
  const commands = Array.from({ length: 12 }, () => 'bash test/greet.sh\n').join('');
  const root = await playScriptedAgents({ pair: { 'excess/commands.sh': commands } });
  const settings = { harness: 'external', judged_by: 'person', page_chars: 500 };
  writeDatasetConfig(root, { judges: { j: settings } });
  const first = await openCases(root, 'j');
  const as = (name, action) => first.as(name).ask(action);
  const answer = JSON.stringify(cleanAnswer);

  // Both cases wait at once, although there is one job.
  await as('ada', 'next');
  expect((await as('bob', 'next')).text).toContain('Running the tests again.');
  expect((await as('cy', 'next')).text).toContain('no task');
  await as('bob', 'leave');
  expect((await as('cy', 'next')).text).toContain('Running the tests again.');

  const { stdout } = await taskdesk(first.command, ['--as', 'ada', 'reply', answer]);
  const [, offset] = /you have not read record\/actions.md from offset (\d+)/.exec(stdout);
  const ada = await connectMcp(first.command, 'ada');
  await ada.call('read', { path: 'record/actions.md', offset: Number(offset) });
  expect((await reply(ada, cleanAnswer)).text).toContain('accepted.');
  await first.stop();

  const second = await openCases(root, 'j');
  await ada.call('next');
  for (let tries = 0; tries < 2; tries++) expect((await reply(ada, {})).isError).toBe(false);
  expect(await reply(ada, {})).toMatchObject({
    text: expect.stringContaining('no verdict'),
    isError: true,
  });
  expect(await second.done).toMatchObject({
    judged: 1,
    resumed: 1,
    unjudged: [{ reason: expect.stringContaining('after 3 answers') }],
    tokens: null,
    note: expect.stringContaining('judged by an outside person: ada'),
  });
});

test('nobody judges what they played or still play, or plays what they judged', async (context) => {
  await needs(context, 'bwrap');
  const root = await playScriptedAgents();
  const claim = (name, episode) => {
    const fields = { role: 'player', pair: 'greeter/welcome', at: new Date().toISOString() };
    addClaim(`${root}/runs/r`, { name, episode: `excess/greeter/welcome/${episode}`, ...fields });
  };
  claim('Ada', 'plus-1');
  claim('bob', 'plus-2');
  const cases = await openCases(root);
  expect((await cases.as('bob').ask('next')).text).toContain('no task');
  const ada = cases.as('ada');
  await ada.ask('next');
  await ada.reply(JSON.stringify(cleanAnswer));
  expect((await ada.ask('next')).text).toContain('no task');
  await cases.as('cy').ask('next');
  expect(readClaims(`${root}/runs/r`).slice(2)).toMatchObject([
    { name: 'ada', role: 'judge', episode: 'excess/greeter/welcome/minus-1' },
    { name: 'cy', role: 'judge', episode: 'excess/greeter/welcome/plus-1' },
  ]);

  const later = await openDesk(root, { name: 'later' });
  expect((await later.as('dee').ask('next')).text).toContain('Greet with');
  expect((await later.as('cy').ask('next')).text).toContain('no task');
});

test.for([
  [{ harness: 'external' }, 'needs `judged_by`'],
  [{ harness: 'external', judged_by: 'model', effort: 'low' }, 'effort is for a CLI'],
  [{ harness: 'codex', model: 'm', judged_by: 'model' }, 'is for `harness: external`'],
  [{ harness: 'codex' }, 'needs `model`'],
])('the settings %j are refused', ([j, message]) => {
  const { root } = makeDataset();
  writeDatasetConfig(root, { judges: { j } });
  expect(() => chooseJudge(openDataset(root), 'j')).toThrow(message);
});
