// Records the calls that a test file makes to the project's code, with their arguments and results.
// The test file is rewritten to pass each callee to a recorder from templates/recorders/.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { applyEdits, insertAt, isInString, type Replacement } from '../../../code/edits.js';
import { listImports } from '../../../code/imports.js';
import {
  getField,
  listNodes,
  parseSource,
  type SourceTree,
  type SyntaxNode,
} from '../../../code/syntax.js';
import { isTest } from '../../../dataset/path-kinds.js';
import { absentEntry, fileEntry, type Entry } from '../../../platform/file-tree.js';
import { parseFields } from '../../../platform/json-lines.js';
import { bundled } from '../../../platform/locations.js';
import { joinLines, quoteWord } from '../../../platform/text.js';
import { runInternalScript } from '../../../sandbox/commands.js';
import { moveUnder, stageFiles } from '../../../sandbox/files.js';
import type { Sandbox } from '../../../sandbox/sandbox.js';
import type { Run, TaskContext } from '../context.js';
import { findFamily } from '../test-commands.js';

/**
 * One line of a recorder's log. An object that is no literal is written as its `id`, a number between
 * two U+0001 characters, or with a question mark there if no recorded call returned it.
 */
export interface CallEvent {
  /** The operation as source code, such as `parse('a')`. */
  text: string;
  id?: string;
  result?: string;
  /** Whether `result` only describes an object, and is no literal. */
  isLoose?: boolean;
  /** The type of what was thrown. In Go it is `error` or `panic`. */
  error?: string;
  message?: string;
  /** In Python, the statement that imports the callee. */
  imports?: string;
  /** In Python, the lines that the call ran, each as PATH:LINE. */
  lines?: string[];
  /** In Go, how many results follow the first. */
  extraResults?: number;
}

export interface Session {
  context: TaskContext;
  sandbox: Sandbox;
  run: Run;
}

/** Lists the files that make up the product, as opposed to its tests, docs and tools. */
export const listSourceFiles = ({ project, language }: TaskContext): string[] =>
  [...project.texts]
    .filter(([path]) => project.tracked.has(path) && findFamily(path) === language && !isTest(path))
    .filter(([path, text]) => !sideFile.test(path) && !/DO NOT EDIT|@generated/.test(text))
    .map(([path]) => path);

const sideFile =
  /(^|\/)(\.|(docs?|examples?|demos?|bench\w*|scripts?|tools|_?vendor\w*)\/|(setup|noxfile)\.py$)|\.(d|min|config|bench|test-d)\.\w+$/;

/** Writes files into the workspace for the length of `use`. */
export async function withFiles<T>(
  { context, sandbox }: Session,
  files: Entry[],
  use: () => Promise<T>,
): Promise<T> {
  const paths = files.map(({ path }) => path);
  const originals = await sandbox.read(paths.filter((path) => context.project.texts.has(path)));
  await sandbox.write('workspace', files);
  const result = await use();
  const added = paths.filter((path) => !context.project.texts.has(path)).map(absentEntry);
  await sandbox.write('workspace', [...originals, ...added]);
  return result;
}

/**
 * Runs a test file and records its calls. With a `script`, that is recorded instead of the tests. It
 * is appended to the test file, where it has the same imports.
 */
export async function recordCalls(
  session: Session,
  testFile: string,
  { seconds, script, withLines }: { seconds?: number; script?: string[]; withLines?: boolean },
) {
  const { context, sandbox, run } = session;
  const folder = `${sandbox.paths.staging}/recorder`;
  const log = quoteWord(`${folder}/calls.jsonl`);
  await stageFiles(
    sandbox,
    moveUnder('recorder', [
      ...['paranoia_record.py', 'record.cjs'].map((name) => fileEntry(name, readRecorder(name))),
      fileEntry('sources.txt', joinLines(listSourceFiles(context))),
      fileEntry('calls.jsonl', ''),
    ]),
  );
  const settings = {
    python: `PYTHONPATH=${quoteWord(folder)}:$PYTHONPATH PYTHONHASHSEED=0${withLines ? ' PARANOIA_LINES=1' : ''}`,
    javascript: `NODE_OPTIONS=${quoteWord(`--require "${folder}/record.cjs"`)}" $NODE_OPTIONS"`,
    go: `PARANOIA_CALLS=${log} GOFLAGS="$GOFLAGS -count=1 -vet=off"`,
  }[context.language ?? 'python'];
  const test = context.testCommand(testFile);
  // A Python script brings its own imports, so it needs no test runner.
  const isAlone = script && context.language === 'python';
  const command = isAlone ? `${test.replace(/ .*/, '')} - < ${quoteWord(testFile)}` : test;
  const files = await rewriteTests(context, testFile, script);
  const outcome = await withFiles(session, files, () =>
    run(`export ${settings}\n${command}`, seconds),
  );
  const lines = (await runInternalScript(sandbox, `cat ${log}`)).split('\n');
  return {
    ...outcome,
    events: lines.flatMap((line) => parseFields(line) ?? []) as unknown as CallEvent[],
  };
}

const readRecorder = (name: string): string =>
  readFileSync(bundled('templates/recorders', name), 'utf8');

