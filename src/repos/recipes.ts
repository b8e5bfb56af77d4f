import { readFileSync } from 'node:fs';
import { Type, type Static } from '@sinclair/typebox';
import { parse } from 'yaml';
import { findSchemaProblems } from '../dataset/validation.js';
import { editYaml, type Edits } from '../dataset/yaml/write.js';
import { errorMessage, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { toText } from '../platform/text-file.js';
import { shellQuote } from '../sandbox/commands.js';

/** A project's files, as a recipe looks at them. */
export interface Project {
  paths: string[];
  has: (path: string) => boolean;
  /** Empty for a file that is not there. */
  text: (path: string) => string;
}

export function projectOf(files: Entry[]): Project {
  const contents = new Map(files.map(({ path, content }) => [path, content]));
  return {
    paths: [...contents.keys()],
    has: (path) => contents.has(path),
    text: (path) => toText(contents.get(path) ?? Buffer.alloc(0)),
  };
}

const compilers = [
  ['cc', /\.c$/],
  ['c++', /\.(cc|cpp|cxx)$/],
] as const;

/** The one that make would read. */
export const makefileOf = ({ has }: Project): string | undefined =>
  ['GNUmakefile', 'makefile', 'Makefile'].find(has);

/** What a Makefile says of a project that no recipe fits. */
export function tailorMake(project: Project): Edits {
  const makefile = makefileOf(project);
  if (!makefile) return {};
  const used = compilers.filter(([, code]) => project.paths.some((path) => code.test(path)));
  const target = ['test', 'check', 'tests'].find((name) =>
    new RegExp(`^${name} *:(?!:?=)`, 'm').test(project.text(makefile)),
  );
  return {
    requires: ['make', ...used.map(([program]) => program)],
    ...(target && { test: `make ${target}` }),
  };
}

const Names = Type.Optional(Type.Record(Type.String(), Type.String()));
const manifestSchema = Type.Object({
  scripts: Names,
  dependencies: Names,
  devDependencies: Names,
  optionalDependencies: Names,
  workspaces: Type.Optional(Type.Unknown()),
});

function readManifest(text: string): Static<typeof manifestSchema> {
  const refuse = (message: string) =>
    new InputError({ file: 'package.json', message, hint: 'Mend it, or use `--recipe none`.' });
  let manifest: unknown;
  try {
    manifest = JSON.parse(text || '{}');
  } catch (error) {
    throw refuse(`not valid JSON: ${errorMessage(error)}`);
  }
  const [problem] = findSchemaProblems(manifestSchema, manifest);
  if (problem) throw refuse(problem.message);
  return manifest as Static<typeof manifestSchema>;
}

const installers = [
  ['package-lock.json', 'npm ci'],
  ['npm-shrinkwrap.json', 'npm ci'],
  ['pnpm-lock.yaml', 'npx --yes pnpm install --frozen-lockfile'],
  ['yarn.lock', 'npx --yes yarn install --frozen-lockfile'],
] as const;

/** A project with no dependencies runs its test script itself, and so needs no npm. */
export function tailorNode({ has, text }: Project): Edits {
  const { scripts = {}, workspaces, ...lists } = readManifest(text('package.json'));
  const test = scripts.test?.includes('no test specified') ? undefined : scripts.test?.trim();
  const packages = {
    ...lists.dependencies,
    ...lists.devDependencies,
    ...lists.optionalDependencies,
  };
  if (!workspaces && !Object.keys(packages).length) {
    return test && !/\b(np[mx]|yarn|pnpm)\b/.test(test) ? { test } : {};
  }
  const install = installers.find(([lock]) => has(lock))?.[1] ?? 'npm install --no-package-lock';
  return {
    requires: ['node', 'npm'],
    setup: scripts.build ? `${install}\nnpm run build\n` : install,
    'env.PATH': '$WORKSPACE/node_modules/.bin:$PATH',
    'env.npm_config_update_notifier': 'false',
    ...(test ? { test: 'npm test' } : {}),
  };
}

const requirementsFile = /^(?:(?:dev|test)[-_])?requirements(?:[-_/](?:base|dev|tests?))?\.txt$/;
const testFile = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;

/** Signs that the project cannot run straight from its folder. */
const needsInstalling = [
  /^dependencies\s*=\s*\[(?:\s|#.*\n)*["']/m,
  /^dynamic\s*=[^\]]*["']dependencies/m,
  /^\[tool\.poetry\.dependencies\]\s*(?:python\s*=.*\s+)?(?!python\b)\w/m,
  /install_requires\s*=(?!\s*\[\s*\])/,
  /ext[_-]modules|setuptools[_-]scm|hatch-vcs|maturin/,
];

/** The name under which a TOML table lists what the tests need. */
function testingKey(toml: string, table: string): string | undefined {
  const [body = ''] = toml.split(`[${table}]`)[1]?.split(/^\[/m) ?? [];
  return ['test', 'tests', 'testing', 'dev'].find((key) =>
    new RegExp(`^${key} *=`, 'm').test(body),
  );
}

/** Even an editable install downloads a build backend, so a project that needs none gets none. */
export function tailorPython({ paths, has, text }: Project): Edits {
  const toml = text('pyproject.toml');
  const settings = [toml, text('setup.py'), text('setup.cfg')].join('\n');
  const lists = paths.filter(
    (path) => requirementsFile.test(path) && /^ *[^#\s]/m.test(text(path)),
  );
  const tests = paths.filter((path) => testFile.test(path));
  const usesPytest =
    paths.some((path) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(path)) ||
    /\bpytest\b/.test([settings, ...lists.map(text)].join('\n')) ||
    tests.some((path) => /^(import pytest|from pytest|def test_|class Test\w*:)/m.test(text(path)));
  const extra = testingKey(toml, 'project.optional-dependencies');
  const group = testingKey(toml, 'dependency-groups');
  const installs = extra !== undefined || needsInstalling.some((sign) => sign.test(settings));
  const wanted = [
    ...lists.map((path) => `-r ${path}`),
    ...(installs ? [`-e ${shellQuote(extra ? `.[${extra}]` : '.')}`] : []),
    ...(group ? [`--group ${group}`] : []),
    ...(usesPytest ? ['pytest'] : []),
  ];

  const edits: Edits = {};
  if (wanted.length) {
    const upgrade = group ? "python -m pip install 'pip>=25.1'\n" : '';
    edits.setup = `python3 -m venv "$HOME/venv"\n${upgrade}python -m pip install ${wanted.join(' ')}\n`;
  }
  if (!installs) {
    const inSrc = paths.some((path) => /^src\/.*\.py$/.test(path));
    edits['env.PYTHONPATH'] = inSrc ? '$WORKSPACE/src:$WORKSPACE' : '$WORKSPACE';
  }
  // From the top, unittest looks only in packages.
  const plainFolder = ['tests', 'test'].find(
    (name) => !has(`${name}/__init__.py`) && tests.some((path) => path.startsWith(`${name}/`)),
  );
  if (usesPytest) edits.test = 'python -m pytest';
  else if (plainFolder) edits.test = `python -m unittest discover -s ${plainFolder}`;
  return edits;
}

export const recipeNames = ['python', 'go', 'node', 'none'] as const;
export type RecipeName = (typeof recipeNames)[number];
type Language = Exclude<RecipeName, 'none'>;

interface Signs {
  name: Language;
  manifest: RegExp;
  code: RegExp;
}

const languages: Signs[] = [
  { name: 'python', manifest: /^(pyproject\.toml|setup\.py|requirements\.txt)$/, code: /\.py$/ },
  { name: 'go', manifest: /^go\.mod$/, code: /\.go$/ },
  { name: 'node', manifest: /^package\.json$/, code: /\.[cm]?[jt]sx?$/ },
];

const tailors: Partial<Record<Language, (project: Project) => Edits>> = {
  python: tailorPython,
  node: tailorNode,
};

/** Of the languages with a manifest, the one with most files. Go alone cannot do without one. */
export function detectRecipe({ paths }: Project): RecipeName {
  const count = (pattern: RegExp) => paths.filter((path) => pattern.test(path)).length;
  const declared = languages.filter(({ manifest }) => count(manifest));
  const candidates = declared.length
    ? declared
    : languages.filter(({ name, code }) => name !== 'go' && count(code) * 4 > paths.length);
  return candidates.sort((a, b) => count(b.code) - count(a.code))[0]?.name ?? 'none';
}

const template = (name: Language, file: string): string =>
  readFileSync(bundled('templates/repos', name, file), 'utf8');

/** A recipe's part of repo.yaml, fitted to the project, and its Dockerfile. */
export function fitRecipe(
  name: RecipeName,
  project: Project,
): { fields: string; dockerfile?: string } {
  if (name === 'none') return { fields: editYaml('', tailorMake(project)) };
  const fields = editYaml(template(name, 'repo.yaml'), tailors[name]?.(project) ?? {});
  const { requires } = parse(fields) as { requires: string[] };
  return {
    fields: makefileOf(project) ? editYaml(fields, { requires: [...requires, 'make'] }) : fields,
    dockerfile: template(name, 'Dockerfile'),
  };
}
