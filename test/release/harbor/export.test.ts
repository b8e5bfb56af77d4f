import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cacheGlobs } from '../../../src/dataset/path-kinds.js';
import { globMatcher } from '../../../src/platform/paths.js';
import { relocateContext } from '../../../src/release/harbor/dockerfile.js';
import { toGrepPattern } from '../../../src/release/harbor/environment.js';
import { exportHarbor } from '../../../src/release/harbor/export.js';
import { assistantFileGlobs } from '../../../src/sandbox/assistant-files.js';
import { json } from '../../support/cli.js';
import { makeDataset, pairFiles, scratch, writeFiles } from '../../support/datasets.js';
import { fullDataset } from './support.js';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

test('only task.toml has the canary or names the pair, and no path names the variant', async () => {
  const { folder, tasks } = await exportHarbor(fullDataset(), scratch(), { canary: 'tweet-7' });
  expect(tasks.map(({ variant }) => variant)).toEqual(['plus', 'minus']);
  for (const { name } of tasks) {
    const files = filesIn(join(folder, name));
    const telling = files.filter((file) =>
      /tweet-7|greeter\/welcome/.test(readFileSync(file, 'utf8')),
    );
    expect(telling).toEqual([join(folder, name, 'task.toml')]);
    expect(files.map((file) => file.slice(folder.length)).join()).not.toMatch(
      /plus|minus|welcome|card/,
    );
  }
});

test('the same pairs give the same digests', async () => {
  const [first, second] = await Promise.all(
    [fullDataset(), fullDataset()].map((dataset) => exportHarbor(dataset, scratch())),
  );
  expect(second.tasks).toEqual(first.tasks);
});

test('an export replaces the tasks of an earlier one, and nothing else', async () => {
  const dataset = makeDataset({ files: pairFiles('other') });
  const { folder } = await exportHarbor(dataset, join(scratch(), 'new/tasks'));
  writeFiles(folder, { 'jobs/kept': '' });
  const { data } = await json(dataset.root, 'export', 'harbor', folder, '--pair', 'other');
  expect(data.tasks).toHaveLength(2);
  expect(
    readdirSync(folder)
      .filter((name) => !name.startsWith('.'))
      .sort(),
  ).toEqual(
    [...data.tasks.map(({ name }) => name), 'dataset.toml', 'jobs', 'paranoia-harbor.json'].sort(),
  );
});

test('a file, or a folder with other things in it, is refused', async () => {
  const folder = writeFiles(scratch(), { 'dataset.toml': 'mine' });
  for (const path of [folder, join(folder, 'dataset.toml')]) {
    await expect(exportHarbor(makeDataset(), path)).rejects.toThrow('is no Harbor export');
  }
  expect(readFileSync(join(folder, 'dataset.toml'), 'utf8')).toBe('mine');
});

test.each([
  [{ env: { A: 'one\nRUN two' } }, {}, 'has a line break'],
  [{ noise: ['!src'] }, {}, 'has a negation'],
  [{}, { baseImage: 'debian\nRUN two' }, 'cannot name an image'],
])('what cannot be exported is refused, and nothing is written: %j', async (repo, options, why) => {
  const folder = join(scratch(), 'tasks');
  await expect(exportHarbor(makeDataset({ repo }), folder, options)).rejects.toThrow(why);
  expect(existsSync(folder)).toBe(false);
});

test.each([
  ['COPY . /workspace', 'COPY context/ /workspace'],
  ['copy --chown=1:1 a \\\n  # why\n  ../b/ /to/', 'copy --chown=1:1 context/a   context/b/ /to/'],
  ['ADD ["a b", "c", "/to/"]', 'ADD ["context/a b", "context/c", "/to/"]'],
  ['RUN --mount=type=bind,target=/s make', 'RUN --mount=type=bind,target=/s,source=context make'],
  ['RUN --mount=src=a,target=/s make', 'RUN --mount=src=context/a,target=/s make'],
  ['ARG BASE_IMAGE=python:3\nFROM $BASE_IMAGE', 'ARG BASE_IMAGE=mine\nFROM $BASE_IMAGE'],
  ['ADD https://example.com/a /a'],
  ['COPY --from=build /a /a'],
  ['RUN --mount=type=cache,target=/c echo \\\n  copy a b'],
  ['RUN cat <<END\nCOPY a b\nEND'],
])('a recipe reads only its own context: %j', (given, moved = given) => {
  expect(relocateContext(given, 'mine')).toBe(moved);
});

test('grep matches the paths that a glob does', () => {
  const paths = `a.log d/a.log a.pid alog notes notes/x/y notes2 src/a.c src/d/b.c src/ab.h é.c a+b
    app/[id]/page .aider.conf d/CLAUDE.md d/.cursor/r .github/agents/a .github/workflows/a x.egg-info/P
    d/node_modules d/node_modules/m/i.js coverage/tmp/a coverage/a {a} f(1)`.split(/\s+/);
  const globs =
    `*.{log,pid} **/*.log notes notes/ ./notes src/** src/**/*.c src/?.c ?.c src/[a-c]b.h
    a+b app/[id]/page src/@(a|b).c ** {a} f(1) {notes,src/{a,z}.c}`.split(/\s+/);
  for (const list of [...globs.map((glob) => [glob]), cacheGlobs, assistantFileGlobs, []]) {
    const { stdout } = spawnSync('grep', ['-E', '-e', toGrepPattern(list, 'repo.yaml')], {
      input: paths.join('\n'),
      env: { PATH: process.env.PATH, LC_ALL: 'C.UTF-8' },
      encoding: 'utf8',
    });
    expect(stdout.split('\n').filter(Boolean), list[0]).toEqual(paths.filter(globMatcher(list)));
  }
});