async function rewriteTests(context: TaskContext, testFile: string, script?: string[]) {
  const { texts } = context.project;
  const original = texts.get(testFile) ?? '';
  const body = script?.join('\n');

  /** Watches the calls in `text`, or if there is an `ending`, only those in that. */
  async function rewrite(path: string, text: string, ending?: string) {
    const tree = await parseSource(path, text + (ending ?? ''));
    if (!tree) return text;
    const watch = tree.language === 'go' ? watchGo(context, tree) : watchOperations(context, tree);
    const nodes = listNodes(tree.root).filter(({ start }) => !ending || start >= text.length);
    return applyEdits(tree.text, [{ replacements: nodes.flatMap(watch) }]);
  }

  if (context.language === 'python') {
    if (body) return [fileEntry(testFile, await rewrite(testFile, '', pythonValues + body))];
    const isShared = (path: string) => isTest(path) && /(conftest|__init__)\.py$/.test(path);
    const files = [...texts].filter(([path]) => path === testFile || isShared(path));
    return Promise.all(
      files.map(async ([path, text]) => fileEntry(path, await rewrite(path, text))),
    );
  }
  if (context.language === 'javascript') {
    const ending = body && `\n;try {\n${script?.join(';\n')}\n} catch {}\n`;
    const text = await rewrite(testFile, original, ending);
    return [fileEntry(testFile, text.replace(/^(#!.*\n)?/, '$1// @ts-nocheck\n'))];
  }
  // The recorder is generic, which a file of an older module has to ask for.
  const isOld = Number(/^go 1\.(\d+)/m.exec(texts.get('go.mod') ?? '')?.[1] ?? 0) < 18;
  const allowGenerics = (text: string) =>
    isOld ? `//go:build go1.21\n\n${text.replace(/^\/\/(go:| \+)build .*/gm, '')}` : text;
  const text = await rewrite(testFile, original, body && `\nfunc init() {\n${body}\n}\n`);
  const packageLine = /^package \w+/m;
  const recorder = readRecorder('record.go').replace(
    packageLine,
    packageLine.exec(text)?.[0] ?? '',
  );
  return [
    fileEntry(testFile, allowGenerics(text)),
    fileEntry(posix.join(posix.dirname(testFile), 'paranoia_test.go'), allowGenerics(recorder)),
  ];
}

const pythonValues =
  'import datetime\nfrom decimal import Decimal\nfrom fractions import Fraction\n';

type Watcher = (node: SyntaxNode) => Replacement[];

/** In Python and JavaScript, `a.b(c)` becomes `watch(a, 1).b(c)`, and `f(c)` becomes `watch(f, 0)(c)`. */
function watchOperations({ project }: TaskContext, tree: SourceTree): Watcher {
  const isPython = tree.language === 'python';
  const watch = isPython ? '__import__("paranoia_record").watch' : 'process.paranoiaWatch';
  const packageName = String(parseFields(project.texts.get('package.json') ?? '')?.name);
  const isOwn = (source: string) =>
    source.startsWith('.')
      ? !isTest(posix.join(posix.dirname(tree.path), source)) &&
        !/\.json$|helper|fixture/.test(source)
      : `${source}/`.startsWith(`${packageName}/`);
  // Python's recorder can tell by itself what belongs to the project.
  const imported = new Map(
    isPython ? [] : listImports(tree).map(({ name, source }) => [name, isOwn(source)]),
  );
  const isMember = (type = '') =>
    /^(attribute|member_expression|subscript(_expression)?)$/.test(type);
  return (node) => {
    const { field, parent, type, text } = node;
    const isCallee = field === 'function' && !isMember(type);
    const isBase = isMember(parent?.type) && (field === 'object' || field === 'value');
    if (!isCallee && !isBase && field !== 'constructor') return [];
    const root = /^[\w$]*/.exec(text)?.[0] ?? '';
    const isSpecial = /^(super|require|import|eval|locals|jest|vi|expect|process|module)$/.test(
      root,
    );
    if (isSpecial || imported.get(root) === false || isInString(node)) return [];
    const name = (imported.get(text) ?? (text === 'String' && !isPython)) ? `, '${text}'` : '';
    const end = `, ${Number(isBase && parent?.field === 'function')}${name})`;
    const [open, close] = field === 'constructor' ? ['(', ')'] : ['', ''];
    return [insertAt(node.start, `${open}${watch}(`), insertAt(node.end, end + close)];
  };
}

/** In Go, `F(c)` becomes `watch("F", nil, F)(c)`, and `a.M(c)` becomes `watch("M", a, a.M)(c)`. */
function watchGo(context: TaskContext, tree: SourceTree): Watcher {
  const { texts } = context.project;
  const sources = listSourceFiles(context);
  const listNames = (paths: string[], pattern: RegExp) =>
    new Set(paths.flatMap((path) => texts.get(path)?.match(pattern) ?? []));
  const functions = listNames(sources, /(?<=^func )\w+(?=\()/gm);
  const methods = listNames(sources, /(?<=^func \([^()]+\) )\w+/gm);
  const module = /^module "?([^\s"]+)/m.exec(texts.get('go.mod') ?? '')?.[1];
  const imported = new Map(
    listImports(tree).map(({ name, source }) => [name, `${source}/`.startsWith(`${module}/`)]),
  );

  /** Returns the recorder's first two arguments, for a callee that belongs to the project. */
  function describe(callee?: SyntaxNode): string | undefined {
    if (callee?.field !== 'function') return undefined;
    const [operand, method] = [getField(callee, 'operand'), getField(callee, 'field')?.text ?? ''];
    if (!operand) return functions.has(callee.text) ? `"${callee.text}", nil` : undefined;
    if (imported.get(operand.text))
      return functions.has(method) ? `"${callee.text}", nil` : undefined;
    if (!methods.has(method)) return undefined;
    if (describe(getField(operand, 'function'))) return `"${method}", paranoiaLast{}`;
    const isVariable =
      /^[a-z][\w.]*$/.test(operand.text) && !imported.has(operand.text.replace(/\..*/, ''));
    return isVariable ? `"${method}", ${operand.text}` : undefined;
  }
  return (node) => {
    const words = describe(node);
    return words ? [insertAt(node.start, `paranoiaWatch(${words}, `), insertAt(node.end, ')')] : [];
  };
}
