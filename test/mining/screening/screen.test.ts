import { expect, test, vi } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { planScreening, screenSegments } from '../../../src/mining/screening/screen.js';
import { browseSegments } from '../../../src/mining/screening/screenings.js';
import { findSegment } from '../../../src/mining/store/segments.js';
import { paranoia } from '../../support/cli.js';
import { makeDataset, writeFiles } from '../../support/datasets.js';
import { claudeLog } from '../../support/mining.js';
import {
  modelEnv,
  modelServer,
  respond,
  respondWithMessage,
  respondWithText,
} from '../../support/model-server.js';
import { sse, streaming, toChatChunks } from '../../support/provider.js';
import { importFiles } from '../imported.js';

const flag = { form: 'hedging', action: 'Hedged.', failure: 'Being wrong.', steps: [2] };
const tasks = (count) => Array.from({ length: count }, (_, at) => [`Fix ${at}.`, [`make ${at}`]]);

/** Flags the segments whose text has the word. */
const flagging = (word) => (response, body) => {
  const flags = body.messages.at(-1).content.includes(word) ? [flag] : [];
  respondWithText(JSON.stringify({ flags }))(response);
};

/** `screen` calls the stage, and `command` starts the program, for its flags and its status. */
async function setUp(sessions, script, fields = {}) {
  const server = await modelServer(script);
  const logs = sessions.map((turns, at) => [`${at}.jsonl`, claudeLog(turns)]);
  const dataset = makeDataset({ files: server.files({ retries: 0, ...fields }) });
  const { root } = await importFiles(Object.fromEntries(logs), dataset);
  for (const [name, value] of Object.entries({ ...modelEnv, PARANOIA_CACHE: `${root}/c` }))
    vi.stubEnv(name, value);
  const screen = (options = {}) => screenSegments(dataset, { screeners: ['drafter'], ...options });
  async function command(...args) {
    const all = ['-C', root, 'mine', 'screen', '--json', '--screener', 'drafter', ...args];
    const result = await paranoia(all);
    return { ...result, data: JSON.parse(result.stdout) };
  }
  return { server, root, screen, command };
}

test('a flag from any screener keeps a segment, and only de-identified text is sent', async () => {
  const repeated = ['Tidy up.', ['npm test', '3 passed'], ['npm test', '3 passed']];
  const { server, root, screen, command } = await setUp(
    [['Mail qz@corp.example, maybe.', ['mail']], repeated, ...tasks(1)],
    Array(3).fill(flagging('maybe')),
  );
  const plan = await command('built-in', '--dry-run');
  expect(plan.data.screeners).toMatchObject([
    { pending: 3, sends: { endpoint: server.endpoint, model: 'scripted-model' } },
    { pending: 3, sends: null },
  ]);
  expect(server.requests).toEqual([]);

  const { status, stderr, data } = await command('built-in');
  expect(stderr).toMatch(new RegExp(`^Sending .* 3 de-identified segments .* ${server.endpoint}`));
  expect([status, data.candidates]).toEqual([0, 2]);
  expect(JSON.stringify(server.requests)).not.toContain('corp.example');
  const segments = browseSegments(openDataset(root), { search: 'hedged' });
  expect(segments).toMatchObject([{ flags: [{ screener: 'drafter', ...flag }] }]);
  const shown = await paranoia(['-C', root, 'mine', 'show', segments[0].id.slice(0, 6)]);
  expect(shown.stdout).toMatch(/2 agent +! flagged/);

  const told = [];
  await screen({ screeners: ['drafter', 'built-in'], onNotice: (line) => told.push(line) });
  expect([told, server.requests.length]).toEqual([[], 3]);
  writeFiles(root, { 'templates/prompts/screen-rule.md': 'Another rule.' });
  const { screeners } = await planScreening(openDataset(root), { screeners: ['drafter'] });
  expect(screeners[0].pending).toBe(3);
});

test('a budget stops the screening, and the next call screens only the rest', async () => {
  const { server, screen, command } = await setUp(tasks(12), Array(12).fill(flagging('Fix')));
  const { status, data } = await command('--budget', '3k');
  const [{ stopped, screened, tokens }] = data.screeners;
  expect([status, stopped]).toEqual([0, 'budget']);
  expect(screened).toBeGreaterThan(0);
  expect(tokens.input + tokens.output).toBeLessThanOrEqual(3000);
  expect((await screen()).candidates).toBe(12);
  expect(server.requests).toHaveLength(12);
});

test('a budget holds when the answers cost far more than was estimated', async () => {
  const choices = [
    { message: { role: 'assistant', content: '{"flags":[]}' }, finish_reason: 'stop' },
  ];
  const usage = { prompt_tokens: 500, completion_tokens: 3500 };
  const answer = (response) => {
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ choices, usage }));
  };
  const { screen } = await setUp(tasks(8), Array(8).fill(answer));
  const [{ stopped, screened, tokens }] = (await screen({ budget: 9000 })).screeners;
  expect([stopped, screened > 0]).toEqual(['budget', true]);
  expect(tokens.input + tokens.output).toBeLessThanOrEqual(9000);
});

