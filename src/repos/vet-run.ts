import { fail, pass, skip, warn, type Finding } from '../checks/check.js';
import type { Repo } from '../dataset/repo.js';
import { oracleTools, readTestReport, runWithTools } from '../episodes/oracle.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import { fileEntry } from '../platform/file-tree.js';
import { stage, under } from '../sandbox/delta.js';
import { BuildError, withSandbox, type Base } from '../sandbox/sandbox.js';
import type { Sandboxes } from '../sandbox/sandboxes.js';
import { bounds, describeFailure } from '../sandbox/scripts.js';

/** A broken Dockerfile or `setup` is the repository's failure. A missing program or image is not. */
export async function vetBuild(
  repo: Repo,
  sandboxes: Sandboxes,
): Promise<{ finding: Finding; base?: Base }> {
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
export async function vetTests(repo: Repo, sandboxes: Sandboxes): Promise<Finding> {
  const { test } = repo.spec;
  if (!test) return skip(`no command runs its tests; set \`test\` in ${repo.file}`);
  const { limits, signal, onStep } = sandboxes.options;
  onStep?.(`running the tests of ${repo.name}`);
  const fixtures = { setup: {}, plus: {}, minus: {}, data: [] };
  const untouched = { repo, path: `pairs/${repo.name}`, spec: {}, fixtures };
  const workspace = await sandboxes.workspace(untouched, 'plus');
  const script = `. "$PARANOIA_TOOLS/checks.sh"; watch_tests; set -e; ${test}`;
  const { result, report } = await withSandbox(workspace, signal, async (sandbox) => {
    await stage(sandbox, [...under('tools', oracleTools()), fileEntry('test.sh', script)]);
    return {
      result: await runWithTools(sandbox, 'test.sh', bounds(limits.script_seconds, limits)),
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
