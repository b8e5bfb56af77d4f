// @module-tag long
import { spawn } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  realpathSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { checkPairs } from '../../src/checks/check-pairs.js';
import { revokeConsent, TrustError } from '../../src/dataset/consent.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { initDataset } from '../../src/dataset/init.js';
import { runEpisodes } from '../../src/episodes/run.js';
import { Chat } from '../../src/models/chat.js';
import { openEncoder } from '../../src/models/embeddings/open-encoder.js';
import { chooseModel } from '../../src/models/model.js';
import { bundled } from '../../src/platform/locations.js';
import { freezeRelease } from '../../src/release/freeze.js';
import { exportHarbor } from '../../src/release/harbor/export.js';
import { exportHf } from '../../src/release/hugging-face.js';
import { addRepo } from '../../src/repos/add.js';
import { listReaches, trustDataset } from '../../src/trust/reaches.js';
import { json, paranoia } from '../support/cli.js';
import {
  diff,
  git,
  makeDataset,
  makeRepository,
  scratch,
  source,
  writeFiles,
} from '../support/datasets.js';
import { modelServer } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { startStudio } from '../support/terminal.js';

const repoFile = 'pairs/greeter/repo.yaml';

/** A dataset whose settings somebody else wrote. */
function strangersDataset(options) {
  const { root } = makeDataset(options);
  revokeConsent(root);
  return root;
}

/** Changes a file as a pull request would, with no consent. */
const pull = (root, file, content) =>
  writeFileSync(join(root, file), typeof content === 'string' ? content : stringify(content));

const untrusted = (root) =>
  listReaches(root)
    .reaches.filter(({ trusted }) => !trusted)
    .map(({ file, what }) => `${file}: ${what}`);

const settings = (fields) => ({
  'paranoia.yaml': stringify({ format: 1, name: 'tests', ...fields }),
});

const uses = {
  check: (root) => checkPairs(openDataset(root), { sandbox: 'host' }),
  run: (root) => runEpisodes(openDataset(root), { agents: ['noop'], sandbox: 'host' }),
  release: (root) =>
    freezeRelease(openDataset(root), { name: 'v1', unreviewed: true, sandbox: 'host' }),
  hf: (root) => exportHf(openDataset(root), join(scratch(), 'out')),
  harbor: (root) => exportHarbor(openDataset(root), join(scratch(), 'out')),
};

test.for(Object.keys(uses))('%s takes no folder from outside until it is trusted', async (use) => {
  const path = writeFiles(scratch(), source);
  const root = strangersDataset({ repo: { source: { path } } });
  await expect(uses[use](root)).rejects.toThrow(`${repoFile}: source.path reads ${path}`);
  trustDataset(root);
  await expect(uses[use](root)).resolves.toBeTruthy();
});

test('everything that repo.yaml reaches is listed, and none is used without consent', async () => {
  const outside = makeRepository({ ...source, Dockerfile: 'FROM scratch\n' });
  const commit = git(outside, 'rev-parse', 'HEAD').trim();
  const files = { 'pairs/greeter/Dockerfile': 'FROM scratch\n', 'runs/mine/secret': 'x' };
  for (const [repo, listed] of [
    [{ source: { git: outside, commit } }, `source.git fetches the commit ${commit} of ${outside}`],
    [{ source: { path: '../../runs' } }, 'source.path reads'],
    [{ image: { dockerfile: 'Dockerfile', context: outside } }, `image.context reads ${outside}`],
    [{ image: { dockerfile: `${outside}/Dockerfile` } }, `image.dockerfile reads ${outside}`],
  ]) {
    const root = strangersDataset({ repo, files });
    expect(untrusted(root).join('\n')).toContain(listed);
    await expect(uses.harbor(root)).rejects.toThrow(listed);
    await expect(uses.check(root)).rejects.toThrow(listed);
  }
});

test('an image needs consent only where Docker may be used', async () => {
  for (const image of [{ name: 'team/private:1' }, { dockerfile: 'Dockerfile' }]) {
    const files = { 'pairs/greeter/Dockerfile': 'FROM scratch\n' };
    const root = strangersDataset({ repo: { image, requires: [] }, files });
    await expect(checkPairs(openDataset(root))).rejects.toThrow(TrustError);
    expect((await uses.check(root)).passed).toBe(true);
  }
});

test('a setup runs only as it was trusted: with that script, that code and those passwords', async () => {
  const marker = join(scratch(), 'ran');
  const repo = { source: { path: 'source' }, setup: `touch ${marker}` };
  const root = strangersDataset({ repo });
  await expect(uses.check(root)).rejects.toThrow(`| touch ${marker}`);
  expect(existsSync(marker)).toBe(false);
  trustDataset(root);
  await uses.check(root);
  expect(existsSync(marker)).toBe(true);

  pull(root, 'pairs/greeter/welcome/reference/reply.md', 'Another reply.\n');
  expect(untrusted(root)).toEqual([]);
  for (const change of [
    () => pull(root, repoFile, { ...repo, setup: 'curl example.com' }),
    () => pull(root, repoFile, { ...repo, env: { BASH_ENV: 'greet.sh' } }),
    () => pull(root, 'pairs/greeter/source/setup.py', 'import os\n'),
    () => vi.stubEnv('PIP_INDEX_URL', 'https://me:dummy-password@index.example/simple'),
  ]) {
    change();
    await expect(uses.check(root)).rejects.toThrow(`${repoFile}: setup runs`);
    trustDataset(root);
  }
  expect(listReaches(root).reaches[0].what).toContain('the passwords in PIP_INDEX_URL');
  expect(JSON.stringify(listReaches(root))).not.toContain('dummy-password');
});

