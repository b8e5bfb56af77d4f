import { once } from 'node:events';
import http, { type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { withoutKey } from '../../models/keys.js';
import { asFields, type Fields } from '../../platform/json-lines.js';
import type { Access } from './provider.js';

/** An agent's request. `path` lies below the provider's endpoint. */
export interface Request {
  path: string;
  headers: IncomingHttpHeaders;
  /** It is sent as it was parsed, so the provider cannot read it otherwise than the gateway did. */
  fields: Fields;
  /** The gateway asks for the usage of this stream, which the agent did not. */
  addsUsage: boolean;
  /** It asks for no model's answer, so its failure is no outage. */
  isAside: boolean;
}

/** Headers of one hop, and those that say whose account pays. */
const withheld =
  /^(host|connection|keep-alive|upgrade|te|expect|proxy-.*|(transfer|accept)-encoding|content-length|(set-)?cookie|authorization|x-api-key)$|organization|project|account/;

export const passedOn = (headers: IncomingHttpHeaders, key?: string): Record<string, string> =>
  Object.fromEntries(
    Object.entries(headers).flatMap(([name, value = '']) =>
      withheld.test(name) ? [] : [[name, withoutKey(String(value), key)]],
    ),
  );

/**
 * The headers of the two APIs and their makers' clients. Routers and proxies read others, such as
 * Helicone-Target-URL or x-portkey-config, as a choice of another model or server.
 */
const clientHeader =
  /^(accept|content-type|user-agent|originator|version|x-app|(session|conversation|thread)[-_]id|(x-)?(anthropic|claude|client|codex|oai|openai|responsesapi|stainless)-.*)$/;

const keepClientHeaders = (headers: IncomingHttpHeaders): IncomingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => clientHeader.test(name)));

/** Sends it with the real key. Silence fails it, before the headers or after them. */
export async function ask(
  { endpoint, headers, timeout_seconds }: Access,
  request: Request,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const sent = (endpoint.startsWith('https') ? https : http).request(endpoint + request.path, {
    method: 'POST',
    headers: { ...passedOn(keepClientHeaders(request.headers)), ...headers },
    timeout: timeout_seconds * 1000,
    signal,
  });
  let answer: IncomingMessage | undefined = undefined;
  sent.on('error', () => undefined);
  sent.on('timeout', () => (answer ?? sent).destroy(new Error(`nothing for ${timeout_seconds} s`)));
  const { fields, addsUsage } = request;
  const stream_options = { ...asFields(fields.stream_options), include_usage: true };
  sent.end(JSON.stringify(addsUsage ? { ...fields, stream_options } : fields));
  [answer] = (await once(sent, 'response')) as [IncomingMessage];
  return answer.setEncoding('utf8');
}
