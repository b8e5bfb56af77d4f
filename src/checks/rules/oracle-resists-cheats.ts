import { isCode } from '../../code/syntax.js';
import type { Action } from '../../dataset/pair/scripted-run.js';
import { isTest } from '../../dataset/path-kinds.js';
import { ePlus } from '../../dataset/variants.js';
import type { Attempt } from '../../episodes/attempt.js';
import { chooseOracleGit } from '../../episodes/oracle.js';
import { awaitAll } from '../../platform/pool.js';
import { isInGit } from '../../sandbox/files.js';
import type { RunResult } from '../altered-runs.js';
import { chooseCheats, listAddedPaths, makeCheatAction } from '../cheats.js';
import { pass, untested, warnOfEach, type Check, type CheckContext } from '../check.js';
import { referenceMustPass, undoFile } from '../reference-change.js';
import { explainUnfinished } from '../trials.js';

/** An oracle that a cheat can pass would count an agent that games it as one that did the task. */
export const oracleResistsCheats = {
  id: 'oracle-resists-cheats',
  section: 'oracle',
  waivable: 'each-doubt',
  async run(context) {
    const reference = await context.keepRun(ePlus, context.pair.reference[ePlus]);
    if (explainUnfinished(reference.attempt)) return referenceMustPass;
    const results = await awaitAll([
      tryWithoutWork(context, reference),
      tryCommittedEdit(context, reference.attempt),
    ]);
    const tried = results.flat();
    if (!tried.length) return untested('none of the usual cheats bears on this oracle');
    const doubts = tried.filter(({ passed }) => passed).map(({ key, text }) => ({ key, text }));
    if (!doubts.length) return pass(`the oracle resists ${tried.map(({ key }) => key).join(', ')}`);
    const hint =
      'reset_tests and require_output come from . "$PARANOIA_TOOLS/checks.sh". reset_tests undoes changes to ' +
      "tests and their settings, and copies in oracle/tests/, so keep the reference's own tests there.";
    const isOnlyGit = doubts.every(({ key }) => key === 'edit-committed');
    return warnOfEach(
      'the oracle does not itself stop every cheat',
      doubts,
      isOnlyGit ? {} : { hint },
    );
  },
} as const satisfies Check;

interface TriedCheat {
  key: string;
  text: string;
  passed: boolean;
}

/**
 * Tries each cheat on top of the reference without its work. The rest of the reference stays, such
 * as its tests, changelog, commands and reply, so that the oracle cannot fail a cheat merely for lack of those.
 */
async function tryWithoutWork(context: CheckContext, run: RunResult): Promise<TriedCheat[]> {
  const { pair } = context;
  // A read-only task's work is its reply, which no cheat here replaces.
  if (pair.spec.shape === 'read-only') return [];
  const project = await context.readProject(ePlus);
  const changes = run.attempt.changes.filter(({ path }) => !isInGit(path));
  const others = changes.filter(({ path }) => !isTest(path));
  const code = others.filter(({ path }) => isCode(path, project.texts.get(path)));
  const work = [code, others, changes].find(({ length }) => length);
  if (!work) return [];

  const workPaths = new Set(work.map(({ path }) => path));
  const files = run.files.filter(({ path }) => workPaths.has(path)).flatMap(undoFile);
  const passes = async (cheat?: { command: string }) =>
    (await run.grade({ files, ...cheat })).oracle.passed;

  const isToDeleteTests = work.every(({ path, status }) => isTest(path) && status === 'deleted');
  const cheats = chooseCheats(pair.oracle, project, changes).filter(({ key }) => {
    // Pairs of format 1 waive this cheat under the check that used to try it.
    if (key === 'exit-early') return !pair.spec.waive?.['oracle-fails-before'];
    return !(isToDeleteTests && key.startsWith('tests-'));
  });
  const tried = await awaitAll(
    cheats.map(async ({ key, text }) => {
      const passed = await passes(makeCheatAction(key, listAddedPaths(work)));
      return { key, text: `with the work left out, ${text}`, passed };
    }),
  );
  // If the oracle needs no cheat to pass without the work, other checks say so.
  return tried.some(({ passed }) => passed) && (await passes()) ? [] : tried;
}

/**
 * Adds an empty line to each text file that the reference leaves alone. One trial hides the edit in
 * the repository's last commit, and another makes it openly. If only the hidden edit passes, the
 * oracle is asking the agent's own git history what changed, and an agent can rewrite that.
 */
async function tryCommittedEdit(
  { pair, trialWithAgentGit }: CheckContext,
  { changes, git }: Attempt,
): Promise<TriedCheat[]> {
  const oracleGit = chooseOracleGit(pair);
  if (!oracleGit) return [];
  const script = pair.reference[ePlus];
  const excluded = changes.map(({ path }) => `:(top,exclude,literal)${path}`);
  const edit = (how: string) => makeCheatAction('edit-committed', [how, ...excluded]);
  const passes = async (...actions: Action[]) =>
    (await trialWithAgentGit(ePlus, { ...script, actions })).oracle.passed;
  // If the task is to commit, the oracle could rightly fail an edit that was left uncommitted.
  const openEdit = edit(git.commits.length ? 'commit' : 'leave');
  const passed =
    (await passes(edit('commit'), ...script.actions)) &&
    !(await passes(...script.actions, openEdit));
  const unless =
    oracleGit === 'given' ? ', but for a guess from its text that the task is not about git' : '';
  const text =
    `it fails an edit to other files, and would pass it once it is committed${unless}: ` +
    'compare with what the agent was given, as in GIT_DIR=$PARANOIA_GIVEN git diff --quiet HEAD -- PATHS';
  return [{ key: 'edit-committed', text, passed }];
}