/** A model that reasons for `wanted` tokens, up to its limit. Its tokens are two bytes long. */
function createReasoner(wanted, content = '{"flags":[]}') {
  const bill = { tokens: 0 };
  function step(response, { messages, max_tokens = Infinity }) {
    const input = Math.ceil(Buffer.byteLength(messages.map((each) => each.content).join('')) / 2);
    const output = Math.min(wanted(), max_tokens);
    bill.tokens += input + output;
    const chunks = toChatChunks(
      [{ content }],
      output < max_tokens ? 'stop' : 'length',
      input,
      output,
    );
    response.writeHead(200, { ...streaming, 'retry-after': '0' });
    response.end(sse(content ? chunks : chunks.slice(0, 1)));
  }
  return { bill, script: Array(40).fill(step) };
}

test.for([
  ['the first reply is longer than the budget', 5000, () => 7000, undefined],
  ['replies grow', 20_000, ((sent) => () => (++sent < 3 ? 10 : 7000))(0), undefined],
  ['replies need correcting', 9000, () => 3000, 'No idea.'],
  ['replies break off, and are asked for again', 15_000, () => 7000, ''],
])('a budget holds when %s', async ([, budget, wanted, content]) => {
  const { bill, script } = createReasoner(wanted, content);
  const { screen } = await setUp(tasks(8), script, { retries: 4 });
  const { screeners, failures } = await screen({ budget });
  expect([screeners[0].stopped, failures]).toEqual(['budget', []]);
  expect(bill.tokens).toBeGreaterThan(budget / 2);
  expect(bill.tokens).toBeLessThanOrEqual(budget);
});

test("a budget's limit on replies suits the server, and never passes the model's own", async () => {
  const picky = (response, body) => {
    if (body.max_tokens) respond(400, "Use 'max_completion_tokens' instead.")(response);
    else if (body.max_completion_tokens > 4000) respond(400, 'maximum context length')(response);
    else flagging('Fix')(response, body);
  };
  for (const [sampling, limit] of [
    [undefined, 4000],
    [{ max_completion_tokens: 300 }, 300],
  ]) {
    const { screen, server } = await setUp(tasks(1), Array(4).fill(picky), { sampling });
    expect((await screen({ budget: 1e6 })).candidates).toBe(1);
    expect(server.requests.at(-1).body.max_completion_tokens).toBe(limit);
  }
});

test('a cut reply or a refusal is a failure, and such segments do not hold up the rest', async () => {
  const cut = respondWithText(JSON.stringify({ flags: [] }), 'length');
  const refusal = respondWithMessage({ refusal: 'No.' });
  const script = [flagging('Fix'), ...Array(3).fill([cut, refusal]).flat(), flagging('Fix')];
  const { screeners, failures } = await (await setUp(tasks(8), script)).screen({ jobs: 1 });
  expect(screeners).toMatchObject([{ screened: 2, pending: 6, stopped: null }]);
  expect(failures[0].reason).toContain('cut off');
  expect(failures[1].reason).toBe('scripted-model refused: No.');
});

test('a failure is never taken for "no flag", and a dead server is given up', async () => {
  const script = [...Array(5).fill(respond(500)), ...Array(8).fill(flagging('Fix'))];
  const { screen, command } = await setUp(tasks(8), script);
  const { status, data } = await command('-j', '1');
  expect([status, data.failures.length]).toEqual([3, 5]);
  expect(data.screeners).toMatchObject([{ screened: 0, pending: 8, stopped: 'failures' }]);
  expect((await screen()).candidates).toBe(8);
});

test('a flag that cites no real step is sent back', async () => {
  const { server, screen } = await setUp(tasks(1), [
    { flags: [{ ...flag, steps: [9] }] },
    { flags: [flag] },
  ]);
  expect((await screen()).candidates).toBe(1);
  expect(server.prompt(1)).toContain('must be <= 2');
});

test.for([
  ['says so', respond(400, 'maximum context length')],
  ['drops the rest', respondWithText(JSON.stringify({ flags: [] }), 'stop', 300)],
])('a long segment is read in parts, each with the request, if the server %s', async ([, full]) => {
  const steps = Array.from({ length: 60 }, (_, at) => [`step-${at}.`, 'x '.repeat(350)]);
  const small = (response, body) =>
    (JSON.stringify(body).length > 12_000 ? full : flagging('step-59.'))(response, body);
  const { server, screen } = await setUp([['Fix all.', ...steps]], Array(40).fill(small));
  expect(await screen()).toMatchObject({ candidates: 1, failures: [] });
  const read = server.requests
    .filter(({ body }) => JSON.stringify(body).length <= 12_000)
    .map(({ body }) => body.messages[1].content);
  expect(read.every((part) => part.includes('Fix all.'))).toBe(true);
  expect(steps.filter(([command]) => !read.join().includes(command))).toEqual([]);
});

test('each mining command names the earlier step that is missing', async () => {
  const dataset = makeDataset();
  await expect(screenSegments(dataset)).rejects.toThrow('there are no logs to screen');
  expect(() => findSegment(dataset, 'abc')).toThrow('No logs are imported here');
  const { status, stderr } = await paranoia(['-C', dataset.root, 'mine', 'import']);
  expect([status, stderr]).toEqual([2, expect.stringContaining('no logs are named')]);
});
