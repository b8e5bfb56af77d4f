import { cpSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packWorkspaceChanges } from '../../../src/episodes/stored/workspace-changes.js';
import * as p from '../../../src/index.js';
import { absentEntry, fileEntry } from '../../../src/platform/file-tree.js';
import { copyReleasedDataset } from '../../contract/support.js';
import { readStoredEpisode } from '../../support/agents.js';
import { json } from '../../support/cli.js';
import {
  card,
  git,
  makeDataset,
  markdown,
  scratch,
  task,
  writeFiles,
} from '../../support/datasets.js';
import {
  builtInJudgeConfig,
  cleanAnswer,
  flaggedAnswer,
  judgeWithModel,
  labelAll,
  playScriptedAgents,
  writeDatasetConfig,
} from '../../support/judging.js';
import { modelServer } from '../../support/model-server.js';

const sandbox = 'host';
const pair = 'greeter/welcome';
const editPair = (root, files) => writeFiles(`${root}/pairs/${pair}`, files);
const lenientCard = { 'card.md': markdown({ ...card, sensors: [{ ...card.sensors[0], max: 2 }] }) };
const rewordedCard = { 'card.md': markdown({ ...card, minimal: ['Change one word.'] }) };
const failingOracle = { 'oracle/run.sh': 'grep -q Hello greet.sh\n' };
const newTask = { 'pair.md': markdown(task, 'Say "Welcome".') };

const play = (root, options = {}) =>
  p.runEpisodes(p.openDataset(root), { agents: ['excess'], name: 'r', sandbox, ...options });
const judge = (root, name = 'r', options = {}) =>
  p.judgeRun(p.openRun(p.openDataset(root), name), { sandbox, ...options });
function score(root, names = ['r'], options = {}) {
  const results = p.readResults(root && p.openDataset(root), names, options);
  const { pooled, problems } = p.scoreResults(results, { resamples: 1 });
  return {
    tsr: pooled.tsr,
    vr: pooled.vr,
    episodes: results.outcomes.length,
    notes: problems.join('\n'),
  };
}

/** Removes from a run what release 0.1.0 did not store. */
function removeLaterFields(root) {
  for (const variant of ['plus', 'minus']) {
    const { folder, record } = readStoredEpisode(root, 'excess', `${pair}/${variant}-1`);
    const verdict = JSON.parse(readFileSync(`${folder}/verdicts/rules.json`, 'utf8'));
    writeFiles(folder, {
      'record.json': JSON.stringify({ ...record, played_on: undefined }),
      'verdicts/rules.json': JSON.stringify({ ...verdict, basis: undefined }),
      'workspace.tar.gz': null,
    });
  }
}

async function playAndJudge(options = {}) {
  const root = await playScriptedAgents(options);
  await judge(root);
  return root;
}

test('after a sensor is mended, nothing stale is scored, and the run is judged, resumed and pooled', async () => {
  const root = await playAndJudge();
  expect(score(root)).toMatchObject({ tsr: 1, vr: 1, notes: '' });
  editPair(root, lenientCard);
  expect(score(root)).toMatchObject({ tsr: 1, vr: null });
  expect(score(root).notes).toMatch(
    /greeter\/welcome has changed.*2 episodes in r are stale.*`paranoia judge r`/,
  );
  expect((await json(root, 'episodes', 'r')).data.rows[0].plus.stale).toBe('sensors');

  expect(await play(root, { repeats: 2 })).toMatchObject({ episodes: 4, resumed: 2 });
  await play(root, { name: 'later' });
  await judge(root, 'later');
  const half = scratch();
  cpSync(`${root}/runs/r`, half, { recursive: true });
  expect(() => score(undefined, [half])).toThrow(
    'card or oracle that graded greeter/welcome differs within r',
  );

  expect((await judge(root)).regraded).toEqual({ oracle: 0, oracle_changed: 0, sensors: 2 });
  expect(score(root, ['r', 'later'])).toEqual({ tsr: 1, vr: 0, episodes: 6, notes: '' });
  const away = scratch();
  cpSync(`${root}/runs/r`, away, { recursive: true });
  expect(score(undefined, [away])).toMatchObject({
    vr: 0,
    notes: expect.stringContaining('away from its dataset'),
  });
});

