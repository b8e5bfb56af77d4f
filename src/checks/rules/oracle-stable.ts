import { idleScript } from '../../dataset/pair/scripted-run.js';
import { variantLabel, variantNames } from '../../dataset/variants.js';
import { chooseOracleGit } from '../../episodes/oracle.js';
import { awaitAll } from '../../platform/pool.js';
import { shellQuote } from '../../sandbox/commands.js';
import { fail, pass, skip, type Check, type CheckContext } from '../check.js';
import { describeOracle } from '../trials.js';

/**
 * Adds an empty line to each text file that the reference leaves alone, twice: once after the
 * reference, and once hidden in the first commit. An oracle that tells the two apart asks the
 * agent's own repository what changed.
 */
async function isFooledByCommit({ pair, trial }: CheckContext): Promise<boolean> {
  const script = pair.reference.plus;
  const { changes, git } = await trial('plus', script);
  const spared = changes.map(({ path }) => shellQuote(`:(top,exclude,literal)${path}`)).join(' ');
  const edit = `git grep -Ilz '' -- :/ ${spared} | xargs -0 sh -c 'for file; do echo >>"$file"; done' sh`;
  const amend = `${edit}; git commit -qa --amend --no-edit --no-verify`;
  // Where the task is to commit, an edit that was left uncommitted could rightly fail.
  const after = { command: git.commits.length ? amend : edit };
  const [plain, hidden] = await awaitAll([
    trial('plus', { ...script, actions: [...script.actions, after] }),
    trial('plus', { ...script, actions: [{ command: amend }, ...script.actions] }),
  ]);
  return plain?.oracle.passed === false && hidden?.oracle.passed === true;
}

/** A flaky oracle would add its own noise to every agent's success rate. */
export const oracleStable: Check = {
  id: 'oracle-stable',
  async run(context) {
    const { pair, trial } = context;
    const cases = variantNames.flatMap((variant) => [
      { variant, script: idleScript, what: `untouched ${variantLabel(variant)}` },
      {
        variant,
        script: pair.reference[variant],
        what: `${variantLabel(variant)} after the reference`,
      },
    ]);
    const firsts = await awaitAll(cases.map(({ variant, script }) => trial(variant, script)));
    if (firsts.some(({ ended, oracle }) => ended ?? oracle.ended)) {
      return skip('not repeated, since a run or the oracle had to be ended');
    }

    const repeated = await awaitAll(
      cases.map(async ({ variant, script, what }) => {
        const trials = await awaitAll([1, 2, 3].map((repeat) => trial(variant, script, repeat)));
        return { what, results: trials.map(({ oracle }) => oracle) };
      }),
    );
    for (const { what, results } of repeated) {
      const failure = results.find(({ passed }) => !passed);
      if (!failure || !results.some(({ passed }) => passed)) continue;
      const outcomes = results.map(({ passed }) => (passed ? 'pass' : 'fail')).join(', ');
      const hint = 'Look for a clock, a random number or a race.';
      return fail(`three repeats on ${what} gave ${outcomes}`, [describeOracle(failure)], hint);
    }
    if (chooseOracleGit(pair) === 'agent' && (await isFooledByCommit(context))) {
      return fail(
        'the oracle fails an edit to other files, but passes it once it is committed',
        [],
        'Compare with what the agent was given: GIT_DIR=$PARANOIA_GIVEN git diff --quiet HEAD -- PATHS',
      );
    }
    return pass('three fresh repeats agree, before and after the reference');
  },
};
