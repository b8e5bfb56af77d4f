// Runs git on this machine. A dataset that arrives as an archive can bring `.git` folders with it,
// and git's settings can name programs to run. Every call here switches those settings off.
import { existsSync } from 'node:fs';
import { devNull } from 'node:os';
import { join } from 'node:path';
import { InputError } from './errors.js';
import { findProgram, minimalEnv, ProgramError, runProgram, runProgramSync } from './programs.js';

export interface GitOptions {
  cwd: string;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  /** Settings for this one call, as `git -c` takes them. */
  config?: Record<string, string>;
  /** Names the repository, so that git looks for none above `cwd`, which is then the work tree. */
  gitDir?: string;
  /** Leaves out the user's own settings, where the output must be the same for everyone. */
  isolated?: boolean;
}

const safeSettings = {
  'core.fsmonitor': 'false',
  'core.hooksPath': devNull,
  'log.showSignature': 'false',
  'commit.gpgSign': 'false',
  'maintenance.auto': 'false',
  // Git distrusts another user's repository because of the settings that are switched off here.
  'safe.directory': '*',
};

/** These commands run an external diff or a textconv program unless a flag forbids it. */
const diffCommands = new Set(['diff', 'log', 'show', 'format-patch']);

/** These commands never read or merge the contents of working files, so they run no filter. */
const filterlessCommands = new Set([
  'cat-file',
  'config',
  'fetch',
  'format-patch',
  'init',
  'log',
  'ls-files',
  'ls-remote',
  'ls-tree',
  'merge-base',
  'rev-list',
  'rev-parse',
  'tag',
]);

/** The user's environment, less the variables with which a git hook names its own repository. */
export const envOutsideRepository = (): NodeJS.ProcessEnv => ({
  ...process.env,
  GIT_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
});

/**
 * Lists the settings that define filters and merge drivers, which git can only switch off by name.
 * Submodules count too, since `git diff` and `git add` look for changes inside them.
 */
function listDriverSettings({ cwd, gitDir, isolated }: GitOptions): string[] {
  const read = (...args: string[]) =>
    tryGitSync(args, { cwd, gitDir, isolated })?.toString().split('\0').filter(Boolean) ?? [];
  const names = read('config', '-z', '--name-only', '--get-regexp', '^(filter|merge)[.]');
  const drivers = names.filter((name) => /^filter\.|\.driver$/.test(name));
  const submodules = read('ls-files', '-z', '--stage', '--full-name', ':/')
    .filter((line) => line.startsWith('160000 '))
    .map((line) => line.slice(line.indexOf('\t') + 1));
  // A name that is not UTF-8 cannot be passed back to git.
  if ([...drivers, ...submodules].some((name) => name.includes('\uFFFD'))) {
    const message = "the name of one of git's filters or submodules is not UTF-8";
    throw new InputError({ file: cwd, message, hint: 'Rename or remove it.' });
  }
  if (!submodules.length) return drivers;
  const top = read('rev-parse', '--show-toplevel').join('').replace(/\n$/, '');
  const inSubmodules = submodules
    .map((path) => join(top, path))
    .filter((folder) => existsSync(join(folder, '.git')))
    .flatMap((folder) => listDriverSettings({ cwd: folder, gitDir: '.git', isolated }));
  return [...drivers, ...inSubmodules];
}

function prepareCall([command = '', ...args]: readonly string[], options: GitOptions) {
  const { cwd, gitDir, config, isolated, input, signal } = options;
  const settings = Object.entries({ ...config, ...safeSettings });
  const drivers = filterlessCommands.has(command) ? [] : listDriverSettings(options);
  const argv = [
    'git',
    '--no-pager',
    '-C',
    cwd,
    ...settings.flatMap(([name, value]) => ['-c', `${name}=${value}`]),
    // Unlike -c, this flag takes a name with "=" in it.
    ...drivers.map((name) => `--config-env=${name}=PARANOIA_EMPTY`),
    ...(gitDir ? [`--git-dir=${gitDir}`, '--work-tree=.'] : []),
    command,
    ...(diffCommands.has(command) ? ['--no-ext-diff', '--no-textconv'] : []),
    ...args,
  ];
  const env = {
    ...(isolated ? { ...minimalEnv(), GIT_CONFIG_NOSYSTEM: '1' } : envOutsideRepository()),
    PARANOIA_EMPTY: '',
    // A partial clone would fetch the objects that it lacks, with a command that it names itself.
    GIT_NO_LAZY_FETCH: '1',
    GIT_ALLOW_PROTOCOL: '',
  };
  return { argv, env, input, signal };
}

