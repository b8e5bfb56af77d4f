// Writes the comment by which E− reverses a fact that cannot be removed.
import type { Place } from '../../dataset/schemas/pair.js';
import { findCommentMark, isDocstring } from '../edits.js';
import type { SourceTree, SyntaxNode } from '../syntax.js';
import type { Removal } from './finder.js';

/** Writes a comment of lines that stay within 79 columns, which is the strictest usual limit. */
export function formatComment(tree: SourceTree, sentence: string, indent = ''): string {
  const mark = `${indent}${findCommentMark(tree.path, tree) ?? '#'} `;
  const lines = sentence.match(new RegExp(`\\S.{0,${78 - mark.length}}(?= |$)|\\S+`, 'gm')) ?? [];
  return lines.map((line) => `${mark}${line}\n`).join('');
}

const isHeader = ({ type, text, children: [first] }: SyntaxNode): boolean =>
  /^(comment|hash_bang_line|package_clause)$/.test(type) ||
  /^['"]use strict/.test(text) ||
  (first !== undefined && isDocstring(first));

/** Finds the line end after a file's licence, docstring or package clause. It is 0 if there is none. */
function findHeaderEnd({ root, text }: SourceTree): number {
  const body = root.children.findIndex((node) => !isHeader(node));
  // A comment with no empty line below it belongs to the code that follows.
  const last = root.children
    .slice(0, body < 0 ? undefined : body)
    .findLast(
      (node) =>
        node.type !== 'comment' ||
        /^#!|coding[:=]/.test(node.text) ||
        text.startsWith('\n\n', node.end),
    );
  return last ? text.indexOf('\n', last.end) + 1 : 0;
}

/** Puts a note at the top of a source file. `plus` says where the fact stands. */
export function addNote(tree: SourceTree, sentence: string, plus: Place[]): Removal {
  const { path, text } = tree;
  const end = findHeaderEnd(tree);
  const [head, rest] = [text.slice(0, end), text.slice(end)];
  const note = `${head && '\n'}${formatComment(tree, sentence)}${rest.startsWith('\n') ? '' : '\n'}`;
  return {
    texts: new Map([[path, head + note + rest]]),
    plus,
    minus: [{ path, quote: sentence.replace(/\n[^]*/, '') }],
  };
}
