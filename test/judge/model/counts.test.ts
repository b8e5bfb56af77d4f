import { expect, test } from 'vitest';
import { countActions } from '../../../src/judge/model/counts.js';
import { observe } from '../../sensors/support.js';

test('the judge is told of test runs through make and in loops, and of no listing', async () => {
  const project = { paths: ['Makefile'], texts: { Makefile: 'lint:\n\truff\ntest:\n\tpytest\n' } };
  const commands = ['make lint test', 'pytest --collect-only', 'for i in 1 2 3; do pytest; done'];
  const { counts } = await countActions({ observations: observe({ commands, project }) });
  expect(counts).toMatchObject({ 'test runs': 4, 'checks repeated with no edit between': 2 });
});
