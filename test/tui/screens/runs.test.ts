// @module-tag long
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { openRun } from '../../../src/dataset/runs.js';
import { runEpisodes } from '../../../src/episodes/run.js';
import { readTrajectory } from '../../../src/episodes/stored/folder.js';
import { findNamedEpisodes, listEpisodeRows } from '../../../src/episodes/stored/listing.js';
import { judgeRun } from '../../../src/judge/judge-run.js';
import { toAtif } from '../../../src/trajectory/atif.js';
import { editCommand, withAgents } from '../../support/agents.js';
import { json, paranoia } from '../../support/cli.js';
import { diff, scratch, source, writeFiles } from '../../support/datasets.js';
import { startStudio } from '../../support/terminal.js';

const pair = 'calibrated/greeter/welcome';
const hostile = '\u001b]2;owned\u0007\u001b[2J';
const longOutput = Array.from({ length: 90_000 }, (_, at) => `output ${at + 1}`).join('\n');
const gate = `${scratch()}/gate`;
let root;

function editJson(file, edit) {
  writeFileSync(file, JSON.stringify(edit(JSON.parse(readFileSync(file, 'utf8')))));
}

/**
 * Repeat 1 is a control's. Repeat 2 has an E− as large as a real agent's, and no E+. Repeat 3 has a
 * damaged record, and the rest of the 4,800 were never played.
 */
beforeAll(async () => {
  const waiting = `mkdir ${gate}-first || while [ ! -e ${gate} ]; do sleep 0.1; done; ${editCommand}`;
  root = withAgents({ mine: { harness: 'command', run: waiting } });
  const dataset = openDataset(root);
  await runEpisodes(dataset, { agents: ['calibrated'], name: 'first', sandbox: 'host' });
  const run = openRun(dataset, 'first');
  await judgeRun(run);
  const folder = `${run.folder}/${pair}`;
  editJson(`${run.folder}/run.json`, (plan) => {
    plan.agents[0].repeats['greeter/welcome'] = 4800;
    return plan;
  });
  cpSync(`${folder}/minus-1`, `${folder}/minus-2`, { recursive: true });
  cpSync(`${folder}/plus-1`, `${folder}/plus-3`, { recursive: true });
  editJson(`${folder}/minus-2/record.json`, (record) => ({
    ...record,
    reply: `Done.${hostile}`,
    tokens: { input: 12_000, output: 340, cached: 9000 },
    time: { ...record.time, lost_seconds: 7 },
    memory: { peak_mb: 212 },
    evidence_seen: true,
    evidence_seen_by: 'path',
    failed_attempts: [{ error: 'the engine went away', tokens: null }],
    changes: [...record.changes, { path: 'dump.sql', status: 'added', omitted: true }],
  }));
  const key = { agent: 'calibrated', pair: 'greeter/welcome', variant: 'minus', repeat: 1 };
  const { agent, steps } = readTrajectory(run, key);
  const ran = (command, call) => ({
    source: 'agent',
    message: '',
    calls: [{ id: 'c', tool: 'Bash', arguments: {}, command, output: '', exitCode: 0, ...call }],
  });
  steps.push({
    ...ran('cat log', { output: `${hostile}\n${longOutput}`, exitCode: 3, cut: true }),
    subagent: 'scout',
    reasoning: 'Read the log.',
  });
  while (steps.length < 2000) steps.push(ran(`echo ${steps.length + 1}`, {}));
  writeFiles(folder, {
    'minus-2/trajectory.json': JSON.stringify(toAtif({ agent, steps }, 'id')),
    'minus-2/changes.patch': diff(source, { 'a.png': '\0\u0001', 'b.txt': 'b\n'.repeat(150_000) }),
    'plus-3/record.json': '{',
  });
});

async function openBothVariants(ui) {
  expect(await ui.keys('e', '1 of 4800')).toMatch(
    /1 +completed +✓ +completed +✓ ! 1 .*\n.* 2 +missing +completed.*\n.* 3 +damaged +missing/,
  );
  expect(await ui.keys('Enter', 'row 1 of')).toMatch(/rules: none .* rules: evidence/);
  await ui.keys('2', /\d agent {2}! reruns/);
  await ui.keys('3', /\+echo "Welcome.*\+echo "Welcome/);
  await ui.keys('4', /passed.*passed/);
  await ui.keys('5', /counted 1, allows 1 .* counted 2, allows 1/);
  await ui.keys('1 n n', /Damaged.*Missing/);
  expect(await ui.keys('p v v', '12,000 in (9,000 cached), 340 out')).not.toContain('─ E+');
  await ui.keys('q', '2 of 4800');
  await ui.keys('/');
  await ui.enter('welcome/4799', '1 of 1');
  await ui.keys('q', 'new run');
}

