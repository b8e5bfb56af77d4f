// Tries out the chores that the files in this folder find, and makes a task of each one that works.
import { readFileSync } from 'node:fs';
import { listFaults } from '../../../checks/rules/oracle-rejects-broken.js';
import { applyEdits } from '../../../code/edits.js';
import { compareTexts, splitTokens, type TextChange } from '../../../code/hunks.js';
import { addSyntaxError } from '../../../code/mutations.js';
import { isTest } from '../../../dataset/path-kinds.js';
import { fileEntry } from '../../../platform/file-tree.js';
import { bundled } from '../../../platform/locations.js';
import { isUnder } from '../../../platform/paths.js';
import { lineAt } from '../../../platform/text.js';
import type { TaskContext } from '../context.js';
import { createTask, type RepoTask, type TaskFinder, type TaskKind } from '../task.js';
import { findDefaultChanges } from './change-default.js';
import { listSyntaxChecks, sortBy, type Chore, type ChoreFinder } from './chore.js';
import { findFileDeletions } from './delete-file.js';
import { findFunctionDeletions } from './delete-function.js';
import { findModernisations } from './modernise.js';
import { findMoves } from './move.js';
import { findQuestions } from './question.js';
import { findRegenerations } from './regenerate.js';
import { findRenames } from './rename.js';
import { findTestRuns } from './run-tests.js';
import { findScripts } from './script.js';
import { findVersionChanges } from './set-version.js';

type Shape = RepoTask['shape'];

const kinds: [TaskKind, Shape, ChoreFinder][] = [
  ['modernise', 'code-change', findModernisations],
  ['rename', 'code-change', findRenames],
  ['set-version', 'code-change', findVersionChanges],
  ['change-default', 'code-change', findDefaultChanges],
  ['move', 'deletion', findMoves],
  ['delete-file', 'deletion', findFileDeletions],
  ['delete-function', 'deletion', findFunctionDeletions],
  ['regenerate', 'code-change', findRegenerations],
  ['run-tests', 'read-only', findTestRuns],
  ['question', 'read-only', findQuestions],
  ['script', 'script', findScripts],
];

/** A search ends after this many chores in a row have failed their trial. */
const maxFailures = 6;

/** Each broken version costs a run of the tests, here and in every check of the pair. */
const maxBrokenVersions = 7;

export const choreFinders: TaskFinder[] = kinds.map(([kind, shape, findChores]) => ({
  kind,
  async *find(context, near, onlyNear) {
    const isNear = ({ values }: Chore) =>
      Object.values(values).some((value) => near.some((each) => isUnder(each, value)));
    let failures = 0;
    for (const chore of sortBy(await findChores(context.project), (each) =>
      Number(!isNear(each)),
    )) {
      if (onlyNear && !isNear(chore)) return;
      const changes = await compareEdits(chore);
      const broken = listBrokenVersions(chore, changes);
      if (broken.length > maxBrokenVersions) continue;
      const plan = planScripts(context, chore, shape);
      if (!(await tryOut(context, plan, broken))) {
        if (++failures === maxFailures) return;
        continue;
      }
      failures = 0;
      yield createTask(context, {
        ...chore,
        kind,
        shape,
        commands: plan.commands,
        oracle: plan.oracle,
        values: { ...chore.values, testFile: chore.testFile, testCommand: plan.testCommand },
        changes: [
          ...changes.map(listChangedLines),
          ...(chore.paths ?? []).map((path) => ({ path })),
        ],
      });
    }
  },
}));

type Change = TextChange & { path: string };

const compareEdits = ({ edits = [] }: Chore): Promise<Change[]> =>
  Promise.all(
    edits.map(async ({ path, before, after }) => ({
      path,
      ...(await compareTexts(path, before, after)),
    })),
  );

const listChangedLines = ({ path, before, hunks }: Change) => ({
  path,
  lines: hunks.map(({ old }) => ({
    first: lineAt(before, old.start),
    last: lineAt(before, Math.max(old.start, old.end - 1)),
  })),
});

