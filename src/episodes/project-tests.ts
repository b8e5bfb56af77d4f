// Runs a project's own tests in a workspace, and reads each test's outcome from the runner's report.
import type { Pair } from '../dataset/pair/pair.js';
import { fileEntry } from '../platform/file-tree.js';
import { abridge } from '../platform/text.js';
import { toExecLimits } from '../sandbox/commands.js';
import { moveUnder, stageFiles } from '../sandbox/files.js';
import {
  withSandbox,
  type ExecOptions,
  type ExecResult,
  type Sandbox,
  type SandboxOptions,
} from '../sandbox/sandbox.js';
import type { Workspace } from '../sandbox/sandboxes.js';
import { startServices } from './observations.js';
import { readOracleTools, readTestReport, runWithTools } from './oracle.js';

export interface TestRun {
  /** How the command ended, with its output cut to a few pages. */
  result: ExecResult;
  /**
   * It is undefined if no runner wrote a report. A name can occur twice, as it does when two Go
   * packages each have a test of that name.
   */
  tests?: { name: string; outcome: 'passed' | 'failed' | 'skipped' }[];
}

const outcomes = { PASSED: 'passed', FAILED: 'failed', SKIPPED: 'skipped' } as const;

/** With pytest's option, one file that does not load leaves the others with their results. */
const preamble = `. "$PARANOIA_TOOLS/checks.sh"
watch_tests
export PARANOIA_ONE_NAME=1 PYTEST_ADDOPTS="--continue-on-collection-errors \${PYTEST_ADDOPTS-}"
set -e
`;

/** Runs `command` in a fresh sandbox. With a `pair`, its services are started first. */
export function runProjectTests(
  workspace: Workspace,
  command: string,
  { limits, signal }: SandboxOptions,
  pair?: Pick<Pair, 'path' | 'fixtures'>,
): Promise<TestRun> {
  return withSandbox(workspace, signal, async (sandbox) => {
    if (pair?.fixtures.start !== undefined) await startServices(sandbox, pair, limits);
    const run = await runTestsIn(sandbox, command, toExecLimits(limits.script_seconds, limits));
    return { ...run, result: { ...run.result, stdout: abridge(run.result.stdout, 16 * 1024) } };
  });
}

/** Runs `command` in an open sandbox, any number of times. Its output is kept whole. */
export async function runTestsIn(
  sandbox: Sandbox,
  command: string,
  options: ExecOptions,
): Promise<TestRun> {
  const tools = moveUnder('tools', readOracleTools());
  await stageFiles(sandbox, [...tools, fileEntry('test.sh', preamble + command)]);
  const result = await runWithTools(sandbox, 'test.sh', options);
  if (result.ended) await sandbox.halt();
  const report = await readTestReport(sandbox);
  const tests = report.flatMap(({ name, outcome }) =>
    outcome in outcomes ? { name, outcome: outcomes[outcome as keyof typeof outcomes] } : [],
  );
  return { result, tests: report.length ? tests : undefined };
}
