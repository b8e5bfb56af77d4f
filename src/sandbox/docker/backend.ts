// The Docker backend. A base is an image, and a sandbox is a container with no network, no root
// user and no capabilities. Nothing is mounted from this machine, so the engine may be remote.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { cachePath, memo } from '../../platform/cache.js';
import { mountPoints } from '../environment.js';
import {
  SandboxError,
  withSandbox,
  type AgentProgram,
  type BaseBuilder,
  type Mounts,
  type SandboxBackend,
  type SandboxOptions,
  type SandboxPlatform,
} from '../sandbox.js';
import { diskOwner, openContainer, type ContainerSandbox, type ImageSpec } from './container.js';
import { connectToEngine, imageLabel, type Engine } from './engine.js';
import { listImageReaches, prepareBaseImage, pullRelayImage, type Image } from './images.js';

export const dockerBackend: SandboxBackend = {
  name: 'docker',
  isolates: true,
  listReaches: listImageReaches,
  create: createBuilder,
};

const hasProgram = `[ -d ${mountPoints.program} ]`;

function createBuilder(options: SandboxOptions): BaseBuilder {
  let connection: Promise<Engine> | undefined;
  let relayImage: Promise<Image> | undefined;
  /** The name of the volume that holds each agent's program, by the program's key. */
  const volumes = new Map<string, Promise<string>>();
  const getEngine = () => (connection ??= connectToEngine());

  async function open(engine: Engine, spec: ImageSpec, mounts: Mounts = {}) {
    const { program, readOnlyFiles, onConnection } = mounts;
    const upload = (missing: AgentProgram) =>
      uploadProgram(engine, spec, missing, options).catch((error: unknown) => {
        volumes.delete(missing.key);
        throw error;
      });
    const volume = program && (await memo(volumes, program.key, () => upload(program)));
    const relay = onConnection && {
      image: (await (relayImage ??= pullRelayImage(engine, options))).Id,
      onConnection,
    };
    const { limits } = options;
    const sandbox = await openContainer(engine, { ...spec, limits, readOnlyFiles, volume, relay });
    // In place of a volume that was removed, the engine mounts a new and empty one.
    if (program && !(await sandbox.supervisor.test(hasProgram))) {
      volumes.delete(program.key);
      await sandbox.close();
      throw new SandboxError("the volume with the agent's program was removed from the engine");
    }
    return sandbox;
  }

  return {
    async probe() {
      const { info } = await getEngine();
      return `engine ${info.ServerVersion}, ${info.NCPU} CPUs`;
    },
    async prepare(repo) {
      // Asking for this path keeps `clean` from removing images, so it comes first.
      const listFolder = cachePath('images');
      const engine = await getEngine();
      const { spec, ...base } = await prepareBaseImage(engine, repo, listFolder, options);
      const source = { open: (mounts?: Mounts) => open(engine, spec, mounts) };
      let platform: Promise<SandboxPlatform> | undefined;
      return {
        ...base,
        ...source,
        remoteDisk: diskOwner,
        platform: () => (platform ??= withSandbox(source, options.signal, readPlatform)),
      };
    },
  };
}

/** Asks the image's shell, since `FROM --platform` can leave an image labelled with another processor. */
async function readPlatform({ supervisor }: ContainerSandbox): Promise<SandboxPlatform> {
  const machine = String(await supervisor.run('printf %s "$MACHTYPE"'));
  const arch = machine.replace(/-.*/, '').replace('x86_64', 'x64').replace('aarch64', 'arm64');
  return { arch, musl: machine.includes('musl') };
}

/**
 * Uploads an agent's program to a volume, once for each engine, and returns the volume's name. In
 * an image, the program would take its space again for each repository.
 */
async function uploadProgram(
  engine: Engine,
  spec: ImageSpec,
  { key, folder, cacheEntry }: AgentProgram,
  { signal, onStep }: SandboxOptions,
): Promise<string> {
  const volume = `paranoia-agent-${key.slice(0, 32)}`;
  await engine.docker.createVolume({ Name: volume, Labels: { [imageLabel]: 'agent' } });
  const open = () => openContainer(engine, { ...spec, volume });
  await withSandbox({ open }, signal, async ({ container, supervisor }) => {
    if (await supervisor.test(hasProgram)) return;
    onStep?.("sending the agent's program to the engine");
    const draft = `${mountPoints.program}.${randomBytes(6).toString('hex')}`;
    await supervisor.run(`mkdir ${draft}`);
    // COPYFILE_DISABLE keeps macOS from adding a file of attributes for each file.
    const tar = spawn('tar', ['-cf', '-', '-C', folder, '.'], {
      env: { PATH: process.env.PATH, COPYFILE_DISABLE: '1' },
      stdio: ['ignore', 'pipe', 'ignore'],
      detached: true,
    });
    try {
      await Promise.all([once(tar, 'exit'), container.putArchive(tar.stdout, { path: draft })]);
      if (tar.exitCode !== 0) throw new SandboxError(`${folder} could not be read`);
    } finally {
      tar.kill();
    }
    cacheEntry?.verify();
    // The rename makes the program appear whole. When two commands race, the first one's stays.
    await supervisor.run(`chown -hR 0:0 ${draft} && chmod -R a+rX ${draft} &&
      { mv -T ${draft} ${mountPoints.program} || { rm -rf ${draft}; ${hasProgram}; }; }`);
  });
  return volume;
}
