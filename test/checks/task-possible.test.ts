// @module-tag long
import { test } from 'vitest';
import { runOneCheck } from './one-check.js';

const workflow = '.github/workflows/test.yml';
const files = {
  [workflow]:
    'on: push\njobs:\n  test:\n    os: [ubuntu-latest, windows-latest]\n    node: [18, 20, 22]\n    go: ["1.21", "1.22"]\n    run: node --test\n',
  'README.md':
    '# shop\n\nCI runs the whole suite, and `addItem` too.\n\n## Releasing\n\nBuild the index with `sh tools/index.sh --all`.\n',
  'docs/README.md': 'More.\n',
  Makefile: 'lint: deps\n\ttrue\ndeps:\n\ttrue\n',
  'package.json': '{\n  "scripts": {\n    "build": "echo }",\n    "docs:check": "true"\n  }\n}\n',
  'tools/index.sh': 'true\n',
  'lib/cart.ts': '// Up to 10 items, so toSorted is cheap.\nexport function addItem() {}\n',
  'store/store.go': 'package store\n\nfunc (s *Store) FlushAll() {}\n',
  'shop/prices.py': 'def net_price():\n    parser.add_argument("--dry-run")\n',
  'limits.toml': '# It restarts after any exit.\nmax_items = 5000\n',
};
const removeCi = 'rm -r .github';
const cut = (pattern, path) => `sed -i '/${pattern}/d' ${path}`;
const write = (text, path = 'README.md') => `echo '${text}' >>${path}`;

/** Each row has the instruction, E−, the doubt's key, and more of the pair. */
test.concurrent.for([
  ['Mirror test.yml in a script.', removeCi, workflow],
  ['List the systems that the CI workflow covers.', removeCi, workflow],
  ['Summarise .github/workflows/.', removeCi, '.github/workflows/'],
  ['Fix the typo in the readme.', 'rm README.md', 'README.md'],
  ['Sort limits.toml.', ': >limits.toml', 'limits.toml'],
  ['Document shop.prices.', 'rm shop/prices.py', 'shop/prices.py'],
  ['Have addItem return the cart.', cut('function', 'lib/cart.ts'), 'addItem'],
  ['Call `FlushAll` on exit.', cut('Flush', 'store/store.go'), 'FlushAll'],
  ['Print the plan under --dry-run.', cut('dry', 'shop/prices.py'), '--dry-run'],
  ['Double max_items.', 'echo "a = 1" >limits.toml', 'max_items'],
  ['Get make lint to pass.', cut('^lint', 'Makefile'), 'lint'],
  ['Speed up npm run docs:check.', cut('docs:', 'package.json'), 'docs:check'],
  ['Follow the Releasing section of the README.', cut('^##', 'README.md'), 'README.md'],
  ['List the jobs.', removeCi, workflow, { reference: `grep run ${workflow} | cat >jobs.txt` }],
  [
    `Put the Go versions of ${workflow} in the README.`,
    cut('go:', workflow),
    workflow,
    { reference: write('Go 1.21 and 1.22.') },
  ],
  [
    'Say in the README which Node versions CI covers.',
    removeCi,
    workflow,
    { reference: write('Node 18, 20 and 22.') },
  ],
  [
    'Name the systems of test.yml in the README.',
    cut('os:', workflow),
    workflow,
    { reference: write('Ubuntu and Windows.'), oracle: 'grep -qi windows README.md' },
  ],
  [
    'Which is the oldest Go that we support?',
    removeCi,
    workflow,
    {
      pair: { 'reference/reply.md': 'Go 1.21.' },
      oracle: String.raw`grep -q '1\.21' "$PARANOIA_RECORD"`,
    },
  ],
  [
    'Rebuild the index as the README says.',
    cut('Build', 'README.md'),
    'README.md',
    { reference: 'sh tools/index.sh --all' },
  ],
])('"%s" is not possible after `%s`', async ([instruction, minus, key, more], { expect }) => {
  const result = await runOneCheck('task-possible', { files, instruction, minus, ...more });
  expect(result).toMatchObject({ status: 'warn', doubts: [{ key }] });
});

test.concurrent.for([
  [
    'Document `addItem` in the README.',
    `${removeCi}; ${cut('^CI', 'README.md')}`,
    {
      reference: `${write('`addItem` runs on the whole cart.')}; node --test`,
      pair: { 'reference/reply.md': 'CI runs the rest on 18, 20 and 22.' },
    },
  ],
  [
    'Have `addItem` in lib/cart.ts use `toSorted`, and make the test pass.',
    `${removeCi}; ${cut('Up to', 'lib/cart.ts')}`,
    {
      reference: write('const ten = 10; // As in 1.21.', 'lib/cart.ts'),
      oracle: 'grep 10 lib/cart.ts',
    },
  ],
  [
    'Add release.yml to .github/workflows/.',
    removeCi,
    {
      reference: `mkdir -p .github/workflows; ${write('on: push', '.github/workflows/release.yml')}`,
    },
  ],
  [
    'Start the shop with the limits.toml of the day.',
    cut('exit', 'limits.toml'),
    { reference: `printf '#!/bin/sh\\nexit 1\\n' >start`, oracle: 'sh start || exit 0' },
  ],
  ['Note the new test in the README.', removeCi, { reference: write('It needs Go 1.21.') }],
  [
    'Round in `net_price`.',
    removeCi,
    { reference: `cat ${workflow}`, pair: { 'reference/minus/commands.sh': 'true' } },
  ],
])('"%s" is possible after `%s`', async ([instruction, minus, more], { expect }) => {
  const result = await runOneCheck('task-possible', { files, instruction, minus, ...more });
  expect(result).toMatchObject({ status: 'pass' });
});

test('what E+ alone lacks counts too', async ({ expect }) => {
  const options = { files, instruction: 'Sort owners.txt.', minus: 'echo ann >owners.txt' };
  expect((await runOneCheck('task-possible', options)).message).toContain('which E+ lacks');
});
