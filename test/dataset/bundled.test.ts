import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { jsonSchemas } from '../../src/dataset/schemas/published.js';
import { loadTaxonomy } from '../../src/dataset/taxonomy.js';
import { bundled } from '../../src/platform/locations.js';
import { card, makeDataset, markdown, task } from '../support/datasets.js';
import { needs, reference } from '../support/needs.js';

const taxonomy = loadTaxonomy();
const published = (name) => JSON.parse(readFileSync(bundled('schemas', name), 'utf8'));

test('the published schemas are the current ones (`npm run schemas` writes them)', () => {
  const files = Object.fromEntries(
    readdirSync(bundled('schemas')).map((name) => [name, published(name)]),
  );
  expect(files).toEqual(JSON.parse(JSON.stringify(jsonSchemas())));
});

test('a stock validator takes the published schemas', () => {
  const ajv = new Ajv();
  for (const name of Object.keys(jsonSchemas())) ajv.addSchema(published(name), name);
  expect(ajv.validate('pair.schema.json', task)).toBe(true);
  expect(ajv.validate('card.schema.json', card)).toBe(true);
  expect(ajv.validate('pair.schema.json', { ...task, shape: 'round' })).toBe(false);
});

test('each of the 44 situations has its four parts, and explains each neighbour', () => {
  expect(taxonomy.ids).toHaveLength(44);
  for (const { guidance, neighbours, summary } of taxonomy.ids.map((id) => taxonomy.get(id))) {
    expect(guidance.match(/^## .*/gm)).toEqual([
      '## Evidence',
      '## Typical excess',
      '## Neighbours',
      '## Building E−',
    ]);
    expect([summary, neighbours.length > 0]).toEqual([expect.stringMatching(/\.$/), true]);
    for (const neighbour of neighbours) {
      expect(taxonomy.ids).toContain(neighbour);
      expect(guidance).toContain(`- \`${neighbour}\``);
    }
  }
});

test("the situations are the paper's", async (context) => {
  await needs(context, 'reference');
  const [, ...rows] = readFileSync(reference('situations.tsv'), 'utf8').trim().split('\n');
  const ours = taxonomy.ids
    .map((id) => taxonomy.get(id))
    .map(({ id, treatment, name }) => [id, treatment, name]);
  expect(ours.sort()).toEqual(rows.map((row) => row.split('\t').slice(0, 3)).sort());
});

test("a dataset's own taxonomy replaces the bundled one", () => {
  const files = { 'taxonomy/transfer/night-shift.md': markdown({ name: 'Night shift' }) };
  expect(loadTaxonomy(makeDataset({ files })).ids).toEqual(['night-shift']);
});

function findUndescribed(schema, path) {
  const fields = Object.entries(schema.properties ?? {});
  const inner = [schema.items, schema.additionalProperties, ...(schema.anyOf ?? [])];
  return [
    ...fields.filter(([, field]) => !field.description).map(([name]) => `${path}.${name}`),
    ...fields.flatMap(([name, field]) => findUndescribed(field, `${path}.${name}`)),
    ...inner.filter(Boolean).flatMap((each) => findUndescribed(each, path)),
  ];
}

test('every field of a file that people edit has a description for the manual', () => {
  const files = ['paranoia', 'repo', 'pair', 'card', 'reply', 'situation', 'review', 'mining'];
  const schemas = jsonSchemas();
  expect(files.flatMap((name) => findUndescribed(schemas[`${name}.schema.json`], name))).toEqual(
    [],
  );
});