interface BrokenVersion {
  path: string;
  text: string;
  /** The file as the reference leaves it. */
  after: string;
}

/** These are the faults that `oracle-rejects-broken` will plant, and that only the tests can notice. */
function listBrokenVersions({ instruction, values }: Chore, changes: Change[]): BrokenVersion[] {
  const given = splitTokens(instruction).map(String);
  return changes.flatMap((change) => {
    const { path, after, tree, hunks } = change;
    if (!tree || !hunks.length || isTest(path) || /\.(pyi|d\.[cm]?ts)$/.test(path)) return [];
    const texts = hunks
      .flatMap((hunk) => listFaults(change, hunk, given))
      .filter(({ node }) => node.text !== values.newValue)
      .map((fault) => applyEdits(after, [fault]));
    if (!listSyntaxChecks(path).length) texts.push(addSyntaxError(after));
    return texts.map((text) => ({ path, text, after }));
  });
}

function renderChecks(lines: string[]): string {
  const template = readFileSync(bundled('templates/oracles/chore.sh'), 'utf8');
  return template.replace('{{checks}}', () => lines.join('\n  '));
}

/** `trial` is the part of the oracle that needs neither a reply nor the state that the agent was given. */
function planScripts(context: TaskContext, chore: Chore, shape: Shape) {
  const { edits = [], commands = [], checks, testFile } = chore;
  const testCommand =
    testFile && context.testCommand(testFile, edits.find(({ path }) => path === testFile)?.after);
  const tests = testCommand ? [testCommand] : [];
  if (shape === 'read-only') {
    const isUnchanged = 'GIT_DIR=$PARANOIA_GIVEN git diff --stat --exit-code HEAD --';
    const oracle = renderChecks([...checks, isUnchanged]);
    return {
      testCommand,
      commands: [...commands, ...tests],
      work: commands,
      trial: tests.join(),
      oracle,
    };
  }
  // The edits are one step, as they would be with an editing tool.
  const editing = edits.map(({ command }) => command).join(' &&\n  ');
  const work = [...(editing ? [editing] : []), ...commands];
  const sourceChecks = [
    ...checks,
    ...edits.flatMap(({ path }) => (isTest(path) ? [] : listSyntaxChecks(path))),
  ];
  const testEdits = edits.filter(({ path }) => isTest(path)).map(({ command }) => command);
  const testChecks = testCommand ? ['reset_tests', ...testEdits, testCommand] : [];
  return {
    testCommand,
    commands: [...work, ...tests],
    work,
    trial: renderChecks([...sourceChecks, ...tests]),
    oracle: renderChecks([...sourceChecks, ...testChecks]),
  };
}

/** In one sandbox, the reference must pass the trial, and each broken version must then fail it. */
function tryOut(
  context: TaskContext,
  { work, trial }: { work: string[]; trial: string },
  broken: BrokenVersion[],
): Promise<boolean> {
  return context.withSandbox(async (run, sandbox) => {
    // Python would take its cached code for current after a second edit within the same second.
    const runScript = (script: string, seconds?: number) =>
      run(`export PYTHONDONTWRITEBYTECODE=1\n${script}`, seconds);
    const steps = work.map((command) => `{ ${command}\n} || exit`).join('\n');
    const { result, tests } = await runScript(`${steps}\nset +e\n${trial}`);
    const isSkipped = tests?.every(({ outcome }) => outcome === 'skipped');
    if (result.exitCode !== 0 || isSkipped) return false;
    for (const { path, text, after } of broken) {
      await sandbox.write('workspace', [fileEntry(path, text)]);
      // A fault that makes the tests hang would slow every check of the pair.
      const { exitCode, ended } = (await runScript(`set +e\n${trial}`, 20)).result;
      if (exitCode === 0 || ended) return false;
      await sandbox.write('workspace', [fileEntry(path, after)]);
    }
    return true;
  });
}
