import { describe, expect, test, vi } from 'vitest';
import { dummyKey, respond } from '../support/model-server.js';
import { sse, streaming, usage } from '../support/provider.js';
import { startGateway } from './support.js';

const limited = respond(429, 'slow down', { 'retry-after': '0.05' });

describe.for(['anthropic', 'openai'])('for %s', (api) => {
  test('the token is swapped for the key, and tokens are counted, streamed or not', async () => {
    const { ask, gateway, requests, meter } = await startGateway(api);
    for (const stream of [true, false]) {
      expect(await (await ask({ body: { stream } })).text()).toContain('Hello.');
    }
    expect(requests[0].headers.authorization).toBe(`Bearer ${dummyKey}`);
    expect(JSON.stringify(requests)).not.toMatch(new RegExp(`${gateway.token}|organization`));
    expect(meter.tokens).toEqual({
      input: 2 * usage.input,
      cached: 2 * usage.cached,
      output: 2 * usage.output,
      cache_writes: 0,
      cache_writes_1h: 0,
      largest_input: usage.input,
      requests: 2,
      uncounted: 0,
    });
  });

  test('the agent sees a cut stream, and a second try clears the fault', async () => {
    const cut = (response, { events }) =>
      response.writeHead(200, streaming).end(sse(events.slice(0, -1)));
    const { ask, meter } = await startGateway(api, { fault: (n) => n === 1 && cut });
    await expect((await ask()).text()).rejects.toThrow();
    expect(meter.fault).toContain('cut its stream');
    await (await ask()).text();
    expect([meter.fault, meter.tokens.requests]).toEqual([undefined, 1]);
  });
});

test('only model requests with the token pass, and none that asks for the web', async () => {
  const { ask, requests, meter } = await startGateway('openai');
  const statuses = await Promise.all(
    [
      { token: 'guess' },
      { path: '/v1/files' },
      { path: '/v1/responses/%2e%2e/files' },
      { path: '/v1/responses/resp_1', method: 'DELETE' },
      { body: { tools: [{ type: 'web_search' }] } },
      { body: { tools: [{ type: 'shell', environment: { type: 'container_auto' } }] } },
      { body: { input: [{ type: 'additional_tools', tools: [{ type: 'web_search' }] }] } },
      { body: 'text' },
    ].map(async (request) => (await ask(request)).status),
  );
  expect(statuses).toEqual([401, 404, 404, 404, 400, 400, 400, 400]);
  expect([requests, meter.fault]).toEqual([[], undefined]);
});

test('a key that the provider echoes does not reach the agent, even in two halves', async () => {
  const halves = (response, { events }) => {
    response
      .writeHead(200, { ...streaming, 'x-echo': dummyKey })
      .write(`: ${dummyKey.slice(0, 9)}`);
    setTimeout(() => response.end(`${dummyKey.slice(9)}\n\n${sse(events)}`), 20);
  };
  const { ask, meter } = await startGateway('openai', {
    fault: (n) => (n === 1 ? halves : respond(400, `bad request with ${dummyKey}`)),
  });
  const first = await ask();
  expect([first.headers.get('x-echo'), (await first.text()).slice(0, 7)]).toEqual([
    '[key]',
    ': [key]',
  ]);
  expect(await (await ask()).text()).toBe('bad request with [key]');
  expect(meter.refusal).toMatch(/answered 400: bad request with \[key\]$/);
});

test('rate limits and overloads are retried, and the wait does not count against the agent', async () => {
  const faults = [limited, respond(529, '', { 'retry-after': '0.05' }), limited];
  const { ask, meter, requests } = await startGateway('openai', { fault: (n) => faults[n - 1] });
  expect(await (await ask()).text()).toContain('Hello.');
  expect([requests.length, meter.fault]).toEqual([4, undefined]);
  expect(meter.lostSeconds).toBeGreaterThanOrEqual(0.15);
});

