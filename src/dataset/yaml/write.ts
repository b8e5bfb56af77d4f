// Writes YAML and front matter. Edits keep the comments and the layout of the file.
import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, isSeq, parseDocument, stringify } from 'yaml';
import type { Document, ScalarTag, SchemaOptions } from 'yaml';
import { stringifyString, stringTag } from 'yaml/util';
import { withNumericEscapes } from './misreads.js';

/** Writes each string in a form that `findMisreads` accepts when the file is read again. */
const unambiguousString: ScalarTag = {
  ...stringTag,
  stringify(node, context, ...callbacks) {
    const written = stringifyString(node, { ...context, actualString: true }, ...callbacks);
    return written.startsWith('"') ? withNumericEscapes(written) : written;
  },
};
const writeOptions: SchemaOptions = { customTags: (tags) => [unambiguousString, ...tags] };

export const formatYaml = (value: unknown): string => stringify(value, writeOptions);

/**
 * Fields to set, by their dotted path, such as `evidence.fact`. Undefined removes one. A dot that is
 * part of a field's name has a backslash before it.
 */
export type Edits = Record<string, unknown>;

/** Removes a field, and its parent if that leaves the parent empty. */
function removeField(document: Document, path: string[]): void {
  if (!document.hasIn(path)) return;
  document.deleteIn(path);
  const parent = path.length > 1 ? document.getIn(path.slice(0, -1)) : undefined;
  if (isMap(parent) && !parent.items.length) removeField(document, path.slice(0, -1));
}

function quoteString(node: unknown): void {
  if (isScalar(node) && typeof node.value === 'string') node.type = 'QUOTE_SINGLE';
}

const isPlainWord = (node: unknown): boolean =>
  isScalar(node) && /^[a-z][\w./-]*$/i.test(String(node.value));

/** Makes a node that keeps the comments of the `old` node. A list on one line stays on one line. */
function createReplacement(document: Document, old: unknown, value: unknown) {
  const node = document.createNode(value, { aliasDuplicateObjects: false });
  if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
  if (isSeq(old) && isSeq(node) && old.items.length) node.flow = old.flow;
  // Without quotes, a comment or a comma after some text could be taken for part of that text.
  if (node.comment) quoteString(node);
  if (isSeq(node) && node.flow)
    node.items.filter((item) => !isPlainWord(item)).forEach(quoteString);
  return node;
}

/** Edits YAML text, and keeps its comments, its order and the fields that are not named. */
export function editYaml(text: string, edits: Edits): string {
  const document: Document = parseDocument(text, writeOptions);
  for (const [dotted, value] of Object.entries(edits)) {
    const path = dotted.split(/(?<!\\)\./).map((name) => name.replaceAll('\\.', '.'));
    const now = path.reduce<unknown>((at, key) => (at as Edits | null)?.[key], document.toJS());
    if (value === undefined) removeField(document, path);
    else if (!isDeepStrictEqual(now, value)) {
      // A key that was left empty holds a null, in which nothing can be set.
      const parent = path.slice(0, -1);
      if (parent.length && document.hasIn(parent) && !isMap(document.getIn(parent))) {
        document.deleteIn(parent);
      }
      document.setIn(path, createReplacement(document, document.getIn(path, true), value));
    }
  }
  const isEmpty =
    !document.contents || (isMap(document.contents) && !document.contents.items.length);
  return isEmpty ? '' : document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

/** Edits a Markdown file's front matter, and its body if one is given. Empty text makes a new file. */
export function editMarkdown(text: string, edits: Edits, body?: string): string {
  const [, fields = '', rest = ''] = /^\s*---.*\n([^]*?)(?<=\n)---.*\n?([^]*)$/.exec(text) ?? [];
  const below = body === undefined ? rest : body && `${body}\n`;
  return `---\n${editYaml(fields, edits)}---\n${below}`;
}
