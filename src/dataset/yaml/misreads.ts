// Finds valid YAML that does not mean what its author typed. For example, `plus: See #412` loses
// "#412" to a comment, and the pattern "\blint" starts with a backspace.
import { isAlias, isMap, isNode, isScalar, isSeq, parse, visit } from 'yaml';
import type { Alias, Document, Node, Scalar, YAMLMap, YAMLSeq } from 'yaml';
import { clip } from '../../platform/text.js';
import { listFieldSchemas, listItemSchemas, type SchemaNode } from '../validation.js';

/** One place where YAML's reading differs from what the author probably meant. */
interface Misread {
  offset: number;
  message: string;
  hint: string;
}

/** The kind of text in a field decides whether a `#`, a comma or a line break can belong to the text. */
type TextKind = 'prose' | 'title' | 'code' | 'pattern' | 'path' | 'shell' | 'name';

/** These match a field's dotted path without list positions. Any other field holds a name. */
const textKinds: [TextKind, RegExp][] = [
  ['prose', /^(risk|summary|comment|rationale|evidence\.(fact|plus|minus)|waive\..+)$/],
  ['prose', /^(minimal|baseline|unnecessary)(\.|$)/],
  ['title', /^(name|author|reviewer|env\..+|evidence\.terms|privacy\.(names|keep))$|_prefix$/],
  ['code', /\.quote$/],
  ['pattern', /^(sensors\.)?(command|added|wrote|process|reply)$|^privacy\.patterns$/],
  ['shell', /^(setup|test|agents\..+\.run)$/],
  ['path', /(^|\.)(path|except|terms_except|noise)$|^untracked\./],
];

const getTextKind = (field: string): TextKind =>
  textKinds.find(([, paths]) => paths.test(field))?.[0] ?? 'name';

