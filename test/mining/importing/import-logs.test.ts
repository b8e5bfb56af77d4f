import { execFileSync } from 'node:child_process';
import { appendFileSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { openRun } from '../../../src/dataset/runs.js';
import { importLogs } from '../../../src/mining/importing/import-logs.js';
import { surveyLogs } from '../../../src/mining/importing/survey.js';
import { decodeStepKeys, StepOwnership } from '../../../src/mining/store/step-keys.js';
import { paranoia, start } from '../../support/cli.js';
import { makeDataset, writeFiles } from '../../support/datasets.js';
import { playScriptedAgents } from '../../support/judging.js';
import { claudeLog, claudeRecords, jsonLines, logFolder } from '../../support/mining.js';
import { needs, reference } from '../../support/needs.js';
import { importFiles, listCommands, readAllSegments } from '../imported.js';

const workIn = (root) =>
  Object.fromEntries(
    readAllSegments(root).map((segment) => [segment.request, listCommands(segment)]),
  );

test('a session is cut at requests, and each segment includes the next request', async () => {
  const turns = ['Fix a.', ['test a'], 'yes', ['test all'], 'Now fix b.', ['test b']];
  const { root } = await importFiles({ 'a.jsonl': claudeLog(turns) });
  expect(workIn(root)).toEqual({ 'Fix a.': ['test a', 'test all'], 'Now fix b.': ['test b'] });
  const [first, second] = readAllSegments(root);
  expect(first.steps.at(-1)).toMatchObject({ message: 'Now fix b.', next: true });
  expect(second.context).toMatchObject([{ message: 'Fix a.' }]);
});

test('forks, earlier saves and compressed copies count once', async () => {
  const trunk = claudeRecords(['Fix a.', ['test a'], 'Fix b.', ['test b']], 'parent');
  const fork = [...trunk, ...claudeRecords(['continue', ['lint'], 'Fix c.', ['test c']])];
  const parent = [...trunk, ...claudeRecords(['Fix d.', ['test d', 'long '.repeat(99)]], 'parent')];
  const files = {
    'early.jsonl': jsonLines(trunk.slice(0, -1)),
    'fork.jsonl': jsonLines(fork.map((record) => ({ ...record, sessionId: 'fork' }))),
    'parent.jsonl': jsonLines(parent),
    'old/parent.jsonl.gz': gzipSync(jsonLines(parent)),
  };
  const { root, result } = await importFiles(files, makeDataset(), { jobs: 2 });
  const segments = readAllSegments(root);
  expect(segments.flatMap(listCommands).sort()).toEqual([
    'lint',
    ...['a', 'b', 'c', 'd'].map((name) => `test ${name}`),
  ]);
  // The fork's own part of a task keeps the request that it answers.
  expect(segments.find((each) => listCommands(each)[0] === 'lint').request).toBe('Fix b.');
  const outputs = segments.flatMap(({ steps }) => steps.flatMap(({ calls }) => calls));
  expect(outputs.find(({ command }) => command === 'test b').output).toBe('ok');
  expect(result.store).toMatchObject({ sessions: 2, segments: 5, duplicate_sessions: 2 });
});

test('two runs of one task that start alike both count, but a file saved twice counts once', async () => {
  const run = (...commands) =>
    jsonLines([
      { type: 'thread.started' },
      ...commands.map((command, at) => ({
        type: 'item.completed',
        item: { id: `item_${at}`, type: 'command_execution', command, exit_code: 0 },
      })),
    ]);
  const files = { a: run('ls', 'x'), b: run('ls', 'y'), c: run('ls', 'y') };
  const { root, folder, again } = await importFiles(files);
  const stored = () =>
    readAllSegments(root)
      .map((each) => listCommands(each).join(' '))
      .sort();
  expect(stored()).toEqual(['ls x', 'ls y']);

  // Another run is saved over the first, and then grows.
  for (const commands of [
    ['ls', 'zz'],
    ['ls', 'zz', 'w'],
  ]) {
    writeFiles(folder, { a: run(...commands) });
    await again();
  }
  expect(stored()).toEqual(['ls x', 'ls y', 'ls zz w']);
});

test("a sub-agent's file joins the task during which it began", async () => {
  const timed = (records, first) =>
    records.map((record, at) => ({
      ...record,
      timestamp: new Date(first + at * 1000).toISOString(),
    }));
  const own = claudeRecords(['Look around.', ['grep x']], 's');
  const { root } = await importFiles({
    's.jsonl': jsonLines(timed(claudeRecords(['Fix a.', ['a'], 'Fix b.', ['b']], 's'), 0)),
    's/subagents/agent-1.jsonl': jsonLines(
      timed(own, 1500).map((record) => ({ ...record, isSidechain: true, agentId: '1' })),
    ),
  });
  expect(workIn(root)).toEqual({ 'Fix a.': ['a', 'grep x'], 'Fix b.': ['b'] });
});

test("OpenHands' files of one event each are one session", async () => {
  const event = (at, kind, source, fields) => [
    `talk/events/event-${at}-x.json`,
    JSON.stringify({ id: `e${at}`, timestamp: `t${at}`, kind, source, ...fields }),
  ];
  const action = { tool_name: 'terminal', action: { command: 'make' } };
  const { root } = await importFiles(
    Object.fromEntries([
      event(8, 'MessageEvent', 'user', { llm_message: { content: 'Build it.' } }),
      event(9, 'ActionEvent', 'agent', action),
      event(10, 'ObservationEvent', 'environment', {
        action_id: 'e9',
        observation: { content: 'built' },
      }),
    ]),
  );
  expect(readAllSegments(root)).toMatchObject([
    { request: 'Build it.', steps: [{}, { calls: [{ command: 'make', output: 'built' }] }] },
  ]);
});

test("a run's episodes count once, and not again for the raw logs beside them", async () => {
  const dataset = openDataset(await playScriptedAgents());
  const run = openRun(dataset, 'r');
  const [plus] = readdirSync(run.folder, { recursive: true }).filter((path) =>
    path.endsWith('trajectory.json'),
  );
  writeFiles(join(run.folder, plus, '..'), { 'raw/session.jsonl': claudeLog(['Hi.', ['ls']]) });
  const { files, store } = await importLogs(dataset, [run.folder], { jobs: 1 });
  expect(files.find(({ path }) => path.endsWith('session.jsonl')).status).toBe('covered');
  expect(store.sessions).toBe(2);
});

test('only what changed is read again, and a log that is gone or replaced stays', async () => {
  const { root, folder, again } = await importFiles({
    'grows.jsonl': claudeLog(['Fix a.', ['a']], 'g'),
    'goes.jsonl': claudeLog(['Fix b.', ['b']]),
    'out.jsonl': claudeLog(['Fix c.', ['c']]),
    'stays.jsonl': claudeLog(['Fix d.', ['d']]),
  });
  const before = new Map(readAllSegments(root).map((segment) => [segment.request, segment]));
  appendFileSync(join(folder, 'grows.jsonl'), claudeLog([['more']], 'g'));
  rmSync(join(folder, 'goes.jsonl'));
  writeFileSync(join(folder, 'out.jsonl'), claudeLog(['Fix something else.', ['e']]));
  const { files, store } = await again();
  expect(files.map(({ status }) => status)).toEqual(['imported', 'imported', 'unchanged']);
  expect(files[2]).toMatchObject({ format: 'claude-code', prompts: 1, tool_calls: 1 });
  expect(store).toMatchObject({ segments: 5, duplicate_steps: 0 });
  const grown = readAllSegments(root).find(({ request }) => request === 'Fix a.');
  expect(grown.id).toBe(before.get('Fix a.').id);
  expect(grown.hash).not.toBe(before.get('Fix a.').hash);
  expect((await again({ again: true })).files[2].status).toBe('imported');
});

test('a run saved over a similar run keeps both, and replaces its own earlier version as it grows', async () => {
  const run = (moves) =>
    JSON.stringify([
      { role: 'user', content: 'Fix it.' },
      ...[...moves].flatMap((command, at) => [
        {
          role: 'assistant',
          content: '',
          tool_calls: [
            {
              id: `c${at}`,
              type: 'function',
              function: { name: 'bash', arguments: JSON.stringify({ command }) },
            },
          ],
        },
        { role: 'tool', tool_call_id: `c${at}`, content: 'ok' },
      ]),
    ]);
  const { root, folder, again } = await importFiles({ 'run.json': run('abc') });
  for (const moves of ['abcdefghi', 'aqrstuv', 'aqrstuvw']) {
    writeFiles(folder, { 'run.json': run(moves) });
    await again();
  }
  expect(readAllSegments(root).map((each) => listCommands(each).join(''))).toEqual([
    'abcdefghi',
    'qrstuvw', // The first move, with its call's id, is shared as a fork's is.
  ]);
});

test('two stores of the same logs agree on ids and hashes', async () => {
  const files = { 'a.jsonl': claudeLog(['Mail dev@corp.example.', ['ls /home/someone']]) };
  const [one, other] = [await importFiles(files), await importFiles(files)].map(
    ({ root }) => readAllSegments(root)[0],
  );
  expect([one.id, one.hash]).toEqual([other.id, other.hash]);
  expect(one.request).not.toBe(other.request);
});

test('an empty list of candidates names the step that is missing', async () => {
  const dataset = makeDataset();
  const listed = async () => (await paranoia(['-C', dataset.root, 'mine', 'list'])).stdout;
  expect(await listed()).toContain('paranoia mine import');
  await importFiles({ 'a.jsonl': claudeLog(['Fix a.', ['make']]) }, dataset);
  expect(await listed()).toContain('paranoia mine screen');
});

test('a bad file does not stop the import, and a 50 MB line is stored whole', async () => {
  const { root, result } = await importFiles({
    'big.jsonl': claudeLog(['Read it.', ['cat', `${'some words '.repeat(4.6e6)}the end`]]),
    'cut.jsonl': claudeLog(['Fix a.', ['a'], ['b']]).slice(0, -20),
    'deep.jsonl': claudeLog(['Fix b.', ['DEEP']]).replace(
      '"DEEP"',
      `"x","deep":${'['.repeat(1e5)}${']'.repeat(1e5)}`,
    ),
    'notes.txt': 'Nothing.',
  });
  expect(result.files.map(({ status, problems }) => [status, problems.length])).toEqual([
    ['imported', 0],
    ['imported', 1],
    ['skipped', 1],
    ['skipped', 1],
  ]);
  const { output } = readAllSegments(root)[0].steps[1].calls[0];
  expect([output.length, output.slice(-7)]).toEqual([50_600_007, 'the end']);
});

test.for(['SIGINT', 'SIGKILL'])('an import that gets %s resumes', async (signal) => {
  const { root } = makeDataset();
  const folder = logFolder({ first: claudeLog(['Fix a.', ['a']]) });
  const [first, second] = ['first', 'second'].map((name) => join(folder, name));
  // A log that never ends holds the import at a known point.
  execFileSync('mkfifo', [second]);
  const { child, done } = start(['-C', root, 'mine', 'import', first, second, '-j', '1']);
  const pipe = await open(second, 'w');
  child.kill(signal);
  // A thread cannot be ended while it waits to read.
  const drip = setInterval(() => pipe.write('\n').catch(() => clearInterval(drip)), 10);
  const { status } = await done;
  clearInterval(drip);
  await pipe.close();
  expect(status).toBe(signal === 'SIGINT' ? 130 : null);
  expect(() => readAllSegments(root)).toThrow('has not finished');

  rmSync(second);
  writeFileSync(second, claudeLog(['Fix b.', ['b']]));
  const { files, store } = await importLogs(openDataset(root), [folder], { jobs: 1 });
  expect(files.map(({ status }) => status)).toEqual(['unchanged', 'imported']);
  expect(store).toMatchObject({ segments: 2, duplicate_steps: 0 });
});

test('progress ends at its total, even if a link is skipped', async () => {
  const { folder, again } = await importFiles({ 'a.jsonl': claudeLog(['Fix a.', ['a']]) });
  symlinkSync('a.jsonl', join(folder, 'link'));
  const told = [];
  await again({ onProgress: (progress) => told.push(progress) });
  expect(told).toEqual([{ done: 2, total: 2 }]);
});

test('a store of a newer format is refused', async () => {
  const { root, again } = await importFiles({ 'a.jsonl': claudeLog(['Fix a.', ['a']]) });
  writeFiles(root, { 'mining/store/store.json': '{"format": 2}' });
  await expect(again()).rejects.toThrow('format 2 is newer');
});

test('each step belongs to the first session that has it', () => {
  const session = fc.uniqueArray(fc.bigInt({ min: 0n, max: 30n }));
  const property = fc.property(fc.array(session), (sessions) => {
    const keys = sessions.map((each) =>
      decodeStepKeys(Buffer.from(BigUint64Array.from(each).buffer).toString('base64')),
    );
    const repeats = new StepOwnership(sessions.flat().length, keys);
    const owned = keys.flatMap((each) => {
      const isOwn = repeats.claim(each);
      return [...each].filter((_, at) => isOwn[at]);
    });
    expect(owned).toEqual([...new Set(sessions.flat())]);
  });
  fc.assert(property, { seed: 6 });
});

test('every reference log imports, with the counts that a dry run gives', async (context) => {
  await needs(context, 'reference');
  const { root } = makeDataset();
  const logs = reference('logs');
  const { files, store } = await importLogs(openDataset(root), [logs]);
  const byPath = (all) => Object.fromEntries(all.map((file) => [file.path, file]));
  expect(byPath(files)).toMatchObject(byPath((await surveyLogs([logs])).files));
  expect(files.filter(({ status }) => status !== 'imported').map(({ path }) => path)).toEqual(
    ['COUNTS.tsv', 'SOURCES.tsv'].map((name) => join(logs, name)),
  );
  expect(new Set(readAllSegments(root).map(({ id }) => id)).size).toBe(store.segments);
  expect(store.duplicate_sessions).toBeGreaterThan(0);
});
