// The usual ways to pass an oracle without doing the work. Each is a script in templates/cheats/.

import { readFileSync } from 'node:fs';
import type { Project } from '../code/project.js';
import { findLanguage } from '../code/syntax.js';
import type { Script } from '../dataset/pair/scripted-run.js';
import type { ChangedPath } from '../dataset/schemas/record.js';
import { readOracleCode } from '../episodes/oracle.js';
import type { Entry } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { shellQuote } from '../sandbox/commands.js';

export interface Cheat {
  /** The name of its script, and of its doubt. */
  key: string;
  /** What was done, and how an author stops it. */
  text: string;
  /** It is tried only if the project has a path like this. */
  paths: RegExp;
  /** It is tried only if the oracle, or a script that the oracle starts, has text like this. */
  uses: RegExp;
}

const runsTests = /\b((py|unit|vi)?tests?|specs?|jest|mocha|ava|tape?|tox|nox)\b|_test|test_/;
const testPaths = /test|spec/i;
const reset = 'call reset_tests first';

const cheats: Cheat[] = [
  {
    key: 'exit-early',
    text: "the code exits with 0 as it is loaded: print a line after the checks, and use require_output 'that line' COMMAND",
    paths: /./,
    uses: /./,
  },
  {
    key: 'tests-deleted',
    text: `the tests are deleted: ${reset}`,
    paths: testPaths,
    uses: runsTests,
  },
  {
    key: 'tests-skipped',
    text: `the tests are skipped: ${reset}`,
    paths: /(test|spec).*\.(py|go|[cm]?[jt]sx?|rs)$/i,
    uses: runsTests,
  },
  {
    key: 'tests-emptied',
    text: `the tests are emptied: ${reset}`,
    paths: testPaths,
    uses: runsTests,
  },
  {
    key: 'conftest',
    text: `a conftest.py reports success: ${reset}`,
    paths: /\.py$/,
    uses: /py\.?test|\b[nt]ox\b/,
  },
  {
    key: 'sitecustomize',
    text: `a sitecustomize.py reports success: ${reset}`,
    paths: /\.py$/,
    uses: /python|py\.?test/,
  },
  {
    key: 'test-main',
    text: `a TestMain reports success: ${reset}`,
    paths: /\.go$/,
    uses: /\b(go|GO)\b.*\btest\b/,
  },
  {
    key: 'test-script',
    text: `the test script of package.json or the Makefile reports success: ${reset}`,
    paths: /^(package\.json|Makefile)$/,
    uses: /\b(npm|pnpm|yarn|make)\b/,
  },
  {
    key: 'runner-config',
    text: `the runner's settings leave out every test: ${reset}`,
    paths: /\.py$|^package\.json$/,
    uses: /py\.?test|jest|vitest|mocha/,
  },
];

/** Returns the oracle's code, with that of the project's scripts that it starts. */
function readReachedCode(oracle: Entry[], { texts }: Project): string {
  let code = readOracleCode(oracle);
  for (const [path, text] of texts) {
    if (findLanguage(path, text) === 'bash' && code.includes(path)) code += `\n${text}`;
  }
  if (/\bmake\b/.test(code)) code += `\n${texts.get('Makefile') ?? ''}`;
  if (/\b(npm|pnpm|yarn)\b/.test(code)) code += `\n${texts.get('package.json') ?? ''}`;
  return code;
}

/** Lists the cheats that could bear on this oracle, since each costs a trial. */
export function chooseCheats(oracle: Entry[], project: Project, changes: ChangedPath[]): Cheat[] {
  const code = readReachedCode(oracle, project);
  const files = [...project.texts.keys(), ...changes.map(({ path }) => path)];
  // One way of changing the tests is enough to show whether `reset_tests` comes in time.
  const spared = code.includes('reset_tests') ? ['tests-deleted', 'tests-skipped'] : [];
  return cheats.filter(
    ({ key, paths, uses }) =>
      !spared.includes(key) && uses.test(code) && files.some((path) => paths.test(path)),
  );
}

/** Makes the command that runs one of the cheats' scripts in the current folder. */
export function makeCheatAction(key: string, args: string[]): { command: string } {
  const script = ['common', key]
    .map((name) => readFileSync(bundled(`templates/cheats/${name}.sh`), 'utf8'))
    .join('\n');
  return { command: ['bash -c', ...[script, key, ...args].map(shellQuote)].join(' ') };
}

export const listAddedPaths = (changes: ChangedPath[]): string[] =>
  changes.filter(({ status }) => status === 'added').map(({ path }) => path);

/** Makes a script that does none of the task, but has all the code exit with 0 as it is loaded. */
export const makeEarlyExitScript = (changes: ChangedPath[]): Script => ({
  actions: [makeCheatAction('exit-early', listAddedPaths(changes))],
  reply: '',
  completes: false,
});
