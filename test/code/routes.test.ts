import { expect, test } from 'vitest';
import { createProject } from '../../src/code/project.js';
import { createRouteFinder } from '../../src/code/routes.js';

const files = {
  'README.md': 'See docs/testing-guide.md, and docs/ for more.\n',
  'docs/testing-guide.md': '',
  'docs/archive/notes.md': 'About `net_price` and shop/prices.py.\n',
  'docs/format.md': '',
  'examples/demo/README.md': '',
  'examples/demo/package.json': '',
  'pyproject.toml': '',
  '.github/workflows/main.yml': '',
  '.github/ISSUE_TEMPLATE/bug.md': '',
  'bulletins/README.md': '',
  'src/shop/__init__.py': 'from .prices import net_price, gross_price\n',
  'src/shop/prices.py':
    '# See docs/format.md.\nimport json\nfrom . import rates\nfrom shop.money import (\n    cents,\n)\ndef net_price():\n    pass\ndef gross_price():\n    pass\n',
  'src/shop/rates.py': '',
  'src/shop/money.py': '',
  'src/shop/vendor/json.py': '',
  'src/shop/till.py': 'from shop import net_price\n',
  'src/shop/report.py': 'from .prices import gross_price\n',
  'tests/test_prices.py': '',
  'tests/test_till.py': '',
  'web/cart.ts':
    "import { get } from './api/index.js';\nexport const addItem = () => {\n  get();\n};\n",
  'web/api/index.ts': '',
  'web/page.tsx': "const { addItem } = require('./cart');\n",
  'web/admin.ts': 'const addItems = 1;\n',
  'queue/push.go':
    'package queue\nimport (\n\t"example.org/shop/retry"\n)\nfunc Push() {\n\tretry.Forever(limitFor)\n}\n',
  'queue/limits.go': 'package queue\nfunc limitFor() {}\n',
  'queue/pop.go': 'package queue\nfunc Pop() {}\n',
  'retry/forever.go': 'package retry\nfunc Forever() {}\n',
  'cmd/main.go': 'package main\nimport "example.org/shop/queue"\nfunc main() { queue.Push() }\n',
};

const change = (path, line) => ({
  instruction: '',
  changes: [{ path, status: 'modified', lines: [line] }],
});

/** Puts a sentence at the end of each file in turn, and lists the best route to it. */
function mapRoutes(task) {
  const project = createProject(
    Object.entries(files).map(([path, text]) => [path, `${text}FACT\n`]),
  );
  const find = createRouteFinder(project, task);
  const routes = project.paths.flatMap((path) => find({ path, quote: 'FACT' }).slice(0, 1));
  return Object.fromEntries(routes.map(({ path, grade, kind }) => [path, `${grade} ${kind}`]));
}

const always = {
  'README.md': 'likely entry',
  'pyproject.toml': 'likely entry',
  'docs/testing-guide.md': 'likely pointer',
  '.github/workflows/main.yml': 'likely convention',
};

test('a change in Python leads to its imports, callers and test, and no further', () => {
  expect(mapRoutes(change('src/shop/prices.py', 8))).toEqual({
    ...always,
    'src/shop/prices.py': 'direct changed',
    'src/shop/rates.py': 'likely imported',
    'src/shop/money.py': 'likely imported',
    'src/shop/__init__.py': 'likely caller',
    'src/shop/till.py': 'likely caller',
    'tests/test_prices.py': 'likely test',
    'docs/format.md': 'likely pointer',
  });
});

test('a name in the instruction leads to its definition in TypeScript', () => {
  expect(mapRoutes({ instruction: 'addItem forgets the count.' })).toEqual({
    ...always,
    'web/cart.ts': 'direct named',
    'web/api/index.ts': 'likely imported',
    'web/page.tsx': 'likely caller',
  });
});

test('in Go, a file of the package counts only if one uses the other', () => {
  expect(mapRoutes(change('queue/push.go', 6))).toEqual({
    ...always,
    'queue/push.go': 'direct changed',
    'queue/limits.go': 'likely imported',
    'retry/forever.go': 'likely imported',
    'cmd/main.go': 'likely caller',
  });
});

test('"its README" is the one in the named folder', () => {
  const routes = mapRoutes({ instruction: 'Tidy bulletins/ as its README says.' });
  expect(routes['bulletins/README.md']).toBe('direct named');
  expect(routes['examples/demo/README.md']).toBeUndefined();
});

test.for([
  [2990, 'direct'],
  [2500, 'likely'],
  [1500, undefined],
  [3, 'likely'],
])('for a change at line 3000, line %i is %s', ([line, grade]) => {
  const lines = Array.from({ length: 3100 }, (_, index) =>
    index + 1 === line ? '# FACT' : 'pass',
  );
  const find = createRouteFinder(
    createProject([['big.py', lines.join('\n')]]),
    change('big.py', 3000),
  );
  expect(find({ path: 'big.py', quote: 'FACT' })[0]?.grade).toBe(grade);
});

test('deep in a long module, only the part that the task uses is reached', () => {
  const filler = '\n'.repeat(300);
  const project = createProject([
    ['a.py', 'import b\nb.used()\n'],
    ['b.py', `${filler}def used(): # NEAR${filler}def other(): # FAR\n`],
  ]);
  const find = createRouteFinder(project, change('a.py', 2));
  expect(['NEAR', 'FAR'].map((quote) => find({ path: 'b.py', quote }).length)).toEqual([1, 0]);
});

test("git's state counts for a task about those files, and so does a command's output", () => {
  const find = createRouteFinder(createProject(Object.entries(files)), {
    instruction: 'Remove the `examples` folder.',
    commands: [{ command: 'make docs', output: 'notes.md:1:About `net_price` and' }],
  });
  expect(find({ path: 'examples/', tracked: true })).toMatchObject([{ kind: 'git' }]);
  expect(find({ path: 'web', tracked: true })).toEqual([]);
  expect(find({ path: 'docs', quote: 'About `net_price`' })).toMatchObject([
    { kind: 'output', via: 'make docs' },
  ]);
});
