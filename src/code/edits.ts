// Described edits to a source file, and the kinds of syntax node that mutations and rewrites share.
import { findAncestor, getField, listNodes, type SourceTree, type SyntaxNode } from './syntax.js';

/** Lines are counted from 1, and both ends belong to the range. */
export interface LineRange {
  first: number;
  last: number;
}

/** Offsets into a text. The character at `end` is not part of the span. */
export interface Span {
  start: number;
  end: number;
}

export interface Replacement extends Span {
  text: string;
}

export interface Edit<Kind extends string = string> {
  kind: Kind;
  /** The code that the edit is about. */
  node: SyntaxNode;
  /** Such as "`<` changed to `>=`". */
  description: string;
  replacements: Replacement[];
}

export const insertAt = (start: number, text: string): Replacement => ({ start, end: start, text });

export const overlaps = (a: Span, b: Span): boolean => a.start < b.end && b.start < a.end;

/** The replacements must not overlap. Insertions at one offset keep the order of the edits. */
export function applyEdits(text: string, edits: Pick<Edit, 'replacements'>[]): string {
  const replacements = edits
    .flatMap((edit) => edit.replacements)
    .sort((a, b) => a.start - b.start || a.end - b.end);
  const pieces = replacements.map(
    (each, index) => text.slice(replacements[index - 1]?.end ?? 0, each.start) + each.text,
  );
  return pieces.join('') + text.slice(replacements.at(-1)?.end ?? 0);
}

/** Returns the lines that an edit starts in, as they read after that edit alone. */
export function showEdit(text: string, edit: Edit): string {
  const start = text.lastIndexOf('\n', edit.node.start) + 1;
  const rest = text.slice(edit.node.start).replace(/^.*/, '');
  const growth = edit.replacements
    .filter((each) => each.start > text.length - rest.length)
    .reduce((sum, each) => sum + each.text.length - (each.end - each.start), 0);
  const edited = applyEdits(text, [edit]);
  return edited.slice(start, edited.length - rest.length - growth).trim();
}

export const isInLines = ({ line }: SyntaxNode, { first, last }: LineRange): boolean =>
  line >= first && line <= last;

/** Lists the nodes that start in these lines. */
export const listNodesIn = ({ root }: SourceTree, lines: LineRange): SyntaxNode[] =>
  listNodes(root).filter((node) => isInLines(node, lines));

export const isFunction = ({ type, isNamed }: SyntaxNode): boolean =>
  isNamed &&
  /^((generator_)?function(_(definition|declaration|expression|item))?|(singleton_)?method(_(definition|declaration))?|arrow_function|func_literal)$/.test(
    type,
  );

export const isOperation = ({ type }: SyntaxNode): boolean =>
  /^(binary(_expression|_operator)?|(boolean|comparison)_operator)$/.test(type);

export const isInString = (node: SyntaxNode): boolean =>
  findAncestor(node, ({ type }) => /string|heredoc|preproc_arg/.test(type)) !== undefined;

/** Returns what an `if` or a conditional expression tests, without the parentheses that it needs. */
export function findCondition(node: SyntaxNode): SyntaxNode | undefined {
  const isBranch = /^(if|unless|elif|elsif|ternary|conditional)(_[a-z]+)?$/.test(node.type);
  if (!isBranch || !node.isNamed) return undefined;
  // Python's `a if b else c` and `[… if b]` give their conditions no field name.
  const keyword = node.children.findIndex(({ type }) => type === 'if');
  const condition = getField(node, 'condition') ?? node.children[keyword + 1];
  const isWrapped = /^(parenthesized_expression|condition_clause)$/.test(condition?.type ?? '');
  const inner = isWrapped ? condition?.children.filter(({ isNamed }) => isNamed) : [condition];
  // A condition that declares a name, such as Rust's `if let`, is no expression.
  return inner?.length === 1 && !/^let_|declaration/.test(inner[0]?.type ?? '')
    ? inner[0]
    : undefined;
}

/** Returns the mark that starts a comment, in source files and in the usual files of settings. */
export function findCommentMark(path: string, tree?: SourceTree): string | undefined {
  if (tree) return ['python', 'ruby', 'bash'].includes(tree.language) ? '#' : '//';
  return /\.(toml|ya?ml|ini|cfg|conf|mk)$|(^|\/)(Makefile|Dockerfile)$/.test(path)
    ? '#'
    : undefined;
}

export const isDocstring = ({ type, parent }: SyntaxNode): boolean =>
  type === 'string' && parent?.type === 'expression_statement' && parent.children.length === 1;

/** Replaces comments and docstrings with spaces, so that all offsets and lines stay the same. */
export function blankComments({ root, text, language }: SourceTree): string {
  const isComment = (node?: SyntaxNode) => node?.type.includes('comment');
  const replacements = listNodes(root)
    .filter((node) => isComment(node) === true || (language === 'python' && isDocstring(node)))
    .filter((node) => !isComment(node.parent))
    .map(({ start, end, text }) => ({ start, end, text: text.replace(/[^\n]/g, ' ') }));
  return applyEdits(text, [{ replacements }]);
}
