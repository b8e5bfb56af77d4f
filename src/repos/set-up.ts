// Sets up a repository: builds it, runs its tests, and repairs its recipe by what a failure printed.
// The recipe that did best goes into repo.yaml, with the lock and the baseline of that build.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../code/project.js';
import { listDeclaredTests } from '../code/test-suite.js';
import { isTrusted, recordConsent } from '../dataset/consent.js';
import type { Dataset } from '../dataset/dataset.js';
import { isTest } from '../dataset/path-kinds.js';
import {
  isPublishedRelease,
  loadRepo,
  lockFile,
  withRepoHash,
  type Repo,
} from '../dataset/repo.js';
import type { Baseline } from '../dataset/schemas/repo.js';
import { writeAtomic } from '../platform/atomic.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import { abridge, indent, tail } from '../platform/text.js';
import { listRepoReaches, listTrustedBackends } from '../sandbox/backends.js';
import { cutoffMessages, runInternalScript } from '../sandbox/commands.js';
import { readSourceFiles } from '../sandbox/git-source.js';
import { listAnySetupReaches } from '../sandbox/reaches.js';
import { SetupError, withSandbox, type ExecResult } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { editRepoFile } from './add.js';
import { listTestsWith, measureBaseline, runBaseTests, type TimedTestRun } from './baseline.js';
import { findLocker, findWrittenRecipe, toProject, type Recipe } from './recipes.js';

/** Why a repository is not set up, in the form that a person or an agent needs to repair it. */
export interface SetUpFailure {
  /** `sandbox` means that no recipe could be tried, for want of a program, an image or the source. */
  stage: 'sandbox' | 'setup' | 'tests';
  /** The command that failed. It is empty if none ran. */
  step: string;
  message: string;
  /** What the command printed, cut to a few pages. */
  output: string;
  /** The way out. */
  hint: string;
}

export type SetUpEvent = { name: string; attempt: number } & (
  | { type: 'building' }
  | { type: 'testing'; command: string }
  | { type: 'retrying'; reason: string; failure?: SetUpFailure }
);

export interface SetUpOptions extends ExecutionOptions {
  onEvent?: (event: SetUpEvent) => void;
}

export type SetUpResult = { name: string; attempts: number } & (
  { ok: true; test?: string; baseline?: Baseline } | { ok: false; failure: SetUpFailure }
);

/** What became of one recipe. `repo` has the lock of its build. */
interface Attempt {
  repo: Repo;
  run?: TimedTestRun;
  failure?: SetUpFailure;
}

const maxAttempts = 7;

const noTests: SetUpFailure = {
  stage: 'tests',
  step: '',
  message: 'the source ships no tests',
  output: '',
  hint: 'Published releases often leave them out. Add the project from its git repository instead.',
};

/**
 * Builds a repository, locks what was installed, and records its baseline. A recipe that `addRepo`
 * wrote is repaired until it works, whereas one that was edited is tried as it is.
 */
export async function setUpRepo(
  dataset: Dataset,
  name: string,
  options: SetUpOptions = {},
): Promise<SetUpResult> {
  const given = loadRepo({ ...dataset }, name);
  const { repo, failure, attempts } = await tryRecipes(dataset, given, options);
  saveRecipe(dataset, given, repo);
  if (failure?.step) failure.hint += ` A model can try with \`paranoia repo repair ${name}\`.`;
  if (failure) return { name, attempts, ok: false, failure };
  return { name, attempts, ok: true, test: repo.spec.test, baseline: repo.spec.baseline };
}

/** Puts a failure into words: the step, the end of its output, and the way out. */
export const describeSetUpFailure = ({ step, message, output, hint }: SetUpFailure): string =>
  [step ? `\`${step}\` ${message}` : message, indent(tail(output, 20)), hint]
    .filter(Boolean)
    .join('\n');

