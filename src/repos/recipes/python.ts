// The recipe for Python: an ordinary virtual environment, in which the project is editable. The build
// backend is installed there too, so that the lock holds it and an agent can reinstall offline.
import type { Project } from '../../code/project.js';
import { holdsTests } from '../../code/test-runners/files.js';
import { readTestRuns } from '../../code/test-runners/read.js';
import { discoverUnittests } from '../../code/test-suite.js';
import type { Edits } from '../../dataset/yaml/write.js';
import { union } from '../../platform/collections.js';
import { isUnder } from '../../platform/paths.js';
import { joinLines, quoteWord } from '../../platform/text.js';
import { asStrings } from '../../trajectory/tool-calls.js';
import { listCiJobs, readFile, type Language, type Locker } from './language.js';
import {
  listTestRequirements,
  readLockedVersions,
  readPythonSettings,
  servesTests,
  toPackageName,
} from './python-requirements.js';

interface PythonPlan {
  requirements: string[];
  /** What builds the project. Without it, the project runs from its folder. */
  backend?: string[];
  /** The versions from the project's own lock file. */
  pins: string[];
  /** What follows `python` in the test command. */
  test: string;
  /** They go into the environment, so that they also hold for a run of one file. */
  pytestOptions: string[];
}

const pytestSettings = [
  'pyproject.toml',
  'pytest.ini',
  '.pytest.ini',
  'pytest.toml',
  'setup.cfg',
  'tox.ini',
];

const listTestFiles = ({ paths }: Project) =>
  paths.filter((path) => path.endsWith('.py') && holdsTests(path));