const singleQuoted = (text: string): string => `'${clip(text, 200).replaceAll("'", "''")}'`;
const endsSentence = (text: string): boolean => /[.!?。]["')]?$/.test(text);
const startOffset = (node: Node): number => node.range?.[0] ?? 0;
const endOffset = (node: Node): number => node.range?.[1] ?? 0;

/** Whether `comment`, which follows `value` after the spaces of `gap`, may be the rest of the value. */
function mayBePartOfValue(field: string, value: string, gap: string, comment: string): boolean {
  const kind = getTextKind(field);
  const isAttached = /^#+[^\s#]/.test(comment);
  // Quoted code and added lines have comments of their own.
  if (kind === 'code' || /^(sensors\.)?added$/.test(field)) return true;
  if (!value) return isAttached;
  switch (kind) {
    case 'prose':
      return isAttached || /^# \d/.test(comment) || (gap === ' ' && !endsSentence(value));
    case 'pattern':
      return isAttached || /[\\[|*+^$]/.test(comment);
    case 'shell':
      // The shell would take it for a comment too, except between quotes.
      return /["']/.test(value.replace(/\\.|'[^']*'|"(?:\\.|[^"\\])*"/g, ''));
    case 'name':
      return isAttached && value.includes(' ');
    default:
      return isAttached || (gap === ' ' && /^# \d+$/.test(comment));
  }
}

/** These escapes are far likelier to be part of a regular expression or a path than to be meant. */
const doubtfulEscapes = [
  // A regular expression, as in "\blint". The colour code "\e[" and the line end "\r\n" are meant.
  /\\(?:[abfv0_NLP]|e(?!\[)|r(?!\\n))/,
  // The start of a Windows path, as in "C:\temp" or ".\new".
  /(?<=\b[A-Z]:|[\s"]\.\.?)\\[nt](?=[a-z])/,
  // The name of a file after its folder, as in "test\name.js".
  /(?<=[\s"\\/][\w-]+)\\[nt](?=[a-z][\w.-]*\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|sh|md|txt|json|ya?ml|toml|csv)(?![\w(]))/,
];

/** Matches each escape of a double-quoted string. The first group is set if the escape is doubtful. */
const escapes = new RegExp(
  `(${doubtfulEscapes.map(({ source }) => source).join('|')})|\\\\[^]`,
  'g',
);

/** Rewrites an escape such as \b as \u0008, which nobody types by mistake. */
function toNumericEscape(escape: string): string {
  const character = parse(`"${escape}"`) as string;
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Rewrites a double-quoted string so that it has the same value and no doubtful escape. */
export const withNumericEscapes = (quoted: string): string =>
  quoted.replace(escapes, (escape, doubtful?: string) =>
    doubtful ? toNumericEscape(escape) : escape,
  );

/** These fields name or match files, as the fields of the kind `path` do. */
const fileNameFields = [
  /^source\.(keep|git)$/,
  /^image\.(dockerfile|context)$/,
  /^embeddings\.folder$/,
  /^agents\..+\.program$/,
  /^(sensors\.)?wrote$/,
];

const holdsFileName = (field: string): boolean =>
  getTextKind(field) === 'path' || fileNameFields.some((pattern) => pattern.test(field));

const isFreeText = ({ type, pattern = '\\S', ...schema }: SchemaNode): boolean =>
  type === 'string' && pattern === '\\S' && !schema.enum && !schema.const;

type Complaint = Omit<Misread, 'offset'>;

function checkEscapes(field: string, source: string): Complaint | undefined {
  const [escape] =
    [...source.matchAll(escapes)].find(
      ([found, doubtful]) => doubtful ?? (holdsFileName(field) && /[nt]/.test(found)),
    ) ?? [];
  if (!escape) return undefined;
  const meant = source.slice(1, -1).replace(/\\(["\\])/g, '$1');
  return {
    message: `between double quotes, YAML turns the ${escape} in ${field} into an invisible character`,
    hint: `Use single quotes, where a backslash is itself: ${singleQuoted(meant)}. For the character, write ${toNumericEscape(escape)}.`,
  };
}

/**
 * Finds a pattern that is typed as a JavaScript literal, such as /lint/i. Its slashes would have to
 * match. A path such as /tmp/ has the same form, so a literal needs flags, an anchor or the like.
 */
function checkRegExpLiteral(field: string, pattern: string): Complaint | undefined {
  if (getTextKind(field) !== 'pattern') return undefined;
  const [, body = '', flags = ''] = /^\/(.+)\/(g?i?m?s?|g?iu|ig|mi)$/.exec(pattern) ?? [];
  // Escapes, classes and groups are blanked, which leaves the top level of the expression.
  const outline = body.replace(/\\.|\[[^\]]*\]/g, '_').replace(/\([^()]*\)/g, '_');
  const isAnchored = /^\^|\$$/.test(outline);
  const hasWords = !holdsFileName(field) && /^\w.* /.test(body);
  const looksLikeLiteral =
    flags !== '' || hasWords || outline.includes('|') || /^\\b|\\b$|\w\\s/.test(body);
  // A path has further slashes, as in /bin/su. An anchor between slashes can never match at all.
  if (!isAnchored && (!looksLikeLiteral || outline.includes('/'))) return undefined;
  const kept = flags.replace('g', '');
  const withFlags = kept && field !== 'privacy.patterns' ? `, and add \`flags: ${kept}\`` : '';
  return {
    message: `${field} is written as a JavaScript literal, so its slashes would have to match`,
    hint: `Leave them out: ${singleQuoted(body)}${withFlags}. For a real slash at the start, write [/].`,
  };
}

/** Finds line breaks, curly quotes and the word "null" where they would change a value. */
function checkLayout(field: string, node: Scalar, source: string): Complaint | undefined {
  const kind = getTextKind(field);
  const isBlock = node.type?.startsWith('BLOCK');
  const isExact = kind === 'pattern' || kind === 'path';
  if (isExact && isBlock && node.source?.endsWith('\n')) {
    return {
      message: `${field} ends in the line break of its block, so it would not match`,
      hint: `Write it on one line: ${singleQuoted(node.source.trim())}`,
    };
  }
  if (kind === 'pattern' && /\|\n|\n\s*\|/.test(source.slice(1)) && node.type !== 'BLOCK_LITERAL') {
    return {
      message: `YAML turns the line break in ${field} into a space, which then has to match`,
      hint: 'Write the expression on one line.',
    };
  }
  if (node.type !== 'PLAIN') return undefined;
  if (isExact && /^[‘“].*[’”]$/.test(source)) {
    return {
      message: `the curly quotes around ${field} are no quotes to YAML, so they would have to match`,
      hint: `Use straight ones: ${singleQuoted(source.slice(1, -1))}`,
    };
  }
  if (kind === 'shell' && /(?<![&|;]|\b(?:do|then|else))\n\s*[^\s&|>-]/.test(source)) {
    return {
      message: `YAML joins the lines of ${field} into one command`,
      hint: 'Put | after the colon, with a command on each line below it, or >- to join the lines.',
    };
  }
  if (kind === 'prose' && /^(null|~)$/i.test(source)) {
    return {
      message: `${field} would be the text "${source}"`,
      hint: 'Remove the line to leave it out, or put the word in quotes.',
    };
  }
  return undefined;
}

/** Whether the comma between two unquoted items of a `[...]` list may be part of one text. */
function mayBeOneText(field: string, before: string, gap: string, after: string): boolean {
  if (gap === ',' && /\d$/.test(before) && /^\d{3}\b/.test(after)) return true;
  if (getTextKind(field) !== 'prose' || gap.includes('\n') || endsSentence(before)) return false;
  if (!`${before}${after}`.includes(' ')) return false;
  const opensSentence = /^\p{Lu}\p{Ll}+ (?!and |or )/u.test(after);
  return !opensSentence || endsSentence(after);
}

/** Maps each alias to the node that it stands for, or to undefined if no anchor has its name. */
export function findAliasTargets(document: Document): Map<Alias, Node | undefined> {
  const anchors = new Map<string, Node>();
  const targets = new Map<Alias, Node | undefined>();
  visit(document, {
    Node(_, node) {
      if (isAlias(node)) targets.set(node, anchors.get(node.source));
      else if (node.anchor) anchors.set(node.anchor, node);
    },
  });
  return targets;
}

/**
 * Finds the text that YAML would cut, split or alter without complaint. Fields that the schema does
 * not describe are passed over, since they are checked when they are read with a schema of their own.
 */
export function findMisreads(text: string, document: Document, root: SchemaNode[]): Misread[] {
  const found: Misread[] = [];
  const seen = new Set<Node>();
  const targets = findAliasTargets(document);
  const aliased = new Set(targets.values());
  const getColumn = (offset: number) => offset - text.lastIndexOf('\n', offset - 1) - 1;
  const restOfLine = (offset: number) =>
    /.*/.exec(text.slice(offset, offset + 300))?.[0].trimEnd() ?? '';

  /** Finds text that starts with "!" or "&". Returns true if it found any. */
  function checkTagOrAnchor(node: Node, field: string): boolean {
    const isTag = node.tag && !/^tag:yaml\.org,2002:(str|int|float|bool|map|seq)$/.test(node.tag);
    const isAnchor = isScalar(node) && node.anchor && !aliased.has(node);
    if (!isTag && !isAnchor) return false;
    const [sign, role] = isTag ? ['!', 'a tag'] : ['&', 'an anchor'];
    const before = text.slice(0, startOffset(node)).trimEnd();
    const offset = before.length - (/\S*$/.exec(before.slice(-300))?.[0].length ?? 0);
    const typed = text.slice(offset, Math.max(before.length, endOffset(node))).trim();
    found.push({
      offset,
      message: `${field} opens with "${sign}", so YAML takes its first word for ${role} and drops it`,
      hint: `Put the text in single quotes: ${singleQuoted(typed)}`,
    });
    return true;
  }

  function reportComment(field: string, offset: number, rejoin: (comment: string) => string): void {
    const comment = restOfLine(offset);
    found.push({
      offset,
      message: `YAML takes "${clip(comment, 40)}" for a comment, and leaves it out of ${field}`,
      hint: `Put the text in single quotes: ${singleQuoted(rejoin(comment))}. If it is a comment, move it above the field.`,
    });
  }

  /** Finds a comment that is probably part of the value. `owner` is the offset of its key or dash. */
  function checkComment(node: Scalar, field: string, owner: number): void {
    const value = node.source ?? '';
    const isProse = getTextKind(field) === 'prose';
    // A word such as "#412" before the value. A field that was commented out, "#plus:", is no such word.
    const leading = text.slice(owner, startOffset(node)).search(/(?<=\s)#\w(?![\w-]*:)/);
    if (isProse && value && leading >= 0) {
      reportComment(field, owner + leading, (comment) => `${comment} ${value}`);
      return;
    }
    const end = value ? endOffset(node) : text.slice(0, startOffset(node)).trimEnd().length;
    const gap = /^[ \t]*(?:\n[ \t]*)?(?=#)/.exec(text.slice(end, end + 300))?.[0];
    if (gap === undefined) return;
    const offset = end + gap.length;
    const comment = restOfLine(offset);
    // On the next line, a comment continues the value only if it is indented further than the key.
    const isMisread = gap.includes('\n')
      ? isProse && getColumn(offset) > getColumn(owner) && /^#\w(?![\w-]*:)/.test(comment)
      : mayBePartOfValue(field, value, gap, comment);
    if (isMisread) reportComment(field, offset, () => `${value} ${comment}`.trim());
  }

  function checkScalar(node: Scalar, schemas: SchemaNode[], field: string, owner: number): void {
    if (!schemas.some(isFreeText)) return;
    const source = text.slice(startOffset(node), endOffset(node));
    const problem =
      (node.type === 'QUOTE_DOUBLE' ? checkEscapes(field, source) : undefined) ??
      checkLayout(field, node, source) ??
      checkRegExpLiteral(field, node.source ?? '');
    if (problem) found.push({ offset: startOffset(node), ...problem });
    else if (node.type === 'PLAIN') checkComment(node, field, owner);
  }

  function checkList(list: YAMLSeq, schemas: SchemaNode[], field: string): void {
    const items = list.items.filter(isNode);
    for (const item of items) {
      const start = startOffset(item);
      const owner = list.flow ? start : text.lastIndexOf('-', start - 1);
      walk(item, listItemSchemas(schemas), field, owner);
    }
    if (!list.flow) return;
    const plain = (item?: Node) => (isScalar(item) && item.type === 'PLAIN' && item.source) || '';
    const split = items.find((item, at) => {
      const next = items[at + 1];
      if (!next || !plain(item) || !plain(next)) return false;
      const gap = text.slice(endOffset(item), startOffset(next));
      return mayBeOneText(field, plain(item), gap, plain(next));
    });
    if (!split) return;
    found.push({
      offset: endOffset(split),
      message: `between [ and ], YAML ends an item of ${field} at the comma after "${clip(plain(split), 40)}"`,
      hint: 'Put each item in single quotes, or on a line of its own after "- ".',
    });
  }

  function checkMap(map: YAMLMap, schemas: SchemaNode[], parent: string): void {
    for (const { key, value } of map.items) {
      if (!isScalar(key)) continue;
      const name = key.source ?? '';
      const field = parent ? `${parent}.${name}` : name;
      if (typeof key.value === 'symbol') {
        const merged = isSeq(value) ? value.items : [value];
        for (const each of merged) walk(each, schemas, parent, startOffset(key));
      } else if (value) walk(value, listFieldSchemas(schemas, name), field, startOffset(key));
      else if (schemas.some((schema) => schema.additionalProperties !== undefined)) {
        found.push({
          offset: startOffset(key),
          message: `between { and }, YAML ends a value at a comma, and takes "${clip(name, 40)}" for another field`,
          hint: 'Put a value that holds a comma in single quotes, and a space after each colon.',
        });
      }
    }
  }

  function walk(given: unknown, schemas: SchemaNode[], field: string, owner: number): void {
    const node = isAlias(given) ? targets.get(given) : given;
    if (!isNode(node) || !schemas.length || seen.has(node)) return;
    seen.add(node);
    if (checkTagOrAnchor(node, field)) return;
    if (isScalar(node)) checkScalar(node, schemas, field, owner);
    else if (isSeq(node)) checkList(node, schemas, field);
    else if (isMap(node)) checkMap(node, schemas, field);
  }

  walk(document.contents, root, '', 0);
  return found;
}