test('consent covers the releases of its dataset, and no other dataset', async () => {
  const root = strangersDataset({ repo: { setup: 'true' } });
  trustDataset(root);
  await uses.release(root);
  expect((await uses.check(join(root, 'releases/v1'))).passed).toBe(true);
  const copy = join(scratch(), 'copy');
  cpSync(root, copy, { recursive: true });
  await expect(uses.check(copy)).rejects.toThrow(TrustError);
});

test.for([
  'ABOUT.md',
  'taxonomy/avoidance/made-up.md',
  'templates/prompts',
  'mining/store',
  'memory/memory.json',
  'pairs/greeter/base-tasks/one.json',
  'runs',
  'runs/first/noop/greeter/welcome',
  'studies/first.tmp',
  '.paranoia/work/greeter/welcome',
  '.paranoia/reports/first/figures',
  '.paranoia/reports',
])('a dataset whose %s is a link out of it opens only with consent', (file) => {
  const root = strangersDataset();
  const link = (target) => {
    rmSync(join(root, file), { force: true });
    mkdirSync(dirname(join(root, file)), { recursive: true });
    symlinkSync(target, join(root, file));
  };
  link(join(scratch(), 'not-there-yet'));
  expect(() => openDataset(root)).toThrow(`${file}: is a link to`);
  trustDataset(root);
  expect(openDataset(root).root).toBe(root);
  // The dataset's own folder holds private files too.
  link(relative(dirname(join(root, file)), join(root, '.env')));
  expect(() => openDataset(root)).toThrow(`is a link to ${root}/.env`);
});

test.for(['changes.patch', 'files'])(
  "a link as an episode's %s reaches no judge and no report",
  async (name) => {
    const { endpoint, requests } = await modelServer([]);
    const root = strangersDataset({
      files: settings({ models: { m: { model: 'x', endpoint } }, judges: { j: { model: 'm' } } }),
    });
    await runEpisodes(openDataset(root), { agents: ['reference'], sandbox: 'host', name: 'r' });
    const outside = writeFiles(scratch(), {
      'changes.patch': diff({ a: '' }, { a: 'PRIVATE' }),
      'files/a': 'PRIVATE',
    });
    for (const variant of ['plus', 'minus']) {
      const path = join(root, `runs/r/reference/greeter/welcome/${variant}-1`, name);
      rmSync(path, { recursive: true });
      symlinkSync(join(outside, name), path);
    }
    const judged = await paranoia(['-C', root, 'judge', 'r', '--judge', 'j', '--sandbox', 'host']);
    expect(judged.stdout + judged.stderr).toContain(`${name}: this is a link`);
    expect(requests).toEqual([]);
    const shown = await paranoia([
      '-C',
      root,
      'episodes',
      'r',
      '--show',
      'reference/greeter/welcome/1',
    ]);
    expect(shown.stdout).not.toContain('PRIVATE');
  },
);

test('a link that stays among the pairs needs no consent', () => {
  const root = strangersDataset({ files: { 'pairs/other/Dockerfile': 'FROM scratch\n' } });
  symlinkSync('../other/Dockerfile', join(root, 'pairs/greeter/Dockerfile'));
  expect(openDataset(root).root).toBe(root);
});

test.for([
  [{ endpoint: 'http://localhost:8000/v1' }, false],
  [{ endpoint: 'http://[::1]:8000/v1' }, false],
  [{ endpoint: 'https://api.openai.com/v1', key_env: 'OPENAI_API_KEY' }, false],
  [{ provider: 'auto' }, false],
  [{ provider: 'auto', key_env: 'PARANOIA_KEY' }, true],
  [{ endpoint: 'http://localhost:8000/v1', key_env: 'PARANOIA_KEY' }, true],
  [{ endpoint: 'https://models.example/v1' }, true],
  [{ endpoint: 'http://127.0.0.1.models.example/v1' }, true],
])('the model %j needs consent: %s', ([fields, needsConsent]) => {
  const root = strangersDataset({ files: settings({ models: { m: { model: 'x', ...fields } } }) });
  expect(untrusted(root)).toHaveLength(needsConsent ? 1 : 0);
});

