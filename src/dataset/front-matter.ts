import type { Static, TSchema } from '@sinclair/typebox';
import matter from 'gray-matter';
import { InputError } from '../platform/errors.js';
import { lineAt } from '../platform/text.js';
import { parseYaml, type Parsed } from './yaml.js';

export interface Markdown<T> extends Parsed<T> {
  body: string;
  /** The line of the file on which the body starts. */
  bodyLine: number;
}

/** Splits a Markdown file into validated YAML front matter and its body. */
export function parseMarkdown<S extends TSchema>(
  file: string,
  saved: string,
  schema: S,
): Markdown<Static<S>> {
  const text = saved.trimStart();
  const line = lineAt(saved, saved.length - text.length);
  const opening = /^---.*/.exec(text)?.[0].trim();
  const refuse = (message: string, hint: string) => new InputError({ file, line, message, hint });

  if (opening === undefined) {
    throw refuse('no front matter', 'Start the file with a "---" line, the fields, and "---".');
  }
  // gray-matter would run "---js" as code.
  if (!/^---\s*(ya?ml)?$/.test(opening)) {
    throw refuse(`front matter must be YAML, not "${opening}"`, 'Open it with a plain "---" line.');
  }
  const closing = /\n---(.*)/.exec(text);
  if (!closing) {
    throw refuse('the front matter never ends', 'Add a "---" line after the last field.');
  }
  if (closing[1]?.trim()) {
    throw new InputError({
      file,
      line: line + lineAt(text, closing.index),
      message: 'this line ends the front matter, and the rest of it would open the body',
      hint: 'End the front matter with a plain "---" line, and indent text that belongs to a field.',
    });
  }

  // The engine does nothing, since the fields are parsed below with their schema and line numbers.
  const split = matter(text, { engines: { yaml: () => ({}), yml: () => ({}) } });
  const fields = parseYaml(file, '\n'.repeat(line - 1) + split.matter, schema);
  const body = split.content.trim();
  return { ...fields, body, bodyLine: lineAt(saved, saved.trimEnd().length - body.length) };
}
