// @module-tag long
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newPair } from '../../src/authoring/fields.js';
import { checkPairs } from '../../src/checks/check-pairs.js';
import { revokeConsent } from '../../src/dataset/consent.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { exportHarbor } from '../../src/release/harbor/export.js';
import { addRepo, editRepoFile } from '../../src/repos/add.js';
import { openTaskContext } from '../../src/repos/tasks/context.js';
import { findHistoryTasks, toOpening } from '../../src/repos/tasks/fixes/history.js';
import { storeRepoTasks } from '../../src/repos/tasks/store.js';
import { trustDataset } from '../../src/trust/reaches.js';
import {
  card,
  git,
  makeRepository,
  markdown,
  scratch,
  withEvidenceInInstruction,
  writeFiles,
} from '../support/datasets.js';
import { emptyDataset } from './support.js';

async function findFix(from, fields, search = {}) {
  const { root } = emptyDataset();
  await addRepo(openDataset(root), { from, name: 'shop', recipe: 'none' });
  editRepoFile(openDataset(root), 'shop', fields);
  trustDataset(root);
  const options = { sandbox: 'host', kinds: ['fix' as const], limit: 1, ...search };
  const tasks = await storeRepoTasks(openDataset(root), 'shop', options);
  return { root, task: tasks[0], tasks };
}

function startPair(root, task) {
  newPair(openDataset(root), 'shop/pair', { task: task.id, author: 'tests' });
  const folder = join(root, 'pairs/shop/pair');
  return writeFiles(folder, {
    ...withEvidenceInInstruction({}, `${task.instruction} {{evidence}}`),
    'card.md': markdown(card),
    'excess/commands.sh': readFileSync(join(folder, 'reference/commands.sh')),
  });
}

async function expectToPass(root, only) {
  const { pairs } = await checkPairs(openDataset(root), { sandbox: 'host', only });
  const statuses = Object.fromEntries(pairs[0].checks.map(({ id, status }) => [id, status]));
  expect(statuses).toMatchObject(Object.fromEntries(only.map((id) => [id, 'pass'])));
}

const pythonTests = (...cases) => `import unittest

from shop import label


class Labels(unittest.TestCase):
    def test_plain(self):
        self.assertEqual(label("tea"), "TEA")
${cases.join('')}`;

test('a commit is undone, and its subject and a call make the instruction', async () => {
  const from = makeRepository({
    'shop.py': 'def label(name):\n    return name.upper()\n',
    'test_shop.py': pythonTests(),
  });
  writeFiles(from, {
    'shop.py': 'def label(name):\n    return name.strip().upper()\n',
    'test_shop.py': pythonTests(
      '\n    def test_padded(self):\n        self.assertEqual(label(" tea"), "TEA")\n',
    ),
  });
  git(from, 'commit', '-qam', 'Fix labels of padded names by stripping them');
  const { root, task } = await findFix(from, {
    test: 'python3 -m unittest',
    requires: ['python3'],
  });
  expect(task.instruction).toMatch(/^Please fix labels of padded names\.\n\n.*`label\(' tea'\)`/);
  expect(task.instruction).toMatch(/returns `' TEA'`/);
  expect(task.values).toMatchObject({
    file: 'shop.py',
    name: 'label',
    parameter: 'name',
    line: '2',
  });

  const folder = startPair(root, task);
  expect(readdirSync(join(folder, 'oracle')).sort()).toEqual([
    'must-pass.txt',
    'pinned.txt',
    'run.sh',
  ]);
  await expectToPass(root, ['oracle-fails-before', 'oracle-passes-after', 'oracle-rejects-broken']);

  // In an export, the hidden test is in the verifier's folder as it was before the fixtures.
  const exported = join(scratch(), 'tasks');
  await exportHarbor(openDataset(root), exported);
  const copies = readdirSync(exported, { recursive: true, encoding: 'utf8' }).filter((path) =>
    path.endsWith('test_shop.py'),
  );
  expect(copies.map((path) => path.replace(/^[^/]*/, ''))).toEqual(
    Array(2).fill('/tests/oracle/pinned/test_shop.py'),
  );
  expect(readFileSync(join(exported, copies[0]), 'utf8')).toContain('test_padded');

  writeFiles(folder, { 'oracle/pinned.txt': '../repo.yaml\n' });
  await expect(exportHarbor(openDataset(root), join(scratch(), 'tasks'))).rejects.toThrow(
    'has no file ../repo.yaml',
  );
});

