import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { provided } from '../environment.js';
import { SandboxError, withSandbox, type Program, type SandboxOptions } from '../sandbox.js';
import { openContainer, type ContainerSpec } from './container.js';
import { imageLabel, type Engine } from './engine.js';

/**
 * Uploads a program to a volume, once for each engine, and gives the volume's name. A layer on
 * every base would cost its size again for each repository.
 */
export async function fillVolume(
  engine: Engine,
  spec: ContainerSpec,
  { key, folder, stored }: Program,
  { signal, onStep }: SandboxOptions,
): Promise<string> {
  const volume = `paranoia-agent-${key.slice(0, 32)}`;
  await engine.docker.createVolume({ Name: volume, Labels: { [imageLabel]: 'agent' } });
  const open = () => openContainer(engine, { ...spec, volume, purpose: { network: 'none' } });
  await withSandbox({ open }, signal, async ({ container, supervisor }) => {
    if (!(await supervisor.ask(`[ -d ${provided.program} ]`)).status) return;
    onStep?.("sending the agent's program to the engine");
    const draft = `${provided.program}.${randomBytes(6).toString('hex')}`;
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
      { mv -T ${draft} ${provided.program} || { rm -rf ${draft}; [ -d ${provided.program} ]; }; }`);
  });
  return volume;
}
