import { readdirSync, readFileSync } from 'node:fs';
import { Type } from '@sinclair/typebox';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Chat } from '../../src/models/chat.js';
import { secondsToWait } from '../../src/models/http.js';
import { chooseModel } from '../../src/models/model.js';
import { cachePath } from '../../src/platform/cache.js';
import { makeDataset, scratch } from '../support/datasets.js';
import { dummyKey, modelServer, respond, respondWithText } from '../support/model-server.js';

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
  expect(chat.tokens).toEqual({ input: 100, output: 10, cached_requests: 0 });
});

test("a provider is reached through Hugging Face's router alone", async () => {
  const provider = { endpoint: undefined, provider: 'together' };
  const { ask, requests, endpoint } = await chatWith([good], provider);
  const [urls, real] = [[], fetch];
  vi.stubGlobal('fetch', (url, init) => (urls.push(url), real(endpoint, init)));
  await expect(ask()).rejects.toThrow('holds no Hugging Face token');
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', 'hf_dummy');
  expect(await ask()).toEqual(good);
  expect(urls).toEqual(['https://router.huggingface.co/v1/chat/completions']);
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
  ['cut off at its token limit', respondWithText('{"ans', 'length')],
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

test('an answer is paid for once, and cached without the key', async () => {
  const { ask, chat, requests } = await chatWith([{ answer: dummyKey }, good]);
  await ask();
  expect(await ask()).toEqual({ answer: '[key]' });
  expect(chat.tokens).toEqual({ input: 100, output: 10, cached_requests: 1 });
  const [file] = readdirSync(cachePath('models'));
  expect(readFileSync(cachePath('models', file), 'utf8')).toBe('{"answer":"[key]"}');

  const afresh = new Chat(chat.model, { sends: '', cache: false });
  expect(await afresh.ask(requests[0].body.messages, schema)).toEqual(good);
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
