// The bubblewrap backend. It needs Linux but no daemon, and uses this machine's own programs. A base
// is a folder in the cache, and a sandbox is a set of namespaces with an overlay on that folder.
import { createReach, type Reach } from '../../dataset/consent.js';
import type { Repo } from '../../dataset/repo.js';
import { EnvironmentError, errorMessage } from '../../platform/errors.js';
import { fileEntry } from '../../platform/file-tree.js';
import { findProgram } from '../../platform/programs.js';
import { buildEnvironment, sandboxPaths } from '../environment.js';
import { copyBase, createBaseFolders, prepareLocalBase } from '../local/base-folder.js';
import {
  findRepoToolchain,
  findToolchain,
  locateProgram,
  type Toolchain,
} from '../local/toolchain.js';
import {
  withSandbox,
  type BaseBuilder,
  type SandboxBackend,
  type SandboxOptions,
} from '../sandbox.js';
import { openInScratch } from '../scratch.js';
import { findInstallation, isFamiliarProgram } from './installations.js';
import { openBwrap } from './sandbox.js';

export const bwrapBackend: SandboxBackend = {
  name: 'bwrap',
  isolates: true,
  listReaches: listProgramReaches,
  create: createBuilder,
};

/** An unfamiliar program may keep credentials among its libraries, so the user is asked first. */
function listProgramReaches({ root, file, spec }: Repo): Reach[] {
  const reaches: Reach[] = [];
  for (const name of spec.requires ?? []) {
    const program = isFamiliarProgram(name) ? undefined : locateProgram(name);
    const folders = program ? findInstallation(program).folders : [];
    const what = `requires shows agents ${folders.join(', ')}, for ${name}`;
    if (folders.length) reaches.push(createReach({ name, folders }, { root, file, what }));
  }
  return reaches;
}

function createBuilder(options: SandboxOptions): BaseBuilder {
  let hasOverlays: Promise<boolean> | undefined;

  function buildCommonSpec({ path, programs }: Toolchain, repoSpec: Pick<Repo['spec'], 'env'>) {
    const { workspace, home } = sandboxPaths;
    return {
      installations: programs.map(findInstallation),
      hidden: options.hidden,
      env: buildEnvironment(repoSpec, { WORKSPACE: workspace, HOME: home, PATH: path }),
      network: false,
    };
  }

  /** Some systems forbid user namespaces, and old builds lack overlays. Only a trial can tell. */
  async function tryOpening({ overlayOn }: { overlayOn?: string }): Promise<void> {
    const spec = buildCommonSpec(findToolchain([], 'the bwrap sandbox'), {});
    const open = () =>
      openInScratch((scratch) => {
        createBaseFolders(scratch);
        const overlay = overlayOn !== undefined;
        return openBwrap(scratch, { ...spec, folder: overlayOn ?? scratch, overlay });
      });
    await withSandbox({ open }, undefined, async (sandbox) => {
      await sandbox.write('workspace', [fileEntry('probe', '')]);
      if (!(await sandbox.scan()).size) throw new Error('it needs GNU find');
    });
  }

  return {
    async probe() {
      if (process.platform !== 'linux') throw new EnvironmentError('bwrap runs only on Linux');
      if (!findProgram('bwrap')) {
        throw new EnvironmentError('bwrap is not installed', 'Install the bubblewrap package.');
      }
      await tryOpening({}).catch((error: unknown) => {
        const hint = 'It needs unprivileged user namespaces, which this system may forbid.';
        throw new EnvironmentError(`bwrap cannot start a sandbox: ${errorMessage(error)}`, hint);
      });
      return 'bubblewrap starts a sandbox';
    },
    async prepare(repo) {
      const toolchain = findRepoToolchain(repo);
      const spec = buildCommonSpec(toolchain, repo.spec);
      return prepareLocalBase(repo, options, {
        name: 'bwrap',
        toolchain,
        openForSetup: (folder) =>
          openInScratch((scratch) =>
            openBwrap(scratch, { ...spec, folder, overlay: false, network: true }),
          ),
        async open(base, mounts) {
          hasOverlays ??= tryOpening({ overlayOn: base.folder }).then(
            () => true,
            () => false,
          );
          const overlay = await hasOverlays;
          return openInScratch(async (scratch) => {
            if (!overlay) await copyBase(base, scratch);
            const folder = overlay ? base.folder : scratch;
            return openBwrap(scratch, {
              ...spec,
              ...mounts,
              folder,
              overlay,
              limits: options.limits,
            });
          });
        },
      });
    },
  };
}
