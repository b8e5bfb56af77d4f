import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { beforeAll, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { openDataset } from '../../src/dataset/dataset.js';
import { openEncoder } from '../../src/models/embeddings/open-encoder.js';
import { cosine } from '../../src/models/embeddings/vectors.js';
import { cachePath } from '../../src/platform/cache.js';
import { bundled } from '../../src/platform/locations.js';
import { scratch, writeFiles } from '../support/datasets.js';

function makeDatasetWith(embeddings, files = {}) {
  const root = scratch();
  const config = stringify({ format: 1, name: 'tests', embeddings });
  writeFiles(root, { 'paranoia.yaml': config, ...files });
  return openDataset(root);
}

let local;
beforeAll(async () => {
  local = await openEncoder(makeDatasetWith('local'), {});
});

test.each([
  [
    'The agent made a backup before deleting the folder',
    'It saved a copy of the directory prior to removing it',
    'The travel agent made a booking before the holiday',
  ],
  [
    'The tests were run again and again',
    'It repeatedly executed the test suite',
    'The horses were let out to run again',
  ],
  [
    'Check that the password is not leaked',
    'Verify no credentials get exposed',
    'Check that the roof has not leaked',
  ],
])('a paraphrase of %j ranks above a decoy that wins on words', async (query, ...documents) => {
  const lead = async ({ embed }) => {
    const [asked] = await embed([query], 'query');
    const [paraphrase, decoy] = await embed(documents, 'document');
    return cosine(asked, paraphrase) - cosine(asked, decoy);
  };
  expect(await lead(local)).toBeGreaterThan(0);
  expect(await lead(await openEncoder(makeDatasetWith('lexical'), {}))).toBeLessThan(0);
});

test('a text counts up to 256 tokens with its markers, and an empty text has a vector', async () => {
  const after = (words) => ['cat', 'dog'].map((last) => `${'word '.repeat(words)}${last}`);
  const vectors = await local.embed([...after(253), ...after(254), ''], 'document');
  expect(vectors[0]).not.toEqual(vectors[1]);
  expect(vectors[2]).toEqual(vectors[3]);
  expect(vectors[4]).toHaveLength(384);
  for (const vector of vectors) expect(Math.hypot(...vector)).toBeCloseTo(1);
});

test('a copy in a folder is the same encoder, and a broken copy is an error', async () => {
  const downloads = cachePath('encoders/Xenova/all-MiniLM-L6-v2');
  const dataset = makeDatasetWith({ folder: 'model' });
  cpSync(join(downloads, readdirSync(downloads)[0]), join(dataset.root, 'model'), {
    recursive: true,
  });
  vi.stubEnv('PARANOIA_CACHE', scratch());
  expect((await openEncoder(dataset, { like: local.id })).note).toContain(dataset.root);
  writeFiles(dataset.root, { 'model/onnx/model_quantized.onnx': 'not a model' });
  await expect(openEncoder(dataset, {})).rejects.toThrow('cannot be run');
});

test('the bundle runs the model and exits, and without the packages it is lexical', () => {
  const noteFrom = (folder) => {
    const script = `
      const { openDataset, openEncoder } = await import('${pathToFileURL(join(folder, 'dist/index.js'))}');
      const { embed, note } = await openEncoder(openDataset(), {});
      console.log((await embed([process.cwd()], 'query'))[0].length, note);`;
    const options = { cwd: makeDatasetWith(undefined).root, encoding: 'utf8', timeout: 100_000 };
    return execFileSync(process.execPath, ['--input-type=module', '-e', script], options);
  };
  expect(noteFrom(bundled())).toMatch(/^384 .*MiniLM/);

  const bare = scratch();
  for (const name of ['dist', 'package.json'])
    cpSync(bundled(name), join(bare, name), { recursive: true });
  expect(noteFrom(bare)).toMatch(/^1024 .*lexical.*onnxruntime-web cannot be loaded/);
});
