// A recipe is the Dockerfile and the repo.yaml fields for one language, from templates/repos/. This
// file detects which recipe a project needs, and fits it to how the project installs and tests.

import { readFileSync } from 'node:fs';
import { Type, type Static } from '@sinclair/typebox';
import { parse } from 'yaml';
import { createProject } from '../code/project.js';
import type { RepoSpec } from '../dataset/schemas/repo.js';
import type { Locker, Trouble } from './recipes/language.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { editYaml, type Edits } from '../dataset/yaml/write.js';
import { errorMessage, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { toText } from '../platform/text-file.js';
import { shellQuote } from '../sandbox/commands.js';

export const recipeNames = ['python', 'go', 'node', 'none'] as const;
export type RecipeName = (typeof recipeNames)[number];

/** A project's files, in the form in which recipes look at them. */
interface Project {
  paths: string[];
  has: (path: string) => boolean;
  /** Returns "" for a file that is not there. */
  read: (path: string) => string;
}

/** `fit` returns the edits that fit the recipe's repo.yaml to a project. */
const languages = [
  {
    name: 'python',
    manifest: /^(pyproject\.toml|setup\.py|requirements\.txt)$/,
    sourceFile: /\.py$/,
    fit: fitPython,
  },
  { name: 'go', manifest: /^go\.mod$/, sourceFile: /\.go$/, fit: () => ({}) },
  { name: 'node', manifest: /^package\.json$/, sourceFile: /\.[cm]?[jt]sx?$/, fit: fitNode },
] as const;

/**
 * Of the languages that have a manifest, picks the one with the most files. With no manifest at all,
 * a language needs over a quarter of the files, and Go is out since it cannot build without one.
 */
export function detectRecipe(files: Entry[]): RecipeName {
  const count = (pattern: RegExp) => files.filter(({ path }) => pattern.test(path)).length;
  const withManifest = languages.filter(({ manifest }) => count(manifest));
  const candidates = withManifest.length
    ? withManifest
    : languages.filter(
        ({ name, sourceFile }) => name !== 'go' && count(sourceFile) * 4 > files.length,
      );
  return candidates.sort((a, b) => count(b.sourceFile) - count(a.sourceFile))[0]?.name ?? 'none';
}

/** Returns the recipe's fields of repo.yaml as YAML text, fitted to the project, and its Dockerfile. */
export function fitRecipe(name: RecipeName, files: Entry[]) {
  const contents = new Map(files.map(({ path, content }) => [path, content]));
  const project: Project = {
    paths: [...contents.keys()],
    has: (path) => contents.has(path),
    read: (path) => toText(contents.get(path) ?? Buffer.alloc(0)),
  };
  const language = languages.find((each) => each.name === name);
  if (!language) return { fields: editYaml('', fitMake(project)) };

  const readTemplate = (file: string) =>
    readFileSync(bundled('templates/repos', name, file), 'utf8');
  let fields = editYaml(readTemplate('repo.yaml'), language.fit(project));
  if (findMakefile(project)) {
    const { requires } = parse(fields) as { requires: string[] };
    fields = editYaml(fields, { requires: [...requires, 'make'] });
  }
  return { fields, dockerfile: readTemplate('Dockerfile') };
}

/** The names are in the order in which make tries them. */
const findMakefile = ({ has }: Project): string | undefined =>
  ['GNUmakefile', 'makefile', 'Makefile'].find(has);

/** For a project that fits no recipe, its Makefile may still tell what it needs and how it is tested. */
function fitMake(project: Project): Edits {
  const makefile = findMakefile(project);
  if (!makefile) return {};
  const requires = ['make'];
  if (project.paths.some((path) => path.endsWith('.c'))) requires.push('cc');
  if (project.paths.some((path) => /\.(cc|cpp|cxx)$/.test(path))) requires.push('c++');
  const target = ['test', 'check', 'tests'].find((name) =>
    new RegExp(`^${name} *:(?!:?=)`, 'm').test(project.read(makefile)),
  );
  return target ? { requires, test: `make ${target}` } : { requires };
}

const stringMap = Type.Optional(Type.Record(Type.String(), Type.String()));
const packageJsonSchema = Type.Object({
  scripts: stringMap,
  dependencies: stringMap,
  devDependencies: stringMap,
  optionalDependencies: stringMap,
  workspaces: Type.Optional(Type.Unknown()),
});

function parsePackageJson(text: string) {
  const file = 'package.json';
  const hint = 'Mend it, or use `--recipe none`.';
  let value: unknown;
  try {
    value = JSON.parse(text || '{}');
  } catch (error) {
    throw new InputError({ file, message: `not valid JSON: ${errorMessage(error)}`, hint });
  }
  const [problem] = findSchemaProblems(packageJsonSchema, value);
  if (problem) throw new InputError({ file, message: problem.message, hint });
  return value as Static<typeof packageJsonSchema>;
}

const nodeInstallers = [
  { lockFile: 'package-lock.json', command: 'npm ci' },
  { lockFile: 'npm-shrinkwrap.json', command: 'npm ci' },
  { lockFile: 'pnpm-lock.yaml', command: 'npx --yes pnpm install --frozen-lockfile' },
  { lockFile: 'yarn.lock', command: 'npx --yes yarn install --frozen-lockfile' },
];

function fitNode({ has, read }: Project): Edits {
  const manifest = parsePackageJson(read('package.json'));
  const { scripts = {}, dependencies, devDependencies, optionalDependencies } = manifest;
  const test = scripts.test?.includes('no test specified') ? undefined : scripts.test?.trim();
  const packages = Object.keys({ ...dependencies, ...devDependencies, ...optionalDependencies });
  if (!manifest.workspaces && !packages.length) {
    // With nothing to install, the test script is run directly, so that npm is not required.
    return test && !/\b(np[mx]|yarn|pnpm)\b/.test(test) ? { test } : {};
  }
  const installer = nodeInstallers.find(({ lockFile }) => has(lockFile));
  const install = installer?.command ?? 'npm install --no-package-lock';
  return {
    requires: ['node', 'npm'],
    setup: scripts.build ? `${install}\nnpm run build\n` : install,
    'env.PATH': '$WORKSPACE/node_modules/.bin:$PATH',
    'env.npm_config_update_notifier': 'false',
    ...(test ? { test: 'npm test' } : {}),
  };
}

const requirementsFile = /^(?:(?:dev|test)[-_])?requirements(?:[-_/](?:base|dev|tests?))?\.txt$/;
const pythonTestFile = /(^|\/)(test[^/]*|[^/]*_test)\.py$/;

/** Signs in a Python project's settings that it cannot run straight from its folder. */
const signsOfInstalling = [
  /^dependencies\s*=\s*\[(?:\s|#.*\n)*["']/m,
  /^dynamic\s*=[^\]]*["']dependencies/m,
  /^\[tool\.poetry\.dependencies\]\s*(?:python\s*=.*\s+)?(?!python\b)\w/m,
  /install_requires\s*=(?!\s*\[\s*\])/,
  /ext[_-]modules|setuptools[_-]scm|hatch-vcs|maturin/,
];

/** The key under which a table of pyproject.toml lists what the tests need. */
function findTestingKey(toml: string, table: string): string | undefined {
  const [body = ''] = toml.split(`[${table}]`)[1]?.split(/^\[/m) ?? [];
  return ['test', 'tests', 'testing', 'dev'].find((key) =>
    new RegExp(`^${key} *=`, 'm').test(body),
  );
}

/** Even an editable install downloads a build backend, so a project is installed only if it must be. */
function fitPython({ paths, has, read }: Project): Edits {
  const toml = read('pyproject.toml');
  const settings = [toml, read('setup.py'), read('setup.cfg')].join('\n');
  const requirements = paths.filter(
    (path) => requirementsFile.test(path) && /^ *[^#\s]/m.test(read(path)),
  );
  const tests = paths.filter((path) => pythonTestFile.test(path));
  const usesPytest =
    paths.some((path) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(path)) ||
    /\bpytest\b/.test([settings, ...requirements.map(read)].join('\n')) ||
    tests.some((path) => /^(import pytest|from pytest|def test_|class Test\w*:)/m.test(read(path)));
  const extra = findTestingKey(toml, 'project.optional-dependencies');
  const group = findTestingKey(toml, 'dependency-groups');
  const needsInstalling =
    extra !== undefined || signsOfInstalling.some((sign) => sign.test(settings));

  const pipArguments = requirements.map((path) => `-r ${path}`);
  if (needsInstalling) pipArguments.push(`-e ${shellQuote(extra ? `.[${extra}]` : '.')}`);
  if (group) pipArguments.push(`--group ${group}`);
  if (usesPytest) pipArguments.push('pytest');

  const edits: Edits = {};
  if (pipArguments.length) {
    const upgrade = group ? "python -m pip install 'pip>=25.1'\n" : '';
    edits.setup = `python3 -m venv "$HOME/venv"\n${upgrade}python -m pip install ${pipArguments.join(' ')}\n`;
  }
  if (!needsInstalling) {
    const usesSrc = paths.some((path) => /^src\/.*\.py$/.test(path));
    edits['env.PYTHONPATH'] = usesSrc ? '$WORKSPACE/src:$WORKSPACE' : '$WORKSPACE';
  }
  // By itself unittest looks only in packages, so it has to be told of a plain folder of tests.
  const plainFolder = ['tests', 'test'].find(
    (name) => !has(`${name}/__init__.py`) && tests.some((path) => path.startsWith(`${name}/`)),
  );
  if (usesPytest) edits.test = 'python -m pytest';
  else if (plainFolder) edits.test = `python -m unittest discover -s ${plainFolder}`;
  return edits;
}

export interface Recipe {
  fields: Pick<RepoSpec, 'requires' | 'setup' | 'env' | 'test'>;
  lock?: string;
  listRepairs(trouble: Trouble): { reason: string; recipe: Recipe }[];
}
export const toProject = (files: Entry[]) =>
  createProject(files.map(({ path, content }) => [path, toText(content)]));
export const findWrittenRecipe: (project: unknown, spec: RepoSpec) => Recipe | undefined = () =>
  undefined;
export const findLocker: (spec: RepoSpec) => Locker | undefined = () => undefined;
