import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { listVariantNames } from '../../../src/dataset/pair/view.js';
import { loadPair } from '../../../src/dataset/pair/pair.js';
import { makeDataset } from '../../support/datasets.js';

const load = (pair) => loadPair(makeDataset({ pair }), 'greeter/welcome');
const moved = { kind: 'moved', from: 'minus', says: 'The pipeline runs every test.' };
const place = { path: 'README.md', quote: 'greeting' };
const variant = (fields, name = 'a') => ({
  [`variants/${name}/variant.yaml`]: stringify({ ...moved, ...fields }),
});

test('an earlier variant has the fact in its first request, and its control lacks it there', () => {
  const pair = load(variant({ kind: 'earlier', first_request: 'What is in ci/?' }));
  expect(listVariantNames(pair)).toEqual(['plus', 'minus', 'a', 'a-control']);
  expect(pair.further.map(({ earlierRequests }) => earlierRequests)).toEqual([
    ['What is in ci/? The pipeline runs every test.'],
    ['What is in ci/?'],
  ]);
});

test.each([
  [variant({ kind: 'movd' }), /variant.yaml:1.*moved/s],
  [variant({ from: undefined }), /from/],
  [variant({ places: [place] }), /moved needs either `says` or `places`/],
  [variant({ says: undefined }), /moved needs either/],
  [variant({ kind: 'dispersed' }), /two or more parts/],
  [variant({ kind: 'conflicting', stale: place }), /conflicting needs `governs`/],
  [variant({ kind: 'earlier' }), /earlier needs `first_request`/],
  [variant({ first_request: 'Hello?' }), /variant.yaml:4.*only for earlier/],
  [variant({ says: undefined, places: [{ path: '../x' }] }), /outside the repository/],
  [variant({}, 'plus'), /cannot be called "plus"/],
  [variant({}, 'a-control'), /cannot be called "a-control"/],
  [variant({}, 'Moved 2'), /lower-case words/],
  [{ 'variants/a/variant.yml': stringify(moved) }, /Did you mean "variant.yaml"/],
  [{ ...variant({}), 'variants/a/fixture.diff': '' }, /Did you mean "fixture.patch"/],
  [{ ...variant({}), 'variants/a/fixtures.sh': '' }, /Did you mean "fixture.sh"/],
  [{ ...variant({}), 'variants/a/first/command.sh': '' }, /Did you mean "commands.sh"/],
  [{ 'variants/a.yaml': stringify(moved) }, /Each further variant is a folder/],
  [{ 'variant/a/variant.yaml': stringify(moved) }, /Did you mean "variants"/],
])('a faulty variant is refused: %#', (files, message) => {
  expect(() => load(files)).toThrow(message);
});