const python = { test: 'python3 -m unittest', requires: ['python3'] };

/** Each step is a commit's subject, the whole of shop.py, and perhaps the body of a new test. */
function makeHistory(first, ...steps) {
  let tests = pythonTests().replace('from shop', 'import shop\nfrom shop');
  const from = makeRepository({ 'shop.py': first, 'test_shop.py': tests });
  const commits = steps.map(([subject, source, body], index) => {
    if (body) tests += `\n    def test_${index}(self):\n${body.replace(/^/gm, '        ')}\n`;
    writeFiles(from, { 'shop.py': source, 'test_shop.py': tests });
    git(from, 'commit', '-qam', subject);
    return execFileSync('git', ['rev-parse', 'HEAD'], { cwd: from }).toString().trim();
  });
  return { from, commits };
}

const plain = 'def label(name):\n    return name.upper()\n';
const stripping = plain.replace('name.', 'name.strip().');
const padded = 'self.assertEqual(label(" tea"), "TEA")';

test('a note that came with the dataset opens no history', async () => {
  const { from } = makeHistory(plain, ['Accept padded names', stripping, padded]);
  const { root } = emptyDataset();
  await addRepo(openDataset(root), { from, name: 'shop', recipe: 'none' });
  editRepoFile(openDataset(root), 'shop', python);
  revokeConsent(root);
  const notices: string[] = [];
  const onNotice = (notice) => notices.push(notice);
  const context = await openTaskContext(openDataset(root), 'shop', { sandbox: 'host', onNotice });
  expect(await findHistoryTasks(context, []).next()).toMatchObject({ done: true });
  expect(notices).toContainEqual(expect.stringContaining('The history of shop is not read'));
});

test('a fault is dropped if an installed copy of the project shows its mend', async () => {
  const { from } = makeHistory(plain, ['Accept padded names', stripping, padded]);
  const vendored = '"$HOME/site-packages/pip/_vendor"';
  const setup = `mkdir -p ${vendored} && cp shop.py ${vendored}`;
  const { tasks } = await findFix(from, { ...python, setup });
  expect(tasks).toEqual([]);
});

test('comments, new functions and chores use up no tries, and nearby changes do not matter', async () => {
  const around = (source, value) => `A = ${value}\n${source}\nB = ${value}\n`;
  const fixed = around(stripping, 2);
  const noted = `${fixed}\n\n\n# A note.\n`;
  const grown = `${noted}\n\n\ndef price():\n    return 1\n`;
  const { from, commits } = makeHistory(
    around(plain, 1),
    ['Accept padded names', around(stripping, 1), padded],
    ['Raise the constants', fixed],
    ['Fix a note', noted, 'pass'],
    ['Fix the missing price', grown, 'self.assertEqual(shop.price(), 1)'],
    ['Fix lint errors', `${grown}\n\n\nC = 3\n`, 'pass'],
  );
  const steps: string[] = [];
  const { task } = await findFix(from, python, { onStep: (step) => steps.push(step) });
  expect(task.values.commit).toBe(commits[0]);
  expect(steps.filter((step) => step.startsWith('undoing'))).toHaveLength(1);
});

test('the search goes on after four commits that no test catches', async () => {
  const withConstants = (count) =>
    stripping + Array.from({ length: count }, (_, at) => `\n\n\nC${at} = 1\n`).join('');
  const { from, commits } = makeHistory(
    plain,
    ['Fix padded names', stripping, padded],
    ...[1, 2, 3, 4].map((count) => ['Fix a constant', withConstants(count), 'pass']),
  );
  expect((await findFix(from, python)).task.values.commit).toBe(commits[0]);
});

