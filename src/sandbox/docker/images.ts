// Pulls or builds the image that a repository's base starts from.
import type Docker from 'dockerode';
import { createReach, type Reach } from '../../dataset/consent.js';
import type { ImageRecipe, Repo } from '../../dataset/repo.js';
import { EnvironmentError, errorMessage } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { toTar } from '../../platform/tar.js';
import { indent, tail } from '../../platform/text.js';
import { readNetworkSettings } from '../environment.js';
import { withFolders } from '../files.js';
import { readSourceFiles } from '../git-source.js';
import { listScriptReaches } from '../reaches.js';
import { BuildError, type SandboxOptions } from '../sandbox.js';
import { chooseBuildNetwork, ignoreStatuses, imageLabel, type Engine } from './engine.js';

export type Image = Docker.ImageInspectInfo;

export function prepareParentImage(
  engine: Engine,
  repo: Repo,
  options: SandboxOptions,
): Promise<Image> {
  if (repo.recipe) return buildDockerfile(engine, repo, repo.recipe, options);
  const name =
    getImageName(repo) ??
    (process.env.PARANOIA_BASE_IMAGE || chooseDefaultImage(repo.spec.requires));
  return pullImage(engine, name, options);
}

/** The user must consent before a dataset's Dockerfile runs, or an image that it names is used. */
export function listImageReaches(repo: Repo): Reach[] {
  const { root, file, recipe } = repo;
  if (recipe) return listScriptReaches(repo, 'the Dockerfile', recipe.dockerfile);
  const image = getImageName(repo);
  if (!image || image === process.env.PARANOIA_BASE_IMAGE) return [];
  const what = `image.name takes ${image} from your Docker engine, which pulls it if need be`;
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
  return pullImage(engine, name, options);
}

export const findImage = ({ docker }: Engine, name: string): Promise<Image | undefined> =>
  ignoreStatuses([400, 404], docker.getImage(name).inspect());

/** Pulls an image unless the engine has it already. */
async function pullImage(engine: Engine, name: string, options: SandboxOptions): Promise<Image> {
  const present = await findImage(engine, name);
  if (present) return present;
  options.onStep?.(`pulling ${name}`);
  try {
    await followProgress(engine, await engine.docker.pull(name, { abortSignal: options.signal }));
    return await engine.docker.getImage(name).inspect();
  } catch (error) {
    options.signal?.throwIfAborted();
    throw new EnvironmentError(
      `the image ${name} is not in the engine and cannot be pulled: ${tail(errorMessage(error), 3)}`,
      'Check its name. For a private image, run `docker pull` first.',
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
  const baseImageId = baseImage && (await pullImage(engine, baseImage, options)).Id;
  const key = hashJson([recipe.dockerfile, recipe.context ?? repo.source, baseImageId]);
  const tag = `paranoia-recipe:${key.slice(0, 32)}`;
  const present = await findImage(engine, tag);
  if (present) return present;

  options.onStep?.(`building the image of ${repo.name}`);
  const files = recipe.context ?? (await readSourceFiles(repo, options));
  // The engine drops a Dockerfile that .dockerignore names, so `COPY .` brings only the context.
  const dockerfile = '.recipe.Dockerfile';
  const context = [
    ...files.filter(({ path }) => path !== '.dockerignore'),
    fileEntry(dockerfile, recipe.dockerfile),
    fileEntry('.dockerignore', `${dockerfile}\n.dockerignore\n`),
  ];
  try {
    const stream = await engine.docker.buildImage(toTar(withFolders(context)), {
      t: tag,
      dockerfile,
      buildargs: { ...readNetworkSettings(), ...(baseImage ? { BASE_IMAGE: baseImage } : {}) },
      labels: { [imageLabel]: 'recipe' },
      networkmode: await chooseBuildNetwork(engine),
      forcerm: true,
      abortSignal: options.signal,
    });
    await followProgress(engine, stream, (line) => {
      if (line.startsWith('Step ')) options.onStep?.(`${repo.name}: ${line.slice(0, 100)}`);
    });
    return await engine.docker.getImage(tag).inspect();
  } catch (error) {
    options.signal?.throwIfAborted();
    throw new BuildError(
      `${repo.file}: the image did not build:\n${indent(tail(errorMessage(error), 20))}`,
      'Mend the Dockerfile, or the network that it needs. `paranoia repo build` tries again.',
    );
  }
}

interface EngineEvent {
  stream?: string;
  errorDetail?: { message: string };
}

/** Waits for a pull or a build. The engine reports a failure inside a stream that itself succeeds. */
async function followProgress(
  { docker }: Engine,
  stream: NodeJS.ReadableStream,
  onLine?: (line: string) => void,
): Promise<void> {
  const events = await new Promise<EngineEvent[]>((resolve, reject) => {
    docker.modem.followProgress(
      stream,
      (error, all) => (error ? reject(error) : resolve(all as object[])),
      (event: EngineEvent) => onLine?.(event.stream?.trim() ?? ''),
    );
  });
  const failure = events.find(({ errorDetail }) => errorDetail)?.errorDetail?.message;
  if (failure) throw new Error(events.map((event) => event.stream ?? '').join('') + failure);
}
