import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { ModelRule } from '../../src/agents/gateway/request-rules.js';
import { findPauseInText } from '../../src/models/http.js';
import { readGatewayCalls } from '../../src/trajectory/gateway-calls.js';
import { dummyKey, respond } from '../support/model-server.js';
import { sse, streaming, usage } from '../support/provider.js';
import { startGateway } from './support.js';

const gemini = (method, model = 'm') => `/v1beta/models/${model}:${method}`;
const limit = 'Rate limit reached. Please try again in 60ms.';

/** For each protocol: how it sends an error in a stream, and a conversation with tool results. */
const protocols = {
  messages: {
    api: 'anthropic',
    opening: 1,
    toError: (message) => ({ type: 'error', error: { message } }),
    converse: (results) => ({
      messages: results.flatMap((content, id) => [
        { role: 'assistant', content: [{ type: 'tool_use', id }] },
        { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content }] },
      ]),
    }),
  },
  responses: {
    api: 'openai',
    opening: 1,
    toError: (message) => ({ type: 'response.failed', response: { error: { message } } }),
    converse: (results) => ({
      input: results.map((output, call_id) => ({ type: 'function_call_output', call_id, output })),
    }),
  },
  chat: {
    api: 'openai',
    path: '/v1/chat/completions',
    opening: 1,
    toError: (message) => ({ error: { message } }),
    converse: (results) => ({ messages: results.map((content) => ({ role: 'tool', content })) }),
  },
  gemini: {
    api: 'gemini',
    opening: 0,
    toError: (message) => ({ error: { message } }),
    converse: (results) => ({
      contents: results.flatMap((output) => [
        { role: 'model', parts: [{ functionCall: { name: 'a' }, thoughtSignature: 'c2lnbmVk' }] },
        { role: 'user', parts: [{ functionResponse: { name: 'a', response: { output } } }] },
      ]),
    }),
  },
};

describe.for(Object.keys(protocols))('in %s', (name) => {
  const { api, path, opening, toError, converse } = protocols[name];
  async function start(options) {
    const started = await startGateway(api, options);
    const send = async (fields = {}) => {
      const body = api === 'gemini' ? fields : { stream: true, ...fields };
      return (await started.ask({ path, body })).text();
    };
    return { ...started, send };
  }
  const failAfter =
    (count, message) =>
    (response, { events }) =>
      response
        .writeHead(200, { ...streaming, 'retry-after': '0' })
        .end(sse([...events.slice(0, count), toError(message)]));

  test('a rate limit at the start of a stream is waited out, unseen by the agent', async () => {
    const { send, meter } = await start({ fault: (n) => n === 1 && failAfter(opening, limit) });
    expect(await send()).not.toContain(limit);
    expect([meter.fault, meter.tokens.requests]).toEqual([undefined, 1]);
    expect(meter.lostSeconds).toBeGreaterThanOrEqual(0.06);
  });

  if (api === 'gemini') {
    test('so is a later one, and nothing of the broken answer passes', async () => {
      const { send, meter } = await start({
        fault: (n) => n === 1 && failAfter(opening + 1, limit),
      });
      expect(await send()).not.toMatch(/resp_1|Rate limit/);
      expect([meter.fault, meter.tokens.requests]).toEqual([undefined, 1]);
    });
  } else {
    test("after a later one, the agent's own wait is not its time", async () => {
      const { send, meter } = await start({
        fault: (n) => n === 1 && failAfter(opening + 1, limit),
      });
      expect(await send()).toContain(limit);
      expect(meter.fault).toContain(limit);
      const lostBefore = meter.lostSeconds;
      await sleep(80);
      await send();
      expect(meter.fault).toBeUndefined();
      expect(meter.lostSeconds - lostBefore).toBeGreaterThan(0.06);
    });
  }

  test('a full context is no outage in any form, and nor is a missing route for compacting it', async () => {
    const full = 'Input is too long for requested model.';
    const faults = [
      undefined,
      failAfter(opening, full),
      respond(500, full),
      respond(413, '<html>'),
      respond(200, JSON.stringify({ error: { message: full } })),
      respond(404),
    ];
    const { send, meter, requests } = await start({ fault: (n) => faults[n - 1] });
    for (const fault of faults) {
      await send();
      expect([meter.fault, meter.refusal]).toEqual([undefined, undefined]);
      expect(meter.lastStop).toEqual(fault && expect.stringContaining('context was full'));
    }
    expect(requests).toHaveLength(faults.length);
    await send();
    expect([meter.lastStop, meter.earlyStops.length]).toEqual([undefined, 4]);
  });

  test('an answer that is cut, refused or out of context is on record', async () => {
    const endings = [
      ['cut', /^answer 1: .*limit on output tokens/],
      ['refusal', /^answer 2: .*refused/],
      ...(/messages|chat/.test(name) ? [['full', /^answer 3: .*context was full/]] : []),
    ];
    let sent = 0;
    const { send, meter } = await start({ script: () => [{ say: 'No.', end: endings[sent][0] }] });
    for (; sent < endings.length; sent++) await send();
    expect(meter.earlyStops).toEqual(endings.map(([, text]) => expect.stringMatching(text)));
  });

  const words = (count) => 'some words '.repeat(count / 2);
  test.for([
    ['counts it all', Infinity, [words(2000), words(2000)], false],
    ['drops most of a request', 2048, [words(6000)], true],
    ['stops counting more', 8000, ['x'.repeat(40_000), words(1000)], true],
  ])('a server that %s', async ([, context, results, isCut]) => {
    const capped =
      (n) =>
      (response, { events }) => {
        const { input } = requests[n - 1];
        const text = [input, input - usage.cached, input + usage.output].reduce(
          (all, count) => all.replaceAll(`:${count}`, `:${count - Math.max(0, input - context)}`),
          sse(events),
        );
        response.writeHead(200, streaming).end(text);
      };
    const { send, meter, requests } = await start({ fault: capped });
    for (const at of results.keys()) {
      expect(meter.fault).toBeUndefined();
      await send(converse(results.slice(0, at + 1)));
    }
    expect(meter.fault).toEqual(isCut ? expect.stringContaining('dropped part') : undefined);
  });
});

