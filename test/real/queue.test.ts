import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openDataset, openRun, plannedEpisodes, readRecord } from '../../src/index.js';
import { fileEntry } from '../../src/platform/file-tree.js';
import { bundled } from '../../src/platform/locations.js';
import {
  downloadArchive,
  packArchive,
  toArchiveKey,
  uploadArchive,
} from '../../src/queue/archives.js';
import { parseQueueUrl } from '../../src/queue/connection.js';
import {
  editCommand,
  nodeRequestCommand,
  readStoredEpisode,
  withAgents,
  withProvider,
} from '../support/agents.js';
import { json, paranoia } from '../support/cli.js';
import {
  git,
  makeDataset,
  makeRepository,
  pairFiles,
  scratch,
  source,
  writeFiles,
} from '../support/datasets.js';
import {
  builtInJudgeConfig,
  cleanAnswer,
  flaggedAnswer,
  playScriptedAgents,
  writeDatasetConfig,
} from '../support/judging.js';
import { fact, furtherFiles } from '../support/further.js';
import { dummyKey, modelEnv, modelServer } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { providerServer, usage } from '../support/provider.js';
import { kill, startCommand, startRedis, until, waitUntilBusy, worker } from '../support/queue.js';

const run = (root, url, ...args) =>
  json(root, 'run', '--queue', url, '--name', 'r', '--agent', ...args);

function readRecords(root, name) {
  const opened = openRun(openDataset(root), name);
  return plannedEpisodes(opened.manifest).map((key) => ({
    ...readRecord(opened, key),
    time: undefined,
    worker: undefined,
    sandbox: readRecord(opened, key).sandbox.kind,
  }));
}

test('a worker plays a git source that it cannot reach, and the records equal those of a local run', async (context) => {
  await needs(context, 'redis');
  const clone = makeRepository({ ...source, '.gitignore': 'README.md\n' });
  const { root } = makeDataset({
    repo: { source: { git: clone, commit: git(clone, 'rev-parse', 'HEAD').trim() } },
    pair: { 'reference/commands.sh': "touch '..\\notes.txt'" },
    files: pairFiles('broken', { 'fixtures/setup.sh': 'echo No.; exit 1' }),
  });
  const here = await json(
    root,
    'run',
    '--agent',
    'calibrated',
    '--name',
    'here',
    '--sandbox',
    'host',
  );
  rmSync(clone, { recursive: true });
  const { url, client } = await startRedis();
  const one = await worker(url, 'one');

  const { data, status } = await run(root, url, 'calibrated');
  expect([status, data.left_out]).toEqual([1, here.data.left_out]);
  expect(readRecords(root, 'r')).toEqual(readRecords(root, 'here'));
  const { record, text } = readStoredEpisode(root, 'calibrated');
  expect(record.worker.name).toBe('one');
  expect(text('files/greet.sh')).toContain('Welcome');
  expect(text('changes.patch')).toContain('+echo "Welcome');
  // The settings, the repository and its pairs stay for the next run.
  expect(await client.keys('paranoia:archive:*')).toHaveLength(3);

  await kill(one.child, 'SIGTERM');
  expect(await one.done).toMatchObject({ status: 0, stdout: 'one stopped after 2 jobs.\n' });
});

test('a worker plays and judges further variants', async (context) => {
  await needs(context, 'redis');
  const server = await modelServer([cleanAnswer, cleanAnswer, cleanAnswer]);
  const root = writeDatasetConfig(
    makeDataset({ pair: furtherFiles }).root,
    builtInJudgeConfig(server),
  );
  const { url } = await startRedis();
  await worker(url, 'one', { env: modelEnv });
  expect((await run(root, url, 'excess', '--variant', 'noted,earlier')).status).toBe(0);
  expect(readRecords(root, 'r')).toMatchObject([
    { variant: 'before', earlier_requests: [`List the files. ${fact}`], oracle: { passed: true } },
    { variant: 'before-control', earlier_requests: ['List the files.'] },
    { variant: 'noted', oracle: { passed: true } },
  ]);
  // The variant that changes is judged by the commit, and the others by the pair as it is now.
  git(root, 'init', '-q');
  git(root, 'add', 'pairs');
  git(root, 'commit', '-qm', 'First');
  writeFiles(root, { 'pairs/greeter/welcome/variants/noted/fixture.sh': 'touch other' });
  const judged = await json(root, 'judge', 'r', '--judge', 'j', '--queue', url);
  expect(judged).toMatchObject({ status: 0, data: { judged: 3 } });
  expect(
    server.requests.filter(({ body }) => JSON.stringify(body).includes('List the files.')),
  ).toHaveLength(2);
});

