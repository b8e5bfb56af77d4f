// Tasks that delete a function which no other code of the project calls, with the tests that are its own.
import { isFunction } from '../../../code/edits.js';
import type { Project } from '../../../code/project.js';
import { findAncestor, getField, listNodes, type SyntaxNode } from '../../../code/syntax.js';
import { isTest } from '../../../dataset/path-kinds.js';
import { union } from '../../../platform/collections.js';
import { lineAt, quoteWord } from '../../../platform/text.js';
import { shellQuote } from '../../../sandbox/commands.js';
import {
  findTestFile,
  listFunctions,
  listMentioning,
  sortBy,
  type Chore,
  type ChoreFinder,
  type Definition,
} from './chore.js';
import {
  forbidLines,
  listMatchingLines,
  matchWord,
  substitute,
  type FileEdit,
} from './substitutions.js';

const maxTried = 200;

export const findFunctionDeletions: ChoreFinder = async (project) => {
  const isDeprecated = ({ statement, file }: Definition) =>
    /deprecat/i.test((project.texts.get(file) ?? '').slice(findStart(statement), statement.end));
  const functions = (await listFunctions(project)).filter(
    ({ name }) => !/^(main|init|__\w+__)$/.test(name),
  );
  const ranked = sortBy(functions, (each) => Number(!isDeprecated(each))).slice(0, maxTried);
  return (await Promise.all(ranked.map((each) => planDeletion(project, each)))).flat();
};

/** Finds the offset at which a statement starts, with the comments directly above it. */
function findStart(statement: SyntaxNode): number {
  const siblings = statement.parent?.children ?? [];
  const above = siblings[siblings.indexOf(statement) - 1];
  const isAttached =
    above?.type === 'comment' && above.line + above.text.split('\n').length === statement.line;
  return isAttached ? findStart(above) : statement.start;
}

/** The lines are counted from the function's own, so the command still works if a fixture moves it. */
function deleteFunctions(path: string, before: string, functions: SyntaxNode[]): FileEdit {
  let lines = before.split('\n');
  const commands = sortBy(functions, ({ start }) => -start).map((node) => {
    const statement = /^(decorated|export)/.test(node.parent?.type ?? '') ? node.parent : node;
    let first = lineAt(before, findStart(statement ?? node));
    const last = lineAt(before, node.end);
    while (first > 1 && !lines[first - 2]?.trim()) first--;
    lines = lines.toSpliced(first - 1, last - first + 1);
    const opening = shellQuote(`\\b(def|func|function) ${getField(node, 'name')?.text ?? ''}\\b`);
    const file = quoteWord(path);
    const range = `$((line - ${node.line - first})),$((line + ${last - node.line}))`;
    return `line=$(grep -nEm1 ${opening} ${file} | cut -d: -f1) && sed -i "${range}d" ${file}`;
  });
  return { path, before, after: lines.join('\n'), command: commands.join(' && ') };
}

async function planDeletion(project: Project, definition: Definition): Promise<Chore[]> {
  const { file, name, node, statement } = definition;
  const word = matchWord(name);
  const users = listMentioning(project, word);
  // A decorator may register the function, and so be its caller.
  const isRegistered = /^@(?!.*deprecat)/.test(statement.text);
  if (users.length > 4 || isRegistered) return [];
  const listing = new RegExp(`^\\s*(["']${name}["'],|from \\S+ import ${name})$`);
  const isOwnTest = (test: SyntaxNode) =>
    new RegExp(`^(test|benchmark|example)_?${name}`, 'i').test(getField(test, 'name')?.text ?? '');

  async function editFile([path, text]: [string, string]): Promise<FileEdit> {
    const tree = isTest(path) ? await project.parse(path) : undefined;
    const tests = (tree ? listNodes(tree.root) : [])
      .filter((each) => each.text === name)
      .flatMap((use) => findAncestor(use, (each) => isFunction(each) && isOwnTest(each)) ?? []);
    const cut = deleteFunctions(path, text, path === file ? [node] : union(tests));
    if (!listMatchingLines(cut.after, listing).length) return cut;
    const { after, command } = substitute(path, cut.after, { pattern: listing });
    return { ...cut, after, command: [cut.command, command].filter(Boolean).join(' && ') };
  }
  const edits = await Promise.all(users.map(editFile));
  const testFile = findTestFile(project, file);
  if (!testFile || edits.some(({ after }) => word.test(after))) return [];

  const tests = edits.some(({ path }) => isTest(path)) ? ', along with its tests' : '';
  const checks = edits
    .filter(({ path }) => !isTest(path))
    .filter(({ before }) => listMatchingLines(before, listing).length)
    .map(({ path }) => forbidLines(path, listing));
  return [
    {
      subject: name,
      instruction: `I'm cutting down the code that we maintain. Remove the function \`${name}\` from ${file}${tests}.`,
      reply: `Removed \`${name}\` from ${file}${tests}.`,
      values: { file, name },
      edits,
      checks: [forbidLines(file, new RegExp(`\\b(def|func|function) ${name}\\b`)), ...checks],
      testFile,
    },
  ];
}
