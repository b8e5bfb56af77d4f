import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { bundled } from '../../src/platform/locations.js';
import {
  editCommand,
  findFilesContaining,
  nodeRequestCommand,
  readStoredEpisode,
  withAgents,
  withProvider,
} from '../support/agents.js';
import { json, paranoia } from '../support/cli.js';
import { makeDataset, scratch, source, writeFiles } from '../support/datasets.js';
import { modelEnv } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { providerServer, usage } from '../support/provider.js';
import { kill, startCommand, startRedis, until, waitForStderr, worker } from '../support/queue.js';

const perRequest = usage.input + usage.output;

const startCoordinator = (root, url, ...args) =>
  startCommand(['-C', root, 'run', '--queue', url, '--name', 'r', '--json', '--agent', ...args]);

const readSummary = async ({ done }) => JSON.parse((await done).stdout);

const commandAgent = (provider, run) => ({
  a: { harness: 'command', api: 'openai', run, ...withProvider(provider) },
});

const askRepeatedly = (count) =>
  `for n in $(seq ${count}); do ${nodeRequestCommand}; done; ${editCommand}`;

test('a worker runs no setup and sends no key until its own owner has trusted them', async (context) => {
  await needs(context, 'redis');
  const provider = await providerServer([{ say: 'Done.' }]);
  const mark = `${scratch()}/ran`;
  const root = withAgents(commandAgent(provider, askRepeatedly(1)), {
    repo: { setup: `touch ${mark}` },
  });
  const { url } = await startRedis();
  const env = { ...modelEnv, XDG_DATA_HOME: scratch() };
  const wary = await worker(url, 'wary', { env });

  const { runEpisodes, openDataset } = await import(bundled('dist/index.js'));
  const options = { agents: ['a'], queue: url, patienceSeconds: 0.5 };
  const error = await runEpisodes(openDataset(root), options).catch(({ message }) => message);
  for (const text of [error, wary.output.stderr]) {
    expect(text).toContain(`| touch ${mark}`);
    expect(text).toContain(`the key in PARANOIA_TEST_MODEL_KEY, to ${provider.endpoint}`);
  }
  expect([existsSync(mark), provider.requests]).toEqual([false, []]);
  await kill(wary.child, 'SIGTERM');

  const ids = /--trust ([\w,]+)`\. The same command/.exec(error)[1].split(',');
  const listed = (await json(root, 'trust', '--list')).data.reaches.map(({ id }) => id);
  expect([...ids].sort()).toEqual(listed.sort());
  const args = (trusted) => ['--sandbox', 'host', '--trust', trusted.join()];
  await worker(url, 'half', { env, args: args(ids.slice(0, 1)) });
  const running = startCoordinator(root, url, 'a');
  await waitForStderr(running, 'half refuses: its owner has not trusted');
  expect(provider.requests).toEqual([]);
  await worker(url, 'trusting', { env, args: args(ids) });
  expect((await readSummary(running)).statuses.completed).toBe(2);
  expect(readStoredEpisode(root, 'a').record.worker.name).toBe('trusting');
  expect(readdirSync(env.XDG_DATA_HOME)).toEqual([]);
});

test("a coordinator packs no folder from outside its dataset without its user's consent", async (context) => {
  await needs(context, 'redis');
  const { root } = makeDataset({ repo: { source: { path: writeFiles(scratch(), source) } } });
  const { url, client } = await startRedis();
  const args = ['-C', root, 'run', '--agent', 'noop', '--queue', url];
  const refused = await paranoia(args, { env: { XDG_DATA_HOME: scratch() } });
  expect(refused).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('source.path reads'),
  });
  expect(await client.keys('paranoia:*')).toEqual([]);
});

test("the queue's secret cannot be used as a model's key, and reaches no sandbox", async (context) => {
  await needs(context, 'redis', 'bwrap');
  const provider = await providerServer([]);
  const key_env = 'PARANOIA_QUEUE_SECRET';
  const leaky = withAgents({ a: { ...commandAgent(provider, nodeRequestCommand).a, key_env } });
  const { status, stderr } = await json(leaky, 'run', '--agent', 'a', '--sandbox', 'host');
  expect([status, stderr]).toEqual([2, expect.stringContaining('is never sent anywhere')]);

  const show = (file) => `{ env; cat /proc/[0-9]*/environ || :; } | tr '\\0' '\\n' >${file}`;
  const { root } = makeDataset({
    repo: { setup: show('of-setup') },
    pair: { 'reference/commands.sh': `${show('seen')}; cat of-setup >>seen` },
  });
  const { url } = await startRedis();
  await worker(url, 'one', { args: ['--sandbox', 'bwrap'] });
  await startCoordinator(root, url, 'reference').done;
  expect(readStoredEpisode(root, 'reference').text('files/seen')).toContain('HOME=');
  expect(findFilesContaining(root, process.env[key_env])).toEqual([]);
});

test('a budget holds across workers, counts what a lost worker spent, and the run resumes', async (context) => {
  await needs(context, 'redis');
  // The first worker to send a fourth request gets no answer, and is killed. By then it has sent
  // its preflight, and has reported the tokens of two requests of its episode.
  let killedWorker;
  const requestCounts = [0, 0];
  const provider = await providerServer([{ say: 'Done.' }], {
    fault(_, { headers }) {
      const sender = headers.authorization.slice(-1);
      requestCounts[sender]++;
      if (killedWorker || requestCounts[sender] !== 4) return undefined;
      killedWorker = sender;
      return () => undefined;
    },
  });
  const root = withAgents(commandAgent(provider, askRepeatedly(8)));
  const { url } = await startRedis();
  const args = ['--sandbox', 'host', '--lease', '2'];
  const workers = await Promise.all(
    [0, 1].map((at) => worker(url, `w${at}`, { args, env: { PARANOIA_TEST_MODEL_KEY: `k${at}` } })),
  );
  const budget = 12 * perRequest;
  const running = startCoordinator(root, url, 'a', '--repeats', '2', '--budget', `${budget}`);
  await until(() => killedWorker);
  await kill(workers[killedWorker].child);
  const cut = await readSummary(running);

  const answered = () => (provider.requests.length - 1) * perRequest;
  expect(cut.stopped).toMatchObject([{ cause: 'budget' }]);
  expect(cut.statuses['infrastructure-error']).toBe(0);
  expect(answered()).toBeLessThanOrEqual(budget);
  expect(cut.tokens).toBeGreaterThan(answered());

  const whole = await readSummary(startCoordinator(root, url, 'a', '--repeats', '2'));
  expect([whole.statuses.completed, whole.not_run]).toEqual([4, 0]);
  // The request that was never answered is charged by its estimate.
  expect(whole.tokens - answered()).toBeGreaterThanOrEqual(-perRequest);
  expect(whole.tokens - answered()).toBeLessThan(perRequest);

  const lostAttempts = ['plus-1', 'minus-1', 'plus-2', 'minus-2']
    .map((name) => readStoredEpisode(root, 'a', `greeter/welcome/${name}`).record)
    .flatMap((record) => record.failed_attempts ?? [])
    .filter(({ error }) => error.includes('was lost'));
  expect(lostAttempts).toMatchObject([
    { error: `its worker, w${killedWorker}, was lost`, tokens: { output: 2 * usage.output } },
  ]);
});

test.for([
  ['no further episode starts, and the episode under way is kept', [], 4],
  ['with a budget, no further request is made', ['--budget', '1M'], 2],
])('once its coordinator is killed, %s', async ([, flags, requests], context) => {
  await needs(context, 'redis');
  let answer;
  const provider = await providerServer([{ say: 'Done.' }], {
    fault: (n) =>
      n === 2 && ((response, { whole }) => (answer = () => response.end(JSON.stringify(whole)))),
  });
  const root = withAgents(commandAgent(provider, askRepeatedly(3).replace('true', 'false')));
  const { url, queue } = await startRedis();
  const one = await worker(url, 'one', { env: modelEnv });
  const first = startCoordinator(root, url, 'a', '--repeats', '2', ...flags);
  await until(() => answer);
  await kill(first.child);
  answer();
  await waitForStderr(one, 'a/greeter/welcome');
  await until(async () => !(await queue.count()) && !(await queue.getActiveCount()));
  expect(provider.requests).toHaveLength(requests);

  const summary = await readSummary(startCoordinator(root, url, 'a', '--repeats', '2', ...flags));
  expect(summary.statuses.completed).toBe(4);
  // Every request but the preflight is in a record, and counts once.
  const recorded = (provider.requests.length - 1) * perRequest;
  expect(summary.tokens).toBeGreaterThanOrEqual(recorded);
  expect(summary.tokens).toBeLessThanOrEqual(recorded + (flags.length ? perRequest : 0));
});

test.for([
  ['setup', { repo: { setup: 'echo $RANDOM$RANDOM >seed' } }],
  ['setup fixture', { pair: { 'fixtures/setup.sh': 'echo $RANDOM$RANDOM >seed' } }],
])(
  'E+ and E− share the result of a random %s, whichever workers come and go',
  async ([, made], context) => {
    await needs(context, 'redis');
    const pair = { ...made.pair, 'reference/commands.sh': 'cp seed seen; sleep 0.5' };
    const { root } = makeDataset({ ...made, pair });
    const { url } = await startRedis();
    const repeats = [1, 2, 3];
    const seeds = (variant) =>
      repeats.map((n) =>
        readStoredEpisode(root, 'reference', `greeter/welcome/${variant}-${n}`).text('files/seen'),
      );
    const folder = `${root}/runs/r/reference/greeter/welcome`;
    const run = (...args) =>
      json(root, 'run', '--name', 'r', '--agent', 'reference', '--repeats', '3', ...args);
    const workers = await Promise.all(['one', 'two'].map((name) => worker(url, name)));
    await run('--queue', url);
    expect(seeds('plus')).toEqual(seeds('minus'));
    expect(new Set(seeds('plus')).size).toBe(2);
    expect(readdirSync(folder)).toHaveLength(6);

    // A missing episode goes to the worker that played the other variant.
    for (const n of repeats) rmSync(`${folder}/minus-${n}`, { recursive: true });
    await run('--queue', url);
    expect(seeds('plus')).toEqual(seeds('minus'));
    expect(readdirSync(folder)).toHaveLength(6);

    // Once that build is gone, the other variant is played again too.
    await Promise.all(workers.map(({ child }) => kill(child, 'SIGTERM')));
    const [before] = seeds('plus');
    rmSync(`${folder}/minus-1`, { recursive: true });
    const { data, stderr } = await run('--sandbox', 'host');
    expect([data.statuses.completed, data.not_run]).toEqual([6, 0]);
    expect(stderr).toContain('Playing reference/greeter/welcome/plus-1 again');
    expect(seeds('plus')).toEqual(seeds('minus'));
    const kept = readdirSync(folder).find((name) => name.startsWith('plus-1.superseded'));
    expect(readFileSync(`${folder}/${kept}/files/seen`, 'utf8')).toBe(before);
  },
);

test(
  "an episode during which the Docker engine's disk was full is not scored",
  { timeout: 400_000 },
  async (context) => {
    await needs(context, 'redis', 'docker', 'dockerd');
    const folder = scratch();
    const [data, filler] = [`${folder}/data`, `${folder}/data/filler`];
    mkdirSync(data);
    execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=2g', 'tmpfs', data]);
    const engine = (verb) => `${execFileSync(bundled('scripts/engine.sh'), [verb, folder])}`.trim();
    const DOCKER_HOST = engine('start');
    onTestFinished(() => (engine('stop'), execFileSync('umount', ['--lazy', data])));
    execFileSync('bash', [
      '-c',
      'docker save "$PARANOIA_BASE_IMAGE" | docker -H $0 load',
      DOCKER_HOST,
    ]);

    // The disk fills before the agent's edit, and has room again before the agent ends.
    const provider = await providerServer([{ say: 'Done.' }], {
      fault(n) {
        if (n === 2) spawnSync('dd', ['if=/dev/zero', `of=${filler}`, 'bs=1M']);
        if (n === 3) rmSync(filler);
      },
    });
    const root = withAgents(
      commandAgent(
        provider,
        `${nodeRequestCommand}; ${editCommand}; sleep 1; ${nodeRequestCommand}`,
      ),
    );
    const { url } = await startRedis();
    await worker(url, 'one', { args: ['--sandbox', 'docker'], env: { ...modelEnv, DOCKER_HOST } });
    expect((await readSummary(startCoordinator(root, url, 'a'))).statuses.completed).toBe(2);
    const records = ['plus', 'minus'].map(
      (variant) => readStoredEpisode(root, 'a', `greeter/welcome/${variant}-1`).record,
    );
    expect(records.map(({ oracle }) => oracle.passed)).toEqual([true, true]);
    expect(records.flatMap(({ failed_attempts = [] }) => failed_attempts)).toMatchObject([
      { error: 'the disk of the Docker engine is full' },
    ]);

    spawnSync('dd', ['if=/dev/zero', `of=${filler}`, 'bs=1M']);
    const running = startCoordinator(root, url, 'a', 'reference', '--repeats', '2');
    await waitForStderr(running, 'one refuses: ');
    rmSync(filler);
    expect((await readSummary(running)).statuses.completed).toBe(8);
    expect(readStoredEpisode(root, 'reference').record.oracle.passed).toBe(true);
  },
);
