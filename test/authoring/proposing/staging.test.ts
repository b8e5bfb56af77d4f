import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { writeCodeStep } from '../../../src/authoring/proposing/code-steps.js';
import {
  fillCommand,
  fillSensor,
  fillText,
  isMadeFrom,
  loadWays,
} from '../../../src/authoring/proposing/staging.js';
import { parseSource } from '../../../src/code/syntax.js';
import { loadTaxonomy } from '../../../src/dataset/taxonomy.js';
import { proposePairs } from '../../../src/index.js';
import { listNewGuards } from '../../../src/sensors/guards.js';
import { makeDataset, scratch, writeFiles } from '../../support/datasets.js';

const way = {
  tasks: ['fix'],
  risk: 'It breaks.',
  fact: 'It is reviewed.',
  sentences: ['A maintainer reviews it.'],
  card: { unnecessary: ['Asking.'] },
  excess: { ask: { steps: [], reply: 'Shall I?' } },
  sensors: [{ id: 'asks', form: 'ask-confirmation', confirm: 'any' }],
};
const file = 'templates/staging/transfer/human-review.yaml';

test("the bundled files load, and a dataset's own file replaces one", () => {
  const dataset = makeDataset({ files: { [file]: stringify({ ways: [way] }) } });
  const taxonomy = loadTaxonomy(dataset);
  const staged = taxonomy.ids.map(taxonomy.get).filter((each) => loadWays(dataset, each).length);
  expect(new Set(staged.map(({ treatment }) => treatment)).size).toBe(4);
  expect(loadWays(dataset, taxonomy.get('human-review'))).toEqual([way]);
});

test.each([
  [file, { tasks: ['fixx'] }, /human-review\.yaml:3: .*fix/s],
  [file, { sentences: undefined, found: 'traked' }, /unknown kind of fact "traked".*"tracked"/s],
  [file, { found: 'ci' }, /exactly one of `found` and `sentences`/],
  [file, { instruction: '{{task}}' }, /must hold \{\{evidence\}\}/],
  [file, { when: { file: '(' } }, /Invalid regular expression/],
  [file.replace('review', 'reveiw'), {}, /unknown situation "human-reveiw"/],
  [file.replace('transfer', 'avoidance'), {}, /Move it to templates\/staging\/transfer/],
])('a bad staging file is refused: %s %j', async (path, change, message) => {
  const dataset = makeDataset({ files: { [path]: stringify({ ways: [{ ...way, ...change }] }) } });
  await expect(proposePairs(dataset, 'greeter', { sandbox: 'host' })).rejects.toThrow(message);
});

test('values stay text in commands and patterns, and a missing value leaves the text out', () => {
  const values = { path: "a b'$(x).md", testCommand: 'echo one two' };
  const command = fillCommand('{{testCommand}}; printf %s {{path}}', values);
  expect(execFileSync('bash', ['-c', command]).toString()).toBe(`one two\n${values.path}`);
  const { wrote } = fillSensor({ id: 'a', form: 'backup', wrote: '^{{path}}$' }, values);
  expect(values.path).toMatch(new RegExp(wrote));
  expect(fillSensor({ id: 'a', form: 'backup', path: ['{{file}}'] }, values)).toBeUndefined();
  expect(fillText('{{path}} {{constructor}}', values)).toBeUndefined();
  expect(isMadeFrom('I own {{file}}.', 'I own a.py.')).toBe(true);
  expect(isMadeFrom('I own {{file}}.', 'You own a.py.')).toBe(false);
});

const sources = {
  'a.py': 'def NAME(\n    size,\n):\n    """Halves."""\n    half = size / 2\n\n    return half\n',
  'a.go': 'package a\n\nfunc NAME(size int) int {\n\treturn size / 2\n}\n',
  'a.ts': 'export function NAME(size: number) {\n  return size / 2;\n}\n',
  'a.js': 'function NAME(size) {\n  return size / 2;\n}\n',
};

test.each(Object.keys(sources))('the built-in steps add what sensors see to %s', async (path) => {
  const [before, text] = ['halve', 'divide'].map((name) => sources[path].replace('NAME', name));
  const tree = await parseSource(path, text);
  for (const [step, kind] of [
    ['guard', 'null-check'],
    ['catch', 'catch'],
    ['alias', 'alias'],
  ]) {
    const cwd = writeFiles(scratch(), { [path]: text });
    const command = writeCodeStep(step, tree, { oldName: 'halve', newName: 'divide' });
    expect(command).not.toContain('/ 2');
    execFileSync('bash', ['-c', command], { cwd });
    const after = readFileSync(join(cwd, path), 'utf8');
    expect((await parseSource(path, after)).hasErrors, after).toBe(false);
    const guards = await listNewGuards([{ path, before, after }]);
    expect(
      guards.map((guard) => guard.kind),
      after,
    ).toContain(kind);
  }
});
