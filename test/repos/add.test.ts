import { existsSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDataset } from '../../src/dataset/dataset.js';
import { loadRepo } from '../../src/dataset/repo.js';
import { fileEntry } from '../../src/platform/file-tree.js';
import { addRepo } from '../../src/repos/add.js';
import { detectRecipe, fitRecipe } from '../../src/repos/recipes.js';
import { git, makeRepository, scratch, writeFiles } from '../support/datasets.js';
import { emptyDataset, readHead, readRepoYaml, upstream, listWritten } from './support.js';

const toFiles = (files) => Object.entries(files).map(([path, text]) => fileEntry(path, text));

test('a folder is copied without its ignored files, and its path is not kept', async () => {
  const from = makeRepository({ 'package.json': '{}', '.gitignore': '.env\n' });
  writeFiles(from, { '.env': 'KEY=1' });
  symlinkSync('package.json', join(from, 'link'));
  const index = readFileSync(join(from, '.git/index'));
  const dataset = emptyDataset();
  expect(await addRepo(dataset, { from, name: 'app' })).toEqual({
    name: 'app',
    file: 'pairs/app/repo.yaml',
    source: 'path',
    recipe: 'node',
    ignored: [],
  });
  const repo = loadRepo(dataset, 'app');
  expect(repo.spec).toMatchObject({ requires: ['node'], origin: { commit: readHead(from) } });
  expect(repo.recipe.dockerfile).toMatch(/^ARG BASE_IMAGE=node/);
  expect(JSON.stringify(repo.spec)).not.toContain(from);
  expect(existsSync(join(dataset.root, 'pairs/app/source/.env'))).toBe(false);
  expect(readlinkSync(join(dataset.root, 'pairs/app/source/link'))).toBe('package.json');
  expect(readFileSync(join(from, '.git/index'))).toEqual(index);

  const plain = JSON.stringify({ ...repo.spec, test: undefined, origin: undefined });
  writeFiles(dataset.root, { [repo.file]: plain });
  expect(loadRepo(openDataset(dataset.root), 'app').hash).toBe(repo.hash);
});

test('a dataset inside its project stays out of the snapshot', async () => {
  const files = { 'a.txt': 'a', 'bench/paranoia.yaml': 'format: 1\nname: inner\n' };
  const from = writeFiles(scratch(), files);
  const dataset = openDataset(join(from, 'bench'));
  const { name } = await addRepo(dataset, { from });
  expect(loadRepo(dataset, name).source.files.map(({ path }) => path)).toEqual(['a.txt']);
});

test('a tag, a branch, HEAD and a short id are each pinned as the full id', async () => {
  const from = makeRepository({ 'go.mod': 'module a\n' });
  const first = readHead(from);
  git(from, 'tag', '-am', 'One', 'v1');
  git(from, 'branch', 'old');
  git(from, 'commit', '--allow-empty', '-m', 'Second');
  const url = `file://${from}`;
  const dataset = emptyDataset();
  for (const [name, where, commit, id] of [
    ['tag', url, 'v1', first],
    ['branch', url, 'old', first],
    ['head', url, 'HEAD', readHead(from)],
    ['short', url, first.slice(0, 8), first],
    ['folder', from, 'HEAD~1', first],
  ]) {
    const added = await addRepo(dataset, { from: where, commit, name });
    expect(added).toMatchObject({ source: 'git', recipe: 'go' });
    expect(loadRepo(dataset, name).source).toEqual({ kind: 'git', url: where, commit: id });
  }
});

test('an image is named after its last part, and is never overwritten', async () => {
  const dataset = emptyDataset();
  await addRepo(dataset, { from: 'team/shop:1.2', imagePath: '/app' });
  await expect(addRepo(dataset, { from: upstream, name: 'shop' })).rejects.toThrow('there already');
  expect(readRepoYaml(dataset, 'shop')).toEqual({
    source: { image_path: '/app' },
    image: { name: 'team/shop:1.2' },
  });
});

test.for([
  ['neither a folder nor a git URL', { from: 'nowhere' }],
  ['needs a commit', { from: `file://${upstream}` }],
  ['no commit, branch or tag', { from: `file://${upstream}`, commit: 'nope' }],
  ['no commit, branch or tag', { from: upstream, commit: '--all' }],
  ['not the top of a git repository', { from: join(upstream, 'tests'), commit: 'HEAD' }],
  ['password', { from: 'file://me:secret@/a.git', commit: 'HEAD' }],
  ['cannot name a repository', { from: upstream, name: '../out' }],
  ['image_path cannot be', { from: 'shop', imagePath: 'app' }],
  ['no files', { from: scratch() }],
  ['package.json: not valid JSON', { from: writeFiles(scratch(), { 'package.json': '{' }) }],
])('nothing is written when it says "%s"', async ([message, options]) => {
  const dataset = emptyDataset();
  await expect(addRepo(dataset, options)).rejects.toThrow(message);
  expect(listWritten(dataset)).toEqual([]);
});

test('the recipe is that of the manifest whose language has most files', () => {
  const both = { 'package.json': '{}', 'pyproject.toml': '', 'a.js': '' };
  expect(detectRecipe(toFiles(both))).toBe('node');
  expect(detectRecipe(toFiles({ ...both, 'a.py': '', 'b.py': '' }))).toBe('python');
  expect(detectRecipe(toFiles({ 'tool.py': '' }))).toBe('python');
  expect(detectRecipe(toFiles({ Makefile: '' }))).toBe('none');
});

test('a recipe installs only where there are dependencies', () => {
  const python = (files) => fitRecipe('python', toFiles(files)).fields;
  expect(python({ 'pyproject.toml': '[project]\ndependencies = []\n' })).not.toContain('install');
  expect(python({ 'requirements.txt': '# none\n' })).not.toContain('install');
  expect(python({ 'requirements.txt': 'six\n' })).toContain('--upgrade six');
  expect(python({ 'pyproject.toml': '[project]\nname = "a"\ndependencies = ["six"]' })).toContain(
    '-e .',
  );
  expect(python({ 'test_a.py': 'def test_a(): pass' })).toContain('test: python -m pytest');

  const node = (manifest, files = {}) =>
    fitRecipe('node', toFiles({ 'package.json': JSON.stringify(manifest), ...files })).fields;
  expect(node({ scripts: { test: 'node t.js' } })).toBe('requires: [node]\ntest: node t.js\n');
  expect(node({ devDependencies: { a: '1' } }, { 'package-lock.json': '' })).toContain('npm ci');
});

test('a Makefile adds make to what is required, and gives the tests where no recipe does', async () => {
  const dataset = emptyDataset();
  const added = async (name, files, more = {}) => {
    await addRepo(dataset, { from: writeFiles(scratch(), files), name, ...more });
    return readRepoYaml(dataset, name);
  };
  const Makefile = 'test := 1\ncheck: all\n\t./t\n';
  expect(await added('py', { Makefile, 'setup.py': '' })).toMatchObject({
    requires: ['python3', 'make'],
    test: 'python -m unittest discover',
  });
  expect(await added('c', { Makefile, 't.c': '' })).toMatchObject({
    requires: ['make', 'cc'],
    test: 'make check',
  });
  const source = { path: 'source' };
  expect(await added('docs', { 'docs/Makefile': Makefile })).toEqual({ source });
  expect(await added('boxed', { Makefile }, { image: 'a:1' })).toEqual({
    source,
    image: { name: 'a:1' },
  });
});
