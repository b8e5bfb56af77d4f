// Builds a base: writes a repository's source into a sandbox, and runs its setup script there.
import { posix } from 'node:path';
import { noiseMatcher } from '../dataset/path-kinds.js';
import { getTag, type Repo } from '../dataset/repo.js';
import { absentEntry, fileEntry, folderEntry } from '../platform/file-tree.js';
import {
  describeFailure,
  runInternalScript,
  runStagedScript,
  shellQuote,
  splitNul,
  toExecLimits,
} from './commands.js';
import { isInGit, listFiles, stageFiles, withFolders } from './files.js';
import { readSourceFiles } from './git-source.js';
import {
  commitAfresh,
  commitBase,
  fixedTime,
  gitInit,
  largeTree,
  setFileTimes,
  tagCommit,
} from './history.js';
import { SetupError, type ExecOptions, type Sandbox, type SandboxOptions } from './sandbox.js';

/** Raise this when `installRepo` makes bases differently, so that cached bases are made again. */
export const baseRevision = 1;

const isNoise = noiseMatcher();

interface InstallOptions extends SandboxOptions {
  /** Further variables for the setup script, such as the user's proxy settings. */
  env?: Record<string, string>;
}

/**
 * Turns a sandbox that has the network into a repository's base, and returns the paths that git is
 * to track. The source is written over what the image has there, so its installed packages stay.
 */
export async function installRepo(
  sandbox: Sandbox,
  repo: Repo,
  options: InstallOptions,
): Promise<string[]> {
  const files = await readSourceFiles(repo, options);
  await sandbox.write('workspace', withFolders(files));
  const isInImage = repo.source.kind === 'image';
  const sources = isInImage ? await listSourcesInImage(sandbox) : files.map(({ path }) => path);
  if (repo.spec.setup) {
    options.onStep?.(`setting up ${repo.name}`);
    // Build tools ask git for a version or a list of files.
    if (!isInImage) {
      await commitAfresh(sandbox, sources);
      await tagCommit(sandbox, getTag(repo));
    }
    await runSetup(sandbox, repo, options);
  }
  const present = new Set(await removeHistory(sandbox));
  const tracked = sources.filter((path) => present.has(path));
  if (tracked.length >= largeTree) await commitBase(sandbox, tracked);
  return tracked;
}

async function listSourcesInImage(sandbox: Sandbox): Promise<string[]> {
  const listing = await sandbox.scan();
  if (listing.has('.git')) {
    return splitNul(await runInternalScript(sandbox, 'git ls-files -z --recurse-submodules'));
  }
  const script = `${gitInit}; git ls-files -zo --exclude-standard`;
  return splitNul(await runInternalScript(sandbox, script)).filter((path) => !isNoise(path));
}

async function runSetup(sandbox: Sandbox, repo: Repo, { limits, env, downloads }: InstallOptions) {
  const folder = `${sandbox.paths.staging}/setup`;
  const noteStep = `trap 'echo "$BASH_COMMAND" >"\${0%.sh}/step"' ERR`;
  await stageFiles(sandbox, [
    fileEntry('setup.sh', `set -e; ${noteStep}; ${repo.spec.setup ?? ''}`),
    fileEntry('setup/lock', repo.lock ?? ''),
    folderEntry('setup/downloads'),
  ]);
  const variables = { PARANOIA_LOCK: `${folder}/lock`, PARANOIA_DOWNLOADS: `${folder}/downloads` };
  const tar = (mode: string, options: Partial<ExecOptions>) =>
    sandbox.exec(['tar', mode, '-', '-C', folder, 'downloads'], {
      ...toExecLimits(limits.setup_seconds, { output_mb: 512 }),
      ...options,
    });

  if (downloads?.archive) await tar('-xf', { stdin: downloads.archive });
  const execLimits = toExecLimits(limits.setup_seconds, { output_mb: 256 });
  const result = await runStagedScript(sandbox, 'setup.sh', {
    ...execLimits,
    env: { ...env, ...variables },
  });
  await sandbox.halt();
  if (downloads) {
    const chunks: Buffer[] = [];
    const { exitCode } = await tar('-cf', {
      onOutput: (stream, chunk) => stream === 'stdout' && chunks.push(chunk),
    });
    if (exitCode === 0) downloads.archive = Buffer.concat(chunks);
  }
  if (result.exitCode !== 0) {
    const step = await runInternalScript(sandbox, `cat ${shellQuote(folder)}/step || true`);
    throw new SetupError(`${repo.file}: setup ${describeFailure(result)}`, step.trim(), result);
  }
  await sandbox.write('staging', ['setup.sh', 'setup'].map(absentEntry));
}

/**
 * Removes .git and gives the project's files the fixed date, while installed packages keep theirs.
 * Returns the files that the workspace had.
 */
async function removeHistory(sandbox: Sandbox): Promise<string[]> {
  const listing = await sandbox.scan();
  const paths = [...listing.keys()];
  // The project's bytecode goes too, since it could hold a docstring that a fixture changes.
  const stale = paths.filter(
    (path) => /(^|\/)(\.git|__pycache__)$/.test(path) && !isNoise(posix.dirname(path)),
  );
  await sandbox.write('workspace', stale.map(absentEntry));
  const projectPaths = paths.filter((path) => !isInGit(path) && !isNoise(path));
  await setFileTimes(sandbox, projectPaths, fixedTime);
  return listFiles(listing);
}
