import type Docker from 'dockerode';
import type { ImageRecipe, Repo } from '../../dataset/repo.js';
import { EnvironmentError, errorMessage } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import { hashJson } from '../../platform/hash.js';
import { toTar } from '../../platform/tar.js';
import { indent, tail } from '../../platform/text.js';
import { readNetworkSettings } from '../environment.js';
import { withFolders } from '../files.js';
import { readSourceFiles } from '../git-source.js';
import { BuildError, type SandboxOptions } from '../sandbox.js';
import { buildNetwork, imageLabel, statusOf, type Engine } from './engine.js';

export type Image = Docker.ImageInspectInfo;

export const findImage = ({ docker }: Engine, name: string): Promise<Image | undefined> =>
  docker
    .getImage(name)
    .inspect()
    .catch((error: unknown) => {
      if (statusOf(error) === 404 || statusOf(error) === 400) return undefined;
      throw error;
    });

interface Event {
  stream?: string;
  errorDetail?: { message: string };
}

/** Follows a pull or a build. The engine reports failure inside a stream that itself succeeds. */
async function follow(
  { docker }: Engine,
  stream: NodeJS.ReadableStream,
  onLine?: (line: string) => void,
) {
  const events = await new Promise<Event[]>((resolve, reject) => {
    docker.modem.followProgress(
      stream,
      (error, all) => {
        if (error) reject(error);
        else resolve(all as object[]);
      },
      (event: Event) => onLine?.(event.stream?.trim() ?? ''),
    );
  });
  const failure = events.find(({ errorDetail }) => errorDetail)?.errorDetail?.message;
  if (failure) throw new Error(events.map((event) => event.stream ?? '').join('') + failure);
}

async function pulled(engine: Engine, name: string, options: SandboxOptions): Promise<Image> {
  const present = await findImage(engine, name);
  if (present) return present;
  options.onStep?.(`pulling ${name}`);
  try {
    await follow(engine, await engine.docker.pull(name, { abortSignal: options.signal }));
    return await engine.docker.getImage(name).inspect();
  } catch (error) {
    options.signal?.throwIfAborted();
    throw new EnvironmentError(
      `the image ${name} is not in the engine and cannot be pulled: ${tail(errorMessage(error), 3)}`,
      'Check its name. For a private image, run `docker pull` first.',
    );
  }
}

async function built(engine: Engine, repo: Repo, recipe: ImageRecipe, options: SandboxOptions) {
  const base = process.env.PARANOIA_BASE_IMAGE;
  const baseId = base && (await pulled(engine, base, options)).Id;
  const key = hashJson([recipe.dockerfile, recipe.context ?? repo.source, baseId]);
  const tag = `paranoia-recipe:${key.slice(0, 32)}`;
  const present = await findImage(engine, tag);
  if (present) return present;

  options.onStep?.(`building the image of ${repo.name}`);
  // The engine drops a Dockerfile that .dockerignore names, so `COPY .` brings only the context.
  const dockerfile = '.recipe.Dockerfile';
  const context = [
    ...(recipe.context ?? (await readSourceFiles(repo, options))).filter(
      ({ path }) => path !== '.dockerignore',
    ),
    fileEntry(dockerfile, recipe.dockerfile),
    fileEntry('.dockerignore', `${dockerfile}\n.dockerignore\n`),
  ];
  try {
    const stream = await engine.docker.buildImage(toTar(withFolders(context)), {
      t: tag,
      dockerfile,
      buildargs: { ...readNetworkSettings(), ...(base ? { BASE_IMAGE: base } : {}) },
      labels: { [imageLabel]: 'recipe' },
      networkmode: await buildNetwork(engine),
      forcerm: true,
      abortSignal: options.signal,
    });
    await follow(engine, stream, (line) => {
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

/** Official images that have bash and git, for a repository that names none. */
const usualImages: [RegExp, string][] = [
  [/^go$/, 'golang:1-bookworm'],
  [/^(node|npm|npx)$/, 'node:22-bookworm'],
  [/^(python|pip)3?$/, 'python:3.12-bookworm'],
];

export const chooseDefaultImage = (requires: string[] = []): string =>
  usualImages.find(([program]) => requires.some((name) => program.test(name)))?.[1] ??
  'buildpack-deps:bookworm';

/** An image that has Node, for the relay. */
export function relayImage(engine: Engine, options: SandboxOptions): Promise<Image> {
  const { PARANOIA_RELAY_IMAGE, PARANOIA_BASE_IMAGE } = process.env;
  return pulled(engine, PARANOIA_RELAY_IMAGE || PARANOIA_BASE_IMAGE || 'node:22-alpine', options);
}

/** The image that a repository's base is made from. */
export function parentImage(engine: Engine, repo: Repo, options: SandboxOptions): Promise<Image> {
  const { image, requires } = repo.spec;
  if (repo.recipe) return built(engine, repo, repo.recipe, options);
  if (image && 'name' in image) return pulled(engine, image.name, options);
  return pulled(engine, process.env.PARANOIA_BASE_IMAGE || chooseDefaultImage(requires), options);
}