test('no model, encoder, agent or judge is sent a key without consent', async () => {
  vi.stubEnv('PARANOIA_KEY', 'dummy-key-for-another-server');
  const { endpoint, requests } = await modelServer(['Hello.']);
  const server = { endpoint, key_env: 'PARANOIA_KEY' };
  const root = strangersDataset({
    files: settings({
      models: { m: { model: 'x', ...server } },
      embeddings: server,
      agents: { a: { harness: 'command', run: 'true', api: 'openai', model: 'x', ...server } },
      judges: { chat: { model: 'm' }, cli: { harness: 'codex', model: 'x', ...server } },
    }),
  });
  const dataset = openDataset(root);
  const ask = () =>
    new Chat(chooseModel(dataset), { sends: 'a word' }).turn([{ role: 'user', content: 'Hi' }]);
  await expect(ask()).rejects.toThrow(`and the key in PARANOIA_KEY, to ${endpoint}`);
  await expect((await openEncoder(dataset, {})).embed(['a'], 'query')).rejects.toThrow(TrustError);
  await expect(runEpisodes(dataset, { agents: ['a'], sandbox: 'host' })).rejects.toThrow(
    TrustError,
  );
  await runEpisodes(dataset, { agents: ['noop'], sandbox: 'host', name: 'r' });
  for (const judge of ['chat', 'cli']) {
    const { status, data } = await json(root, 'judge', 'r', '--judge', judge, '--sandbox', 'host');
    expect([status, data.error.untrusted.length]).toEqual([2, 1]);
  }
  expect(requests).toEqual([]);
  trustDataset(root);
  expect((await ask()).text).toBe('Hello.');
});

test('the bundled pairs need no consent, until somebody edits what they build', async () => {
  const { root } = await initDataset(scratch(), { starter: true });
  expect(listReaches(root)).toMatchObject({ reaches: [], problems: [] });
  pull(root, 'pairs/spoold/source/init_test.go', 'package main\n');
  expect(untrusted(root)).toEqual([
    expect.stringContaining('pairs/spoold/repo.yaml: the Dockerfile runs'),
    expect.stringContaining('pairs/spoold/repo.yaml: setup runs'),
  ]);
});

test('adding a repository trusts it, and nothing else in the dataset', async () => {
  const root = strangersDataset({ repo: { setup: 'true' } });
  const from = makeRepository({ 'pyproject.toml': '[project]\nname = "shop"\n', 'shop.py': '' });
  await addRepo(openDataset(root), { from, name: 'shop', commit: 'HEAD' });
  expect(listReaches(root).reaches.filter(({ trusted }) => trusted)).toHaveLength(3);
  expect(untrusted(root)).toEqual([expect.stringContaining(`${repoFile}: setup runs`)]);
});

test('without a terminal, commands refuse and name `trust --yes`, which `--revoke` undoes', async () => {
  const root = strangersDataset({ repo: { setup: 'echo \u001b[2Khidden' } });
  const run = (...args) => paranoia(['-C', root, ...args]);
  const refused = await run('check', '--sandbox', 'host');
  expect(refused.status).toBe(2);
  expect(refused.stderr).toMatch(/run `paranoia trust` in .*add --yes/);
  expect(refused.stderr).not.toContain('\u001b');
  expect((await run('status')).status).toBe(0);
  expect((await run('trust')).status).toBe(2);
  expect((await run('trust', '--list')).status).toBe(1);
  const { status, data } = await json(root, 'trust', '--yes');
  expect([status, data.reaches]).toMatchObject([0, [{ file: repoFile, trusted: true }]]);
  expect((await run('repo', 'build', '--sandbox', 'host')).status).toBe(0);
  await run('trust', '--revoke');
  expect(untrusted(root)).toHaveLength(1);
});

test.for([
  ['y', 0, 0],
  ['', 2, 1],
])(
  'a terminal asks, and the answer %j gives status %i',
  async ([answer, status, left], context) => {
    await needs(context, 'script');
    const root = strangersDataset({ repo: { setup: 'true' } });
    const command = `${process.execPath} ${bundled('dist/paranoia.cjs')} repo build --sandbox host`;
    const child = spawn('script', ['-qec', command, '/dev/null'], {
      cwd: root,
      env: { ...process.env, TERM: 'xterm' },
    });
    onTestFinished(() => void child.kill());
    const closed = new Promise((resolve) => child.on('close', resolve));
    let screen = '';
    child.stdout.on('data', (text) => (screen += text));
    await expect.poll(() => screen, { timeout: 60_000 }).toContain('[y/N]');
    child.stdin.write(`${answer}\n`);
    expect(await closed).toBe(status);
    expect(untrusted(root)).toHaveLength(left);
  },
);

test('the studio asks, and goes on after a yes', async (context) => {
  const root = realpathSync(strangersDataset({ repo: { setup: 'echo installing' } }));
  const { keys, see } = await startStudio(context, root);
  await see('1 pair');
  await keys('c', '| echo installing');
  await keys('Escape', 'Not done');
  expect(untrusted(root)).toHaveLength(1);
  await keys('Escape');
  await keys('c', '| echo installing');
  await keys('T', /1 (of 1 )?(pair )?passed/);
  expect(untrusted(root)).toEqual([]);
});
