// Reads what a Python project says that it needs: in pyproject.toml, setup.cfg, setup.py,
// requirements files, tox, nox and CI.
import { posix } from 'node:path';
import type { Project } from '../../code/project.js';
import { runsJob } from '../../code/facts/jobs.js';
import {
  listStrings,
  parseIni,
  readTable,
  readToxSettings,
} from '../../code/test-runners/environments.js';
import { union } from '../../platform/collections.js';
import { asFields, asFieldsList, asString, type Fields } from '../../platform/json-lines.js';
import { splitCommands } from '../../trajectory/shell/parse.js';
import { asStrings } from '../../trajectory/tool-calls.js';
import { listCiJobs, readFile } from './language.js';

/** A named list of requirements. The name of a file is its path. */
export interface RequirementList {
  kind: 'extra' | 'group' | 'file';
  name: string;
  /** A line that is no plain requirement, such as `-e .`, is kept as it is. */
  lines: string[];
}

/** The normalised name of a requirement's package. It is empty for an option, a path or a URL. */
export const toPackageName = (requirement: string): string =>
  (/^\w[\w.-]*(?=\s*(\[[^\]]*\])?\s*([<>=!~;(]|$))/.exec(requirement)?.[0] ?? '')
    .toLowerCase()
    .replace(/[-_.]+/g, '-');

/** Linters, documentation, packaging, coverage, and plugins that shuffle or restyle a run. */
const toolsBesideTests =
  /^(.*(sphinx|mkdocs|flake8|lint|mypy|coverage|-stubs).*|types-.*|ruff|black|isort|pyright|basedpyright|ty|pyrefly|pyflakes|pycodestyle|pydocstyle|pep8.*|autopep8|yapf|bandit|safety|codespell|pre-commit.*|prek|furo|myst-parser|doc8|pdoc3?|towncrier|tox.*|nox.*|twine|build|pip|pip-(tools|audit)|uv|poetry|pdm|hatch|flit|virtualenv|check-manifest|bump.*|gha-update|codecov|coveralls|covdefaults|ipython|ipdb|jupyter.*|pytest-(cov|black|ruff|isort|checkdocs|enabler|perf|sugar|pretty|randomly|random-order|runner|watch|html|github-.*))$/;

export const servesTests = (requirement: string): boolean =>
  toPackageName(requirement) !== '' && !toolsBesideTests.test(toPackageName(requirement));

