import { errorCode, errorMessage } from '../platform/errors.js';
import { clip } from '../platform/text.js';
import { withoutKey } from './keys.js';

/** One line of what a server said, for a message. */
export const excerpt = (text: string, key: string | undefined): string =>
  clip(withoutKey(text, key).replace(/\s+/g, ' ').trim(), 300) || '(nothing)';

/** fetch hides the reason in a cause, and a failure at each of several addresses has only a code. */
export function whyUnreached(error: unknown): string {
  const cause = (error as Error).cause ?? error;
  return errorMessage(cause) || String(errorCode(cause));
}

/** Whether a refusal says that the conversation has outgrown the model's context. */
export const isOverflow = (text: string): boolean =>
  /prompt is too long|context_length_exceeded|request_too_large|maximum context length|exceeds? (the )?([\w']+ )?(context (window|size|length|limit)|maximum number of tokens)/i.test(
    text,
  );
