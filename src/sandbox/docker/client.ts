// Pulls and builds images through the `docker` command. It knows the user's logins, credential
// helpers and BuildKit, so no registry's password ever passes through this process.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { errorMessage } from '../../platform/errors.js';
import { fileEntry, folderEntry, type Entry } from '../../platform/file-tree.js';
import { findProgram } from '../../platform/programs.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { toTar } from '../../platform/tar.js';
import { moveUnder } from '../files.js';
import { writeEntries } from '../local/files.js';
import { withScratch } from '../scratch.js';
import { chooseBuildNetwork, imageLabel, type Engine } from './engine.js';

export interface ImageBuild {
  tag: string;
  dockerfile: string;
  context: Entry[];
  args: Record<string, string>;
}

const noClientNote = 'The `docker` command is not installed, and logins and BuildKit need it.';

export function pullImage(engine: Engine, name: string, { signal }: ProgressOptions) {
  return tryPlatforms(engine, (platform) =>
    findProgram('docker')
      ? runClient(engine, ['pull', '--quiet', '--platform', platform, '--', name], {}, { signal })
      : followProgress(engine, engine.docker.pull(name, { platform, abortSignal: signal })),
  );
}

/** `onStep` is told each instruction of the Dockerfile as it starts. */
export async function buildImage(engine: Engine, build: ImageBuild, progress: ProgressOptions) {
  const network = await chooseBuildNetwork(engine);
  const buildFor = findProgram('docker') ? buildWithClient : buildWithoutClient;
  await tryPlatforms(engine, (platform) =>
    buildFor(engine, { ...build, network, platform }, progress),
  );
}

const lacksPlatform =
  /no matching manifest|no match for platform|does not (match|provide) the specified platform/;

/** Many images exist only for x86, so an engine on another processor asks for that next. */
async function tryPlatforms({ docker }: Engine, attempt: (platform: string) => Promise<void>) {
  const chosen = process.env.DOCKER_DEFAULT_PLATFORM;
  const own = `linux/${(await docker.version()).Arch}`;
  const platforms = chosen ? [chosen] : [...new Set([own, 'linux/amd64'])];
  let reason = '';
  for (const platform of platforms) {
    try {
      await attempt(platform);
      return;
    } catch (error) {
      reason = errorMessage(error);
      if (!lacksPlatform.test(reason)) throw error;
    }
  }
  const wanted = platforms.join(' or ') + (chosen ? ', which DOCKER_DEFAULT_PLATFORM names' : '');
  throw new Error(`${reason}\nThere is no such image for ${wanted}.`);
}

type PlannedBuild = ImageBuild & { network: string; platform: string };

function buildWithClient(engine: Engine, build: PlannedBuild, progress: ProgressOptions) {
  const { tag, context, network, platform } = build;
  return withScratch(async (folder) => {
    // The Dockerfile lies outside the context, so `COPY .` does not bring it.
    writeFileSync(join(folder, 'Dockerfile'), build.dockerfile);
    writeEntries(folder, [folderEntry('context'), ...moveUnder('context', context)]);
    const run = (args: Record<string, string>, DOCKER_BUILDKIT: string) => {
      const argv = [
        ...['build', '--force-rm', '--tag', tag, '--label', `${imageLabel}=recipe`],
        ...['--platform', platform, '--network', network === 'bridge' ? 'default' : network],
        // The values may hold passwords, so they go in the environment, which other users cannot see.
        ...Object.keys(args).flatMap((name) => ['--build-arg', name]),
        ...['--file', join(folder, 'Dockerfile'), join(folder, 'context')],
      ];
      return runClient(engine, argv, { ...args, DOCKER_BUILDKIT }, progress);
    };

    // BuildKit cannot join a network that the user has made.
    const isClassic =
      /^(0|false)$/i.test(process.env.DOCKER_BUILDKIT ?? '') ||
      !['bridge', 'default', 'host', 'none'].includes(network);
    if (isClassic) return run(build.args, '0');
    try {
      // Without a namespace, a Dockerfile could read and change the caches of the user's own builds.
      await run({ ...build.args, BUILDKIT_CACHE_MOUNT_NS: 'paranoia' }, '1');
    } catch (error) {
      if (!errorMessage(error).includes('buildx component is missing')) throw error;
      await run(build.args, '0').catch(
        addNote("Docker's classic builder was used, since BuildKit needs the buildx plugin."),
      );
    }
  });
}

