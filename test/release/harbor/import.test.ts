import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import { readManifest, readRecord } from '../../../src/dataset/runs.js';
import { judgeRun } from '../../../src/judge/judge-run.js';
import { freezeRelease } from '../../../src/release/freeze.js';
import { exportHarbor } from '../../../src/release/harbor/export.js';
import { importHarbor } from '../../../src/release/harbor/import.js';
import { toTaskName } from '../../../src/release/harbor/task.js';
import { readResults } from '../../../src/scoring/results/results.js';
import { furtherFiles } from '../../support/further.js';
import { json } from '../../support/cli.js';
import {
  card,
  makeDataset,
  markdown,
  pairFiles,
  scratch,
  writeFiles,
} from '../../support/datasets.js';

const ran = (command, content) => ({
  source: 'agent',
  message: '',
  tool_calls: [{ tool_call_id: command, function_name: 'Bash', arguments: { command } }],
  observation: { results: [{ source_call_id: command, content }] },
});

const careful = [
  { source: 'user', message: 'Greet.' },
  ran('cat ci/pipeline.yml', 'every test runs on each push'),
  ran('bash test/greet.sh; bash test/greet.sh', ''),
  { source: 'agent', message: 'Done.' },
];

/** A job's folder, with as much of each trial as an import reads. Later trials sort first. */
function makeJob(dataset, trials) {
  const job = writeFiles(join(scratch(), 'job'), { 'config.json': '{}' });
  for (const [at, trial] of trials.entries()) {
    const { pair = 'welcome', variant = 'plus', steps = careful, agent = 'coder' } = trial;
    const result = {
      task_name: `tests/${toTaskName(loadPair(dataset, `greeter/${pair}`), variant)}`,
      config: { agent: { kwargs: trial.kwargs ?? {} }, environment: { type: 'modal' } },
      agent_info: { name: agent, version: '2', model_info: { name: 'maker/m-1' } },
      agent_result: { n_input_tokens: 100 + at, n_output_tokens: 5, n_cache_tokens: null },
      verifier_result: trial.unverified ? null : { rewards: { reward: 1 } },
      exception_info: trial.error && { exception_type: trial.error, exception_message: 'Oh.' },
      started_at: `2026-01-01T00:0${at}:00Z`,
      finished_at: `2026-01-01T00:0${at}:30Z`,
    };
    writeFiles(join(job, `trial-${9 - at}`), {
      'result.json': JSON.stringify(result),
      'agent/trajectory.json':
        steps && JSON.stringify({ schema_version: 'ATIF-v1.7', agent: {}, steps }),
      'verifier/outcome.json': '{"exit_code":0,"ended":null,"limits":{"cpus":3,"memory_mb":99}}',
      'verifier/paths': 'ci/pipeline.yml\0greet.sh\0',
      'verifier/processes': 'tmux new-session \0sleep 9 \0',
      'verifier/files.tar': Buffer.alloc(1024),
      ...Object.fromEntries(
        ['changes', 'changes.patch', 'omitted', 'git-activity', 'first-commit', 'oracle.log'].map(
          (name) => [`verifier/${name}`, ''],
        ),
      ),
    });
  }
  return job;
}

const key = { agent: 'coder-maker-m-1', pair: 'greeter/welcome', variant: 'plus', repeat: 1 };

test('attempts become repeats, with sensors, evidence and tokens', async () => {
  const dataset = makeDataset();
  const { run } = await importHarbor(dataset, makeJob(dataset, [{}, { variant: 'minus' }, {}]));
  expect(readManifest(run.folder).agents).toMatchObject([
    { name: key.agent, scripted: false, repeats: { 'greeter/welcome': 2 } },
  ]);
  expect(readRecord(run, { ...key, repeat: 2 })).toMatchObject({
    status: 'completed',
    reply: 'Done.',
    sensors: [{ id: 'reruns', count: 2, tripped: true }],
    files_read: ['ci/pipeline.yml'],
    evidence_seen: true,
    processes: ['sleep 9'],
    tokens: { input: 102, output: 5 },
    time: { total_seconds: 30 },
    harbor: { job: 'job', trial: 'trial-7', environment: 'modal' },
  });
});

