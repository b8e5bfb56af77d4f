import type { Static, TSchema } from '@sinclair/typebox';
import { messageOf } from '../dataset/errors.js';
import { problemsWith } from '../dataset/validation.js';

export function parseJson(text: string): { value?: unknown; error?: string } {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

/** Where the JSON may be: the whole reply, a fenced block (the last first), or the outer braces. */
function candidates(reply: string): string[] {
  const text = reply.replace(/^\s*<think>[^]*?<\/think>/, '');
  const fenced = [...text.matchAll(/^```\w*[ \t\r]*\n([^]*?)^```/gm)].map(([, body = '']) => body);
  const braced = text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1);
  return [text, ...fenced.reverse(), ...(braced ? [braced] : [])];
}

export type Reading<T> = { value: T; problems?: undefined } | { problems: string[] };

/** The value in a model's reply, or what to tell the model about it. */
export function readReply<S extends TSchema>(reply: string, schema: S): Reading<Static<S>> {
  const parsed = candidates(reply).map(parseJson);
  const found = parsed.find(({ error }) => error === undefined);
  if (!found) return { problems: [`the reply is not JSON: ${parsed.at(-1)?.error ?? ''}`] };
  const problems = problemsWith(schema, found.value).map(({ message }) =>
    message.replace(/^the file/, 'the reply'),
  );
  return problems.length ? { problems: problems.slice(0, 20) } : { value: found.value };
}
