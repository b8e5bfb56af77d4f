// Guards the HTTP requests that libraries send to a model's server, retries them, and explains
// their failures. The SDK's own retries would miss a failure that arrives inside a stream.
import { setTimeout as sleep } from 'node:timers/promises';
import { requireConsent } from '../dataset/consent.js';
import { configFile } from '../dataset/dataset.js';
import { EnvironmentError, errorMessage } from '../platform/errors.js';
import { asFields, asInteger } from '../platform/json-lines.js';
import { pickProgress, type ProgressOptions } from '../platform/progress.js';
import { MiB } from '../platform/text-file.js';
import { plural } from '../platform/text.js';
import { findCause, suggestChange } from './advice.js';
import {
  describeFetchError,
  findPauseInText,
  isContextOverflow,
  isRetryable,
  longestWaitSeconds,
  quoteServerText,
  secondsToWait,
} from './http.js';
import { readKey } from './keys.js';
import type { Model } from './model.js';

export interface Connection extends ProgressOptions {
  model: Model;
  key?: string;
}

/** Reads the key, and tells the user what will go where. */
export function connect(model: Model, sends: string, progress: ProgressOptions): Connection {
  requireConsent(model.reaches);
  const key = model.key_env && readKey(model.key_env, model.setting);
  if (model.provider && !key?.startsWith('hf_')) {
    throw new EnvironmentError(
      `${model.key_env ?? ''} holds no Hugging Face token`,
      "Those start with hf_. For a provider's own key, give its `endpoint` instead.",
    );
  }
  const via = model.provider ? ` (provider: ${model.provider})` : '';
  const keyed = model.key_env ? `the key in ${model.key_env}` : 'no key';
  progress.onNotice?.(`Sending ${sends} to ${model.url}${via} for ${model.model}, with ${keyed}`);
  return { model, key, ...pickProgress(progress) };
}

export class ContextOverflowError extends EnvironmentError {}

/** The server found fault with what the request held. */
export class BadRequestError extends EnvironmentError {}

/** Says why one try failed. Its message is worded to follow the server's URL. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly hint: string,
    readonly kind?: 'temporary' | 'overflow' | 'bad-request',
    /** The seconds that the server's text asks to wait. */
    readonly pause = 0,
  ) {
    super(message);
  }
}

/** A stream takes some 250 bytes for each token. */
const maxReplyBytes = 64 * MiB;

/** Explains an error's status and text. An error inside a stream may have no status. */
function describeFailure(status: number | undefined, text: string, { model, key }: Connection) {
  const entry = `${model.setting} in ${configFile}`;
  // The text is left out, since it often quotes part of the key.
  if (status === 401 || status === 403) {
    if (!model.key_env) return new Failure(`wants a key (${status})`, `Add key_env to ${entry}.`);
    const hint = suggestChange('key', model.setting);
    return new Failure(`refused the key in ${model.key_env} (${status})`, hint);
  }
  if (status && status < 400) {
    const hint = `A redirect is not followed. Give the final URL under ${entry}.`;
    return new Failure(`redirects elsewhere (${status})`, hint);
  }
  const what = `${status ? `answered ${status}` : 'failed in its reply'}: ${quoteServerText(text, key)}`;
  const isOverflow = status === 413 || isContextOverflow(text, status);
  if (isOverflow) return new Failure(what, suggestChange('context', model.setting), 'overflow');
  const cause = findCause(what);
  if (!status || isRetryable(status)) {
    // llama.cpp answers 500 if it was started without tool calls, and 501 if without embeddings.
    const isLasting = cause === 'tools' || cause === 'path';
    const hint = isLasting ? suggestChange(cause, model.setting) : 'Try again later.';
    return new Failure(what, hint, 'temporary', findPauseInText(text));
  }
  const hint = cause ? suggestChange(cause, model.setting) : `Check ${entry}.`;
  return new Failure(what, hint, 'bad-request');
}

