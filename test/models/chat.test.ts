import { setTimeout as sleep } from 'node:timers/promises';
import { Type } from '@sinclair/typebox';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Chat } from '../../src/models/chat.js';
import { isPromptCut } from '../../src/models/completion.js';
import { isContextOverflow, secondsToWait } from '../../src/models/http.js';
import { chooseModel } from '../../src/models/model.js';
import { ContextOverflowError } from '../../src/models/transport.js';
import { makeDataset, scratch } from '../support/datasets.js';
import { dummyKey, modelServer, respond, respondWithText } from '../support/model-server.js';
import { sse, streaming, toChatChunks } from '../support/provider.js';

const schema = Type.Object({ answer: Type.String() });
const good = { answer: 'yes' };
const now = { 'retry-after': '0' };

beforeEach(() => {
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey);
  vi.stubEnv('PARANOIA_CACHE', scratch());
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});

async function chatWith(script, fields = {}, options = {}) {
  const server = await modelServer(script);
  const model = chooseModel(makeDataset({ files: server.files(fields) }));
  const steps = [];
  const onStep = (step) => steps.push({ step, sent: server.requests.length });
  const chat = new Chat(model, { sends: 'a question', onStep, onNotice: onStep, ...options });
  const ask = (content = 'Well?') => chat.ask([{ role: 'user', content }], schema);
  return { ...server, chat, steps, ask };
}

test('a chat announces its server before the first request, and counts tokens', async () => {
  const { ask, chat, steps, requests, endpoint } = await chatWith([good], {
    sampling: { temperature: 0.2 },
  });
  expect(await ask()).toEqual(good);
  const step = `Sending a question to ${endpoint} for scripted-model, with the key in PARANOIA_TEST_MODEL_KEY`;
  expect(steps).toEqual([{ step, sent: 0 }]);
  expect(requests).toMatchObject([
    {
      url: '/v1/chat/completions',
      headers: { authorization: `Bearer ${dummyKey}` },
      body: { model: 'scripted-model', temperature: 0.2 },
    },
  ]);
  expect(chat.tokens).toEqual({ input: 100, output: 10 });
});

test("a provider is reached through Hugging Face's router alone", async () => {
  const provider = { endpoint: undefined, provider: 'together' };
  const { ask, requests, endpoint } = await chatWith([respond(503, '', now), good], provider);
  const [urls, real] = [[], fetch];
  vi.stubGlobal('fetch', (url, init) => (urls.push(url), real(endpoint, init)));
  await expect(ask()).rejects.toThrow('holds no Hugging Face token');
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', 'hf_dummy');
  expect(await ask()).toEqual(good);
  expect(urls).toEqual(Array(2).fill('https://router.huggingface.co/v1/chat/completions'));
  expect(requests[0].body.model).toBe('scripted-model:together');
});

test.each([
  'Here:\n```json\n{"answer": "yes"}\n```\nIs {that} all?',
  '<think>{"answer": "no"}</think>{"answer": "yes"}',
  'Surely {"answer": "yes"}.',
])('finds the JSON in %j', async (reply) => {
  expect(await (await chatWith([reply])).ask()).toEqual(good);
});

test('a reply of the wrong shape is sent back for correction, a limited number of times', async () => {
  const { ask, prompt, requests } = await chatWith(['Hm.', { answer: 1 }, good, {}, {}, {}]);
  expect(await ask()).toEqual(good);
  expect(prompt(1)).toContain('not JSON');
  expect(prompt(2)).toContain('answer must be text');
  await expect(ask('Again?')).rejects.toThrow(/no usable reply\n.*answer is missing/);
  expect(requests).toHaveLength(6);
});

test('retries after a rate limit, a server error and a lost connection', async () => {
  const drop = (response) => response.destroy();
  const { ask } = await chatWith([drop, respond(429, '', now), respond(500, '', now), good]);
  expect(await ask()).toEqual(good);
});

test.for([
  { error: { code: 502, message: 'the model is down' } },
  { choices: [{ message: { content: '{"ans' }, finish_reason: 'error' }] },
])('a 200 that holds the failure %j is tried again, and costs no correction', async (failure) => {
  const script = [respond(200, JSON.stringify(failure), now), good];
  expect(await (await chatWith(script, { corrections: 0 })).ask()).toEqual(good);
});

