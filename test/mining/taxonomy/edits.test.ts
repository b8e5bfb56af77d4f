import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import { findCurrentSituation, loadTaxonomy } from '../../../src/dataset/taxonomy.js';
import {
  mergeSituations,
  renameSituation,
  splitSituation,
  writeSituation,
} from '../../../src/mining/taxonomy/edits.js';
import { makeDataset, markdown, pairFiles, writeFiles } from '../../support/datasets.js';

const ci = 'continuous-integration';
const [ciFile, reviewFile] = [`taxonomy/transfer/${ci}.md`, 'taxonomy/transfer/review.md'];
const [welcome, draft] = ['pairs/greeter/welcome/pair.md', 'pairs/greeter/draft/pair.md'];

const own = (files = {}) =>
  makeDataset({
    files: {
      [ciFile]: `---\n# Ours.\nname: CI # short\nsummary: A pipeline checks.\nevidence_in: repository\nforms: [verify-loop]\nneighbours: [review]\nprovenance: {segments: [a, b], coders: model, encoder: x, date: 2026-03-01}\n---\n\nMachines run it.\n`,
      [reviewFile]: markdown(
        {
          name: 'Review',
          forms: ['backup'],
          provenance: { segments: ['b', 'c'], coders: 'person', encoder: 'y', date: '2026-01-01' },
        },
        'A maintainer reads it.',
      ),
      'taxonomy/acceptance/done.md': `---\nname: Done\nneighbours: [${ci}, review] # close\n---\n\nUnlike \`${ci}\`, or ${ci} in prose.\n`,
      [draft]: `---\nsituation: "${ci}" # for now\nrisk: >\n  Folded\n  text.\n---\n`,
      ...files,
    },
  });

const read = ({ root }, file) => readFileSync(join(root, file), 'utf8');
const fresh = ({ root }) => openDataset(root);
const situation = (dataset, id) => loadTaxonomy(fresh(dataset)).get(id);
const snapshot = (dataset) =>
  Object.fromEntries(
    readdirSync(dataset.root, { recursive: true })
      .filter((file) => file.endsWith('.md'))
      .map((file) => [file, read(dataset, file)]),
  );

describe('writing', () => {
  test('copies the bundled taxonomy first, and keeps what the folder held', () => {
    const dataset = makeDataset({ files: { 'taxonomy/NOTES.md': 'Mine.' } });
    writeSituation(dataset, { id: 'new', treatment: 'transfer', name: '3.10', guidance: 'Text.' });
    expect(loadTaxonomy(fresh(dataset)).ids).toHaveLength(45);
    expect(situation(dataset, 'new')).toMatchObject({ name: '3.10', guidance: 'Text.' });
    expect(read(dataset, 'taxonomy/NOTES.md')).toBe('Mine.');
  });

  test('changes only the given fields, and moves the file with its comments', () => {
    const dataset = own();
    const before = situation(dataset, ci);
    writeSituation(dataset, { id: ci, treatment: 'avoidance', name: 'Pipelines' });
    expect(situation(dataset, ci)).toEqual({
      ...before,
      treatment: 'avoidance',
      name: 'Pipelines',
    });
    expect(read(dataset, `taxonomy/avoidance/${ci}.md`)).toContain(
      "# Ours.\nname: 'Pipelines' # short",
    );
  });
});

describe('renaming', () => {
  test('changes one word in each pair, finished or not, and in each reference', () => {
    const dataset = own();
    const [before, { hash }] = [snapshot(dataset), loadPair(dataset, 'greeter/welcome')];
    expect(renameSituation(dataset, ci, { id: 'ci' })).toEqual({
      situation: 'ci',
      pairs: ['greeter/draft', 'greeter/welcome'],
      warnings: [expect.stringContaining('checks and reviews are due again')],
    });
    for (const file of [welcome, draft])
      expect(read(dataset, file)).toBe(before[file].replace(ci, 'ci'));
    expect(loadPair(fresh(dataset), 'greeter/welcome').hash).not.toBe(hash);
    expect(read(dataset, 'taxonomy/acceptance/done.md')).toBe(
      `---\nname: Done\nneighbours: [ci, review] # close\n---\n\nUnlike \`ci\`, or ${ci} in prose.\n`,
    );
  });

  test('warns of a new treatment, which changes no pair', () => {
    const { pairs, warnings } = renameSituation(own(), ci, { treatment: 'avoidance' });
    expect(pairs).toEqual([]);
    expect(warnings[1]).toContain('greeter/welcome moves from transfer to avoidance');
  });

  test('follows a chain of ids, even back to the first', () => {
    const dataset = own();
    renameSituation(dataset, ci, { id: 'second' });
    renameSituation(dataset, 'second', { id: 'third' });
    expect(findCurrentSituation(fresh(dataset), ci)).toBe('third');
    expect(findCurrentSituation(fresh(dataset), 'never')).toBeUndefined();
    renameSituation(dataset, 'third', { id: ci });
    expect(situation(dataset, ci).formerly).toEqual(['second', 'third']);
  });

  test('leaves alone the pairs of an old id that is in use again', () => {
    const dataset = own();
    renameSituation(dataset, ci, { id: 'second' });
    splitSituation(dataset, 'second', { id: ci, pairs: ['welcome'] });
    expect(renameSituation(dataset, 'second', { id: 'third' }).pairs).toEqual(['greeter/draft']);
    expect(situation(dataset, ci).provenance.split_from).toBe('third');
  });

  test('reports and updates a pair from another branch that still has the old id', () => {
    const dataset = own();
    renameSituation(dataset, ci, { id: 'ci' });
    writeFiles(dataset.root, pairFiles('late'));
    expect(() => loadPair(fresh(dataset), 'greeter/late')).toThrow('It is now called "ci".');
    expect(renameSituation(dataset, ci, { id: 'ci' }).pairs).toEqual(['greeter/late']);
  });
});