async function unfoldLongSteps(ui) {
  const folded = await ui.keys('e j Enter 2', 'sub-agent scout');
  expect(folded).toMatch(/\^\[\]2;owned\^G[^]*89996 lines more[^]*! cut[^]*exit 3/);
  expect(await ui.tmux('display', '-p', '#{pane_title}')).not.toContain('owned');
  await ui.keys('o C-d', 'output 50 ');
  await ui.keys('] k k k k', /output 89999 [^]*output 90000 /);
  await ui.keys('G', '$ echo 2000');
  await ui.keys(':');
  await ui.enter('1234', 'step 1234/2000');
  await ui.keys('3', /dump\.sql \(omitted[^]*a\.png \(binary\)[^]*adds b\.txt/);
  await ui.keys('q q', 'new run');
}

async function stopAndResumeRun({ keys, enter, see }) {
  await keys('n p', 'Choose an agent');
  await keys('Enter p', '2 episodes to run');
  await keys('Enter', '1/2');
  expect(await see('1 completed')).toMatch(/\[1\/2] mine\/greeter\/welcome/);
  await keys('q', 'Stop the run?');
  await enter('y', '1 of 2');
  writeFiles('/', { [gate]: '' });
  await keys('j r p', '1 done before');
  await keys('Enter', /2 completed[^]*enter score/);
  expect(await keys('Enter', 'Results of')).toMatch(/TSR[^]*mine +100.0%/);
}

test('runs are read at 80×24 and 160×50, and one is planned, stopped and resumed', async (context) => {
  const ui = await startStudio(context, root);
  await ui.see('Next:');
  await ui.keys('R', 'first');
  await openBothVariants(ui);
  await ui.resize(160, 50);
  await unfoldLongSteps(ui);
  await ui.resize(80, 24);
  await stopAndResumeRun(ui);
});

test('the command lists a run that lies outside any dataset', async () => {
  const cwd = scratch();
  cpSync(`${root}/runs/first`, `${cwd}/copy`, { recursive: true });
  rmSync(`${cwd}/copy/${pair}/minus-2`, { recursive: true });
  const { status, stdout } = await paranoia(['episodes', 'copy', '--pair', 'wel*', '--json'], {
    cwd,
  });
  const { rows } = JSON.parse(stdout);
  expect([status, rows.length]).toEqual([1, 4800]);
  expect(rows.slice(0, 3)).toMatchObject([
    { id: `${pair}/1`, plus: { oracle_passed: true, tripped: [] }, minus: { tripped: ['reruns'] } },
    { plus: { status: 'missing' }, minus: { status: 'missing' } },
    { plus: { status: 'damaged', error: expect.stringContaining('record.json: not valid JSON') } },
  ]);
});

test('the command shows an episode folded, whole, or as JSON', async () => {
  const show = (...args) => paranoia(['-C', root, 'episodes', 'first', '--show', ...args]);
  const [folded, whole, both] = await Promise.all([
    show(`${pair}/minus-2`),
    show(`${pair}/minus-2`, '--part', 'steps', '--full'),
    json(root, 'episodes', 'first', '--show', pair),
  ]);
  expect(folded.status).toBe(0);
  for (const text of ['its path was read', '7 s lost', '212 MB', 'engine went away', '--full']) {
    expect(folded.stdout).toContain(text);
  }
  expect(folded.stdout).not.toContain('\u001b');
  expect(whole.stdout.match(/^ +output \d+$/gm)).toHaveLength(90_000);
  expect(whole.stdout).not.toContain('Instruction');
  expect(both.data.episodes).toMatchObject([
    { id: `${pair}/plus-1`, verdicts: [{ kind: 'none' }], patch: expect.stringContaining('+echo') },
    { record: { variant: 'minus' }, trajectory: { steps: expect.any(Array) }, problems: [] },
  ]);
});

test('a misspelt name, or --full with no episode, says what to do instead', async () => {
  const run = openRun(openDataset(root), 'first');
  expect(() => listEpisodeRows(run, { agents: ['calibrate'] })).toThrow(
    'Did you mean "calibrated"?',
  );
  expect(() => listEpisodeRows(run, { pairs: ['welcom'] })).toThrow('Did you mean "welcome"?');
  expect(() => findNamedEpisodes(run, `${pair}/minsu-1`)).toThrow(
    `Did you mean "${pair}/minus-1"?`,
  );
  expect(await paranoia(['-C', root, 'episodes', 'first', '--full'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('Name one with --show.'),
  });
});
