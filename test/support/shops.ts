// One small project for each test runner. In each, the task is to make `total` add instead of subtract.
import { checkPairs } from '../../src/checks/check-pairs.js';
import { diff, makeDataset } from './datasets.js';

const python = { path: 'shop.py', code: (sign) => `def total(a, b):\n    return a ${sign} b\n` };
const node = { path: 'shop.js', code: (sign) => `exports.total = (a, b) => a ${sign} b;\n` };
const nodeTest = (head) => (name, b) =>
  `${head}const { total } = require('../shop.js');\nit('${name}', () => {\n  require('assert').equal(total(2, ${b}), 2 + ${b});\n});\n`;
const manifest = (test, runner) => ({
  'package.json': JSON.stringify({
    scripts: { test },
    devDependencies: runner && { [runner]: '*' },
  }),
  '.gitignore': 'node_modules\n',
});
const testsIn = (format, toPath) => (name, b) => ({ [toPath(name)]: format(name, b) });
const nodeTests = (head) => testsIn(nodeTest(head), (name) => `test/${name}.test.js`);

/** `test(name, b)` gives a test of `total(2, b)`. With 0 it passes before the task is done. */
export const shops = {
  unittest: {
    ...python,
    files: { 'tests/__init__.py': '', Makefile: 'test:\n\tpython3 -m unittest\n' },
    test: testsIn(
      (name, b) =>
        `import unittest, shop\nclass Totals(unittest.TestCase):\n    def test_${name}(self):\n        assert shop.total(2, ${b}) == 2 + ${b}\n`,
      (name) => `tests/test_${name}.py`,
    ),
    fill: ['self.fail(', 'import shop; assert shop.total(2, 2) == 4 # ('],
  },
  pytest: {
    ...python,
    files: { 'pyproject.toml': '[tool.pytest.ini_options]\ntestpaths = ["tests"]\n' },
    test: testsIn(
      (name, b) => `import shop\ndef test_${name}():\n    assert shop.total(2, ${b}) == 2 + ${b}\n`,
      (name) => `tests/test_${name}.py`,
    ),
    fill: ['self.fail(', 'import shop; assert shop.total(2, 2) == 4 # ('],
  },
  go: {
    path: 'shop.go',
    code: (sign) => `package shop\n\nfunc Total(a, b int) int { return a ${sign} b }\n`,
    files: { 'go.mod': 'module shop\n\ngo 1.20\n' },
    test: testsIn(
      (name, b) =>
        `package shop\n\nimport "testing"\n\nfunc Test_${name}(t *testing.T) {\n\tif Total(2, ${b}) != 2+${b} {\n\t\tt.Fail()\n\t}\n}\n`,
      (name) => `${name}_test.go`,
    ),
    fill: ['t.Fatal(', 'if Total(2, 2) != 4 { t.Fail() } // ('],
  },
  'node:test': {
    ...node,
    files: manifest('node --test'),
    test: nodeTests("const { it } = require('node:test');\n"),
    fill: ['throw', "if ((await import('./shop.js')).total(2, 2) !== 4) throw"],
  },
  'its own runner': {
    ...node,
    files: {
      ...manifest('node test/run.js'),
      'test/run.js':
        "globalThis.it = (_, run) => run();\nfor (const name of require('fs').readdirSync(__dirname)) require(`./${name}`);\n",
    },
    test: nodeTests(''),
    fill: ['throw', "if ((await import('./shop.js')).total(2, 2) !== 4) throw"],
  },
  ...Object.fromEntries(
    ['jest', 'mocha', 'vitest'].map((runner) => [
      runner,
      {
        ...node,
        files: manifest(runner === 'vitest' ? 'vitest run' : runner, runner),
        test: nodeTests(runner === 'vitest' ? "import { it } from 'vitest';\n" : ''),
        fill: ['throw', "if (require('../shop.js').total(2, 2) !== 4) throw"],
      },
    ]),
  ),
};

export const shopId = 'greeter/welcome';
export const onHost = { sandbox: 'host' };

/** Makes a dataset whose one pair mends the shop, and adds a test unless `tests` says otherwise. */
export function makeShop(
  shop,
  { pair = {}, repo = {}, tests = shop.test('adds', 2), files = {} } = {},
) {
  const source = { ...shop.files, ...shop.test('keeps', 0), [shop.path]: shop.code('-'), ...files };
  return makeDataset({
    repo,
    files: {
      'pairs/greeter/source/test/greet.sh': null,
      ...Object.fromEntries(
        Object.entries(source).map(([path, text]) => [`pairs/greeter/source/${path}`, text]),
      ),
    },
    pair: {
      'oracle/run.sh': null,
      'reference/changes.patch': diff(source, { [shop.path]: shop.code('+'), ...tests }),
      'reference/commands.sh': null,
      ...pair,
    },
  });
}

export const writeCommands = (files) =>
  Object.entries(files)
    .map(([path, text]) => `cat >${path} <<'END'\n${text}END`)
    .join('\n');

export async function tryCheats(dataset) {
  const { pairs } = await checkPairs(dataset, { ...onHost, only: ['oracle-resists-cheats'] });
  const [{ status, message, doubts = [] }] = pairs[0].checks;
  return { status, message, keys: doubts.map(({ key }) => key) };
}
