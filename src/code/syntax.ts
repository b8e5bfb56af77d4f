// Parses source files with tree-sitter. Trees are copied into plain objects, so that no caller has to
// free WebAssembly memory.
import { createRequire } from 'node:module';
import { extname } from 'node:path/posix';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { memo } from '../platform/cache.js';
import { bundled } from '../platform/locations.js';

/** Each grammar with the extensions of its files. scripts/build.js copies these grammars into dist/. */
const extensionsByLanguage = {
  python: ['.py', '.pyi'],
  go: ['.go'],
  javascript: ['.js', '.mjs', '.cjs', '.jsx'],
  typescript: ['.ts', '.mts', '.cts'],
  tsx: ['.tsx'],
  rust: ['.rs'],
  java: ['.java'],
  ruby: ['.rb'],
  cpp: ['.c', '.h', '.cc', '.cpp', '.hpp'],
  bash: ['.sh', '.bash'],
};

export type Language = keyof typeof extensionsByLanguage;

const languages = Object.keys(extensionsByLanguage) as Language[];

const languageByInterpreter: Record<string, Language> = {
  python: 'python',
  node: 'javascript',
  ruby: 'ruby',
  bash: 'bash',
  sh: 'bash',
};

/** Goes by the file's extension, or else by the interpreter that its first line names. */
export function findLanguage(path: string, text = ''): Language | undefined {
  const interpreter = /^#!.*\b(python|node|ruby|bash|sh)[\d.]*\b/.exec(text)?.[1] ?? '';
  return (
    languages.find((language) => extensionsByLanguage[language].includes(extname(path))) ??
    languageByInterpreter[interpreter]
  );
}

/** Whether a file is a program's source, in a language with a grammar here or in another common one. */
export const isCode = (path: string, text?: string): boolean =>
  findLanguage(path, text) !== undefined ||
  /\.(php|kt|cs|swift|scala|lua|pl|exs?|hs|vue|svelte)$/.test(path);

export interface SyntaxNode {
  /** The grammar's name for the node, such as `if_statement`. For punctuation it is the text itself. */
  type: string;
  /** False for punctuation and keywords. */
  isNamed: boolean;
  /** The node's role in its parent, such as `condition`. */
  field?: string;
  /** Offsets into the source string. */
  start: number;
  end: number;
  /** The line on which the node starts, counted from 1. */
  line: number;
  text: string;
  parent?: SyntaxNode;
  children: SyntaxNode[];
}

export interface SourceTree {
  path: string;
  language: Language;
  text: string;
  root: SyntaxNode;
  /** True if some part of the text did not parse. The rest of the tree is still usable. */
  hasErrors: boolean;
}

let runtime: Promise<typeof TreeSitter> | undefined;
const parsers = new Map<Language, Promise<TreeSitter.Parser>>();

async function loadRuntime() {
  const load = createRequire(import.meta.url);
  const treeSitter = load(bundled('dist/grammars/tree-sitter.cjs')) as typeof TreeSitter;
  await treeSitter.Parser.init();
  return treeSitter;
}

async function loadParser(language: Language) {
  const { Language, Parser } = await (runtime ??= loadRuntime());
  const grammar = await Language.load(bundled(`dist/grammars/tree-sitter-${language}.wasm`));
  return new Parser().setLanguage(grammar);
}

/** Returns undefined for a file in a language that has no grammar here. */
export async function parseSource(path: string, text: string): Promise<SourceTree | undefined> {
  const language = findLanguage(path, text);
  const parser = language && (await memo(parsers, language, () => loadParser(language)));
  const tree = parser?.parse(text);
  if (!language || !tree) return undefined;
  const root = copyTree(tree, text);
  const hasErrors = tree.rootNode.hasError;
  tree.delete();
  return { path, language, text, root, hasErrors };
}

/** Walks with a cursor and no recursion, since generated code can nest thousands of levels deep. */
function copyTree(tree: TreeSitter.Tree, source: string): SyntaxNode {
  const cursor = tree.walk();
  function copyNode(parent?: SyntaxNode): SyntaxNode {
    const { startIndex: start, endIndex: end } = cursor;
    const node = {
      type: cursor.nodeType,
      isNamed: cursor.nodeIsNamed,
      field: cursor.currentFieldName ?? undefined,
      start,
      end,
      line: cursor.startPosition.row + 1,
      text: source.slice(start, end),
      parent,
      children: [],
    };
    parent?.children.push(node);
    return node;
  }
  const root = copyNode();
  for (let node: SyntaxNode | undefined = root; node;) {
    if (cursor.gotoFirstChild()) {
      node = copyNode(node);
      continue;
    }
    while (node && !cursor.gotoNextSibling()) node = cursor.gotoParent() ? node.parent : undefined;
    node &&= copyNode(node.parent);
  }
  cursor.delete();
  return root;
}

/** Lists a node and all the nodes below it, in the order of the source. */
export function listNodes(root: SyntaxNode): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  const pending = [root];
  for (let node = pending.pop(); node; node = pending.pop()) {
    nodes.push(node);
    for (const child of node.children.toReversed()) pending.push(child);
  }
  return nodes;
}

export const getField = (node: SyntaxNode, field: string): SyntaxNode | undefined =>
  node.children.find((child) => child.field === field);

export function findAncestor(
  node: SyntaxNode,
  isWanted: (ancestor: SyntaxNode) => boolean,
): SyntaxNode | undefined {
  let ancestor = node.parent;
  while (ancestor && !isWanted(ancestor)) ancestor = ancestor.parent;
  return ancestor;
}
