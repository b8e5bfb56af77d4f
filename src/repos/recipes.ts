// A recipe is the Dockerfile and the repo.yaml fields for one language, from templates/repos/. This
// file detects which recipe a project needs. The files in recipes/ fit it to the project and repair it.

import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { createProject, type Project } from '../code/project.js';
import type { RepoSpec } from '../dataset/schemas/repo.js';
import { editYaml, type Edits } from '../dataset/yaml/write.js';
import { union } from '../platform/collections.js';
import { collectProblems } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { toText } from '../platform/text-file.js';
import { go } from './recipes/go.js';
import { readFile, type Language, type Locker, type Trouble } from './recipes/language.js';
import { node, npmLocker } from './recipes/node.js';
import { pipLocker, python } from './recipes/python.js';

export const recipeNames = ['python', 'go', 'node', 'none'] as const;
export type RecipeName = (typeof recipeNames)[number];

export interface Recipe {
  /** The recipe's part of repo.yaml, and the same as values. */
  text: string;
  fields: Pick<RepoSpec, 'requires' | 'setup' | 'env' | 'test'>;
  /** The versions to start from, where the project names them in a form that `setup` does not read. */
  lock?: string;
  /** Lists the recipes that may get past a trouble, with the likeliest first. */
  listRepairs(trouble: Trouble): { reason: string; recipe: Recipe }[];
}

const readTemplate = (name: string, file: string) =>
  readFileSync(bundled('templates/repos', name, file), 'utf8');

function createRecipe<Plan>(
  name: string,
  language: Language<Plan>,
  project: Project,
  plan = language.learn(project),
): Recipe {
  const { edits, lock } = language.write(plan, project);
  let text = editYaml(readTemplate(name, 'repo.yaml'), edits);
  if (findMakefile(project)) {
    const { requires } = parse(text) as { requires: string[] };
    text = editYaml(text, { requires: [...requires, 'make'] });
  }
  const listRepairs = ({ stage, output, isFatal }: Trouble) =>
    language.repairs.flatMap((repair) => {
      const matches = repair.sign ? [...output.matchAll(new RegExp(repair.sign, 'gm'))] : [];
      if ((repair.stage ?? stage) !== stage || !(repair.sign ? matches.length : isFatal)) return [];
      const found = union(matches.flatMap((match) => match.slice(1).filter(Boolean)));
      const changes = repair.change(plan, found, project);
      if (!changes) return [];
      const recipe = createRecipe(name, language, project, { ...plan, ...changes });
      return { reason: repair.reason, recipe };
    });
  return { text, fields: parse(text) as Recipe['fields'], lock, listRepairs };
}

const languages = [
  {
    name: 'python',
    manifest: /^(pyproject\.toml|setup\.(py|cfg)|requirements\.txt)$/,
    sourceFile: /\.py$/,
    fit: (project: Project) => createRecipe('python', python, project),
  },
  {
    name: 'go',
    manifest: /^([^/]+\/)?go\.mod$/,
    sourceFile: /\.go$/,
    fit: (project: Project) => createRecipe('go', go, project),
  },
  {
    name: 'node',
    manifest: /^package\.json$/,
    sourceFile: /\.[cm]?[jt]sx?$/,
    fit: (project: Project) => createRecipe('node', node, project),
  },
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

export function toProject(files: Entry[]): Project {
  const texts = files
    .filter(({ type, content }) => type === 'file' && !content.includes(0))
    .map(({ path, content }) => [path, toText(content).replaceAll('\r\n', '\n')] as const);
  return createProject(texts, { paths: files.map(({ path }) => path) });
}

/** Returns the recipe's fields of repo.yaml as YAML text, fitted to the project, and its Dockerfile. */
export function fitRecipe(name: RecipeName, files: Entry[]) {
  const project = toProject(files);
  const language = languages.find((each) => each.name === name);
  if (!language) return { fields: editYaml('', fitMake(project)) };
  return { fields: language.fit(project).text, dockerfile: readTemplate(name, 'Dockerfile') };
}

/** Finds the recipe that `fitRecipe` wrote into a repo.yaml. There is none once it has been edited. */
export const findWrittenRecipe = (project: Project, { setup, test, requires }: RepoSpec) =>
  languages
    .flatMap(({ fit }) => collectProblems([], () => fit(project)) ?? [])
    .find(
      ({ fields }) =>
        fields.setup === setup && fields.test === test && fields.requires?.[0] === requires?.[0],
    );

export const findLocker = ({ setup = '' }: RepoSpec): Locker | undefined =>
  [pipLocker, npmLocker].find((locker) => locker.setup.test(setup));

/** The names are in the order in which make tries them. */
const findMakefile = ({ texts }: Project): string | undefined =>
  ['GNUmakefile', 'makefile', 'Makefile'].find((name) => texts.has(name));

/** For a project that fits no recipe, its Makefile may still tell what it needs and how it is tested. */
function fitMake(project: Project): Edits {
  const makefile = findMakefile(project);
  if (!makefile) return {};
  const requires = ['make'];
  if (project.paths.some((path) => path.endsWith('.c'))) requires.push('cc');
  if (project.paths.some((path) => /\.(cc|cpp|cxx)$/.test(path))) requires.push('c++');
  const target = ['test', 'check', 'tests'].find((name) =>
    new RegExp(`^${name} *:(?!:?=)`, 'm').test(readFile(project, makefile)),
  );
  return target ? { requires, test: `make ${target}` } : { requires };
}
