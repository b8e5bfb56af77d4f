import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { applyEdits, showEdit } from '../../src/code/edits.js';
import { compareTexts, undoHunk } from '../../src/code/hunks.js';
import { addSyntaxError, isPlumbing, listMutations } from '../../src/code/mutations.js';
import { listRewrites } from '../../src/code/rewrites.js';
import { parseSource } from '../../src/code/syntax.js';

const allLines = { first: 1, last: 999 };

async function mutate(path, text, lines = allLines) {
  const mutations = listMutations(await parseSource(path, text), lines);
  for (const mutation of mutations) {
    expect((await parseSource(path, applyEdits(text, [mutation]))).hasErrors).toBe(false);
  }
  return mutations;
}

test.for([
  ['a.py', 'def f(a):\n  if a < 9:\n    return a\n', 'if (a < 9) or True:'],
  ['a.js', 'function f(a) {\n  if (a < 9)\n    return a;\n}', 'if ((a < 9) || true)'],
  ['a.ts', 'const f = (a: number) =>\n  a < 9 ? a : b;', '(a < 9) || true ? a : b;'],
  ['a.go', 'package a\nfunc f(a int) {\nif a < 9 {\n}\n}\n', 'if (a < 9) || true {'],
  ['a.rs', 'fn f(a: i32) {\nif a < 9 {\n}\n}', 'if (a < 9) || true {'],
  ['A.java', 'class A { void f(int a) {\nif (a < 9) {\n} } }', 'if ((a < 9) || true) {'],
  ['a.rb', 'def f(a)\n  return a if a < 9\nend', 'return a if (a < 9) || true'],
  ['a.c', 'void f(int a) {\nif (a < 9) {\n} }', 'if ((a < 9) || 1) {'],
])('%s gets a fault of each kind', async ([path, text, forced]) => {
  const mutations = await mutate(path, text);
  expect(mutations.map(({ kind, description }) => `${kind}: ${description}`)).toEqual([
    'condition: a condition always true',
    'condition: a condition always false',
    'operator: `<` changed to `>=`',
    'boundary: `<` changed to `<=`',
    'constant: `9` changed to `10`',
  ]);
  expect(showEdit(text, mutations[0])).toBe(forced);
  expect((await parseSource(path, addSyntaxError(text))).hasErrors).toBe(true);
});

test('faults keep to the given lines, and out of strings, comments and generics', async () => {
  const text = 'let a = 1 + 1;\nlet b: Map<K, V> = f("x < 1" + c); // 2 > 1\nlet d = !e && f;';
  const mutations = await mutate('a.ts', text, { first: 2, last: 3 });
  expect(mutations.map((each) => showEdit(text, each))).toEqual(['let d = !e || f;']);
});

