import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { plural } from '../../dataset/vocabulary.js';
import { longestWaitSeconds, mayPass, secondsToWait } from '../../models/back-off.js';
import { withoutKey } from '../../models/keys.js';
import { excerpt, isOverflow, whyUnreached } from '../../models/server-text.js';
import type { Allowance } from './allowance.js';
import { apis } from './apis.js';
import type { Ledger } from './ledger.js';
import { Meter } from './meter.js';
import type { Access } from './provider.js';
import { ask, passedOn, type Request } from './upstream.js';

interface Fault {
  what: string;
  /**
   * The gateway tries again; the agent has been told, and may; no try would help; or the provider
   * is well and refused this one request, which the agent may itself have got wrong.
   */
  next: 'retry' | 'agent' | 'give up' | 'refused';
  retryAfter?: string;
}

export interface Exchange {
  access: Access;
  ledger: Ledger;
  allowance?: Allowance;
  request: Request;
  response: ServerResponse;
  /** Aborts when the agent hangs up. */
  signal: AbortSignal;
}

/** Passes a stream on by whole lines, so that a key cannot slip through in two halves. */
async function stream(
  answer: IncomingMessage,
  meter: Meter,
  { access, ledger, response }: Exchange,
) {
  let rest = '';
  // A model may think for long behind keep-alives, but they alone cannot hold a stream open.
  const seconds = 3 * access.timeout_seconds;
  const stall = setTimeout(
    () => answer.destroy(new Error(`only keep-alives for ${seconds} s`)),
    seconds * 1000,
  );
  answer.on('close', clearTimeout.bind(null, stall));
  response.writeHead(200, passedOn(answer.headers, access.key)).flushHeaders();
  for await (const chunk of answer as AsyncIterable<string>) {
    const { events } = meter;
    meter.feed(chunk);
    const end = chunk.lastIndexOf('\n') + 1;
    if (end) response.write(withoutKey(rest + chunk.slice(0, end), access.key));
    rest = end ? chunk.slice(end) : rest + chunk;
    if (meter.events === events) continue;
    stall.refresh();
    ledger.heard();
  }
}

/** An agent can fill its context only once it has begun. Before that, the settings are wrong. */
const isFull = (ledger: Ledger, said = ''): boolean =>
  ledger.tokens.requests > 0 && isOverflow(said);

/** Ends the agent's side of a stream, and gives the fault that the provider told of in it. */
function endStream({ access, ledger, response }: Exchange, error?: string): Fault | undefined {
  response.end();
  if (!error || isFull(ledger, error)) return undefined;
  return { what: `failed in its stream: ${excerpt(error, access.key)}`, next: 'agent' };
}

async function deliver(answer: IncomingMessage, meter: Meter, exchange: Exchange) {
  const { access, ledger, request, response } = exchange;
  const { statusCode: status = 0, headers } = answer;
  if (meter.isStream) {
    await stream(answer, meter, exchange);
    if (!meter.whole && !meter.error) throw new Error('it ended early');
    return endStream(exchange, meter.error);
  }

  const body = withoutKey(await text(answer), access.key);
  const pass = () => response.writeHead(status, passedOn(headers, access.key)).end(body);
  const fault = (next: Fault['next'], what = `answered ${status}: ${excerpt(body, access.key)}`) =>
    ({ what, next, retryAfter: headers['retry-after'] }) satisfies Fault;
  if (request.isAside) {
    if (status === 200) pass();
    else response.writeHead(404).end();
    return undefined;
  }
  // The body is left out, since it often quotes part of the key.
  if (status === 401 || status === 403) {
    return fault(
      'give up',
      `${access.key_env ? `refused the key in ${access.key_env}` : 'wants a key'} (${status})`,
    );
  }
  if (mayPass(status)) return fault('retry');
  if (status === 200) meter.feed(body);
  else if (status < 400 || status === 402) return fault('give up');
  if (status === 200 && !meter.whole && !isFull(ledger, meter.error)) return fault('retry');
  pass();
  return status === 200 || isFull(ledger, body) ? undefined : fault('refused');
}

async function attempt(exchange: Exchange): Promise<Fault | undefined> {
  const { access, ledger, request, response, signal } = exchange;
  let meter: Meter | undefined;
  try {
    const answer = await ask(access, request, signal);
    // ChatGPT's back end streams without saying so.
    const type = answer.headers['content-type'] ?? request.headers.accept ?? '';
    meter = new Meter(apis[access.api], answer.statusCode === 200 && type.includes('event-stream'));
    return await deliver(answer, meter, exchange);
  } catch (error) {
    // A client may hang up as soon as it has the last event or an error, and so may a server.
    if (signal.aborted || meter?.whole || meter?.error) return endStream(exchange, meter?.error);
    const why = excerpt(whyUnreached(error), access.key);
    if (!response.headersSent) return { what: `did not answer: ${why}`, next: 'retry' };
    response.destroy();
    return { what: `cut its stream: ${why}`, next: 'agent' };
  } finally {
    if (meter) ledger.count(meter);
  }
}

/** Carries one request to the provider and its answer back. The agent never sees a rate limit. */
export async function carry(exchange: Exchange): Promise<void> {
  const { access, ledger, request, response, signal } = exchange;
  for (let tries = 1; !signal.aborted; tries++) {
    const finish = ledger.begin();
    const fault = await attempt(exchange);
    const message = `${access.endpoint} ${fault?.what ?? ''}`;
    if (!fault || fault.next === 'refused' || request.isAside) {
      if (!response.headersSent) response.destroy();
      else if (!request.isAside) ledger.recover(fault && message);
      finish();
      return;
    }
    const pause = fault.next === 'retry' ? secondsToWait(tries, fault.retryAfter) : 0;
    const failures = fault.next === 'agent' ? ++ledger.faultsPassedOn : tries;
    const isLast =
      fault.next === 'give up' || failures > access.retries || pause > longestWaitSeconds;
    finish(message, isLast ? 0 : pause);
    if (isLast) {
      const asked =
        pause > longestWaitSeconds ? `; it asks for a pause of ${Math.ceil(pause)} s` : '';
      ledger.giveUp(
        message + asked + (failures > 1 ? ` (${plural(failures, 'try', 'tries')})` : ''),
      );
    }
    if (isLast || fault.next === 'agent') return;
    await sleep(pause * 1000, undefined, { signal }).catch(() => undefined);
  }
}