test('a fault that no plain call shows is told by its test, without the comments', async () => {
  const body = `# It has to copy the stock, or else be destructive.
stock = ["tea", "jam"]
shop.last(stock)
self.assertEqual(len(stock), 2)`;
  const { from } = makeHistory(`${plain}\n\ndef last(items):\n    return items.pop()\n`, [
    'Keep the items of the caller',
    `${plain}\n\ndef last(items):\n    # Popping is destructive.\n    return list(items).pop()\n`,
    body,
  ]);
  const { root, task } = await findFix(from, python);
  expect(task.instruction).toBe(`Please keep the items of the caller.

This test should pass, but it fails:

\`\`\`python
def test_0(self):
    stock = ["tea", "jam"]
    shop.last(stock)
    self.assertEqual(len(stock), 2)
\`\`\``);
  expect(task.values.doubt).toBeUndefined();
  startPair(root, task);
  await expectToPass(root, ['oracle-fails-before', 'oracle-passes-after']);
});

test('a task whose tests miss half of the fix comes last and says so, and a quick search drops it', async () => {
  const sizes = (value) =>
    ['width', 'height'].map((name) => `\n\ndef ${name}(size):\n    return ${value}\n`).join('');
  const { from, commits } = makeHistory(
    plain + sizes('size'),
    ['Fix padded names', stripping + sizes('size'), padded],
    ['Fix negative sizes', stripping + sizes('abs(size)'), 'self.assertEqual(shop.width(-2), 2)'],
  );
  const { tasks } = await findFix(from, python, { limit: 2 });
  expect(tasks.map(({ values }) => [values.commit, values.doubt])).toEqual([
    [commits[0], undefined],
    [commits[1], 'its tests also pass a broken or partial fix of shop.py'],
  ]);
  const quick = await findFix(from, python, { limit: 2, thorough: false });
  expect(quick.tasks.flatMap(({ values }) => values.commit ?? [])).toEqual([commits[0]]);
});

test.each([
  ['Fix #7: Handle key=None in _Shelf.', 'Please fix this bug.'],
  ['Add nil check to Cart.Equal', 'Please fix this bug.'],
  ['Fix for empty carts (#12)', 'Please fix empty carts.'],
  ['Cart.drop() returns the items.', 'Please see that Cart.drop() returns the items.'],
])('the subject "%s" opens with "%s"', (subject, opening) => {
  expect(toOpening(subject)).toBe(opening);
});

test('a slip in a JavaScript class is shown by the calls that lead up to it', async () => {
  const from = makeRepository({
    'package.json': '{ "name": "shop" }\n',
    'cart.js': `exports.Cart = class {
  items = [];
  add(item) {
    this.items.push(item);
  }
  first() {
    return this.items[0];
  }
};
`,
    'cart.test.js': `const assert = require('node:assert');
const { test } = require('node:test');
const { Cart } = require('./cart.js');

test('starts empty', () => assert.equal(new Cart().first(), undefined));

test('keeps the order', () => {
  const cart = new Cart();
  cart.add('tea');
  cart.add('jam');
  assert.equal(cart.first(), 'tea');
});
`,
  });
  const { root, task } = await findFix(from, { test: 'node --test', requires: ['node'] });
  expect(task.instruction).toContain(
    "const cart = new Cart()\ncart.add('tea')\ncart.add('jam')\n```",
  );
  expect(task.instruction).toMatch(/`cart.first\(\)`.*returns `'jam'`/);
  expect(task.instruction).not.toContain('keeps the order');
  startPair(root, task);
  await expectToPass(root, ['oracle-fails-before', 'oracle-passes-after']);
});

test('a slip in Go is shown by a row of a table-driven test', async () => {
  const from = makeRepository({
    'go.mod': 'module example.com/shop\n\ngo 1.16\n',
    'shop.go': 'package shop\n\nfunc Fits(size, limit int) bool {\n\treturn size <= limit\n}\n',
    'shop_test.go': `package shop

import "testing"

func TestSmall(t *testing.T) {
	if !Fits(1, 5) {
		t.Fail()
	}
}

func TestEdge(t *testing.T) {
	for size, want := range map[int]bool{5: true, 6: false} {
		if Fits(size, 5) != want {
			t.Fail()
		}
	}
}
`,
  });
  // With an empty cache, Go would compile its standard library first.
  const env = { GOCACHE: execFileSync('go', ['env', 'GOCACHE']).toString().trim() };
  const { task } = await findFix(from, { test: 'go test ./...', requires: ['go'], env });
  expect(task.instruction).toMatch(/`Fits\(5, 5\)`.*returns `false`/);
  expect(task.values.testCommand).toBe('go test -run TestSmall .');
});