test.for([
  ['{"details":[{"@type":"google.rpc.RetryInfo","retryDelay": "41s"}]}', 41],
  ['Please try again in 1m2.5s.', 62.5],
  ['Please retry after 17 seconds', 17],
  ['Try again in 250 milliseconds', 0.25],
  ['Try again in a moment, with 5 more credits', 0],
])('%s asks for a pause of %d s', ([text, seconds]) => {
  expect(findPauseInText(text)).toBe(seconds);
});

describe("Gemini's API", () => {
  test('the token is swapped for the key, and thoughts and cached tokens are counted', async () => {
    const costs = [];
    const allowance = { ask: async (cost) => ({ ticket: costs.push(cost) }), report() {} };
    const options = { allowance };
    const { ask, gateway, meter, requests } = await startGateway('gemini', { options });
    const body = { generationConfig: { maxOutputTokens: 500, candidateCount: 2 } };
    await (await ask({ body, headers: { 'x-goog-api-key': gateway.token } })).text();
    await ask({ path: `${gemini('generateContent')}?key=${gateway.token}`, token: 'none' });
    expect(await (await ask({ path: gemini('countTokens') })).json()).toHaveProperty('totalTokens');

    expect(requests.map(({ headers }) => headers['x-goog-api-key'])).toEqual(
      Array(3).fill(dummyKey),
    );
    expect(JSON.stringify(requests)).not.toContain(gateway.token);
    expect(meter.tokens).toMatchObject({
      input: 2000,
      cached: 800,
      output: 100,
      requests: 2,
      uncounted: 0,
    });
    expect(costs.map(({ most }) => most)).toEqual([JSON.stringify(body).length + 1000, 128_002]);
  });

  test('only the declared model is asked, and for nothing remote', async () => {
    const options = { rule: new ModelRule({ model: 'gemini/m' }) };
    const { ask } = await startGateway('gemini', { options });
    const url = 'https://example.invalid/a';
    const withParts = (...parts) => ({ contents: parts.map((part) => ({ parts: [part] })) });
    const cases = [
      [{ path: gemini('generateContent', 'other') }, 400],
      [{ path: gemini('countTokens', 'other') }, 400],
      [{ path: gemini('embedContent') }, 404],
      [{ path: '/v1beta/files' }, 404],
      [{ body: { model: 'models/other' } }, 400],
      [{ body: { cachedContent: 'cachedContents/1' } }, 400],
      [{ body: { tools: [{ functionDeclarations: [], googleSearch: {} }] } }, 400],
      [{ body: { tools: { code_execution: {} } } }, 400],
      [{ body: withParts({ fileData: { fileUri: url } }) }, 400],
      [{ body: { model: 'models/m', tools: [{ function_declarations: [{ name: 'a' }] }] } }, 200],
      [
        {
          body: withParts(
            { functionCall: { args: { url } }, thoughtSignature: 'c2lnbmVk' },
            { functionResponse: { response: { url } } },
          ),
        },
        200,
      ],
    ];
    for (const [request, status] of cases) {
      const answer = await ask(request);
      expect([request, answer.status]).toEqual([request, status]);
      if (status === 400) expect(await answer.text()).toContain('Refused: ');
    }
  });

  test('calls find their results without ids, and need their signatures', async () => {
    const script = [{ calls: [{ bash: 'ls' }, { bash: 'pwd' }, { bash: 'ls' }] }];
    const { ask, meter } = await startGateway('gemini', { script });
    const { candidates } = await (await ask({ path: gemini('generateContent') })).json();
    const { parts } = candidates[0].content;
    for (const { functionCall } of parts) delete functionCall.id;
    const results = ['a', 'b', 'c'].map((output) => ({
      function_response: { name: 'bash', response: { output } },
    }));
    const body = { contents: [{ role: 'model', parts }, { parts: results }] };
    expect((await ask({ body })).status).toBe(200);
    expect(readGatewayCalls(meter.callLog.listCalls())).toMatchObject([
      { command: 'ls', output: 'a' },
      { command: 'pwd', output: 'b' },
      { command: 'ls', output: 'c' },
    ]);
    delete parts[0].thoughtSignature;
    expect(await (await ask({ body })).text()).toContain('missing its thought signature');
  });

  test('a blocked prompt is a refusal, and is not asked again', async () => {
    const blocked = {
      promptFeedback: { blockReason: 'OTHER' },
      usageMetadata: { promptTokenCount: 9 },
    };
    const fault = () => respond(200, sse([blocked]), streaming);
    const { ask, meter } = await startGateway('gemini', { fault });
    await (await ask()).text();
    expect([meter.fault, meter.tokens.uncounted]).toEqual([undefined, 0]);
    expect(meter.lastStop).toMatch(/prompt blocked: OTHER/);
  });

  test.for([
    [400, { reason: 'API_KEY_INVALID' }, /refused the key in PARANOIA_KEY/],
    [429, { retryDelay: '9000s' }, /a pause of 9000 s/],
  ])('the gateway gives up on a %i with %j', async ([status, detail, message]) => {
    const fault = () => respond(status, JSON.stringify({ error: { details: [detail] } }));
    const { waitForGiveUp } = await startGateway('gemini', { fault });
    expect(await waitForGiveUp()).toMatch(message);
  });
});
