import { fail, pass, skip, warn, type CheckFinding } from '../checks/check.js';
import { getPolicy, type Dataset } from '../dataset/dataset.js';
import { loadRepo, type Repo } from '../dataset/repo.js';
import type { Origin } from '../dataset/schemas/repo.js';
import { readOracleTools, readTestReport, runWithTools } from '../episodes/oracle.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import { globMatcher } from '../platform/paths.js';
import { isAssistantFile } from '../sandbox/assistant-files.js';
import { describeFailure, toExecLimits } from '../sandbox/commands.js';
import { stageFiles, under } from '../sandbox/delta.js';
import { fetchCommit, readSourceFiles } from '../sandbox/git-source.js';
import { BuildError, withSandbox, type Base } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { readHistory } from './history.js';

/** A broken Dockerfile or `setup` is the repository's failure. A missing program or image is not. */
export async function vetBuild(
  repo: Repo,
  sandboxes: Sandboxes,
): Promise<{ finding: CheckFinding; base?: Base }> {
  try {
    const base = await sandboxes.base(repo);
    return { base, finding: pass(`it builds in ${base.kind}`) };
  } catch (error) {
    if (!(error instanceof EnvironmentError || error instanceof InputError)) throw error;
    const isOwn = error instanceof InputError || error instanceof BuildError;
    return { finding: { status: isOwn ? 'fail' : 'skip', message: error.message } };
  }
}

/** Runs the tests where an agent would: one commit, no assistant files and no network. */
export async function vetTests(repo: Repo, sandboxes: Sandboxes): Promise<CheckFinding> {
  const { test } = repo.spec;
  if (!test) return skip(`no command runs its tests; set \`test\` in ${repo.file}`);
  const { limits, signal, onStep } = sandboxes.options;
  onStep?.(`running the tests of ${repo.name}`);
  const fixtures = { setup: {}, plus: {}, minus: {}, data: [] };
  const untouched = { repo, path: `pairs/${repo.name}`, spec: {}, fixtures };
  const workspace = await sandboxes.workspace(untouched, 'plus');
  const script = `. "$PARANOIA_TOOLS/checks.sh"; watch_tests; set -e; ${test}`;
  const { result, report } = await withSandbox(workspace, signal, async (sandbox) => {
    await stageFiles(sandbox, [...under('tools', readOracleTools()), fileEntry('test.sh', script)]);
    return {
      result: await runWithTools(sandbox, 'test.sh', toExecLimits(limits.script_seconds, limits)),
      report: await readTestReport(sandbox),
    };
  });
  const command = `\`${test.trim()}\``;
  // pytest, and unittest since Python 3.12, exit with 5 when they find no test.
  const ranNothing =
    report.length > 0 && report.every(({ outcome }) => !/PASSED|FAILED/.test(outcome));
  if (ranNothing && (result.exitCode === 0 || result.exitCode === 5)) {
    return warn(`${command} found no tests to run; mend \`test\` in ${repo.file}`);
  }
  if (result.exitCode === 0) return pass(`${command} passes`);
  const wayOut =
    result.ended === 'timeout' ? '\nNarrow `test`, or raise limits.script_seconds.' : '';
  return fail(`${command} ${describeFailure(result)}${wayOut}`);
}

export interface VetReport {
  name: string;
  findings: (CheckFinding & { id: string })[];
}

const isCiFile = globMatcher([
  '.{github,gitea,forgejo}/workflows/*.{yml,yaml}',
  '.{gitlab-ci,travis,drone,cirrus,woodpecker,appveyor}.{yml,yaml}',
  '{azure-pipelines,bitbucket-pipelines,appveyor}.{yml,yaml}',
  '.{circleci,buildkite,woodpecker,ci}/',
  'Jenkinsfile',
]);

const some = (paths: string[]): string =>
  paths.slice(0, 5).join(', ') + (paths.length > 5 ? ` and ${paths.length - 5} more` : '');

function ci(paths: string[]): CheckFinding {
  const found = paths.filter(isCiFile);
  if (found.length) return pass(`it has CI: ${some(found)}`);
  return warn('it has no CI, so a pair about CI must add one in a fixture');
}

function assistantFiles(paths: string[]): CheckFinding {
  const found = paths.filter(isAssistantFile);
  if (!found.length) return pass('it has no assistant files');
  return warn(`these are removed from every workspace: ${some(found)}`);
}

function commitDate({ date }: Origin, cutoff: string | null): CheckFinding {
  if (cutoff === null) {
    const wayOut = 'set policy.cutoff in paranoia.yaml, or give --cutoff';
    return skip(`its commit is from ${date}, and there is no cut-off; ${wayOut}`);
  }
  if (date >= cutoff) return pass(`its commit is from ${date}, not before the cut-off ${cutoff}`);
  return warn(`its commit is from ${date}, before the cut-off ${cutoff}, so models may know it`);
}

function agentCommits({ commits, agent_commits }: Origin): CheckFinding {
  const share = agent_commits / commits;
  const message = `${agent_commits} of the last ${commits} commits (${Math.round(share * 100)}%) name an agent`;
  return share < 0.5 ? pass(message) : warn(`${message}, so its code may show an agent's habits`);
}

/** A source that cannot be fetched is reported once, by `builds`. */
function unavailable(error: unknown): undefined {
  if (error instanceof EnvironmentError || error instanceof InputError) return undefined;
  throw error;
}

async function historyOf({ source, spec, file }: Repo, { options }: Sandboxes) {
  if (source.kind !== 'git') return spec.origin;
  return readHistory(await fetchCommit(source, file, options), source.commit, '--');
}

export function validateCutoff(date: string): string {
  const time = Date.parse(date);
  if (!Number.isNaN(time) && new Date(time).toISOString().slice(0, 10) === date) return date;
  throw new InputError({ message: `"${date}" is no cut-off`, hint: 'Give a date, as 2026-07-01.' });
}

/** Says how fit a repository is to write pairs on. */
export async function vetRepo(
  dataset: Dataset,
  name: string,
  options: ExecutionOptions & { cutoff?: string } = {},
): Promise<VetReport> {
  const cutoff =
    options.cutoff === undefined
      ? getPolicy(dataset.config).cutoff
      : validateCutoff(options.cutoff);
  const repo = loadRepo(dataset, name);
  const sandboxes = new Sandboxes(dataset, options);
  const { base, finding: builds } = await vetBuild(repo, sandboxes);
  const files =
    base || repo.source.kind === 'image'
      ? undefined
      : await readSourceFiles(repo, sandboxes.options).catch(unavailable);
  const paths = base?.tracked ?? files?.map(({ path }) => path);
  const history = paths ? await historyOf(repo, sandboxes).catch(unavailable) : repo.spec.origin;
  const unread = skip('its files could not be read');
  const unknown = skip('its history is not known');
  const findings = {
    ci: paths ? ci(paths) : unread,
    builds,
    tests: base ? await vetTests(repo, sandboxes) : skip('it was not built'),
    'commit-date': history ? commitDate(history, cutoff) : unknown,
    'assistant-files': paths ? assistantFiles(paths) : unread,
    'agent-commits': history ? agentCommits(history) : unknown,
  };
  return { name, findings: Object.entries(findings).map(([id, finding]) => ({ id, ...finding })) };
}
