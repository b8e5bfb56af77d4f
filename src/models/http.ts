// What the chat client and the agents' gateway share: retry rules, bodies and error texts.
import { errorCode, errorMessage } from '../platform/errors.js';
import { clip, collapseWhitespace } from '../platform/text.js';
import { sum } from '../stats/summary.js';
import { withoutKey } from './keys.js';

/** A request fails at once if the server asks for a longer pause than this. */
export const longestWaitSeconds = 120;

export const isRetryable = (status: number): boolean =>
  status === 408 || status === 429 || status >= 500;

/** Returns the pause that Retry-After asks for, or else a pause that doubles with each failure. */
export function secondsToWait(failures: number, retryAfter?: string | null, now = Date.now()) {
  const asked = /^\d+(\.\d+)?$/.test(retryAfter ?? '')
    ? Number(retryAfter)
    : (Date.parse(retryAfter ?? '') - now) / 1000;
  if (!Number.isNaN(asked)) return Math.max(0, asked);
  // The random part keeps requests that failed together from returning together.
  return Math.min(30, 2 ** (failures - 1)) * (0.5 + Math.random() / 2);
}

const secondsByUnit: Record<string, number> = { ms: 0.001, mil: 0.001, s: 1, m: 60, h: 3600 };

/**
 * Returns the seconds that an error's text asks to wait, or 0. Gemini has no Retry-After header, and
 * nor has an error inside a stream. They say `"retryDelay": "12s"` or `try again in 1m2.5s`.
 */
export function findPauseInText(text: string): number {
  const asking = /(?:retryDelay\W+|(?:again|retry) (?:in|after) )((?:\d[\d.]* ?[hms][a-z]* ?)+)/i;
  const parts =
    asking
      .exec(text)?.[1]
      ?.toLowerCase()
      .matchAll(/(\d[\d.]*) ?(ms|mil|[hms])/g) ?? [];
  return sum(
    [...parts].map(([, count = '', unit = '']) => parseFloat(count) * (secondsByUnit[unit] ?? 0)),
  );
}

/** Reads a whole body, or returns undefined as soon as it passes `maxBytes`. */
export async function readBody(
  body: AsyncIterable<Uint8Array> | null,
  maxBytes: number,
  onProgress?: (bytesRead: number) => void,
): Promise<Buffer | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body ?? []) {
    bytes += chunk.length;
    if (bytes > maxBytes) return undefined;
    chunks.push(chunk);
    onProgress?.(bytes);
  }
  return Buffer.concat(chunks);
}

/** Shortens what a server said to one line for a message, with the API key removed. */
export const quoteServerText = (text: string, key: string | undefined): string =>
  clip(collapseWhitespace(withoutKey(text, key)), 300) || '(nothing)';

/** fetch keeps the real reason in `cause`, which has only a code if several addresses failed. */
export function describeFetchError(error: unknown): string {
  const cause = (error as Error).cause ?? error;
  return errorMessage(cause) || String(errorCode(cause));
}

const namesContext =
  /context[ _](length|window|size|limit)|(prompt|input)[ _](is )?(too|length|tokens?|exceeds)|`inputs`|model('s)? (token limit|length)|max_model_len|length of the messages|number of tokens|max_tokens must be at least 1, got -|request_too_large/i;
const namesExcess =
  /exceed|too[ _](long|large|many)|(longer|larger|greater|less) than|maximum|overflow|reduce|must be <|got -|should be \[/i;
const namesQuota = /rate.?limit|per.?(min|hour|day)|quota|throttl/i;

/**
 * Whether an error says that the conversation has outgrown the model's context. Each server words
 * that differently, but all name the context or the input and an excess. So may a rate limit.
 */
export const isContextOverflow = (text: string, status?: number): boolean =>
  (status === 413 || (namesContext.test(text) && namesExcess.test(text))) &&
  status !== 429 &&
  !namesQuota.test(text);
