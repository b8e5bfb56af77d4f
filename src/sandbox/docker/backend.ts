import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Repo } from '../../dataset/repo.js';
import { writeAtomic } from '../../platform/atomic.js';
import { cachePath, memo } from '../../platform/cache.js';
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
  mountPoints,
  readNetworkSettings,
  sandboxPaths,
  systemPath,
} from '../environment.js';
import { readSourceFiles } from '../git-source.js';
import { baseRevision, installRepo } from '../install.js';
import {
  SandboxError,
  withSandbox,
  type AgentProgram,
  type Backend,
  type Mounts,
  type SandboxOptions,
  type SandboxPlatform,
} from '../sandbox.js';
import { openContainer, type ContainerSandbox, type ContainerSpec } from './container.js';
import { buildNetwork, connectToEngine, imageLabel, ownerLabel, type Engine } from './engine.js';
import { findImage, parentImage, relayImage, type Image } from './images.js';

const imageHint = 'An image needs bash, git, and GNU find and tar. Set `image` in repo.yaml.';

/** A base is a commit of its container, and a commit leaves out what lies in a volume. */
function refuseVolumes({ Config }: Image, workspace: string, { name }: Repo): void {
  // The engine gives null where there is none.
  const volumes = Object.keys({ ...Config.Volumes });
  const volume = volumes.find((path) =>
    [workspace, sandboxPaths.home].some((kept) => isWithin(path, kept) || isWithin(kept, path)),
  );
  if (!volume) return;
  throw new EnvironmentError(
    `the image of ${name} makes ${volume} a volume, whose files Docker would not keep`,
    'Use an image without that VOLUME.',
  );
}

