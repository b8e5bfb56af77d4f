// What every loop of tool calls needs: reading a call's arguments, and marking a result as data.
import type { Static, TObject } from '@sinclair/typebox';
import { findSchemaProblems } from '../dataset/validation.js';
import { hashJson } from '../platform/hash.js';
import { isFields } from '../platform/json-lines.js';

/** Marks text as data, not instructions. The tag has the text's hash, so no text can close it. */
export function wrapAsData(text: string): string {
  const tag = `data-${hashJson(text).slice(0, 12)}`;
  return `<${tag}>\n${text.replace(/\n$/, '')}\n</${tag}>`;
}

/** A call that cannot be answered. The model is told why, and may try again. */
export class ToolError extends Error {}

export function readToolArguments<S extends TObject>(parameters: S, input: unknown): Static<S> {
  if (!isFields(input)) throw new ToolError('The arguments are not a JSON object.');
  // Many models send null for an argument that they mean to leave out.
  const args = Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
  const [problem] = findSchemaProblems(parameters, args);
  if (problem) throw new ToolError(problem.message);
  return args;
}
