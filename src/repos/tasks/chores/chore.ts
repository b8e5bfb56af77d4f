// What a finder of chores returns, and the searches of a project that the finders have in common.
import { posix } from 'node:path';
import { isForeign } from '../../../code/facts/fact.js';
import type { Project } from '../../../code/project.js';
import { findHistoryLine } from '../../../code/prose.js';
import { getField, type SyntaxNode } from '../../../code/syntax.js';
import { holdsTests } from '../../../code/test-runners/files.js';
import { isTest } from '../../../dataset/path-kinds.js';
import { quoteWord } from '../../../platform/text.js';
import { findFamily, listTestFiles } from '../test-commands.js';
import { matchWord, type FileEdit } from './substitutions.js';

/** A task as it is read from a project's files, before it has been tried. */
export interface Chore {
  /** What tells it from other tasks of its kind, such as a path or a function's name. */
  subject: string;
  instruction: string;
  reply: string;
  values: Record<string, string>;
  /** The oracle repeats those that edit tests, since it puts the tests back as they were given. */
  edits?: FileEdit[];
  /** The reference runs these after the edits. */
  commands?: string[];
  /** The paths that those commands add, move or delete. */
  paths?: string[];
  /** Lines of templates/oracles/chore.sh. */
  checks: string[];
  /** The reference runs this file's tests. So does the oracle, unless the task is read-only. */
  testFile?: string;
}

/** Lists the likeliest chores first. */
export type ChoreFinder = (project: Project) => Chore[] | Promise<Chore[]>;

/** The tracked text files, apart from other projects' code and what a package builder writes. */
export const listOwnTexts = ({ texts, tracked }: Project): [path: string, text: string][] =>
  [...texts].filter(
    ([path]) => tracked.has(path) && !isForeign(path) && !/\.egg-info\/|^PKG-INFO$/.test(path),
  );

const besideTheProduct =
  /(^|\/)(\.|(docs?|_?examples?|demos?|bench\w*|scripts?|tools|dist|build)\/|(setup|noxfile|example|demo|bench(mark)?|[Gg]runtfile|gulpfile)\.)|[._-](bench(mark)?|config|min|d)\.\w+$|\.pyi$/;

/** The source files of the product itself, which excludes tests, examples, settings and generated code. */
export const listSources = (project: Project): [path: string, text: string][] =>
  listOwnTexts(project).filter(
    ([path, text]) =>
      findFamily(path) &&
      !isTest(path) &&
      !holdsTests(path) &&
      !besideTheProduct.test(path) &&
      !/DO NOT EDIT|@generated/i.test(text.slice(0, 500)),
  );

/** The files that match, except those such as a changelog that do so only in telling of the past. */
export const listMentioning = (project: Project, pattern: RegExp): [path: string, text: string][] =>
  listOwnTexts(project).filter(([path, text]) => {
    const line = pattern.test(text) ? text.split('\n').findIndex((each) => pattern.test(each)) : -1;
    return line >= 0 && line + 1 < findHistoryLine(path, text);
  });

export const getStem = (path: string): string =>
  posix.basename(path).replace(/^test[_-]|([._-](test|spec))?\.\w+$/g, '');

/** Finds the test file that bears most on a source file, or on one of its functions. */
export function findTestFile(project: Project, file: string, name?: string): string | undefined {
  const stem = getStem(file);
  const count = (text: string, word: string) => text.split(matchWord(word)).length - 1;
  const rate = (path: string, text: string) =>
    (name && count(text, name) ? 100 + Math.min(count(text, name), 9) : 0) +
    (getStem(path) === stem.replace(/^_/, '') ? 50 : 0) +
    Math.min(count(text, stem), 9);
  const isInReach = (path: string) =>
    findFamily(path) === findFamily(file) &&
    (!path.endsWith('.go') || posix.dirname(path) === posix.dirname(file));
  return listTestFiles(project)
    .filter(isInReach)
    .map((path) => ({ path, rating: rate(path, project.texts.get(path) ?? '') }))
    .sort((a, b) => b.rating - a.rating)[0]?.path;
}

export interface Definition {
  file: string;
  name: string;
  isPublic: boolean;
  /** The whole statement, with its decorators or its `export`. */
  statement: SyntaxNode;
  node: SyntaxNode;
}

/** Lists the functions at the top level of the source files. */
export async function listFunctions(project: Project): Promise<Definition[]> {
  const byFile = listSources(project).map(async ([file, text]) => {
    const exports = text.match(/^(module\.)?exports\b[^\n{]*(\{[^}]*)?|^export \{[^}]*/gm)?.join();
    return ((await project.parse(file))?.root.children ?? []).flatMap((statement) => {
      const node =
        getField(statement, 'definition') ?? getField(statement, 'declaration') ?? statement;
      const name = getField(node, 'name')?.text;
      if (!name || !/^function_(definition|declaration)$/.test(node.type)) return [];
      const isPublic =
        findFamily(file) === 'javascript'
          ? node !== statement || matchWord(name).test(exports ?? '')
          : (file.endsWith('.go') ? /^[A-Z]/ : /^[^_]/).test(name);
      return { file, name, isPublic, statement, node };
    });
  });
  return (await Promise.all(byFile)).flat();
}

/** A command that fails if the file does not parse. TypeScript has none that needs no compiler. */
export function listSyntaxChecks(path: string): string[] {
  const file = quoteWord(path);
  if (path.endsWith('.py')) return [`python3 -m ast ${file} >/dev/null`];
  if (path.endsWith('.go')) return [`gofmt -e ${file} >/dev/null`];
  return /\.[cm]?js$/.test(path) ? [`node --check ${file}`] : [];
}

export const sortBy = <T>(items: T[], rank: (item: T) => number): T[] =>
  items.toSorted((a, b) => rank(a) - rank(b));

export const joinWithAnd = (items: string[]): string => new Intl.ListFormat('en-GB').format(items);
