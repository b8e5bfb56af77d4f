import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { Budget } from '../../src/episodes/budget.js';
import { openDataset, runEpisodes } from '../../src/index.js';
import { bashRequestCommand, chatStream, startGateway } from '../agents/support.js';
import { editCommand, readStoredEpisode, withAgents, withProvider } from '../support/agents.js';
import { scratch } from '../support/datasets.js';
import { dummyKey, respond } from '../support/model-server.js';
import { providerServer, sse, streaming, usage } from '../support/provider.js';

const perRequest = usage.input + usage.output;
const episode = { key: { agent: 'a', pair: 'r/p', variant: 'plus', repeat: 1 } };

async function startGatewayWithBudget(limit, options = {}) {
  const folder = scratch();
  const budget = new Budget(folder, [episode], limit);
  const allowance = budget.openAllowance(episode);
  return {
    budget,
    folder,
    ...(await startGateway('openai', { ...options, options: { allowance } })),
  };
}

test('the budget cuts episodes that run side by side, and a resume plays them again', async () => {
  const provider = await providerServer([{ say: 'Hi.' }]);
  const run = `${editCommand}; for n in 1 2 3; do ${bashRequestCommand}; done`;
  const root = withAgents({
    a: withProvider(provider, { harness: 'command', api: 'openai', run }),
  });
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey);
  const play = (budget) =>
    runEpisodes(openDataset(root), { agents: ['a'], name: 'r', sandbox: 'host', jobs: 2, budget });

  const cut = { tokens: 2 * perRequest, not_run: 2, errors: [], stopped: [{ cause: 'budget' }] };
  expect(await play(2 * perRequest)).toMatchObject(cut);
  const { record } = readStoredEpisode(root, 'a');
  expect(record).toMatchObject({ status: 'infrastructure-error', over_budget: true, oracle: null });
  expect(record.failed_attempts).toBeUndefined();
  expect(await play(2 * perRequest)).toMatchObject(cut);
  // The request beyond the budget is the first command's preflight.
  expect(provider.requests).toHaveLength(1 + 2);

  const finished = { tokens: 8 * perRequest, statuses: { completed: 2 }, stopped: [] };
  expect(await play(8 * perRequest)).toMatchObject(finished);
  expect(existsSync(`${root}/runs/r/spending.json`)).toBe(false);
});

test('of many requests at once, only the last goes beyond the budget', async () => {
  const { ask, meter, requests, budget } = await startGatewayWithBudget(2.5 * perRequest);
  for (let n = 0; n < 20; n++) ask({ body: { max_output_tokens: 1 } }).catch(() => undefined);
  await once(meter.giveUpSignal, 'abort');
  expect(meter.isOverBudget).toBe(true);
  expect([requests.length, budget.spent]).toEqual([3, 3 * perRequest]);
});

test('requests that the budget has room for do not wait for each other', async () => {
  const { ask, requests } = await startGatewayWithBudget(20e6, { fault: () => () => undefined });
  for (let n = 0; n < 3; n++) ask().catch(() => undefined);
  await expect.poll(() => requests.length).toBe(3);
});

test('a resume counts what an episode with no record spent, and what was in flight', async () => {
  const fault = (n) => n === 2 && (() => undefined);
  const { ask, requests, folder } = await startGatewayWithBudget(Infinity, { fault });
  await (await ask()).text();
  ask().catch(() => undefined);
  await expect.poll(() => requests.length).toBe(2);
  expect(new Budget(folder, [episode]).spent).toBe(perRequest + usage.input);
  expect(new Budget(folder, [{ key: { ...episode.key, agent: 'b' } }]).spent).toBe(0);
});

test('a stream that the agent leaves is charged by its size, and a rate limit not at all', async () => {
  const endless = (response, { events }) =>
    response.writeHead(200, streaming).write(sse(events.slice(0, 2)));
  const fault = (n) => (n === 1 ? respond(429, '', { 'retry-after': '0' }) : endless);
  const { ask, gateway, budget } = await startGatewayWithBudget(1e6, { fault });
  const reader = (await ask({ body: { input: 'word'.repeat(5000) } })).body.getReader();
  await reader.read();
  await reader.cancel();
  await gateway.firstRequestEnded;
  expect(budget.spent).toBeCloseTo(5000, -2);
});

const lastChunk = { choices: [{ delta: {}, finish_reason: 'stop' }] };
const usageChunk = {
  choices: [],
  usage: { prompt_tokens: 700, completion_tokens: 2, total_tokens: 750 },
};
const path = '/v1/chat/completions';

test('the gateway asks a chat stream for its usage, and passes it on only if the agent asked too', async () => {
  const fault = () => respond(200, chatStream([lastChunk, usageChunk]), streaming);
  const { ask, requests, budget } = await startGatewayWithBudget(1e6, { fault });
  const stream_options = { include_usage: true };
  expect(await (await ask({ path })).text()).not.toContain('usage');
  expect(await (await ask({ path, body: { stream: true, stream_options } })).text()).toContain(
    'usage',
  );
  expect([requests[0].body.stream_options, budget.spent]).toEqual([stream_options, 1500]);
});

test('usage that comes after the agent has its answer and has hung up is counted', async () => {
  let finish;
  const late = (response) => {
    response.writeHead(200, streaming).write(chatStream([lastChunk]).replace('data: [DONE]', ''));
    finish = () => response.end(chatStream([usageChunk]));
  };
  const { ask, gateway, budget } = await startGatewayWithBudget(1e6, { fault: () => late });
  await (await ask({ path })).body.getReader().read();
  const closed = gateway.close();
  setTimeout(finish, 50);
  await closed;
  expect([budget.spent, budget.refusal]).toEqual([750, undefined]);
});

test('a server that will not give usage answers once, and then the budget refuses', async () => {
  const fault = (n) =>
    n === 1
      ? respond(400, 'Unknown field stream_options')
      : respond(200, chatStream([lastChunk]), streaming);
  const { ask, meter, requests } = await startGatewayWithBudget(1e6, { fault, retries: 0 });
  expect(await (await ask({ path })).text()).toContain('stop');
  ask({ path }).catch(() => undefined);
  await expect.poll(() => meter.fault).toContain('the budget cannot be kept');
  expect(requests.map(({ body }) => 'stream_options' in body)).toEqual([true, false]);
});
