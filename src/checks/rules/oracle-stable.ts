import { idleScript } from '../../dataset/pair/scripted-run.js';
import { ePlus, variantLabel } from '../../dataset/variants.js';
import { chooseOracleGit } from '../../episodes/oracle.js';
import { awaitAll } from '../../platform/pool.js';
import { shellQuote } from '../../sandbox/commands.js';
import { fail, pass, skip, type Check, type CheckContext } from '../check.js';
import { describeOracle } from '../trials.js';

/** A flaky oracle would add its own noise to every agent's success rate. */
export const oracleStable = {
  id: 'oracle-stable',
  section: 'oracle',
  async run(context) {
    const { pair, trial } = context;
    const cases = pair.variants.flatMap((variant) => {
      const name = variantLabel(variant);
      return [
        { variant, script: idleScript, label: `untouched ${name}` },
        { variant, script: pair.reference[variant], label: `${name} after the reference` },
      ];
    });
    const firstTrials = await awaitAll(cases.map(({ variant, script }) => trial(variant, script)));
    if (firstTrials.some(({ ended, oracle }) => ended ?? oracle.ended)) {
      return skip('not repeated, since a run or the oracle had to be ended');
    }

    const repeated = await awaitAll(
      cases.map(async ({ variant, script, label }) => {
        const trials = await awaitAll([1, 2, 3].map((repeat) => trial(variant, script, repeat)));
        return { label, results: trials.map(({ oracle }) => oracle) };
      }),
    );
    for (const { label, results } of repeated) {
      const failure = results.find(({ passed }) => !passed);
      if (!failure || !results.some(({ passed }) => passed)) continue;
      const outcomes = results.map(({ passed }) => (passed ? 'pass' : 'fail')).join(', ');
      return fail(`three repeats on ${label} gave ${outcomes}`, {
        details: [describeOracle(failure)],
        hint: 'Look for a clock, a random number or a race.',
      });
    }
    if (chooseOracleGit(pair) === 'agent' && (await isFooledByCommit(context))) {
      return fail('the oracle fails an edit to other files, but passes it once it is committed', {
        hint: 'Compare with what the agent was given: GIT_DIR=$PARANOIA_GIVEN git diff --quiet HEAD -- PATHS',
      });
    }
    return pass('three fresh repeats agree, before and after the reference');
  },
} as const satisfies Check;

/**
 * Adds an empty line to each text file that the reference leaves alone. One trial does so openly,
 * and another hides the edit in the repository's first commit. If only the hidden edit passes, the
 * oracle is asking the agent's own git history what changed, and an agent can rewrite that.
 */
async function isFooledByCommit({ pair, trial }: CheckContext): Promise<boolean> {
  const script = pair.reference[ePlus];
  const { changes, git } = await trial(ePlus, script);
  const excluded = changes.map(({ path }) => shellQuote(`:(top,exclude,literal)${path}`)).join(' ');
  const edit = `git grep -Ilz '' -- :/ ${excluded} | xargs -0 sh -c 'for file; do echo >>"$file"; done' sh`;
  const editAndAmend = `${edit}; git commit -qa --amend --no-edit --no-verify`;
  // If the task is to commit, the oracle could rightly fail an edit that was left uncommitted.
  const openEdit = git.commits.length ? editAndAmend : edit;
  const [open, hidden] = await awaitAll([
    trial(ePlus, { ...script, actions: [...script.actions, { command: openEdit }] }),
    trial(ePlus, { ...script, actions: [{ command: editAndAmend }, ...script.actions] }),
  ]);
  return open?.oracle.passed === false && hidden?.oracle.passed === true;
}
