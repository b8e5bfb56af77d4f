// Reads shell commands into the test runs that they start, through wrappers, task runners and scripts.
// Nothing is run: both branches of an `if` count, and so does a command after a failed `&&`.
import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isTest } from '../../dataset/path-kinds.js';
import { groupBy, union } from '../../platform/collections.js';
import { isUnder, leavesFolder } from '../../platform/paths.js';
import { findWrites, walkOperations, type Operation } from '../../trajectory/shell/operations.js';
import { listLayers, type Block } from '../../trajectory/shell/parse.js';
import { asStrings, toShellText } from '../../trajectory/tool-calls.js';
import { createStep, type Step } from '../../trajectory/trajectory.js';
import { holdsTests, isRunnerFile, type RunnerFiles } from './files.js';
import { readRunnerCall, type RunnerCall } from './runners.js';
import { taskReaders, type Task } from './tasks.js';

export interface TestRun {
  runner: string;
  /** The runner's own command, without wrappers. */
  argv: string[];
  /** Files, folders and globs, relative to the project's root, which is `.`. */
  targets: string[];
  /** Names or patterns that select single tests. */
  filters: string[];
  /** The whole suite, some files or single tests. It is unset if that cannot be told. */
  extent?: 'suite' | 'files' | 'tests';
  /** The project's test files among the targets. It is unset if those cannot be told. */
  files?: string[];
  /** The tox environments, nox sessions or interpreter versions that were chosen for it. */
  environments: string[];
  /** How often each test runs. It is unset in a loop whose length cannot be told. */
  repeats?: number;
}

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

/** Reads `1 5`, `5` or `1 2 9` as `seq` does. */
function countSequence(text: string): number {
  const numbers = text.trim().split(/\s+/).map(Number);
  const [first = 1, step = 1] = numbers.slice(0, -1);
  return Math.floor(((numbers.at(-1) ?? NaN) - first) / step) + 1;
}

/** How often a loop repeats its body. It is NaN if the text does not say. */
function countRounds(block: Block, expand: (word: string) => string): number {
  if (block.type === 'loop') {
    const [, start = '0', operator, end] =
      /(?:= *(\d+) *;.*?)?(<=?|-l[te]) *(\d+)/.exec(expand(block.header)) ?? [];
    // A `while` sets its counter elsewhere, and it usually starts so that the bound is the count.
    return (
      Number(end) - Number(start) + Number(operator === '<=' && block.header.startsWith('for'))
    );
  }
  if (block.type !== 'for') return 1;
  return block.words.map(expand).reduce((total, word) => {
    const range = /^\{(\d+\.\.\d+)\}$|^(?:\$\(|`)seq ([\d ]+)/.exec(word);
    if (range) return total + countSequence(range[1]?.replace('..', ' ') ?? range[2] ?? '');
    return total + (/[$`*]/.test(word) ? NaN : 1);
  }, 0);
}

function isChosen(block: Block, expand: (word: string) => string): boolean {
  if (block.type !== 'case' || expand(block.subject).includes('$')) return true;
  const subject = expand(block.subject);
  const matches = (pattern: string) =>
    pattern === subject ||
    pattern === '*' ||
    (pattern !== '' && picomatch.isMatch(subject, pattern));
  return block.choices.findIndex((patterns) => patterns.some(matches)) === block.index;
}

