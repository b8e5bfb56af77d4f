import type { Repo } from '../../dataset/repo.js';
import { EnvironmentError, errorMessage } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import { findProgram } from '../../platform/programs.js';
import { openWithCachedFolders } from '../cached-folder.js';
import { buildEnvironment, sandboxPaths } from '../environment.js';
import { copyBase, makeAreas, prepareFolder } from '../local/base-folder.js';
import {
  findRepoToolchain,
  findToolchain,
  localPlatform,
  type Toolchain,
} from '../local/toolchain.js';
import { withSandbox, type Backend, type Mounts, type SandboxOptions } from '../sandbox.js';
import { openInScratch } from '../scratch.js';
import { openBwrap } from './sandbox.js';

/** Namespaces through bubblewrap: Linux, no daemon, and this machine's own programs. */
export function bwrapBackend(options: SandboxOptions): Backend {
  const mountsFor = (toolchain: Toolchain, spec: Pick<Repo['spec'], 'env'>) => {
    const known = {
      WORKSPACE: sandboxPaths.workspace,
      HOME: sandboxPaths.home,
      PATH: toolchain.path,
    };
    return {
      toolchain,
      hidden: options.hidden,
      env: buildEnvironment(spec, known),
      network: false,
    };
  };

  /** Some systems forbid user namespaces, and old builds lack overlays, so only a try can tell. */
  async function attempt(folder: string | undefined, overlay: boolean): Promise<void> {
    const mounts = mountsFor(findToolchain([], 'the bwrap sandbox'), {});
    const open = () =>
      openInScratch((scratch) => {
        makeAreas(scratch);
        return openBwrap(scratch, { ...mounts, folder: folder ?? scratch, overlay });
      });
    await withSandbox({ open }, undefined, async (sandbox) => {
      await sandbox.write('workspace', [fileEntry('probe', '')]);
      if (!(await sandbox.scan()).size) throw new Error('it needs GNU find');
    });
  }

  let overlays: Promise<boolean> | undefined;

  return {
    kind: 'bwrap',
    async probe() {
      if (process.platform !== 'linux') throw new EnvironmentError('bwrap runs only on Linux');
      if (!findProgram('bwrap')) {
        throw new EnvironmentError('bwrap is not installed', 'Install the bubblewrap package.');
      }
      await attempt(undefined, false).catch((error: unknown) => {
        const hint = 'It needs unprivileged user namespaces, which this system may forbid.';
        throw new EnvironmentError(`bwrap cannot start a sandbox: ${errorMessage(error)}`, hint);
      });
      return 'bubblewrap starts a sandbox';
    },
    async prepare(repo) {
      const toolchain = findRepoToolchain(repo);
      const mounts = mountsFor(toolchain, repo.spec);
      const openIn = (folder: string) =>
        openInScratch((scratch) =>
          openBwrap(scratch, { ...mounts, folder, overlay: false, network: true }),
        );
      const how = { kind: 'bwrap', toolchain, openIn } as const;
      const { key, folder, stored, origin, cached, tracked } = await prepareFolder(
        repo,
        how,
        options,
      );

      async function start(provisions?: Mounts) {
        overlays ??= attempt(folder, true).then(
          () => true,
          () => false,
        );
        const overlay = await overlays;
        return openInScratch(async (scratch) => {
          if (!overlay) await copyBase(folder, scratch);
          return openBwrap(scratch, {
            ...mounts,
            ...provisions,
            folder: overlay ? folder : scratch,
            overlay,
            limits: options.limits,
          });
        });
      }
      const open = (provisions?: Mounts) =>
        openWithCachedFolders([stored, provisions?.program?.stored], () => start(provisions));
      return { kind: 'bwrap', key, stored, origin, cached, tracked, platform: localPlatform, open };
    },
  };
}
