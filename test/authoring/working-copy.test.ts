// @module-tag long
import { chmodSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import {
  deletePath,
  restoreCheckpoint,
  saveCheckpoint,
  searchFiles,
  spliceLines,
} from '../../src/authoring/working-copy/edit-files.js';
import { capture, checkPairs, movePin, openDataset, openWorkingCopy } from '../../src/index.js';
import { findProgram } from '../../src/platform/programs.js';
import { findings, json, paranoia } from '../support/cli.js';
import {
  diff,
  git,
  makeDataset,
  makeRepository,
  scratch,
  source,
  welcoming,
  writeFiles,
} from '../support/datasets.js';

const id = 'greeter/welcome';
const host = { sandbox: 'host' };
const read = ({ root }, name) => readFileSync(`${root}/pairs/${id}/${name}`, 'utf8');
const open = async (dataset, part, options) =>
  (await openWorkingCopy(dataset, id, part, { ...host, ...options })).folder;

test('commits become a series and come back as commits; edits come back as edits', async () => {
  const dataset = makeDataset({ pair: { 'fixtures/setup.sh': 'echo both >shared' } });
  const folder = await open(dataset, 'plus');
  git(writeFiles(folder, { shared: 'plus\r\n', 'logo.bin': Buffer.from([0, 1]) }), 'add', '-A');
  git(folder, 'commit', '-qm', '[docs] Say so');
  writeFiles(folder, { late: 'x\n' });
  expect(await capture(dataset, id, 'plus')).toMatchObject({
    changed: true,
    commits: 2,
    paths: ['logo.bin', 'shared', 'late'],
  });
  const series = read(dataset, 'fixtures/plus.patch');

  await open(dataset, 'plus', { discard: true });
  expect(git(folder, 'log', '--format=%s')).toBe(
    'Edits\n[docs] Say so\nFixture: setup\ngreeter at its pin\n',
  );
  expect(await capture(dataset, id, 'plus', { force: true })).toMatchObject({ changed: false });
  expect(read(dataset, 'fixtures/plus.patch')).toBe(series);

  const reference = await open(dataset, 'reference');
  expect(readFileSync(`${reference}/shared`, 'utf8')).toBe('plus\r\n');
  expect(git(reference, 'status', '--short')).toBe('M  greet.sh\n');
  expect(await capture(dataset, id, 'reference')).toMatchObject({ changed: false });
});

test('neither uncaptured edits nor a newer patch is lost', async () => {
  const dataset = makeDataset();
  const folder = writeFiles(await open(dataset, 'reference'), { mine: 'x\n' });
  expect(existsSync(`${await open(dataset, 'reference')}/mine`)).toBe(true);
  writeFiles(dataset.root, {
    [`pairs/${id}/reference/changes.patch`]: diff(source, { theirs: 'x\n' }),
  });
  await expect(open(dataset, 'reference')).rejects.toThrow('has edits, and the pair has changed');
  await expect(capture(dataset, id, 'reference')).rejects.toThrow('--force');
  await open(dataset, 'reference', { discard: true });
  expect(git(folder, 'status', '--short')).toBe('A  theirs\n');
});

test("the author's own repository is never touched, whatever their variables say", async () => {
  const dataset = makeDataset();
  const own = makeRepository({ a: 'a' });
  git(dataset.root, 'init', '-q');
  vi.stubEnv('GIT_DIR', `${own}/.git`);
  vi.stubEnv('GIT_INDEX_FILE', `${own}/.git/index`);
  writeFiles(await open(dataset, 'setup'), { b: 'b\n' });
  await capture(dataset, id, 'setup');
  vi.unstubAllEnvs();
  expect(git(own, 'status', '--short') + git(own, 'rev-list', '--all', '--count')).toBe('1\n');
  expect(git(dataset.root, 'status', '--short')).toBe('?? pairs/\n?? paranoia.yaml\n');
});

test('quick edits keep line ends, are made all or not at all, and cannot leave the repository', async () => {
  const outside = writeFiles(scratch(), { secret: 'x' });
  const dataset = makeDataset({
    files: { 'pairs/greeter/source/dos.txt': '1\r\n2\r\n3\r\n4' },
    pair: { 'fixtures/setup.sh': `ln -s ${outside} out` },
  });
  const edit = (...flags) =>
    json(dataset.root, 'pair', 'edit', id, '--part', 'plus', '--sandbox', 'host', ...flags);
  const { data } = await edit(
    '--delete',
    'dos.txt:1',
    '--replace',
    'dos.txt:3',
    '--insert',
    'dos.txt',
    '--with',
    'é',
  );
  expect(readFileSync(`${data.folder}/dos.txt`, 'utf8')).toBe('2\r\né\r\n4\r\né\r\n');
  expect((await edit('--delete', 'README.md', '--delete', 'dos.txt:9')).status).toBe(2);
  for (const path of ['out/secret', '../x', '.git']) {
    await expect(deletePath(data, path)).rejects.toThrow("outside the repository's files");
  }
  await expect(deletePath(data, 'greet.sh/x')).rejects.toThrow('under greet.sh, which is a file');
  expect([existsSync(`${outside}/secret`), existsSync(`${data.folder}/README.md`)]).toEqual([
    true,
    true,
  ]);
  writeFiles(data.folder, { 'test/more': 'x\n' });
  expect((await paranoia(['pair', 'capture'], { cwd: `${data.folder}/test` })).stdout).toContain(
    'plus.patch: 2 files',
  );
});

test('an undo takes a new file away, captured or not', async () => {
  const copy = { folder: await open(makeDataset(), 'setup') };
  const before = await saveCheckpoint(copy);
  spliceLines(copy, 'new.txt', { first: 1, count: 0 }, 'x');
  await restoreCheckpoint(copy, before);
  expect(existsSync(`${copy.folder}/new.txt`)).toBe(false);
});

test('an ignored file that a quick edit makes is captured, and then searched', async () => {
  const dataset = makeDataset({ files: { 'pairs/greeter/source/.gitignore': '.env\nout\n' } });
  const copy = { folder: writeFiles(await open(dataset, 'setup'), { out: 'staging\n' }) };
  spliceLines(copy, '.env', { first: 1, count: 0 }, 'HOST=staging');
  expect((await capture(dataset, id, 'setup')).paths).toEqual(['.env']);
  const above = { folder: await open(dataset, 'minus') };
  expect(await searchFiles(above, 'Staging')).toEqual([
    { path: '.env', line: 1, text: 'HOST=staging' },
  ]);
});

test('a binary patch comes back under a git whose default is SHA-256', async () => {
  const patch = diff(source, { 'logo.bin': Buffer.from([0, 1]) });
  const dataset = makeDataset({ pair: { 'fixtures/setup.patch': patch } });
  const bin = writeFiles(scratch(), {
    git: `#!/bin/sh\nGIT_DEFAULT_HASH=\${GIT_DEFAULT_HASH:-sha256} exec ${findProgram('git')} "$@"\n`,
  });
  chmodSync(`${bin}/git`, 0o755);
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  expect((await openWorkingCopy(dataset, id, 'setup', host)).conflicts).toEqual([]);
  await capture(dataset, id, 'setup', { force: true });
  expect(read(dataset, 'fixtures/setup.patch')).toBe(patch);
});

test('when a pin moves, patches are rebased, and a conflict is named and left to mend', async () => {
  const long = (first, word) => `${first}\n# a\n# b\nname=$1\necho "${word}, $name"\n`;
  const before = { ...source, 'greet.sh': long('# old', 'Hello') };
  const origin = makeRepository(before);
  const change = diff(before, { 'greet.sh': long('# old', 'Welcome') }, '-U5');
  const { root } = makeDataset({
    repo: { source: { git: origin, commit: git(origin, 'rev-parse', 'HEAD').trim() } },
    pair: { 'reference/changes.patch': change, 'excess/changes.patch': change },
  });
  async function move(files) {
    git(writeFiles(origin, files), 'commit', '-qam', 'Move');
    return (await movePin(openDataset(root), 'greeter', 'HEAD', host)).map(
      ({ part, status, conflicts }) => [part, status, ...conflicts],
    );
  }

  expect(await move({ 'greet.sh': long('# new', 'Hello') })).toEqual([
    ['minus', 'unchanged'],
    ['excess', 'rebased'],
    ['reference', 'rebased'],
  ]);
  expect(findings(await checkPairs(openDataset(root), host))).toEqual([]);

  const kept = read({ root }, 'reference/changes.patch');
  expect(await move({ 'greet.sh': long('# new', 'Hi') })).toContainEqual([
    'reference',
    'conflict',
    'greet.sh',
  ]);
  expect(read({ root }, 'reference/changes.patch')).toBe(kept);
  const copy = await openWorkingCopy(openDataset(root), id, 'reference', host);
  expect([copy.conflicts, existsSync(`${copy.folder}/greet.sh.rej`)]).toEqual([
    ['patch failed: greet.sh:2'],
    true,
  ]);
  writeFiles(copy.folder, welcoming);
  expect((await capture(openDataset(root), id, 'reference')).paths).toEqual(['greet.sh']);
});

test("a folder's pin moves to a new snapshot, and the old one is kept", async () => {
  const { root } = makeDataset();
  const { status } = await json(
    root,
    'repo',
    'pin',
    'greeter',
    writeFiles(scratch(), { ...source, NEWS: 'x' }),
  );
  expect([status, existsSync(`${root}/pairs/greeter/source/NEWS`)]).toEqual([0, true]);
  expect(existsSync(`${root}/.paranoia/sources/greeter.previous/greet.sh`)).toBe(true);

  await movePin(openDataset(root), 'greeter', writeFiles(scratch(), source), host);
  const hasNews = (name) => readdirSync(`${root}/.paranoia/sources/${name}`).includes('NEWS');
  expect(['greeter.previous', 'greeter.previous-2'].map(hasNews)).toEqual([false, true]);
});

test("moving a pin leaves a source outside the repository's folder as it is", async () => {
  const { root } = makeDataset({
    repo: { source: { path: '../../app' } },
    files: { 'app/greet.sh': source['greet.sh'], 'app/notes.txt': 'mine' },
  });
  await movePin(openDataset(root), 'greeter', writeFiles(scratch(), source), host);
  expect(readdirSync(`${root}/app`)).toEqual(['greet.sh', 'notes.txt']);
});

test('looking at a run changes nothing, and a new excess run starts as the reference', async () => {
  const dataset = makeDataset({ pair: { 'excess/changes.patch': null } });
  const changes = [];
  for (const part of ['excess', 'reference/minus', 'excess-other']) {
    await open(dataset, part);
    changes.push((await capture(dataset, id, part)).paths);
  }
  expect(changes).toEqual([[], [], ['greet.sh']]);
});
