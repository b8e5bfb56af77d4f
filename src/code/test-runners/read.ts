// Reads shell commands into the test runs that they start, through wrappers, task runners and scripts.
// Nothing is run: both branches of an `if` count, and so does a command after a failed `&&`.
import { posix } from 'node:path';
import { isTest } from '../../dataset/path-kinds.js';
import { groupBy, union } from '../../platform/collections.js';
import { leavesFolder } from '../../platform/paths.js';
import { findWrites, walkOperations, type Operation } from '../../trajectory/shell/operations.js';
import { listLayers } from '../../trajectory/shell/parse.js';
import { asStrings, toShellText } from '../../trajectory/tool-calls.js';
import { createStep, type Step } from '../../trajectory/trajectory.js';
import { expandCommand } from './expansion.js';
import { isRunnerFile, type RunnerFiles } from './files.js';
import { locateRun, type TestRun } from './run.js';
import { readRunnerCall, removeTestWrapper } from './runners.js';
import type { Task } from './task-reader.js';
import { taskReaders } from './tasks.js';

/** What one command starts. */
export interface TestReading {
  runs: TestRun[];
  /** The commands, such as `make check`, that could not be followed for want of the project's files. */
  unread: string[];
}

export type TestCommand = TestReading & Pick<Operation, 'step' | 'call'> & { quote: string };

/** Lists the agent's commands that run tests, or that may do so. */
export function listTestCommands(
  steps: Step[],
  workspace: string,
  project?: RunnerFiles,
): TestCommand[] {
  const scope = {
    workspace,
    project,
    written: new Map(),
    functions: new Map(),
    callers: [],
    budget: { tasks: 0 },
  };
  return readSteps(steps, scope);
}

/** Reads a script, such as a step of a CI job, that starts in `folder` of the project. */
export function readTestRuns(script: string, project?: RunnerFiles, folder = '.'): TestReading {
  return mergeReadings(
    listTestCommands(toSteps(script, posix.join('/workspace', folder)), '/workspace', project),
  );
}

/**
 * How often a command ran tests. Runs of different tests count once together, as when `make test`
 * has one line for each folder. An unread command counts if it is named like a test run.
 */
export function countRuns({ runs, unread }: TestReading): number {
  const isLikely = unread.some((command) => /\b(tox|nox|tests?)\b|^make.* check\b/.test(command));
  return Math.max(Number(isLikely), ...runs.map(({ repeats = 1 }) => repeats));
}

/** Whether a command's words start tests, as far as can be told without the project's files. */
export const isTestCommand = (argv: string[]): boolean =>
  countRuns(readTestRuns(toShellText(argv))) > 0;

interface Scope {
  workspace: string;
  project?: RunnerFiles;
  /** The text of the files that the agent has written so far, by their paths. */
  written: Map<string, string>;
  functions: Map<string, string>;
  /** The scripts that led here, so that one which calls itself is not followed again. */
  callers: string[];
  /** How many tasks one typed command has led to. Scripts that call each other could multiply them. */
  budget: { tasks: number };
}

const maxTasks = 500;
const nothing: TestReading = { runs: [], unread: [] };

const toSteps = (command: string, cwd: string): Step[] => [
  createStep('agent', '', [
    { id: '', tool: 'bash', arguments: {}, output: '', exitCode: null, command, cwd },
  ]),
];

function readSteps(steps: Step[], scope: Scope): TestCommand[] {
  const commands: TestCommand[] = [];
  for (const operation of walkOperations(steps, scope.workspace)) {
    const { step, call, command } = operation;
    const [text] = asStrings(
      command ? command.parsed.input : [call.arguments.content, call.arguments.file_text],
    );
    if (text) for (const { path } of findWrites(operation)) scope.written.set(path, text);
    if (!command) continue;
    if (!scope.callers.length) scope.budget.tasks = 0;
    const reading = readCommand(operation, command, scope);
    // A runner that is not installed has run nothing.
    const isMissing = (name = '') =>
      [`${name}: command not found`, `${name}: not found`, `No module named ${name}\n`].some(
        (message) => `${call.output}\n`.includes(message),
      );
    const programs = command.parsed.layers.map(([program]) => program);
    const hasFailed =
      isMissing(programs[0]) ||
      (programs.length > 1 && call.output.includes('No module') && isMissing(programs.at(-1)));
    if (!hasFailed && reading.runs.length + reading.unread.length)
      commands.push({ step, call, quote: command.quote, ...reading });
  }
  return commands;
}

