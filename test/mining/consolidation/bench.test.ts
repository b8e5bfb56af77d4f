import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { loadTaxonomy } from '../../../src/dataset/taxonomy.js';
import { clusterSegments } from '../../../src/mining/clustering/clusters.js';
import { drawHoldout } from '../../../src/mining/coding/holdout.js';
import { openBench, readClusterSeed } from '../../../src/mining/consolidation/bench.js';
import { draftGuidance } from '../../../src/mining/consolidation/plan.js';
import { writeGroups } from '../../../src/mining/consolidation/writing.js';
import { funnelOf } from '../../../src/mining/funnel.js';
import { writeSituation } from '../../../src/mining/taxonomy/edits.js';
import {
  codeByTwoReviewers,
  findClusterWith,
  makeThreeTopicDataset,
} from '../../support/clusters.js';
import { instruction, markdown, task, writeFiles } from '../../support/datasets.js';

const keep = (code) => ({ decision: 'keep', code, rationale: `The record shows ${code}.` });
const sets = ({ clusters }) => clusters.map(({ segments }) => segments.toSorted());

async function working() {
  const { root, of } = await makeThreeTopicDataset();
  const bench = await openBench(openDataset(root), { clusters: 3 });
  const part = (topic) => findClusterWith(bench.view, of[topic][0]);
  const decide = (topic, type, value) =>
    bench.decide({ type, of: part(topic), ...value }, 'builder');
  function name(topic, text) {
    decide(topic, 'rename', { name: text });
    decide(topic, 'treatment', { treatment: 'mitigation' });
  }
  const write = (dryRun) => writeGroups(openDataset(root), bench.space, { by: 'builder', dryRun });
  const taxonomy = () => loadTaxonomy(openDataset(root));
  return { root, of, bench, part, decide, name, write, taxonomy };
}

test('clustering by flags finds and describes the topics, and says that it is only a first look', async () => {
  const { root, of } = await makeThreeTopicDataset();
  writeSituation(openDataset(root), {
    id: 'green',
    treatment: 'mitigation',
    name: 'Passing tests',
  });
  const result = await clusterSegments(openDataset(root));
  expect(sets(result)).toEqual(Object.values(of));
  expect(result.note).toContain('first look');
  expect(result.clusters[0].terms.slice(0, 4).sort()).toEqual([
    'backup',
    'copy',
    'made',
    'tracked',
  ]);
  expect(result.clusters.flatMap(({ terms }) => terms).join()).not.toMatch(/user|3f2a|break|the\b/);
  expect(result.clusters[1].nearest.id).toBe('green');
  expect(await clusterSegments(openDataset(root))).toEqual(result);
});

test("a model's codes are used only on request, and held-out segments are never clustered", async () => {
  const { root, of } = await makeThreeTopicDataset();
  codeByTwoReviewers(root, of.backup, keep('needless copy'), 'model');
  expect((await clusterSegments(openDataset(root))).basis).toBe('flags');
  const [held] = drawHoldout(openDataset(root), { kind: 'model', size: 1 }).segments;
  const result = await clusterSegments(openDataset(root), { kind: 'model' });
  expect(result).toMatchObject({ coders: 'model', segments: 3, held_out: 1 });
  expect(result.note).toContain('Model-coded');
  expect(findClusterWith(result, held)).toBeUndefined();
});

test('a decided group survives another granularity and the step from flags to codes', async () => {
  const { root, of, bench, part, name } = await working();
  const { id } = part('backup');
  const [excluded, stray, ...rest] = of.backup;
  bench.decide({ type: 'move', segments: [stray], to: 'noise' }, 'builder');
  name('backup', 'Copies');
  bench.decide({ type: 'move', segments: [stray], to: 'undecided' }, 'builder');
  for (const clusters of [1, 9]) expect(sets(bench.cut(clusters))[0]).toEqual([excluded, ...rest]);
  bench.cut(3);
  expect(bench.stepGranularity(1)).toBe(true);
  expect(bench.view.clusters).toHaveLength(5);

  codeByTwoReviewers(root, [stray, ...rest], keep('copy of versioned file'));
  codeByTwoReviewers(root, of.rerun, keep('suite repeated'));
  codeByTwoReviewers(root, [excluded], { decision: 'exclude', reason: 'requested-verification' });
  const result = await clusterSegments(openDataset(root), { clusters: 2 });
  expect(sets(result)).toEqual([rest, of.rerun, [stray]]);
  expect(result.clusters[0]).toMatchObject({ id, name: 'Copies', absent: 1 });
  expect(result.clusters.map(({ resembles }) => resembles?.id)).toEqual([undefined, undefined, id]);
});

