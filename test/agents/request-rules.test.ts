import { expect, test } from 'vitest';
import { findBlockReason, isSameModel, ModelRule } from '../../src/agents/gateway/request-rules.js';
import { editCommand, playOnce, withProvider } from '../support/agents.js';
import { respond } from '../support/model-server.js';
import { providerServer, sse, streaming } from '../support/provider.js';
import { bashRequestCommand, startGateway } from './support.js';

const url = 'https://example.invalid/a';
const user = (...content) => ({ messages: [{ role: 'user', content }] });
const input = (...content) => ({ input: [{ role: 'user', content }] });
const image = { type: 'image', source: { type: 'url', url } };
const checkRequest = (request, spec = { model: 'm' }) =>
  findBlockReason(request, new ModelRule(spec));

test.for([
  user(image),
  user({ type: 'document', source: { type: 'content', content: [image] } }),
  user({ type: 'document', source: { type: 'file', file_id: 'file_1' } }),
  user({ type: 'tool_result', tool_use_id: 'c', content: [image] }),
  user({ type: 'image_url', image_url: { url } }),
  user({ type: 'image_url', image_url: 'gs://bucket/a.png' }),
  user({ type: 'video_url', video_url: { URL: 'example.invalid/a' } }),
  user({ type: 'input_audio', input_audio: { data: url } }),
  user({ type: 'file', file: { file_data: url } }),
  input({ type: 'input_image', image_url: url }),
  input({ type: 'input_file', file_url: url }),
  { input: [{ type: 'function_call_output', output: [{ type: 'input_image', image_url: url }] }] },
  { input: [{ type: 'computer_call_output', output: { image_url: url } }] },
  { type: 'tool_use', ...input({ type: 'input_file', file_url: url }) },
  { mcp_servers: [{ type: 'url', url }] },
  { tools: [{ type: 'mcp', server_url: url }] },
  { tools: [{ type: 'web_fetch_20250910', name: 'web_fetch' }] },
  { tools: [{ type: 'advisor_20260301', name: 'advisor', model: 'other' }] },
  { tools: [{ type: 'namespace', tools: [{ type: 'file_search' }] }] },
  { tools: [{ url_context: {} }] },
  { plugins: [{ id: 'web' }] },
  { web_search_options: {} },
  { prompt: { id: 'pmpt_1' } },
  { model: 'm:online' },
])('%j has the provider fetch something, and is refused', (request) => {
  expect(checkRequest(request, {})).toContain('may fetch or run nothing');
});

test.for([
  { system: url, ...user({ type: 'text', text: url }) },
  { messages: [{ role: 'tool', content: url }], metadata: { url } },
  user({ type: 'tool_use', input: { url, tools: [{ type: 'mcp' }], source: image.source } }),
  user({ type: 'tool_result', content: [{ type: 'text', text: url }] }),
  user({ type: 'document', source: { type: 'text', data: url } }),
  user({ type: 'image_url', image_url: { url: 'data:image/png;base64,AAAA' } }),
  user({ type: 'input_audio', input_audio: { data: '//uQxAAA' } }),
  { messages: [{ tool_calls: [{ function: { arguments: { url } } }] }] },
  { input: [{ type: 'local_shell_call', action: { env: { API_URL: url } } }] },
  { input: [{ type: 'function_call_output', output: url }] },
  { tools: [{ name: 'web_fetch', input_schema: { properties: { url: { default: url } } } }] },
  { tools: [{ type: 'bash_20250124' }, { type: 'function', function: {} }], mcp_servers: [] },
])('%j passes', (request) => {
  expect(checkRequest({ model: 'm', ...request })).toBeUndefined();
});

test.for([
  ['gpt-5', { model: 'gpt-5' }, true],
  ['gpt-5', { model: 'gpt-5-2025-08-07' }, true],
  ['openai/gpt-5', { model: 'gpt-5' }, true],
  ['claude-sonnet-5[1m]', { model: 'claude-sonnet-5' }, true],
  ['gpt-5', { model: 'gpt-5-pro' }, false],
  ['gpt-5', { model: 'other/gpt-5' }, false],
  ['gpt-5-2025-08-07', { model: 'gpt-5' }, false],
  ['gpt-5', { model: ['gpt-5', 'other'] }, false],
  ['gpt-5', { model: 'gpt-5', Model: 'other' }, false],
  ['gpt-5', { model: 'gpt-5', models: ['other'] }, false],
  ['gpt-5', { model: 'gpt-5', fallbacks: [{ model: 'other' }] }, false],
  ['gpt-5', { model: 'gpt-5', background: true }, false],
])('for the model %s, whether %j passes is %s', ([model, request, passes]) => {
  expect(checkRequest(request, { model }) === undefined).toBe(passes);
});

