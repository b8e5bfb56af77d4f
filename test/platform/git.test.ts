import { appendFileSync, chmodSync, existsSync, readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { listCommittedVersions } from '../../src/dataset/releases.js';
import { changedPairs, openDataset } from '../../src/index.js';
import { fetchRefs, listRemoteRefs, runGit, runGitSync, tryGit } from '../../src/platform/git.js';
import { git, makeDataset, makeRepository, scratch, writeFiles } from '../support/datasets.js';

/** A repository with a submodule, whose settings name programs that each leave a file in `marks`. */
function repositoryWithPrograms() {
  const marks = scratch();
  const files = { 'a.txt': 'one\n', 'b.txt': 'one\n', '.gitattributes': '* filter=x=y diff=x\n' };
  const root = makeRepository(files);
  const inner = join(root, 'inner');
  git(
    root,
    'clone',
    '-q',
    makeRepository({ ...files, '.gitattributes': '* filter=inner\n' }),
    inner,
  );
  git(root, 'add', 'inner');
  git(root, 'commit', '-qm', 'Second');
  const mark = (name) => `"touch ${marks}/${name}; cat >/dev/null"`;
  appendFileSync(
    join(root, '.git/config'),
    `[core]\nfsmonitor = "touch ${marks}/fsmonitor; false"\npager = ${mark('pager')}
[filter "x=y"]\nclean = "touch ${marks}/filter; cat"\nsmudge = "touch ${marks}/filter; cat"\nrequired
[diff "x"]\ntextconv = "touch ${marks}/textconv; cat"
[diff]\nexternal = "touch ${marks}/external; true"\n`,
  );
  appendFileSync(join(inner, '.git/config'), `[filter "inner"]\nclean = ${mark('submodule')}\n`);
  writeFiles(root, {
    '.git/hooks/post-commit': `#!/bin/sh\ntouch ${marks}/hook\n`,
    'a.txt': 'two\n',
  });
  chmodSync(join(root, '.git/hooks/post-commit'), 0o755);
  // Unpacking an archive changes the times of files, which makes git compare their contents.
  for (const folder of [root, inner]) utimesSync(join(folder, 'b.txt'), 1, 1);
  return { root, ran: () => readdirSync(marks).sort() };
}

describe("a repository's own settings", () => {
  const commands = [
    ['ls-files', '--others'],
    ['diff', 'HEAD'],
    ['status'],
    ['log', '-p'],
    ['add', '-A'],
    ['commit', '-m', 'Third'],
    ['reset', '--hard', 'HEAD~'],
  ];

  test('make plain git run programs', () => {
    const { root, ran } = repositoryWithPrograms();
    for (const args of commands) git(root, ...args);
    expect(ran()).toEqual(['external', 'filter', 'fsmonitor', 'hook', 'submodule', 'textconv']);
  });

  test.each([runGit, runGitSync])('run no program through $name', async (run) => {
    const { root, ran } = repositoryWithPrograms();
    const options = { cwd: root, config: { 'user.name': 'Tests', 'user.email': 't@example.com' } };
    expect(`${await run(['diff', '--name-only', 'HEAD'], options)}`).toBe('a.txt\n');
    for (const args of commands) await run(args, options);
    expect(ran()).toEqual([]);
  });

  test('do not redirect a URL that is asked for from inside the repository', async () => {
    const [root, remote] = [makeRepository({ a: '' }), makeRepository({ b: '' })];
    git(root, 'config', `url.${root}.insteadOf`, remote);
    const before = process.cwd();
    process.chdir(root);
    onTestFinished(() => process.chdir(before));
    const refs = await listRemoteRefs(remote);
    expect(refs.get('HEAD')).toBe(git(remote, 'rev-parse', 'HEAD').trim());
  });
});

test('a dataset that arrives with .git folders is read and compared without running a program', () => {
  const { root } = makeDataset();
  const marks = scratch();
  for (const folder of [join(root, 'pairs/greeter/source'), root]) {
    writeFiles(folder, { '.gitattributes': '* filter=x\n' });
    git(folder, 'init', '-q');
    git(folder, 'add', '-A');
    git(folder, 'commit', '-qm', 'First');
  }
  for (const folder of [join(root, 'pairs/greeter/source'), root]) {
    git(folder, 'config', 'core.fsmonitor', `touch ${marks}/fsmonitor; false`);
    git(folder, 'config', 'filter.x.clean', `touch ${marks}/filter; cat`);
    utimesSync(join(folder, '.gitattributes'), 1, 1);
  }
  writeFiles(root, { 'pairs/greeter/welcome/excess/reply.md': 'Edited.\n' });
  const dataset = openDataset(root);
  expect(changedPairs(dataset, 'HEAD')).toEqual(['greeter/welcome']);
  expect(listCommittedVersions(dataset, 'greeter/welcome')).toHaveLength(1);
  expect(readdirSync(marks)).toEqual([]);
});

test('a URL is never an option or a command', async () => {
  const mark = join(scratch(), 'ran');
  const folder = makeRepository({ a: '' });
  git(folder, 'config', 'protocol.ext.allow', 'always');
  for (const url of [`--upload-pack=touch ${mark}`, `ext::touch ${mark}`]) {
    await expect(listRemoteRefs(url)).rejects.toThrow('git failed');
    await expect(fetchRefs(folder, url, [], '.')).rejects.toThrow('git failed');
  }
  expect(existsSync(mark)).toBe(false);
});

test('tryGit returns nothing outside a repository', async () => {
  expect(await tryGit(['rev-parse', 'HEAD'], { cwd: scratch() })).toBeUndefined();
});
