// @module-tag long
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { getSourceDate, loadRepo } from '../../src/dataset/repo.js';
import { hashJson, sha256 } from '../../src/platform/hash.js';
import { addRepo } from '../../src/repos/add.js';
import { readSourceDate } from '../../src/repos/history.js';
import { vetRepo } from '../../src/repos/vet.js';
import { recordConsent } from '../../src/dataset/consent.js';
import { listRepoReaches } from '../../src/sandbox/backends.js';
import { readSourceFiles } from '../../src/sandbox/git-source.js';
import { git, makeRepository, scratch, writeFiles } from '../support/datasets.js';
import { emptyDataset, readHead } from './support.js';

async function add(from, commit?) {
  const dataset = emptyDataset();
  const notices = [];
  await addRepo(dataset, { from, commit, name: 'app', onNotice: (text) => notices.push(text) });
  const repo = loadRepo(dataset, 'app');
  const files = await readSourceFiles(repo, {});
  const texts = Object.fromEntries(files.map(({ path, content }) => [path, content.toString()]));
  return { dataset, repo, texts, notices };
}

function rewriteRepo(dataset, spec) {
  writeFiles(dataset.root, { 'pairs/app/repo.yaml': JSON.stringify(spec) });
  const repo = loadRepo({ ...dataset }, 'app');
  recordConsent(listRepoReaches(repo));
  return repo;
}

test('the nearest version tag is there for the setup and for the tests', async () => {
  const from = makeRepository({ 'a.txt': 'a' });
  for (const tag of ['v3.1.0', 'v3.2.0', 'nightly', 'v4.0.0']) {
    git(from, 'commit', '--allow-empty', '-m', tag);
    git(from, 'tag', tag);
  }
  git(from, 'reset', '--hard', 'nightly');
  expect((await add(from)).repo.spec.tag).toBe('v3.2.0');
  const { dataset, repo } = await add(`file://${from}`, 'HEAD');
  const setup = 'git describe >version';
  rewriteRepo(dataset, {
    ...repo.spec,
    setup,
    test: '[ "$(cat version) $(git describe)" = "v3.2.0 v3.2.0" ]',
  });
  const { findings } = await vetRepo({ ...dataset }, 'app', { sandbox: 'host' });
  expect(findings.find(({ id }) => id === 'tests')).toMatchObject({ status: 'pass' });
});

test('a commit with a file below a link is refused', async () => {
  const from = makeRepository({ 'a.txt': 'a' });
  const write = (input, ...args) => `${execFileSync('git', args, { cwd: from, input })}`.trim();
  const link = write(scratch(), 'hash-object', '-w', '--stdin');
  const folder = write('', 'rev-parse', 'HEAD^{tree}');
  const tree = write(`120000 blob ${link}\tout\n040000 tree ${folder}\tout\n`, 'mktree');
  const commit = write(
    '',
    '-c',
    'user.name=a',
    '-c',
    'user.email=a@example.com',
    'commit-tree',
    tree,
  );
  git(from, 'update-ref', 'HEAD', commit);
  const repo = rewriteRepo(emptyDataset(), { source: { git: from, commit } });
  await expect(readSourceFiles(repo, {})).rejects.toThrow('"out/a.txt" below a file or a link');
});

test('a commit brings its submodules, and a repo.yaml without that field stays as it was', async () => {
  const library = makeRepository({ 'four.txt': '4' });
  const from = makeRepository({ 'a.txt': 'a' });
  const relativeUrl = `../${library.split('/').at(-1)}`;
  git(from, '-c', 'protocol.file.allow=always', 'submodule', 'add', relativeUrl, 'vendor/lib');
  git(from, 'commit', '-m', 'Add the library');
  const { dataset, repo, texts } = await add(`file://${from}`, 'HEAD');
  expect(texts['vendor/lib/four.txt']).toBe('4');

  const commit = readHead(from);
  const old = rewriteRepo(dataset, { source: { git: `file://${from}`, commit } });
  expect(old.hash).toBe(hashJson({ pin: commit }));
  expect((await readSourceFiles(old, {})).map(({ path }) => path)).toEqual([
    '.gitmodules',
    'a.txt',
  ]);
  expect(getSourceDate(repo.spec)).toMatch(/^\d{4}-/);
  expect(await readSourceDate(old, {})).toBe(getSourceDate(repo.spec));

  const clone = join(scratch(), 'clone');
  git(from, 'clone', from, clone);
  expect((await add(clone)).notices).toEqual([expect.stringContaining('left out: vendor/lib')]);
  expect((await add(clone, 'HEAD')).texts['vendor/lib/four.txt']).toBe('4');
});

test('an LFS pointer becomes its content, or is named if the content is not the right one', async () => {
  const hash = sha256('heights\n');
  const from = makeRepository({
    '.gitattributes': '*.bin filter=lfs\n',
    'data.bin': `version https://git-lfs.github.com/spec/v1\noid sha256:${hash}\nsize 8\n`,
  });
  const object = `.git/lfs/objects/${hash.slice(0, 2)}/${hash.slice(2, 4)}/${hash}`;
  writeFiles(from, { [object]: 'damaged\n' });
  const { repo, notices } = await add(from, 'HEAD');
  expect(notices).toEqual([expect.stringContaining('LFS files is left out: data.bin')]);
  expect(repo.spec.source.lfs).toBeUndefined();
  writeFiles(from, { [object]: 'heights\n' });
  expect((await add(from, 'HEAD')).texts['data.bin']).toBe('heights\n');
});
