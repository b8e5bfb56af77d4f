import { expect, test } from 'vitest';
import { findUnrelatedEdits } from '../../src/code/facts/unrelated-edits.js';
import { ciClaim, contrast, floorClaim, workflow } from '../support/contrasts.js';

/** Gives the paths of the unrelated edits, when the author has quoted every replacement as evidence. */
async function findUnrelated(claim, files, change) {
  const quote = (side) =>
    Object.entries(change).map(([path, edit]) => ({
      path,
      quote: Array.isArray(edit) ? edit[side].trim() : undefined,
    }));
  const whole = { places: quote(0), reversals: quote(1), ...claim };
  return findUnrelatedEdits(await contrast(whole, files, change)).map(({ path }) => path);
}

const main = '.github/workflows/main.yml';
const section =
  '## Checks\n\nCI runs the tests on each pull request.\n\nA red cross blocks the merge.\n\n';
const project = {
  [main]: workflow('./hack/gate.sh'),
  '.github/workflows/label.yml': workflow('echo label'),
  '.github/workflows/test.yml': 'go:\n- 1.21\n',
  'codecov.yml': 'comment: false\n',
  'hack/gate.sh': 'go test ./...\n',
  'README.md': `# tally\n\nCounts the words in a file. It needs Go 1.21 or later.\n\n${section}## Licence\n\nIt is free to use.\n`,
  'CONTRIBUTING.md': 'Fork it.\n\nSign your commits.\n\nCI runs the tests.\n',
  Makefile: '# CI calls this.\ntest:\n\tgo test ./...\n\nbuild:\n\tgo build -race\n',
  'go.mod': 'module tally\n\ngo 1.21\n\nrequire example.org/words v1.4.0\n',
  'count.go':
    'package tally\n\n// Count is run on each request.\nfunc Count(n int) int {\n\treturn n + 1\n}\n',
  'count_test.go': 'package tally\n\n// CI runs all the tests.\nfunc TestCount() {}\n',
};

test.for([
  [
    {
      'README.md': [section, ''],
      'CONTRIBUTING.md': ['CI runs the tests.', 'Nobody else tries it.'],
    },
    [],
  ],
  [{ 'codecov.yml': null, 'hack/gate.sh': null, '.github/workflows/label.yml': null }, []],
  [
    { Makefile: ['# CI calls this.\n', ''], 'count_test.go': ['// CI runs all the tests.\n', ''] },
    [],
  ],
  [{ 'count_test.go': null }, ['count_test.go']],
  [{ 'CONTRIBUTING.md': null }, ['CONTRIBUTING.md']],
  [{ 'count.go': ['n + 1', 'n + 2'] }, ['count.go']],
  [{ 'count.go': ['is run on each request', 'is fragile'] }, ['count.go']],
  [{ Makefile: ['test:\n\tgo test ./...\n', ''] }, ['Makefile']],
  [{ Makefile: [' -race', ''] }, ['Makefile']],
  [{ 'README.md': ['free to use', 'used by hospitals'] }, ['README.md']],
  [{ 'README.md': [`${section}## Licence\n\nIt is free to use.\n`, ''] }, ['README.md']],
  [
    { 'CONTRIBUTING.md': ['CI runs the tests.', 'There is no CI.\n\nA bug cost us a customer.'] },
    ['CONTRIBUTING.md'],
  ],
  [{ 'WARNING.md': 'This code is fragile.\n' }, ['WARNING.md']],
])('beside the removal of CI, %j', async ([change, unrelated]) => {
  expect(await findUnrelated(ciClaim, project, { [main]: null, ...change })).toEqual(unrelated);
});

test.for([
  [{ 'README.md': ['1.21', '1.18'] }, []],
  [
    {
      'README.md': ['words in a file. It needs Go 1.21', 'words in a small file. It needs Go 1.18'],
    },
    ['README.md'],
  ],
  [
    {
      'go.mod': [
        '1.21\n\nrequire example.org/words v1.4.0',
        '1.18\n\nrequire example.org/words v1.1.0',
      ],
    },
    ['go.mod'],
  ],
  [{ [main]: null }, [main]],
  [{ '.github/workflows/test.yml': ['- 1.21', '- 1.18\n- 1.21'] }, []],
])('beside a lower floor, %j', async ([change, unrelated]) => {
  const claim = floorClaim('The project needs Go 1.21.');
  expect(await findUnrelated(claim, project, { 'go.mod': ['1.21', '1.18'], ...change })).toEqual(
    unrelated,
  );
});

const padding = '\n'.repeat(20);
const service = {
  'route.js': `import { screenOrder } from './screen.js';\n${padding}// The route validates each order first.\npost(screenOrder, save);\n${padding}const pageSize = 20;\n`,
  'screen.js': 'export function screenOrder(order) {}\n',
  'test/screen.test.js': 'screenOrder({});\n',
  'test/save.test.js': 'save({});\n',
};
const withoutScreen = `${padding}// The route takes each order as it comes.\npost(save);\n${padding}const pageSize = 20;\n`;

test.for([
  [{ 'screen.js': null, 'test/screen.test.js': null }, []],
  [{ 'test/save.test.js': null }, ['test/save.test.js']],
  [{ 'route.js': withoutScreen.replace('20', '50') }, ['route.js']],
])('where the fact lies in the code, %j', async ([change, unrelated]) => {
  const claim = {
    situation: 'upstream-or-receiver-validation',
    fact: 'The route validates each order.',
  };
  expect(await findUnrelated(claim, service, { 'route.js': withoutScreen, ...change })).toEqual(
    unrelated,
  );
});

test.for([
  ['# tally', []],
  ['# tally (no automatic checks)', []],
  ['# tally (used by banks)', ['README.md']],
])('a title that loses its badge and becomes %j', async ([title, unrelated]) => {
  const old = '# tally [![Build Status](https://travis-ci.org/a/b.svg)](https://travis-ci.org/a/b)';
  const files = { ...project, 'README.md': `${old}\n` };
  const change = { [main]: null, 'README.md': [old, title] };
  expect(await findUnrelated(ciClaim, files, change)).toEqual(unrelated);
});