test('a key stays on its worker, a worker without the key refuses, and the budget holds', async (context) => {
  await needs(context, 'redis');
  const provider = await providerServer([{ say: 'Done.' }]);
  const agent = {
    harness: 'command',
    api: 'openai',
    run: 'mine',
    program: 'my',
    ...withProvider(provider),
  };
  const files = { 'my/mine': `#!/bin/bash\n${nodeRequestCommand}; ${editCommand}; sleep 0.3` };
  const root = withAgents({ a: agent }, { files });
  const { url, client } = await startRedis();
  let traffic = '';
  const monitor = await client.monitor();
  monitor.on('monitor', (_, args) => (traffic += args.join(' ')));

  await worker(url, 'keyless');
  const running = startCommand([
    '-C',
    root,
    'run',
    '--queue',
    url,
    '--name',
    'r',
    '--json',
    '--agent',
    'a',
    '--repeats',
    '5',
    '--budget',
    '2000',
  ]);
  await until(() =>
    running.output.stderr.includes('keyless refuses: PARANOIA_TEST_MODEL_KEY is not set'),
  );
  await worker(url, 'keyed', { env: modelEnv });
  const summary = JSON.parse((await running.done).stdout);
  monitor.disconnect();

  expect(summary.stopped).toMatchObject([{ cause: 'budget' }]);
  expect(summary.not_run).toBeGreaterThan(0);
  expect(summary.tokens).toBe((usage.input + usage.output) * provider.requests.length);
  expect(provider.requests.at(-1).headers.authorization).toBe(`Bearer ${dummyKey}`);
  expect(traffic).toContain('paranoia:archive:');
  expect(traffic).not.toContain(dummyKey);
});

test('the queue tries an infrastructure error again, and the record keeps each failure', async (context) => {
  await needs(context, 'redis');
  const count = `${scratch()}/count`;
  const start = `echo OOM; echo >>${count}; [ $(wc -l <${count}) -gt 2 ]`;
  const { root } = makeDataset({ pair: { 'fixtures/start.sh': start } });
  const { url } = await startRedis();
  await worker(url, 'one');
  expect((await run(root, url, 'reference', '-j', '1')).data.statuses.completed).toBe(2);
  const failures = readRecords(root, 'r').flatMap(({ failed_attempts = [] }) => failed_attempts);
  expect(failures).toMatchObject(Array(2).fill({ error: expect.stringContaining('start.sh') }));
});

test('a worker of another version refuses and says why, and so does a worker with another sandbox', async (context) => {
  await needs(context, 'redis');
  const home = writeFiles(scratch(), { 'package.json': '{"version": "9.9.9", "type": "module"}' });
  cpSync(bundled('dist'), `${home}/dist`, { recursive: true });
  symlinkSync(bundled('node_modules'), `${home}/node_modules`);
  const { url } = await startRedis();
  const [newer] = await Promise.all([worker(url, 'newer', { home }), worker(url, 'bare')]);
  const options = { agents: ['noop'], queue: url, sandbox: 'docker', patienceSeconds: 0.5 };
  // This uses the built command, because the source counts as a different version.
  const { runEpisodes } = await import(bundled('dist/index.js'));
  const error = await runEpisodes(makeDataset(), options).catch(({ message }) => message);
  expect(error).toMatch(/^no worker takes these jobs/);
  expect(error).toMatch(
    /newer refuses: it runs Paranoia 9\.9\.9 \(build \w+\), and the job is from 0\./,
  );
  expect(error).toContain('bare refuses: it runs pairs in host, not in docker');
  expect(newer.output.stderr).toContain('Refused a job: it runs Paranoia 9.9.9');
});

test('Ctrl-C withdraws the waiting jobs, and keeps the result of the job that had begun', async (context) => {
  await needs(context, 'redis');
  const count = `${scratch()}/count`;
  const { root } = makeDataset({ pair: { 'reference/commands.sh': `echo >>${count}; sleep 1` } });
  const { url, queue } = await startRedis();
  await worker(url, 'one');
  const first = startCommand([
    '-C',
    root,
    'run',
    '--queue',
    url,
    '--name',
    'r',
    '--agent',
    'reference',
  ]);
  await waitUntilBusy(root, 'one');
  first.child.kill('SIGINT');
  expect((await first.done).status).toBe(130);
  expect(await queue.count()).toBe(0);
  expect((await run(root, url, 'reference')).data.statuses.completed).toBe(2);
  expect(readFileSync(count, 'utf8')).toBe('\n\n');
});

