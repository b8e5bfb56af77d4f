// @module-tag long
import { expect, test } from 'vitest';
import { json } from '../support/cli.js';
import { makeRepository, writeFiles } from '../support/datasets.js';
import { bench, emptyDataset, jsonLines, saveInstances } from './support.js';

test('the commands add, import, list and vet, each with its exit status', async () => {
  const { root } = emptyDataset();
  const from = makeRepository({ 'package.json': '{"scripts": {"test": "false"}}' });
  const repo = (...args) => json(root, 'repo', ...args);

  const added = await repo('add', from, '--name', 'app', '--sandbox', 'host');
  expect(added).toMatchObject({ status: 1, data: { name: 'app', recipe: 'node' } });
  expect(added.data.findings).toContainEqual(
    expect.objectContaining({ id: 'tests', status: 'fail' }),
  );
  const unvetted = await repo('add', from, '--name', 'broken', '--no-vet');
  expect(unvetted).toMatchObject({ status: 0, data: { findings: null } });
  const several = await json(emptyDataset().root, 'repo', 'add', 'nowhere', from, '--no-vet');
  expect(several).toMatchObject({
    status: 2,
    data: { repos: [{ error: expect.stringContaining('neither a folder') }, { recipe: 'node' }] },
  });
  writeFiles(root, { 'pairs/broken/repo.yaml': 'sorce: here\n' });

  const imported = await repo('import', saveInstances(`${jsonLines(bench)}oops\n`));
  expect(imported).toMatchObject({ status: 2, data: { tasks: [{ id: bench.instance_id }] } });
  expect((await repo('list')).data.repos).toMatchObject([
    { name: bench.instance_id, tasks: 1 },
    { name: 'app', source: 'folder source', problem: null },
    { name: 'broken', problem: expect.stringContaining('repo.yaml:1') },
  ]);

  expect((await repo('vet', bench.instance_id, '--sandbox', 'host')).status).toBe(3);
  const vetted = await repo('vet', 'broken', 'app', '--sandbox', 'host');
  expect(vetted).toMatchObject({ status: 2, data: { repos: [{ name: 'app' }] } });
});

test.each([
  ['no test command', { 'notes.md': '# Notes\n' }, 'skip', 'no command runs its tests'],
  [
    'a test command that finds nothing',
    { 'package.json': '{"scripts": {"test": "node --test"}}' },
    'warn',
    'found no tests',
  ],
])('adding a folder with %s says so and exits with 0', async (_, files, status, words) => {
  const from = makeRepository(files);
  const added = await json(emptyDataset().root, 'repo', 'add', from, '--sandbox', 'host');
  expect(added.status).toBe(0);
  expect(added.data.findings).toContainEqual({
    id: 'tests',
    status,
    message: expect.stringContaining(words),
  });
});
