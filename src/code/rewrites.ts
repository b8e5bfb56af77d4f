// Lists other ways to write the same code. Each keeps the code's behaviour, and any number of them
// can be applied together. Where a rewrite is not certainly safe, it is left out.
import { uniqueBy } from '../platform/collections.js';
import {
  findCommentMark,
  findCondition,
  insertAt,
  isDocstring,
  isFunction,
  isInLines,
  isInString,
  isOperation,
  listNodesIn,
  type Edit,
  type LineRange,
  type Replacement,
} from './edits.js';
import {
  findAncestor,
  getField,
  listNodes,
  type Language,
  type SourceTree,
  type SyntaxNode,
} from './syntax.js';

type Rewriter = (node: SyntaxNode, tree: SourceTree, lines: LineRange) => Replacement[] | false;

const isJavaScript = (language: Language) => /script|tsx/.test(language);

const isBlock = (node?: SyntaxNode): boolean =>
  /^(module|program|(statement_)?block|statement_list|compound_statement|body_statement|do_group)$/.test(
    node?.type ?? '',
  );

/** Returns the white space before a node, or undefined if the node does not start its line. */
function findIndent({ start }: SyntaxNode, text: string): string | undefined {
  const before = text.slice(text.lastIndexOf('\n', start) + 1, start);
  return /^[ \t]*$/.test(before) ? before : undefined;
}

/** Returns the expression that a statement tests, returns or assigns. */
function findValue(node: SyntaxNode): SyntaxNode | undefined {
  const isAssignment = /assignment|^(variable_declarator|short_var_declaration)$/.test(node.type);
  const assigned = isAssignment ? (getField(node, 'right') ?? getField(node, 'value')) : undefined;
  const returned = node.type === 'return_statement' ? node.children[1] : undefined;
  const value = findCondition(node) ?? assigned ?? returned;
  const isSingle = value?.type === 'expression_list' && value.children.length === 1;
  const inner = isSingle ? value.children[0] : value;
  const isComputed = /^(call|unary|not|ternary|conditional|subscript|template)|comprehension$/;
  return inner && (isOperation(inner) || isComputed.test(inner.type)) ? inner : undefined;
}

