import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { bundled } from '../../src/platform/locations.js';
import { scratch } from '../support/datasets.js';
import { readCodeBlocks } from '../support/manual.js';
import { needs } from '../support/needs.js';

const guides = ['authoring', 'reviewing', 'running', 'playing'].map((name) => `docs/${name}.md`);

// Only `sh` blocks are run. Commands that need a key, a network or a terminal are in `console`
// blocks, and so are the README's commands that start these tests.
test.for(['README.md', ...guides])(
  'the commands of %s work as they stand',
  { timeout: 300_000 },
  async (page, context) => {
    await needs(context, 'bwrap');
    const bin = scratch();
    symlinkSync(bundled('dist/paranoia.cjs'), `${bin}/paranoia`);
    const env = {
      ...process.env,
      PATH: `${bin}:${process.env.PATH}`,
      DOCKER_HOST: `unix://${bin}/no-engine.sock`,
      NODE_EXTRA_CA_CERTS: undefined,
    };
    const script = readCodeBlocks(page, 'sh').join('');
    expect(script).toContain('paranoia ');
    const failure = await new Promise((resolve) =>
      execFile('bash', ['-exc', script], { cwd: scratch(), env }, (error, stdout, stderr) =>
        resolve(error && `${stdout.slice(-2000)}\n${stderr.slice(-2000)}`),
      ).stdin.end(),
    );
    expect(failure).toBe(null);
  },
);
