// Builds a repository's base image: installs the repository in a container, and commits that.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '../../dataset/repo.js';
import { writeAtomic } from '../../platform/atomic.js';
import { EnvironmentError, errorMessage, InputError } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { isWithin } from '../../platform/locations.js';
import { toTar } from '../../platform/tar.js';
import { withBuildLock } from '../cached-folder.js';
import { runInternalScript, shellQuote } from '../commands.js';
import {
  agentUid,
  buildEnvironment,
  readNetworkSettings,
  sandboxPaths,
  systemPath,
} from '../environment.js';
import { baseRevision, installRepo } from '../install.js';
import { withSandbox, type SandboxOptions } from '../sandbox.js';
import { openContainer, type ContainerSandbox, type ImageSpec } from './container.js';
import { chooseBuildNetwork, imageLabel, ownerLabel, type Engine } from './engine.js';
import { findImage, prepareParentImage, type Image } from './images.js';

const imageHint = 'An image needs bash, git, and GNU find and tar. Set `image` in repo.yaml.';

/**
 * The image holds its own list of tracked files, where only root can read it. So losing the cache
 * does not force a new image, on which an unfinished run could not be resumed.
 */
const trackedListInImage = 'var/.base-files';

/** Finds or builds the base image. `listFolder` caches each image's list of tracked files. */
export async function prepareBaseImage(
  engine: Engine,
  repo: Repo,
  listFolder: string,
  options: SandboxOptions,
) {
  const parent = await prepareParentImage(engine, repo, options);
  const key = hashJson([baseRevision, parent.Id, repo.hash]);
  const tag = `paranoia-base:${key.slice(0, 32)}`;
  // An image knows the code that it installed by its path, so that code stays where it is.
  const workspace = repo.source.kind === 'image' ? repo.source.path : sandboxPaths.workspace;
  refuseVolumes(parent, workspace, repo);
  const imageEnv = parent.Config.Env as string[] | null;
  const PATH =
    imageEnv?.find((line) => line.startsWith('PATH='))?.slice('PATH='.length) ?? systemPath;
  const env = buildEnvironment(repo.spec, { WORKSPACE: workspace, HOME: sandboxPaths.home, PATH });

  const listFile = join(listFolder, `${key}.json`);
  async function build(): Promise<void> {
    const hasImage = await findImage(engine, tag);
    if (hasImage && existsSync(listFile)) return;
    const keptList =
      hasImage && (await readTrackedList(engine, { image: tag, workspace, env }, options));
    const spec = { image: parent.Id, workspace, env };
    writeAtomic(listFile, keptList || (await buildBaseImage(engine, repo, spec, tag, options)));
  }
  const cached = (await findImage(engine, tag)) !== undefined;
  if (!cached || !existsSync(listFile)) await withBuildLock(key, build, options);

  const tracked = JSON.parse(readFileSync(listFile, 'utf8')) as string[];
  const { Id, Architecture } = await engine.docker.getImage(tag).inspect();
  const spec: ImageSpec = { image: Id, workspace, env };
  const arch = Architecture.replace('amd64', 'x64');
  return { key, image: tag, imageId: Id, cached, tracked, spec, arch };
}

/** Committing a container leaves out whatever lies in a volume. */
function refuseVolumes({ Config }: Image, workspace: string, { name }: Repo): void {
  // The engine gives null for an image without volumes.
  const volume = Object.keys({ ...Config.Volumes }).find((path) =>
    [workspace, sandboxPaths.home].some((kept) => isWithin(path, kept) || isWithin(kept, path)),
  );
  if (!volume) return;
  throw new EnvironmentError(
    `the image of ${name} makes ${volume} a volume, whose files Docker would not keep`,
    'Use an image without that VOLUME.',
  );
}

function readTrackedList(engine: Engine, spec: ImageSpec, { signal }: SandboxOptions) {
  const open = () => openContainer(engine, spec);
  return withSandbox({ open }, signal, async ({ supervisor }) => {
    const { stdout } = await supervisor.tryRun(`cat /${trackedListInImage}`);
    return stdout.toString();
  });
}

/** Builds the image under `tag`, and returns its list of tracked files as JSON. */
async function buildBaseImage(
  engine: Engine,
  repo: Repo,
  parent: ImageSpec,
  tag: string,
  options: SandboxOptions,
): Promise<string> {
  options.onStep?.(`preparing the image of ${repo.name}`);
  const network = repo.spec.setup ? await chooseBuildNetwork(engine) : 'none';
  const open = () =>
    openContainer(engine, { ...parent, network }).catch((error: unknown) => {
      throw new EnvironmentError(errorMessage(error), imageHint);
    });
  return withSandbox({ open }, options.signal, async (sandbox) => {
    await createFolders(sandbox, repo);
    await requirePrograms(sandbox, repo);
    const tracked = await installRepo(sandbox, repo, { ...options, env: readNetworkSettings() });
    await giveToAgentUser(sandbox);

    const list = JSON.stringify(tracked);
    const listEntry = fileEntry(trackedListInImage, list, 0o600);
    await sandbox.container.putArchive(toTar([listEntry]), { path: '/' });
    const [name, version] = tag.split(':');
    const changes = `LABEL ${imageLabel}=base ${ownerLabel}=""`;
    await sandbox.container.commit({ repo: name, tag: version, changes });
    return list;
  });
}

async function createFolders({ supervisor, paths }: ContainerSandbox, { file, source }: Repo) {
  const workspace = shellQuote(paths.workspace);
  if (source.kind === 'image' && !(await supervisor.test(`[ -d ${workspace} ]`))) {
    const message = `the image has no folder ${source.path}`;
    throw new InputError({ file, message, hint: 'Set image_path to where its code is.' });
  }
  await supervisor.run(`mkdir -p ${workspace} ${sandboxPaths.home} ${sandboxPaths.staging}`);
  // Git refuses a repository that another user owns.
  await supervisor.run(`chown -hR 0:0 ${workspace}`);
}

async function requirePrograms(sandbox: ContainerSandbox, { name, spec }: Repo) {
  const programs = ['git', 'xargs', ...(spec.image ? [] : (spec.requires ?? []))];
  const missing = await runInternalScript(
    sandbox,
    `for name in ${programs.join(' ')}; do command -v $name >/dev/null || echo $name; done
     for name in find tar; do $name --version 2>&1 | grep -q GNU || echo GNU $name; done`,
  );
  if (!missing) return;
  const names = missing.trim().split('\n').join(', ');
  throw new EnvironmentError(`the image of ${name} lacks ${names}`, imageHint);
}

/** Adds the agent's user and gives it the folders. Toolchains under /root must stay readable. */
async function giveToAgentUser({ supervisor, paths }: ContainerSandbox) {
  const { home, staging } = sandboxPaths;
  await supervisor.run(`
    grep -q '^[^:]*:[^:]*:${agentUid}:' /etc/passwd ||
      echo 'agent:x:${agentUid}:${agentUid}::${home}:/bin/bash' >>/etc/passwd
    [ ! -d /root ] || chmod a+rx /root
    chown -hR ${agentUid}:${agentUid} ${shellQuote(paths.workspace)} ${home} ${staging}`);
}
