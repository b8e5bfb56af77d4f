// Finds the JSON answer in a model's reply, which may also hold reasoning, drafts and Markdown fences.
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

/** Takes the last object that has a field of the schema. Earlier objects are drafts, even if valid. */
function findAnswer(reply: string, schema: TSchema): string {
  if (!parseJson(reply).error) return reply;
  const text = reply.replace(/^(?:\s*<think>[^]*?(?:<\/think>|(?![^]))|[^]*?^<\/think>)/m, '');
  const fields = Object.keys((schema.properties as object | undefined) ?? {});
  const objects = [...findObjectTexts(text)];
  const attempt = objects.findLast((object) =>
    fields.some((field) => object.includes(`"${field}"`)),
  );
  return attempt ?? objects.at(-1) ?? text.replace(/^\s*```\w*|```\s*$/g, '');
}

export type ParsedReply<T> = { value: T; problems?: undefined } | { problems: string[] };

/** Returns the value in a reply, or else the problems to send back to the model. */
export function readReply<S extends TSchema>(reply: string, schema: S): ParsedReply<Static<S>> {
  const found = parseJson(findAnswer(reply, schema));
  if (found.error) return { problems: [`the reply is not JSON: ${found.error}`] };
  const problems = findSchemaProblems(schema, found.value, 'the reply').slice(0, 20);
  if (!problems.length) return { value: found.value };
  return { problems: problems.map(({ message }) => message) };
}
