import { appendFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { readAgent } from '../../src/agents/settings.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { readPairFolder } from '../../src/dataset/pair/folder.js';
import { loadRepo } from '../../src/dataset/repo.js';
import { readSourceFolder } from '../../src/dataset/source-folder.js';
import { freezeRelease } from '../../src/release/freeze.js';
import { verifyRelease } from '../../src/release/verify.js';
import { addRepo } from '../../src/repos/add.js';
import { git, makeDataset, makeRepository, scratch, writeFiles } from '../support/datasets.js';

const pathsIn = (folder) => readSourceFolder(folder, folder).map(({ path }) => path);
const sourcePaths = (root, name) =>
  loadRepo(openDataset(root), name).source.files.map(({ path }) => path);

beforeEach(() => {
  vi.stubEnv('XDG_CONFIG_HOME', writeFiles(scratch(), { 'git/ignore': '*.global\n' }));
});

test('whatever git ignores stays out, in a subfolder and in a checkout within the checkout', () => {
  const root = makeRepository({ '.gitignore': '.env\n', 'api/a.js': '', 'api/tracked.global': '' });
  appendFileSync(join(root, '.git/info/exclude'), '*.mine\n');
  writeFiles(root, {
    'api/.env': '',
    'api/key.mine': '',
    'api/key.global': '',
    'api/new é.js': '',
  });
  const inner = writeFiles(join(root, 'api/inner'), { 'b.js': '', 'key.inner': '' });
  git(inner, 'init', '-q');
  appendFileSync(join(inner, '.git/info/exclude'), '*.inner\n');
  expect(pathsIn(join(root, 'api'))).toEqual(['a.js', 'inner/b.js', 'new é.js', 'tracked.global']);
});

test('a folder that git does not track is filtered by its own .gitignore and the global one', () => {
  const files = { '.gitignore': '.env\n', '.env': '', 'key.global': '', 'a.js': '' };
  const vendored = join(makeRepository({ '.gitignore': '/vendor\n' }), 'vendor/shop');
  for (const folder of [scratch(), vendored]) {
    expect(pathsIn(writeFiles(folder, files))).toEqual(['.gitignore', 'a.js']);
  }
});

test("a dataset's source is read as its clone would be, and as it stands where there is no git", () => {
  const { root } = makeDataset({ files: { 'pairs/greeter/source/key.global': '' } });
  expect(sourcePaths(root, 'greeter')).toContain('key.global');
  git(root, 'init', '-q');
  expect(sourcePaths(root, 'greeter')).not.toContain('key.global');
  git(root, 'add', '-f', 'pairs/greeter/source/key.global');
  expect(sourcePaths(root, 'greeter')).toContain('key.global');
});

test('a snapshot keeps tracked files that match .gitignore, and a clone that lacks one gets an error', async () => {
  const { root } = makeDataset();
  git(root, 'init', '-q');
  const from = makeRepository({
    '.gitignore': 'data/\n',
    'data/a.csv': '',
    'b.global': '',
    'c.js': '',
  });
  const { ignored } = await addRepo(openDataset(root), { from, name: 'shop' });
  expect(ignored).toEqual(['pairs/shop/source/b.global', 'pairs/shop/source/data/a.csv']);
  expect(sourcePaths(root, 'shop')).toEqual(['.gitignore', 'b.global', 'c.js', 'data/a.csv']);
  rmSync(join(root, ignored[1]));
  expect(() => sourcePaths(root, 'shop')).toThrow(/no file "data\/a.csv"\n.*git add -f/);
});

test('a plain commit holds the whole of a snapshot and of a release', async () => {
  const { root } = makeDataset({ files: { 'pairs/greeter/source/a.global': '' } });
  git(root, 'init', '-q');
  git(root, 'add', '-f', 'pairs/greeter/source/a.global');
  await freezeRelease(openDataset(root), { unreviewed: true, sandbox: 'host' });
  const from = makeRepository({ '.gitignore': 'data/\n', 'data/[a].csv': '' });
  await addRepo(openDataset(root), { from, name: 'shop' });
  git(root, 'add', '.');
  git(root, 'commit', '-qm', 'Release');
  const clone = scratch();
  git(clone, 'clone', '-q', root, '.');
  expect(verifyRelease(openDataset(clone), 'v1').problems).toEqual([]);
  expect(sourcePaths(clone, 'shop')).toContain('data/[a].csv');
});

test("a .env that git ignores is no part of a pair or an agent's program, even through a link", () => {
  const pair = 'pairs/greeter/welcome';
  const { root } = makeDataset({
    files: {
      'paranoia.yaml':
        'format: 1\nname: tests\nagents: {mine: {harness: command, run: go, program: mine}}\n',
      '.gitignore': '.env\nnode_modules\n',
      'mine/.env': '',
      'mine/go': '',
      'mine/node_modules/.bin/tool': '',
      'pairs/greeter/source/.env': '',
      [`${pair}/oracle/.env`]: '',
      [`${pair}/oracle/.settings`]: '',
    },
  });
  git(root, 'init', '-q');
  const paths = (files) => files.map(({ path }) => path);
  const { files } = readAgent(openDataset(root), 'mine');
  expect(paths(files)).toEqual(['go', 'node_modules/.bin/tool']);
  const readPair = () => paths(readPairFolder(openDataset(root), 'greeter/welcome').files);
  expect(readPair().filter((path) => path.includes('/.'))).toEqual(['oracle/.settings']);
  symlinkSync('../../source/.env', join(root, pair, 'oracle/data.json'));
  expect(readPair).toThrow('leads to source/.env, which git ignores');
});
