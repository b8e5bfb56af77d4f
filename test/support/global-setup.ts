import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { removeTree } from '../../src/platform/file-tree.js';

/** Gives the tests their own folders. They reach only the engine in PARANOIA_TEST_DOCKER_HOST. */
export default function setup() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'pt-')));
  mkdirSync(join(root, 'tmp'));
  Object.assign(process.env, {
    TMPDIR: join(root, 'tmp'),
    PARANOIA_CACHE: join(root, 'cache'),
    XDG_DATA_HOME: join(root, 'data'),
    DOCKER_HOST: process.env.PARANOIA_TEST_DOCKER_HOST ?? `unix://${root}/no-engine.sock`,
    DOCKER_CONFIG: join(root, 'docker'),
    PARANOIA_QUEUE_SECRET: 'the secret of the tests, which guards nothing',
    PARANOIA_USER: 'tester',
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
  });
  return () => removeTree(root);
}
