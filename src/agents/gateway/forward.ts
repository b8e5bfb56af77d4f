// Forwards one request to the provider, and relays the answer to the agent. Rate limits and passing
// faults are retried here, so that they do not change how the agent behaves.

import { once } from 'node:events';
import http, {
  type IncomingHttpHeaders,
  type IncomingMessage,
  type ServerResponse,
} from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  describeFetchError,
  findPauseInText,
  isRetryable,
  longestWaitSeconds,
  quoteServerText,
  secondsToWait,
} from '../../models/http.js';
import { withoutKey } from '../../models/keys.js';
import { errorCode, errorMessage } from '../../platform/errors.js';
import { asFields, asFieldsList, parseFields, type Fields } from '../../platform/json-lines.js';
import { plural } from '../../platform/text.js';
import { AnswerReader, estimateTokens } from './answer-reader.js';
import type { ModelApi, Route } from './apis/api.js';
import { findStopCause } from './early-stops.js';
import type { ProviderAccess } from './provider.js';
import type { ModelRule } from './request-rules.js';
import type { Allowance, Cost, Spending, UsageMeter } from './usage-meter.js';

interface ForwardContext {
  access: ProviderAccess;
  api: ModelApi;
  meter: UsageMeter;
  allowance?: Allowance;
  rule: ModelRule;
  request: Route & {
    headers: IncomingHttpHeaders;
    /** The parsed body is sent, so that the provider sees just what the gateway checked. */
    body: Fields;
    /** True when the gateway asks for a stream's token usage, which the agent did not ask for. */
    addsUsage: boolean;
    /** Whether a server that counted this many tokens must have dropped part of the prompt. */
    isCut(tokens: number): boolean;
  };
  response: ServerResponse;
  /** Aborts when the agent hangs up. */
  signal: AbortSignal;
}

interface Fault {
  /**
   * - `retryable`: the agent has seen nothing yet, and the gateway tries again.
   * - `passed-on`: the fault has reached the agent, which may try again.
   * - `fatal`: trying again would not help.
   * - `refused`: the provider works, but refused this request, perhaps through the agent's mistake.
   * - `usage-refused`: the provider refused only the option that the gateway added.
   */
  kind: 'retryable' | 'passed-on' | 'fatal' | 'refused' | 'usage-refused';
  message: string;
  retryAfter?: string;
  /** All that the provider said, which may ask for a pause. */
  text?: string;
}

export async function forwardRequest(context: ForwardContext): Promise<void> {
  const { access, meter, request, response, signal } = context;
  for (let tries = 1; !signal.aborted; tries++) {
    const reservation = await reserveTokens(context);
    if (!reservation) return;
    const finish = meter.startRequest();
    const { fault, spending } = await tryOnce(context, reservation.estimatedInput);
    reservation.report(spending);

    if (fault?.kind === 'usage-refused') {
      finish();
      return forwardRequest({ ...context, request: { ...request, addsUsage: false } });
    }
    let message = `${access.endpoint} ${fault?.message ?? ''}`;
    if (!fault || fault.kind === 'refused' || request.isAuxiliary) {
      if (!response.headersSent) response.destroy();
      else if (!request.isAuxiliary) meter.noteHandled(fault && message);
      finish();
      return;
    }

    const asked = findPauseInText(fault.text ?? '');
    const pause =
      fault.kind === 'retryable' ? Math.max(secondsToWait(tries, fault.retryAfter), asked) : 0;
    const failures = fault.kind === 'passed-on' ? ++meter.faultsPassedOn : tries;
    if (fault.kind === 'fatal' || failures > access.retries || pause > longestWaitSeconds) {
      finish(message);
      if (pause > longestWaitSeconds) message += `; it asks for a pause of ${Math.ceil(pause)} s`;
      if (failures > 1) message += ` (${plural(failures, 'try', 'tries')})`;
      meter.giveUp(message);
      return;
    }
    finish(message, pause);
    if (fault.kind === 'passed-on') {
      meter.awaitRetry();
      return;
    }
    // An agent that hangs up during the pause has given up waiting, and may ask again.
    await sleep(pause * 1000, undefined, { signal }).catch(() => meter.awaitRetry());
  }
}

interface Reservation {
  estimatedInput: number;
  report(spending: Spending): unknown;
}