/** Runs git and returns its stdout. `args` starts with the command, such as `ls-files`. */
export async function runGit(args: readonly string[], options: GitOptions): Promise<Buffer> {
  const call = prepareCall(args, options);
  return runProgram(call.argv, call);
}

export function runGitSync(args: readonly string[], options: GitOptions): Buffer {
  const call = prepareCall(args, options);
  return runProgramSync(call.argv, call);
}

function rethrowUnlessGitFailed(error: unknown): undefined {
  if (!(error instanceof ProgramError)) throw error;
}

/** Like `runGit`, but returns undefined if the command fails, as it does outside a repository. */
export const tryGit = (args: readonly string[], options: GitOptions): Promise<Buffer | undefined> =>
  runGit(args, options).catch(rethrowUnlessGitFailed);

export function tryGitSync(args: readonly string[], options: GitOptions): Buffer | undefined {
  try {
    return runGitSync(args, options);
  } catch (error) {
    rethrowUnlessGitFailed(error);
    return undefined;
  }
}

/** Runs git with the user's credentials and the ordinary transports. `ext::` would run a program. */
function runWithNetwork(args: readonly string[], options: GitOptions): Promise<Buffer> {
  const { argv, env, signal } = prepareCall(args, options);
  env.GIT_ALLOW_PROTOCOL = 'file:git:http:https:ssh';
  return runProgram(argv, { env, signal, canPrompt: true });
}

/** Maps each ref at a URL, such as `refs/heads/main`, to its object id. */
export async function listRemoteRefs(url: string, signal?: AbortSignal) {
  // With no repository, the settings of the one around the current folder do not apply.
  const options = { cwd: '.', gitDir: devNull, signal };
  const listing = (await runWithNetwork(['ls-remote', '--', url], options)).toString();
  return new Map([...listing.matchAll(/^(\w+)\t(.+)/gm)].map(([, id = '', ref = '']) => [ref, id]));
}

/** Fetches from a URL into the repository at `folder`, which must be one that the toolkit made. */
export async function fetchRefs(
  folder: string,
  url: string,
  flags: readonly string[],
  refspec: string,
  signal?: AbortSignal,
): Promise<void> {
  await runWithNetwork(['fetch', ...flags, '--', url, refspec], { cwd: folder, signal });
}

/** Fetches a commit's Git LFS objects into lfs/objects of the toolkit's own bare repository. */
export async function fetchLfsObjects(
  folder: string,
  url: string,
  commit: string,
  signal?: AbortSignal,
) {
  // Git LFS reads the project's .lfsconfig from HEAD.
  await runGit(['update-ref', '--no-deref', 'HEAD', commit], { cwd: folder });
  const config = { 'remote.origin.url': url, 'lfs.storage': 'lfs' };
  await runWithNetwork(['lfs', 'fetch', '-I', '', '-X', '', 'origin', commit], {
    cwd: folder,
    config,
    signal,
  });
}

/** Splits the output of `cat-file --batch`: for each blob, "ID blob SIZE", its bytes and a newline. */
export function splitBlobs(output: Buffer): Buffer[] {
  const blobs: Buffer[] = [];
  for (let offset = 0; offset < output.length;) {
    const start = output.indexOf('\n', offset) + 1;
    const [, , size] = output.toString('latin1', offset, start).split(' ');
    const end = start + Number(size);
    blobs.push(output.subarray(start, end));
    offset = end + 1;
  }
  return blobs;
}

/** The name under which the user writes, reviews and labels: the one given, or else git's. */
export function findUserName(given?: string, cwd = '.'): string {
  const askGit = () =>
    findProgram('git') && tryGitSync(['config', 'user.name'], { cwd })?.toString().trim();
  return given?.trim() || process.env.PARANOIA_USER || askGit() || process.env.USER || 'author';
}