const addNote = (note: string) => (error: unknown) => {
  throw new Error(`${errorMessage(error)}\n${note}`);
};

/** BuildKit prints an instruction with its arguments filled in, such as the URL of a private index. */
const hidePasswords = (line: string): string => line.replace(/(?<=:\/\/)[^/\s]+@/g, '***@');

function reportStep(line: string, { onStep }: ProgressOptions): void {
  const step = /^(?:Step |#\d+ (?=\[[^\]]*\d\/\d+\]))(.*)/.exec(line)?.[1];
  if (step) onStep?.(step);
}

/** A failure's message is all that the command printed. */
async function runClient(
  { host }: Engine,
  argv: string[],
  env: Record<string, string>,
  progress: ProgressOptions,
): Promise<void> {
  const { signal } = progress;
  signal?.throwIfAborted();
  const client = execa(findProgram('docker') ?? 'docker', argv, {
    env: {
      ...env,
      // Another context or builder would put the image where this engine cannot find it.
      DOCKER_HOST: host,
      DOCKER_CONTEXT: undefined,
      BUILDX_BUILDER: 'default',
      BUILDKIT_PROGRESS: 'plain',
      // An attestation holds the time of the build, and would give the same image a new id.
      BUILDX_NO_DEFAULT_ATTESTATIONS: '1',
    },
    stdin: 'ignore',
    all: true,
    buffer: false,
    reject: false,
    detached: true,
  });
  // The whole process group must end, since buildx is a child of the command.
  const stop = () => client.pid && client.exitCode === null && process.kill(-client.pid);
  signal?.addEventListener('abort', stop);
  const lines: string[] = [];
  for await (const line of client.iterable({ from: 'all' })) {
    lines.push(hidePasswords(line));
    reportStep(hidePasswords(line), progress);
  }
  const { failed, shortMessage } = await client;
  signal?.removeEventListener('abort', stop);
  if (failed) throw new Error(lines.join('\n').trim() || shortMessage);
}

/** A worker's image has no `docker` command, but the engine alone can build a classic Dockerfile. */
function buildWithoutClient(engine: Engine, build: PlannedBuild, progress: ProgressOptions) {
  // The engine drops a Dockerfile that .dockerignore names, so `COPY .` brings only the context.
  const dockerfile = '.recipe.Dockerfile';
  const context = [
    ...build.context,
    fileEntry(dockerfile, build.dockerfile),
    fileEntry('.dockerignore', `${dockerfile}\n.dockerignore\n`),
  ];
  const started = engine.docker.buildImage(toTar(context), {
    t: build.tag,
    dockerfile,
    buildargs: build.args,
    labels: { [imageLabel]: 'recipe' },
    networkmode: build.network,
    platform: build.platform,
    forcerm: true,
    abortSignal: progress.signal,
  });
  return followProgress(engine, started, progress);
}

interface EngineEvent {
  stream?: string;
  errorDetail?: { message: string };
}

/** Waits for a pull or a build. The engine reports a failure inside a stream that itself succeeds. */
async function followProgress(
  { docker }: Engine,
  started: Promise<NodeJS.ReadableStream>,
  progress: ProgressOptions = {},
): Promise<void> {
  const stream = await started.catch(addNote(noClientNote));
  const events = await new Promise<EngineEvent[]>((resolve, reject) => {
    docker.modem.followProgress(
      stream,
      (error, all) => (error ? reject(error) : resolve(all as object[])),
      (event: EngineEvent) => reportStep(event.stream ?? '', progress),
    );
  });
  const failure = events.find(({ errorDetail }) => errorDetail)?.errorDetail?.message;
  const output = events.map((event) => event.stream ?? '').join('');
  if (failure) throw new Error(`${output}${failure}\n${noClientNote}`);
}
