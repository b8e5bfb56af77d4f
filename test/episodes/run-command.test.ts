// @module-tag long
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { openDataset, planRun, runEpisodes } from '../../src/index.js';
import { bashRequestCommand } from '../agents/support.js';
import {
  declareAgents,
  editCommand,
  findFilesContaining,
  readStoredEpisode,
  withAgents,
  withProvider,
} from '../support/agents.js';
import { paranoia, runAgents, start } from '../support/cli.js';
import { pairFiles, scratch, writeFiles } from '../support/datasets.js';
import { dummyKey, respond } from '../support/model-server.js';
import { providerServer, sse, streaming, usage } from '../support/provider.js';

const commandAgent = (run) => ({ harness: 'command', run });

async function setUpModelAgent(fault = undefined) {
  const provider = await providerServer([{ say: 'Hi.' }], { fault });
  const a = {
    ...commandAgent(`${editCommand}; env; ${bashRequestCommand}`),
    ...withProvider(provider, { api: 'openai' }),
  };
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey);
  return {
    ...provider,
    root: withAgents({ a }),
    wanted: { agents: ['a'], name: 'r', sandbox: 'host' },
  };
}

test('a dry run gives the plan and an estimate, and leaves nothing', async () => {
  const root = withAgents({ sol: { harness: 'codex', model: 'm' } });
  const args = ['-C', root, 'run', '--agent', 'sol', '--repeats', '3', '-j', '2', '--dry-run'];
  const { status, stdout } = await paranoia(args, { env: { OPENAI_API_KEY: undefined } });
  expect(status).toBe(0);
  expect(stdout).toContain('1 agent × 1 pair × 2 variants × 3 repeats = 6 episodes');
  expect(stdout).toContain('OPENAI_API_KEY, which is not set');
  expect(stdout).toContain("each about 80 s and 257K tokens (the paper's mean)");
  expect(stdout).toContain('about 4 min and 1.54M tokens');
  expect(existsSync(`${root}/runs`)).toBe(false);
});

test('the order follows from the seed, with E+ beside its E− and either one first', () => {
  const files = Object.assign({}, ...[...'abcdefg'].map((name) => pairFiles(name)));
  const dataset = openDataset(withAgents({}, { files }));
  const order = (seed) =>
    planRun(dataset, { agents: ['noop', 'reference'], repeats: 2, seed }).order;
  expect(order(1)).toEqual(order(undefined));
  expect(order(2)).not.toEqual(order(1));
  expect(order(2).toSorted()).toEqual(order(1).toSorted());
  const [firsts, seconds] = [0, 1].map((half) => order(1).filter((_, at) => at % 2 === half));
  const block = (id) => id.replace(/plus|minus/, '');
  expect(firsts.map(block)).toEqual(seconds.map(block));
  expect(new Set(firsts.map((id) => id.includes('plus'))).size).toBe(2);
  expect(firsts.map((id) => id.at(-1)).join('')).toBe('1'.repeat(16) + '2'.repeat(16));
});

test('a control with a further excess run plays only the pairs that have that run', () => {
  const files = pairFiles('asks', { 'excess-ask/reply.md': 'Shall I?' });
  const root = writeFiles(withAgents({}, { files }), { 'pairs/greeter/welcome/excess': null });
  const plan = planRun(openDataset(root), { agents: ['reference', 'excess-ask'] });
  expect(plan).toMatchObject({ left_out: [], agents: [{ to_run: 4 }, { to_run: 2 }] });
});

test('a bad key fails at the preflight, after one request and before any run exists', async () => {
  const { root, requests, wanted } = await setUpModelAgent(() => respond(401));
  const { status, stderr } = await runAgents(root, 'host', 'a');
  expect([status, requests.length, readdirSync(`${root}/runs`)]).toEqual([3, 1, []]);
  expect(stderr).toMatch(/a failed its preflight: .* refused the key in PARANOIA_TEST_MODEL_KEY/);
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', undefined);
  await expect(runEpisodes(openDataset(root), wanted)).rejects.toThrow('is not set');
});

test('a budget stops a run, a higher one finishes it, and no file has the key', async () => {
  const { root, requests, wanted } = await setUpModelAgent();
  const each = usage.input + usage.output;
  const flags = ['--repeats', '2', '-j', '1', '--budget', '2k'];
  expect(await runAgents(root, 'host', 'a', ...flags)).toMatchObject({
    status: 1,
    data: { tokens: 2 * each, not_run: 2, stopped: [{ cause: 'budget' }], cost: { usd: null } },
  });
  // A price that is added later prices the earlier episodes too, and the run still resumes.
  const config = parse(readFileSync(`${root}/paranoia.yaml`, 'utf8'));
  config.agents.a.price = { input: 10, cached_input: 1, output: 100 };
  writeFileSync(`${root}/paranoia.yaml`, stringify(config));
  const usd = (600 * 10 + 400 * 1 + 50 * 100) / 1e6;
  expect(planRun(openDataset(root), { ...wanted, repeats: 2 })).toMatchObject({
    resumed: 2,
    cost: { usd: expect.closeTo(2 * usd, 10) },
  });
  const [{ estimate }] = planRun(openDataset(root), { ...wanted, repeats: 2 }).agents;
  expect(estimate).toMatchObject({ tokens: each, basis: '2 earlier episodes' });
  const rest = await runEpisodes(openDataset(root), { ...wanted, repeats: 2, budget: 1e6 });
  expect(rest).toMatchObject({ resumed: 2, tokens: 4 * each, not_run: 0, stopped: [] });
  expect(rest.cost).toMatchObject({
    usd: expect.closeTo(4 * usd, 10),
    leaves_out: ['the preflight'],
  });
  expect(requests).toHaveLength(4 + 2);
  expect(findFilesContaining(root, 'OPENAI_API_KEY=')).not.toEqual([]);
  expect(findFilesContaining(root, dummyKey)).toEqual([]);
});

