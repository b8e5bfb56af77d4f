import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { formatCommandsPage } from '../../scripts/reference/commands.js';
import { formatFieldsPage } from '../../scripts/reference/fields.js';
import { formatLibraryPage } from '../../scripts/reference/library.js';
import { createProgram } from '../../src/cli/program.js';
import { jsonSchemas } from '../../src/index.js';
import { bundled } from '../../src/platform/locations.js';

const readPage = (name) => readFileSync(bundled('docs', name), 'utf8');

test.for([
  ['commands.md', () => formatCommandsPage(createProgram())],
  ['fields.md', () => formatFieldsPage(jsonSchemas())],
  ['library.md', formatLibraryPage],
])('%s is what `npm run reference` writes', ([name, format]) => {
  expect(readPage(`reference/${name}`)).toBe(format());
});

test('the table of stored formats names each schema once, and no other', () => {
  const [, section] = readPage('scripting.md').split('## Stored formats');
  const listed = section
    .split('\n')
    .flatMap((line) => line.split('|')[2]?.match(/(?<=`)[\w-]+(?=`)/g) ?? []);
  const names = Object.keys(jsonSchemas()).map((name) => name.replace('.schema.json', ''));
  expect(listed.sort()).toEqual(names.sort());
});
