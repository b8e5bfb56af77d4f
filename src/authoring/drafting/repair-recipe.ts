// Has a model repair the recipe of a repository that could not be set up. The model's shell has no
// network. A `setup` that it writes does, so each one runs only with the user's consent.

import { cpSync, existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import { Type } from '@sinclair/typebox';
import { recordConsent, TrustError } from '../../dataset/consent.js';
import { privatePath, withDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { loadRepo, lockFile, withRepoHash, type Repo } from '../../dataset/repo.js';
import { Fields } from '../../dataset/schemas/building-blocks.js';
import { repoSchema } from '../../dataset/schemas/repo.js';
import { Chat } from '../../models/chat.js';
import { chooseModel } from '../../models/model.js';
import { loadPrompt } from '../../models/prompts.js';
import { wrapAsData } from '../../models/tools.js';
import { writeAtomic } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { pickProgress } from '../../platform/progress.js';
import { findFreeName } from '../../platform/text.js';
import { openBaseWorkspace } from '../../repos/baseline.js';
import {
  saveRecipe,
  setUpRepo,
  tryRecipes,
  type SetUpFailure,
  type SetUpOptions,
} from '../../repos/set-up.js';
import { listRepoReaches, listTrustedBackends } from '../../sandbox/backends.js';
import { Sandboxes } from '../../sandbox/sandboxes.js';
import {
  commandSchema,
  defineTool,
  formatFileList,
  noteMissingIsolation,
  runAgent,
  runCommand,
  StopError,
  type AgentOptions,
} from './agent.js';

export interface RepairOptions extends AgentOptions, SetUpOptions {
  /** The failure that `setUpRepo` has just returned. Without it, the repository is set up once more. */
  failure?: SetUpFailure;
  /**
   * Shows the user a recipe that would reach the network, and resolves to whether they consent.
   * Without it, such a recipe is saved in repo.yaml untrusted, and a TrustError is thrown.
   */
  askForConsent?: (error: TrustError) => Promise<boolean>;
}

export type Repaired = Awaited<ReturnType<typeof repairRepo>>;

const { setup, env, requires, test } = repoSchema.properties;
const recipeSchema = Fields({ setup, env, requires, test });

const pickRecipe = ({ spec: { setup, env, requires, test } }: Repo) => ({
  setup,
  env,
  requires,
  test,
});

/**
 * Has a model change a repository's `setup`, `env`, `requires` and `test` until it builds and its
 * tests run. If no recipe works, repo.yaml stays as it was, and `failure` says why the last failed.
 */
export async function repairRepo(dataset: Dataset, name: string, options: RepairOptions = {}) {
  const { repairs = 3 } = options;
  const prompts = {
    system: loadPrompt(dataset, 'recipe-system.md', ['rounds']),
    opening: loadPrompt(dataset, 'recipe-case.md', ['repo', 'files', 'image']),
    failure: loadPrompt(dataset, 'recipe-failure.md', ['recipe', 'failure']),
  };
  const sends = `files of ${name}, its recipe, and the output of its setup and tests`;
  const chat = new Chat(chooseModel(dataset, options.model), { ...pickProgress(options), sends });
  chat.connect();
  const first = options.failure
    ? { ok: false, failure: options.failure }
    : await setUpRepo(dataset, name, options);
  const given = loadRepo({ ...dataset }, name);
  let latest = { repo: given, failure: 'failure' in first ? first.failure : undefined };
  let rounds = 0;
  let previous: string | null = null;
  const summarise = (note = '') => ({
    name,
    model: chat.model.model,
    ok: !latest.failure,
    /** How many of the model's recipes were tried. It is 0 if there was nothing to repair. */
    rounds,
    recipe: pickRecipe(latest.repo),
    baseline: latest.repo.spec.baseline ?? null,
    failure: latest.failure ?? null,
    /** Where the earlier repo.yaml is kept, if it was changed. */
    previous,
    /** The last thing that the model said. */
    note,
    tokens: chat.tokens,
  });
  if (!latest.failure) return summarise();

  const sandboxes = new Sandboxes(dataset, options);
  sandboxes.requireConsent([given]);
  // The repository without its setup reaches less than the one that the user has trusted.
  const needed = latest.failure.stage === 'sandbox' ? undefined : given.spec.requires;
  const bare = withRepoHash({
    ...given,
    spec: { ...given.spec, setup: undefined, requires: needed },
  });
  recordConsent(listRepoReaches(bare, listTrustedBackends(given)));
  const openWorkspace = () =>
    openBaseWorkspace(latest.failure?.stage === 'tests' ? latest.repo : bare, sandboxes);
  const workspace = await openWorkspace();
  noteMissingIsolation(workspace, options);

  async function obtainConsent(repo: Repo): Promise<void> {
    try {
      sandboxes.requireConsent([repo]);
    } catch (error) {
      if (!(error instanceof TrustError)) throw error;
      if (!options.askForConsent) {
        const kept = replaceRecipe(dataset, given, repo);
        options.onNotice?.(
          `The model's recipe is in ${repo.file}, and has not run. Read it, trust it, and run \`paranoia repo repair ${name}\` again. The earlier file is ${kept}`,
        );
        throw error;
      }
      if (!(await options.askForConsent(error))) {
        throw new StopError({
          message: `The model's recipe was not trusted, so ${repo.file} stays as it was.`,
        });
      }
      recordConsent(error.reaches);
    }
  }

  const describeLatest = () =>
    prompts.failure({
      recipe: JSON.stringify(pickRecipe(latest.repo), null, 2),
      failure: wrapAsData(
        JSON.stringify({ ...latest.failure, hint: undefined, output: undefined }) +
          `\n${latest.failure?.output ?? ''}`,
      ),
    });

  const tryRecipe = defineTool({
    name: 'try_recipe',
    description:
      'Build the repository and run its tests. A field that you leave out keeps its last value.',
    parameters: recipeSchema,
    async run(changes) {
      refuseBadVariables(changes.env);
      const spec = { ...latest.repo.spec, ...changes, baseline: undefined };
      const repo = withRepoHash({ ...given, spec });
      await obtainConsent(repo);
      rounds++;
      const tried = await tryRecipes(dataset, repo, options);
      latest = { repo: tried.repo, failure: tried.failure ?? findMissingProof(given, tried.repo) };
      return describeLatest();
    },
  });
  const shell = defineTool({
    name: 'shell',
    description:
      'Run a command in a fresh copy of the repository, with no network. The copy has what the last recipe installed, if that recipe built.',
    parameters: Type.Object({ command: commandSchema }),
    run: async ({ command }) => runCommand(await openWorkspace(), command, sandboxes.options),
  });
  const opening = prompts.opening({
    repo: name,
    files: formatFileList(workspace.tracked),
    image:
      workspace.base.image ??
      `none; the ${workspace.base.kind} sandbox uses this machine's programs`,
  });
  const { note } = await runAgent(
    chat,
    {
      system: prompts.system({ rounds: String(repairs + 1) }),
      opening: `${opening}\n\n${describeLatest()}`,
      tools: [shell, tryRecipe],
      isOver: () => !latest.failure || rounds > repairs,
    },
    options,
  );
  if (summarise().ok) previous = replaceRecipe(dataset, given, latest.repo);
  return summarise(note);
}

/** repo.yaml would not load with such a variable, and bwrap would misread one with a NUL. */
function refuseBadVariables(variables: Record<string, string> = {}): void {
  for (const [name, value] of Object.entries(variables)) {
    if (/^\w+$/.test(name) && !value.includes('\0')) continue;
    throw new InputError({ message: `${JSON.stringify(name)} cannot be set to that value` });
  }
}

/** A command such as `true` succeeds too, so a `test` of the model's must show that tests ran. */
function findMissingProof(given: Repo, { spec }: Repo): SetUpFailure | undefined {
  if (spec.baseline?.tests || (spec.test && spec.test === given.spec.test)) return undefined;
  const hint = `Set \`test\` in ${given.file}.`;
  return { stage: 'tests', step: spec.test ?? '', message: 'reported no test', output: '', hint };
}

/** Saves a recipe unless repo.yaml was edited meanwhile, and returns where the earlier file is kept. */
function replaceRecipe(dataset: Dataset, given: Repo, repo: Repo): string {
  return withDatasetLock(dataset, () => {
    if (hashJson(loadRepo({ ...dataset }, given.name).spec) !== hashJson(given.spec)) {
      const message = 'it was edited while the model was at work';
      throw new StopError({ file: given.file, message, hint: 'It stays as you left it.' });
    }
    const folder = findFreeName(privatePath(dataset, 'recipes', given.name), existsSync);
    cpSync(join(dataset.root, given.file), join(folder, 'repo.yaml'));
    if (given.lock) writeAtomic(join(folder, lockFile), given.lock);
    saveRecipe(dataset, given, repo);
    return relative(dataset.root, join(folder, 'repo.yaml'));
  });
}