test('gives up on a server that stays unavailable', async () => {
  const script = Array(9).fill(respond(503, 'loading', now));
  const { ask, requests } = await chatWith(script, { retries: 2 });
  await expect(ask()).rejects.toThrow('answered 503: loading (3 tries)');
  expect(requests).toHaveLength(3);
});

test('waits as Retry-After says, or else longer each time up to a bound', () => {
  expect(secondsToWait(1, '7')).toBe(7);
  expect(secondsToWait(1, new Date(9000).toUTCString(), 4000)).toBe(5);
  expect(secondsToWait(1, 'soon')).toBeLessThanOrEqual(1);
  expect(secondsToWait(4)).toBeGreaterThanOrEqual(4);
  expect(secondsToWait(10)).toBeLessThanOrEqual(30);
});

test.each([
  ['refused the key in PARANOIA_TEST_MODEL_KEY', respond(401, `bad key ${dummyKey}`)],
  ['answered 400: bad [key]', respond(400, `bad ${dummyKey}`)],
  ['a pause of 3600 s', respond(429, '', { 'retry-after': '3600' })],
  ['redirects elsewhere', respond(307, '', { location: '/other' })],
  ['sent no chat completion: <html>', respond(200, '<html>')],
  ['sent no chat completion: {}', respond(200, '{}', { 'content-type': 'application/json' })],
  ['cut off at its token limit', respondWithText(JSON.stringify(good), 'length')],
])('fails at once, without the key: %s', async (message, step) => {
  const { ask, requests } = await chatWith([step, good]);
  const error = await ask().catch((thrown) => thrown);
  expect(error.name).toBe('EnvironmentError');
  expect(error.message).toContain(message);
  expect(error.message).not.toContain(dummyKey);
  expect(requests).toHaveLength(1);
});

test('a silent server times out', async () => {
  const { ask } = await chatWith([() => undefined], { timeout_seconds: 0.1, retries: 0 });
  await expect(ask()).rejects.toThrow('did not answer within 0.1 s');
});

test('a signal ends a request', async () => {
  const controller = new AbortController();
  const { ask } = await chatWith([() => controller.abort()], {}, { signal: controller.signal });
  await expect(ask()).rejects.toMatchObject({ name: 'AbortError' });
});

test('a key that the model repeats is hidden', async () => {
  expect(await (await chatWith([{ answer: dummyKey }])).ask()).toEqual({ answer: '[key]' });
});

test('a server that swaps its weights under one name is never answered for by the old ones', async () => {
  const { ask, chat, requests } = await chatWith([{ answer: 'old' }, { answer: 'new' }, good]);
  expect([await ask(), await ask()]).toEqual([{ answer: 'old' }, { answer: 'new' }]);
  const later = new Chat(chat.model, { sends: '' });
  expect(await later.ask(requests[0].body.messages, schema)).toEqual(good);
});

test('a reply may outlast timeout_seconds while it keeps coming, but may not stall', async () => {
  const pieces = [...JSON.stringify(good)].map((content) => ({ content }));
  const slow = async (response) => {
    response.writeHead(200, streaming);
    for (const chunk of toChatChunks(pieces, 'stop', 100, 10)) {
      response.write(sse([chunk]));
      await sleep(50);
    }
    response.end();
  };
  const stalled = (response) => response.writeHead(200, streaming).write(': wait\n\n');
  const { ask } = await chatWith([slow, stalled], { timeout_seconds: 0.6, retries: 0 });
  expect(await ask()).toEqual(good);
  await expect(ask()).rejects.toThrow('did not answer within 0.6 s');
});

test('a server that ignores `stream` is understood, and gets its reasoning back', async () => {
  const reasoning_details = [{ type: 'reasoning.encrypted', data: 'x' }];
  const tool_calls = ['a', 'b'].map((name) => ({ function: { name, arguments: '{}' } }));
  const whole = JSON.stringify({ choices: [{ message: { reasoning_details, tool_calls } }] });
  const { chat, requests } = await chatWith([respond(200, whole), good]);
  const question = { role: 'user', content: 'Well?' };
  const { calls, original } = await chat.turn([question]);
  expect(calls.map(({ toolName }) => toolName)).toEqual(['a', 'b']);
  const results = calls.map((call) => ({ role: 'tool', content: 'Done.', call }));
  await chat.turn([question, { role: 'assistant', content: '', original }, ...results]);
  expect(requests[1].body.messages[1]).toMatchObject({ reasoning_details, tool_calls });
});

