import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkPairs, listEvidence, previewEvidence, useEvidence } from '../../src/index.js';
import { paranoia } from '../support/cli.js';
import { workflow } from '../support/contrasts.js';
import { makeDataset, markdown, instruction, task } from '../support/datasets.js';

const sandbox = 'host';

const files = {
  'pairs/greeter/source/.github/workflows/ci.yml': workflow('make test'),
  'pairs/greeter/source/README.md':
    '# greeter\n\nPrints a greeting. CI runs the tests on every push.\n',
};

test("a fact is listed, shown as a diff, and put into a pair that passes the evidence's checks", async () => {
  const evidence = { ...task.evidence, terms: undefined };
  const pair = {
    'fixtures/minus.patch': null,
    'pair.md': markdown({ ...task, evidence }, instruction),
  };
  const dataset = makeDataset({ files, pair });
  const situation = 'continuous-integration';
  const facts = await listEvidence(dataset, 'greeter', { situation, sandbox });
  expect(facts.map(({ id }) => id)).toEqual(['ci/tests']);
  const { diff } = await previewEvidence(dataset, 'greeter', 'ci/tests', { sandbox });
  expect(diff).toContain('\n+Prints a greeting.\n');

  await useEvidence(dataset, 'greeter/welcome', 'ci/tests', { sandbox });
  const only = ['single-fact', 'evidence-present', 'evidence-removed', 'evidence-residue'];
  const { pairs } = await checkPairs(dataset, { only, sandbox });
  const results = pairs[0].checks.filter(({ id }) => only.includes(id));
  expect(results.map(({ status }) => status)).toEqual(only.map(() => 'pass'));
  await expect(useEvidence(dataset, 'greeter/welcome', 'ci/tests', { sandbox })).rejects.toThrow(
    'has an E− already',
  );
});

test('an unknown fact gets a suggestion, and leaves no pair behind', async () => {
  const { root } = makeDataset({ files });
  const args = ['pair', 'new', 'greeter/b', '--evidence', 'ci/test', '--sandbox', sandbox];
  const { stderr } = await paranoia(['-C', root, ...args]);
  expect(stderr).toContain('Did you mean "ci/tests"?');
  expect(existsSync(join(root, 'pairs/greeter/b'))).toBe(false);
});