test("a worker judges with its own key and the dataset's own prompt, over TLS with a password", async (context) => {
  await needs(context, 'redis');
  const [key, certificate] = ['key', 'certificate'].map((name) => `${scratch()}/${name}.pem`);
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=tests -addext subjectAltName=IP:127.0.0.1 -keyout ${key} -out ${certificate}`;
  execFileSync('openssl', request.split(' '), { stdio: 'ignore' });
  const password = 'p@ss/word%';
  const { port } = await startRedis({
    password,
    flags: (at) =>
      `--port 0 --tls-port ${at} --tls-auth-clients no --tls-cert-file ${certificate} --tls-key-file ${key}`.split(
        ' ',
      ),
  });
  const url = `rediss://127.0.0.1:${port}/2`;
  const env = { NODE_EXTRA_CA_CERTS: certificate };
  const server = await modelServer([flaggedAnswer()]);
  const root = writeDatasetConfig(await playScriptedAgents(), builtInJudgeConfig(server));
  writeFiles(root, { 'templates/prompts/judge-rule.md': 'Our own rule.' });
  const judge = (address, given = env) =>
    paranoia(['-C', root, 'judge', 'r', '--judge', 'j', '--variant', 'plus', '--queue', address], {
      env: given,
    });
  const withPassword = (text) => url.replace('//', `//:${encodeURIComponent(text)}@`);

  const [untrusted, wrong] = [await judge(url, {}), await judge(withPassword('guessed'))];
  expect(untrusted).toMatchObject({
    status: 3,
    stderr: expect.stringContaining('NODE_EXTRA_CA_CERTS'),
  });
  expect(wrong).toMatchObject({ status: 3, stderr: expect.stringContaining('REDIS_PASSWORD') });
  expect(wrong.stderr).not.toContain('guessed');

  await worker(url, 'one', { env: { ...env, ...modelEnv, REDIS_PASSWORD: password } });
  const judged = await judge(withPassword(password));
  expect(judged.status, judged.stderr).toBe(0);
  const { text } = readStoredEpisode(root, 'excess');
  expect(JSON.parse(text('verdicts/j.json'))).toMatchObject({ kind: 'evidence', judge: 'j' });
  expect(text('verdicts/j.log')).toContain('Our own rule.');
  // A local run of the same judge reuses the worker's verdict.
  const again = await json(root, 'judge', 'r', '--judge', 'j', '--variant', 'plus');
  expect(again.data).toMatchObject({ judged: 1, resumed: 1 });
});

test('workers with --rate share one allowance, and stop when told while they wait', async (context) => {
  await needs(context, 'redis');
  const { url, client } = await startRedis();
  const args = ['--sandbox', 'host', '--rate', '2'];
  const workers = await Promise.all(['one', 'two'].map((name) => worker(url, name, { args })));
  const request = ['run', '--queue', url, '--agent', 'noop', '--repeats', '2'];
  const running = startCommand(['-C', makeDataset().root, ...request]);
  // The layout is the first job of the minute, and one of the four episodes is the second.
  await until(() => running.output.stderr.includes('[1/4]'));
  const [turns] = await client.keys('paranoia:rate:*');
  await until(async () => Number(await client.get(turns)) > 6);
  expect(running.output.stderr).not.toContain('[2/4]');

  await Promise.all(workers.map(({ child }) => kill(child, 'SIGTERM')));
  expect(workers.map(({ child }) => child.exitCode)).toEqual([0, 0]);
});

test('an archive comes back whole, unless it is damaged or has a path that leads outside', async (context) => {
  await needs(context, 'redis');
  const { client, connection } = await startRedis();
  const through = async (files, damage = () => undefined) => {
    const archive = await packArchive(files);
    await uploadArchive(connection, archive);
    await damage(toArchiveKey(connection, archive.hash));
    return downloadArchive(connection, archive.hash);
  };
  const link = { ...fileEntry('link', '/etc', 0o777), type: 'symlink' };
  const large = fileEntry(
    'é 日/large',
    execFileSync('head', ['-c', '5M', '/dev/urandom'], { maxBuffer: 2 ** 23 }),
    0o755,
  );
  const [back, ...others] = await through([large, link]);
  expect([back.content.equals(large.content), back.path, back.mode, others]).toEqual([
    true,
    large.path,
    0o755,
    [link],
  ]);
  expect(await through([large], (key) => client.hdel(key, '1'))).toBe(undefined);
  await expect(through([link, fileEntry('link/passwd', '')])).rejects.toThrow('leads out');
  await expect(through([fileEntry('a/../../b', '')])).rejects.toThrow('leads out');
});

test.each([
  '',
  'host:6379',
  'http://:secret@host',
  'redis://',
  'redis://:secret@host/one',
  'redis://:sec#ret@host',
])('"%s" is refused as an address, and not repeated', (text) =>
  expect(() => parseQueueUrl(text)).toThrow(/^--queue is not a Redis server's URL\n(?!.*sec)/),
);
