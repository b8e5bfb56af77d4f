import type { Static, TSchema } from '@sinclair/typebox';
import { findSchemaProblems } from '../dataset/validation.js';
import { errorMessage } from '../platform/errors.js';
import { findObjectTexts } from '../platform/json-lines.js';

export function parseJson(text: string): { value?: unknown; error?: string } {
  try {
    return { value: JSON.parse(text) };
  } catch (error) {
    return { error: errorMessage(error) };
  }
}

/** The whole reply, or else its last attempt at the schema. An earlier one is a draft, however sound. */
function answerIn(reply: string, schema: TSchema): string {
  if (!parseJson(reply).error) return reply;
  const text = reply.replace(/^(?:\s*<think>[^]*?<\/think>|[^]*?^<\/think>)/m, '');
  const fields = Object.keys((schema.properties as object | undefined) ?? {});
  const objects = [...findObjectTexts(text)];
  const attempt = objects.findLast((object) =>
    fields.some((field) => object.includes(`"${field}"`)),
  );
  return attempt ?? objects.at(-1) ?? text.replace(/^\s*```\w*|```\s*$/g, '');
}

export type ParsedReply<T> = { value: T; problems?: undefined } | { problems: string[] };

/** The value in a model's reply, or what to tell the model about it. */
export function readReply<S extends TSchema>(reply: string, schema: S): ParsedReply<Static<S>> {
  const found = parseJson(answerIn(reply, schema));
  if (found.error) return { problems: [`the reply is not JSON: ${found.error}`] };
  const problems = findSchemaProblems(schema, found.value).map(({ message }) =>
    message.replace(/^the file/, 'the reply'),
  );
  return problems.length ? { problems: problems.slice(0, 20) } : { value: found.value };
}
