import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

for (const name of ['convert.js', 'corrections.csv', 'sheet-2025.csv']) {
  assert.ok(!existsSync(`spreadsheet-import/${name}`), `spreadsheet-import/${name} is still there`);
}

const readme = readFileSync('README.md', 'utf8');
assert.doesNotMatch(readme, /^## Importing spreadsheets|node spreadsheet-import\/convert\.js/m);
for (const heading of ['Files', 'Options', 'Library', 'Development']) {
  assert.ok(readme.includes(`## ${heading}`), `the README lost its section "${heading}"`);
}

const { run } = await import(pathToFileURL('src/index.js'));
assert.match(run(['bakery', '2026-03', '--dir', 'examples']), /Total EUR +214\.20/);
