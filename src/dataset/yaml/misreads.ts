import {
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  visit,
  type Alias,
  type Document,
  type Node,
  type Scalar,
  type YAMLMap,
  type YAMLSeq,
} from 'yaml';
import { clip } from '../../platform/text.js';
import { fieldShapes, itemShapes, type Shape } from '../validation.js';

/** A place where valid YAML means something other than what its author probably typed it for. */
export interface Misread {
  offset: number;
  message: string;
  hint: string;
}

/** What a field's text is. It decides whether a `#`, a comma or a line break can belong to the text. */
type TextKind = 'prose' | 'title' | 'code' | 'pattern' | 'path' | 'shell' | 'name';

/** Matched against a field's dotted path, less its list positions. Any other field holds a name. */
const textKinds: [TextKind, RegExp][] = [
  ['prose', /^(risk|summary|comment|rationale|evidence\.(fact|plus|minus)|waive\..+)$/],
  ['prose', /^(minimal|baseline|unnecessary)(\.|$)/],
  ['title', /^(name|author|reviewer|env\..+|evidence\.terms|privacy\.(names|keep))$|_prefix$/],
  ['code', /\.quote$/],
  ['pattern', /^(sensors\.)?(command|added|wrote|process|reply)$|^privacy\.patterns$/],
  ['shell', /^(setup|test|agents\..+\.run)$/],
  ['path', /(^|\.)(path|except|terms_except|noise)$|^untracked\./],
];

const kindOfField = (field: string): TextKind =>
  textKinds.find(([, paths]) => paths.test(field))?.[0] ?? 'name';