/** Writes the lock, and only those fields that differ, so that the rest of repo.yaml stays as it is. */
export function saveRecipe(dataset: Dataset, before: Repo, { name, spec, lock }: Repo): void {
  const keys = (['requires', 'setup', 'env', 'test', 'baseline'] as const).filter(
    (key) => JSON.stringify(spec[key]) !== JSON.stringify(before.spec[key]),
  );
  const path = join(dataset.root, 'pairs', name, lockFile);
  if (lock) writeAtomic(path, lock);
  else rmSync(path, { force: true });
  editRepoFile(dataset, name, Object.fromEntries(keys.map((key) => [key, spec[key]])));
}

/** Returns the repository with the recipe that got furthest, and writes nothing to the dataset. */
export async function tryRecipes(dataset: Dataset, given: Repo, options: SetUpOptions) {
  const sandboxes = new Sandboxes(dataset, options);
  sandboxes.requireConsent([given]);
  // Each repair comes with Paranoia, so it is trusted as far as the given recipe is, and no further.
  const backends = listTrustedBackends(given);
  const trust = (repo: Repo) => recordConsent(listRepoReaches(repo, backends));
  const mayRunSetup = listAnySetupReaches(given).every(isTrusted);
  sandboxes.options.downloads = {};
  const { name } = given;
  let attempts = 1;
  let best: Attempt | undefined;
  try {
    const project = toProject(await readSourceFiles(given, sandboxes.options));
    const written = findWrittenRecipe(project, given.spec);
    if (written && isPublishedRelease(given) && !project.paths.some(isTest))
      return { repo: given, failure: noTests, attempts: 0 };
    const tried = new Set<string>();
    // A build that was handed over to its lock is found again only with that lock.
    const locks = new Map<string, string | undefined>();
    for (let recipe = written; ; attempts++) {
      tried.add(identify(recipe));
      const event = { name, attempt: attempts };
      options.onEvent?.({ ...event, type: 'building' });
      const repo = applyRecipe(given, written, recipe);
      const known = withRepoHash({ ...repo, lock: locks.get(repo.hash) ?? repo.lock });
      const attempt = await build(known, sandboxes, trust);
      locks.set(repo.hash, attempt.repo.lock);
      const { test } = repo.spec;
      if (!attempt.failure && test) {
        options.onEvent?.({ ...event, type: 'testing', command: test });
        attempt.run = await runBaseTests(attempt.repo, sandboxes, test, { useCache: false });
        attempt.failure = findTestFailure(attempt.repo, attempt.run, project);
      }
      if (!best || rank(attempt) > rank(best)) best = attempt;

      const { failure, run } = attempt;
      if ((!failure && !run?.result.exitCode) || attempts === maxAttempts) break;
      const output = failure?.output ?? run?.result.stdout ?? '';
      const repair = recipe
        ?.listRepairs({
          stage: failure?.stage === 'setup' ? 'setup' : 'tests',
          output,
          isFatal: !!failure,
        })
        .filter((each) => mayRunSetup || !each.recipe.fields.setup)
        .find((each) => !tried.has(identify(each.recipe)));
      if (!repair) break;
      options.onEvent?.({ ...event, type: 'retrying', reason: repair.reason, failure });
      recipe = repair.recipe;
    }
  } catch (error) {
    if (!(error instanceof EnvironmentError || error instanceof InputError)) throw error;
    const failure = { step: '', message: error.message, output: '', hint: '' };
    best ??= { repo: given, failure: { stage: 'sandbox', ...failure } };
  }

  const { repo, run, failure } = best;
  if (failure?.stage === 'sandbox') return { repo, failure, attempts };
  const baseline = run && !failure ? await measureBaseline(repo, sandboxes, run) : undefined;
  // A recipe that is still to be repaired must be free to install other versions.
  const lock = failure ? given.lock : repo.lock;
  const result = withRepoHash({ ...repo, lock, spec: { ...repo.spec, baseline } });
  trust(result);
  return { repo: result, failure, attempts };
}

