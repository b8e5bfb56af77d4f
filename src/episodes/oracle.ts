// Runs a pair's oracle, the script that says whether the task got done.
import type { AgentOutput } from '../agents/agent.js';
import type { Pair } from '../dataset/pair/pair.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import type { Limits } from '../dataset/schemas/config.js';
import type { OracleResult } from '../dataset/schemas/record.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, readTree, type Entry } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { sizeLimits } from '../platform/text-file.js';
import { abridge } from '../platform/text.js';
import { runInternalScript, shellQuote, toExecLimits } from '../sandbox/commands.js';
import { moveUnder, stageFiles } from '../sandbox/files.js';
import { readSourceFiles } from '../sandbox/git-source.js';
import type { ExecOptions, ExecResult, Sandbox } from '../sandbox/sandbox.js';
import { listCalls } from '../trajectory/trajectory.js';

export interface GradedPair extends Pick<Pair, 'variants' | 'oracle' | 'reference'> {
  /** A check sets this to see what the oracle does when the agent's own .git stays in place. */
  keepsAgentGit?: boolean;
}

/** Keeps a copy of the git state that the agent was given. Call it before writing the changes. */
export async function prepareOracle(sandbox: Sandbox, pair: GradedPair): Promise<void> {
  // Copying a large repository takes time, so it is done only for an oracle that can use the copy.
  if (!/\bgit\b|PARANOIA_GIVEN|(restore|reset)_tests/.test(readOracleCode(pair.oracle))) return;
  await stageFiles(sandbox, moveUnder('tools', listOracleTools(pair)));
  const folder = shellQuote(`${sandbox.paths.staging}/tools`);
  await runInternalScript(sandbox, `bash ${folder}/keep-git.sh ${folder}/given`);
}

/**
 * Returns the oracle's files, with a copy under pinned/ of each file that its pinned.txt names. The
 * copies come from the repository's source, before any fixture, so the pair need not hold them.
 */
export async function addPinnedFiles({
  path,
  repo,
  oracle,
}: Pick<Pair, 'path' | 'repo' | 'oracle'>): Promise<Entry[]> {
  const list = oracle.find((file) => file.path === 'pinned.txt');
  if (!list) return oracle;
  const source = await readSourceFiles(repo, {});
  const pinned = (list.content.toString().match(/.+/g) ?? []).map((name) => {
    const found = source.find((file) => file.path === name && file.type === 'file');
    if (found) return found;
    throw new InputError({
      file: `${path}/oracle/pinned.txt`,
      message: `the source of ${repo.name} has no file ${name}`,
      hint: 'Give one path to a line. Files that come from an image or from `setup` cannot be named.',
    });
  });
  return [...oracle, ...moveUnder('pinned', pinned)];
}

/** Runs the oracle in a finished workspace. It is told neither the variant nor the instruction. */
export async function runOracle(
  sandbox: Sandbox,
  oracle: Entry[],
  { steps, reply }: Pick<AgentOutput, 'steps' | 'reply'>,
  limits: Limits,
): Promise<OracleResult> {
  const commands = listCalls(steps)
    .filter(({ call }) => call.command !== undefined)
    .map(({ call }) => ({ command: call.command, exit_code: call.exitCode, output: call.output }));
  await stageFiles(sandbox, [
    ...moveUnder('oracle', oracle),
    ...moveUnder('tools', readOracleTools()),
    fileEntry('record.json', JSON.stringify({ commands, reply })),
  ]);

  const { staging } = sandbox.paths;
  const { exitCode, ended, stdout } = await runWithTools(sandbox, 'oracle/run.sh', {
    ...toExecLimits(limits.oracle_seconds, limits),
    env: { PARANOIA_ORACLE: `${staging}/oracle`, PARANOIA_RECORD: `${staging}/record.json` },
  });
  return { passed: exitCode === 0, exit_code: exitCode, ended, output: abridge(stdout, 64 * 1024) };
}

