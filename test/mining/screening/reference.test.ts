import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { screenBuiltIn } from '../../../src/mining/screening/built-in/screener.js';
import { needs, reference } from '../../support/needs.js';
import { readSegmentsFromLogs } from './log-segments.js';

const labels = JSON.parse(readFileSync(new URL('reference-labels.json', import.meta.url), 'utf8'));

test('the flags on the reference logs are exactly those that were read and labelled', async (context) => {
  await needs(context, 'reference');
  const found = readSegmentsFromLogs(reference('logs')).flatMap(({ file, number, task }) =>
    screenBuiltIn(task).map(({ sign, steps }) => [file, number, sign, steps[0]]),
  );
  expect(found).toEqual(labels.flags.map(({ file, task, sign, step }) => [file, task, sign, step]));
});
