import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  describeFetchError,
  isContextOverflow,
  isRetryable,
  longestWaitSeconds,
  quoteServerText,
  secondsToWait,
} from '../../models/http.js';
import { withoutKey } from '../../models/keys.js';
import { errorCode, errorMessage } from '../../platform/errors.js';
import { asFieldsList, asInteger, parseFields } from '../../platform/json-lines.js';
import { plural } from '../../platform/text.js';
import type { Allowance, Cost, Spending } from './allowance.js';
import { apis } from './apis.js';
import { estimateTokens, Meter } from './meter.js';
import type { ModelRule } from './model-rule.js';
import type { Access } from './provider.js';
import { ask, passedOn, type Request } from './upstream.js';
import type { UsageMeter } from './usage-meter.js';

interface Fault {
  what: string;
  /**
   * The gateway tries again; the agent has been told, and may; no try would help; or the provider
   * is well and refused this one request, which the agent may itself have got wrong; or it refused
   * only the gateway's wish for usage, and gets the request again as the agent sent it.
   */
  next: 'retry' | 'agent' | 'give up' | 'refused' | 'resend';
  retryAfter?: string;
}

export interface Exchange {
  access: Access;
  ledger: UsageMeter;
  allowance?: Allowance;
  rule: ModelRule;
  request: Request;
  response: ServerResponse;
  /** Aborts when the agent hangs up. */
  signal: AbortSignal;
}

/** How long a stream is read on for its usage, when the agent has hung up after the answer. */
const usageGraceMs = 5000;

/** The output that a request is taken to allow, if it sets no limit. */
const longestOutput = 128_000;

/** A client that did not ask for usage may fail at the chunk that brings it, which has no choice. */
const withoutUsageChunk = (lines: string): string =>
  lines.replace(/^data:(.*"usage".*)\r?\n/gm, (line, data: string) => {
    const { usage, choices = [], error } = parseFields(data) ?? {};
    return usage && !error && !asFieldsList(choices).length ? '' : line;
  });

/** Passes a stream on by whole lines, so that a key cannot slip through in two halves. */
async function stream(
  answer: IncomingMessage,
  meter: Meter,
  { access, ledger, request, response }: Exchange,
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
    const end = chunk.lastIndexOf('\n') + 1;
    if (end) {
      const lines = withoutKey(rest + chunk.slice(0, end), access.key);
      meter.feed(lines);
      response.write(request.addsUsage ? withoutUsageChunk(lines) : lines);
    }
    rest = end ? chunk.slice(end) : rest + chunk;
    if (meter.events === events) continue;
    stall.refresh();
    ledger.heard();
  }
}

/** An agent can fill its context only once it has begun. Before that, the settings are wrong. */
const isFull = (ledger: UsageMeter, said = ''): boolean =>
  ledger.tokens.requests > 0 && isContextOverflow(said);

/** Ends the agent's side of a stream, and gives the fault that the provider told of in it. */
function endStream({ access, ledger, response }: Exchange, error?: string): Fault | undefined {
  response.end();
  if (!error || isFull(ledger, error)) return undefined;
  return { what: `failed in its stream: ${quoteServerText(error, access.key)}`, next: 'agent' };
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
  const fault = (
    next: Fault['next'],
    what = `answered ${status}: ${quoteServerText(body, access.key)}`,
  ) => ({ what, next, retryAfter: headers['retry-after'] }) satisfies Fault;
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
  if (
    request.addsUsage &&
    [400, 422].includes(status) &&
    /stream_options|include_usage/.test(body)
  ) {
    request.addsUsage = false;
    return fault('resend');
  }
  if (isRetryable(status)) return fault('retry');
  if (status === 200) meter.feed(body);
  else if (status < 400 || status === 402) return fault('give up');
  if (status === 200 && !meter.whole && !isFull(ledger, meter.error)) return fault('retry');
  pass();
  return status === 200 || isFull(ledger, body) ? undefined : fault('refused');
}

