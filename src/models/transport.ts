// Sends HTTP requests to a model's server, retries them, and explains their failures.
import { setTimeout as sleep } from 'node:timers/promises';
import { requireConsent } from '../dataset/consent.js';
import { configFile } from '../dataset/dataset.js';
import { EnvironmentError } from '../platform/errors.js';
import { asFields, asFieldsList, asInteger, parseFields } from '../platform/json-lines.js';
import { pickProgress, type ProgressOptions } from '../platform/progress.js';
import { MiB } from '../platform/text-file.js';
import { plural } from '../platform/text.js';
import {
  describeFetchError,
  isContextOverflow,
  isRetryable,
  longestWaitSeconds,
  quoteServerText,
  readBody,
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
  const key = model.key_env && readKey(model.key_env);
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

interface Failure {
  what: string;
  hint: string;
  isRetryable?: boolean;
  retryAfter?: string | null;
  isOverflow?: boolean;
}

export class ContextOverflowError extends EnvironmentError {}

const maxReplyBytes = 16 * MiB;

/** A router that has already sent status 200 can report a failure only in the body. */
function findErrorStatus(body: string): number | undefined {
  const { error, choices } = parseFields(body) ?? {};
  const failed = asFieldsList(choices).find((choice) => choice.finish_reason === 'error');
  const code = asInteger(asFields(error ?? failed?.error).code) ?? 0;
  if (code >= 400 && code < 600) return code;
  return failed && 502;
}

function describeFailure(status: number, body: string, { model, key }: Connection): Failure {
  const entry = `${model.setting} in ${configFile}`;
  // The body is left out, since it often quotes part of the key.
  if (status === 401 || status === 403) {
    if (!model.key_env)
      return { what: `wants a key (${status})`, hint: `Add key_env to ${entry}.` };
    const hint = 'Check the key, and that it may use this model.';
    return { what: `refused the key in ${model.key_env} (${status})`, hint };
  }
  if (status < 400) {
    const hint = `A redirect is not followed. Give the final URL under ${entry}.`;
    return { what: `redirects elsewhere (${status})`, hint };
  }
  return {
    what: `answered ${status}: ${quoteServerText(body, key)}`,
    hint: isRetryable(status) ? 'Try again later.' : `Check ${entry}.`,
    isRetryable: isRetryable(status),
    isOverflow: status === 413 || (status !== 429 && isContextOverflow(body)),
  };
}

type FetchArgs = Parameters<typeof fetch>;

async function sendOnce([url, init]: FetchArgs, connection: Connection): Promise<string | Failure> {
  const { model, key, signal } = connection;
  const deadline = AbortSignal.timeout(Math.ceil(model.timeout_seconds * 1000));
  try {
    const response = await fetch(url, {
      ...init,
      // The user was told where the data goes, so it must not go anywhere else.
      redirect: 'manual',
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    const body = (await readBody(response.body, maxReplyBytes))?.toString();
    if (body === undefined) return { what: 'sent over 16 MiB', hint: 'Check the endpoint.' };
    const status = response.ok ? findErrorStatus(body) : response.status;
    if (!status) return body;
    const retryAfter = response.headers.get('retry-after');
    return { ...describeFailure(status, body, connection), retryAfter };
  } catch (error) {
    signal?.throwIfAborted();
    if (deadline.aborted) {
      const hint = 'Raise timeout_seconds, or use a faster model.';
      return { what: `did not answer within ${model.timeout_seconds} s`, hint, isRetryable: true };
    }
    return {
      what: `cannot be reached: ${quoteServerText(describeFetchError(error), key)}`,
      hint: 'Check the endpoint, and that its server is running.',
      isRetryable: true,
    };
  }
}

/** Returns the body of a successful response. A failure that may be temporary is retried. */
export async function send(request: FetchArgs, connection: Connection): Promise<string> {
  const { model, signal, onStep } = connection;
  for (let tries = 1; ; tries++) {
    const outcome = await sendOnce(request, connection);
    if (typeof outcome === 'string') return outcome;
    const message = `${model.url} ${outcome.what}`;
    if (outcome.isOverflow) throw new ContextOverflowError(message, outcome.hint);
    if (!outcome.isRetryable || tries > model.retries) {
      const after = tries > 1 ? ` (${plural(tries, 'try', 'tries')})` : '';
      throw new EnvironmentError(message + after, outcome.hint);
    }
    const seconds = secondsToWait(tries, outcome.retryAfter);
    if (seconds > longestWaitSeconds) {
      throw new EnvironmentError(message, `It asks for a pause of ${Math.ceil(seconds)} s.`);
    }
    onStep?.(`${message}; trying again in ${Math.ceil(seconds)} s`);
    await sleep(seconds * 1000, undefined, { signal });
  }
}