/** Joins the runs of the same tests. Their repeats add up within one environment. */
function mergeReadings(readings: TestReading[]): TestReading {
  const all = readings.flatMap(({ runs }) => runs);
  const groups = groupBy(all, ({ runner, targets, filters }) =>
    JSON.stringify([runner, targets, filters]),
  );
  const runs = [...groups.values()].map((same) => {
    const byEnvironment = [...groupBy(same, ({ environments }) => environments.join()).values()];
    const totals = byEnvironment.map((each) =>
      each.reduce((total, { repeats = NaN }) => total + repeats, 0),
    );
    const environments = union(...same.map((run) => run.environments));
    return { ...(same[0] as TestRun), environments, repeats: Math.max(...totals) || undefined };
  });
  return { runs, unread: union(...readings.map(({ unread }) => unread)) };
}

const mapRuns = ({ runs, unread }: TestReading, change: (run: TestRun) => Partial<TestRun>) => ({
  runs: runs.map((run) => ({ ...run, ...change(run) })),
  unread,
});

function readCommand(
  operation: Operation,
  command: NonNullable<Operation['command']>,
  scope: Scope,
): TestReading {
  const { parsed, expand } = command;
  const definition = parsed.blocks.find((block) => block.type === 'function');
  if (definition) scope.functions.set(definition.name, definition.body);
  if (definition || parsed.inner.length) return nothing;
  const { spellings, rounds } = expandCommand(command, operation.call.command ?? '');

  const variables = new Map(parsed.assignments.map(({ name, value }) => [name, expand(value)]));
  const readings = spellings.map((words) =>
    readWords(words, { ...scope, variables, resolvePath: operation.resolvePath }),
  );
  return mapRuns(mergeReadings(readings), ({ repeats = NaN }) => ({
    repeats: repeats * rounds || undefined,
  }));
}

type CommandScope = Scope & Pick<Operation, 'resolvePath'> & { variables: Map<string, string> };

const interpreterVersion =
  /^(?:python(?=\d\.)|(?=pypy)|uvx? (?:run )?(?:-\S+ (?:[^-\s]\S* )?)*?(?:-p|--python)[ =])(\S+)/;

function readWords(words: string[], scope: CommandScope): TestReading {
  const layers = listLayers(words);
  // Assignments also stand among the words, as in `env CI=1 make test TESTS=a`.
  for (const word of words) {
    const [, name, value = ''] = /^([A-Z_]+)=(.*)/s.exec(word) ?? [];
    if (name) scope.variables.set(name, value);
  }
  const versions = layers.map((argv) => interpreterVersion.exec(argv.join(' '))?.[1]);
  const environment = versions.find(Boolean) ?? scope.variables.get('GOTOOLCHAIN');
  const reading = readLayers(layers, scope);
  return environment ? inEnvironment(reading, environment) : reading;
}

const inEnvironment = (reading: TestReading, environment: string) =>
  mapRuns(reading, ({ environments }) => ({
    environments: environments.length ? environments : [environment],
  }));

function readLayers(layers: string[][], scope: CommandScope): TestReading {
  const { project, variables } = scope;
  // A copy of the project in another place has the same files.
  const here = scope.resolvePath('.');
  const isLost = leavesFolder(here) || here.includes('$');
  const folder = isLost ? '.' : here;
  const resolve = (path: string) =>
    isLost && !leavesFolder(path) && !scope.written.has(scope.resolvePath(path))
      ? posix.join(path, '.')
      : scope.resolvePath(path);
  const readFile = (path: string) => project?.texts.get(resolve(path));
  const listPackages = () =>
    (project?.paths ?? [])
      .filter((path) => posix.basename(path) === 'package.json' && !path.includes('node_modules/'))
      .map((path) => posix.relative(folder, posix.dirname(path)) || '.')
      .filter((path) => !leavesFolder(path));

  for (const argv of layers) {
    const [program = '', ...args] = argv;
    const tasks = taskReaders.get(program)?.(args, { readFile, listPackages, variables });
    if (tasks) {
      const reading = readTasks(tasks, folder, scope);
      const isIdle = args.some((arg) =>
        /^(-n|--(help|version|dry-run|list\w*)|install|ci|i|add)$/.test(arg),
      );
      if (!project && !isIdle && !reading.runs.length)
        return { runs: [], unread: [argv.join(' ')] };
      // What a project's plain `test` task runs is its suite, whichever files that names.
      const isPlainTest =
        folder === '.' &&
        [...variables.keys()].every((name) => /^CI$|COLOR/.test(name)) &&
        /^(run )?(test|t|)$/.test(args.filter((arg) => !/^(-s|--silent)$/.test(arg)).join(' '));
      if (isPlainTest && !reading.runs.length && tasks.some(callsUnknownTester)) {
        const call = { runner: program, targets: [], filters: [], repeats: 1, extension: /./ };
        return { runs: [locateRun(call, argv, resolve, project)], unread: [] };
      }
      return isPlainTest
        ? mapRuns(reading, ({ filters }) => (filters.length ? {} : { extent: 'suite' }))
        : reading;
    }
    const script = readScript(argv, folder, scope, resolve);
    if (script) return script;
  }
  const argv = layers.at(-1) ?? [];
  const inner = removeTestWrapper(argv);
  if (inner) return readLayers(listLayers(inner), scope);
  const added = argv[0] === 'pytest' ? (variables.get('PYTEST_ADDOPTS')?.split(' ') ?? []) : [];
  const call = readRunnerCall([...argv, ...added]);
  return call ? { runs: [locateRun(call, argv, resolve, project)], unread: [] } : nothing;
}

