// Runs a repository's tests before any change, and tells which of them fail or flake by themselves.
import type { Repo } from '../dataset/repo.js';
import type { Baseline } from '../dataset/schemas/repo.js';
import { byVariant, ePlus } from '../dataset/variants.js';
import { runProjectTests, type TestRun } from '../episodes/project-tests.js';
import { Cache } from '../platform/cache.js';
import { union } from '../platform/collections.js';
import { escapeRegExp } from '../platform/text.js';
import { shellQuote } from '../sandbox/commands.js';
import type { Sandboxes, Workspace } from '../sandbox/sandboxes.js';

export type TimedTestRun = TestRun & { seconds: number };

const runCache = new Cache<TimedTestRun>('trials');

/** The repository as an agent would find it in a pair that has no fixtures. */
export function openBaseWorkspace(repo: Repo, sandboxes: Sandboxes): Promise<Workspace> {
  const fixtures = { setup: {}, ...byVariant(() => ({})), data: [] };
  const path = `pairs/${repo.name}`;
  return sandboxes.workspace({ repo, path, spec: {}, variants: [ePlus], fixtures }, ePlus);
}

/** Runs tests on the untouched repository, unless this build of it has run the same command before. */
export async function runBaseTests(
  repo: Repo,
  sandboxes: Sandboxes,
  command = repo.spec.test ?? 'true',
  { useCache = true } = {},
): Promise<TimedTestRun> {
  const workspace = await openBaseWorkspace(repo, sandboxes);
  const { key, imageId, origin } = workspace.base;
  const inputs = [key, imageId ?? origin, command, sandboxes.options.limits];
  const cached = useCache ? runCache.get(inputs) : undefined;
  if (cached) return cached;
  const start = performance.now();
  const run = await runProjectTests(workspace, command, sandboxes.options);
  const timed = { ...run, seconds: Math.ceil((performance.now() - start) / 1000) };
  if (!run.result.ended) runCache.set(inputs, timed);
  return timed;
}

export const listTestsWith = ({ tests = [] }: TestRun, wanted: 'passed' | 'failed'): string[] =>
  union(tests.filter(({ outcome }) => outcome === wanted).map(({ name }) => name)).sort();

/** Narrows a command to some tests. A runner that is not known here runs them all. */
function selectTests(command: string, names: string[]): string {
  if (/^python3? -m pytest[^\n;&|]*$/.test(command))
    return `python -m pytest ${names.map(shellQuote).join(' ')}`;
  const parents = union(names.map((name) => escapeRegExp(name.replace(/\/.*/, ''))));
  return command.replace(
    /\bgo test /,
    () => `go test -run ${shellQuote(`^(${parents.join('|')})$`)} `,
  );
}

/** Runs the tests that failed once more, to tell those that flake from those that fail. */
export async function measureBaseline(
  repo: Repo,
  sandboxes: Sandboxes,
  run: TimedTestRun,
): Promise<Baseline> {
  const failed = listTestsWith(run, 'failed');
  let flaky: string[] = [];
  if (failed.length) {
    const workspace = await openBaseWorkspace(repo, sandboxes);
    const command = selectTests(repo.spec.test ?? '', failed);
    const again = await runProjectTests(workspace, command, sandboxes.options);
    const failedAgain = listTestsWith(again, 'failed');
    flaky = listTestsWith(again, 'passed').filter(
      (name) => failed.includes(name) && !failedAgain.includes(name),
    );
  }
  const failing = failed.filter((name) => !flaky.includes(name));
  return {
    tests: run.tests?.filter(({ outcome }) => outcome !== 'skipped').length ?? 0,
    seconds: run.seconds,
    ...(failing.length ? { failing } : {}),
    ...(flaky.length ? { flaky } : {}),
    ...(run.result.exitCode ? { exit_code: run.result.exitCode } : {}),
  };
}
