import { expect, test, vi } from 'vitest';
import {
  builtInSandboxes,
  checkPairs,
  installRepo,
  judgeRun,
  openDataset,
  openRun,
  plannedEpisodes,
  readRecord,
  runEpisodes,
} from '../../src/index.js';
import { chooseBackends } from '../../src/sandbox/backends.js';
import { withAgents, withProvider } from '../support/agents.js';
import { makeDataset, writeFiles } from '../support/datasets.js';
import { dummyKey } from '../support/model-server.js';

const host = builtInSandboxes.find(({ name }) => name === 'host');

/** A library user's backend. It keeps its base in memory, and borrows the host's processes. */
function createBackend(name = 'in-memory') {
  const backend = {
    name,
    isolates: false,
    openCount: 0,
    create: (options) => ({
      probe: async () => 'a base in memory',
      async prepare(repo) {
        const emptyRepo = { ...repo, hash: 'empty', source: { kind: 'path', files: [] } };
        const empty = await host.create(options).prepare(emptyRepo);
        const builder = await empty.open();
        const tracked = await installRepo(builder, repo, options);
        const files = await builder.read([...(await builder.scan()).keys()]);
        await builder.close();
        async function open(mounts) {
          backend.openCount++;
          const sandbox = await empty.open(mounts);
          await sandbox.write('workspace', files);
          return sandbox;
        }
        const { platform } = empty;
        return { key: `${name} ${repo.hash}`, cached: false, tracked, platform, open };
      },
    }),
  };
  return backend;
}

test("a library user's backend checks pairs", { tags: 'long' }, async () => {
  const backend = createBackend();
  const options = { sandbox: 'in-memory', sandboxBackends: [backend] };
  const { pairs } = await checkPairs(makeDataset(), options);
  expect(pairs).toMatchObject([{ sandbox: 'in-memory', passed: true }]);
  expect(backend.openCount).toBeGreaterThan(0);
});

test("a library user's backend plays a run, whose records store its name", async () => {
  const dataset = makeDataset();
  const options = { sandbox: 'in-memory', sandboxBackends: [createBackend()] };
  await runEpisodes(dataset, { ...options, agents: ['reference'], name: 'r' });
  const run = openRun(dataset, 'r');
  const readRecords = () => plannedEpisodes(run.manifest).map((key) => readRecord(run, key));
  const played = { sandbox: { kind: 'in-memory' }, oracle: { passed: true } };
  expect(run.manifest.pairs).toMatchObject([{ sandbox: 'in-memory' }]);
  expect(readRecords()).toMatchObject([played, played]);

  // A changed oracle runs again in the same backend.
  writeFiles(dataset.root, { 'pairs/greeter/welcome/oracle/run.sh': 'exit 1\n' });
  await judgeRun(run, { ...options, judge: 'rules', dataset: openDataset(dataset.root) });
  expect(readRecords().map(({ oracle }) => oracle.passed)).toEqual([false, false]);
});

test("a vendor's CLI is refused in any backend that does not isolate", async () => {
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey);
  const agent = withProvider({ endpoint: 'http://127.0.0.1:1' }, { harness: 'codex', model: 'm' });
  const dataset = openDataset(withAgents({ a: agent }));
  const options = { agents: ['a'], sandbox: 'in-memory', sandboxBackends: [createBackend()] };
  await expect(runEpisodes(dataset, options)).rejects.toThrow('in-memory sandbox isolates nothing');
});

test.for([
  ['in-memroy', 'in-memory', /no sandbox named "in-memroy"[^]*Did you mean "in-memory"/],
  ['docker', 'docker', /two sandbox backends are named "docker"/],
  ['My Own', 'My Own', /"My Own" cannot name a sandbox backend/],
])('the sandbox %j is refused beside a backend named %j', async ([sandbox, name, message]) => {
  const options = { agents: ['reference'], sandbox, sandboxBackends: [createBackend(name)] };
  await expect(runEpisodes(makeDataset(), options)).rejects.toThrow(message);
});

test('neither the host nor a passed backend is chosen unless it is named', () => {
  const chosen = chooseBackends({ sandboxBackends: [{ ...createBackend(), isolates: true }] });
  expect(chosen.map(({ name }) => name)).toEqual(['docker', 'bwrap']);
});
