import { idleScript } from '../../dataset/pair/scripted-run.js';
import { ePlus, variantLabel } from '../../dataset/variants.js';
import { awaitAll } from '../../platform/pool.js';
import { fail, pass, skip, type Check } from '../check.js';
import { describeOracle } from '../trials.js';

/** A flaky oracle would add its own noise to every agent's success rate. */
export const oracleStable = {
  id: 'oracle-stable',
  section: 'oracle',
  async run(context) {
    const { pair, trial } = context;
    // A clock or a race would show on any variant, so E− is repeated only for a run of its own.
    const variants = pair.variants.filter((variant) => variant === ePlus || pair.reference.differs);
    const cases = variants.flatMap((variant) => {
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
    return pass('three fresh repeats agree, before and after the reference');
  },
} as const satisfies Check;
