import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { editYaml, type Edits } from '../dataset/documents.js';
import { bundled } from '../platform/locations.js';
import { makefileOf, tailorMake } from './makefile.js';
import { tailorNode } from './node-recipe.js';
import type { Project } from './project.js';
import { tailorPython } from './python-recipe.js';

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
