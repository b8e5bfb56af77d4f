// Finds where failing tests are declared, and removes them so that their files still compile and pass.
import { applyEdits, blankComments, isFunction, type Span } from '../../../code/edits.js';
import { listImports } from '../../../code/imports.js';
import type { Project } from '../../../code/project.js';
import {
  findAncestor,
  getField,
  listNodes,
  parseSource,
  type SourceTree,
  type SyntaxNode,
} from '../../../code/syntax.js';
import { isTest } from '../../../dataset/path-kinds.js';
import type { TestRun } from '../../../episodes/project-tests.js';
import { union } from '../../../platform/collections.js';
import { collapseWhitespace, escapeRegExp } from '../../../platform/text.js';
import { findFamily } from '../test-commands.js';

export interface TestNode {
  tree: SourceTree;
  node: SyntaxNode;
  /** Matches the names under which a runner reports this test or its cases. */
  pattern: RegExp;
  /** The names of its class or its suites. */
  groups: string[];
}

/** A runner that writes no report may still print TAP, in which tape names a test by a comment. */
export function listFailures({ tests, result }: TestRun): string[] {
  if (tests) return union(tests.flatMap(({ name, outcome }) => (outcome === 'failed' ? name : [])));
  const lines = [...result.stdout.matchAll(/^# (.*)|^not ok \d+ (- )?(.*)/gm)];
  let title = '';
  return union(
    lines.flatMap(([, comment, dash, name = '']) => {
      title = comment ?? title;
      return comment === undefined ? (dash ? name : title) : [];
    }),
  );
}

/** Reads the title of a statement such as `it('adds', …)`, if its callee matches. */
function readTitle(statement: SyntaxNode, callee: RegExp): string | undefined {
  if (statement.type !== 'expression_statement' || !callee.test(statement.text)) return undefined;
  const call = listNodes(statement).find(({ type }) => type === 'call_expression');
  const args = (call && getField(call, 'arguments'))?.children.filter(({ isNamed }) => isNamed);
  if (!args?.[0] || !args.slice(1).some(isFunction)) return undefined;
  const { type, text } = args[0];
  return type.endsWith('string')
    ? collapseWhitespace(text.slice(1, -1).replace(/\\(\W)/g, '$1'))
    : '%s';
}

const testCallee = /^(await )?(it|specify|(\w+\.)?test)\b/;
const suiteCallee = /^(describe|context|suite)\b/;

function readTest(tree: SourceTree, node: SyntaxNode): TestNode | undefined {
  const ancestors: SyntaxNode[] = [];
  if (findFamily(tree.path) === 'javascript') {
    const title = readTitle(node, testCallee);
    if (title === undefined) return undefined;
    for (let each = node.parent; each; each = each.parent) ancestors.push(each);
    const pieces = title.split(/\$\{.*?\}|%[sdijpof#]|\$[\w.]+/).map(escapeRegExp);
    const groups = ancestors.flatMap((each) => readTitle(each, suiteCallee) ?? []);
    return { tree, node, pattern: new RegExp(`(^| )${pieces.join('.*')}$`), groups };
  }
  const name = isFunction(node) ? getField(node, 'name')?.text : undefined;
  if (!name || !/^(test|Test|Example|Fuzz)/.test(name)) return undefined;
  const owner = findAncestor(node, ({ type }) => type === 'class_definition');
  return {
    tree,
    node: node.parent?.type === 'decorated_definition' ? node.parent : node,
    pattern: new RegExp(`(^|::)${name}($|[[/ ])`),
    groups: owner ? [getField(owner, 'name')?.text ?? ''] : [],
  };
}

const testsByTree = new WeakMap<SourceTree, TestNode[]>();

export function listTestNodes(tree: SourceTree): TestNode[] {
  const tests =
    testsByTree.get(tree) ?? listNodes(tree.root).flatMap((node) => readTest(tree, node) ?? []);
  testsByTree.set(tree, tests);
  return tests;
}

const contains = (outer: Span, inner: Span) => outer.start <= inner.start && inner.end <= outer.end;

/** Returns undefined if a failure belongs to no test, as when a file does not load or a doctest fails. */
export async function findTestNodes(
  project: Project,
  names: string[],
  likelyFile: string,
): Promise<TestNode[] | undefined> {
  const family = findFamily(likelyFile);
  const words = names.flatMap((name) => name.match(/\b(test|Test|Example|Fuzz)\w*/g) ?? []);
  const paths = [...project.texts]
    .filter(([path]) => isTest(path) && project.tracked.has(path) && findFamily(path) === family)
    .filter(
      ([, text]) => family === 'javascript' || words.some((word) => text.includes(`${word}(`)),
    )
    .map(([path]) => path);
  const trees = await Promise.all(paths.map(project.parse));
  const tests = trees.flatMap((tree) => (tree ? listTestNodes(tree) : []));
  const found: TestNode[] = [];
  for (const name of names) {
    // Node's runner reports a suite as failed too.
    if (tests.some(({ groups }) => groups.includes(name))) continue;
    const rate = ({ tree: { path }, groups, pattern }: TestNode) =>
      (name.startsWith(path) ? 1000 : 0) +
      groups.reduce((sum, group) => sum + (name.includes(group) ? group.length : -0.1), 0) +
      pattern.source.length +
      (path === likelyFile ? 0.5 : 0);
    const matches = tests.filter(({ pattern }) => pattern.test(name));
    if (!matches.length) return undefined;
    const best = Math.max(...matches.map(rate));
    found.push(...matches.filter((test) => rate(test) === best));
  }
  const isParent = (test: TestNode) =>
    found.some(
      (other) => other !== test && other.tree === test.tree && contains(test.node, other.node),
    );
  return union(found).filter((test) => !isParent(test));
}

/** A suite, a loop or a class goes too once it holds no other test, since runners refuse an empty one. */
function widen(node: SyntaxNode, hidden: SyntaxNode[], tree: SourceTree): SyntaxNode {
  const isGroup = ({ type }: SyntaxNode) =>
    /^(expression_statement|for\w*_statement|class_definition)$/.test(type);
  const group = findAncestor(node, isGroup);
  if (!group) return node;
  // A class without tests of its own may still inherit some.
  const members =
    group.type === 'class_definition'
      ? (getField(group, 'body')?.children.filter(
          ({ type, text }) => type !== 'comment' && !/^["']/.test(text),
        ) ?? [])
      : listTestNodes(tree).flatMap((test) => (contains(group, test.node) ? test.node : []));
  if (!members.every((member) => hidden.some((each) => contains(each, member)))) return node;
  return widen(group.parent?.type === 'decorated_definition' ? group.parent : group, hidden, tree);
}

/** Removes a node's lines, with the comment above them and the blank lines that they would leave. */
function removeLines(text: string, { start, end }: Span): string {
  const lines = text
    .slice(0, text.lastIndexOf('\n', start) + 1)
    .split('\n')
    .slice(0, -1);
  while (/^\s*(#|\/\/)/.test(lines.at(-1) ?? '')) lines.pop();
  const before = lines.map((line) => `${line}\n`).join('');
  const after = text.slice(end).replace(/^.*\n?/, '');
  if (before.endsWith('\n\n') && /^(\n|\s*[})]|$)/.test(after))
    return `${before.trimEnd()}\n${after}`;
  return before + (/(^|[:{(]\n)$/.test(before.slice(-2)) ? after.replace(/^\n+/, '') : after);
}

function listUnusedImports(tree: SourceTree) {
  const imports = listImports(tree);
  const statements = union(imports.map(({ statement }) => statement));
  const replacements = statements.map(({ start, end }) => ({ start, end, text: '' }));
  const code = applyEdits(blankComments(tree), [{ replacements }]);
  const use = tree.language === 'go' ? '\\.\\w' : '(?!\\w)';
  return imports.filter(
    ({ name }) =>
      !new RegExp(`(?<![\\w.])${escapeRegExp(name)}${use}|\\.\\.\\.${escapeRegExp(name)}`).test(
        code,
      ),
  );
}

/** Returns the file's text without these tests, and without the imports that only they used. */
export async function removeTests(tree: SourceTree, tests: TestNode[]): Promise<string> {
  const hidden = tests.map(({ node }) => node);
  const nodes = union(hidden.map((node) => widen(node, hidden, tree))).sort(
    (a, b) => b.start - a.start,
  );
  let text = nodes.reduce(removeLines, tree.text);
  const unusedBefore = listUnusedImports(tree).map(({ name }) => name);
  for (;;) {
    const current = await parseSource(tree.path, text);
    const unused =
      current && listUnusedImports(current).find(({ name }) => !unusedBefore.includes(name));
    if (!unused) return text;
    const { node, statement } = unused;
    if (listImports(current).filter((each) => each.statement === statement).length === 1) {
      text = removeLines(text, statement);
      continue;
    }
    const [before, after] = [text.slice(0, node.start), text.slice(node.end)];
    const isOnOwnLine = /\n\s*$/.test(before) && /^,?\n/.test(after);
    if (isOnOwnLine) text = removeLines(text, node);
    else if (after.startsWith(',')) text = before + after.replace(/^,\s*/, '');
    else text = before.replace(/,\s*$/, '') + after;
  }
}
