// Builds a repository's base image. It pulls or builds a parent image, installs the repository in a
// container of that image, and commits the container.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type Docker from 'dockerode';
import { createReach, type Reach } from '../../dataset/consent.js';
import type { ImageRecipe, Repo } from '../../dataset/repo.js';
import { writeAtomic } from '../../platform/atomic.js';
import { EnvironmentError, errorMessage, InputError } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { isWithin } from '../../platform/locations.js';
import { toTar } from '../../platform/tar.js';
import { indent, tail } from '../../platform/text.js';
import { withBuildLock } from '../cached-folder.js';
import { runInternalScript, shellQuote } from '../commands.js';
import {
  agentUid,
  buildEnvironment,
  readNetworkSettings,
  sandboxPaths,
  systemPath,
} from '../environment.js';
import { withFolders } from '../files.js';
import { readSourceFiles } from '../git-source.js';
import { baseRevision, installRepo } from '../install.js';
import { listScriptReaches } from '../reaches.js';
import { BuildError, withSandbox, type SandboxOptions } from '../sandbox.js';
import { buildImage, pullImage } from './client.js';
import { openContainer, type ContainerSandbox, type ImageSpec } from './container.js';
import {
  chooseBuildNetwork,
  ignoreStatuses,
  imageLabel,
  ownerLabel,
  type Engine,
} from './engine.js';

const imageHint = 'An image needs bash, git, and GNU find and tar. Set `image` in repo.yaml.';

/** This is what a container prints when its shell was compiled for another processor. */
const cannotEmulate = /(exec \S*sh|exec user process caused):? "?exec format error/;
const emulationFault = 'it is for a processor that this Docker engine cannot emulate';
const emulationHint =
  "Install QEMU on the engine's machine (qemu-user-static on Debian), or name an engine with that processor in DOCKER_HOST.";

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
  const toKey = ({ hash }: Repo) => hashJson([baseRevision, parent.Id, hash]);
  const key = toKey(repo);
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
    const open = () => openContainer(engine, { image: tag, workspace, env });
    const readList = ({ supervisor }: ContainerSandbox) =>
      supervisor.tryRun(`cat /${trackedListInImage}`);
    const kept = hasImage && (await withSandbox({ open }, options.signal, readList));
    const spec = { image: parent.Id, workspace, env };
    writeAtomic(
      listFile,
      kept?.stdout.toString() || (await buildBaseImage(engine, repo, spec, tag, options)),
    );
  }
  const cached = (await findImage(engine, tag)) !== undefined;
  if (!cached || !existsSync(listFile)) await withBuildLock(key, build, options);

  const tracked = JSON.parse(readFileSync(listFile, 'utf8')) as string[];
  const { Id } = await engine.docker.getImage(tag).inspect();
  const spec: ImageSpec = { image: Id, workspace, env };
  async function handOver(locked: Repo): Promise<void> {
    const version = toKey(locked).slice(0, 32);
    if (await findImage(engine, `paranoia-base:${version}`)) return;
    await engine.docker.getImage(tag).tag({ repo: 'paranoia-base', tag: version });
    await engine.docker.getImage(tag).remove();
  }
  return { key, image: tag, imageId: Id, cached, tracked, spec, handOver };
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
      const reason = errorMessage(error);
      if (!cannotEmulate.test(reason)) throw new EnvironmentError(reason, imageHint);
      const message = `the image of ${repo.name} does not start, since ${emulationFault}`;
      throw new EnvironmentError(message, emulationHint);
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

export type Image = Docker.ImageInspectInfo;

function prepareParentImage(engine: Engine, repo: Repo, options: SandboxOptions): Promise<Image> {
  if (repo.recipe) return buildDockerfile(engine, repo, repo.recipe, options);
  const name =
    getImageName(repo) ??
    (process.env.PARANOIA_BASE_IMAGE || chooseDefaultImage(repo.spec.requires));
  return findOrPullImage(engine, name, options);
}