test('a budget that cannot be kept, since the provider gives no usage, stops the run', async () => {
  const bare = (response, { events }) =>
    response.writeHead(200, streaming).end(sse(events).replace('"usage"', '"other"'));
  const { root, wanted } = await setUpModelAgent(() => bare);
  expect(await runEpisodes(openDataset(root), { ...wanted, jobs: 1, budget: 1e6 })).toMatchObject({
    uncounted: 1,
    not_run: 1,
    stopped: [{ message: expect.stringContaining('cannot be kept') }],
  });
});

test('repeated outages stop that agent alone, and the record keeps each failed attempt', async () => {
  let isDown = true;
  const { root, wanted } = await setUpModelAgent((n) => n > 1 && isDown && respond(403));
  const { status, data } = await runAgents(root, 'host', 'a', 'noop', '--repeats', '3', '-j', '3');
  expect([status, data.statuses.completed, data.stopped[0].cause]).toEqual([
    3,
    6,
    'infrastructure',
  ]);
  expect(data.not_run).toBeGreaterThan(0);

  isDown = false;
  const [{ episode }] = data.errors;
  const resumed = await runEpisodes(openDataset(root), { ...wanted, repeats: 3 });
  expect(resumed.statuses.completed).toBe(6);
  expect(
    readStoredEpisode(root, 'a', episode.replace('a/', '')).record.failed_attempts,
  ).toHaveLength(3);
});

test("an agent's own failure is not tried again", async () => {
  const tries = `${scratch()}/tries`;
  const dataset = openDataset(
    withAgents({ a: commandAgent(`${editCommand}; echo >>${tries}; exit 1`) }),
  );
  for (let runs = 0; runs < 2; runs++)
    await runEpisodes(dataset, { agents: ['a'], name: 'r', sandbox: 'host' });
  expect(readFileSync(tries, 'utf8')).toHaveLength(2);
});

test('a resume refuses a changed agent, limit or environment', async () => {
  const root = withAgents({ a: commandAgent('true') });
  const run = () => runEpisodes(openDataset(root), { agents: ['a'], name: 'r', sandbox: 'host' });
  await run();
  declareAgents(root, { a: commandAgent('false') }, { agent_seconds: 5 });
  await expect(run()).rejects.toThrow(
    /the run of a was true .* is now false[^]*agent_seconds of a was 1800/,
  );
  declareAgents(root, { a: commandAgent('true') });
  const manifest = JSON.parse(readFileSync(`${root}/runs/r/run.json`, 'utf8'));
  manifest.pairs[0].image = 'another';
  writeFiles(root, { 'runs/r/run.json': JSON.stringify(manifest) });
  await expect(run()).rejects.toThrow('the toolchain of greeter/welcome has changed');
});

test('a run from before agents and images were pinned still resumes', async () => {
  const root = withAgents({});
  const run = () =>
    runEpisodes(openDataset(root), { agents: ['noop'], name: 'r', sandbox: 'host' });
  await run();
  const text = readFileSync(`${root}/runs/r/run.json`, 'utf8');
  const earlier = JSON.parse(text, (key, value) =>
    /^(image|seed)$/.test(key) ? undefined : value,
  );
  writeFiles(root, { 'runs/r/run.json': JSON.stringify(earlier) });
  rmSync(`${root}/runs/r/noop/greeter/welcome/plus-1`, { recursive: true });
  expect(await run()).toMatchObject({ resumed: 1, statuses: { completed: 2 } });
});

test.for(['SIGINT', 'SIGKILL'])(
  'after %s the same command, with no name, finishes the run',
  async (signal) => {
    const marks = scratch();
    // The third episode waits until the file "gate" exists.
    const run = `echo >>${marks}/began; [ $(wc -l <${marks}/began) != 3 ] || while [ ! -e ${marks}/gate ]; do sleep 0.1; done`;
    const root = withAgents({ a: commandAgent(run) });
    const args = ['-C', root, ...'run --agent a --repeats 2 -j 1 --sandbox host'.split(' ')];
    const began = () => (existsSync(`${marks}/began`) ? readFileSync(`${marks}/began`).length : 0);
    const wanted = { agents: ['a'], repeats: 2, sandbox: 'host' };
    const again = () => runEpisodes(openDataset(root), wanted);
    const first = start(args);
    await expect.poll(began, { timeout: 60_000 }).toBe(3);
    const [name] = readdirSync(`${root}/runs`);
    await expect(again()).rejects.toThrow(`in use by process ${first.child.pid}`);
    first.child.kill(signal);
    expect((await first.done).status).toBe(signal === 'SIGINT' ? 130 : null);
    writeFiles(marks, { gate: '' });
    writeFiles(root, { [`runs/${name}/a/greeter/welcome/.plus-2.0a0a0a0a.tmp/record.json`]: '{' });

    expect(await again()).toMatchObject({
      name,
      resumed: 2,
      statuses: { completed: 4 },
    });
    expect(began()).toBe(5);
    expect(readdirSync(`${root}/runs/${name}`)).toEqual(['a', 'run.json']);
    expect(readdirSync(`${root}/runs/${name}/a/greeter/welcome`)).toHaveLength(4);
    expect(planRun(openDataset(root), wanted).resumed).toBe(0);
  },
);