const singleQuoted = (text: string): string => `'${clip(text, 200).replaceAll("'", "''")}'`;
const endsSentence = (text: string): boolean => /[.!?。]["')]?$/.test(text);
const startOffset = (node: Node): number => node.range?.[0] ?? 0;
const endOffset = (node: Node): number => node.range?.[1] ?? 0;

/** Whether `comment`, which follows `value` after the spaces of `gap`, may be the rest of the value. */
function mayContinue(field: string, value: string, gap: string, comment: string): boolean {
  const kind = kindOfField(field);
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

/**
 * Tokenises the escapes of a double-quoted string. The first group holds one that is far likelier to be
 * part of a regular expression or a Windows path than a wish for a control character.
 */
const escapes =
  /(\\(?:[abfv0_NLP]|e(?!\[)|r(?!\\n))|(?<=\b[A-Z]:|[\s"]\.\.?)\\[nt](?=[a-z]))|\\[^]/g;
const escapedCodes: Record<string, number> = {
  ...{ 0: 0, a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13, e: 27 },
  ...{ N: 0x85, _: 0xa0, L: 0x2028, P: 0x2029 },
};
const numericEscape = (escape: string): string =>
  `\\u${(escapedCodes[escape.charAt(1)] ?? 0).toString(16).padStart(4, '0')}`;

/** A double-quoted string with the same value, whose escapes cannot be taken for a mistake. */
export const withNumericEscapes = (quoted: string): string =>
  quoted.replace(escapes, (escape, doubtful?: string) =>
    doubtful ? numericEscape(escape) : escape,
  );

function checkEscapes(field: string, source: string): Omit<Misread, 'offset'> | undefined {
  const isPath = kindOfField(field) === 'path';
  const [escape] =
    [...source.matchAll(escapes)].find(
      ([found, doubtful]) => doubtful ?? (isPath && /[nt]/.test(found)),
    ) ?? [];
  if (!escape) return undefined;
  const meant = source.slice(1, -1).replace(/\\(["\\])/g, '$1');
  return {
    message: `between double quotes, YAML turns the ${escape} in ${field} into an invisible character`,
    hint: `Use single quotes, where a backslash is itself: ${singleQuoted(meant)}. For the character, write ${numericEscape(escape)}.`,
  };
}

/** Finds what YAML does to a value's line breaks, and quotes and words that it reads otherwise. */
function checkLayout(field: string, node: Scalar, source: string) {
  const kind = kindOfField(field);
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
  if (kindOfField(field) !== 'prose' || gap.includes('\n') || endsSentence(before)) return false;
  if (!`${before}${after}`.includes(' ')) return false;
  const opensSentence = /^\p{Lu}\p{Ll}+ (?!and |or )/u.test(after);
  return !opensSentence || endsSentence(after);
}

/** The node that each alias stands for, or undefined where no anchor has its name. */
export function aliasTargets(document: Document): Map<Alias, Node | undefined> {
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
export function findMisreads(text: string, document: Document, root: Shape[]): Misread[] {
  const found: Misread[] = [];
  const seen = new Set<Node>();
  const targets = aliasTargets(document);
  const aliased = new Set(targets.values());
  const lineStart = (offset: number) => text.lastIndexOf('\n', offset - 1) + 1;
  const restOfLine = (offset: number) => /.*/.exec(text.slice(offset, offset + 300))?.[0] ?? '';

  function checkProperties(node: Node, field: string): boolean {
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

  /** `owner` is where the value's key or dash stands. A deeper line below it continues the value. */
  function checkComment(node: Scalar, field: string, owner: number): void {
    const value = node.source ?? '';
    const end = value ? endOffset(node) : text.slice(0, startOffset(node)).trimEnd().length;
    const head = text.slice(owner, startOffset(node));
    const leading = value ? head.search(/(?<=\s)#\w(?![\w-]*:)/) : -1;
    const gap = /^[ \t]*(?:\n[ \t]*)?(?=#)/.exec(text.slice(end, end + 300))?.[0];
    const isProse = kindOfField(field) === 'prose';
    let offset;
    if (isProse && leading >= 0) offset = owner + leading;
    else if (gap === undefined) return;
    else offset = end + gap.length;
    const comment = restOfLine(offset).trimEnd();
    if (offset > end && gap?.includes('\n')) {
      const isDeeper = offset - lineStart(offset) > owner - lineStart(owner);
      if (!isProse || !isDeeper || !/^#\w(?![\w-]*:)/.test(comment)) return;
    } else if (!mayContinue(field, value, gap ?? '', comment)) return;
    const whole = offset < end ? `${comment} ${value}` : `${value} ${comment}`.trim();
    found.push({
      offset,
      message: `YAML takes "${clip(comment, 40)}" for a comment, and leaves it out of ${field}`,
      hint: `Put the text in single quotes: ${singleQuoted(whole)}. If it is a comment, move it above the field.`,
    });
  }

  function checkScalar(node: Scalar, shapes: Shape[], field: string, owner: number): void {
    const isFreeText = (shape: Shape) =>
      shape.type === 'string' && !shape.enum && !shape.const && (shape.pattern ?? '\\S') === '\\S';
    if (!shapes.some(isFreeText)) return;
    const source = text.slice(startOffset(node), endOffset(node));
    const problem =
      (node.type === 'QUOTE_DOUBLE' ? checkEscapes(field, source) : undefined) ??
      checkLayout(field, node, source);
    if (problem) found.push({ offset: startOffset(node), ...problem });
    else if (node.type === 'PLAIN') checkComment(node, field, owner);
  }

  function checkList(list: YAMLSeq, shapes: Shape[], field: string): void {
    const items = list.items.filter(isNode);
    for (const item of items) {
      const start = startOffset(item);
      walk(item, itemShapes(shapes), field, list.flow ? start : text.lastIndexOf('-', start - 1));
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

  function checkMap(map: YAMLMap, shapes: Shape[], parent: string): void {
    for (const { key, value } of map.items) {
      if (!isScalar(key)) continue;
      const name = key.source ?? '';
      const field = parent ? `${parent}.${name}` : name;
      if (typeof key.value === 'symbol') {
        const merged = isSeq(value) ? value.items : [value];
        for (const each of merged) walk(each, shapes, parent, startOffset(key));
      } else if (value) walk(value, fieldShapes(shapes, name), field, startOffset(key));
      else if (shapes.some((shape) => shape.additionalProperties !== undefined)) {
        found.push({
          offset: startOffset(key),
          message: `between { and }, YAML ends a value at a comma, and takes "${clip(name, 40)}" for another field`,
          hint: 'Put a value that holds a comma in single quotes, and a space after each colon.',
        });
      }
    }
  }

  function walk(given: unknown, shapes: Shape[], field: string, owner: number): void {
    const node = isAlias(given) ? targets.get(given) : given;
    if (!isNode(node) || !shapes.length || seen.has(node)) return;
    seen.add(node);
    if (checkProperties(node, field)) return;
    if (isScalar(node)) checkScalar(node, shapes, field, owner);
    else if (isSeq(node)) checkList(node, shapes, field);
    else if (isMap(node)) checkMap(node, shapes, field);
  }

  walk(document.contents, root, '', 0);
  return found;
}