function readCommand(
  operation: Operation,
  command: NonNullable<Operation['command']>,
  scope: Scope,
): TestReading {
  const { parsed, expand } = command;
  const definition = parsed.blocks.find((block) => block.type === 'function');
  if (definition) scope.functions.set(definition.name, definition.body);
  if (definition || parsed.inner.length || !parsed.blocks.every((block) => isChosen(block, expand)))
    return nothing;

  // A loop's variable takes each of its values in turn. A loop that only counts multiplies the runs.
  let spellings = parsed.layers.slice(0, 1);
  let rounds = 1;
  for (const block of parsed.blocks) {
    const variable = new RegExp(
      `\\$(${block.type === 'for' ? block.name.replace(/\W/g, '') : ''}\\b|\\{${block.type === 'for' ? block.name.replace(/\W/g, '') : ''}\\})`,
      'g',
    );
    if (
      block.type === 'for' &&
      spellings[0]?.join(' ').match(variable) &&
      !/^\{\d|seq /.test(block.words[0] ?? '')
    ) {
      const values = block.words.flatMap((word) => splitExpansion(word, expand));
      spellings = spellings
        .flatMap((words) =>
          values.map((value) => words.map((word) => word.replace(variable, () => value))),
        )
        .slice(0, 50);
    } else rounds *= countRounds(block, expand);
  }
  if (parsed.layers.some(([program]) => program === 'xargs')) {
    const sequence = /\bseq ([\d ]+)\| *xargs/.exec(operation.call.command ?? '')?.[1];
    if (sequence) rounds *= countSequence(sequence);
    else spellings = spellings.map((words) => [...words, '$(xargs)']);
  }

  const variables = new Map(parsed.assignments.map(({ name, value }) => [name, expand(value)]));
  const readings = spellings.map((words) =>
    readWords(
      words.flatMap((word) => splitExpansion(word, expand)),
      { ...scope, variables, resolvePath: operation.resolvePath },
    ),
  );
  return mapRuns(mergeReadings(readings), ({ repeats = NaN }) => ({
    repeats: repeats * rounds || undefined,
  }));
}

/** A word that is only a variable may hold several words, or none if the variable is not set. */
function splitExpansion(word: string, expand: (word: string) => string): string[] {
  const value = expand(word);
  if (!/^\$(\w+|\{[^}]*\})$/.test(word) || value.includes('$(')) return [value];
  return value === word && /^\$\{?[A-Z]/.test(word) ? [] : (value.match(/\S+/g) ?? []);
}

/** Wrappers that only a reader of tests needs to see through. The group is the wrapped command's start. */
const testWrappers = [
  /^coverage3? run(?: (?:--(?:source|rcfile|include|omit|data-file) \S+|-(?!m )\S+))*(?: -m)? /,
  /^(?:c8|nyc|xvfb-run|cross-env|dotenv|rye run|(?:conda|mamba|micromamba|pixi) run)(?: (?:(?:-[rnxep]|--(?:reporter|name|include|exclude|lines|branches|functions|statements|require)) \S+|-\S+|\w+=\S*))* /,
  /^node(?: --?\S+)* (?=\S*node_modules\/)/,
];

function removeTestWrapper(argv: string[]): string[] | undefined {
  if (argv[0] === 'node' && argv[1] === '--run') return ['npm', 'run', ...argv.slice(2)];
  // The spaces within a word must not count as its end.
  const text = argv.map((word) => word.replace(/\s/g, '_')).join(' ');
  const wrapper = testWrappers.map((pattern) => pattern.exec(text)?.[0]).find(Boolean);
  if (!wrapper) return undefined;
  const [program = '', ...args] = argv.slice(wrapper.split(' ').length - 1);
  if (program.endsWith('.py')) return ['python', program, ...args];
  return [program.replace(/^\S*node_modules\/.*?([^/]+?)(\.[cm]?js)?$/, '$1'), ...args];
}

type CommandScope = Scope & Pick<Operation, 'resolvePath'> & { variables: Map<string, string> };

function readWords(words: string[], scope: CommandScope): TestReading {
  const layers = listLayers(words);
  const version = /^(?:\S*\/)?(?:python(?=\d\.)|pypy)(\S+)|^uvx? .*?(?:-p|--python)[ =](\S+)/.exec(
    layers
      .map((argv) => argv.join(' '))
      .find((text) => /^(\S*\/)?(python|pypy|uvx? .*(-p|--python)\b)/.test(text)) ?? '',
  );
  const environment = version?.[1] ?? version?.[2] ?? scope.variables.get('GOTOOLCHAIN');
  for (const [, name = '', value = ''] of words.map((word) => /^([A-Z_]+)=(.*)/s.exec(word) ?? []))
    scope.variables.set(name, value);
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
    isLost && !leavesFolder(path) ? posix.join(path, '.') : scope.resolvePath(path);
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
        variables.size === 0 &&
        /^(run )?(test|t|)$/.test(args.filter((arg) => !/^(-s|--silent)$/.test(arg)).join(' '));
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

function readTasks(tasks: Task[], folder: string, scope: CommandScope): TestReading {
  const settings = [...scope.variables]
    .filter(([name]) => name)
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

/** The root, a top folder of tests, or a glob that names no subject, such as `test/**\/*.spec.js`. */
const wholeSuite =
  /^\.$|^((\*\*|tests?|specs?|__tests__|testing)(\/\*\*)?(\/|$))(([*._-]|tests?|spec|py|[cm]?[jt]sx?|[{},])*\*([*._-]|tests?|spec|py|[cm]?[jt]sx?|[{},])*)?$/i;

function locateRun(
  call: RunnerCall,
  argv: string[],
  resolve: (path: string) => string,
  project?: RunnerFiles,
): TestRun {
  const { runner, filters, repeats, extension } = call;
  const module = /^module (\S+)/m.exec(project?.texts.get('go.mod') ?? '')?.[1];
  const targets = (call.targets.length ? call.targets : ['.'])
    .map((target) => {
      if (runner === 'go' && module && isUnder(module, target))
        return target.slice(module.length + 1) || '.';
      return /^\$\(find (\S+)/.exec(target)?.[1] ?? target;
    })
    .map((target) => (target.includes('$') ? target : resolve(target)));
  const run = { runner, argv, targets, filters, environments: [], repeats };
  if (targets.some((target) => /[$`]|\{\}/.test(target)))
    return { ...run, extent: filters.length ? 'tests' : undefined };

  const all = project?.paths.filter((path) => extension.test(path) && holdsTests(path));
  const isMatch = picomatch(targets, { dot: true });
  const files = all?.filter(
    (path) => isMatch(path) || targets.some((target) => target === '.' || isUnder(target, path)),
  );
  if (filters.length) return { ...run, files, extent: 'tests' };
  if (targets.some((target) => wholeSuite.test(target))) return { ...run, files, extent: 'suite' };
  if (targets.length === 1 && holdsTests(targets[0] ?? '') && !targets[0]?.includes('*'))
    return { ...run, files, extent: 'files' };
  if (!all || !files) return run;
  return {
    ...run,
    files,
    extent: files.length > 1 && files.length === all.length ? 'suite' : 'files',
  };
}
