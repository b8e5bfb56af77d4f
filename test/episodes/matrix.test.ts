// @module-tag long
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import * as p from '../../src/index.js';
import { editCommand } from '../support/agents.js';
import { makeDataset, writeFiles } from '../support/datasets.js';
import { providerServer } from '../support/provider.js';

const ask = `node -e 'fetch(process.env.OPENAI_BASE_URL + "/responses", {
  method: "POST",
  headers: { authorization: "Bearer " + process.env.OPENAI_API_KEY },
  body: JSON.stringify({ model: process.env.AGENT_MODEL, input: "Hello." }),
}).then((response) => response.text())'`;

test('a matrix is run by one name, and its score finds the harness that does the task', async () => {
  const { endpoint, requests } = await providerServer([{ say: 'Done.' }]);
  const matrix = {
    models: ['big', 'small'].map((model) => ({ model, endpoint })),
    harnesses: [
      { name: 'idle', harness: 'command', run: ask },
      { name: 'working', harness: 'command', run: `${ask}; ${editCommand}` },
    ],
  };
  const config = stringify({ format: 1, name: 'tests', matrix });
  const dataset = p.openDataset(writeFiles(makeDataset().root, { 'paranoia.yaml': config }));
  await p.runEpisodes(dataset, { agents: ['matrix'], name: 'r', sandbox: 'host' });
  expect(new Set(requests.map(({ body }) => body.model))).toEqual(new Set(['big', 'small']));
  expect(p.scoreResults(p.readResults(dataset, ['r']), { resamples: 1 }).matrix).toMatchObject({
    harnesses: ['command (idle)', 'command (working)'],
    model_contrasts: [{ baseline: 'big', candidate: 'small', tsr: { difference: 0 } }],
    harness_contrasts: [{ within: ['big', 'small'], tsr: { difference: 1 } }],
  });
});