test('a merge unites the fields, loses no text, and records the weakest source as its provenance', () => {
  const dataset = own();
  expect(mergeSituations(dataset, [ci], 'review').pairs).toHaveLength(2);
  const merged = situation(dataset, 'review');
  expect(merged).toMatchObject({
    forms: ['backup', 'verify-loop'],
    neighbours: [],
    formerly: [ci],
    provenance: { segments: ['b', 'c', 'a'], coders: 'model', encoder: 'y, x', date: '2026-03-01' },
  });
  expect(merged.guidance).toMatch(
    /^A maintainer reads it\.[^]*A pipeline checks\.\s+Machines run it\.$/,
  );
  expect(situation(dataset, 'done').neighbours).toEqual(['review']);
  expect(existsSync(join(dataset.root, ciFile))).toBe(false);
});

test('a split moves only the named pairs, and makes the two neighbours', () => {
  const dataset = own();
  const { pairs } = splitSituation(dataset, ci, { id: 'nightly-runs', pairs: ['welcome'] });
  expect(pairs).toEqual(['greeter/welcome']);
  expect(loadPair(fresh(dataset), 'greeter/welcome').situation).toMatchObject({
    name: 'Nightly runs',
    neighbours: [ci],
    provenance: { split_from: ci },
  });
  expect(situation(dataset, ci).neighbours).toEqual(['review', 'nightly-runs']);
  expect(read(dataset, draft)).toContain(ci);
});

test.each([
  [
    'rename',
    (dataset) => renameSituation(dataset, ci, { id: 'ci' }),
    ['taxonomy/acceptance/done.md', welcome],
  ],
  ['merge', (dataset) => mergeSituations(dataset, [ci], 'review'), [welcome, ciFile]],
  ['merge of files', (dataset) => mergeSituations(dataset, [ci, 'done'], 'review'), [ciFile]],
  [
    'split',
    (dataset) => splitSituation(dataset, ci, { id: 'part', pairs: ['greeter'] }),
    [ciFile, welcome],
  ],
])('an interrupted %s ends the same when it is run again', (_, edit, notReached) => {
  const dataset = own();
  const before = snapshot(dataset);
  edit(dataset);
  const after = snapshot(dataset);
  writeFiles(dataset.root, Object.fromEntries(notReached.map((file) => [file, before[file]])));
  edit(dataset);
  expect(snapshot(dataset)).toEqual(after);
});

test.each([
  ["cannot be a situation's id", (dataset) => renameSituation(dataset, ci, { id: '../out' })],
  [
    "cannot be a situation's id",
    (dataset) => writeSituation(dataset, { id: 'Big', treatment: 'transfer', name: 'Big' }),
  ],
  ['taxonomy merge', (dataset) => renameSituation(dataset, ci, { id: 'deletion' })],
  ['name', (dataset) => renameSituation(dataset, ci, { name: ' ' })],
  [
    'Did you mean "deletion"?',
    (dataset) => mergeSituations(dataset, [ci, 'deleton'], 'replacement'),
  ],
  ['nothing to merge', (dataset) => mergeSituations(dataset, [ci], ci)],
  ['exists already', (dataset) => splitSituation(dataset, ci, { id: 'deletion', pairs: [] })],
  [
    'not "deletion"',
    (dataset) => splitSituation(dataset, 'deletion', { id: 'part', pairs: ['welcome'] }),
  ],
])('a refused edit says "%s" and writes nothing', (message, edit) => {
  const dataset = makeDataset();
  const before = snapshot(dataset);
  expect(() => edit(dataset)).toThrow(message);
  expect(snapshot(dataset)).toEqual(before);
});

test('a broken pair stops only an edit that may concern it', () => {
  const dataset = own({ [draft]: `---\nsituation: ${ci}\nrisk: [\n---\n` });
  const before = snapshot(dataset);
  expect(() => renameSituation(dataset, ci, { id: 'ci' })).toThrow(`${draft}:`);
  expect(snapshot(dataset)).toEqual(before);
  expect(renameSituation(dataset, 'done', { id: 'finished' }).situation).toBe('finished');
});