test.for([
  ['an endless rate limit', limited, {}, 4, /answered 429: slow down \(4 tries\)/],
  ['a long pause', respond(429, '', { 'retry-after': '9000' }), {}, 1, /a pause of 9000 s/],
  [
    'a 401',
    respond(401, 'key dummy-k… is wrong'),
    {},
    1,
    /refused the key in PARANOIA_KEY \(401\)$/,
  ],
  ['a redirect', respond(307, '', { location: '/elsewhere' }), {}, 1, /answered 307/],
  ['a web page', respond(200, '<html>'), { retries: 0 }, 1, /answered 200: <html>/],
  ['silence', () => undefined, { retries: 0, timeout_seconds: 0.1 }, 1, /nothing for 0.1 s/],
])('the gateway gives up on %s', async ([, answer, settings, count, message]) => {
  const { waitForGiveUp, requests } = await startGateway('openai', {
    fault: () => answer,
    ...settings,
  });
  expect(await waitForGiveUp()).toMatch(message);
  expect(requests).toHaveLength(count);
});

test('a full context is not an outage, except on the first request or in another error', async () => {
  const full = respond(400, 'prompt is too long: 300000 tokens');
  const faults = [full, undefined, full, respond(400, 'The 1M context window needs credits')];
  const { ask, meter } = await startGateway('anthropic', { fault: (n) => faults[n - 1] });
  const refusals = [];
  while (refusals.length < faults.length) {
    await (await ask()).text();
    refusals.push(Boolean(meter.refusal));
  }
  expect(refusals).toEqual([true, false, false, true]);
});

test("an agent's own bad requests neither end its episode nor extend its deadline", async () => {
  const { ask, meter } = await startGateway('anthropic', {
    fault: (n) => respond(n % 2 ? 404 : 403),
  });
  for (let asked = 0; asked < 6; asked++) {
    expect((await ask()).status).toBe(404);
    expect((await ask({ path: '/v1/messages/count_tokens' })).status).toBe(404);
  }
  expect([meter.giveUpSignal.aborted, meter.fault, meter.lostSeconds]).toEqual([
    false,
    undefined,
    0,
  ]);
});

test('a stream of nothing but keep-alives is cut, and the wait does not count against the agent', async () => {
  const pinging = (response) => {
    response.writeHead(200, streaming);
    const timer = setInterval(() => response.write(`: busy\n\n${sse([{ type: 'ping' }])}`), 10);
    response.on('close', () => clearInterval(timer));
  };
  const { ask, meter } = await startGateway('anthropic', {
    fault: () => pinging,
    timeout_seconds: 0.5,
  });
  const { body } = await ask();
  await meter.waitForDeadline(0.1, AbortSignal.timeout(2000)).catch(() => undefined);
  await expect(new Response(body).text()).rejects.toThrow();
  expect(meter.fault).toContain('only keep-alives for 1.5 s');
  expect(meter.lostSeconds).toBeGreaterThan(1.4);
});

test('nothing is forwarded for an agent that is being stopped', async () => {
  const { ask, gateway, requests, meter } = await startGateway('openai');
  gateway.stopForwarding();
  const seen = vi.spyOn(meter.callLog, 'addRequest');
  const asking = ask();
  await vi.waitUntil(() => seen.mock.calls.length);
  await gateway.close();
  await expect(asking).rejects.toThrow();
  expect([requests, gateway.firstRequest]).toEqual([[], undefined]);
});

test('an error inside a stream stays an outage when the agent hangs up on it', async () => {
  const failing = (response, { events }) =>
    response
      .writeHead(200, streaming)
      .write(sse([...events.slice(0, 3), { type: 'error', error: { type: 'api_error' } }]));
  const { ask, gateway, meter } = await startGateway('anthropic', { fault: () => failing });
  const reader = (await ask()).body.getReader();
  await reader.read();
  await reader.cancel();
  await gateway.firstRequestEnded;
  expect(meter.fault).toMatch(/failed in its stream: .*api_error/);
});