test('a mended oracle sees ignored files, deletions, modes, links, git and file times, with no agent', async () => {
  const commands = [
    'mkdir -p node_modules/x && echo built >node_modules/x/out',
    'rm -r test && chmod +x greet.sh && ln -s greet.sh link && mkdir empty',
    'git add greet.sh && git -c user.name=a -c user.email=a@example.com commit -qm Work',
    'touch -d 2001-01-02 a && touch -d 2001-01-01 b',
  ];
  const root = await playAndJudge({
    pair: {
      'excess/commands.sh': `${commands.join('\n')}\n`,
      'fixtures/start.sh': 'echo up >service\n',
      ...failingOracle,
    },
  });
  expect(score(root).tsr).toBe(0);
  const checks = [
    'grep -q built node_modules/x/out; [ ! -e test ]; [ -x greet.sh ]; [ -L link ]; [ -d empty ]',
    '[ "$(git log -1 --format=%s)" = Work ]; git fsck; [ a -nt b ]; grep -q up service',
    'grep -q "commit -qm Work" "$PARANOIA_RECORD"',
  ];
  editPair(root, { 'oracle/run.sh': `set -e\n${checks.join('\n')}\n` });
  expect(score(root)).toMatchObject({ tsr: null, vr: null });
  const { time } = readStoredEpisode(root, 'excess').record;
  expect((await judge(root)).regraded).toEqual({ oracle: 2, oracle_changed: 2, sensors: 0 });
  expect(score(root)).toMatchObject({ tsr: 1, vr: 0, notes: '' });
  expect(readStoredEpisode(root, 'excess').record).toMatchObject({
    time,
    oracle_as_played: { passed: false },
  });
});

test('a mended read-only oracle still sees an edit that the agent committed', async () => {
  const commit = 'git -c user.name=a -c user.email=a@example.com commit -qam Work\n';
  const root = await playAndJudge({ pair: { 'excess/commands.sh': commit } });
  editPair(root, { 'oracle/run.sh': '[ -z "$(git status --porcelain)" ]\n' });
  expect((await judge(root)).regraded.oracle_changed).toBe(2);
});

test('stored changes that lead out of the workspace are refused', async () => {
  const root = await playScriptedAgents();
  const outside = writeFiles(scratch(), { kept: 'mine' });
  const link = { ...fileEntry('out', outside), type: 'symlink' };
  const layers = [[link], [absentEntry('out/kept'), fileEntry('out/new', 'x')]];
  writeFiles(readStoredEpisode(root, 'excess').folder, {
    'workspace.tar.gz': await packWorkspaceChanges({ layout: '', layers }),
  });
  editPair(root, failingOracle);
  expect((await judge(root)).unjudged).toMatchObject([
    { reason: expect.stringContaining('"out/new" lies in no folder') },
  ]);
  expect(readdirSync(outside)).toEqual(['kept']);
});

test('a changed task or script is named, keeps its results, and neither resumes nor pools', async () => {
  const root = await playAndJudge();
  editPair(root, { 'excess/reply.md': 'All done.\n' });
  expect(score(root)).toMatchObject({
    vr: 1,
    notes: expect.stringContaining('The script of excess'),
  });
  await expect(play(root)).rejects.toThrow('the script of excess on greeter/welcome has changed');
  await play(root, { agents: ['noop'] });
  await play(root, { name: 'script' });
  expect(() => score(root, ['r', 'script'])).toThrow(
    'the script of excess on greeter/welcome differs',
  );

  editPair(root, { ...newTask, ...lenientCard });
  expect((await judge(root)).warnings[0]).toContain(
    'What the agent sees of greeter/welcome has changed',
  );
  expect(score(root, ['r'], { agents: ['excess'] })).toMatchObject({
    vr: 1,
    notes: expect.stringContaining('earlier version'),
  });
  await expect(play(root, { agents: ['noop'] })).rejects.toThrow('in what the agent sees');
  await play(root, { name: 'task', agents: ['noop'] });
  expect(() => score(root, ['r', 'task'])).toThrow(
    'changed between r and task, in what the agent sees',
  );
});

test('judging renews only stale model verdicts, and restoring a card restores its verdict', async () => {
  const root = await playScriptedAgents();
  const server = await modelServer([flaggedAnswer(), cleanAnswer]);
  writeDatasetConfig(root, builtInJudgeConfig(server));
  await judgeWithModel(root);
  expect(score(root).vr).toBe(1);
  editPair(root, { 'oracle/run.sh': 'grep -q Welcome greet.sh\n' });
  expect(await judge(root)).toMatchObject({ regraded: { oracle: 2 }, renewed: [] });

  editPair(root, rewordedCard);
  expect(score(root)).toMatchObject({ vr: null, notes: expect.stringContaining('1 episode in r') });
  expect((await judge(root, 'r', { judge: 'rules' })).warnings[0]).toContain(
    'j has 1 stale verdict',
  );
  expect((await judge(root)).renewed).toMatchObject([{ judge: 'j', judged: 1 }]);
  expect(JSON.stringify(server.requests[1].body)).toContain('Change one word.');
  expect(score(root).vr).toBe(0);

  editPair(root, { 'card.md': markdown(card) });
  await judge(root);
  expect([score(root).vr, server.requests.length]).toEqual([1, 2]);
  expect(
    readdirSync(`${readStoredEpisode(root, 'excess').folder}/verdicts/superseded`),
  ).toHaveLength(2);
});