/** Sends the request once. `likelyInput` is charged if the provider took it and gave no figures. */
async function attempt(
  exchange: Exchange,
  likelyInput: number,
): Promise<{ fault?: Fault; spending: Spending }> {
  const { access, ledger, rule, request, response, signal } = exchange;
  let meter: Meter | undefined;
  let fault: Fault | undefined;
  let isBilled = true;
  const upstream = new AbortController();
  const hangUp = () => {
    if (meter?.isUncounted) setTimeout(upstream.abort.bind(upstream), usageGraceMs).unref();
    else upstream.abort();
  };
  signal.addEventListener('abort', hangUp);
  try {
    const answer = await ask(access, request, upstream.signal);
    isBilled = answer.statusCode === 200;
    // ChatGPT's back end streams without saying so.
    const type = answer.headers['content-type'] ?? request.headers.accept ?? '';
    meter = new Meter(apis[access.api], answer.statusCode === 200 && type.includes('event-stream'));
    // A compacted conversation repeats calls that were made before.
    if (!request.path.startsWith('/responses/compact')) ledger.calls.addAnswer(meter);
    fault = await deliver(answer, meter, exchange);
  } catch (error) {
    // A connection that failed has a code, and silence has none.
    if (!meter && !signal.aborted && errorCode(error)) isBilled = false;
    const why = quoteServerText(describeFetchError(error), access.key);
    // A client may hang up as soon as it has the last event or an error, and so may a server.
    if (signal.aborted || meter?.whole || meter?.error) fault = endStream(exchange, meter?.error);
    else if (!response.headersSent) fault = { what: `did not answer: ${why}`, next: 'retry' };
    else {
      response.destroy();
      fault = { what: `cut its stream: ${why}`, next: 'agent' };
    }
  }
  signal.removeEventListener('abort', hangUp);

  if (meter) {
    ledger.count(meter);
    const mismatch = [...meter.models].map((model) => rule.checkAnswer(model)).find(Boolean);
    if (mismatch) fault = { what: mismatch, next: 'give up' };
  }
  const tokens = isBilled ? (meter?.cost(likelyInput) ?? likelyInput) : 0;
  return { fault, spending: { tokens, uncounted: meter?.isUncounted ?? false } };
}

/** A token has at least one byte, so a request can cost no more than its length and its output. */
function estimateCost({ request: { fields }, ledger }: Exchange): Cost {
  const bytes = Buffer.byteLength(JSON.stringify(fields));
  const output = asInteger(
    fields.max_tokens ?? fields.max_completion_tokens ?? fields.max_output_tokens,
  );
  return {
    // A request may refer to a conversation that the provider keeps, and so be short.
    likely: Math.max(estimateTokens(bytes), ledger.lastInput),
    most: bytes + (output ?? longestOutput) * (asInteger(fields.n) ?? 1),
  };
}

/** Gets the budget's leave for one try. There is none if it refuses, or the agent hangs up first. */
async function askAllowance(exchange: Exchange) {
  const { allowance, ledger, request, signal } = exchange;
  if (!allowance || request.isAside) return { likely: 0, report: () => undefined };
  const fail = (error: unknown) => {
    ledger.giveUp(`the run's budget could not be asked: ${errorMessage(error)}`);
    return undefined;
  };
  const send = async (ticket: number, spending: Spending) => allowance.report(ticket, spending);
  const report = (ticket: number, spending: Spending) => void send(ticket, spending).catch(fail);

  const cost = estimateCost(exchange);
  const asking = allowance.ask(cost).catch(fail);
  const hungUp = once(signal, 'abort').then(() => undefined);
  const permission = await ledger.offTheClock(Promise.race([asking, hungUp]));
  if (!permission || signal.aborted || ledger.givenUp.aborted) {
    void asking.then((late) => {
      if (late && 'ticket' in late) report(late.ticket, { tokens: 0, uncounted: false });
    });
    return undefined;
  }
  if ('ticket' in permission) return { ...cost, report: report.bind(null, permission.ticket) };
  ledger.stopForBudget(permission.refusal);
  return undefined;
}

/** Carries one request to the provider and its answer back. The agent never sees a rate limit. */
export async function carry(exchange: Exchange): Promise<void> {
  const { access, ledger, request, response, signal } = exchange;
  for (let tries = 1; !signal.aborted; tries++) {
    const permit = await askAllowance(exchange);
    if (!permit) return;
    const finish = ledger.begin();
    const { fault, spending } = await attempt(exchange, permit.likely);
    permit.report(spending);
    if (fault?.next === 'resend') {
      finish();
      return carry(exchange);
    }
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
