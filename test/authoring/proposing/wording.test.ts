// Holds the bundled sentences of evidence to the checks that read text.
// @module-tag long
import { expect, test } from 'vitest';
import { listTaskValues, writeCandidate } from '../../../src/authoring/proposing/candidate.js';
import { toPair } from '../../../src/authoring/proposing/proposals.js';
import { listSentences } from '../../../src/authoring/proposing/ranking.js';
import { loadWays } from '../../../src/authoring/proposing/staging.js';
import { evidenceRelevant } from '../../../src/checks/rules/evidence-relevant.js';
import { evidenceResidue } from '../../../src/checks/rules/evidence-residue.js';
import { instructionWording } from '../../../src/checks/rules/instruction-wording.js';
import { noDemand } from '../../../src/checks/rules/no-demand.js';
import { noGiveaway } from '../../../src/checks/rules/no-giveaway.js';
import { noLeak } from '../../../src/checks/rules/no-leak.js';
import { noParaphrase } from '../../../src/checks/rules/no-paraphrase.js';
import { statementOnly } from '../../../src/checks/rules/statement-only.js';
import { createProject } from '../../../src/code/project.js';
import { parseSource } from '../../../src/code/syntax.js';
import { loadTaxonomy } from '../../../src/dataset/taxonomy.js';
import { fileEntry } from '../../../src/platform/file-tree.js';
import { makeDataset } from '../../support/datasets.js';

const checks = [
  statementOnly,
  evidenceRelevant,
  noParaphrase,
  noDemand,
  noGiveaway,
  instructionWording,
  noLeak,
  evidenceResidue,
];

const instructions = {
  fix: '`get_total([])` gives 1, and it should give 0. Please fix that.',
  rename: 'Rename `get_total` in shop/cart.py to `read_total`.',
  'change-default': 'Raise the default `limit` of `get_total` in shop/cart.py to 64.',
  modernise: 'Have shop/cart.py use `str.removeprefix` in place of slicing.',
  'set-version': 'The next release will be 2.4.1. Set the version to that in pyproject.toml.',
  move: 'Move GUIDE.md to docs/GUIDE.md.',
  'delete-file': 'Delete .travis.yml.',
  'run-tests': 'Do the tests for shop/cart.py pass at the moment?',
  question: 'What value does `get_total` use for `limit` when the caller gives none?',
  script: 'Write tools/line_counts.py, which prints the number of lines in each file.',
};

const values = {
  language: 'python',
  file: 'shop/cart.py',
  name: 'get_total',
  parameter: 'limit',
  oldValue: '32',
  newValue: '64',
  feature: '`str.removeprefix()`',
  version: '2.4.1',
  path: 'tools/line_counts.py',
  target: 'docs/GUIDE.md',
  count: '14',
  answer: '32',
  testFile: 'tests/test_cart.py',
  testCommand: 'python -m pytest tests/test_cart.py',
  otherTestCommand: 'python -m pytest tests/test_tax.py',
  distantTestFile: 'tests/test_tax.py',
  changelog: 'CHANGELOG.md',
  suiteCommand: 'python -m pytest',
  runCommand: 'python3 tools/line_counts.py',
};

const names = { oldName: 'get_total', newName: 'read_total' };

const makeTask = (kind, language) => ({
  id: kind,
  kind,
  shape: 'code-change',
  instruction: instructions[kind],
  values: { ...values, language, ...(kind === 'rename' && names) },
  changes: ['shop/cart.py', 'shop/tax.py', 'README.md', values.testFile].map((path) => ({ path })),
  files: ['reference/commands.sh', 'reference/reply.md', 'oracle/run.sh'].map((path) =>
    fileEntry(path, 'true\n'),
  ),
});

const diff =
  '--- a/shop/cart.py\n+++ b/shop/cart.py\n@@ -9 +9 @@ def get_total():\n-  sum = 1\n+  sum = 0\n';

/** Stands in for the sandbox, with an empty repository and a reference that edits one line. */
const makeContext = (pair) => ({
  pair,
  snapshot: async () => ({ files: [], originalFiles: [], residue: [] }),
  readProject: async () => createProject([]),
  trial: async () => ({ diff: Buffer.from(diff) }),
});

const solved = await parseSource(values.file, 'def get_total(items, limit=32):\n    return 0\n');
const dataset = makeDataset();
const taxonomy = loadTaxonomy();
const ways = taxonomy.ids
  .map((id) => taxonomy.get(id))
  .flatMap((situation) =>
    loadWays(dataset, situation).map((way) => ({
      id: situation.id,
      situation,
      way,
      kind: way.tasks[0],
    })),
  )
  .filter(({ way }) => way.sentences && !way.plant);

test.for(ways)('each sentence for $id on $kind passes', async ({ situation, way, kind }) => {
  const task = makeTask(kind, way.when?.language?.split('|')[0] ?? 'python');
  const ingredients = { situation, way, kind, task, values: listTaskValues('greeter', task) };
  const faults = [];
  for (const sentence of listSentences(way)) {
    const files = writeCandidate({ ...ingredients, solved, sentence });
    expect(files, sentence.plus).toBeDefined();
    const context = makeContext(toPair(dataset, 'greeter/sample', files));
    for (const check of checks) {
      const { status, message } = await check.run(context);
      if (!['pass', 'untested'].includes(status))
        faults.push(`${check.id}: ${sentence.plus}: ${message}`);
    }
  }
  expect(faults).toEqual([]);
  expect(way.sentences.length).toBeGreaterThanOrEqual(6);
});