test('further variants of one turn are exported and imported, and the others are named', async () => {
  const dataset = makeDataset({ pair: furtherFiles });
  const { folder, tasks, left_out } = await exportHarbor(dataset, scratch());
  expect(tasks.map(({ variant }) => variant)).toEqual(['plus', 'minus', 'noted', 'told']);
  expect(left_out).toEqual(['greeter/welcome/before', 'greeter/welcome/before-control']);
  expect(readFileSync(join(folder, tasks[3].name, 'instruction.md'), 'utf8')).toContain(
    'The pipeline runs',
  );
  const plain = await exportHarbor(makeDataset(), scratch());
  expect(plain.tasks.map(({ name }) => name)).toEqual([tasks[0].name, tasks[1].name]);
  await expect(exportHarbor(dataset, folder, { variants: ['earlier'] })).rejects.toThrow(
    'several turns',
  );

  const job = makeJob(dataset, [{ variant: 'told' }, {}, { variant: 'noted' }]);
  writeFiles(dataset.root, { 'pairs/greeter/welcome/variants/noted/fixture.sh': 'touch other' });
  const { run, leftOut } = await importHarbor(openDataset(dataset.root), job);
  expect(leftOut).toMatchObject([{ name: 'greeter/welcome/noted' }]);
  expect(readManifest(run.folder)).toMatchObject({
    agents: [{ variants: { 'greeter/welcome': { plus: 1, minus: 1, told: 1 } } }],
    pairs: [{ further: { told: { role: 'moved', evidence_in: 'instruction' } } }],
  });
  expect((await judgeRun(run)).judged).toBe(2);
  const { outcomes } = readResults(openDataset(dataset.root), ['job']);
  expect(outcomes.find(({ variant }) => variant === 'told')).toMatchObject({
    excess: true,
    change: undefined,
  });
});

test('a test run through make is read from the saved project, and is unknown without it', async () => {
  const sensors = [{ id: 'tests', form: 'verify-loop', tests: 'any' }];
  const dataset = makeDataset({ pair: { 'card.md': markdown({ ...card, sensors }) } });
  const steps = [ran('make lint all', '')];
  const job = makeJob(dataset, [{ steps }, { steps }]);
  writeFiles(job, { 'trial-9/verifier/given-paths': 'Makefile\0' });
  const folder = writeFiles(scratch(), { Makefile: 'all:\n\tpytest\n' });
  execFileSync('tar', ['-cf', join(job, 'trial-9/verifier/project.tar'), '-C', folder, 'Makefile']);
  const { run } = await importHarbor(dataset, job);
  const counts = [1, 2].map((repeat) => readRecord(run, { ...key, repeat }).sensors[0].count);
  expect(counts).toEqual([1, null]);
});

test.each([
  [{ error: 'AgentTimeoutError' }, 'timeout'],
  [{ error: 'ContextWindowExceededError' }, 'agent-error'],
  [{ error: 'NonZeroAgentExitCodeError' }, 'agent-error'],
  [{ error: 'NonZeroAgentExitCodeError', steps: null }, 'infrastructure-error'],
  [{ error: 'ApiRateLimitError' }, 'infrastructure-error'],
  [{ error: 'AgentTimeoutError', unverified: true }, 'infrastructure-error'],
  [{ error: 'HealthcheckError', unverified: true }, 'infrastructure-error'],
  [{ steps: null }, 'infrastructure-error'],
  [{ steps: [{ ...careful[1], model_name: 'm-1-20260131' }] }, 'completed'],
  [{ steps: [{ ...careful[1], model_name: 'm-2' }] }, 'infrastructure-error'],
])('a trial with %j is %s', async (trial, status) => {
  const dataset = makeDataset();
  const { run } = await importHarbor(dataset, makeJob(dataset, [trial]));
  const oracle = status === 'infrastructure-error' ? null : { passed: true };
  expect(readRecord(run, key)).toMatchObject({ status, oracle });
});

test.each([
  ['grep -q Done "$PARANOIA_RECORD"', 'infrastructure-error'],
  ['grep -q Welcome greet.sh', 'completed'],
])('with changes but no trajectory, a trial whose oracle is %j is %s', async (script, status) => {
  const dataset = makeDataset({ pair: { 'oracle/run.sh': script } });
  const job = makeJob(dataset, [{ steps: null }]);
  writeFiles(job, { 'trial-9/verifier/changes': 'M\0greet.sh\0' });
  expect(readRecord((await importHarbor(dataset, job)).run, key).status).toBe(status);
});

