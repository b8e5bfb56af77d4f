import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { reference } from '../../scripts/reference.js';
import { createProgram } from '../../src/cli/program.js';
import { jsonSchemas } from '../../src/index.js';
import { bundled } from '../../src/platform/locations.js';
import { recorded } from './support.js';
import { surface } from './surface.js';

const page = (name) => readFileSync(bundled('docs', name), 'utf8');

/** The names in back-ticks, in these columns of a page's tables. */
const namesIn = (text, ...columns) =>
  text
    .split('\n')
    .filter((line) => line.startsWith('|'))
    .flatMap((line) => columns.flatMap((at) => line.split('|')[at]?.match(/`[\w-]+`/g) ?? []))
    .map((name) => name.slice(1, -1))
    .sort();

const lines = ({ values, types, commands }) => [
  ...values,
  ...types.map((name) => `type ${name}`),
  ...Object.entries(commands).flatMap(([name, flags]) => [
    name,
    ...flags.map((flag) => `${name} ${flag}`),
  ]),
];

test('no released export, command, flag or choice disappears', () => {
  const present = new Set(lines(surface()));
  expect(lines(recorded('surface')).filter((line) => !present.has(line))).toEqual([]);
});

test('the command reference is what `node scripts/reference.js` writes', () => {
  expect(page('reference.md')).toBe(reference(createProgram()));
});

test('the library page has each export once, and no other', () => {
  const { values, types } = surface();
  expect(namesIn(page('library.md'), 1)).toEqual(values);
  expect(namesIn(page('library.md'), 3)).toEqual(types);
});

test('the formats page has each schema once, and no other', () => {
  const names = Object.keys(jsonSchemas()).map((name) => name.replace('.schema.json', ''));
  expect(namesIn(page('formats.md'), 4)).toEqual(names.sort());
});