/** Whether a task leaves the testing to a tool that is not followed, as `ts-scripts test` does. */
function callsUnknownTester({ script }: Task): boolean {
  const [, program] = /^([\w-]+) test\b/.exec(script.trim()) ?? [];
  return program !== undefined && program !== 'echo' && !taskReaders.has(program);
}

function readTasks(tasks: Task[], folder: string, scope: CommandScope): TestReading {
  const settings = [...scope.variables]
    .map(([name, value]) => `${name}=${toShellText([value])}\n`)
    .join('');
  return mergeReadings(
    tasks.map(({ script, folder: inner = '.', environment }) => {
      const cwd = posix.join(scope.workspace, folder, inner);
      const caller = `${cwd} ${script}`;
      if (scope.callers.includes(caller) || scope.budget.tasks++ > maxTasks) return nothing;
      const reading = mergeReadings(
        readSteps(toSteps(settings + script, cwd), {
          ...scope,
          callers: [...scope.callers, caller],
        }),
      );
      return environment ? inEnvironment(reading, environment) : reading;
    }),
  );
}

/** Reads a call of a shell script or function. It returns undefined for any other command. */
function readScript(
  argv: string[],
  folder: string,
  scope: CommandScope,
  resolve: (path: string) => string,
): TestReading | undefined {
  const isShell = /^((ba|z|da)?sh|source|\.)$/.test(argv[0] ?? '');
  const start = isShell ? argv.findIndex((word, at) => at > 0 && !word.startsWith('-')) : 0;
  const [name = '', ...args] = argv.slice(start);
  const body = scope.functions.get(name);
  if (start < 0 || (body === undefined && !isShell && !name.includes('/'))) return undefined;
  if (isShell && argv.slice(0, start).includes('-n')) return nothing;
  const path = resolve(name);
  const text = body ?? scope.written.get(scope.resolvePath(name)) ?? scope.project?.texts.get(path);
  const isShellText =
    isShell || body !== undefined || /\.(ba)?sh$/.test(name) || /^#!.*sh\b/.test(text ?? '');
  // A script among the tests is a test itself, unless it hands the work to a runner.
  const asTest =
    isTest(path) && isShellText
      ? {
          runs: [
            {
              runner: 'sh',
              argv,
              targets: [path],
              filters: [],
              extent: 'files' as const,
              files: [path],
              environments: [],
              repeats: 1,
            },
          ],
          unread: [],
        }
      : undefined;
  if (text === undefined) {
    const isUnread =
      !scope.project &&
      isRunnerFile(path) &&
      !leavesFolder(path) &&
      !readRunnerCall([posix.basename(name), ...args]);
    return asTest ?? (isUnread ? { runs: [], unread: [argv.join(' ')] } : undefined);
  }
  if (!isShellText) return undefined;

  const rest = /\bshift\b/.test(text) ? args.slice(1) : args;
  const script = text
    .replace(/\$\(dirname (-- )?"?\$\{?(0|BASH_SOURCE(\[0\])?)\}?"?\)|\$\{0%\/\*\}/g, () =>
      posix.resolve(scope.workspace, posix.dirname(path)),
    )
    .replaceAll('$(git rev-parse --show-toplevel)', scope.workspace)
    .replace(
      /("?)\$(?:[@*]|\{[@*](?::?-([^}]*))?\})\1/g,
      (_, _quote, fallback?: string) => toShellText(rest) || (fallback ?? ''),
    )
    .replace(
      /\$(?:([1-9])|\{([1-9])(?::?-([^}]*))?\})/g,
      (_, bare?: string, braced?: string, fallback?: string) =>
        args[Number(bare ?? braced) - 1] ?? fallback ?? '',
    );
  const reading = readTasks(
    [{ script }],
    folder,
    body === undefined ? { ...scope, functions: new Map() } : scope,
  );
  return reading.runs.length ? reading : (asTest ?? reading);
}