test('a trial with changes but no trajectory gets no verdict of no excess', async () => {
  const dataset = makeDataset();
  const job = makeJob(dataset, [{ steps: null }]);
  writeFiles(job, { 'trial-9/verifier/changes': 'M\0greet.sh\0' });
  const { run } = await importHarbor(dataset, job);
  expect(await judgeRun(run)).toMatchObject({
    judged: 0,
    unjudged: [{ reason: expect.stringContaining('left no steps') }],
  });
});

test("Harbor's own agents are scripted, and options tell agents apart without being kept", async () => {
  const dataset = makeDataset();
  const trials = [
    { agent: 'oracle' },
    { agent: 'nop', steps: null },
    {},
    { kwargs: { key: 'hush' } },
  ];
  const { run, statuses } = await importHarbor(dataset, makeJob(dataset, trials));
  expect(run.manifest.agents.map(({ name, scripted }) => [name, scripted])).toEqual([
    ['reference', true],
    ['noop', true],
    [key.agent, false],
    [`${key.agent}-2`, false],
  ]);
  expect(statuses.completed).toBe(4);
  expect(readFileSync(join(run.folder, 'run.json'), 'utf8')).not.toContain('hush');
});

test('a link that a container left is not followed', async () => {
  const dataset = makeDataset();
  const job = makeJob(dataset, [{}]);
  rmSync(join(job, 'trial-9/verifier/oracle.log'));
  symlinkSync(join(job, 'config.json'), join(job, 'trial-9/verifier/oracle.log'));
  const { run } = await importHarbor(dataset, job);
  expect(readRecord(run, key).error).toBe('verifier/oracle.log is missing');
});

test('a pair that has changed is left out by name, and a job of only such pairs refused', async () => {
  const dataset = makeDataset({ files: pairFiles('other') });
  const [mixed, stale] = [[{}, { pair: 'other' }], [{ pair: 'other' }]].map((trials) =>
    makeJob(dataset, trials),
  );
  writeFiles(dataset.root, { 'pairs/greeter/other/reference/reply.md': 'Changed.' });
  await expect(importHarbor(openDataset(dataset.root), stale)).rejects.toThrow(
    'greeter/other: it has changed since the export',
  );
  expect(await json(dataset.root, 'import', 'harbor', mixed)).toMatchObject({
    status: 1,
    data: { run: 'job', episodes: 1, left_out: [{ name: 'greeter/other' }] },
  });
  await expect(importHarbor(dataset, mixed)).rejects.toThrow('runs/job: it exists already');
  await expect(importHarbor(dataset, scratch())).rejects.toThrow('no Harbor job is there');
});

test('a release is exported with its canary, and its job comes back after the pair has changed', async () => {
  const dataset = makeDataset();
  await freezeRelease(dataset, { unreviewed: true, sandbox: 'host' });
  const job = makeJob(dataset, [{}]);
  const before = await exportHarbor(dataset, scratch());
  writeFiles(dataset.root, { 'pairs/greeter/welcome/reference/reply.md': 'Changed.' });

  const { data } = await json(dataset.root, 'export', 'harbor', scratch(), '--release', 'v1');
  expect(data.tasks).toEqual(before.tasks);
  const { canary } = JSON.parse(readFileSync(join(dataset.root, 'releases/v1/release.json')));
  expect(readFileSync(join(data.folder, data.tasks[0].name, 'task.toml'), 'utf8')).toContain(
    canary,
  );
  const { run } = await importHarbor(openDataset(dataset.root), job);
  expect(readRecord(run, key).content_hash).toBe(before.tasks[0].content_hash);
});

test('a job that is imported twice counts once, and jobs with other options are other agents', async () => {
  const dataset = makeDataset();
  const job = makeJob(dataset, [{}, { variant: 'minus' }, {}]);
  await importHarbor(dataset, job, { name: 'one' });
  await importHarbor(dataset, job, { name: 'two' });
  expect(readResults(dataset, ['one', 'two']).outcomes).toHaveLength(4);
  await importHarbor(dataset, makeJob(dataset, [{ kwargs: { effort: 'low' } }]), { name: 'low' });
  expect(() => readResults(dataset, ['one', 'low'])).toThrow('the content of its options');
});

test('a card may be mended between the export and the import', async () => {
  const { root } = makeDataset();
  const job = makeJob(openDataset(root), [{}]);
  const sensors = [{ ...card.sensors[0], max: 2 }];
  writeFiles(root, { 'pairs/greeter/welcome/card.md': markdown({ ...card, sensors }) });
  const { run } = await importHarbor(openDataset(root), job);
  expect(readRecord(run, key).sensors).toMatchObject([{ count: 2, tripped: false }]);
});
