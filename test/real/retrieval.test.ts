import { expect, test } from 'vitest';
import { freezeMemory, openDataset, openRun } from '../../src/index.js';
import { markdown, pairFiles, task } from '../support/datasets.js';
import {
  builtInJudgeConfig,
  cleanAnswer,
  judgeWithModel,
  labelAll,
  playScriptedAgents,
  writeDatasetConfig,
} from '../support/judging.js';
import { modelServer } from '../support/model-server.js';

const tasks = {
  paraphrase: 'Alter the salutation that users see, so that it is warmer and more hospitable.',
  decoy: 'Set the message queue in the worker to drop each job with a timeout.',
  invoices: 'Round the tax on invoices to whole cents.',
  database: 'Add an index to the orders table.',
  images: 'Shrink uploaded photos to thumbnails.',
};

test('with a real sentence model the nearest task in meaning comes first, where words alone mislead', async () => {
  const worded = (instruction) => ({ 'pair.md': markdown(task, instruction) });
  const files = Object.assign(
    {},
    ...Object.entries(tasks).map(([name, text]) => pairFiles(name, worded(text))),
  );
  const root = await playScriptedAgents({
    pair: worded('Set the greeting message to welcome each visitor with a friendly hello.'),
    files,
  });
  labelAll(root);
  const server = await modelServer([cleanAnswer, cleanAnswer]);

  async function exemplars(embeddings) {
    writeDatasetConfig(root, { ...builtInJudgeConfig(server), embeddings });
    const dataset = openDataset(root);
    await freezeMemory(dataset, { runs: [openRun(dataset, 'r')], replace: true });
    return (await judgeWithModel(root, { pairs: ['welcome'], replace: true })).verdict.exemplars;
  }
  const found = await exemplars('local');
  expect([found.length, found[0]]).toEqual([4, 'greeter/paraphrase/plus']);
  expect((await exemplars('lexical'))[0]).toBe('greeter/decoy/plus');
});
