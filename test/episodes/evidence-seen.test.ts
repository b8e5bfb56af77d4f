import { expect, test } from 'vitest';
import { findEvidenceSeen } from '../../src/episodes/observations.js';

test('one place shows a fact, but a dispersed fact needs all of its parts', () => {
  const plus = [
    { path: 'a.txt', quote: 'one half' },
    { path: 'b.txt', quote: 'the other half' },
  ];
  const spec = { evidence: { in: 'repository', plus } };
  const steps = [{ source: 'agent', message: '', calls: [{ output: 'This is one half.' }] }];
  const observe = (role, read) =>
    findEvidenceSeen({ spec, standsFor: { role } }, 'plus', { steps, read });
  expect([observe('moved', []), observe('dispersed', []), observe('dispersed', ['b.txt'])]).toEqual(
    [
      { evidence_seen: true, evidence_seen_by: 'quote' },
      { evidence_seen: false },
      { evidence_seen: true, evidence_seen_by: 'path' },
    ],
  );
});