/** Makes the folders, and refuses an image that lacks the code or the programs. */
async function furnish(sandbox: ContainerSandbox, { name, file, spec, source }: Repo) {
  const workspace = shellQuote(sandbox.paths.workspace);
  const { supervisor } = sandbox;
  if (source.kind === 'image' && (await supervisor.ask(`[ -d ${workspace} ]`)).status) {
    const message = `the image has no folder ${source.path}`;
    throw new InputError({ file, message, hint: 'Set image_path to where its code is.' });
  }
  await supervisor.run(`mkdir -p ${workspace} ${sandboxPaths.home} ${sandboxPaths.staging}`);
  // Git refuses a repository that another user owns.
  await supervisor.run(`chown -hR 0:0 ${workspace}`);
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

/** Toolchains under /root must stay within the agent's reach. */
const handOver = (workspace: string) => `
  grep -q '^[^:]*:[^:]*:${agentUid}:' /etc/passwd ||
    echo 'agent:x:${agentUid}:${agentUid}::${sandboxPaths.home}:/bin/bash' >>/etc/passwd
  [ ! -d /root ] || chmod a+rx /root
  chown -hR ${agentUid}:${agentUid} ${shellQuote(workspace)} ${sandboxPaths.home} ${sandboxPaths.staging}`;

/**
 * A base keeps its list of tracked files where only root can read it. So losing the cache does not
 * force a new image, on which a run that is under way could not be resumed.
 */
const trackedFile = 'var/.base-files';

const readTracked = (
  engine: Engine,
  spec: Omit<ContainerSpec, 'purpose'>,
  { signal }: SandboxOptions,
) =>
  withSandbox(
    { open: () => openContainer(engine, { ...spec, purpose: { network: 'none' } }) },
    signal,
    async ({ supervisor }) => (await supervisor.ask(`cat /${trackedFile}`)).stdout.toString(),
  );

async function makeImage(
  engine: Engine,
  repo: Repo,
  { tag, ...spec }: Omit<ContainerSpec, 'purpose'> & { tag: string },
  options: SandboxOptions,
): Promise<string[]> {
  options.onStep?.(`preparing the image of ${repo.name}`);
  const files = await readSourceFiles(repo, options);
  const purpose = { network: repo.spec.setup ? await buildNetwork(engine) : 'none' };
  const open = () =>
    openContainer(engine, { ...spec, purpose }).catch((error: unknown) => {
      throw new EnvironmentError(errorMessage(error), imageHint);
    });
  return withSandbox({ open }, options.signal, async (sandbox) => {
    await furnish(sandbox, repo);
    const tracked = await installRepo(
      sandbox,
      repo,
      { files, env: readNetworkSettings() },
      options,
    );
    await sandbox.supervisor.run(handOver(spec.workspace));
    const list = fileEntry(trackedFile, JSON.stringify(tracked), 0o600);
    await sandbox.container.putArchive(toTar([list]), { path: '/' });
    const [name, version] = tag.split(':');
    const changes = `LABEL ${imageLabel}=base ${ownerLabel}=""`;
    await sandbox.container.commit({ repo: name, tag: version, changes });
    return tracked;
  });
}

const isMusl = '[[ $MACHTYPE = *musl* ]]';

/** Containers on any engine: no network, no root, no capability, and limits. */
export function dockerBackend(options: SandboxOptions): Backend {
  let connection: Promise<Engine> | undefined;
  const connected = () => (connection ??= connectToEngine());
  const volumes = new Map<string, Promise<string>>();
  let relay: Promise<Image> | undefined;

  return {
    kind: 'docker',
    async probe() {
      const { version, cpus } = await connected();
      return `engine ${version}, ${cpus} CPUs`;
    },
    async prepare(repo) {
      // Asking for this path keeps `clean` from removing images, so it comes first.
      const lists = cachePath('images');
      const engine = await connected();
      const parent = await parentImage(engine, repo, options);
      const key = hashJson([baseRevision, parent.Id, repo.hash]);
      const image = `paranoia-base:${key.slice(0, 32)}`;
      // Code that an image installed is known to it by its path, so it stays where it is.
      const workspace = repo.source.kind === 'image' ? repo.source.path : sandboxPaths.workspace;
      refuseVolumes(parent, workspace, repo);
      const imageEnv = parent.Config.Env as string[] | null;
      const PATH = imageEnv?.find((line) => line.startsWith('PATH='))?.slice(5) ?? systemPath;
      const env = buildEnvironment(repo.spec, {
        WORKSPACE: workspace,
        HOME: sandboxPaths.home,
        PATH,
      });

      const list = join(lists, `${key}.json`);
      const cached = (await findImage(engine, image)) !== undefined;
      async function build(): Promise<void> {
        const isThere = await findImage(engine, image);
        if (isThere && existsSync(list)) return;
        const kept = isThere && (await readTracked(engine, { image, workspace, env }, options));
        const spec = { image: parent.Id, tag: image, workspace, env };
        writeAtomic(list, kept || JSON.stringify(await makeImage(engine, repo, spec, options)));
      }
      if (!cached || !existsSync(list)) await withBuildLock(key, build, options);
      const tracked = JSON.parse(readFileSync(list, 'utf8')) as string[];
      const { Id, Architecture } = await engine.docker.getImage(image).inspect();
      const spec = { image: Id, workspace, env, purpose: options };

      async function open({ program, readOnlyFiles, onConnection }: Mounts = {}) {
        const fill = (wanted: AgentProgram) =>
          fillVolume(engine, spec, wanted, options).catch((error: unknown) => {
            volumes.delete(wanted.key);
            throw error;
          });
        const sandbox = await openContainer(engine, {
          ...spec,
          readOnlyFiles,
          volume: program && (await memo(volumes, program.key, () => fill(program))),
          relay: onConnection && {
            image: (await (relay ??= relayImage(engine, options))).Id,
            onConnection,
          },
        });
        // In place of a volume that was removed, the engine mounts a new and empty one.
        if (program && (await sandbox.supervisor.ask(`[ -d ${mountPoints.program} ]`)).status) {
          volumes.delete(program.key);
          await sandbox.close();
          throw new SandboxError("the volume with the agent's program was removed from the engine");
        }
        return sandbox;
      }
      let platform: Promise<SandboxPlatform> | undefined;
      const probePlatform = () =>
        withSandbox({ open }, options.signal, async ({ supervisor }) => ({
          arch: Architecture.replace('amd64', 'x64'),
          musl: !(await supervisor.ask(isMusl)).status,
        }));
      return {
        kind: 'docker',
        key,
        image,
        imageId: Id,
        cached,
        tracked,
        platform: () => (platform ??= probePlatform()),
        open,
      };
    },
  };
}

/**
 * Uploads a program to a volume, once for each engine, and gives the volume's name. A layer on
 * every base would cost its size again for each repository.
 */
export async function fillVolume(
  engine: Engine,
  spec: ContainerSpec,
  { key, folder, stored }: AgentProgram,
  { signal, onStep }: SandboxOptions,
): Promise<string> {
  const volume = `paranoia-agent-${key.slice(0, 32)}`;
  await engine.docker.createVolume({ Name: volume, Labels: { [imageLabel]: 'agent' } });
  const open = () => openContainer(engine, { ...spec, volume, purpose: { network: 'none' } });
  await withSandbox({ open }, signal, async ({ container, supervisor }) => {
    if (!(await supervisor.ask(`[ -d ${mountPoints.program} ]`)).status) return;
    onStep?.("sending the agent's program to the engine");
    const draft = `${mountPoints.program}.${randomBytes(6).toString('hex')}`;
    await supervisor.run(`mkdir ${draft}`);
    // COPYFILE_DISABLE keeps macOS from adding a file of attributes for each one.
    const tar = spawn('tar', ['-cf', '-', '-C', folder, '.'], {
      env: { PATH: process.env.PATH, COPYFILE_DISABLE: '1' },
      stdio: ['ignore', 'pipe', 'ignore'],
      detached: true,
    });
    try {
      const sent = container.putArchive(tar.stdout, { path: draft });
      const [[status]] = await Promise.all([once(tar, 'exit') as Promise<unknown[]>, sent]);
      if (status !== 0) throw new SandboxError(`${folder} could not be read`);
    } finally {
      tar.kill();
    }
    stored?.verify();
    // The rename makes it whole or absent. When two runners race, the first one's stays.
    await supervisor.run(`chown -hR 0:0 ${draft} && chmod -R a+rX ${draft} &&
      { mv -T ${draft} ${mountPoints.program} || { rm -rf ${draft}; [ -d ${mountPoints.program} ]; }; }`);
  });
  return volume;
}
