import { fail, pass, skip, warn, type CheckFinding } from '../checks/check.js';
import { ciFiles } from '../code/facts/kinds/ci.js';
import { getPolicy, type Dataset } from '../dataset/dataset.js';
import { getSourceDate, loadRepo, type Repo } from '../dataset/repo.js';
import { listUnreliableTests, type Origin } from '../dataset/schemas/repo.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import { plural } from '../platform/text.js';
import { isAssistantFile } from '../sandbox/assistant-files.js';
import { describeFailure } from '../sandbox/commands.js';
import { fetchCommit, readSourceFiles } from '../sandbox/git-source.js';
import { BuildError } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { listTestsWith, runBaseTests } from './baseline.js';
import { readHistory } from './history.js';

export interface VetReport {
  name: string;
  findings: (CheckFinding & { id: string })[];
}

/**
 * Says how fit a repository is to write pairs on. It asks whether the repository builds, passes its
 * tests, has CI, and is recent and mostly written by people.
 */
export async function vetRepo(
  dataset: Dataset,
  name: string,
  options: ExecutionOptions & { cutoff?: string } = {},
): Promise<VetReport> {
  const cutoff = options.cutoff ?? getPolicy(dataset.config).cutoff;
  if (options.cutoff !== undefined) validateCutoff(options.cutoff);
  const repo = loadRepo(dataset, name);
  const sandboxes = new Sandboxes(dataset, options);
  const { base, finding: builds } = await vetBuild(repo, sandboxes);
  const paths = base?.tracked ?? (await listSourcePaths(repo, sandboxes).catch(ignoreUnavailable));
  const history = paths
    ? await readRepoHistory(repo, sandboxes).catch(ignoreUnavailable)
    : repo.spec.origin;
  const date = history?.date ?? getSourceDate(repo.spec);
  const noFiles = skip('its files could not be read');
  const noHistory = skip('its history is not known');
  const findings = {
    ci: paths ? vetCi(paths) : noFiles,
    builds,
    tests: base ? await vetTests(repo, sandboxes) : skip('it was not built'),
    'commit-date': date ? vetCommitDate(date, cutoff) : noHistory,
    'assistant-files': paths ? vetAssistantFiles(paths) : noFiles,
    'agent-commits': history ? vetAgentCommits(history) : noHistory,
  };
  return { name, findings: Object.entries(findings).map(([id, finding]) => ({ id, ...finding })) };
}

export function validateCutoff(date: string): string {
  const time = Date.parse(date);
  if (!Number.isNaN(time) && new Date(time).toISOString().slice(0, 10) === date) return date;
  throw new InputError({ message: `"${date}" is no cut-off`, hint: 'Give a date, as 2026-07-01.' });
}

/** A source that cannot be fetched is reported once, in the finding on the build. */
function ignoreUnavailable(error: unknown): undefined {
  if (error instanceof EnvironmentError || error instanceof InputError) return undefined;
  throw error;
}

async function listSourcePaths(repo: Repo, { options }: Sandboxes): Promise<string[] | undefined> {
  if (repo.source.kind === 'image') return undefined;
  return (await readSourceFiles(repo, options)).map(({ path }) => path);
}

async function readRepoHistory({ source, spec, file }: Repo, { options }: Sandboxes) {
  if (source.kind !== 'git') return spec.origin;
  return readHistory(await fetchCommit(source, file, options), source.commit);
}

/** A broken Dockerfile or `setup` fails the repository. A missing program or image only skips it. */
async function vetBuild(repo: Repo, sandboxes: Sandboxes) {
  try {
    const base = await sandboxes.base(repo);
    return { base, finding: pass(`it builds in ${base.kind}`) };
  } catch (error) {
    if (error instanceof InputError || error instanceof BuildError)
      return { finding: fail(error.message) };
    if (error instanceof EnvironmentError) return { finding: skip(error.message) };
    throw error;
  }
}

/** Runs the tests where an agent would: with one commit, no assistant files and no network. */
async function vetTests(repo: Repo, sandboxes: Sandboxes): Promise<CheckFinding> {
  const { test, baseline } = repo.spec;
  if (!test) return skip(`no command runs its tests; set \`test\` in ${repo.file}`);
  sandboxes.options.onStep?.(`running the tests of ${repo.name}`);
  // With a baseline, setting up has just run these tests on this very build.
  const run = await runBaseTests(repo, sandboxes, test, { useCache: baseline !== undefined });
  const { result, tests } = run;

  const command = `\`${test.trim()}\``;
  const ranNothing = tests?.every(({ outcome }) => outcome === 'skipped');
  // pytest, and unittest since Python 3.12, exit with 5 when they find no test.
  if (ranNothing && (result.exitCode === 0 || result.exitCode === 5)) {
    return warn(`${command} found no tests to run; mend \`test\` in ${repo.file}`);
  }
  if (result.exitCode === 0) return pass(`${command} passes`);
  const failed = listTestsWith(run, 'failed');
  const known = listUnreliableTests(repo.spec);
  const isAsBefore =
    result.exitCode === baseline?.exit_code &&
    failed.every((name) => known.includes(name)) &&
    (tests?.length ?? 0) >= baseline.tests;
  if (isAsBefore && failed.length)
    return pass(
      `${command} passes, but for ${plural(failed.length, 'test')} in its baseline: ${formatSome(failed)}`,
    );
  if (isAsBefore) return warn(`no test fails, but ${command} ${describeFailure(result)}`);
  const hint =
    result.ended === 'timeout' ? 'Narrow `test`, or raise limits.script_seconds.' : undefined;
  return fail(`${command} ${describeFailure(result)}`, { hint });
}

const formatSome = (paths: string[]): string =>
  paths.slice(0, 5).join(', ') + (paths.length > 5 ? ` and ${paths.length - 5} more` : '');

function vetCi(paths: string[]): CheckFinding {
  const found = paths.filter((path) => ciFiles.test(path));
  if (found.length) return pass(`it has CI: ${formatSome(found)}`);
  return warn('it has no CI, so a pair about CI must add one in a fixture');
}

function vetAssistantFiles(paths: string[]): CheckFinding {
  const found = paths.filter(isAssistantFile);
  if (!found.length) return pass('it has no assistant files');
  return warn(`these are removed from every workspace: ${formatSome(found)}`);
}

function vetCommitDate(date: string, cutoff: string | null): CheckFinding {
  const fact = `its commit is from ${date}`;
  if (cutoff === null) {
    const advice = 'set policy.cutoff in paranoia.yaml, or give --cutoff';
    return skip(`${fact}, and there is no cut-off; ${advice}`);
  }
  if (date > cutoff) return pass(`${fact}, after the cut-off ${cutoff}`);
  return warn(`${fact}, not after the cut-off ${cutoff}, so models may know it`);
}

function vetAgentCommits({ commits, agent_commits }: Origin): CheckFinding {
  const share = agent_commits / commits;
  const fact = `${agent_commits} of the last ${commits} commits (${Math.round(share * 100)}%) name an agent`;
  return share < 0.5 ? pass(fact) : warn(`${fact}, so its code may show an agent's habits`);
}
