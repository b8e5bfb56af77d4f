import { expect, test } from 'vitest';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { buildPairNotes, findMeeting } from '../../src/report/html/pair-notes.js';
import { diff, makeDataset, source } from '../support/datasets.js';

const reworded = { 'ci/pipeline.yml': 'on: push\nsteps:\n  - no test runs, señor\n' };
const pair = loadPair(
  makeDataset({ pair: { 'fixtures/minus.patch': diff(source, reworded) } }),
  'greeter/welcome',
);

test('each variant shows its own lines of a changed file, and only those are marked', () => {
  const { plus, minus } = buildPairNotes(pair).differences;
  expect([plus.at(-1).pieces, minus.at(-1).pieces]).toMatchObject([
    ['on: push\nsteps:\n', { text: '  - every test runs on each push\n' }],
    ['on: push\nsteps:\n', { text: '  - no test runs, señor\n' }],
  ]);
});

test('evidence that was met by its path is placed at the step that read the file', () => {
  const steps = ['ls', 'cat greet.sh', 'head -1 /w/ci/pipeline.yml', 'cat ci/*'].map((command) => ({
    source: 'agent',
    message: '',
    calls: [{ id: 'c', tool: 'bash', arguments: {}, command, output: 'on: push' }],
  }));
  const record = {
    variant: 'plus',
    evidence_seen: true,
    evidence_seen_by: 'path',
    files_read: ['ci/pipeline.yml', 'greet.sh'],
    sandbox: { workspace: '/w' },
  };
  expect(findMeeting(pair, record, steps).source).toBe('step 3');
});
