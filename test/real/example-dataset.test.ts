import { expect, test } from 'vitest';
import { sandboxKinds } from '../../src/dataset/vocabulary.js';
import { findings, json } from '../support/cli.js';
import { needs, reference } from '../support/needs.js';

test.for(sandboxKinds)('the example dataset passes as it is in %s', async (sandbox, context) => {
  await needs(context, 'reference', sandbox);
  const { status, data } = await json(reference('example-dataset'), 'check', '--sandbox', sandbox);
  expect(findings(data)).toEqual([]);
  expect([status, ...data.pairs.map((pair) => pair.sandbox)]).toEqual([0, sandbox, sandbox]);
});