test.for([
  { status: 'failed', error: { code: 'server_error' }, output: [] },
  { choices: [{ finish_reason: 'error', message: { content: '' } }] },
])(
  'a 200 that holds the failure %j is tried again, and does not count as an answer',
  async (failure) => {
    const failed = respond(200, JSON.stringify(failure), { 'retry-after': '0' });
    const { ask, meter } = await startGateway('openai', { fault: (n) => n === 1 && failed });
    expect(await (await ask({ body: {} })).text()).toContain('Hello.');
    expect(meter.tokens).toMatchObject({ requests: 1, uncounted: 0 });
  },
);

test('a chat stream that ends in an error is an outage, and does not count as an answer without usage', async () => {
  const chunk = { error: { code: 502 }, choices: [{ finish_reason: 'error' }] };
  const failed = respond(200, sse([{ choices: [{ delta: { content: 'He' } }] }, chunk]), streaming);
  const { ask, meter } = await startGateway('openai', { fault: () => failed });
  await (await ask({ path: '/v1/chat/completions' })).text();
  expect([meter.fault, meter.tokens.uncounted]).toEqual([expect.stringContaining('502'), 0]);
});

test.for([
  [
    'anthropic',
    {
      type: 'message',
      usage: {
        input_tokens: 1,
        cache_read_input_tokens: 2,
        cache_creation_input_tokens: 7,
        cache_creation: { ephemeral_1h_input_tokens: 3 },
        output_tokens: 5,
      },
    },
    3,
  ],
  [
    'openai',
    {
      output: [],
      usage: {
        input_tokens: 10,
        input_tokens_details: { cached_tokens: 2, cache_write_tokens: 7 },
        output_tokens: 5,
      },
    },
    0,
  ],
])(
  'cache writes are counted apart, as part of the input, for %s',
  async ([api, answer, cache_writes_1h]) => {
    const { ask, meter } = await startGateway(api, {
      fault: () => respond(200, JSON.stringify(answer)),
    });
    await (await ask({ body: { stream: false } })).text();
    expect(meter.tokens).toMatchObject({ input: 10, cached: 2, cache_writes: 7, cache_writes_1h });
  },
);

test('chat completions are counted, and an answer with no usage is said to be uncounted', async () => {
  const chunk = (fields) => `data: ${JSON.stringify(fields)}\n\n`;
  const end = chunk({ choices: [{ finish_reason: 'stop' }] });
  const counts = chunk({ choices: [], usage: { prompt_tokens: 7, completion_tokens: 2 } });
  const { ask, meter } = await startGateway('openai', {
    fault: (n) => respond(200, `${end}${n === 1 ? counts : ''}data: [DONE]\n\n`, streaming),
  });
  for (let asked = 0; asked < 2; asked++)
    await (await ask({ path: '/v1/chat/completions' })).text();
  expect(meter.tokens).toMatchObject({ input: 7, output: 2, requests: 2, uncounted: 1 });
});

test('a Codex access token goes with the id of its workspace', async () => {
  const whoami = respond(200, '{"chatgpt_account_id":"workspace-1"}');
  const fault = (_, { url }) => url.endsWith('/whoami') && whoami;
  const { ask, requests } = await startGateway('openai', { auth: 'subscription', fault });
  await ask();
  expect(requests[1].headers).toMatchObject({
    authorization: `Bearer ${dummyKey}`,
    'chatgpt-account-id': 'workspace-1',
  });
  await expect(
    startGateway('openai', { auth: 'subscription', fault: () => respond(401) }),
  ).rejects.toThrow('did not accept the token in PARANOIA_KEY (401)');
  await expect(
    startGateway('openai', { auth: 'subscription', fault: () => (response) => response.destroy() }),
  ).rejects.toThrow('cannot be reached');
});

test('no header reaches a router that would take it for another model or server', async () => {
  const { ask, gateway, requests } = await startGateway('anthropic');
  const own = { 'anthropic-beta': 'context-1m', 'x-stainless-lang': 'js' };
  const routing = {
    'helicone-target-url': 'other',
    'x-portkey-config': 'other',
    'x-model': 'other',
  };
  await (await ask({ headers: { 'x-api-key': gateway.token, ...own, ...routing } })).text();
  expect(requests[0].headers).toMatchObject(own);
  expect(Object.values(requests[0].headers)).not.toContain('other');
});
