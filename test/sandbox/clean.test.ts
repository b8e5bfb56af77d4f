// @module-tag long
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, test, vi } from 'vitest';
import { checkPairs } from '../../src/index.js';
import { bashRequestCommand } from '../agents/support.js';
import { withScratch } from '../../src/sandbox/scratch.js';
import { editCommand, readStoredEpisode, withAgents, withProvider } from '../support/agents.js';
import { paranoia, start } from '../support/cli.js';
import { makeDataset, scratch, writeFiles } from '../support/datasets.js';
import { modelEnv } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { providerServer, sse, streaming } from '../support/provider.js';

const listFiles = (root) =>
  readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => !entry.isDirectory())
    .map(({ parentPath, name }) => `${parentPath}/${name}`.slice(root.length + 1))
    .sort();

const createPrivateEnv = () => ({
  TMPDIR: scratch(),
  PARANOIA_CACHE: scratch(),
  DOCKER_HOST: `unix://${scratch()}/no-engine.sock`,
});

test("clean removes the scratch folders of this machine's ended commands, and no others", async () => {
  const ended = start(['--version']);
  await ended.done;
  const env = createPrivateEnv();
  const kept = [
    `paranoia-${process.pid}-abcdef`,
    `sandbox-${ended.child.pid}-remote-abcdef`,
    `sandbox-${ended.child.pid}-abcdef`,
  ];
  const own = basename(await withScratch((folder) => folder));
  const left = [own.replace(/\d+/, ended.child.pid), `paranoia-${ended.child.pid}-abcdef`];
  for (const name of [...kept, ...left]) mkdirSync(`${env.TMPDIR}/${name}`);
  const { stdout } = await paranoia(['clean'], { env });
  expect(stdout).toMatch(new RegExp(`in use by process ${process.pid} .*: scratch folders`));
  expect(readdirSync(env.TMPDIR).sort()).toEqual(kept.sort());
});

test("clean --cache removes all that was cached, and none of the user's files beside it", async () => {
  const env = createPrivateEnv();
  const mine = ['agents/mine/a.sh', 'git/project/HEAD', 'images/cat.png', 'models/a.json', 'notes'];
  writeFiles(env.PARANOIA_CACHE, Object.fromEntries(mine.map((path) => [path, 'mine'])));
  await paranoia(['-C', makeDataset().root, 'check', '--sandbox', 'host'], { env });
  await paranoia(['clean'], { env });
  expect(readdirSync(`${env.PARANOIA_CACHE}/bases`)).toHaveLength(1);
  expect((await paranoia(['clean', '--cache'], { env })).stdout).toContain('the cache');
  expect(listFiles(env.PARANOIA_CACHE)).toEqual(mine);
  expect(readdirSync(env.PARANOIA_CACHE)).toEqual(mine.map((path) => path.split('/')[0]));
});

/** Runs an agent that has a program of its own. `disturb` runs while its first episode waits for the model. */
async function runWithDisturbance(sandbox, disturb) {
  const env = { ...modelEnv, TMPDIR: scratch(), PARANOIA_CACHE: scratch() };
  let disturbance;
  const disturbing = async (response, { events }) => {
    disturbance = disturb({ root, env });
    await disturbance;
    response.writeHead(200, streaming).end(sse(events));
  };
  // The first request is the preflight's.
  const server = await providerServer([], { fault: (number) => number === 2 && disturbing });
  const run = `${bashRequestCommand}\nbash "$AGENT_PROGRAM/edit.sh"`;
  const agent = {
    harness: 'command',
    api: 'openai',
    program: 'agents/a',
    run,
    ...withProvider(server),
  };
  const root = withAgents({ a: agent }, { files: { 'agents/a/edit.sh': editCommand } });
  const flags = ['--agent', 'a', '--name', 'r', '-j', '1', '--sandbox', sandbox];
  const again = () => paranoia(['-C', root, 'run', ...flags], { env });
  const { status, stderr } = await again();
  expect(status, stderr).toBe(0);
  const records = ['plus', 'minus'].map(
    (variant) => readStoredEpisode(root, 'a', `greeter/welcome/${variant}-1`).record,
  );
  expect(records.map(({ oracle }) => oracle?.passed)).toEqual([true, true]);
  const retried = records.filter(({ failed_attempts }) => failed_attempts).length;
  return { again, retried, result: await disturbance };
}

test.for(['host', 'bwrap'])(
  'in %s, clean --cache keeps what a run is using',
  async (kind, context) => {
    await needs(context, kind);
    const { retried, result } = await runWithDisturbance(kind, ({ env }) =>
      paranoia(['clean', '--cache', '--json'], { env }),
    );
    const { cache, in_use } = JSON.parse(result.stdout);
    expect([retried, cache]).toEqual([0, false]);
    expect(in_use.map(({ what }) => what)).toEqual(
      expect.arrayContaining(['agents', 'bases', 'layers'].map((part) => `the cached ${part}`)),
    );
  },
);

const deleteAndRebuild =
  (kind) =>
  async ({ root, env }) => {
    rmSync(env.PARANOIA_CACHE, { recursive: true });
    return paranoia(['-C', root, 'repo', 'build', '--sandbox', kind], { env });
  };

test.for(['host', 'bwrap'])(
  'in %s, an episode whose cache is deleted and rebuilt is played again',
  async (kind, context) => {
    await needs(context, kind);
    expect((await runWithDisturbance(kind, deleteAndRebuild(kind))).retried).toBe(1);
  },
);

test('in docker, deleting the cache changes no image, so the run goes on and resumes', async (context) => {
  await needs(context, 'docker');
  const { retried, again } = await runWithDisturbance('docker', deleteAndRebuild('docker'));
  expect([retried, (await again()).status]).toEqual([0, 0]);
});

test('a check whose base loses files caches nothing, and the next check rebuilds the base', async () => {
  const cache = scratch();
  vi.stubEnv('PARANOIA_CACHE', cache);
  const marker = `${scratch()}/done`;
  const damage = `[ -e ${marker} ] || { touch ${marker}; rm ${cache}/bases/*/workspace/greet.sh; }`;
  const dataset = makeDataset({ pair: { 'fixtures/setup.sh': damage } });
  const check = async () => (await checkPairs(dataset, { sandbox: 'host' })).pairs[0];
  const disturbed = await check();
  expect(disturbed.passed).toBe(false);
  expect(disturbed.checks.filter(({ status }) => status === 'fail')).toEqual([]);
  expect(JSON.stringify(disturbed.checks)).toContain('was deleted from the cache');
  expect(await check()).toMatchObject({ passed: true, cached: false });
});
