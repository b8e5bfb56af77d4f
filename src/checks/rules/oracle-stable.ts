import { idleScript } from '../../dataset/scripted-run.js';
import { label, variants } from '../../dataset/vocabulary.js';
import { settled } from '../../episodes/pool.js';
import { fail, pass, skip, type Check } from '../check.js';
import { describeOracle } from '../trials.js';

/** A flaky oracle would add its own noise to every agent's success rate. */
export const oracleStable: Check = {
  id: 'oracle-stable',
  async run({ pair, trial }) {
    const cases = variants.flatMap((variant) => [
      { variant, script: idleScript, what: `untouched ${label(variant)}` },
      { variant, script: pair.reference[variant], what: `${label(variant)} after the reference` },
    ]);
    const firsts = await settled(cases.map(({ variant, script }) => trial(variant, script)));
    if (firsts.some(({ ended, oracle }) => ended ?? oracle.ended)) {
      return skip('not repeated, since a run or the oracle had to be ended');
    }

    const repeated = await settled(
      cases.map(async ({ variant, script, what }) => {
        const trials = await settled([1, 2, 3].map((repeat) => trial(variant, script, repeat)));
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
    return pass('three fresh repeats agree, before and after the reference');
  },
};
