import { posix } from 'node:path';
import { noiseMatcher } from '../dataset/path-kinds.js';
import type { Repo } from '../dataset/repo.js';
import { absentEntry, fileEntry, type Entry } from '../platform/file-tree.js';
import {
  describeFailure,
  joinNul,
  runInternalScript,
  runStagedScript,
  splitNul,
  toExecLimits,
} from './commands.js';
import { isInGit, listFiles, stageFiles, withFolders } from './files.js';
import { commitBase, commitOnce, fixedTime, gitInit, largeTree, touchAt } from './history.js';
import { BuildError, type Sandbox, type SandboxOptions } from './sandbox.js';

/** Raise this when `install` makes bases differently, so that cached ones are made again. */
export const baseRevision = 1;

const isCache = noiseMatcher();

async function trackedInImage(sandbox: Sandbox): Promise<string[]> {
  const listing = await sandbox.scan();
  if (listing.has('.git')) {
    return splitNul(await runInternalScript(sandbox, 'git ls-files -z --recurse-submodules'));
  }
  const unignored = await runInternalScript(
    sandbox,
    `${gitInit}; git ls-files -zo --exclude-standard`,
  );
  return splitNul(unignored).filter((path) => !isCache(path));
}

async function runSetup(sandbox: Sandbox, repo: Repo, env: Env, { limits }: SandboxOptions) {
  await stageFiles(sandbox, [fileEntry('setup.sh', `set -e; ${repo.spec.setup ?? ''}`)]);
  const result = await runStagedScript(sandbox, 'setup.sh', {
    ...toExecLimits(limits.setup_seconds, { output_mb: 256 }),
    env,
  });
  if (result.exitCode !== 0) {
    throw new BuildError(
      `${repo.file}: setup ${describeFailure(result)}`,
      'Mend the script, or the network that it needs. `paranoia repo build` tries again.',
    );
  }
  await sandbox.halt();
  await sandbox.write('staging', [absentEntry('setup.sh')]);
}

/** Removes the history, and gives the project's files one date. Installed packages keep theirs. */
async function seal(sandbox: Sandbox): Promise<string[]> {
  const listing = await sandbox.scan();
  // The new date outdates the project's bytecode, which could still hold a docstring from E+.
  const isStale = (path: string) =>
    /(^|\/)(\.git|__pycache__)$/.test(path) && !isCache(posix.dirname(path));
  const paths = [...listing.keys()];
  await sandbox.write('workspace', paths.filter(isStale).map(absentEntry));
  const dated = paths.filter((path) => !isInGit(path) && !isCache(path)).map((path) => `./${path}`);
  await runInternalScript(sandbox, touchAt(fixedTime), joinNul(dated));
  return listFiles(listing);
}

type Env = Record<string, string>;

/**
 * Makes a base in a sandbox that has the network, and gives the paths that git is to track. The
 * source is laid over whatever the image has there, so its installs and build products stay.
 */
export async function installRepo(
  sandbox: Sandbox,
  repo: Repo,
  { files, env }: { files: Entry[]; env: Env },
  options: SandboxOptions,
): Promise<string[]> {
  await sandbox.write('workspace', withFolders(files));
  const inImage = repo.source.kind === 'image';
  const tracked = inImage ? await trackedInImage(sandbox) : files.map(({ path }) => path);
  if (repo.spec.setup) {
    options.onStep?.(`setting up ${repo.name}`);
    // Build tools ask git for a version or a list of files.
    if (!inImage) await commitOnce(sandbox, tracked);
    await runSetup(sandbox, repo, env, options);
  }
  const present = new Set(await seal(sandbox));
  const kept = tracked.filter((path) => present.has(path));
  if (kept.length >= largeTree) await commitBase(sandbox, kept);
  return kept;
}