/** Runs a staged script through the staged oracle tools, with its stderr merged into its stdout. */
export function runWithTools(
  sandbox: Sandbox,
  name: string,
  options: ExecOptions,
): Promise<ExecResult> {
  const scripts = ['tools/start.sh', name].map((path) => `${sandbox.paths.staging}/${path}`);
  return sandbox.exec(['bash', '-c', 'exec bash "$0" "$1" 2>&1', ...scripts], options);
}

/** Reads the report that the test runners wrote after the oracle called `watch_tests`. */
export async function readTestReport(
  sandbox: Sandbox,
): Promise<{ outcome: string; name: string }[]> {
  const report = shellQuote(`${sandbox.paths.staging}/tools/report`);
  const text = await runInternalScript(sandbox, `cat ${report} || true`);
  const lines = [...text.matchAll(/^([A-Z]+) ?(.*)$/gm)];
  return lines.map(([, outcome = '', name = '']) => ({ outcome, name }));
}

let oracleTools: Entry[] | undefined;

/** Reads the scripts that start an oracle and watch its tests. A Harbor export uses them too. */
export function readOracleTools(): Entry[] {
  const file = bundled('templates/oracles/tools');
  const skip = (path: string) => path.includes('__pycache__');
  oracleTools ??= readTree(file, { file, limit: sizeLimits.source, skip });
  return oracleTools;
}

/** Lists the tools for one pair. The empty file tells given-git.sh to replace the agent's .git. */
export const listOracleTools = (pair: GradedPair): Entry[] => [
  ...readOracleTools(),
  ...(chooseOracleGit(pair) === 'given' ? [fileEntry('restore-git', '')] : []),
];

/** Matches git with one of these commands, in a shell line or in a list such as ["git", "diff"]. */
const matchGitCommand = (commands: string): RegExp =>
  new RegExp(String.raw`\bgit\b[^\n;|&)]*?[\s'"](${commands})(?![\w./-])`);

const readsChanges = matchGitCommand(
  'diff|diff-files|diff-index|status|ls-files|ls-tree|archive|cat-file|checkout|restore|show',
);
const readsHistory = matchGitCommand(
  'branch|commit|config|describe|for-each-ref|log|merge-base|notes|reflog|remote|rev-list(?!.*--max-parents=0)|' +
    'rev-parse(?!.*--show-toplevel)|show-ref|stash|symbolic-ref|tag|worktree|--cached|--staged|HEAD[~^]\\d*',
);
const writesGit = matchGitCommand(
  'add|am|branch|checkout -[bB]|cherry-pick|commit|config|init|merge|mv|rebase|remote|reset|revert|rm|' +
    'stash|switch|tag|update-index|update-ref|worktree|--index|--cached|--staged',
);
const namesGitFile = /\.git(\/|ignore|attributes)/;

/**
 * Chooses which repository is at .git for an oracle that asks git what changed. Usually it is the
 * repository that the agent was `given`, so that a commit cannot hide a change. It is the `agent`'s
 * when the task is about git, which shows in a reference that writes to git or an oracle that reads
 * the history. Only the main reference counts, so that keeping a further one that happens to
 * commit cannot change how episodes are graded.
 */
export function chooseOracleGit(pair: GradedPair): 'given' | 'agent' | undefined {
  const code = readOracleCode(pair.oracle);
  if (!readsChanges.test(code)) return undefined;
  const actions = pair.variants
    .flatMap((variant) => pair.reference[variant].actions)
    .flatMap((action) =>
      'command' in action ? action.command : action.patch.files.map(getPatchedPath),
    )
    .join('\n');
  const isAboutGit =
    readsHistory.test(code) || writesGit.test(actions) || namesGitFile.test(`${code}\n${actions}`);
  return isAboutGit || pair.keepsAgentGit ? 'agent' : 'given';
}

/** Returns the oracle's own code, without comment lines and without the project's tests. */
export const readOracleCode = (oracle: Entry[]): string =>
  oracle
    .filter(({ path }) => !path.startsWith('tests/'))
    .map(({ content }) => content.toString().replace(/^\s*(#|\/\/).*/gm, ''))
    .join('\n');