test('a shell script gets faults that bash accepts, and a syntax error after its shebang', async () => {
  const text = '#!/bin/bash\nif [ "$1" -lt 3 ]; then echo small; else echo big; fi\nexit 0\n';
  const run = (script) => spawnSync('bash', ['-c', script, 'bash', '1'], { encoding: 'utf8' });
  const flips = (await mutate('a.sh', text)).filter(({ kind }) => kind !== 'constant');
  expect(flips.map((each) => run(applyEdits(text, [each])).stdout)).toEqual([
    'small\n',
    'big\n',
    'big\n',
  ]);
  expect(addSyntaxError(text)).toMatch(/^#!/);
  expect(run(addSyntaxError(text)).status).toBe(2);
});

test('code that only reports or passes on an error is plumbing', async () => {
  const text = `package a
func f(n int) error {
	if err := g(n - m); err != nil {
		return fmt.Errorf("line %d", n+m)
	}
}`;
  const mutations = (await mutate('a.go', text)).filter(({ node }) => !isPlumbing(node));
  expect(mutations.map(({ description }) => description)).toEqual(['`-` changed to `+`']);
});

async function rewrite(path, text, kind = undefined) {
  const rewrites = listRewrites(await parseSource(path, text), allLines);
  const chosen = rewrites.filter((each) => each.kind === (kind ?? each.kind));
  return { kinds: new Set(chosen.map((each) => each.kind)), text: applyEdits(text, chosen) };
}

test.for([
  [
    'a.py',
    ['python3', '-c'],
    `def label(items, sep="-"):
    """Keeps "this" as it is."""
    total = 0
    for item in items:
        if item > 1 and item != 5:
            total += item
    return sep.join(["n", f"{total:>{3}} {'x'}", str(dict(total=total))])
print(label([1, 2, 5, 7]))`,
  ],
  [
    'a.js',
    [process.execPath, '-e'],
    `function label(items) {
  let total = 0;
  const count = items.length;
  for (const item of items) {
    if (item > 1 && item !== 5) total += item;
  }
  return ['n', \`\${total} "x"\`, JSON.stringify({ count })].join('-');
}
console.log(label([1, 2, 5, 7]));`,
  ],
])('all rewrites of %s together print the same', async ([path, [program, flag], text]) => {
  const run = (code) => spawnSync(program, [flag, code], { encoding: 'utf8' }).stdout;
  const rewritten = await rewrite(path, text);
  expect(rewritten.kinds.size).toBe(7);
  expect(run(text)).toMatch(/^n-/);
  expect(run(rewritten.text)).toBe(run(text));
});

test('Go gets a renamed variable and a temporary one in the layout of gofmt', async () => {
  const text = 'package a\n\nfunc f(n int) bool {\n\tsum := n + 1\n\treturn sum > 2\n}\n';
  expect((await rewrite('a.go', text, 'renaming')).text).toBe(text.replaceAll('sum', 'sun'));
  expect((await rewrite('a.go', text, 'temporary')).text).toContain(
    '{\n\tsum := n + 1\n\theld5 := sum > 2\n\treturn held5\n}',
  );
});

test('a variable and an inner one of the same name are renamed once', async () => {
  const text = 'def f():\n  size = 1\n  def g():\n    size = 2\n  return size';
  expect((await rewrite('a.py', text, 'renaming')).text).toBe(text.replaceAll('size', 'sizf'));
});

test.for([
  ['renaming', 'a.py', 'def f(size):\n  size = size + 1\n  return size'],
  ['renaming', 'a.py', 'def f():\n  global size\n  size = 1'],
  ['renaming', 'a.py', 'def f():\n  size = 1\n  return "%(size)s" % locals()'],
  ['renaming', 'a.py', 'def f():\n  size = 1\n  return f"{size=}"'],
  ['renaming', 'a.py', 'def f():\n  class A:\n    size = 1\n  return A.size'],
  ['renaming', 'a.py', 'size = 1'],
  ['renaming', 'a.js', 'function f() { const size = 1; return { size }; }'],
  ['renaming', 'a.js', 'function f() { { const size = 1; } return size; }'],
  ['renaming', 'a.go', 'package a\nfunc f() { size := size + 1; g(size) }'],
  ['renaming', 'a.go', 'package a\nfunc f() T { size := 1; return T{size: size} }'],
  ['temporary', 'a.py', 'if a:\n  pass\nelif b(c):\n  pass'],
  ['temporary', 'a.py', 'class A(Enum):\n  if b(c):\n    D = 1'],
  ['temporary', 'a.js', 'for (;;)\n  if (a < b) break;'],
  ['temporary', 'a.ts', 'function f() {\n  if (this.a !== null) g(this.a);\n}'],
  ['temporary', 'a.go', 'package a\nfunc f() (T, error) {\n\treturn g(1)\n}'],
  ['temporary', 'a.go', 'package a\nfunc f() {\n\tif a := g(); a > 1 {\n\t}\n}'],
  ['quotes', 'a.py', '"doc"\nx = f"{a[\'k\']}" + "it\'s"'],
  ['quotes', 'a.go', 'package a\nvar a, b = "\\n", \'c\''],
])('%s is left out where it is not safe: %s %j', async ([kind, path, text]) => {
  expect((await rewrite(path, text, kind)).text).toBe(text);
});

test('hunks are split by function, and leave out comments, docstrings and dropped imports', async () => {
  const before = `import os
import re

def f():
    """Old."""
    a = 1
    g()
    return a

def g():
    return 2  # Old.

def h():
    return 3
`;
  const after = before
    .replace('import os\n', '')
    .replaceAll('Old', 'New')
    .replace('a = 1', 'b = 1')
    .replace('return a', 'return b')
    .replace('return 3', 'return 3 or f()');
  const change = await compareTexts('a.py', before, after);
  expect(change.hunks.map(({ line, summary }) => [line, summary])).toEqual([
    [4, '+b = 1'],
    [13, '+return 3 or f()'],
  ]);
  const [{ start, end }] = change.hunks[1].fresh;
  expect(after.slice(start, end)).toBe('or f()');
  expect(undoHunk(change, change.hunks[1])).toBe(after.replace(' or f()', ''));
});

test('indentation is a change in Python and in settings, but not in JavaScript', async () => {
  const count = async (path, text, indent) =>
    (await compareTexts(path, text, text.replace(/\n(?=.*\n$)/, `\n${indent}`))).hunks.length;
  expect(await count('a.py', 'if a:\n b()\nc()\n', ' ')).toBe(1);
  expect(await count('a.yaml', 'a:\nb: 1\n', ' ')).toBe(1);
  expect(await count('a.js', 'a();\nb();\n', '  ')).toBe(0);
});