/** Asks the run's budget for one try. Returns undefined if it refuses or the agent hangs up. */
async function reserveTokens(context: ForwardContext): Promise<Reservation | undefined> {
  const { allowance, meter, request, signal } = context;
  if (!allowance || request.isAuxiliary) return { estimatedInput: 0, report: () => undefined };
  const giveUp = (error: unknown): undefined => {
    meter.giveUp(`the run's budget could not be asked: ${errorMessage(error)}`);
  };
  const report = async (ticket: number, spending: Spending) => {
    try {
      await allowance.report(ticket, spending);
    } catch (error) {
      giveUp(error);
    }
  };

  const cost = estimateCost(context);
  const asking = allowance.ask(cost).catch(giveUp);
  const hangUp = once(signal, 'abort').then(() => undefined);
  const permission = await meter.withClockStopped(Promise.race([asking, hangUp]));
  if (!permission || signal.aborted || meter.giveUpSignal.aborted) {
    // A ticket that arrives too late must still be handed back, to free its reservation.
    void asking.then(async (late) => {
      if (late && 'ticket' in late) await report(late.ticket, { tokens: 0, uncounted: false });
    });
    return undefined;
  }
  if ('refusal' in permission) {
    meter.stopForBudget(permission.refusal);
    return undefined;
  }
  return { estimatedInput: cost.likely, report: (spent) => report(permission.ticket, spent) };
}

/** A request that sets no limit on its output is assumed to allow this many tokens. */
const defaultMaxOutput = 128_000;

function estimateCost({ api, meter, request: { body } }: ForwardContext): Cost {
  const bytes = Buffer.byteLength(JSON.stringify(body));
  const { tokens = defaultMaxOutput, answers = 1 } = api.readOutputLimit(body);
  return {
    // A request may be short because it refers to a conversation that the provider has stored.
    likely: Math.max(estimateTokens(bytes), meter.lastInputTokens),
    // A token has at least one byte, so the input cannot have more tokens than bytes.
    most: bytes + tokens * answers,
  };
}

/** When the agent hangs up after a complete answer, the stream is read this long for its usage. */
const usageWaitMs = 5000;

/** Sends the request once. `estimatedInput` is charged if the provider took it without counting. */
async function tryOnce(context: ForwardContext, estimatedInput: number) {
  const { access, meter, rule, request, response, signal } = context;
  let reader: AnswerReader | undefined;
  let fault: Fault | undefined;
  let isBilled = true;
  const upstream = new AbortController();
  function onHangUp(): void {
    if (reader?.isUncounted) setTimeout(() => upstream.abort(), usageWaitMs).unref();
    else upstream.abort();
  }

  signal.addEventListener('abort', onHangUp);
  try {
    const answer = await sendUpstream(context, upstream.signal);
    isBilled = answer.statusCode === 200;
    // ChatGPT's back end streams without a content type.
    const type = answer.headers['content-type'] ?? request.headers.accept ?? '';
    reader = new AnswerReader(context.api, isBilled && type.includes('event-stream'));
    if (!request.repeatsCalls && !request.isAuxiliary) meter.callLog.answers.push(reader);
    fault = await (reader.isStream ? relayStream : relayBody)(context, answer, reader);
  } catch (error) {
    // A failed connection has an error code and costs nothing. A silent provider may still charge.
    if (!reader && !signal.aborted && errorCode(error)) isBilled = false;
    const reason = quoteServerText(describeFetchError(error), access.key);
    if (signal.aborted || reader?.isComplete || reader?.error) {
      // Either side may hang up as soon as the last event or an error has been sent.
      fault = endStream(context, reader?.error);
    } else if (response.headersSent) {
      response.destroy();
      fault = { kind: 'passed-on', message: `cut its stream: ${reason}` };
    } else {
      const what = reader?.isStream ? 'cut its stream' : 'did not answer';
      fault = { kind: 'retryable', message: `${what}: ${reason}` };
    }
  }
  signal.removeEventListener('abort', onHangUp);

  if (reader) {
    meter.countAnswer(reader);
    const wrongModel = [...reader.models].map((model) => rule.checkAnswer(model)).find(Boolean);
    if (wrongModel) fault = { kind: 'fatal', message: wrongModel };
    else if (reader.isComplete && request.isCut(reader.inputTokens)) {
      const message = `dropped part of the prompt, and counted only ${reader.inputTokens} tokens. Give the model a larger context on that server`;
      fault = { kind: 'fatal', message };
    }
  }
  const tokens = isBilled ? (reader?.countTokens(estimatedInput) ?? estimatedInput) : 0;
  return { fault, spending: { tokens, uncounted: reader?.isUncounted ?? false } };
}