/** Code that reads its own variables by name would notice a new or renamed one. */
const readsOwnVariables = (scope: SyntaxNode) => /\b(locals|vars|eval|exec)\(/.test(scope.text);

const isUnused = (name: string, text: string) => !new RegExp(`\\b${name}\\b`).test(text);

const addSpace: Rewriter = ({ parent, isNamed, field, start }, { language, text }) => {
  if (!parent || text[start - 1] !== ' ') return false;
  const isOperator = !isNamed && (isOperation(parent) || /assignment|declarat/.test(parent.type));
  const isArgument = language === 'bash' && field === 'argument';
  return (isOperator || isArgument) && start > parent.start && [insertAt(start, ' ')];
};

const swapQuotes: Rewriter = (node, { language }) => {
  const { type, text, start, end } = node;
  const hasBothQuotes = language === 'python' || isJavaScript(language);
  const isPlain =
    /^(string|interpreted_string_literal)$/.test(type) && /^(["'])[^"'`\\]*\1$/.test(text);
  if (!isPlain || isDocstring(node) || !(hasBothQuotes || language === 'go')) return false;
  if (findAncestor(node, (each) => each.type.includes('import'))) return false;
  const quote = language === 'go' ? '`' : text.startsWith('"') ? "'" : '"';
  return [start, end - 1].map((at) => ({ start: at, end: at + 1, text: quote }));
};

/** Rust's compiler warns of needless parentheses, and in a shell they start a subshell. */
const addParentheses: Rewriter = (node, { language }) => {
  const value = !['bash', 'rust', 'ruby'].includes(language) && findValue(node);
  return value ? [insertAt(value.start, '('), insertAt(value.end, ')')] : false;
};

const wrapArguments: Rewriter = ({ type, children, start, text: list }, { text }) => {
  const isList = /^(argument_list|arguments)$/.test(type) && children.length > 2;
  if (!isList || !/^\(\S/.test(list)) return false;
  const indent = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', start) + 1))?.[0] ?? '';
  return [insertAt(start + 1, `\n${indent}${indent.startsWith('\t') ? '\t' : '    '}`)];
};

const addComment: Rewriter = (node, tree) => {
  const { parent, type, start } = node;
  const isStatement = isBlock(parent) && node.isNamed && !isBlock(node);
  // A comment before another comment could push a directive, such as a shebang, off its line.
  if (!isStatement || /comment|hash_bang|package|import/.test(type)) return false;
  const indent = findIndent(node, tree.text);
  const comment = `${findCommentMark(tree.path, tree) ?? ''} A note.\n`;
  return indent !== undefined && [insertAt(start - indent.length, indent + comment)];
};

/** Turns `if VALUE …` into `held = VALUE` and `if held …`, and does the same for `return`. */
const addTemporary: Rewriter = (node, { language, text }) => {
  const declarations: Partial<Record<Language, string>> = { python: 'NAME = ', go: 'NAME := ' };
  const declaration = isJavaScript(language) ? 'const NAME = ' : declarations[language];
  const value = /^(if|return)_statement$/.test(node.type) ? findValue(node) : undefined;
  const indent = value && findIndent(node, text);
  if (!declaration || !value || indent === undefined || !isBlock(node.parent)) return false;
  const scope = findAncestor(node, (each) => isFunction(each) || each.type.includes('class'));
  if (scope && (!isFunction(scope) || readsOwnVariables(scope))) return false;

  // In Go and TypeScript, a value can take its type from its place, or narrow another's type there.
  const isReturn = node.type === 'return_statement';
  const isTest = /^(!|[=!]=|[<>]=?|&&|\|\|)$/.test(getField(value, 'operator')?.text ?? '');
  if (language === 'go' && (getField(node, 'initializer') ?? (isReturn && !isTest))) return false;
  if (/^t/.test(language) && !(isReturn && isOperation(value))) return false;

  const name = `held${node.line}`;
  const opening = text.slice(node.start, value.start);
  if (value.text.includes('\n') || !/^\w+ ?\(?$/.test(opening) || !isUnused(name, text))
    return false;
  const ending = isJavaScript(language) ? ';' : '';
  return [
    { start: node.start, end: value.start, text: declaration.replace('NAME', name) },
    insertAt(value.end, `${ending}\n${indent}${opening}${name}`),
  ];
};

/** Returns the statement that declares a variable, if this identifier is the name that it declares. */
function findDeclaration(node: SyntaxNode, language: Language): SyntaxNode | undefined {
  const isListed = /^(pattern_list|expression_list|array_pattern)$/.test(node.parent?.type ?? '');
  const { field, parent } = isListed && node.parent ? node.parent : node;
  const pattern =
    language === 'python'
      ? /^(assignment|for_statement) left$/
      : /^(variable_declarator name|(short_var_declaration|range_clause) left)$/;
  const isDeclared = pattern.test(`${parent?.type ?? ''} ${field ?? ''}`);
  const isAssignedOnly = parent?.type === 'range_clause' && !parent.text.includes(':=');
  return isDeclared && !isAssignedOnly ? parent : undefined;
}

const reservedWords =
  /^(\d.*|as|do|go|if|in|is|of|or|and|def|del|for|let|map|new|not|try|var|case|chan|else|from|func|pass|this|type|void|with)$/;

const sharingTypes = /param|global|nonlocal|import|^class/;

/** Renames a local variable that is declared and used only in these lines. */
const renameLocal: Rewriter = (node, { language, text }, lines) => {
  const hasKnownScopes = language === 'python' || language === 'go' || isJavaScript(language);
  const declaration = node.type === 'identifier' && findDeclaration(node, language);
  const owner = declaration && findAncestor(node, isFunction);
  if (!hasKnownScopes || !owner || node.text === '_') return false;
  // The outermost function is searched, so that two variables of one name get a single rewrite.
  const isOutermost = (each: SyntaxNode) => isFunction(each) && !findAncestor(each, isFunction);
  const scope = findAncestor(node, isOutermost) ?? owner;
  if (readsOwnVariables(scope)) return false;

  const isMemberName = ({ field, parent }: SyntaxNode) =>
    field === 'attribute' || (field === 'name' && parent?.type === 'keyword_argument');
  const uses = listNodes(scope).filter(
    (each) =>
      each.text === node.text && /^(identifier|shorthand)/.test(each.type) && !isMemberName(each),
  );
  const isBlockScope = (each: SyntaxNode) =>
    isBlock(each) || /^(for|if)_statement$|switch|case$/.test(each.type);
  const reach = language === 'python' ? owner : (findAncestor(node, isBlockScope) ?? owner);
  // In these places a name is also a key, a parameter, an outer variable or part of a text.
  const isShared = (use: SyntaxNode) =>
    use.type !== 'identifier' ||
    findAncestor(use, (each) => each === scope || sharingTypes.test(each.type)) !== scope ||
    (use.parent?.type === 'literal_element' && use.parent.parent?.type === 'keyed_element') ||
    (isInString(use) && /^\s*=/.test(text.slice(use.end, use.end + 9)));
  // Outside Python, `x := x + 1` reads an outer variable.
  const isOutside = (use: SyntaxNode) =>
    use.end > reach.end || (language !== 'python' && use !== node && use.end <= declaration.end);
  if (
    uses[0] !== node ||
    uses.some((use) => !isInLines(use, lines) || isShared(use) || isOutside(use))
  ) {
    return false;
  }
  // A name of the same length leaves the layout as a formatter wants it. The last letter is moved
  // one on in the alphabet, so that no two variables get the same name.
  const last = node.text.charCodeAt(node.text.length - 1);
  const name = node.text.slice(0, -1) + String.fromCharCode(last + 1);
  const isFree = /^\w+$/.test(name) && !reservedWords.test(name) && isUnused(name, scope.text);
  return isFree && uses.map(({ start, end }) => ({ start, end, text: name }));
};

/** Parentheses come before the temporary variable, since both insert text at the end of a value. */
const rewriters = {
  spacing: [addSpace, 'other spacing'],
  quotes: [swapQuotes, 'other quotes'],
  parentheses: [addParentheses, 'added parentheses'],
  wrapping: [wrapArguments, 'a wrapped line'],
  comment: [addComment, 'an added comment'],
  temporary: [addTemporary, 'a temporary variable'],
  renaming: [renameLocal, 'a renamed local variable'],
} satisfies Record<string, [Rewriter, string]>;

export type RewriteKind = keyof typeof rewriters;

export type Rewrite = Edit<RewriteKind>;

/** These kinds add lines. One of each is enough, and keeps the change about the same size. */
const growingKinds: RewriteKind[] = ['wrapping', 'comment', 'temporary'];

/** Lists rewrites of the code that starts in these lines. `isAllowed` can rule some of them out. */
export function listRewrites(
  tree: SourceTree,
  lines: LineRange,
  isAllowed: (rewrite: Rewrite) => boolean = () => true,
): Rewrite[] {
  const nodes = listNodesIn(tree, lines).filter((node) => !isInString(node));
  const rewrites = (Object.keys(rewriters) as RewriteKind[]).flatMap((kind) =>
    nodes.flatMap((node) => {
      const [rewrite, description] = rewriters[kind];
      const replacements = rewrite(node, tree, lines);
      return replacements ? [{ kind, node, description, replacements }] : [];
    }),
  );
  return uniqueBy(rewrites.filter(isAllowed), (each) =>
    growingKinds.includes(each.kind) ? each.kind : each,
  );
}