/** Libraries wrap what `fetch` throws, and pass on a stream's error as the object that it is. */
function toFailure(error: unknown, connection: Connection): Failure {
  if (error instanceof Failure) return error;
  const { cause, statusCode, code, value } = asFields(error);
  // The SDK could not read this chunk, which may be an error in a form of the server's own.
  if (value) return describeFailure(undefined, JSON.stringify(value), connection);
  if (cause instanceof Error && error instanceof Error) return toFailure(cause, connection);
  const status = [statusCode, code].map(asInteger).find((each = 0) => each >= 400 && each < 600);
  const text = error instanceof Error ? errorMessage(error) : JSON.stringify(error);
  return describeFailure(status, text, connection);
}

type Attempt<T> = (guardedFetch: typeof fetch) => Promise<T>;

async function tryOnce<T>(connection: Connection, attempt: Attempt<T>) {
  const { model, key, signal } = connection;
  const stop = new AbortController();
  const silence = `did not answer within ${model.timeout_seconds} s`;
  const timeOut = () =>
    stop.abort(new Failure(silence, `Raise ${model.setting}.timeout_seconds.`, 'temporary'));
  let timer: NodeJS.Timeout | undefined;
  let retryAfter: string | null | undefined;
  let bytes = 0;

  function transform(chunk: Uint8Array, stream: TransformStreamDefaultController): void {
    timer?.refresh();
    bytes += chunk.length;
    if (bytes > maxReplyBytes) stop.abort(new Failure('sent over 64 MiB', 'Check the endpoint.'));
    else stream.enqueue(chunk);
  }

  const guardedFetch: typeof fetch = async (url, init) => {
    timer ??= setTimeout(timeOut, model.timeout_seconds * 1000);
    const response = await fetch(url, {
      ...init,
      // The user was told where the data goes, so it must not go anywhere else.
      redirect: 'manual',
      signal: AbortSignal.any(signal ? [signal, stop.signal] : [stop.signal]),
    }).catch((error: unknown) => {
      const what = `cannot be reached: ${quoteServerText(describeFetchError(error), key)}`;
      throw new Failure(
        what,
        `Check ${model.setting}.endpoint, and that its server is running.`,
        'temporary',
      );
    });
    retryAfter = response.headers.get('retry-after');
    const body = response.body?.pipeThrough(new TransformStream({ transform }));
    const watched = new Response(body, { headers: response.headers });
    if (response.ok) return watched;
    throw describeFailure(response.status, await watched.text(), connection);
  };

  try {
    return { value: await attempt(guardedFetch) };
  } catch (error) {
    signal?.throwIfAborted();
    if (error instanceof EnvironmentError) throw error;
    // With no request sent, the library has refused a setting, and would do so again.
    if (!timer) {
      const message = `${model.setting} cannot be used: ${describeFetchError(error)}`;
      throw new EnvironmentError(message, `Check it in ${configFile}.`);
    }
    return { failure: toFailure(stop.signal.reason ?? error, connection), retryAfter };
  } finally {
    clearTimeout(timer);
    stop.abort();
  }
}

/** Runs `attempt`, which must send with the given `fetch`. A temporary failure is retried. */
export async function withRetries<T>(connection: Connection, attempt: Attempt<T>): Promise<T> {
  const { model, signal, onStep } = connection;
  for (let tries = 1; ; tries++) {
    const { value, failure, retryAfter } = await tryOnce(connection, attempt);
    if (!failure) return value;
    const { kind, hint } = failure;
    const message = `${model.url} ${failure.message}`;
    if (kind === 'overflow') throw new ContextOverflowError(message, hint);
    if (kind === 'bad-request') throw new BadRequestError(message, hint);
    if (!kind || tries > model.retries) {
      const after = tries > 1 ? ` (${plural(tries, 'try', 'tries')})` : '';
      throw new EnvironmentError(message + after, hint);
    }
    const seconds = Math.max(secondsToWait(tries, retryAfter), failure.pause);
    if (seconds > longestWaitSeconds) {
      throw new EnvironmentError(message, `It asks for a pause of ${Math.ceil(seconds)} s.`);
    }
    onStep?.(`${message}; trying again in ${Math.ceil(seconds)} s`);
    await sleep(seconds * 1000, undefined, { signal });
  }
}