test("an error in a stream is read even in a form of the server's own", async () => {
  const error = 'Input validation error: `inputs` must have less than 4096 tokens';
  const { ask } = await chatWith([respond(200, sse([{ error }]), streaming)], { retries: 0 });
  await expect(ask()).rejects.toBeInstanceOf(ContextOverflowError);
});

test('a draft in reasoning that never ends is no answer', async () => {
  const { ask } = await chatWith(['<think>\nMaybe {"answer": "no"}\nBut then', good]);
  expect(await ask()).toEqual(good);
});

test('a prompt of which the server read half is an overflow, and a whole one is not', async () => {
  const counting = (input) => respondWithText(JSON.stringify(good), 'stop', input);
  const { ask } = await chatWith([counting(2050), counting(4200)]);
  // This is seven tokens, 600 times.
  const prompt = 'The totals agree with the ledger.\n'.repeat(600);
  await expect(ask(prompt)).rejects.toBeInstanceOf(ContextOverflowError);
  expect(await ask(prompt)).toEqual(good);
});

test('a server that drops an early message to fit a tool result is noticed', () => {
  const messages = [
    { role: 'user', content: 'word '.repeat(30_000) },
    { role: 'assistant', content: '', tokensBefore: 31_000 },
    { role: 'tool', content: 'word '.repeat(3000) },
  ];
  expect([32_000, 34_000].map((input) => isPromptCut(messages, {}, input))).toEqual([true, false]);
});

test.each([
  ['', '/v1/chat/completions'],
  ['/api/paas/v4', '/api/paas/v4/chat/completions'],
  ['/v1beta/openai/', '/v1beta/openai/chat/completions'],
  ['/v2/pod/openai', '/v2/pod/openai/v1/chat/completions'],
  ['/own/chat/completions', '/own/chat/completions'],
])('the endpoint %j is asked at %s', async (path, url) => {
  const { endpoint, requests, files } = await modelServer([good]);
  const model = chooseModel(
    makeDataset({ files: files({ endpoint: endpoint.replace('/v1', path) }) }),
  );
  await new Chat(model, { sends: '' }).turn([{ role: 'user', content: 'Well?' }]);
  expect(requests[0].url).toBe(url);
});

test.each([
  ["This model's maximum context length is 8192 tokens.", true],
  ['prompt is too long: 210000 tokens > 200000 maximum', true],
  ['Input is too long for requested model.', true],
  ['The maximum prompt length of this model is 3500, but the request has 4000 tokens.', true],
  ['Please reduce the length of the messages or completion.', true],
  ['`inputs` tokens + `max_new_tokens` must be <= 8192', true],
  ['Your request exceeded model token limit: 131072', true],
  ['The decoder prompt (length 9000) is longer than the maximum model length of 8192.', true],
  ["The input (9000 tokens) is longer than the model's context length (8192 tokens).", true],
  ['The input token count (9000) exceeds the maximum number of tokens allowed (8192).', true],
  ['the request exceeds the available context size', true],
  ['Range of input length should be [1, 8192]', true],
  ['{"type":"request_too_large"}', true],
  ['Rate limit exceeded: 30,000 input tokens per minute. Reduce the prompt length.', false],
  ['Quota exceeded for metric input_token_count', false],
  ['max_tokens: 200000 > 128000, which is the maximum allowed number of output tokens', false],
  ['context deadline exceeded', false],
  ['The 1M context window is not available to this account.', false],
])('%j tells of a full context: %s', (text, expected) => {
  expect(isContextOverflow(text)).toBe(expected);
});

test.each([
  ['', 'is not set'],
  ['two\nlines', 'character that no key has'],
])('sends nothing with the key %j', async (key, message) => {
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', key);
  const { ask, requests } = await chatWith([good]);
  await expect(ask()).rejects.toThrow(message);
  expect(requests).toEqual([]);
});
