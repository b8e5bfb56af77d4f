import { afterEach, describe, expect, test, vi } from 'vitest';
import { stringify } from 'yaml';
import { Chat, RefusalError } from '../../src/models/chat.js';
import { detachFromHistory } from '../../src/models/completion.js';
import { chooseModel } from '../../src/models/model.js';
import { ContextOverflowError } from '../../src/models/transport.js';
import { makeDataset } from '../support/datasets.js';
import { dummyKey, modelServer, respond, respondWithMessage } from '../support/model-server.js';
import { providerServer, serverKinds, sse, streaming } from '../support/provider.js';

afterEach(() => {
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});

const question = { role: 'user', content: 'Well?' };

function openChat(fields, onNotice = undefined) {
  const files = { 'paranoia.yaml': stringify({ format: 1, name: 'tests', models: { m: fields } }) };
  return new Chat(chooseModel(makeDataset({ files })), { sends: 'a question', onNotice });
}

describe.each([
  ['openai-responses', 'openai-responses', 'gpt-6'],
  ['anthropic', 'anthropic', 'claude-opus-5-5'],
  ['gemini', 'gemini', 'gemini-3-pro'],
  ['openrouter', 'openrouter', 'org/m'],
  ['openai-compatible', 'deepseek', 'm'],
])('%s', (protocol, kind, model) => {
  async function serve(turn, { fault = undefined, ...fields } = {}) {
    const { endpoint, requests } = await providerServer([turn], { kind, fault });
    const chat = openChat({ model, protocol, endpoint, retries: 0, ...fields });
    return { requests, ask: () => chat.turn([question]) };
  }

  test('takes no key or URL from the environment', async () => {
    const elsewhere = await modelServer([]);
    for (const name of [
      'OPENAI',
      'ANTHROPIC',
      'GOOGLE_GENERATIVE_AI',
      'OPENROUTER',
      'AI_GATEWAY',
    ]) {
      vi.stubEnv(`${name}_API_KEY`, dummyKey);
      vi.stubEnv(`${name}_BASE_URL`, elsewhere.endpoint);
    }
    const { ask, requests } = await serve({ say: 'Yes.' });
    expect(await ask()).toMatchObject({ text: 'Yes.', cut: false, output: 50 });
    expect(JSON.stringify(requests)).not.toContain(dummyKey);
    expect(elsewhere.requests).toEqual([]);
  });

  test('says that a reply was cut off, and gives none of its calls', async () => {
    const { ask } = await serve({ say: '{}', calls: [{ tool: 'read', input: {} }], end: 'cut' });
    expect(await ask()).toMatchObject({ cut: true, calls: [] });
  });

  test.for([{ say: '{}' }, { calls: [{ tool: 'read', input: {} }] }])(
    'fails if the stream of %j stops before its last event',
    async (turn) => {
      const fault =
        () =>
        (response, { events }) =>
          respond(200, sse(events.slice(0, -1)), streaming)(response);
      await expect((await serve(turn, { fault })).ask()).rejects.toThrow(
        /broke off|failed in its reply/,
      );
    },
  );

  test('reports a refusal', async () => {
    const error = await (
      await serve({ say: 'I will not.', end: 'refusal' })
    )
      .ask()
      .catch((thrown) => thrown);
    expect(error).toBeInstanceOf(RefusalError);
    expect(error.message).toBe(`${model} refused: I will not.`);
  });

  test('recognises a full context that is reported inside the stream', async () => {
    const error = {
      type: 'invalid_request_error',
      code: kind === 'gemini' ? 400 : 'invalid',
      status: 'INVALID_ARGUMENT',
      message: 'prompt is too long',
    };
    const fault = () =>
      respond(200, sse([{ type: 'error', sequence_number: 0, error }]), streaming);
    await expect((await serve({}, { fault })).ask()).rejects.toBeInstanceOf(ContextOverflowError);
  });
});

const sampling = { reasoning_effort: 'low', max_tokens: 900 };

