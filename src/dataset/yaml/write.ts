import { isDeepStrictEqual } from 'node:util';
import {
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseDocument,
  stringify,
  type Document,
  type ScalarTag,
  type SchemaOptions,
} from 'yaml';
import { stringifyString, stringTag } from 'yaml/util';
import { withNumericEscapes } from './misreads.js';

/** Writes text so that the reader has no doubt about it: see `findMisreads`. */
const unambiguousString: ScalarTag = {
  ...stringTag,
  stringify(node, context, ...callbacks) {
    const written = stringifyString(node, { ...context, actualString: true }, ...callbacks);
    return written.startsWith('"') ? withNumericEscapes(written) : written;
  },
};
const writing: SchemaOptions = { customTags: (tags) => [unambiguousString, ...tags] };

/** The text of a new YAML file. */
export const formatYaml = (value: unknown): string => stringify(value, writing);

/** Fields to set, by their dotted path, such as `evidence.fact`. Undefined removes one. */
export type Edits = Record<string, unknown>;

function remove(document: Document, path: string[]): void {
  if (!document.hasIn(path)) return;
  document.deleteIn(path);
  const parent = path.length > 1 ? document.getIn(path.slice(0, -1)) : undefined;
  if (isMap(parent) && !parent.items.length) remove(document, path.slice(0, -1));
}

/** A new value keeps the comments of the old one, and a list on one line stays on one. */
function successor(document: Document, old: unknown, value: unknown) {
  const node = document.createNode(value, { aliasDuplicateObjects: false });
  if (isNode(old)) Object.assign(node, { comment: old.comment, commentBefore: old.commentBefore });
  if (isSeq(old) && isSeq(node) && old.items.length) node.flow = old.flow;
  // Without quotes, the comment or the comma that follows a text could be taken for part of it.
  const followed = isSeq(node) ? (node.flow ? node.items : []) : node.comment ? [node] : [];
  for (const item of followed) {
    const isWord = isScalar(item) && isSeq(node) && /^[a-z][\w./-]*$/i.test(String(item.value));
    if (isScalar(item) && typeof item.value === 'string' && !isWord) item.type = 'QUOTE_SINGLE';
  }
  return node;
}

/** Edits YAML text, and keeps its comments, its order and the fields that are not named. */
export function editYaml(text: string, edits: Edits): string {
  const document: Document = parseDocument(text, writing);
  for (const [dotted, value] of Object.entries(edits)) {
    const path = dotted.split('.');
    const now = path.reduce<unknown>((at, key) => (at as Edits | null)?.[key], document.toJS());
    if (value === undefined) remove(document, path);
    else if (!isDeepStrictEqual(now, value)) {
      // A key that was left empty holds a null, in which nothing can be set.
      const parent = path.slice(0, -1);
      if (parent.length && document.hasIn(parent) && !isMap(document.getIn(parent))) {
        document.deleteIn(parent);
      }
      document.setIn(path, successor(document, document.getIn(path, true), value));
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
