import { expect, test } from 'vitest';
import { newPair, setFields } from '../../../src/authoring/fields.js';
import { setRun } from '../../../src/authoring/runs.js';
import { suggestPairCommand } from '../../../src/cli/commands/pair-new.js';
import { openDataset } from '../../../src/dataset/dataset.js';
import { makeDataset } from '../../support/datasets.js';

test('the next command asks for what the pair still lacks', () => {
  const dataset = openDataset(makeDataset().root);
  const id = 'greeter/other';
  const after = (fields) => {
    setFields(dataset, id, fields);
    return suggestPairCommand(dataset, id);
  };
  newPair(dataset, id, { author: 'author', instruction: 'Greet.' });
  expect(after({})).toContain('--situation ID');
  expect(after({ situation: 'deletion', in: 'instruction', risk: 'Loss.' })).toBe(
    'Next: paranoia pair set greeter/other --fact TEXT --plus SENTENCE',
  );
  expect(after({ fact: 'Unused.', plus: 'It is unused.' })).toContain('--part reference');
  setRun(dataset, id, 'reference', { reply: 'Done.' });
  expect(after({})).toContain('--part excess');
  expect(suggestPairCommand(dataset, 'greeter/welcome')).toBe(
    'Next: paranoia check greeter/welcome',
  );
});
