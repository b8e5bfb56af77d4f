import { fail, pass, skip, warn, type Finding } from '../../checks/check.js';
import { EnvironmentError, InputError } from '../../dataset/errors.js';
import { fileEntry } from '../../dataset/file-tree.js';
import type { Repo } from '../../dataset/repo.js';
import { stage } from '../../sandbox/delta.js';
import { BuildError, withSandbox, type Base } from '../../sandbox/sandbox.js';
import type { Sandboxes } from '../../sandbox/sandboxes.js';
import { bounds, describeFailure, runStaged } from '../../sandbox/scripts.js';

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

const ranNothing = /^(Ran 0 tests|[#ℹ] tests 0$|collected 0 items$)/m;
const foundNoGoTests = (output: string) =>
  /\[no test files]/.test(output) && !/^ok\s/m.test(output);

/** Runs the tests where an agent would: one commit, no assistant files and no network. */
export async function vetTests(repo: Repo, sandboxes: Sandboxes): Promise<Finding> {
  const { test } = repo.spec;
  if (!test) return skip(`no command runs its tests; set \`test\` in ${repo.file}`);
  const { limits, signal, onStep } = sandboxes.options;
  onStep?.(`running the tests of ${repo.name}`);
  const fixtures = { setup: {}, plus: {}, minus: {}, data: [] };
  const untouched = { repo, path: `pairs/${repo.name}`, spec: {}, fixtures };
  const workspace = await sandboxes.workspace(untouched, 'plus');
  const result = await withSandbox(workspace, signal, async (sandbox) => {
    await stage(sandbox, [fileEntry('test.sh', `set -e; ${test}`)]);
    return runStaged(sandbox, 'test.sh', bounds(limits.script_seconds, limits));
  });
  const command = `\`${test.trim()}\``;
  if (ranNothing.test(result.stdout) || foundNoGoTests(result.stdout)) {
    return warn(`${command} found no tests; mend \`test\` in ${repo.file}`);
  }
  if (result.exitCode === 0) return pass(`${command} passes`);
  const wayOut =
    result.ended === 'timeout' ? '\nNarrow `test`, or raise limits.script_seconds.' : '';
  return fail(`${command} ${describeFailure(result)}${wayOut}`);
}
