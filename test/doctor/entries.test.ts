// @module-tag long
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { openDataset, tryEntries } from '../../src/index.js';
import { nodeRequestCommand } from '../support/agents.js';
import { json, paranoia } from '../support/cli.js';
import { scratch } from '../support/datasets.js';
import { cleanAnswer, respondWithToolCalls, writeDatasetConfig } from '../support/judging.js';
import { dummyKey, modelServer, respond, respondWithText } from '../support/model-server.js';
import { providerServer, serverKinds } from '../support/provider.js';

const key_env = 'PARANOIA_TEST_MODEL_KEY';
beforeEach(() => void vi.stubEnv(key_env, dummyKey));
afterEach(() => void vi.unstubAllEnvs());

/** Gives what a capable model says to this request. */
function answer(raw) {
  if (/\bready\b/.test(raw)) return '{"ready": true}';
  const notes = raw.match(/(?<=Password: )\w+/g)?.join();
  return notes ? JSON.stringify({ ...cleanAnswer, notes }) : 'OK';
}

const capableScript = (raw) =>
  raw.includes('note.txt')
    ? [{ think: 'I must look.', calls: [{ tool: 'read', input: { path: 'note.txt' } }] }]
    : [{ say: answer(raw) }];

const capable = (input) => (response, body) =>
  (body.tools && body.messages.length === 1
    ? respondWithToolCalls(['read', { path: 'note.txt' }])
    : respondWithText(answer(JSON.stringify(body)), 'stop', input))(response);

/** A capable server that takes `step` instead for each request that `applies` to. */
const when = (applies, step) => (response, body) =>
  (applies(body) ? step : capable(100))(response, body);

const isLong = (length) => (body) => JSON.stringify(body.messages).length > length;

const run = (config, options = {}) =>
  tryEntries(openDataset(writeDatasetConfig(scratch(), config)), { sandbox: 'host', ...options });

const withJudge = ({ endpoint }, fields = {}) => ({
  models: { m: { model: 'x', endpoint, key_env, retries: 0, ...fields } },
  judges: { j: { model: 'm' } },
});

const nativeModels = {
  'openai-responses': 'gpt-6',
  anthropic: 'claude-opus-5-5',
  gemini: 'gemini-3-pro',
  openrouter: 'org/m',
};

test.for(Object.keys(serverKinds))(
  'a model and its judge work at a server like %s',
  async (kind) => {
    const server = await providerServer(capableScript, { kind });
    const fields = nativeModels[kind] && { protocol: kind, model: nativeModels[kind] };
    const [model, judge] = await run(withJudge(server, fields));
    expect([model.status, model.message]).toEqual(
      kind === 'deepseek'
        ? ['warn', expect.stringContaining('refuses JSON schemas')]
        : ['ok', 'called a tool, and gave a structured reply'],
    );
    expect(judge).toMatchObject({ id: 'judges.j', status: 'ok' });
  },
);

test.for(['openai-responses', 'anthropic', 'gemini'])(
  'the protocol of a proxy for %s is found',
  async (kind) => {
    const server = await providerServer(capableScript, { kind });
    const [{ message }] = await run(withJudge(server, { model: nativeModels[kind] }));
    expect(message).toContain(`Set models.m.protocol to ${kind}.`);
  },
);

const sampling = { temperature: 0, reasoning_effort: 'none', max_tokens: 900 };
const no = respond(400, 'No.');
const hasTools = ({ tools }) => tools;

test.for([
  ['a missing key', capable(100), 'fail fail', 'models.m.key_env', { key_env: 'PARANOIA_UNSET' }],
  ['no key', respond(401), 'fail fail', 'Add key_env to models.m', { key_env: undefined }],
  ['a wrong key', respond(401), 'fail fail', 'models.m.key_env'],
  ['a wrong key at Gemini', respond(400, 'API key not valid.'), 'fail fail', 'models.m.key_env'],
  ['a wrong path', respond(404, 'Not Found'), 'fail fail', 'Check models.m.endpoint'],
  ['a feature that is off', respond(501), 'fail fail', 'Check models.m.endpoint'],
  ['a web page', respond(200, '<html>'), 'fail fail', 'Check models.m.endpoint'],
  ['a dead server', (response) => response.destroy(), 'fail fail', 'Check models.m.endpoint'],
  ...[
    'The model `x` does not exist',
    "model 'x' not found",
    '{"type":"not_found_error","message":"model: x"}',
    'models/x is not found for API version v1beta',
    'x is not a valid model ID',
  ].map((text) => [text, respond(404, text), 'fail fail', 'Set models.m.model to an id']),
  [
    'a refused effort',
    when((body) => body.reasoning_effort, no),
    'fail fail',
    'Remove models.m.sampling.reasoning_effort',
    { sampling },
  ],
  [
    'an effort that is refused beside tools',
    when((body) => body.reasoning_effort && body.tools, no),
    'warn fail',
    'Remove models.m.sampling.reasoning_effort',
    { sampling },
  ],
  [
    'a refused max_tokens',
    when((body) => body.max_tokens, no),
    'fail fail',
    'to max_completion_tokens',
    { sampling },
  ],
  ['a low limit', respondWithText('O', 'length'), 'fail fail', 'models.m.sampling.max_tokens'],
  [
    'refused tools',
    when(hasTools, respond(400, 'x does not support tools')),
    'warn fail',
    'Turn tool',
  ],
  ['ignored tools', when(hasTools, respondWithText('I cannot.')), 'warn fail', 'Turn tool'],
  [
    'no structured replies',
    when((body) => body.response_format, respondWithText('Ready!')),
    'fail fail',
    'Turn JSON schemas on',
  ],
  [
    'a small context',
    when(isLong(20_000), respond(400, 'prompt is too long')),
    'ok warn',
    'judges.j.page_chars to 3000',
  ],
  [
    'a context that holds no case',
    when(isLong(5000), respond(400, 'prompt is too long')),
    'ok fail',
    "Raise the server's context size, or set models.m.model",
  ],
  ['a cut that the counts show', when(isLong(20_000), capable(4096)), 'ok warn', 'read only 4096'],
  [
    'a cut with no counts',
    (response, body) => {
      const messages = body.messages.map(({ content }) => content?.slice(-16_000));
      capable(0)(response, { ...body, messages });
    },
    'warn fail',
    'seems to cut long prompts',
  ],
])('%s is told apart', async ([, step, statuses, advice, fields]) => {
  const [model, judge] = await run(withJudge(await modelServer(Array(30).fill(step)), fields));
  expect([`${model.status} ${judge.status}`, judge.message]).toEqual([
    statuses,
    expect.stringContaining(advice),
  ]);
});

