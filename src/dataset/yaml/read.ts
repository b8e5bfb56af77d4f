// Parses the YAML files and the Markdown front matter that people edit, and gives each mistake its line.
import type { Static, TSchema } from '@sinclair/typebox';
import { isMap, isNode, isScalar, isSeq, parseDocument, type Document, type YAMLError } from 'yaml';
import { errorMessage, InputError, type Problem } from '../../platform/errors.js';
import { lineAt } from '../../platform/text.js';
import { refuseNewerFormat } from '../stored.js';
import {
  expandUnions,
  findSchemaProblems,
  listFieldSchemas,
  listItemSchemas,
  type FieldPath,
  type FieldProblem,
  type SchemaNode,
} from '../validation.js';
import { findAliasTargets, findMisreads } from './misreads.js';

export interface Parsed<T> {
  data: T;
  /** Gives a problem with a field its file and line. */
  locate: (problem: FieldProblem) => Problem;
}

/** Keeps a value such as 3.10 as text where the schema wants a string, and drops empty fields. */
function fitToSchema(node: unknown, schemas: SchemaNode[]): void {
  if (isScalar(node)) {
    if (node.source && schemas.some(({ type }) => type === 'string')) node.value = node.source;
  } else if (isSeq(node)) {
    for (const item of node.items) fitToSchema(item, listItemSchemas(schemas));
  } else if (isMap(node)) {
    for (const { key, value } of node.items) {
      // The parser represents the merge key "<<" as a symbol, which must stay one.
      if (isScalar(key) && typeof key.value === 'symbol') continue;
      fitToSchema(key, [{ type: 'string' }]);
      fitToSchema(value, listFieldSchemas(schemas, String(key)));
    }
    node.items = node.items.filter(({ value }) => !isScalar(value) || value.value !== null);
  }
}

function findFieldLine(text: string, root: unknown, path: FieldPath): number {
  let offset = 0;
  let node = root;
  for (const step of path) {
    const field = isMap(node) ? node.items.find(({ key }) => String(key) === `${step}`) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : field?.value;
    const start = field?.key ?? node;
    if (isNode(start)) offset = start.range?.[0] ?? offset;
  }
  return lineAt(text, offset);
}

const syntaxHints: Partial<Record<YAMLError['code'], string>> = {
  TAB_AS_INDENT: 'Indent with spaces.',
  DUPLICATE_KEY: 'Keep one of the two.',
  BAD_DQ_ESCAPE: "Put a regular expression in 'single quotes', where a backslash is itself.",
  MISSING_CHAR: 'Close the quote or bracket, or add the missing colon.',
  MULTIPLE_DOCS: 'Remove the "---" line: the file holds one document.',
};
const quoteHint =
  'Check the indentation and brackets, and put quotes round text that holds ": " or starts with one of ` * & ! @ % > | [ {.';

/** Finds what copying from a web page or a chat leaves behind. YAML's own errors do not name it. */
function findPasteProblem(file: string, text: string): Problem | undefined {
  const found = /^```|^ *\u00a0|[:-]\u00a0/m.exec(text);
  if (!found) return undefined;
  const [message, hint] = found[0].startsWith('`')
    ? ['a Markdown fence is no YAML', 'Remove the ``` lines.']
    : ['a no-break space stands where YAML needs a plain one', 'Type the space again.'];
  return { file, line: lineAt(text, found.index), message, hint };
}

function toPlainData(file: string, text: string, document: Document): unknown {
  try {
    const data: unknown = document.toJS() ?? {};
    // An alias to its own anchor makes a cycle, on which this throws.
    JSON.stringify(data);
    return data;
  } catch (error) {
    const aliases = [...findAliasTargets(document)];
    const [alias] = aliases.find(([, target]) => !target) ?? aliases[0] ?? [];
    const line = lineAt(text, alias?.range?.[0] ?? 0);
    const message = `not valid YAML: ${errorMessage(error).split('\n')[0] ?? ''}`;
    throw new InputError({ file, line, message, hint: quoteHint });
  }
}

const maxProblems = 20;

/** Parses and validates the YAML in `text`, which stands at the start of `file`. */
export function parseYaml<S extends TSchema>(
  file: string,
  text: string,
  schema: S,
): Parsed<Static<S>> {
  const document = parseDocument(text, { merge: true, prettyErrors: false, logLevel: 'error' });
  const [error] = document.errors;
  if (error) {
    const line = lineAt(text.trimEnd(), error.pos[0]);
    const hint = syntaxHints[error.code] ?? quoteHint;
    const message = `not valid YAML: ${error.message}`;
    throw new InputError(findPasteProblem(file, text) ?? { file, line, message, hint });
  }
  const misreads = findMisreads(text, document, expandUnions([schema]))
    .slice(0, maxProblems)
    .map(({ offset, ...problem }) => ({ file, line: lineAt(text, offset), ...problem }));
  fitToSchema(document.contents, expandUnions([schema]));
  const locate = ({ path, message, hint }: FieldProblem): Problem => {
    const line = findFieldLine(text, document.contents, path);
    return { file, line, field: path, message, hint };
  };

  const data = toPlainData(file, text, document);
  refuseNewerFormat(file, data);
  if (misreads.length) throw new InputError(...misreads);
  const problems = findSchemaProblems(schema, data).slice(0, maxProblems).map(locate);
  if (!problems.length) return { data, locate };
  const pasted = findPasteProblem(file, text);
  throw new InputError(...(pasted ? [pasted] : []), ...problems);
}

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

  // Empty lines stand in for all that precedes the fields, so that errors have the file's line numbers.
  const yaml = text.slice(text.indexOf('\n'), closing.index);
  const fields = parseYaml(file, '\n'.repeat(line - 1) + yaml, schema);
  const body = text.slice(closing.index + closing[0].length).trim();
  return { ...fields, body, bodyLine: lineAt(saved, saved.trimEnd().length - body.length) };
}