test.for([
  [
    'https://api.openai.com/v1',
    'OPENAI',
    'gpt-6',
    'openai-responses',
    '/v1/responses',
    { store: false, reasoning: { effort: 'low' }, max_output_tokens: 900 },
  ],
  [
    'https://api.anthropic.com',
    'ANTHROPIC',
    'claude-opus-5-5',
    'anthropic',
    '/v1/messages',
    { output_config: { effort: 'low' }, max_tokens: 900 },
  ],
  [
    'https://generativelanguage.googleapis.com/v1beta/openai',
    'GEMINI',
    'gemini-3-pro',
    'gemini',
    '/v1beta/models/gemini-3-pro:streamGenerateContent?alt=sse',
    { generationConfig: { thinkingConfig: { thinkingLevel: 'low' }, maxOutputTokens: 900 } },
  ],
  [
    'https://generativelanguage.googleapis.com',
    'GEMINI',
    'gemini-2.5-pro',
    'gemini',
    '/v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse',
    { generationConfig: { thinkingConfig: { thinkingBudget: 1024 } } },
  ],
  [
    'https://openrouter.ai/api/v1',
    'OPENROUTER',
    'org/m',
    'openrouter',
    '/api/v1/chat/completions',
    sampling,
  ],
  ['https://api.deepseek.com', 'DEEPSEEK', 'm', 'deepseek', '/v1/chat/completions', sampling],
])(
  '%s is asked in its own protocol, with its key and the settings',
  async ([endpoint, owner, model, kind, url, body]) => {
    const server = await providerServer([{ say: 'Yes.' }], { kind });
    const send = fetch;
    // Whatever the host, the request goes to the scripted server.
    vi.stubGlobal('fetch', (target, init) => {
      const { origin, pathname, search } = new URL(target);
      expect(origin).toBe(new URL(endpoint).origin);
      return send(new URL(server.endpoint).origin + pathname + search, init);
    });
    vi.stubEnv(`${owner}_API_KEY`, dummyKey);
    await openChat({ endpoint, model, sampling, key_env: `${owner}_API_KEY`, retries: 0 }).turn([
      question,
    ]);
    const { header = 'authorization' } = serverKinds[kind];
    expect(server.requests).toMatchObject([
      { url, body, headers: { [header]: expect.stringContaining(dummyKey) } },
    ]);
  },
);

test('a setting that the model does not take is announced once, and a wrong one is an error', async () => {
  const { endpoint, requests } = await providerServer([{ say: 'Yes.' }], { kind: 'anthropic' });
  const fields = { endpoint, protocol: 'anthropic', model: 'claude-opus-5-5' };
  const notices = [];
  const chat = openChat({ ...fields, sampling: { seed: 1 } }, (notice) => notices.push(notice));
  await chat.turn([question]);
  await chat.turn([question]);
  expect(notices.slice(1)).toEqual(['claude-opus-5-5: seed is not supported, and is left out']);
  const wrong = openChat({ ...fields, sampling: { reasoning_effort: 'hard' } });
  await expect(wrong.turn([question])).rejects.toThrow(/models.m cannot be used: .*effort/s);
  expect(requests).toHaveLength(2);
});

test("Anthropic's signed reasoning is dropped once the history has changed", async () => {
  const turn = { think: 'I must look.', calls: [{ tool: 'read', input: {} }] };
  const { endpoint } = await providerServer([turn], { kind: 'anthropic' });
  const { original } = await openChat({ endpoint, protocol: 'anthropic', model: 'm' }).turn([
    question,
  ]);
  const listTypes = () => original.content.map(({ type }) => type);
  expect(listTypes()).toEqual(['reasoning', 'tool-call']);
  detachFromHistory({ original });
  expect(listTypes()).toEqual(['tool-call']);
});

test('a URL in a reply is never fetched', async () => {
  const elsewhere = await providerServer([]);
  const images = [{ type: 'image_url', image_url: { url: `${elsewhere.endpoint}/picture` } }];
  const { endpoint } = await modelServer([respondWithMessage({ content: 'See.', images }), 'Yes.']);
  const send = fetch;
  const fetched = [];
  vi.stubGlobal('fetch', (url, init) => (fetched.push(`${url}`), send(url, init)));
  const chat = openChat({ endpoint, protocol: 'openrouter', model: 'org/m' });
  const { original } = await chat.turn([question]);
  const { text } = await chat.turn([
    question,
    { role: 'assistant', content: '', original },
    question,
  ]);
  expect([text, elsewhere.requests]).toEqual(['Yes.', []]);
  expect(fetched).toEqual(Array(2).fill(`${endpoint}/chat/completions`));
});
