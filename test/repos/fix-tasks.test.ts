// @module-tag long
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { newPair } from '../../src/authoring/fields.js';
import { checkPairs } from '../../src/checks/check-pairs.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { exportHarbor } from '../../src/release/harbor/export.js';
import { addRepo, editRepoFile } from '../../src/repos/add.js';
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

async function findFix(from, fields) {
  const { root } = emptyDataset();
  await addRepo(openDataset(root), { from, name: 'shop', recipe: 'none' });
  editRepoFile(openDataset(root), 'shop', fields);
  trustDataset(root);
  const options = { sandbox: 'host', kinds: ['fix' as const], limit: 1 };
  const [task] = await storeRepoTasks(openDataset(root), 'shop', options);
  return { root, task };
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