const identify = (recipe?: Recipe): string => JSON.stringify([recipe?.fields, recipe?.lock]);

/** Variables that the `written` recipe did not set are the user's, and stay. */
function applyRecipe(given: Repo, written?: Recipe, recipe?: Recipe): Repo {
  if (!written || !recipe) return given;
  const own = Object.entries(given.spec.env ?? {}).filter(
    ([name, value]) => written.fields.env?.[name] !== value,
  );
  const { setup, test } = recipe.fields;
  const env = own.length ? { ...recipe.fields.env, ...Object.fromEntries(own) } : recipe.fields.env;
  const spec = { ...given.spec, setup, env, test };
  return withRepoHash({ ...given, spec, lock: given.lock ?? recipe.lock });
}

/** Orders attempts by how far they got, then by how many tests passed, then by their exit status. */
function rank({ run, failure }: Attempt): number {
  if (!run) return failure ? 0 : 1;
  const passed = listTestsWith(run, 'passed').length;
  return (failure ? 1 : 1e9) + 2 * passed + Number(run.result.exitCode === 0);
}

const describeEnd = ({ ended, exitCode }: ExecResult): string =>
  ended ? cutoffMessages[ended] : `exited with status ${exitCode ?? 'unknown'}`;

async function build(
  repo: Repo,
  sandboxes: Sandboxes,
  trust: (repo: Repo) => void,
): Promise<Attempt> {
  trust(repo);
  try {
    const base = await sandboxes.base(repo);
    const locker = findLocker(repo.spec);
    if (!locker) return { repo };
    const listing = await withSandbox(base, sandboxes.options.signal, (sandbox) =>
      runInternalScript(sandbox, locker.command),
    );
    const locked = withRepoHash({ ...repo, lock: locker.clean(listing) });
    trust(locked);
    await base.handOver?.(locked);
    return { repo: locked };
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    const { step, result } = error;
    const hint = result.ended
      ? 'Raise limits.setup_seconds in paranoia.yaml.'
      : `Mend \`setup\` in ${repo.file}, or add system packages to its Dockerfile. Then run \`paranoia repo set-up ${repo.name}\`.`;
    const output = abridge(result.stdout, 16 * 1024);
    const message = describeEnd(result);
    return { repo, failure: { stage: 'setup', step: step || 'setup', message, output, hint } };
  }
}

/** A few failing tests go into the baseline. Only a suite that says too little is a failure. */
function findTestFailure(
  repo: Repo,
  run: TimedTestRun,
  project: Project,
): SetUpFailure | undefined {
  const { result, tests } = run;
  const again = `Then run \`paranoia repo set-up ${repo.name}\`.`;
  const fail = (
    message: string,
    hint = `Mend \`test\` or \`setup\` in ${repo.file}. ${again}`,
  ) => ({
    stage: 'tests' as const,
    step: repo.spec.test ?? '',
    message,
    output: result.stdout,
    hint,
  });
  if (result.ended)
    return fail(
      describeEnd(result),
      `Narrow \`test\` in ${repo.file}, or raise limits.script_seconds. ${again}`,
    );
  const count = (wanted: string) => tests?.filter(({ outcome }) => outcome === wanted).length ?? 0;
  const [passed, failed] = [count('passed'), count('failed')];
  if (result.exitCode === 0 && (passed || !tests)) return undefined;

  const declared = [...project.texts].flatMap(([path, text]) => listDeclaredTests(path, text));
  if (!passed && !failed && repo.source.kind !== 'image' && !project.paths.some(isTest))
    return noTests;
  if (!passed && !failed) return fail(`ran no tests, and ${describeEnd(result)}`);
  if (failed >= passed) return fail(`failed ${failed} of ${passed + failed} tests`);
  if (passed * 2 < declared.length)
    return fail(
      `${describeEnd(result)} after ${passed + failed} of about ${declared.length} tests`,
    );
  return undefined;
}
