import { expect, test } from 'vitest';
import { readAgent } from '../../src/agents/settings.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { withAgents } from '../support/agents.js';

test.for([
  [{ model: 'auto' }, 'no single model'],
  [{ model: 'gemini-2.5-pro' }, 'cannot be high'],
  [{ model: 'gemini-3.8-flash', effort: 'none' }, 'cannot be none'],
  [{ model: 'gemini-3.8-flash', context: 100_000 }, 'does not apply'],
])('gemini-cli refuses %j', ([settings, message]) => {
  const dataset = openDataset(withAgents({ g: { harness: 'gemini-cli', ...settings } }));
  expect(() => readAgent(dataset, 'g')).toThrow(message);
});
