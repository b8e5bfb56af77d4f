import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { initDataset } from '../../src/dataset/init.js';
import { json } from '../support/cli.js';
import { scratch } from '../support/datasets.js';
import { needs, peers } from '../support/needs.js';

test("the datasets library loads the starter's export, and the card says what it is", async (context) => {
  await needs(context, 'peers');
  const { root } = await initDataset(scratch(), { name: 'starter', starter: true });
  const folder = `${scratch()}/starter`;
  await json(root, 'export', 'hf', folder);
  const program = `import datasets, json, sys
print(json.dumps([list(datasets.load_dataset(sys.argv[1], name, split="test")) for name in ("pairs", "variants")]))`;
  const env = { HF_HOME: scratch(), HF_HUB_OFFLINE: '1', HOME: scratch() };
  const options = { env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 26 };
  const [pairs, variants] = JSON.parse(
    execFileSync(peers('bin/python'), ['-c', program, folder], options),
  );
  const written = readFileSync(`${folder}/data/pairs.jsonl`, 'utf8').trim().split('\n');
  expect(pairs).toEqual(written.map((line) => JSON.parse(line)));
  expect(variants).toHaveLength(104);
  expect(readFileSync(`${folder}/README.md`, 'utf8')).toMatch(
    /model-written[^]*No\sperson has reviewed[^]*not the 200 pairs/,
  );
});
