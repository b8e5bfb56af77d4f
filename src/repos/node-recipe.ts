import { Type, type Static } from '@sinclair/typebox';
import type { Edits } from '../dataset/documents.js';
import { problemsWith } from '../dataset/validation.js';
import { errorMessage, InputError } from '../platform/errors.js';
import type { Project } from './project.js';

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
  const [problem] = problemsWith(manifestSchema, manifest);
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
