import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { defaultLimits } from '../../src/dataset/schemas/config.js';
import { bundled } from '../../src/platform/locations.js';
import { findProgram } from '../../src/platform/programs.js';
import { bwrapBackend } from '../../src/sandbox/bwrap/backend.js';

/** Gives a path in the folder of reference material, which is not part of the project. */
export const reference = (...path) =>
  [process.env.PARANOIA_TEST_REFERENCE ?? bundled('../shared/reference'), ...path].join('/');

/** Gives a path in the folder where scripts/peers.sh installs the programs that the peer tests use. */
export const peers = (...path) => [process.env.PARANOIA_TEST_PEERS, ...path].join('/');

let bwrap;

/** Each function returns the reason to skip a test, or nothing if this machine has what is needed. */
const skipReasons = {
  host: () => undefined,
  bwrap: () =>
    (bwrap ??= bwrapBackend
      .create({ limits: defaultLimits, hidden: [] })
      .probe()
      .then(
        () => undefined,
        (error) => error.message.split('\n')[0],
      )),
  docker: () =>
    !process.env.PARANOIA_TEST_DOCKER_HOST &&
    'needs an engine for tests alone, named in PARANOIA_TEST_DOCKER_HOST',
  dockerd: () =>
    (process.getuid?.() !== 0 || !findProgram('dockerd') || !process.env.PARANOIA_BASE_IMAGE) &&
    'needs root, dockerd and PARANOIA_BASE_IMAGE, for an engine to restart',
  'docker-registry': () => !findProgram('docker-registry') && 'needs docker-registry',
  reference: () =>
    !existsSync(reference()) && 'needs the folder that PARANOIA_TEST_REFERENCE names',
  chromium: () => !findProgram('chromium') && 'needs chromium for a browser',
  peers: () =>
    !process.env.PARANOIA_TEST_PEERS &&
    'needs the folder that scripts/peers.sh makes, named in PARANOIA_TEST_PEERS',
  redis: () =>
    !(findProgram('redis-server') && findProgram('openssl')) && 'needs redis-server and openssl',
  netns: () =>
    (process.getuid?.() !== 0 || !findProgram('ip')) && 'needs root and ip, for network namespaces',
  shells: () => !(findProgram('zsh') && findProgram('fish')) && 'needs zsh and fish',
  registry: () =>
    spawnSync('npm', ['view', 'node@24.0.0', 'version', '--fetch-retries=0']).status !== 0 &&
    'needs npm and a registry',
  unprivileged: () =>
    process.getuid?.() === 0 && !findProgram('setpriv') && 'needs setpriv, to stop being root',
  script: () => !findProgram('script') && 'needs script for a terminal',
  tmux: () => !findProgram('tmux') && 'needs tmux for a terminal',
  linux: () => process.platform !== 'linux' && 'needs Linux',
};

/** Skips the test, with the reason, unless this machine has each of these. */
export async function needs(context, ...things) {
  for (const thing of things) {
    const reason = await skipReasons[thing]();
    if (reason) context.skip(reason);
  }
}
