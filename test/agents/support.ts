import { once } from 'node:events';
import { createServer } from 'node:net';
import { onTestFinished, vi } from 'vitest';
import { Gateway } from '../../src/agents/gateway/gateway.js';
import { openAccess } from '../../src/agents/gateway/provider.js';
import { dummyKey } from '../support/model-server.js';
import { providerServer } from '../support/provider.js';

/** Starts a gateway in front of a scripted provider. `ask` sends it a request as an agent would. */
export async function startGateway(
  api,
  { fault = undefined, script = [{ say: 'Hello.' }], options = {}, ...settings } = {},
) {
  vi.stubEnv('PARANOIA_KEY', dummyKey);
  const { endpoint, requests } = await providerServer(script, { fault });
  const defaults = {
    reaches: [],
    auth: 'key',
    key_env: 'PARANOIA_KEY',
    retries: 3,
    timeout_seconds: 30,
  };
  const gateway = new Gateway(
    await openAccess({ api, endpoint, ...defaults, ...settings }),
    options,
  );
  const listener = createServer(gateway.accept).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  onTestFinished(() => {
    listener.close();
    return gateway.close();
  });
  const route = {
    anthropic: '/v1/messages?beta=true',
    gemini: '/v1beta/models/m:streamGenerateContent?alt=sse',
    openai: '/v1/responses',
  }[api];
  const ask = ({
    path = route,
    token = gateway.token,
    body = api === 'gemini' ? {} : { stream: true },
    text = JSON.stringify(body),
    ...init
  } = {}) =>
    fetch(`http://127.0.0.1:${listener.address().port}${path}`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'openai-organization': 'other' },
      body: text,
      ...init,
    });
  const waitForGiveUp = async () => {
    ask().catch(() => undefined);
    await once(gateway.meter.giveUpSignal, 'abort');
    return gateway.meter.fault;
  };
  return { gateway, meter: gateway.meter, requests, ask, waitForGiveUp };
}

/** A stream of chat completions with these chunks. */
export const chatStream = (chunks) =>
  `${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join('')}data: [DONE]\n\n`;

const body = '{"stream":true}';

const request = [
  'POST /v1/responses HTTP/1.1',
  'Host: gateway',
  'Authorization: Bearer %s',
  'Connection: close',
  `Content-Length: ${body.length}`,
  '',
  body,
].join('\\r\\n');

/** Shell text that asks the gateway once, and succeeds whatever comes. It is quicker than starting Node. */
export const bashRequestCommand = `port=\${OPENAI_BASE_URL##*:}
exec 3<>/dev/tcp/127.0.0.1/\${port%/v1}
printf '${request}' "$OPENAI_API_KEY" >&3
wc -c <&3 || echo Sorry.`;
