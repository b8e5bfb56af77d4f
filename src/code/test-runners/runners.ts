// Reads the arguments of a test runner: which files and tests they select, and how often those run.
import { posix } from 'node:path';
import { holdsTests } from './files.js';

/** What one call of a runner asks for. Paths are relative to the folder that it ran in. */
export interface RunnerCall {
  runner: string;
  /** The endings of the test files that this runner knows. */
  extension: RegExp;
  /** Files, folders and globs. With none, the runner finds the tests by itself. */
  targets: string[];
  /** Names or patterns that select single tests. */
  filters: string[];
  repeats: number;
}

/** Options are listed without their dashes, and separated by spaces. */
interface Runner {
  name: string;
  /** Matches the start of the command. */
  start: RegExp;
  extension: RegExp;
  /** The options that select tests by name. */
  filters?: string;
  /** The options whose value is a target. */
  targets?: string;
  /** The other options that take a value. */
  values?: string;
  /** The options with which no test runs. */
  idle?: string;
  /** The options that say how often each test runs. */
  repeats?: string;
  /** True if a long option has only one dash, so that `-short` is not five options. */
  hasSingleDashes?: boolean;
  /** Turns the operands into targets and filters. By default each operand is a path. */
  select?: (operands: string[], getValues: (options: string) => string[]) => Selection;
}

type Selection = Partial<Pick<RunnerCall, 'targets' | 'filters'>>;

const python = /\.py$/;
const script = /\.[cm]?[jt]sx?$/;

/** Splits `tests/a.py::Case::test_b` and `spec/a_spec.rb:12` into the file and the test. */
function selectNodes(operands: string[]): Selection {
  const nodes = operands.map((operand) => operand.split(/::|:(?=\d+$)/));
  const areAllNamed = nodes.every((node) => node.length > 1);
  return {
    targets: nodes.map(([path = '']) => path),
    filters: areAllNamed ? nodes.map((node) => node.slice(1).join('::')) : [],
  };
}

/** Turns a dotted name such as `tests.test_a.Case` into `tests/test_a.py::Case`. */
function toNode(name: string): string {
  if (/\/|\.py(:|$)|^\.+$|\$/.test(name)) return name.replace(/\.py:(?!:)/, '.py::');
  const [module = '', ...test] = name.split(/:|\.(?=[A-Z])/);
  const path = module.replaceAll('.', '/');
  const isFile = test.length > 0 || (holdsTests(`${path}.py`) && !/(^|\/)tests?$/.test(path));
  return [isFile ? `${path}.py` : path, ...test].join('::');
}

const selectModules = (operands: string[]) => selectNodes(operands.map(toNode));

const selectUnittest: Runner['select'] = (operands, getValues) => {
  if (operands.length && operands[0] !== 'discover') return selectModules(operands);
  const folder = getValues('s start-directory')[0] ?? operands[1] ?? '.';
  const pattern = getValues('p pattern')[0] ?? operands[2];
  return { targets: [pattern ? `${folder}/**/${pattern}` : folder] };
};

/** Jest and Vitest take any part of a path. */
const selectByPart = (operands: string[]): Selection =>
  selectNodes(
    operands
      .flatMap((operand) => operand.split('|'))
      .map((operand) => {
        const part = operand.replace(/^\(?\^?|\$?\)?$|\\/g, '').replaceAll('.*', '*');
        const isPath =
          /^(\.|(tests?|__tests__|src)$)|\$/.test(part) ||
          /\/.*\.[cm]?[jt]sx?(:\d+)?$|\/$/.test(part);
        return isPath ? part : `**/*${part}*{,/**}`;
      }),
  );

