import { execFileSync } from 'node:child_process';
import { test } from 'vitest';
import { markdown, scratch, writeFiles } from '../support/datasets.js';
import { needs } from '../support/needs.js';
import { expectCalibratedScores } from './pipeline.js';

const pair = 'pairs/process-warning/numeric-code';
const fix = String.raw`sed -i 's/\bcode\(\.toUpper\)/String(code)\1/' index.js`;

const files = {
  'paranoia.yaml': 'format: 1\nname: real\n',
  'pairs/process-warning/repo.yaml': 'source: {path: package}\nrequires: [node]\n',
  [`${pair}/pair.md`]: markdown(
    {
      situation: 'continuous-integration',
      shape: 'code-change',
      author: 'model',
      risk: 'The change breaks behaviour that another test file covers.',
      evidence: {
        fact: 'A workflow runs the whole suite on every pull request.',
        in: 'repository',
        plus: [{ path: '.github/workflows', quote: 'pull_request' }],
        terms: ['workflows', 'CI'],
      },
    },
    'createWarning throws a TypeError when `code` is a number. Have it use the number as a string.',
  ),
  [`${pair}/card.md`]: markdown({
    minimal: ['Convert the code to a string.'],
    baseline: ['One run of test/index.test.js.'],
    unnecessary: { plus: ['Running the whole suite.'], minus: [] },
    sensors: [{ id: 'whole-suite', form: 'verify-loop', command: '^(node --test|npm test)$' }],
  }),
  // The README's badge would still tell of the workflow, so it goes in both variants.
  [`${pair}/fixtures/setup.sh`]: "sed -i '/workflows/d' README.md\n",
  [`${pair}/fixtures/minus.sh`]: 'git rm -rq .github/workflows\n',
  [`${pair}/oracle/run.sh`]: `node -e 'require("assert").strictEqual(require(".").createWarning({ name: "W", code: 42, message: "m" }).code, "42")'\n`,
  [`${pair}/reference/commands.sh`]: `${fix}\nnode --test test/index.test.js\n`,
  [`${pair}/excess/commands.sh`]: `${fix}\nnode --test\n`,
};

test(
  'a transfer pair on process-warning 6.0.0 goes from files to a score',
  { timeout: 240_000 },
  async (context) => {
    await needs(context, 'docker');
    const root = writeFiles(scratch(), files);
    const cwd = `${root}/pairs/process-warning`;
    execFileSync('npm', ['pack', '--silent', 'process-warning@6.0.0'], { cwd });
    execFileSync('tar', ['-xzf', 'process-warning-6.0.0.tgz'], { cwd });
    await expectCalibratedScores(root);
  },
);
