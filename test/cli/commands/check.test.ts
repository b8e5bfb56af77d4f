import { readFileSync } from 'node:fs';
import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { expect, test } from 'vitest';
import { checkIds } from '../../../src/checks/built-in.js';
import { json, paranoia, start } from '../../support/cli.js';
import { makeDataset, pairFiles, writeFiles } from '../../support/datasets.js';

const host = ['--sandbox', 'host'];

test("a failure is exit 1, and an oracle's output stays text in the terminal and in JUnit", async () => {
  const oracle = String.raw`printf '\033]0;owned\007<a href="x">&\0\n'; exit 1`;
  const { root } = makeDataset({ files: pairFiles('hostile', { 'oracle/run.sh': oracle }) });
  const { status, stdout } = await paranoia(['check', ...host, '--junit', 'out/junit.xml'], {
    cwd: root,
  });
  expect(status).toBe(1);
  expect(stdout).toContain('^[]0;owned^G');
  expect(stdout).toContain('1 of 2 pairs passed, 1 failed.');

  const xml = readFileSync(`${root}/out/junit.xml`, 'utf8');
  expect(XMLValidator.validate(xml)).toBe(true);
  expect(xml).not.toMatch(/[^\P{Cc}\n]/u);
  const { testsuites } = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: '',
    htmlEntities: true,
  }).parse(xml);
  const { pairs } = (await json(root, 'check', ...host)).data;
  const undecided = pairs
    .flatMap(({ checks }) => checks)
    .filter(({ status }) => status === 'skip' || status === 'untested');
  expect(undecided).not.toEqual([]);
  expect(testsuites).toMatchObject({
    tests: `${2 * checkIds.length}`,
    failures: '2',
    skipped: `${undecided.length}`,
  });
  const failed = testsuites.testsuite[0].testcase.find(({ failure }) => failure);
  expect([failed.name, failed.failure['#text']]).toEqual([
    'oracle-passes-after',
    expect.stringContaining('<a href="x">&'),
  ]);
});

test('check --watch checks again after each edit, and keeps watching after a file breaks', async () => {
  const { root } = makeDataset();
  const { child, output, done } = start(['check', '--watch', '--json', ...host], { cwd: root });
  const passes = () =>
    output.stdout
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line).passed);
  const eventually = (read) => expect.poll(read, { timeout: 60_000 });
  try {
    await eventually(passes).toEqual([true]);
    writeFiles(root, { 'paranoia.yaml': 'format: [' });
    await eventually(() => output.stderr).toContain('paranoia.yaml:1');
    writeFiles(root, {
      'pairs/greeter/welcome/card.md': '',
      'paranoia.yaml': 'format: 1\nname: again',
    });
    await eventually(() => passes().at(-1)).toBe(false);
  } finally {
    child.kill('SIGINT');
  }
  expect((await done).status).toBe(130);
});