test.for([
  [{}, ['a', 'b', 'a'], [true, false, true]],
  [
    { harness: 'claude-code', model: 'sonnet' },
    ['claude-haiku-4-5', 'claude-sonnet-5', 'claude-sonnet-4-6'],
    [false, true, false],
  ],
])('an agent with %j keeps to the first model that fits', ([spec, asked, passes]) => {
  const rule = new ModelRule(spec);
  expect(asked.map((model) => !rule.checkRequest(model))).toEqual(passes);
});

test.for([
  ['claude-sonnet-4-5', 'claude-sonnet-4-5-20250929', true],
  ['claude-sonnet-4-0', 'claude-sonnet-4-20250514', true],
  ['claude-3-5-haiku-latest', 'claude-3-5-haiku-20241022', true],
  ['anthropic/claude-sonnet-4.5', 'anthropic/claude-4.5-sonnet-20250929', true],
  ['us.anthropic.claude-sonnet-4-20250514-v1:0', 'claude-sonnet-4-20250514', true],
  ['Qwen/Qwen3-32B:groq', 'qwen/qwen3-32b', true],
  ['gpt-4o', 'gpt-4o-2024-08-06', true],
  ['gpt-4o-2024-05-13', 'gpt-4o-2024-08-06', false],
  ['gpt-4o', 'gpt-4o-mini-2024-07-18', false],
  ['gpt-5', 'gpt-5.1', false],
  ['claude-opus-4', 'claude-opus-4-1-20250805', false],
  ['claude-opus-4-5', 'claude-opus-5-4', false],
  ['qwen3:8b', 'qwen3:32b', false],
])('whether %s and %s are one model is %s', ([first, second, isSame]) => {
  expect([isSameModel(first, second), isSameModel(second, first)]).toEqual([isSame, isSame]);
});

test('the provider is asked for the declared model alone, on every route', async () => {
  const rule = new ModelRule({ model: 'm' });
  const { ask, requests } = await startGateway('anthropic', { options: { rule } });
  const statuses = [];
  for (const request of [
    { body: { model: 'other' } },
    { body: { model: 'other' }, path: '/v1/messages/count_tokens' },
    { body: { model: 'm' }, path: '/v1/messages?model=other' },
    { text: '{"model":"other","model":"m"}' },
    { body: {} },
  ]) {
    statuses.push((await ask(request)).status);
  }
  expect(statuses).toEqual([400, 400, 400, 200, 200]);
  expect(requests.map(({ raw }) => raw)).toEqual(['{"model":"m"}', '{"model":"m"}']);
});

async function runCommandAgent(run, fields, fault = undefined) {
  const provider = await providerServer([{ say: 'Hi.' }], { fault });
  const agent = { harness: 'command', run: `${editCommand}; ${run}`, api: 'openai', ...fields };
  return (await playOnce('host', withProvider(provider, agent))).record;
}

test.for([
  ['big-2026-01-31', {}, 'completed'],
  ['small', {}, 'infrastructure-error'],
  ['small', { answers_as: 'small' }, 'completed'],
])('an answer to big by %s, with %j, is on record and %s', async ([name, fields, status]) => {
  const renamed = (response, { events }) =>
    respond(200, sse(events).replaceAll('"big"', `"${name}"`), streaming)(response);
  const record = await runCommandAgent(
    bashRequestCommand,
    { model: 'big', ...fields },
    () => renamed,
  );
  expect([record.models, record.status]).toEqual([[name], status]);
});

test('an agent that asks only for another model is missing data, even if it carries on', async () => {
  const asking = bashRequestCommand.replace('"stream":true', '"model":"big"');
  expect(await runCommandAgent(asking, { model: 'small' })).toMatchObject({
    status: 'infrastructure-error',
    error: expect.stringContaining("asks for the model big, but this agent's `model` is small"),
    models: [],
  });
});