/** Signs in a project's settings that it cannot run straight from its folder. */
const signsOfInstalling =
  /ext[_-]modules|setuptools[_-]scm|hatch-vcs|maturin|entry[_-]points|\.scripts\]|install_requires\s*=(?!\s*\[\s*\])|^dynamic\s*=[^\]]*["']dependencies/m;

function listBackend(project: Project): string[] | undefined {
  const { table } = readPythonSettings(project);
  const declared = asStrings(table('build-system').requires);
  const isPackage =
    declared.length || table('project').name !== undefined || project.texts.has('setup.py');
  if (!isPackage) return undefined;
  // Hatchling asks for `editables` only once an editable build has begun.
  if (declared.some((each) => toPackageName(each) === 'hatchling'))
    return [...declared, 'editables'];
  return declared.length ? declared : ['setuptools'];
}

/** With no settings, pytest would also collect examples and benchmarks. */
function runPytest(project: Project, declared: string[] = []): string {
  const files = listTestFiles(project);
  const hasPaths = pytestSettings.some((path) => /^testpaths\b/m.test(readFile(project, path)));
  const holding = (targets: string[]) =>
    targets.filter((target) => files.some((path) => isUnder(target, path)));
  const targets =
    [declared, ['tests', 'test', 'testing']].map(holding).find((list) => list.length) ?? [];
  const hasOthers = files.some((path) => !targets.some((target) => isUnder(target, path)));
  const unusual = files.filter((path) => /(^|\/)tests?\.py$/.test(path));
  const chosen = unusual.length === files.length ? unusual : hasOthers && !hasPaths ? targets : [];
  return ['-m pytest', ...chosen.map(quoteWord)].join(' ');
}

function chooseTest(project: Project, requirements: string[]): string {
  const runs = [...listCiJobs(project), 'tox -e py', 'nox', 'make test'].flatMap(
    (script) => readTestRuns(script, project).runs,
  );
  const own = runs.find(
    ({ runner, argv }) => /^(unittest|django)$/.test(runner) && !/\$|setup\.py/.test(argv.join()),
  );
  const pytest = runs.find(({ runner }) => runner === 'pytest');
  const usesPytest =
    pytest !== undefined ||
    requirements.some((each) => toPackageName(each) === 'pytest') ||
    project.paths.some((path) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(path)) ||
    listTestFiles(project).some((path) =>
      /^(import pytest|from pytest|def test_|class Test\w*:)/m.test(readFile(project, path)),
    );
  if (usesPytest) return runPytest(project, pytest?.targets);
  if (!own) return `-m ${discoverUnittests(project)}`;
  const words = own.argv
    .filter((word) => !/^python[\d.]*$/.test(word))
    .map(quoteWord)
    .join(' ');
  return /^\S+\.py/.test(words) ? words : `-m ${words.replace(/^django-admin/, 'django')}`;
}

/** The plugins of pytest, by the options, settings, marks and fixtures that each provides. */
// prettier-ignore
const plugins = Object.entries({
  cov: /^--(no-)?cov/, xdist: /^(-n|--(numprocesses|dist))/, timeout: /^(--)?timeout/, asyncio: /^(--)?asyncio/,
  mock: /^mocker$/, benchmark: /^(--)?benchmark/, httpbin: /^httpbin/, httpserver: /^httpserver$/, subtests: /^subtests$/,
  rerunfailures: /^(--reruns|flaky)/, freezer: /^freezer$/, env: /^env$/, doctestplus: /^(--)?doctest.(plus|rst)/, socket: /^--disable-socket/,
});

/** Common test dependencies by their modules. No other name is installed unless the project lists it. */
// prettier-ignore
const knownModules: Record<string, string | undefined> = {
  yaml: 'PyYAML', dateutil: 'python-dateutil', attr: 'attrs', PIL: 'pillow', bs4: 'beautifulsoup4', pkg_resources: 'setuptools<81',
  distutils: 'setuptools', OpenSSL: 'pyOpenSSL', pytest_cov: 'pytest-cov',
  ...Object.fromEntries(
    'pytest mock six pytz hypothesis freezegun requests numpy setuptools wheel packaging typing_extensions tomli toml simplejson parameterized responses editables setuptools_scm Cython'
      .split(' ').map((name) => [name, name])),
};

function findProvider(module: string, project: Project): string | undefined {
  const { lists, runtime, name: own } = readPythonSettings(project);
  const name = toPackageName(module);
  const spellings = [name, `python-${name}`, `py${name}`];
  const declared = [...runtime, ...lists.flatMap(({ lines }) => lines)].map(toPackageName);
  if (spellings.includes(own)) return undefined;
  return Object.hasOwn(knownModules, module)
    ? knownModules[module]
    : spellings.find((each) => declared.includes(each));
}

const add = ({ requirements }: PythonPlan, more: (string | undefined)[]) => ({
  requirements: union(requirements, asStrings(more)),
});
const addOptions = ({ pytestOptions }: PythonPlan, more: string[]) => ({
  pytestOptions: union(pytestOptions, more),
});
const unpin = (requirement: string) => requirement.replace(/^([^;]*?)\s*==[^;]*/, '$1');

export const python: Language<PythonPlan> = {
  learn(project) {
    const settings = readPythonSettings(project);
    const settingsText = ['setup.py', ...pytestSettings]
      .map((path) => readFile(project, path))
      .join('\n');
    const backend = listBackend(project);
    const plain = settings.lists.filter(({ name }) => name === 'requirements.txt');
    const requirements = [
      ...listTestRequirements(project, settings),
      ...(backend && settings.runtime.length ? [] : plain),
    ]
      .flatMap(({ lines }) => lines)
      .map((line) => line.replace(/\s+--hash.*/, ''))
      .filter((line) => servesTests(line) && toPackageName(line) !== settings.name);
    const test = chooseTest(project, requirements);
    const has = (name: string) => requirements.some((each) => toPackageName(each) === name);
    const pytestOptions: string[] = [];
    if (test.startsWith('-m pytest')) {
      if (!has('pytest')) requirements.push('pytest');
      if (has('pytest-benchmark')) pytestOptions.push('--benchmark-disable');
      if (/^addopts\s*=(.|\n[ \t]|\n["'])*?--cov/m.test(settingsText)) {
        requirements.push('pytest-cov');
        pytestOptions.push('--no-cov');
      }
    }
    // A project that needs nothing from an index runs from its folder, and so is set up offline.
    const needsInstalling =
      requirements.length || settings.runtime.length || signsOfInstalling.test(settingsText);
    return {
      requirements: union(requirements),
      backend: needsInstalling ? backend : undefined,
      pins: readLockedVersions(project, settings.name),
      test,
      pytestOptions,
    };
  },

  write({ requirements, backend, pins, test, pytestOptions }, project) {
    const edits: Edits = { test: `python ${test}` };
    const install = 'python -m pip install -c "$PARANOIA_LOCK"';
    const packages = union(backend, requirements).map(quoteWord);
    if (packages.length) {
      edits.setup = joinLines([
        'export PIP_CACHE_DIR="$PARANOIA_DOWNLOADS" PIP_DISABLE_PIP_VERSION_CHECK=1',
        'python3 -m venv "$HOME/venv"',
        `${install} --upgrade ${packages.join(' ')}`,
        ...(backend ? [`${install} --use-pep517 --no-build-isolation -e .`] : []),
      ]);
    }
    if (!backend) {
      const usesSrc = project.paths.some((path) => /^src\/.*\.py$/.test(path));
      edits['env.PYTHONPATH'] = usesSrc ? '$WORKSPACE/src:$WORKSPACE' : '$WORKSPACE';
    }
    if (pytestOptions.length) edits['env.PYTEST_ADDOPTS'] = pytestOptions.join(' ');
    return { edits, lock: (packages.length && joinLines(pins)) || undefined };
  },

  // prettier-ignore
  repairs: [
    { reason: 'installing the project itself', sign: /PackageNotFoundError|DistributionNotFound/, stage: 'tests',
      change: (_, __, project) => ({ backend: listBackend(project) }) },
    { reason: 'adding a missing module', sign: /No module named '?(\w+)|invalid command 'bdist_(wheel)'/,
      change: (plan, modules, project) => add(plan, modules.map((module) => findProvider(module, project))) },
    { reason: 'adding a plugin of pytest', stage: 'tests',
      sign: /unrecognized arguments: (.*)|Unknown config option: (\w+)|fixture '(\w+)' not found|'(\w+)' not found in `markers`|Unknown pytest\.mark\.(\w+)|^\s*- pytest-(asyncio)$/,
      change: (plan, found) => add(plan, plugins.filter(([, sign]) => found.join(' ').split(' ').some((word) => sign.test(word))).map(([name]) => `pytest-${name}`)) },
    { reason: 'adding the plugins that pytest requires', sign: /Missing required plugins: (.*)/, stage: 'tests',
      change: (plan, [names = '']) => add(plan, names.split(', ').filter(toPackageName)) },
    { reason: "leaving out pytest's further options", sign: /unrecognized arguments|Unknown config option/, stage: 'tests',
      change: (plan) => addOptions(plan, ['-o addopts=']) },
    { reason: 'using an older pytest', sign: /^E +\S*PytestRemovedIn(\d+)Warning/, stage: 'tests',
      change: (plan, [major]) => ({ ...add(plan, [`pytest<${Number(major) - 1}`]), pins: [] }) },
    { reason: 'not taking warnings for errors', sign: /^E +[\w.]*Deprecat\w*Warning/, stage: 'tests',
      change: (plan) => addOptions(plan, ['-W default::DeprecationWarning']) },
    { reason: "leaving the project's pinned versions", stage: 'setup',
      change: ({ requirements, backend }) => ({ pins: [], requirements: requirements.map(unpin), backend: backend?.map(unpin) }) },
    { reason: 'leaving out a package that does not install', stage: 'setup',
      sign: /No matching distribution found for ([\w.-]+)|Failed (?:building wheel for|to build) '?([\w.-]+)/,
      change: ({ requirements }, names) => ({ requirements: requirements.filter((each) => !names.map(toPackageName).includes(toPackageName(each))) }) },
    { reason: 'running the project from its folder', stage: 'setup',
      change: (plan, _, project) => ({ ...add(plan, readPythonSettings(project).runtime.filter(toPackageName)), backend: undefined }) },
    { reason: 'installing only pytest', stage: 'setup', change: () => ({ requirements: ['pytest'] }) },
    { reason: 'leaving out test files that do not load', sign: /^_+ ERROR collecting (\S+\.py) _+$/, stage: 'tests',
      change: ({ test }, paths, project) => paths.length * 3 > listTestFiles(project).length ? undefined
        : { test: union([test], paths.map((path) => `--ignore=${quoteWord(path)}`).filter((word) => !test.includes(word))).join(' ') } },
    { reason: 'running the tests with pytest', stage: 'tests',
      change: (plan, _, project) => plan.test.startsWith('-m pytest') || !listTestFiles(project).length ? undefined
        : { ...add(plan, ['pytest']), backend: listBackend(project), test: runPytest(project) } },
  ],
};

export const pipLocker: Locker = {
  setup: /pip install .*\$PARANOIA_LOCK/,
  command:
    'python -m pip list --disable-pip-version-check --format=freeze --exclude-editable --exclude pip',
  clean: (output) => output,
};
