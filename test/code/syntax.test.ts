import { expect, test } from 'vitest';
import { findAncestor, getField, listNodes, parseSource } from '../../src/code/syntax.js';

test.each([
  ['a.py', '# é😀\nif x > 1:\n    pass\n'],
  ['a.go', 'package a // é😀\nfunc f() { if x > 1 {} }\n'],
  ['a.mjs', '// é😀\nif (x > 1) {}\n'],
  ['a.ts', '// é😀\nif (x > 1) { let y: number }\n'],
  ['a.rs', '// é😀\nfn f() { if x > 1 {} }\n'],
  ['bin/tool', '#!/usr/bin/env python3\nif x > 1:\n    pass\n'],
])('finds the condition in %s at its offsets in the string', async (path, text) => {
  const tree = await parseSource(path, text);
  const operator = listNodes(tree.root).find(({ type }) => type === '>');
  const branch = findAncestor(operator, ({ type }) => type.startsWith('if_'));
  const { start, end, line } = getField(branch, 'condition');
  expect([text.slice(start, end).replace(/[()]/g, ''), line]).toEqual(['x > 1', 2]);
  expect(tree.hasErrors).toBe(false);
});

test('reports a syntax error, and gives no tree for a file that is not code', async () => {
  expect((await parseSource('a.py', 'def f(:\n')).hasErrors).toBe(true);
  expect(await parseSource('README.md', '# Title')).toBeUndefined();
});

test('copies a tree that nests deeper than the call stack', async () => {
  const tree = await parseSource('a.js', `x = ${'1 + '.repeat(20_000)}1`);
  expect(listNodes(tree.root).filter(({ type }) => type === '+')).toHaveLength(20_000);
});
