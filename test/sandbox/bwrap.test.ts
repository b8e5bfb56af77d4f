import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadRepo } from '../../src/dataset/repo.js';
import { makeDataset, scratch } from '../support/datasets.js';
import { needs } from '../support/needs.js';
import { layOutWorkspace, sandboxContract } from './contract.js';

sandboxContract('bwrap');

test.for([
  ['A: "a\\u0000--setenv\\u0000B\\u0000b"', 'env holds a NUL'],
  ['A=B: b', '"A=B" cannot name a variable'],
])("a repository's variable cannot add an argument of bwrap's: %j", ([env, message]) => {
  const files = { 'pairs/greeter/repo.yaml': `source: { path: source }\nenv:\n  ${env}\n` };
  expect(() => loadRepo(makeDataset({ files }), 'greeter')).toThrow(
    new RegExp(`^pairs/greeter/repo.yaml:\\d+: ${message}`),
  );
});

test('a sandbox that a full disk keeps from opening leaves no process and no folder', async (context) => {
  await needs(context, 'bwrap', 'netns');
  const workspace = await layOutWorkspace('bwrap', makeDataset());
  const children = () =>
    process.getActiveResourcesInfo().filter((kind) => kind === 'ProcessWrap').length;
  const before = children();
  const disk = scratch();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=256k', 'tmpfs', disk]);
  onTestFinished(() => execFileSync('umount', ['--lazy', disk]));
  vi.stubEnv('TMPDIR', disk);
  spawnSync('dd', ['if=/dev/zero', `of=${disk}/filler`, 'bs=4k']);
  // Room is made page by page, so that each write during the opening fails once.
  let failures = 0;
  for (let sandbox; !sandbox; failures++) {
    sandbox = await workspace.base.open().catch(() => undefined);
    await sandbox?.close();
    expect(readdirSync(disk)).toEqual(['filler']);
    await expect.poll(children).toBeLessThanOrEqual(before);
    execFileSync('truncate', ['-s', '-4096', `${disk}/filler`]);
  }
  expect(failures).toBeGreaterThan(2);
});