test('embeddings are tried with a long text, each time', async () => {
  let limit = Infinity;
  const embed = (response, { input }) =>
    (input[0].length > limit
      ? respond(500, 'increase the physical batch size')
      : respond(200, JSON.stringify({ data: [{ embedding: [1, 2] }] })))(response);
  const { endpoint } = await modelServer(Array(9).fill(embed));
  const config = { embeddings: { endpoint, model: 'e', retries: 0 } };
  expect(await run(config)).toMatchObject([{ id: 'embeddings', status: 'ok' }]);
  limit = 2000;
  expect(await run(config)).toMatchObject([
    { status: 'fail', message: expect.stringContaining('Lower embeddings.max_bytes') },
  ]);
});

const declareAgent = ({ endpoint }, fields = {}) => ({
  agents: {
    a: {
      harness: 'command',
      run: nodeRequestCommand,
      api: 'openai',
      endpoint,
      key_env,
      retries: 0,
      ...fields,
    },
  },
});

test.for([
  [undefined, 'ok', 'from the host sandbox'],
  [undefined, 'fail', 'agents.a.key_env', { key_env: 'PARANOIA_UNSET' }],
  [respond(401), 'fail', 'agents.a.key_env'],
  [respond(404, 'The model `x` does not exist'), 'fail', 'Set agents.a.model'],
  [respond(404), 'fail', 'Check agents.a.endpoint'],
  [(response) => response.destroy(), 'fail', 'Check agents.a.endpoint'],
  [respond(400, "Unsupported value: 'reasoning.effort'"), 'fail', 'Set agents.a.effort'],
])(
  'an agent is tried in a dataset with no repository (%#)',
  async ([step, status, advice, fields]) => {
    const server = await providerServer([{ say: 'OK' }], { fault: () => step });
    expect(await run(declareAgent(server, fields))).toEqual([
      { id: 'agents.a', status, message: expect.stringContaining(advice) },
    ]);
  },
);

test("a part of the matrix can be named, and its advice names the model's entry", async () => {
  const { endpoint } = await providerServer([], { fault: () => respond(401) });
  const harnesses = [
    {
      name: 'h',
      harness: 'command',
      run: nodeRequestCommand.replace('stream: true', 'model: "y"'),
    },
  ];
  const models = ['x', 'y'].map((model) => ({ model, endpoint, key_env }));
  expect(await run({ matrix: { models, harnesses } }, { names: ['y'] })).toEqual([
    {
      id: 'agents.y+h',
      status: 'fail',
      message: expect.stringContaining('matrix.models.1.key_env'),
    },
  ]);
});

test('the command sends only with --try, to the named entries, and with consent', async () => {
  const server = await modelServer(Array(9).fill(capable(100)));
  const other = await providerServer([]);
  const { models, judges } = withJudge(server);
  const root = writeDatasetConfig(scratch(), {
    models: { ...models, broken: { model: 'x' } },
    judges,
    ...declareAgent(other),
  });
  expect((await json(root, 'doctor')).data.ok).toBe(true);
  const env = { XDG_DATA_HOME: scratch() };
  const untrusted = await paranoia(['-C', root, 'doctor', '--try'], { env });
  expect([untrusted.status, untrusted.stdout.match(/paranoia trust/g).length]).toEqual([3, 3]);
  expect(untrusted.stdout).toContain('models.broken needs an endpoint');
  const misspelt = await paranoia(['-C', root, 'doctor', '--try', 'm', 'brokn']);
  expect([misspelt.status, misspelt.stderr]).toEqual([2, expect.stringContaining('"broken"?')]);
  expect(server.requests).toEqual([]);

  const { status, data, stderr } = await json(root, 'doctor', '--try', 'm,judges.j');
  expect([status, ...data.checks.slice(-2).map(({ id }) => id)]).toEqual([
    0,
    'models.m',
    'judges.j',
  ]);
  expect(stderr).toContain(`Sending test prompts to ${server.endpoint}`);
  expect([server.requests.length, other.requests.length]).toEqual([5, 0]);
});
