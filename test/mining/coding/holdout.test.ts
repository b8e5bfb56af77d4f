import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { drawHoldout, readHeldOutIds, saveAssignment } from '../../../src/mining/coding/holdout.js';
import { holdoutReport } from '../../../src/mining/coding/reports.js';
import { cohensKappa } from '../../../src/stats/agreement.js';
import { json, paranoia } from '../../support/cli.js';
import { writeFiles } from '../../support/datasets.js';
import { makeKeptSegments, model, person } from './support.js';

const situation = (more = '') => `---\nname: A situation\n${more}\n---\nGuidance.\n`;
const files = {
  'taxonomy/avoidance/one.md': situation('provenance: { built_by: [builder] }'),
  'taxonomy/avoidance/two.md': situation(),
};
const consolidation = (basis) => ({
  'mining/consolidation.json': JSON.stringify({ basis, builders: ['consolidator'] }),
});

test('a seed fixes the sample, and a second or a late draw must be asked for', async () => {
  const { root, dataset } = await makeKeptSegments(10);
  expect([readHeldOutIds(dataset).size, holdoutReport(dataset)]).toEqual([0, undefined]);
  expect(() => drawHoldout(dataset, { size: 10 })).toThrow('leaves none to cluster');
  expect(() => drawHoldout(dataset, { kind: 'model' })).toThrow('models have kept 0');
  const { segments } = drawHoldout(dataset);
  expect([segments.length, [...readHeldOutIds(dataset)]]).toEqual([2, segments]);
  expect(() => drawHoldout(dataset)).toThrow('--replace');

  writeFiles(root, consolidation('flags'));
  expect(drawHoldout(dataset, { replace: true })).toMatchObject({ segments, late: false });
  writeFiles(root, consolidation('codes'));
  expect(() => drawHoldout(dataset, { replace: true })).toThrow('--force');
  expect(drawHoldout(dataset, { replace: true, force: true }).late).toBe(true);
  const { stdout } = await paranoia(['-C', root, 'mine', 'holdout']);
  expect(stdout).toContain('not held out from the start');
});

test('a change of mind counts only in the coverage after discussion', async () => {
  const { root, dataset } = await makeKeptSegments(2, { files });
  const [id] = drawHoldout(dataset).segments;
  saveAssignment(dataset, id, person('third'), null);
  saveAssignment(dataset, id, person('fourth'), 'one');
  saveAssignment(dataset, id, person('third'), 'one');
  expect(holdoutReport(openDataset(root))).toMatchObject({
    coverage: { count: 0, of: 1 },
    coverage_after_discussion: { count: 1, of: 1 },
    agreement: { raw: { count: 0, of: 1 } },
  });
});

test('reviewers who did not build the taxonomy assign the sample, and their assignments follow the taxonomy', async () => {
  const { root, dataset, ids } = await makeKeptSegments(6, { files });
  const held = drawHoldout(dataset, { size: 5 }).segments;
  writeFiles(root, consolidation('codes'));
  const assign = (id, who, to) => saveAssignment(dataset, id, who, to);
  for (const name of ['First', 'builder', 'consolidator'])
    expect(() => assign(held[0], person(name), 'one')).toThrow('cannot test it');
  const [third, fourth] = [person('third'), person('fourth')];
  expect(() => assign(held[0], third, 'onw')).toThrow('Did you mean "one"?');
  const other = ids.find((id) => !held.includes(id));
  expect(() => assign(other, third, 'one')).toThrow('is not held out');

  const given = [['one', 'one'], ['one', 'two'], ['two', null], [null, null], ['one']];
  for (const [at, both] of given.entries())
    both.forEach((to, n) => assign(held[at], [third, fourth][n], to));
  expect(() => assign(held[0], person('third', true), 'two')).toThrow('needs no settling');
  assign(held[2], person('third', true), 'two');
  const report = holdoutReport(dataset);
  expect(report).toMatchObject({
    coverage: { count: 2, of: 4, interval: [expect.any(Number), expect.any(Number)] },
    coverage_after_discussion: { count: 3, of: 4 },
    agreement: { raw: { count: 2, of: 4 } },
    pending: { open: [held[4]], disputed: [held[1]], missing: [] },
  });
  expect(report.uncovered.map(({ id }) => id).sort()).toEqual([held[2], held[3]]);
  const table = [
    [1, 1, 0],
    [0, 0, 1],
    [0, 0, 1],
  ];
  expect(report.agreement.kappa.value).toBeCloseTo(cohensKappa(table));

  rmSync(join(root, 'taxonomy/avoidance/two.md'));
  expect(holdoutReport(openDataset(root)).pending.open).toHaveLength(3);
  writeFiles(root, { 'taxonomy/avoidance/one.md': situation('formerly: [two]') });
  expect(holdoutReport(openDataset(root)).agreement.raw).toMatchObject({ count: 3, of: 4 });
  writeFiles(root, { 'taxonomy/avoidance/one.md': situation('provenance: { built_by: [third] }') });
  expect(holdoutReport(openDataset(root))).toMatchObject({
    discounted: ['third'],
    coverage: { of: 0, value: null },
  });
});

test("the command draws, assigns blind and reports, and says what is a model's work", async () => {
  const { root } = await makeKeptSegments(3, { files }, model);
  const holdout = (...args) => json(root, 'mine', 'holdout', '--model', ...args);
  const [id] = (await holdout('--size', '1', '--seed', '0')).data.segments;
  await holdout(id, '--as', 'third', '--assign', 'two');
  const next = await holdout('--as', 'fourth', '--next');
  expect(next.data.segments).toMatchObject([{ id, opinions: [] }]);
  expect((await holdout(id, '--as', 'fourth', '--none')).data.state).toBe('disputed');
  const { stdout } = await paranoia(['-C', root, 'mine', 'holdout', '--model']);
  expect(stdout).toMatch(/models kept[^]*assignments are models'[^]*0 of 1[^]*none \/ two/);
  expect(holdoutReport(openDataset(root)).coverage.of).toBe(0);
});