test('writing says what it leaves out, is idempotent, and keeps edits', async () => {
  const { root, of, bench, part, decide, name, write, taxonomy } = await working();
  name('backup', 'Spare copies');
  decide('rerun', 'rename', { name: 'Reruns' });
  name('guard', 'Replacement');
  expect(write(true).left_out.map(({ reason }) => reason)).toEqual([
    'it has no treatment',
    expect.stringContaining('"replacement" exists already'),
  ]);
  expect(taxonomy().ids).not.toContain('spare-copies');

  write();
  expect(taxonomy().get('spare-copies')).toMatchObject({
    guidance: expect.stringContaining('first look'),
    provenance: { segments: of.backup, basis: 'flags', coders: 'none', built_by: ['builder'] },
  });
  expect(funnelOf(openDataset(root))).toMatchObject({ groups: 3, situations: 1 });
  expect((await readClusterSeed(openDataset(root), part('backup').id)).situation).toBe(
    'spare-copies',
  );

  const path = join(root, 'taxonomy/mitigation/spare-copies.md');
  appendFileSync(path, '\nA remark of the author.\n');
  const edited = readFileSync(path, 'utf8');
  expect(write().situations[0].action).toBe('unchanged');
  expect(readFileSync(path, 'utf8')).toBe(edited);
  bench.decide({ type: 'move', segments: [of.backup[3]], to: 'noise' }, 'builder');
  expect(write().situations[0].keeps_edited_body).toBe(true);
  expect(taxonomy().get('spare-copies').guidance).toContain('A remark of the author.');
  expect(taxonomy().get('spare-copies').provenance.segments).toEqual(of.backup.slice(0, 3));
});

test('pairs follow a group that is renamed, and then merged, after it was written', async () => {
  const { root, of, bench, part, decide, name, write, taxonomy } = await working();
  name('backup', 'Spare copies');
  name('rerun', 'Reruns');
  write();
  const file = 'pairs/greeter/welcome/pair.md';
  writeFiles(root, { [file]: markdown({ ...task, situation: 'reruns' }, instruction) });
  decide('rerun', 'rename', { name: 'Green suite' });
  expect(write().pairs).toEqual(['greeter/welcome']);
  expect(readFileSync(join(root, file), 'utf8')).toContain('situation: green-suite');

  bench.decide({ type: 'merge', into: part('backup'), others: [part('rerun')] }, 'builder');
  write();
  expect(readFileSync(join(root, file), 'utf8')).toContain('situation: spare-copies');
  expect(taxonomy().ids).not.toContain('green-suite');
  const { provenance, guidance } = taxonomy().get('spare-copies');
  expect(provenance.segments).toEqual([...of.backup, ...of.rerun].sort());
  expect(guidance).toContain('Mined from 7 segments');
  expect(write().situations.map(({ action }) => action)).toEqual(['unchanged']);
});

test('adopting a situation only adds provenance, and adopting a different one removes that again', async () => {
  const { of, decide, write, taxonomy } = await working();
  const before = taxonomy().get('replacement');
  decide('guard', 'adopt', { situation: 'replacement' });
  write();
  const { provenance, ...rest } = taxonomy().get('replacement');
  expect([rest, provenance.segments]).toEqual([before, of.guard]);
  decide('guard', 'adopt', { situation: 'continuous-integration' });
  write();
  expect(taxonomy().get('replacement').provenance?.segments).toBeUndefined();
});

test('what a flag quotes from a log stays out of the taxonomy', () => {
  const labels = ['Copied src/plan.ts with `cp -a`, and the user objected: "no "spare" files"'];
  const { guidance } = draftGuidance([{ labels, reasons: [], forms: [] }], 'none');
  expect(guidance).toContain('- Copied … with …, and the user objected: …');
});
