import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  diff,
  git,
  makeDataset,
  makeRepository,
  markdown,
  scratch,
  source,
  task,
  writeFiles,
} from '../support/datasets.js';
import { layOutWorkspace, readStdout, withVariantSandbox } from './contract.js';

const runInMinus = (pair, script, files = {}) =>
  withVariantSandbox(
    'host',
    makeDataset({ pair, files }),
    (sandbox) => readStdout(sandbox, script),
    'minus',
  );

const readme = { 'README.md': '# greeter\n\nPrints a salute.\n' };
const patch = diff(source, readme);

function plainDiff(...args) {
  const root = scratch();
  writeFiles(`${root}/old`, source);
  writeFiles(`${root}/new`, { ...source, ...readme });
  writeFiles(root, { 'README.md.orig': source['README.md'], ...readme });
  return spawnSync('diff', args, { cwd: root, encoding: 'utf8' }).stdout;
}

test.for([
  ['with no context', () => diff(source, readme, '-U0')],
  ['with spaces after its names', () => patch.replace(/README\.md$/gm, '$& ')],
  ['with no prefix', () => diff(source, readme, '--no-prefix')],
  ['from diff -ru', () => plainDiff('-ru', 'old', 'new')],
  ['from diff -u', () => plainDiff('-u', 'README.md.orig', 'README.md')],
  ['with CRLF and a byte-order mark', () => `\uFEFF\r\n${patch.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', () => Buffer.from(`\uFEFF${patch.replaceAll('\n', '\r\n')}`, 'utf16le')],
  [
    'with trailing spaces and the last newline stripped',
    () => patch.replace(/ +$/gm, '').trimEnd(),
  ],
])('a patch %s applies', async ([, make]) => {
  expect(await runInMinus({ 'fixtures/minus.patch': make() }, 'cat README.md')).toBe(
    readme['README.md'].trim(),
  );
});

test('a patch keeps the line ends of a file that has CRLF', async () => {
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  const files = { 'pairs/greeter/source/README.md': crlf(source['README.md']) };
  const native = diff(
    { 'README.md': crlf(source['README.md']) },
    { 'README.md': crlf(readme['README.md']) },
  );
  for (const saved of [native, crlf(patch), patch]) {
    expect(
      await runInMinus({ 'fixtures/minus.patch': saved }, 'cat README.md; echo .', files),
    ).toBe(`${crlf(readme['README.md'])}.`);
  }
});

test('a series from format-patch applies, with binary files, renames, modes and odd names', async () => {
  const root = makeRepository(source);
  writeFiles(root, { 'logo é "1".bin': Buffer.from([0, 1, 2, 255]), ...readme, empty: '' });
  git(root, 'add', '-A');
  git(root, 'commit', '-qm', 'Add a logo\n\n- a list\n--- and a rule');
  git(root, 'mv', 'README.md', 'READ ME.txt');
  chmodSync(`${root}/greet.sh`, 0o755);
  git(root, 'commit', '-qam', 'Rename');
  const series = git(root, 'format-patch', '--stdout', '-2');
  expect(await runInMinus({ 'fixtures/minus.patch': series }, 'git rev-parse HEAD^{tree}')).toBe(
    execFileSync('git', ['rev-parse', 'HEAD^{tree}'], { cwd: root, encoding: 'utf8' }).trim(),
  );
});

test('a patch that does not apply is named at its hunk', async () => {
  const stale = diff({ 'README.md': 'other\n' }, readme);
  await expect(
    layOutWorkspace('host', makeDataset({ pair: { 'fixtures/minus.patch': stale } }), 'minus'),
  ).rejects.toThrow(
    /fixtures\/minus\.patch:5: does not apply to E−:\n\s+error: patch failed: README\.md:1/,
  );
});

test('a patch cannot write through a link to outside the repository', async () => {
  const outside = scratch();
  const pair = {
    'fixtures/setup.sh': `ln -s ${outside} out`,
    'fixtures/minus.patch': diff(source, { 'out/planted': 'x\n' }),
  };
  await expect(layOutWorkspace('host', makeDataset({ pair }), 'minus')).rejects.toThrow(
    'beyond a symbolic link',
  );
});

test('scripts run after patches, may use git and their data, and share one setup', async () => {
  const dataset = makeDataset({
    pair: {
      'fixtures/setup.sh':
        '\uFEFFecho $RANDOM$RANDOM >token\r\necho "*.log" >.gitignore\r\ntouch run.log\r\n',
      'fixtures/minus.sh':
        '[ ! -e ci ]; git rm -q --cached README.md; cp "$PARANOIA_FIXTURES/note.txt" .',
      'fixtures/note.txt': 'note',
    },
  });
  const look = (variant, script) =>
    withVariantSandbox('host', dataset, (sandbox) => readStdout(sandbox, script), variant);
  expect(await look('minus', 'cat token')).toBe(await look('plus', 'cat token'));
  expect(await look('minus', 'git ls-files | xargs; git status -s --ignored')).toBe(
    '.gitignore greet.sh note.txt test/greet.sh token\n?? README.md\n!! run.log',
  );
});

test('untracked paths are in the workspace and not in the commit', async () => {
  const pair = {
    'pair.md': markdown(
      { ...task, untracked: { both: ['*.md'], minus: ['test'], plus: ['greet.sh'] } },
      'Do it.',
    ),
  };
  expect(await runInMinus(pair, 'git status -s')).toBe('?? README.md\n?? test/');
});

test('a source folder comes without what its .gitignore names', async () => {
  const files = {
    'pairs/greeter/source/.gitignore': '.env\n*.log\n!keep.log\nbuild/\n',
    ...Object.fromEntries(
      ['.env', 'a.log', 'test/keep.log', 'build/x'].map((path) => [
        `pairs/greeter/source/${path}`,
        'x',
      ]),
    ),
  };
  expect(
    await runInMinus(
      {},
      'find . -name .git -prune -o -type f -print | LC_ALL=C sort | xargs',
      files,
    ),
  ).toBe('./.gitignore ./README.md ./greet.sh ./test/greet.sh ./test/keep.log');
});

test('a git source may be pinned by a short id, and an unknown commit is named', async () => {
  const origin = makeRepository(source);
  const pinned = (commit) =>
    layOutWorkspace('host', makeDataset({ repo: { source: { git: origin, commit } } }));
  expect((await pinned(git(origin, 'rev-parse', '--short', 'HEAD').trim())).tracked).toContain(
    'greet.sh',
  );
  await expect(pinned('0123456')).rejects.toThrow('has no commit 0123456');
});

test('a binary patch applies where git would make repositories in other formats', async () => {
  const root = makeRepository(source);
  writeFiles(root, { logo: Buffer.from([0, 1, 2]) });
  git(root, 'add', '-A');
  const dataset = makeDataset({
    repo: { env: { GIT_DEFAULT_HASH: 'sha256', GIT_DEFAULT_REF_FORMAT: 'reftable' } },
    pair: { 'fixtures/plus.patch': git(root, 'diff', '--cached', '--binary') },
  });
  const blob = await withVariantSandbox('host', dataset, (box) =>
    readStdout(box, 'git rev-parse HEAD:logo'),
  );
  expect(blob).toBe(git(root, 'rev-parse', ':logo').trim());
});
