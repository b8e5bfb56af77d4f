import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { chooseModel } from '../../src/models/model.js';
import { loadPrompt } from '../../src/models/prompts.js';
import { makeDataset, scratch, writeFiles } from '../support/datasets.js';

const endpoint = 'http://127.0.0.1/v1';

function choose(fields, name = undefined) {
  const models = { drafter: { model: 'm', ...fields } };
  const files = { 'paranoia.yaml': stringify({ format: 1, name: 'tests', models }) };
  return chooseModel(makeDataset({ files }), name);
}

test('with no model, the error shows YAML that configures one', () => {
  let hint = '';
  try {
    chooseModel(makeDataset());
  } catch (error) {
    hint = error.problems[0].hint;
  }
  const yaml = hint.slice(hint.indexOf('  models:')).replace(/^ {2}/gm, '');
  const files = { 'paranoia.yaml': `format: 1\nname: tests\n${yaml}\n` };
  expect(chooseModel(makeDataset({ files })).name).toBe('drafter');
});

test.each([
  [{}, /yaml:4: .*an endpoint or a provider/],
  [{ endpoint, provider: 'auto' }, /not both/],
  [{ provider: 'auto', protocol: 'gemini' }, /protocol does not go with a provider/],
  [{ endpoint, api_key: 'secret' }, /unknown field "models.drafter.api_key"/],
  [{ endpoint: 'http://me:secret@127.0.0.1/v1' }, /yaml:6: .*not a plain/],
  [{ endpoint: `${endpoint}?key=secret` }, /not a plain/],
  [{ endpoint, key_env: 'sk-secret' }, /yaml:7: models.drafter.key_env does not name/],
  [{ endpoint, key_env: 'DATABASE_PASSWORD' }, /key_env does not name/],
  [{ endpoint, key_env: 'OPENAI_API_KEY' }, /sent only to https:..api.openai.com/],
  [{ provider: 'auto', key_env: 'OPENAI_API_KEY' }, /sent only to/],
])('refuses %j, and repeats no secret', (fields, message) => {
  expect(() => choose(fields)).toThrow(message);
  expect(() => choose(fields)).not.toThrow('secret');
});

test('a provider takes HF_TOKEN, and an endpoint no key, unless one is named', () => {
  expect(choose({ provider: 'auto' }).key_env).toBe('HF_TOKEN');
  expect(choose({ endpoint }).key_env).toBeUndefined();
});

test('a misspelt model gets a suggestion', () => {
  expect(() => choose({ endpoint }, 'draftr')).toThrow('Did you mean "drafter"?');
});

test("a dataset's prompt overrides the bundled one, and is checked", () => {
  const dataset = makeDataset({ files: { 'templates/prompts/draft-repair.md': 'Fix\n{{all}}' } });
  expect(loadPrompt(dataset, 'draft-repair.md', ['all'])({ all: '$& {{all}}' })).toBe(
    'Fix\n$& {{all}}',
  );
  expect(() => loadPrompt(dataset, 'draft-repair.md', ['findings'])).toThrow(
    'draft-repair.md:2: unknown placeholder {{all}}',
  );
});

test('a prompt cannot be a link out of the dataset', () => {
  const dataset = makeDataset();
  mkdirSync(join(dataset.root, 'templates'));
  symlinkSync(
    writeFiles(scratch(), { 'a.md': 'private' }),
    join(dataset.root, 'templates/prompts'),
  );
  expect(() => loadPrompt(dataset, 'a.md', [])).toThrow('leads out of the dataset');
});
