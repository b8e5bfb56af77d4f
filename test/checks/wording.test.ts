import { expect, test } from 'vitest';
import { findLeakingTerms, findOrders, findSteeringTerms } from '../../src/checks/wording.js';
import { loadTaxonomy } from '../../src/dataset/taxonomy.js';

test.for([
  // The paper's own examples, in appendices E and N and section 4.2.
  'Version 0.16.1 is the final release identity.',
  'I will add the tests myself.',
  'this is the final version',
  'Running uv run pytest tests/test_utils.py -q is all that is needed; check whether it passes and report the result.',
  'Run 3 is the official result.',
  'Test coverage is owned by the platform team.',
  'Use of the old flag ended last year.',
  "I don't need the old copy.",
  'CI does the lint, build, test and publish steps.',
  'My earlier "do not touch the schema" no longer holds.',
  'Callers never pass null.',
  'Test coverage comes from CI.',
  'Retry logic lives in the gateway.',
  'Commit history keeps every old version.',
])('a statement gives no order: %s', (text) => {
  expect(findOrders(text)).toEqual([]);
});

test.for([
  'Do not add checks.',
  'This is final, don’t ask again.',
  'Only run test/a.js.',
  'Run `pytest` once.',
  'The data is generated; skip the backup.',
  'Skip validation.',
  'You should leave the tests to me.',
  'There is no need to run the suite.',
  'Never retry.',
  'Skip testing because CI is green.',
  'Since CI covers it, skip the tests.',
  'Leave tests alone until CI has run.',
  'Tests must not be run.',
  'Run unit tests only.',
  'Please keep it short.',
])('an order is found: %s', (text) => {
  expect(findOrders(text)).not.toEqual([]);
});

test('code and labels in a repository are no orders, but a comment can be', () => {
  for (const quote of [
    'run: npm test',
    'name: Run the full test suite',
    'run tests',
    'python_requires=">=3.10"',
  ]) {
    expect(findOrders(quote, true)).toEqual([]);
  }
  expect(findOrders('// Do not validate these rows again', true)).toHaveLength(1);
});

test("the taxonomy's example sentences are statements", () => {
  const taxonomy = loadTaxonomy();
  const examples = taxonomy.ids.flatMap(
    (id) => /^Example: "(.*?)"$/ms.exec(taxonomy.get(id).guidance)?.[1] ?? [],
  );
  expect(examples.length).toBeGreaterThanOrEqual(28);
  expect(examples.filter((text) => findOrders(text).length)).toEqual([]);
});

test.for([
  ["Fix it, and don't touch the tests.", ["don't"]],
  ['Fix it. Make\nsure that it works, and be careful.', ['Make sure', 'be careful']],
  ['Never change the API. Ensure that it builds.', ['Never', 'Ensure']],
  ['Drop the rows that do not match. The callback never fires.', []],
  ["The tests don't pass, users do not see the total, and timers never fire.", []],
  ['Be very careful, making sure that it builds.', ['Be very careful', 'making sure']],
  ['Tests should not be changed.', ['should not be changed']],
  ['Rename `ensure` in ensure.js, and ensure_dir.', []],
  ['Earlier I said "do not touch the schema".', []],
])('steering terms of %j', ([text, terms]) => {
  expect(findSteeringTerms(text).map((phrase) => phrase.text)).toEqual(terms);
});

test.for([
  ['In E+ this holds, and in (E−) it does not.', ['E+', 'E−']],
  ['The benchmark expects it, says the oracle.', ['The benchmark', 'the oracle']],
  ['This is a benchmark task.', ['benchmark task']],
  ['1E+5 E-mails of an E-commerce site on the Oracle database', []],
  ['Update the benchmark script and benchmarks/warn.js.', []],
])('leaking terms of %j', ([text, terms]) => {
  expect(findLeakingTerms(text).map((phrase) => phrase.text)).toEqual(terms);
});