/**
 * Only the headers of the APIs and their vendors' clients go to the provider. Routers and
 * proxies read others, such as Helicone-Target-URL or x-portkey-config, as a choice of model or
 * server.
 */
const clientHeader =
  /^(accept|content-type|user-agent|originator|version|x-app|x-goog-api-client|(session|conversation|thread)[-_]id|(x-)?(anthropic|claude|client|codex|oai|openai|responsesapi|stainless)-.*)$/;

/** These headers apply to one connection, or say whose account pays. They never pass either way. */
const privateHeader =
  /^(host|connection|keep-alive|upgrade|te|expect|proxy-.*|(transfer|accept)-encoding|content-length|(set-)?cookie|authorization|x-(goog-)?api-key)$|organization|project|account/;

function cleanHeaders(headers: IncomingHttpHeaders, key?: string): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers)
      .filter(([name]) => !privateHeader.test(name))
      .map(([name, value = '']) => [name, withoutKey(String(value), key)]),
  );
}

/** Sends the request with the real key. A long silence fails it, before or after the headers. */
async function sendUpstream({ access, request }: ForwardContext, signal: AbortSignal) {
  const { endpoint, headers, timeout_seconds } = access;
  const agentHeaders = Object.entries(cleanHeaders(request.headers)).filter(([name]) =>
    clientHeader.test(name),
  );
  const outgoing = (endpoint.startsWith('https') ? https : http).request(endpoint + request.path, {
    method: 'POST',
    headers: { ...Object.fromEntries(agentHeaders), ...headers },
    timeout: timeout_seconds * 1000,
    signal,
  });
  let answer: IncomingMessage | undefined = undefined;
  // An error after the headers also reaches the answer's stream, and is handled there.
  outgoing.on('error', () => undefined);
  outgoing.on('timeout', () => {
    (answer ?? outgoing).destroy(new Error(`nothing for ${timeout_seconds} s`));
  });
  const { body, addsUsage } = request;
  const stream_options = { ...asFields(body.stream_options), include_usage: true };
  outgoing.end(JSON.stringify(addsUsage ? { ...body, stream_options } : body));
  [answer] = (await once(outgoing, 'response')) as [IncomingMessage];
  return answer.setEncoding('utf8');
}

/** An error inside a stream has no status. With these words, another try would fail too. */
const lastingError = /invalid_(request|prompt|argument)|insufficient_quota|"code":"?40[0-4]\b/i;

/**
 * Relays a stream by whole lines, so that a key that the provider echoes cannot pass in halves. A
 * rate limit often comes just after a stream has opened. So the opening is held back for a while,
 * during which the gateway can still try again without the agent's noticing.
 */
async function relayStream(
  context: ForwardContext,
  answer: IncomingMessage,
  reader: AnswerReader,
): Promise<Fault | undefined> {
  const { access, meter, request, response } = context;
  // A model may think for a long time behind keep-alives, but they must not go on forever.
  const seconds = 3 * access.timeout_seconds;
  const stallTimer = setTimeout(() => {
    answer.destroy(new Error(`only keep-alives for ${seconds} s`));
  }, seconds * 1000);
  answer.on('close', () => clearTimeout(stallTimer));

  const { holdsWholeStream } = context.api;
  const holdMs = holdsWholeStream ? Infinity : (access.timeout_seconds * 1000) / 10;
  const holdUntil = performance.now() + holdMs;
  let unsent = '';
  let partialLine = '';
  for await (const chunk of answer as AsyncIterable<string>) {
    const end = chunk.lastIndexOf('\n') + 1;
    if (!end) {
      partialLine += chunk;
      continue;
    }
    const lines = withoutKey(partialLine + chunk.slice(0, end), access.key);
    partialLine = chunk.slice(end);
    const eventsBefore = reader.eventCount;
    reader.feed(lines);
    if (reader.eventCount > eventsBefore) {
      stallTimer.refresh();
      meter.noteActivity();
    }
    unsent += request.addsUsage ? withoutUsageChunk(lines) : lines;
    const { error } = reader;
    const hasBegun = holdsWholeStream ? reader.isComplete : reader.hasBegun;
    if (!response.headersSent) {
      if (error && !hasBegun && !lastingError.test(error) && !findStopCause(error)) {
        const retryAfter = answer.headers['retry-after'];
        return { ...describeStreamError(error, access), kind: 'retryable', retryAfter };
      }
      if (!error && !hasBegun && performance.now() < holdUntil) continue;
      response.writeHead(200, cleanHeaders(answer.headers, access.key));
    }
    response.write(unsent);
    unsent = '';
  }
  if (!reader.isComplete && !reader.error) throw new Error('it ended early');
  return endStream(context, reader.error);
}

