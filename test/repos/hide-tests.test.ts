import { expect, test } from 'vitest';
import { createProject } from '../../src/code/project.js';
import {
  findTestNodes,
  listFailures,
  removeTests,
} from '../../src/repos/tasks/fixes/hide-tests.js';
import { toOpening } from '../../src/repos/tasks/fixes/history.js';

async function hide(path, text, ...names) {
  const tests = await findTestNodes(createProject([[path, text]]), names, path);
  return tests && removeTests(tests[0].tree, tests);
}

test('a parametrised test goes with its decorator, its emptied class and its imports', async () => {
  const text = `import pytest
from shop import price, tax


class TestTax:
    # Rates differ.
    @pytest.mark.parametrize("net", [1, 2])
    def test_it(self, net):
        assert tax(net)


class TestPrice:
    def test_it(self):
        assert price(1)
`;
  expect(await hide('test_shop.py', text, 'test_shop.py::TestTax::test_it[2]'))
    .toBe(`from shop import price


class TestPrice:
    def test_it(self):
        assert price(1)
`);
  expect(await hide('test_shop.py', text, 'shop.py::shop.tax')).toBeUndefined();
});

test('a Go test goes with the imports that only it used', async () => {
  const head = (imports) => `package shop\n\nimport (\n${imports}\t"testing"\n)\n\n`;
  const kept = 'func TestTaxFree(t *testing.T) {}\n';
  const text = `${head('\t"fmt"\n')}func TestTax(t *testing.T) { fmt.Println() }\n\n${kept}`;
  expect(await hide('shop_test.go', text, 'TestTax/zero', 'TestTax')).toBe(head('') + kept);
});

test('a JavaScript test is told from its namesake by its suite, which goes once it is empty', async () => {
  const kept = "describe('price', () => {\n  it('takes 1', () => price(1));\n});\n";
  const text = `import { price, tax } from './shop.js';

describe('tax', () => {
  for (const net of [1, 2]) {
    it(\`takes \${net}\`, () => tax(net));
  }
});

${kept}`;
  expect(await hide('shop.test.js', text, 'tax takes 1')).toBe(
    `import { price } from './shop.js';\n\n${kept}`,
  );
});

test('failures are read from TAP where no runner wrote a report', () => {
  const stdout = '# adds\nok 1 equal\n# divides\nnot ok 2 equal\nnot ok 3 - rounds\n# pass 1\n';
  expect(listFailures({ result: { stdout, stderr: '', exitCode: 1, ended: null } })).toEqual([
    'divides',
    'rounds',
  ]);
});

test.each([
  ['fix(parse): Handle empty names by checking the length (#12)', 'Please handle empty names.'],
  ['Fix #7: Fixed rounding of negative sizes.', 'Please fix rounding of negative sizes.'],
  ['Use floor instead of round', 'Please fix this bug.'],
])('the subject "%s" opens an instruction without the mend', (subject, opening) => {
  expect(toOpening(subject)).toBe(opening);
});
