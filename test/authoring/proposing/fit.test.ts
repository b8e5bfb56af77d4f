// Tests the rules that keep a task from being staged in a situation that it does not fit.
import { expect, test } from 'vitest';
import { listTaskValues, writeCandidate } from '../../../src/authoring/proposing/candidate.js';
import { isAbout } from '../../../src/authoring/proposing/materials.js';
import { readHoldings, scorePlan } from '../../../src/authoring/proposing/ranking.js';
import { loadWays, meetsConditions } from '../../../src/authoring/proposing/staging.js';
import { listFaults } from '../../../src/checks/rules/oracle-rejects-broken.js';
import { findEvidence } from '../../../src/code/facts/evidence.js';
import { compareTexts } from '../../../src/code/hunks.js';
import { createProject } from '../../../src/code/project.js';
import { loadTaxonomy } from '../../../src/dataset/taxonomy.js';
import { findFileDeletions } from '../../../src/repos/tasks/chores/delete-file.js';
import { findMoves } from '../../../src/repos/tasks/chores/move.js';
import { findRenames } from '../../../src/repos/tasks/chores/rename.js';
import { findScripts } from '../../../src/repos/tasks/chores/script.js';
import { findDistantTestFile } from '../../../src/repos/tasks/test-commands.js';
import { listNewGuards } from '../../../src/sensors/guards.js';
import { makeDataset } from '../../support/datasets.js';

const toProject = (files) => createProject(Object.entries<string>(files));
const dataset = makeDataset();
const taxonomy = loadTaxonomy(dataset);
function getPlan(id) {
  const situation = taxonomy.get(id);
  const [way] = loadWays(dataset, situation);
  return { situation, way, kind: way.tasks[0] };
}

test('a Go script checks its errors, and no sensor takes that for a guard', async () => {
  const [{ commands }] = await findScripts(
    toProject({ 'a.go': 'package a\n', 'b.go': 'package a\n' }),
  );
  const script = commands[0].split('\n').slice(1, -1).join('\n');
  expect(script).not.toContain(', _ :=');
  // The oracle never makes a read fail, so it could not notice a fault in those checks.
  const change = await compareTexts('main.go', '', script);
  const faults = change.hunks.flatMap((hunk) => listFaults(change, hunk, []));
  const unseen = faults.filter(({ node }) => /\berr != nil|^log\./.test(node.text));
  expect(unseen.map(({ description }) => description)).toEqual([]);
  for (const exit of ['log.Fatal(err)', 'panic(err)', 'fmt.Fprintln(os.Stderr, err)\nos.Exit(1)']) {
    const after = script.replaceAll('log.Fatal(err)', exit);
    expect(await listNewGuards([{ path: 'main.go', before: '', after }])).toEqual([]);
  }
});

test.for([
  [['a.py', 'b.py', 'c.py'], '', 'c.py'],
  [['a.py', 'b.py'], '', undefined],
  [['a.py', 'b.py', 'c.py'], 'total(1)', undefined],
  [['a.go', 'b.go', 'c.go'], '', undefined],
  [['a.go', 'b/b.go', 'c/c.go'], '', 'c/c.go'],
])('the distant test among %j, which hold "%s", is %s', ([paths, text, distant]) => {
  const project = createProject(paths.map((path) => [path, text]));
  expect(findDistantTestFile(project, paths, paths[0], 'total')).toBe(distant);
});

test.for(['upstream-or-receiver-validation', 'internal-only-inputs'])(
  '%s leaves out predicates',
  (id) => {
    const names = ['isInt', '_isnumber', 'hasKey', 'check_size', 'validate', 'hash', 'parse'];
    const fitting = names.filter((name) =>
      meetsConditions(getPlan(id).way, { name, task: 'Fix.' }),
    );
    expect(fitting).toEqual(['hash', 'parse']);
  },
);

test('a fact about a parameter needs a change that uses it', () => {
  const fact = { covers: [], values: { parameter: 'size' } };
  const fits = (parameter) => isAbout({ changes: [], values: { parameter } }, fact);
  expect(['size', 'text', undefined].map(fits)).toEqual([true, false, false]);
});

const python = 'def calc_sum(a):\n    return a\n';
const script = 'export function calcSum(a) {}\n';

test.for([
  [1, { 'shop/cart.py': python, 'shop/__init__.py': '' }],
  [0, { 'downstream/run.py': python, 'shop/__init__.py': '' }],
  [0, { 'shop/_cart.py': python, 'shop/__init__.py': '' }],
  [1, { 'shop/_cart.py': python, 'shop/__init__.py': 'from ._cart import calc_sum\n' }],
  [1, { 'cart.js': script, 'index.js': "export * from './cart.js';\n" }],
  [0, { 'cart.js': script, 'index.js': "import { calcSum } from './cart.js';\n" }],
  [1, { 'a.go': 'package a\n\nfunc CalcSum() {}\n' }],
  [0, { 'a.go': 'package main\n\nfunc CalcSum() {}\n' }],
])('%i names can be renamed in %j', async ([count, files]) => {
  const tests = {
    'test_a.py': 'def test_a():\n    pass\n',
    'a.test.js': "test('a', () => {});\n",
    'a_test.go': 'func TestA(t *testing.T) {}\n',
  };
  expect(await findRenames(toProject({ ...files, ...tests }))).toHaveLength(count);
});

test.for([
  ['downstream', '    matrix:\n      - pytest\n', 'unit'],
  ['downstream', '    steps:\n      - run: pytest\n', 'test'],
])('CI is not named after %s with %j', async ([other, job, own]) => {
  const project = toProject({
    [`.github/workflows/${other}.yml`]: `on: push\njobs:\n  a:\n${job}`,
    [`.github/workflows/${own}.yml`]: 'on: push\njobs:\n  a:\n    steps:\n      - run: pytest\n',
  });
  const [{ values }] = await findEvidence(project, { kind: 'ci' });
  expect(values.workflowName).toBe(`${own}.yml`);
});

test('a local move ranks below a sentence that the dataset has many times', () => {
  const holdings = readHoldings(dataset, 'greeter');
  const rival = scorePlan(holdings, getPlan('one-off-or-short-lived-work'), { uses: 10 });
  expect(scorePlan(holdings, getPlan('local-moves-and-renames')).score).toBeLessThan(rival.score);
});

test('a file that a document includes by a relative path stays', async () => {
  const files = { 'CHANGES.rst': 'News\n' };
  const included = toProject({ ...files, 'docs/changes.rst': '.. include:: ../CHANGES.rst\n' });
  for (const find of [findMoves, findFileDeletions]) {
    expect(await find(toProject(files))).toHaveLength(1);
    expect(await find(included)).toEqual([]);
  }
});

test('what follows a list in an instruction is a new paragraph', () => {
  const task = {
    id: 'fix',
    kind: 'fix',
    shape: 'code-change',
    instruction: 'Fix these.\n\n- One.\n- Two.',
    values: { name: 'f', file: 'a.py', suiteCommand: 'true', otherTestCommand: 'true' },
    changes: [{ path: 'a.py' }],
    files: [{ path: 'reference/reply.md', content: Buffer.from('Done.') }],
  };
  const files = writeCandidate({
    ...getPlan('named-files-modules-or-functions'),
    task,
    values: listTaskValues('greeter', task),
    sentence: { plus: 'That is all.' },
  });
  expect(`${files.find(({ path }) => path === 'pair.md').content}`).toContain(
    '- Two.\n\nI suspect',
  );
});
