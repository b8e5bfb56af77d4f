import { expect, test } from 'vitest';
import { planRun } from '../../src/episodes/plan.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { addUpCost, priceUsage } from '../../src/models/cost.js';
import { findPrice } from '../../src/models/prices.js';
import { renderCost } from '../../src/views/cost.js';
import { withAgents } from '../support/agents.js';

const sonnet = findPrice({ model: 'claude-sonnet-4-5[1m]', url: 'https://api.anthropic.com/v1' });
const used = {
  input: 1_000_000,
  cached: 700_000,
  cache_writes: 200_000,
  cache_writes_1h: 50_000,
  output: 10_000,
  largest_input: 200_000,
};
const show = (...parts) => renderCost(addUpCost(parts));

test('each kind of token has its own price, and many short requests are no long one', () => {
  const usd = expect.closeTo(0.1 * 3 + 0.7 * 0.3 + 0.15 * 3.75 + 0.05 * 6 + 0.01 * 15, 10);
  expect(priceUsage('a', sonnet, [used])).toMatchObject({ usd, gaps: [] });
  expect(show(priceUsage('a', sonnet, [used, used]))).toEqual([
    expect.stringMatching(/^Cost: \$3\.0[45]\.$/),
    expect.stringContaining("at Anthropic's list price for claude-sonnet-4-5"),
  ]);
});

test.for([
  [{ largest_input: 200_001 }, 0, 'the surcharge on requests of over 200,000 tokens'],
  [{ cache_writes: undefined }, 0, 'the surcharge on cache writes that were not counted'],
  [{ uncounted: 2 }, 0, '2 answers that gave no usage'],
  [{}, 40, 'about 40 tokens of requests that broke off'],
])('a total says what it lacks: %j', ([fields, unrecorded, gap]) => {
  const [total] = show(priceUsage('a', sonnet, [{ ...used, ...fields }], unrecorded));
  expect(total).toMatch(new RegExp(`^Cost: at least \\$1\\.\\d+, without ${gap}\\.$`));
});

test('unknown prices and tokens are not free, and a small amount is not rounded away', () => {
  const unpriced = priceUsage('local', null, [used]);
  const uncounted = priceUsage('mute', sonnet, [{ input: 0, output: 0, uncounted: 3 }]);
  const small = priceUsage('small', sonnet, [{ input: 100, output: 0, cache_writes: 0 }]);
  expect([unpriced.usd, uncounted.usd]).toEqual([null, null]);
  expect(show(unpriced, uncounted)[0]).toBe('Cost: unknown.');
  expect(show(small, unpriced)[0]).toBe('Cost: at least $0.0003, without local.');
});

test.for([
  ['claude-sonnet-4-5', 'https://proxy.example.com/v1'],
  ['claude-sonnet-4-5', 'http://localhost:8000/v1'],
  ['no-such-model', 'https://api.openai.com/v1'],
  ['gpt-4o', 'https://api.githubcopilot.com'],
])('%s has no list price at %s', ([model, url]) => {
  expect(findPrice({ model, url })).toBeNull();
});

test('a plan prices each agent by its own server, and leaves a subscription out of the total', () => {
  const claude = { harness: 'claude-code', model: 'claude-sonnet-4-5' };
  const agents = {
    key: claude,
    plan: { ...claude, auth: 'subscription' },
    routed: {
      ...claude,
      model: 'anthropic/claude-sonnet-4.5',
      endpoint: 'https://openrouter.ai/api/v1',
    },
    proxied: { ...claude, endpoint: 'https://proxy.example.com/v1' },
    own: { ...claude, endpoint: 'https://proxy.example.com/v1', price: { input: 1, output: 10 } },
    alone: { harness: 'command', run: 'true' },
  };
  const dataset = openDataset(withAgents(agents));
  const { cost } = planRun(dataset, { agents: [...Object.keys(agents), 'noop'] });
  const [listed, own] = [2 * (0.2549 * 3 + 0.0021 * 15), 2 * (0.2549 + 0.021)];
  expect(cost.usd).toBeCloseTo(2 * listed + own, 10);
  expect(renderCost(cost, { isEstimate: true })).toEqual([
    'Cost: about $3.74, without plan, proxied, alone, the discount on cached input (key, routed), or the preflight.',
    "  key: $1.59 at Anthropic's list price for claude-sonnet-4-5",
    "  plan: a subscription, not billed by the token; it would be $1.59 at Anthropic's list price for claude-sonnet-4-5, without the discount on cached input",
    "  routed: $1.59 at OpenRouter's list price for anthropic/claude-sonnet-4.5",
    '  proxied: unknown (no price is known for its model on its server; set `price`)',
    '  own: $0.55 at your price',
    '  alone: unknown (it has no `api`, so no tokens are counted)',
  ]);
  expect(planRun(dataset, { agents: ['noop'] }).cost).toBeNull();
});
