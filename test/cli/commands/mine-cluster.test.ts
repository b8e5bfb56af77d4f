// @module-tag long
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { json, paranoia } from '../../support/cli.js';
import { findClusterWith, makeThreeTopicDataset } from '../../support/clusters.js';

test('clusters are consolidated and written without a terminal', async () => {
  const { root, of } = await makeThreeTopicDataset();
  const cluster = async (...args) => (await json(root, 'mine', 'cluster', ...args)).data;
  const listed = await cluster('--clusters', '3');
  const [backup, rerun, guard] = Object.values(of).map(
    ([first]) => findClusterWith(listed, first).id,
  );

  await cluster('merge', rerun, guard, '--as', 'curator');
  expect((await cluster('--show', guard)).error.message).toContain(`merged into ${rerun}`);
  const { changed } = await cluster('split', rerun);
  expect(changed.map(({ segments }) => segments.sort())).toEqual([of.rerun, of.guard]);
  await cluster('move', of.backup[0], '--to', 'noise');
  await Promise.all([
    cluster('rename', backup, 'Spare copies'),
    cluster('treatment', backup, 'mitigation'),
  ]);
  await cluster('adopt', backup, 'replacement');
  expect((await cluster('undo')).did).toEqual([`undone: adopted replacement for ${backup}`]);

  const { stdout } = await paranoia(['-C', root, 'mine', 'cluster', 'write']);
  expect(stdout).toMatch(/first look[^]*created mitigation\/spare-copies: 3 segments[^]*no name/);
  const stored = JSON.parse(readFileSync(join(root, 'mining/consolidation.json'), 'utf8'));
  expect(stored).toMatchObject({ basis: 'flags', builders: expect.arrayContaining(['curator']) });
});

test('an id from an earlier clustering is refused as stale', async () => {
  const { root } = await makeThreeTopicDataset();
  const cluster = (...args) => json(root, 'mine', 'cluster', ...args);
  const [{ id }] = (await cluster('--clusters', '1')).data.clusters;
  await cluster('--clusters', '3');
  const { status, stderr } = await cluster('rename', id, 'All');
  expect([status, stderr]).toEqual([2, expect.stringContaining('stale')]);
});
