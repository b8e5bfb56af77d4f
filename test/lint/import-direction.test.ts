import { ESLint } from 'eslint';
import ts from 'typescript-eslint';
import { expect, test } from 'vitest';
import { findImportCircles } from '../../scripts/import-circles.js';
import { bundled } from '../../src/platform/locations.js';
import { scratch, writeFiles } from '../support/datasets.js';

const eslint = new ESLint({
  cwd: bundled(),
  overrideConfig: ts.configs.disableTypeChecked,
  ruleFilter: ({ ruleId }) => ['no-restricted-syntax', 'no-console'].includes(ruleId),
});

test.for([
  ['checks/x.ts', "import '../sandbox/sandbox.js'; import './rules/index.js';", 0],
  ['sandbox/docker/x.ts', "import '../../checks/check.js';", 1],
  ['dataset/x.ts', "await import('../cli/main.js'); export * from '../index.js';", 2],
  ['tui/x.ts', "import 'ink'; import '../cli/main.js';", 1],
  ['cli/x.ts', "import 'ink'; console.log(1);", 1],
  ['scoring/x.ts', "const isMinus = variant !== 'plus';", 1],
  ['dataset/x.ts', "const isPlus = variant === 'plus';", 0],
  ['judge/x.ts', "console.log(1); process.stdout.write('');", 2],
])('the linter finds in %s `%s` %i faults of layering', async ([file, code, count]) => {
  const [{ messages }] = await eslint.lintText(code, { filePath: bundled('src', file) });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(
    Array(count).fill(expect.stringMatching(/^no-/)),
  );
});

test('the linter finds a circle of imports, even through a type or a dynamic import', () => {
  const folder = writeFiles(scratch(), {
    'a.ts': "import type { B } from './inner/b.js'; import './c.js';",
    'inner/b.tsx': "await import('../a.js'); export * from '../c.js';",
    'c.ts': "import 'node:fs';",
  });
  expect(findImportCircles(folder)).toEqual(['a → inner/b → a']);
});