const splitLines = (text = ''): string[] =>
  text
    .replaceAll('\\\n', ' ')
    .split('\n')
    .map((line) => line.replace(/(^|\s)#.*/, '').trim())
    .filter(Boolean);

/** Puts the lines of the files that `-r` names in their place. */
function includeFiles(project: Project, lines: string[], folder = '.', depth = 0): string[] {
  return lines.flatMap((line) => {
    const [, name] = /^(?:-r|--requirement)[ =]*(?:\{\w+\}(?:\{\/\}|\/))?(\S+)/.exec(line) ?? [];
    if (!name) return line;
    const path = posix.join(folder, name);
    const inner = depth < 5 ? splitLines(readFile(project, path)) : [];
    return includeFiles(project, inner, posix.dirname(path), depth + 1);
  });
}

/** Poetry's ranges are not pip's, and its lock file has the versions anyway. */
const listPoetryNames = (table: unknown): string[] =>
  Object.keys(asFields(table)).filter((name) => name !== 'python');

/** setup.py is a program, so only the lists that it spells out are read. */
const listLiterals = (code: string, key: string) =>
  [
    ...code.matchAll(
      new RegExp(String.raw`${key}["']?\s*[:=]\s*\[((?:[^[\]]|\[[^\]]*\])*)\]`, 'g'),
    ),
  ].map(([, name = '', body = '']) => [name, listStrings(body.replace(/#.*/g, ''))] as const);

export function readPythonSettings(project: Project) {
  const toml = readTable(readFile(project, 'pyproject.toml'));
  const table = (path: string) =>
    path.split('.').reduce<Fields>((at, key) => asFields(at[key]), toml);
  const cfg = parseIni(readFile(project, 'setup.cfg'));
  const code = readFile(project, 'setup.py');
  const name = toPackageName(
    asString(table('project').name ?? table('tool.poetry').name) ??
      cfg.get('metadata')?.name ??
      /\bname\s*=\s*["']([^"']+)/.exec(code)?.[1] ??
      '',
  );

  const groups = table('dependency-groups');
  const expandGroup = (group: string, depth = 0): string[] => [
    ...asStrings(groups[group]),
    ...asFieldsList(depth < 5 ? groups[group] : []).flatMap((item) =>
      expandGroup(asString(item['include-group']) ?? '', depth + 1),
    ),
  ];
  const fromTable = (kind: RequirementList['kind'], fields: Fields, read = asStrings) =>
    Object.entries(fields).map(([name, value]) => ({ kind, name, lines: read(value) }));
  const environments = {
    ...table('tool.hatch.envs'),
    ...readTable(readFile(project, 'hatch.toml'), 'envs'),
  };
  const lists: RequirementList[] = [
    ...fromTable('extra', {
      ...table('project.optional-dependencies'),
      ...table('tool.poetry.extras'),
    }),
    ...fromTable('extra', cfg.get('options.extras_require') ?? {}, (text) =>
      splitLines(asString(text)),
    ),
    ...fromTable(
      'extra',
      Object.fromEntries(
        listLiterals(code.split('extras_require').slice(1).join(), String.raw`["'](\w+)`),
      ),
    ),
    ...Object.keys(groups).map((name) => ({
      kind: 'group' as const,
      name,
      lines: expandGroup(name),
    })),
    ...fromTable('group', table('tool.pdm.dev-dependencies')),
    ...fromTable('group', table('tool.poetry.group'), (group) =>
      listPoetryNames(asFields(group).dependencies),
    ),
    ...fromTable('group', environments, (env) =>
      asStrings(asFields(env).dependencies ?? asFields(env)['extra-dependencies']),
    ),
    ...fromTable('group', {
      dev: [
        ...listPoetryNames(table('tool.poetry')['dev-dependencies']),
        ...asStrings(table('tool.uv')['dev-dependencies']),
      ],
      test: [
        ...listLiterals(code, '(tests_require)').flatMap(([, lines]) => lines),
        ...splitLines(cfg.get('options')?.testsrequire),
      ],
    }),
    ...project.paths
      .filter((path) => /^((tests?|ci)\/)?[\w-]*requirements[\w-]*(\/[\w-]+)?\.txt$/.test(path))
      .map((path) => ({
        kind: 'file' as const,
        name: path,
        lines: includeFiles(project, [`-r ${path}`]),
      })),
  ];
  const runtime = [
    ...asStrings(table('project').dependencies),
    ...listPoetryNames(table('tool.poetry').dependencies),
    ...splitLines(cfg.get('options')?.installrequires),
    ...listLiterals(code, '(install_requires)').flatMap(([, lines]) => lines),
  ];
  return { name, runtime, lists: lists.filter(({ lines }) => lines.length), table };
}

export type PythonSettings = ReturnType<typeof readPythonSettings>;

/** Reads an install command's words, such as `-e .[test] -r dev.txt --group ci pytest`. */
function readInstall(words: string[], project: Project, { lists }: PythonSettings) {
  const named = (kind: string, names: string) =>
    lists.filter((list) => list.kind === kind && names.split(/\s*,\s*/).includes(list.name));
  return words.flatMap((word, at): RequirementList[] => {
    const before = words[at - 1] ?? '';
    if (/^--(group|with)$/.test(before)) return named('group', word);
    if (/^(--extras?|-E)$/.test(before)) return named('extra', word);
    if (/^\.\[/.test(word)) return named('extra', word.slice(2, -1));
    if (/^(-r|--requirement)$/.test(before))
      return [{ kind: 'file', name: word, lines: includeFiles(project, [`-r ${word}`]) }];
    const isValue =
      /^(-[cfip]|--(python|constraint|[\w-]*(url|binary|strategy|resolution|links)))$/.test(before);
    const isPackage = words[0] === 'pip' && at > 1 && !isValue && !/\.(whl|txt|gz)$/.test(word);
    return isPackage && toPackageName(word) ? [{ kind: 'group', name: '', lines: [word] }] : [];
  });
}

/** Lists what the tests need, from the first kind of source that says so. */
export function listTestRequirements(
  project: Project,
  settings: PythonSettings,
): RequirementList[] {
  const named = (pattern: RegExp) => settings.lists.filter(({ name }) => pattern.test(name));
  const tox = readToxSettings((path) => project.texts.get(path)).get('testenv') ?? {};
  // A line that holds only for some environments starts with their factors and a colon.
  const readTox = (key: string) =>
    splitLines(tox[key]).filter((line) => !/^[\w!,.{}-]+: /.test(line));
  const toOptions = (option: string, key: string) =>
    readTox(key).flatMap((names) => [option, names]);
  const fromTox: RequirementList[] = [
    { kind: 'group', name: '', lines: includeFiles(project, readTox('deps')) },
    ...readInstall(
      [...toOptions('--extra', 'extras'), ...toOptions('--group', 'dependencygroups')],
      project,
      settings,
    ),
  ];
  const fromNox = readFile(project, 'noxfile.py')
    .split(/^def /m)
    .filter((body) => /^(run_)?(unit|tests?)\w*\(/.test(body))
    .flatMap((body) => [...body.matchAll(/session\.install\(([^)]*)\)/g)])
    .map(([, call]) => ['pip', 'install', ...listStrings(call)]);
  const fromCi =
    listCiJobs(project).find((job) =>
      job.split('\n').some((line) => runsJob(project, line, 'tests')),
    ) ?? '';
  const installs = splitCommands(fromCi)
    .map(({ layers }) =>
      (layers.at(-1) ?? [])
        .join('\0')
        .replace(/^(uv\0)?pip3?\0/, 'pip\0')
        .split('\0'),
    )
    .filter((words) => /^(pip install|uv sync|(poetry|pdm) install)\b/.test(words.join(' ')));
  const sources = [
    [
      ...fromTox,
      ...named(/^(?!.*(doc|lint|typ|min|bench|integ))(.*[-_/])?(unit)?test(s|ing)?([-_/.].*)?$/),
    ],
    [...fromNox, ...installs].flatMap((words) => readInstall(words, project, settings)),
    named(/^(default|(.*[-_/])?dev(el(op(ment)?)?)?([-_.].*)?)$/),
  ];
  const chosen = sources.find((lists) => lists.some(({ lines }) => lines.some(servesTests))) ?? [];

  // A list may name the project's own extras, as in `name[yaml]`.
  const own = chosen
    .flatMap(({ lines }) => lines)
    .filter((line) => toPackageName(line) === settings.name || /^(-e )?\.\[/.test(line))
    .flatMap((line) => readInstall([`.${/\[.*?\]/.exec(line)?.[0] ?? ''}`], project, settings));
  return union(chosen, own);
}

/** The versions in a lock file of uv, Poetry or PDM. A package with several is left free. */
export function readLockedVersions(project: Project, ownName: string): string[] {
  const text = ['uv.lock', 'poetry.lock', 'pdm.lock']
    .map((path) => readFile(project, path))
    .find(Boolean);
  const pins = asFieldsList(readTable(text).package).map(
    ({ name, version }) => [toPackageName(asString(name) ?? ''), asString(version)] as const,
  );
  return pins
    .filter(
      ([name, version]) =>
        version && name !== ownName && pins.filter(([other]) => other === name).length === 1,
    )
    .map(([name, version = '']) => `${name}==${version}`);
}
