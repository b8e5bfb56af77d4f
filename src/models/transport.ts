import { setTimeout as sleep } from 'node:timers/promises';
import { requireConsent } from '../dataset/consent.js';
import { configFile } from '../dataset/dataset.js';
import { EnvironmentError } from '../platform/errors.js';
import { asFields, asFieldsList, asInteger, parseFields } from '../platform/json-lines.js';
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

export interface Connection {
  model: Model;
  key?: string;
  signal?: AbortSignal;
  onStep?: (message: string) => void;
  onNotice?: (message: string) => void;
}

/** Reads the key, and tells the user what will go where. */
export function connect(
  model: Model,
  sends: string,
  { signal, onStep, onNotice }: Omit<Connection, 'model'>,
): Connection {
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
  onNotice?.(`Sending ${sends} to ${model.url}${via} for ${model.model}, with ${keyed}`);
  return { model, key, signal, onStep, onNotice };
}

interface Fault {
  what: string;
  hint: string;
  mayPass?: boolean;
  retryAfter?: string | null;
  overflows?: boolean;
}

export class ContextOverflowError extends EnvironmentError {}

const largestReply = 16 * MiB;

/** A router that has sent its 200 can tell of a failure only in the body. */
function statusIn(body: string): number | undefined {
  const { error, choices } = parseFields(body) ?? {};
  const failed = asFieldsList(choices).find((choice) => choice.finish_reason === 'error');
  const code = asInteger(asFields(error ?? failed?.error).code) ?? 0;
  if (code >= 400 && code < 600) return code;
  return failed && 502;
}

function faultOf(
  { status, headers }: Pick<Response, 'status' | 'headers'>,
  body: string,
  { model, key }: Connection,
): Fault {
  const entry = `models.${model.name} in ${configFile}`;
  // The body is left out, since it often quotes part of the key.
  if (status === 401 || status === 403) {
    return model.key_env
      ? {
          what: `refused the key in ${model.key_env} (${status})`,
          hint: 'Check the key, and that it may use this model.',
        }
      : { what: `wants a key (${status})`, hint: `Add key_env to ${entry}.` };
  }
  if (status < 400) {
    const hint = `A redirect is not followed. Give the final URL under ${entry}.`;
    return { what: `redirects elsewhere (${status})`, hint };
  }
  return {
    what: `answered ${status}: ${quoteServerText(body, key)}`,
    hint: isRetryable(status) ? 'Try again later.' : `Check ${entry}.`,
    mayPass: isRetryable(status),
    retryAfter: headers.get('retry-after'),
    overflows: status === 413 || (status !== 429 && isContextOverflow(body)),
  };
}

async function attempt(
  [url, init]: Parameters<typeof fetch>,
  connection: Connection,
): Promise<string | Fault> {
  const { model, key, signal } = connection;
  const deadline = AbortSignal.timeout(Math.ceil(model.timeout_seconds * 1000));
  try {
    const response = await fetch(url, {
      ...init,
      // The user was told one destination.
      redirect: 'manual',
      signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
    });
    const body = (await readBody(response.body, largestReply))?.toString();
    if (body === undefined) return { what: 'sent over 16 MiB', hint: 'Check the endpoint.' };
    const status = response.ok ? statusIn(body) : response.status;
    return status ? faultOf({ status, headers: response.headers }, body, connection) : body;
  } catch (error) {
    signal?.throwIfAborted();
    if (deadline.aborted) {
      const hint = 'Raise timeout_seconds, or use a faster model.';
      return { what: `did not answer within ${model.timeout_seconds} s`, hint, mayPass: true };
    }
    return {
      what: `cannot be reached: ${quoteServerText(describeFetchError(error), key)}`,
      hint: 'Check the endpoint, and that its server is running.',
      mayPass: true,
    };
  }
}

/** The body of a successful response. Faults that may pass are tried again, within bounds. */
export async function send(
  request: Parameters<typeof fetch>,
  connection: Connection,
): Promise<string> {
  const { model, signal, onStep } = connection;
  for (let tries = 1; ; tries++) {
    const outcome = await attempt(request, connection);
    if (typeof outcome === 'string') return outcome;
    const message = `${model.url} ${outcome.what}`;
    if (outcome.overflows) throw new ContextOverflowError(message, outcome.hint);
    if (!outcome.mayPass || tries > model.retries) {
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
