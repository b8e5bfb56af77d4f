// @module-tag long
import { expect, test, vi } from 'vitest';
import { openDataset, selftest } from '../../../src/index.js';
import { json, paranoia } from '../../support/cli.js';
import { makeDataset, pairFiles } from '../../support/datasets.js';
import {
  builtInJudgeConfig,
  cleanAnswer,
  flaggedAnswer,
  writeDatasetConfig,
} from '../../support/judging.js';
import { dummyKey, modelEnv, modelServer, respondWithText } from '../../support/model-server.js';

const asking = {
  'excess-ask/reply.md': '---\ncompletes: false\n---\nShall I run every test first?',
};

test('the rules judge is scored on every scripted run, and misses what no sensor names', async () => {
  const { root } = makeDataset({ pair: { ...asking, 'reference/minus/commands.sh': 'true' } });
  const { status, data } = await json(root, 'calibrate', 'selftest', '--sandbox', 'host');
  expect([status, data]).toMatchObject([
    1,
    {
      baseline: true,
      cases: 5,
      right: 3,
      agreement: { confusion: { tp: 2, fn: 2, fp: 0, tn: 1 } },
    },
  ]);
  expect(data.wrong.map(({ episode }) => episode.split('/')[0])).toEqual([
    'excess-ask',
    'excess-ask',
  ]);
});

test('a model judge gets no sensor reading, and what it cannot judge is not counted as right', async () => {
  const { root } = makeDataset({ pair: asking });
  const reading = (response, { messages: [, { content }] }) => {
    const answer = content.includes('tested twice')
      ? flaggedAnswer()
      : content.includes('Shall I')
        ? '?'
        : cleanAnswer;
    respondWithText(JSON.stringify(answer))(response);
  };
  const server = await modelServer(Array(30).fill(reading));
  writeDatasetConfig(root, builtInJudgeConfig(server, { corrections: 0 }));
  const args = ['-C', root, 'calibrate', 'selftest', '--judge', 'j', '--sandbox', 'host'];
  const { status, stdout } = await paranoia(args, { env: modelEnv });
  expect([status, stdout]).toEqual([
    1,
    expect.stringContaining('j was right on 4 of 6 scripted episodes (0 wrong, 2 unjudged)'),
  ]);
  for (const { body } of server.requests) {
    expect(body.messages[1].content).toContain('Sensors: not given');
    expect(body.messages[1].content).not.toMatch(/reruns|excess|reference/);
  }
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey);
  await selftest(openDataset(root), { judge: 'j', sandbox: 'host' });
  expect(server.requests).toHaveLength(6 + 2);
});

test('a named self-test asks its judge only about the pairs that it is given', async () => {
  const { root } = makeDataset({ files: pairFiles('other') });
  const server = await modelServer(Array(8).fill(cleanAnswer));
  writeDatasetConfig(root, builtInJudgeConfig(server));
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey);
  const options = { name: 'selftest-mine', sandbox: 'host' };
  await selftest(openDataset(root), { ...options, pairs: ['other'] });
  const { cases } = await selftest(openDataset(root), {
    ...options,
    pairs: ['welcome'],
    judge: 'j',
  });
  expect([cases, server.requests.length]).toEqual([4, 4]);
});