/** The user must consent before a dataset's Dockerfile runs, or an image that it names is used. */
export function listImageReaches(repo: Repo): Reach[] {
  const { root, file, recipe } = repo;
  if (recipe)
    return listScriptReaches(repo, 'the Dockerfile', recipe.dockerfile).map((reach) => ({
      ...reach,
      what: `${reach.what}, and pulls images with your logins`,
    }));
  const image = getImageName(repo);
  if (!image || image === process.env.PARANOIA_BASE_IMAGE) return [];
  const what = `image.name takes ${image} from your Docker engine, which pulls it with your login if need be`;
  return [createReach({ image }, { root, file, what })];
}

const getImageName = ({ spec: { image } }: Repo): string | undefined =>
  image && 'name' in image ? image.name : undefined;

/** Chooses an official image with bash and git for a repository that names none. */
export function chooseDefaultImage(requires: string[] = []): string {
  const needs = (program: RegExp) => requires.some((name) => program.test(name));
  if (needs(/^go$/)) return 'golang:1-bookworm';
  if (needs(/^(node|npm|npx)$/)) return 'node:22-bookworm';
  if (needs(/^(python|pip)3?$/)) return 'python:3.12-bookworm';
  return 'buildpack-deps:bookworm';
}

/** The relay runs in any image that has Node. */
export function pullRelayImage(engine: Engine, options: SandboxOptions): Promise<Image> {
  const { PARANOIA_RELAY_IMAGE, PARANOIA_BASE_IMAGE } = process.env;
  const name = PARANOIA_RELAY_IMAGE || PARANOIA_BASE_IMAGE || 'node:22-alpine';
  return findOrPullImage(engine, name, options);
}

const findImage = ({ docker }: Engine, name: string): Promise<Image | undefined> =>
  ignoreStatuses([400, 404], docker.getImage(name).inspect());

async function findOrPullImage(
  engine: Engine,
  name: string,
  options: SandboxOptions,
): Promise<Image> {
  const present = await findImage(engine, name);
  if (present) return present;
  options.onStep?.(`pulling ${name}`);
  try {
    await pullImage(engine, name, options);
    return await engine.docker.getImage(name).inspect();
  } catch (error) {
    options.signal?.throwIfAborted();
    throw new EnvironmentError(
      `the image ${name} is not in the engine and cannot be pulled: ${tail(errorMessage(error), 3)}`,
      'Check its name. For a private image, run `docker login` first.',
    );
  }
}

/** Builds a repository's Dockerfile unless the engine has the result already. */
async function buildDockerfile(
  engine: Engine,
  repo: Repo,
  recipe: ImageRecipe,
  options: SandboxOptions,
): Promise<Image> {
  const baseImage = process.env.PARANOIA_BASE_IMAGE;
  const baseImageId = baseImage && (await findOrPullImage(engine, baseImage, options)).Id;
  const platform = process.env.DOCKER_DEFAULT_PLATFORM;
  const inputs = [recipe.dockerfile, recipe.context ?? repo.source, baseImageId];
  const key = hashJson(platform ? [...inputs, platform] : inputs);
  const tag = `paranoia-recipe:${key.slice(0, 32)}`;
  const present = await findImage(engine, tag);
  if (present) return present;

  options.onStep?.(`building the image of ${repo.name}`);
  const files = recipe.context ?? (await readSourceFiles(repo, options));
  const context = withFolders(files.filter(({ path }) => path !== '.dockerignore'));
  const args = { ...readNetworkSettings(), ...(baseImage ? { BASE_IMAGE: baseImage } : {}) };
  const onStep = (step: string) => options.onStep?.(`${repo.name}: ${step.slice(0, 100)}`);
  try {
    const build = { tag, dockerfile: recipe.dockerfile, context, args };
    await buildImage(engine, build, { signal: options.signal, onStep });
    return await engine.docker.getImage(tag).inspect();
  } catch (error) {
    options.signal?.throwIfAborted();
    const output = indent(tail(errorMessage(error), 30));
    if (cannotEmulate.test(output)) {
      const message = `${repo.file}: the image did not build, since ${emulationFault}:\n${output}`;
      throw new BuildError(message, emulationHint);
    }
    throw new BuildError(
      `${repo.file}: the image did not build:\n${output}`,
      'Mend the Dockerfile, or the network or login that it needs. `paranoia repo build` tries again.',
    );
  }
}
