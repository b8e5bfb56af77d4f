import { appendFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, expect, test, vi } from 'vitest';
import { addRepo } from '../../src/authoring/repos/add.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { loadRepo } from '../../src/dataset/repo.js';
import { readSourceFolder } from '../../src/dataset/source-folder.js';
import { committed, git, makeDataset, scratch, writeFiles } from '../support/datasets.js';

const pathsIn = (folder) => readSourceFolder(folder, folder).map(({ path }) => path);
const sourcePaths = (root, name) =>
  loadRepo(openDataset(root), name).source.files.map(({ path }) => path);

beforeEach(() => {
  vi.stubEnv('XDG_CONFIG_HOME', writeFiles(scratch(), { 'git/ignore': '*.global\n' }));
});

test('whatever git ignores stays out, in a subfolder and in a checkout within the checkout', () => {
  const root = committed({ '.gitignore': '.env\n', 'api/a.js': '', 'api/tracked.global': '' });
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

test('a folder in no checkout, or one that its checkout ignores whole, follows its own and the global rules', () => {
  const files = { '.gitignore': '.env\n', '.env': '', 'key.global': '', 'a.js': '' };
  const vendored = join(committed({ '.gitignore': '/vendor\n' }), 'vendor/shop');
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

test('a snapshot keeps the files that its project tracks despite git, and a clone that lacks one is told', async () => {
  const { root } = makeDataset();
  git(root, 'init', '-q');
  const from = committed({ '.gitignore': 'data/\n', 'data/a.csv': '', 'b.global': '', 'c.js': '' });
  const { ignored } = await addRepo(openDataset(root), { from, name: 'shop' });
  expect(ignored).toEqual(['pairs/shop/source/b.global', 'pairs/shop/source/data/a.csv']);
  expect(sourcePaths(root, 'shop')).toEqual(['.gitignore', 'b.global', 'c.js', 'data/a.csv']);
  rmSync(join(root, ignored[1]));
  expect(() => sourcePaths(root, 'shop')).toThrow(/no file "data\/a.csv"\n.*git add -f/);
});
