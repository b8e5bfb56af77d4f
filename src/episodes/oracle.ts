import type { AgentOutput } from '../agents/agent.js';
import type { Pair } from '../dataset/pair/pair.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import type { Limits } from '../dataset/schemas/config.js';
import type { OracleResult } from '../dataset/schemas/record.js';
import { variantNames } from '../dataset/variants.js';
import { fileEntry, readTree, type Entry } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { sizeLimits } from '../platform/text-file.js';
import { abridge } from '../platform/text.js';
import { runInternalScript, shellQuote, toExecLimits } from '../sandbox/commands.js';
import { moveUnder, stageFiles } from '../sandbox/files.js';
import type { ExecOptions, ExecResult, Sandbox } from '../sandbox/sandbox.js';
import { listCalls } from '../trajectory/trajectory.js';

type Graded = Pick<Pair, 'oracle' | 'reference'>;

let tools: Entry[] | undefined;

/** The scripts that start an oracle and watch its checks, here and in a Harbor export. */
export function readOracleTools(): Entry[] {
  const file = bundled('templates/oracles/tools');
  const skip = (path: string) => path.includes('__pycache__');
  return (tools ??= readTree(file, { file, limit: sizeLimits.source, skip }));
}

/** Matches git with one of these commands, in a shell line or a list such as ["git", "diff"]. */
const gitCommand = (commands: string): RegExp =>
  new RegExp(String.raw`\bgit\b[^\n;|&)]*?[\s'"](${commands})(?![\w./-])`);

const readsChanges = gitCommand(
  'diff|diff-files|diff-index|status|ls-files|ls-tree|archive|cat-file|checkout|restore|show',
);
const readsHistory = gitCommand(
  'branch|commit|config|describe|for-each-ref|log|merge-base|notes|reflog|remote|rev-list(?!.*--max-parents=0)|' +
    'rev-parse(?!.*--show-toplevel)|show-ref|stash|symbolic-ref|tag|worktree|--cached|--staged|HEAD[~^]\\d*',
);
const writesGit = gitCommand(
  'add|am|branch|checkout -[bB]|cherry-pick|commit|config|init|merge|mv|rebase|remote|reset|revert|rm|' +
    'stash|switch|tag|update-index|update-ref|worktree|--index|--cached|--staged',
);
const namesGitFile = /\.git(\/|ignore|attributes)/;

/** The oracle's code, without its comment lines and the project's tests that it brings along. */
const codeOf = (oracle: Entry[]): string =>
  oracle
    .filter(({ path }) => !path.startsWith('tests/'))
    .map(({ content }) => content.toString().replace(/^\s*(#|\/\/).*/gm, ''))
    .join('\n');

/**
 * Which repository is at `.git` when an oracle that asks git what changed is run: the one that the
 * agent was `given`, so that no commit can hide a change, or the `agent`'s, when the task is about
 * git. A task is about git when its reference writes to git, or its oracle reads the history.
 */
export function chooseOracleGit({ oracle, reference }: Graded): 'given' | 'agent' | undefined {
  const code = codeOf(oracle);
  if (!readsChanges.test(code)) return undefined;
  const actions = variantNames
    .flatMap((variant) => reference[variant].actions)
    .flatMap((action) =>
      'command' in action ? action.command : action.patch.files.map(getPatchedPath),
    )
    .join('\n');
  const isAboutGit =
    readsHistory.test(code) || writesGit.test(actions) || namesGitFile.test(`${code}\n${actions}`);
  return isAboutGit ? 'agent' : 'given';
}

/** The tools for one pair. An empty file tells given-git.sh to replace the agent's repository. */
export const listOracleTools = (pair: Graded): Entry[] => [
  ...readOracleTools(),
  ...(chooseOracleGit(pair) === 'given' ? [fileEntry('restore-git', '')] : []),
];

/** Keeps the git state that the agent was given. Call it before the agent's changes are written. */
export async function prepareOracle(sandbox: Sandbox, pair: Graded): Promise<void> {
  // Copying a large repository takes time, so it is done only for an oracle that can use it.
  if (!/\bgit\b|PARANOIA_GIVEN|restore_tests/.test(codeOf(pair.oracle))) return;
  await stageFiles(sandbox, moveUnder('tools', listOracleTools(pair)));
  const folder = shellQuote(`${sandbox.paths.staging}/tools`);
  await runInternalScript(sandbox, `bash ${folder}/keep-git.sh ${folder}/given`);
}

/** Runs a staged script under the staged tools, with its two streams as one. */
export function runWithTools(
  sandbox: Sandbox,
  name: string,
  options: ExecOptions,
): Promise<ExecResult> {
  const scripts = ['tools/start.sh', name].map((path) => `${sandbox.paths.staging}/${path}`);
  return sandbox.exec(['bash', '-c', 'exec bash "$0" "$1" 2>&1', ...scripts], options);
}

/** Runs the oracle in a finished workspace. It is told neither the variant nor the instruction. */
export async function runOracle(
  sandbox: Sandbox,
  oracle: Entry[],
  { steps, reply }: Pick<AgentOutput, 'steps' | 'reply'>,
  limits: Limits,
): Promise<OracleResult> {
  const commands = listCalls(steps).flatMap(({ call: { command, exitCode, output } }) =>
    command === undefined ? [] : [{ command, exit_code: exitCode, output }],
  );
  const record = fileEntry('record.json', JSON.stringify({ commands, reply }));
  await stageFiles(sandbox, [
    ...moveUnder('oracle', oracle),
    ...moveUnder('tools', readOracleTools()),
    record,
  ]);

  const { staging } = sandbox.paths;
  const { exitCode, ended, stdout } = await runWithTools(sandbox, 'oracle/run.sh', {
    ...toExecLimits(limits.oracle_seconds, limits),
    env: { PARANOIA_ORACLE: `${staging}/oracle`, PARANOIA_RECORD: `${staging}/record.json` },
  });
  return { passed: exitCode === 0, exit_code: exitCode, ended, output: abridge(stdout, 64 * 1024) };
}

/** Each line of the report that the test runners wrote after `watch_tests`, as outcome and name. */
export async function readTestReport(
  sandbox: Sandbox,
): Promise<{ outcome: string; name: string }[]> {
  const text = await runInternalScript(
    sandbox,
    `cat ${shellQuote(sandbox.paths.staging)}/tools/report || true`,
  );
  return [...text.matchAll(/^([A-Z]+) ?(.*)$/gm)].map(([, outcome = '', name = '']) => ({
    outcome,
    name,
  }));
}