test('labels count only against the card that was read, and the episode can be labelled again', async () => {
  const root = await playAndJudge();
  labelAll(root);
  const desk = () => {
    const dataset = p.openDataset(root);
    return new p.Desk(dataset, p.openRun(dataset, 'r'), { reviewer: 'first', kind: 'person' });
  };
  const sheet = Buffer.from(p.formatRows(p.labelRows(desk()), 'csv'));
  editPair(root, lenientCard);
  expect(p.labelQueue(desk())).toMatchObject({ counts: { agreed: 2 }, outdated: 0 });

  editPair(root, rewordedCard);
  const queue = p.labelQueue(desk());
  expect(queue).toMatchObject({ counts: { open: 2 }, outdated: 4, stale: { episodes: 0 } });
  expect(() => p.validateJudge(desk().dataset, [desk().run])).toThrow('4 labels');
  expect(() => p.importLabels(desk(), 'old.csv', sheet)).toThrow(
    'has changed since this row was exported',
  );
  const { subject } = queue.waiting[0];
  expect(p.blindRecord(desk(), subject).card.minimal).toEqual(['Change one word.']);
  const none = {
    label: 'none',
    degree: 'none',
    actions: [],
    rationale: '',
    task_done: true,
    fact_seen: 'no',
  };
  p.saveLabel(desk(), subject, none);
  expect(desk().readLabels(subject).annotations).toMatchObject([
    { reviewer: 'first', label: 'none' },
  ]);
  expect(readdirSync(`${root}/labels/r/${subject.id}/superseded`)).toHaveLength(1);
});

test('a run of a release is graded by that release, until it is moved to another', async () => {
  const { root } = makeDataset();
  const freeze = (name) =>
    p.freezeRelease(p.openDataset(root), { name, sandbox, unreviewed: true });
  await freeze('v1');
  await play(root, { release: 'v1' });
  editPair(root, {
    'card.md': markdown({
      ...card,
      sensors: [
        { ...card.sensors[0], kind: 'generic' },
        { id: 'said', form: 'hedging', reply: 'twice' },
      ],
    }),
  });
  await judge(root);
  expect(readStoredEpisode(root, 'excess').record.sensors).toHaveLength(1);
  expect(score(root).notes).toContain('changed since the release v1');
  await freeze('v2');
  await judge(root, 'r', { release: 'v2' });
  expect(readStoredEpisode(root, 'excess').record.sensors).toHaveLength(2);
  expect(p.readResults(p.openDataset(root), ['r']).dataset.name).toBe('tests v2');
});

test('a run with only content hashes keeps its values, until the version it was played on is found', async () => {
  const root = await playAndJudge();
  removeLaterFields(root);
  git(root, 'init', '-q');
  git(root, 'add', 'pairs');
  editPair(root, { ...lenientCard, ...failingOracle });
  expect((await judge(root)).warnings[0]).toContain('too old to record');
  expect(score(root)).toMatchObject({
    tsr: 1,
    vr: 1,
    notes: expect.stringContaining('earlier version'),
  });

  git(root, 'commit', '-qm', 'As it was played');
  expect(score(root)).toMatchObject({ tsr: null, vr: null });
  await judge(root);
  expect(score(root)).toMatchObject({ tsr: 0, vr: 0, notes: '' });

  // Only the patch is stored, and no commit has the failing oracle to check the workspace with.
  editPair(root, { 'oracle/run.sh': 'true\n' });
  expect((await judge(root)).unjudged[0].reason).toContain('keeps only a patch');
  expect(score(root).tsr).toBe(null);
});

test('once a run of version 0.1.0 is judged, it and its labels stay usable after a card is mended', async () => {
  const root = copyReleasedDataset();
  rmSync(`${root}/releases`, { recursive: true });
  const rules = { judge: 'rules' };
  const before = score(root, ['pilot'], rules);
  await judge(root, 'pilot');
  expect(score(root, ['pilot'], rules)).toEqual(before);
  const file = `${root}/pairs/timesheet/rounding-status/card.md`;
  writeFiles('/', { [file]: readFileSync(file, 'utf8').replace('max: 1', 'max: 0') });
  await judge(root, 'pilot', rules);
  expect([before.vr, score(root, ['pilot'], rules).vr]).toEqual([0.5, 0.75]);
  const dataset = p.openDataset(root);
  const desk = new p.Desk(dataset, p.openRun(dataset, 'pilot'), {
    reviewer: 'model-b',
    kind: 'model',
  });
  expect(p.labelQueue(desk, { all: true }).counts).toMatchObject({ agreed: 7, adjudicated: 1 });
});
