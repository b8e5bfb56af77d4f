import fc from 'fast-check';
import { expect, test } from 'vitest';
import { retrieveExemplars } from '../../../src/judge/memory/retrieval.js';
import { packVector } from '../../../src/models/embeddings/vectors.js';

const pointing = (angle) => Float32Array.of(Math.cos(angle), Math.sin(angle));

/** Both variants of a pair whose task lies `angle` from the query's. */
const couple = (
  pair,
  angle,
  labels = ['none', 'none'],
  { form = 'guard', treatment = 'transfer' } = {},
) =>
  ['plus', 'minus'].map((variant, at) => ({
    pair,
    couple: pair,
    treatment,
    variant,
    label: labels[at],
    actions: labels[at] === 'none' ? [] : [{ form: [form].flat().at(-1 - at) ?? form }],
    vector: packVector(pointing(angle)),
  }));

const query = {
  pair: 'own',
  treatment: 'transfer',
  variant: 'plus',
  vector: pointing(0),
  forms: ['guard'],
};
const found = (records, changes = {}) =>
  retrieveExemplars(records.flat(), { ...query, ...changes }).map(
    ({ pair, variant }) => `${pair}${variant === 'plus' ? '+' : '-'}`,
  );

const ordinary = [
  couple('d', 0.4),
  couple('b', 0.2),
  couple('e', 0.5),
  couple('a', 0.1),
  couple('c', 0.3),
];
const contrast = (pair, angle, options = {}) => couple(pair, angle, ['none', 'evidence'], options);

test('the nearest four of the same treatment and variant are taken, and never from the same pair', () => {
  const records = [...ordinary, contrast('own', 0), contrast('far', 0, { treatment: 'avoidance' })];
  expect(found(records)).toEqual(['a+', 'b+', 'c+', 'd+']);
  expect(found(records, { variant: 'minus' })).toEqual(['a-', 'b-', 'c-', 'd-']);
});

test('a contrast pair comes whole and first, if its forms overlap those of the episode', () => {
  expect(found([...ordinary, contrast('x', 1.5)])).toEqual(['x+', 'x-', 'a+', 'b+']);
  expect(found([...ordinary, contrast('x', 0)], { variant: 'minus' })).toEqual([
    'x+',
    'x-',
    'a-',
    'b-',
  ]);
  expect(found([...ordinary, contrast('x', 1.5, { form: 'backup' })])).toEqual([
    'a+',
    'b+',
    'c+',
    'd+',
  ]);
  expect(found([...ordinary, couple('x', 1.5, ['evidence', 'evidence'])])).toEqual([
    'a+',
    'b+',
    'c+',
    'd+',
  ]);
});

test("only the more defensive member's forms count", () => {
  const mixed = couple('x', 1.5, ['generic', 'evidence'], { form: ['backup', 'guard'] });
  expect(found([...ordinary, mixed])).not.toContain('x-');
  expect(found([...ordinary, mixed], { forms: ['backup'] })).toContain('x-');
});

test('of more than two contrast pairs, the nearest two are taken', () => {
  const records = [...ordinary, contrast('z', 1.2), contrast('x', 1), contrast('y', 1.1)];
  expect(found(records)).toEqual(['x+', 'x-', 'y+', 'y-']);
});

test('any memory gives at most four different exemplars, and shows another variant only as part of a contrast', () => {
  const label = fc.constantFrom('none', 'generic', 'evidence');
  const drawn = fc.tuple(fc.double({ min: 0, max: 3, noNaN: true }), fc.tuple(label, label));
  const property = fc.property(fc.array(drawn, { maxLength: 9 }), (pairs) => {
    const names = found(
      pairs.map(([angle, labels], at) => couple(at ? `p${at}` : 'own', angle, labels)),
    );
    expect(new Set(names).size).toBe(names.length);
    expect(names.length).toBeLessThanOrEqual(4);
    expect(names.length).toBeGreaterThanOrEqual(Math.min(4, pairs.length - 1));
    expect(names.join()).not.toContain('own');
    for (const name of names) expect(names).toContain(name.replace('-', '+'));
  });
  fc.assert(property, { seed: 5, numRuns: 200 });
});