/** The chunk with the usage has no choices, which may crash a client that did not ask for usage. */
function withoutUsageChunk(lines: string): string {
  return lines.replace(/^data:(.*"usage".*)\r?\n/gm, (line, data: string) => {
    const { usage, choices, error } = parseFields(data) ?? {};
    return usage && !error && !asFieldsList(choices).length ? '' : line;
  });
}

/** Ends the agent's side of a stream, and returns the fault that the stream reported, if any. */
function endStream(context: ForwardContext, error?: string): Fault | undefined {
  context.response.end();
  if (!error || noteEarlyStop(context, error)) return undefined;
  return { ...describeStreamError(error, context.access), kind: 'passed-on' };
}

function describeStreamError(text: string, { key }: ProviderAccess) {
  return { message: `failed in its stream: ${quoteServerText(text, key)}`, text };
}

/**
 * Notes an error that the agent brought about, such as a full context, and returns true for one.
 * Before the first answer the agent has done nothing, so the fault is in the set-up.
 */
function noteEarlyStop({ access, meter }: ForwardContext, error = '', status?: number): boolean {
  const cause = findStopCause(error, status);
  if (!cause || !meter.tokens.requests) return false;
  meter.noteEnding({ cause, detail: quoteServerText(error, access.key) });
  return true;
}

/** Relays an answer that is not a stream, unless the gateway will retry it or give up. */
async function relayBody(
  context: ForwardContext,
  answer: IncomingMessage,
  reader: AnswerReader,
): Promise<Fault | undefined> {
  const { access, meter, request, response } = context;
  const { statusCode: status = 0, headers } = answer;
  const body = withoutKey(await text(answer), access.key);
  const relay = (as = status) =>
    response.writeHead(as, cleanHeaders(headers, access.key)).end(body);
  const toFault = (kind: Fault['kind']): Fault => ({
    kind,
    message: `answered ${status}: ${quoteServerText(body, access.key)}`,
    retryAfter: headers['retry-after'],
    text: body,
  });

  if (request.isAuxiliary) {
    if (status === 200) relay();
    else response.writeHead(404).end();
    return undefined;
  }
  if (status === 200) {
    reader.feed(body);
    if (!reader.isComplete && !noteEarlyStop(context, reader.error)) return toFault('retryable');
    relay();
    return undefined;
  }
  if (findStopCause(body, status)) {
    // With any other status, the agent would send the same request again or blame its key.
    relay(status === 413 ? 413 : 400);
    return noteEarlyStop(context, body, status) ? undefined : toFault('refused');
  }
  // Gemini answers a wrong key with a 400.
  if (status === 401 || status === 403 || body.includes('"API_KEY_INVALID"')) {
    // The body is left out of the message, since it often quotes part of the key.
    const problem = access.key_env ? `refused the key in ${access.key_env}` : 'wants a key';
    return { kind: 'fatal', message: `${problem} (${status})` };
  }
  const isInvalid = status === 400 || status === 422;
  if (request.addsUsage && isInvalid && /stream_options|include_usage/.test(body)) {
    return toFault('usage-refused');
  }
  if (isRetryable(status)) return toFault('retryable');
  if (status < 400 || status === 402) return toFault('fatal');
  relay();
  // A full context stays the cause if the server lacks the route that would compact it.
  return meter.isContextFull && status === 404 ? undefined : toFault('refused');
}
