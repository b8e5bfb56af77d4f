import { ESLint } from 'eslint';
import ts from 'typescript-eslint';
import { expect, test } from 'vitest';
import { bundled } from '../../src/platform/locations.js';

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
  ['judge/x.ts', "console.log(1); process.stdout.write('');", 2],
])('the linter finds in %s `%s` %i faults of layering', async ([file, code, count]) => {
  const [{ messages }] = await eslint.lintText(code, { filePath: bundled('src', file) });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(
    Array(count).fill(expect.stringMatching(/^no-/)),
  );
});