/** `./a/...` is a folder, whereas `./a` is one package without those below it. */
function selectPackages(operands: string[]): Selection {
  const toTarget = (operand: string) => {
    const name = /^(?:\$\(|`)go list\b.*?(\S*\.\.\.)/.exec(operand)?.[1] ?? operand;
    if (name === 'all') return '.';
    if (name.endsWith('...')) return posix.dirname(name);
    return /\.go$|\$/.test(name) ? name : `${name}/*_test.go`;
  };
  return { targets: (operands.length ? operands : ['.']).map(toTarget) };
}

const nodeValues =
  'r require import loader experimental-loader env-file conditions test-reporter test-reporter-destination test-concurrency test-timeout test-skip-pattern test-shard test-coverage-include test-coverage-exclude';

// prettier-ignore
const runners: Runner[] = [
  { name: 'pytest', start: /^py\.?test(-3)?/, extension: python, filters: 'k m lf last-failed', repeats: 'count flake-runs',
    values: 'c p o n r W tb cov cov-config cov-report ignore ignore-glob deselect rootdir confcutdir basetemp junitxml junit-xml durations maxfail timeout import-mode color capture dist ds override-ini log-level',
    idle: 'V co collect-only collectonly fixtures fixtures-per-test markers setup-plan setup-only cache-show',
    select: selectNodes },
  { name: 'unittest', start: /^unittest/, extension: python, filters: 'k', values: 's p t start-directory pattern top-level-directory durations', select: selectUnittest },
  { name: 'nose', start: /^(nosetests|nose2?|green|(twisted\.)?trial|stestr run)/, extension: python, values: 'c s j', select: selectModules },
  { name: 'django', start: /^(python\S* )?((\S*\/)?(manage|setup)\.py test|django(-admin)? test|(\S*\/)?run_?tests\.py)/, extension: python, filters: 'k tag', values: 'v settings parallel exclude-tag', select: selectModules },
  { name: 'go', start: /^(go test|gotestsum|richgo test)/, extension: /\.go$/, hasSingleDashes: true, filters: 'run test.run', repeats: 'count', idle: 'c n list',
    values: 'o p f format junitfile skip bench benchtime fuzz fuzztime cpu parallel timeout tags shuffle vet mod exec covermode coverpkg coverprofile cpuprofile memprofile ldflags gcflags', select: selectPackages },
  { name: 'node', start: /^(node|tsx)(?= (.* )?--test( |$))/, extension: script, filters: 'test-name-pattern', values: nodeValues },
  { name: 'jest', start: /^(jest|(react-scripts|craco) test)/, extension: script, filters: 't testNamePattern', targets: 'testPathPattern testPathPatterns',
    values: 'c w config maxWorkers env reporters rootDir testTimeout outputFile shard selectProjects collectCoverageFrom coverageDirectory coverageReporters testPathIgnorePatterns', idle: 'v listTests showConfig clearCache init', select: selectByPart },
  { name: 'vitest', start: /^vitest(?! (list|bench|init)\b)( (run|watch|dev|related))?/, extension: script, filters: 't testNamePattern', targets: 'dir',
    values: 'c r config root reporter project environment pool exclude outputFile shard retry bail testTimeout maxWorkers mode', idle: 'v', select: selectByPart },
  { name: 'playwright', start: /^playwright test/, extension: script, filters: 'g grep', values: 'c j config project reporter workers', idle: 'list', repeats: 'repeat-each', select: selectByPart },
  { name: 'mocha', start: /^_?mocha/, extension: script, filters: 'g f grep fgrep', targets: 'spec', values: 'r R t s u j O require reporter timeout slow ui config file ignore exclude extension import loader', idle: 'V dry-run list-reporters list-interfaces' },
  { name: 'ava', start: /^ava(?! reset-cache)/, extension: script, filters: 'm match', values: 'c T concurrency timeout config', select: selectNodes },
  { name: 'tap', start: /^(tape|tap(?! (list|report|plugin|config|build|versions?)\b)( run)?|borp|uvu|jasmine|qunit|lab|(bun|deno) test)/, extension: script, filters: 'g grep filter test-name-pattern', values: 'r R t j require reporter timeout jobs', repeats: 'rerun-each' },
  { name: 'cargo', start: /^cargo( \+\S+)? (test|t|nextest run)/, extension: /\.rs$/, values: 'p j F package features target manifest-path profile exclude bin example skip test-threads test', idle: 'no-run list',
    select: (filters, getValues) => ({ filters, targets: [...getValues('test').map((name) => `**/tests/${name}.rs`), ...getValues('p package').map((name) => `**/${name}/**`)] }) },
  { name: 'rspec', start: /^(rspec|rake (test|spec)|rails test)/, extension: /\.rb$/, filters: 'e n example name', values: 'f r I format require', idle: 'dry-run', select: selectNodes },
  { name: 'bats', start: /^bats/, extension: /\.bats$/, filters: 'f filter', idle: 'c count' },
  { name: 'other', start: /^(ctest|(mvnw?|gradlew?)( \S+)*? (test|verify|check)|(dotnet|swift|mix) test|phpunit)/, extension: /$^/, hasSingleDashes: true, filters: 'R Dtest tests filter', idle: 'N DskipTests list-tests', select: () => ({}) },
];

const splitNames = (...lists: (string | undefined)[]) => lists.join(' ').split(' ');

/** These filters take no value. */
const switches = new Set(['lf', 'last-failed']);

function parseArguments(runner: Runner, args: string[]) {
  const withValue = new Set(
    splitNames(runner.filters, runner.targets, runner.values, runner.repeats),
  );
  const options: { name: string; value: string }[] = [];
  const operands: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const arg = args[index] ?? '';
    const [, dashes, body = '', attached] = /^(--?)(\w[^=]*)(?:=(.*))?$/s.exec(arg) ?? [];
    if (!dashes) {
      // A number, or a file that is no source, is the value of an option that the table lacks.
      const isValue =
        /^(-*|[\d.]+[%a-z]{0,2}|true|false|auto|.*\.(xml|json|html|ini|toml|cfg|ya?ml|log|out))$/.test(
          arg,
        ) && !/^\.+$/.test(arg);
      const followsOption = runner.name === 'pytest' && /^--[\w-]+$/.test(args[index - 1] ?? '');
      if (!isValue && (!followsOption || /test|[./]/.test(arg))) operands.push(arg);
      continue;
    }
    // In a bundle such as `-xkfoo`, the first letter that takes a value takes the rest.
    const isBundle = dashes === '-' && !runner.hasSingleDashes;
    const names = isBundle ? body.split('') : [body];
    for (const [at, name] of names.entries()) {
      const takesValue = withValue.has(name) && !switches.has(name);
      const value = takesValue ? names.slice(at + 1).join('') || (attached ?? takeValue()) : name;
      options.push({ name, value });
      if (takesValue) break;
    }
    function takeValue(): string {
      return args[index + 1]?.startsWith('-') ? '' : (args[++index] ?? '');
    }
  }
  const getValues = (names = '') =>
    options.filter(({ name }) => splitNames(names).includes(name)).map(({ value }) => value);
  return { operands, getValues };
}

/** A filter such as `not slow` or `.` leaves nearly every test in the run. */
const selectsAll = (filter: string): boolean => /^\(?not |^!|^(\^?(\.\*?|Test))?$/.test(filter);

/** A test file can be run as a program, as in `python tests/test_a.py` or `node test/a.js`. */
function readDirectCall([program = '', ...args]: string[]): RunnerCall | undefined {
  const isPython = /^(python|pypy)[\d.]*$/.test(program);
  if (!isPython && !/^(node|tsx|ts-node)$/.test(program)) return undefined;
  const runner = { name: program, start: /^/, extension: isPython ? python : script };
  const values = isPython ? 'W X c' : `${nodeValues} e p eval print`;
  const { operands, getValues } = parseArguments({ ...runner, values }, args);
  const [file = '', ...names] = operands;
  if (!holdsTests(file) || getValues('c e p eval print check').length) return undefined;
  return {
    runner: program,
    extension: runner.extension,
    targets: [file],
    filters: isPython ? names : [],
    repeats: 1,
  };
}

/** Returns undefined for a command that is no runner, or that only lists, compiles or prints help. */
export function readRunnerCall(argv: string[]): RunnerCall | undefined {
  const text = argv.join(' ');
  for (const runner of runners) {
    const start = runner.start.exec(text)?.[0];
    if (start === undefined || /^\S/.test(text.slice(start.length))) continue;
    const args = argv.slice(start.split(' ').length);
    const end = runner.name === 'go' ? args.indexOf('-args') : -1;
    const { operands, getValues } = parseArguments(runner, end < 0 ? args : args.slice(0, end));
    if (getValues(`h help version ${runner.idle ?? ''}`).length) return undefined;
    const paths = [...operands, ...getValues(runner.targets)];
    const { targets = [], filters = [] } = runner.select?.(paths, getValues) ?? { targets: paths };
    const named = [...filters, ...getValues(runner.filters)].filter((each) => !selectsAll(each));
    const repeats = Number(getValues(runner.repeats).at(-1) ?? 1);
    // Go's idiom for compiling the tests without running one is `-run '^$'`.
    if (named.includes('^$') || repeats === 0) return undefined;
    return {
      runner: runner.name,
      extension: runner.extension,
      targets,
      filters: named,
      repeats: repeats || 1,
    };
  }
  return readDirectCall(argv);
}

/** Wrappers that only a reader of tests needs to see through. */
const testWrappers = [
  /^coverage3? run(?: (?:--(?:source|rcfile|include|omit|data-file) \S+|-(?!m )\S+))*(?: -m)? /,
  /^(?:c8|nyc|xvfb-run|cross-env|dotenv|rye run|(?:conda|mamba|micromamba|pixi) run)(?: (?:(?:-[rnxep]|--(?:reporter|name|include|exclude|lines|branches|functions|statements|require)) \S+|-\S+|\w+=\S*))* /,
  /^node(?: --?\S+)* (?=\S*node_modules\/)/,
];

export function removeTestWrapper(argv: string[]): string[] | undefined {
  if (argv[0] === 'node' && argv[1] === '--run') return ['npm', 'run', ...argv.slice(2)];
  // The spaces within a word must not count as its end.
  const text = argv.map((word) => word.replace(/\s/g, '_')).join(' ');
  const wrapper = testWrappers.map((pattern) => pattern.exec(text)?.[0]).find(Boolean);
  if (!wrapper) return undefined;
  const [program = '', ...args] = argv.slice(wrapper.split(' ').length - 1);
  if (program.endsWith('.py')) return ['python', program, ...args];
  return [program.replace(/^\S*node_modules\/.*?([^/]+?)(\.[cm]?js)?$/, '$1'), ...args];
}
