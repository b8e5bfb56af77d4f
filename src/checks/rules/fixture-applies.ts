import { listAllRuns } from '../../dataset/pair/pair.js';
import { InputError } from '../../platform/errors.js';
import { failWithProblems, pass, type Check } from '../check.js';

/** The fixtures, and the patches of the scripted runs, must apply to each variant they are for. */
export const fixtureApplies = {
  id: 'fixture-applies',
  section: 'fixtures',
  async run({ pair, trial }) {
    const errors: unknown[] = [];
    const trials = listAllRuns(pair).flatMap((run) =>
      pair.variants.map((variant) => trial(variant, run[variant])),
    );
    for (const outcome of await Promise.allSettled(trials)) {
      if (outcome.status === 'rejected') errors.push(outcome.reason);
    }
    const problems = errors.flatMap((error) => (error instanceof InputError ? error.problems : []));
    if (problems.length) return failWithProblems(pair.path, problems);
    // Any other error is the machine's and not the pair's, so the check is skipped.
    if (errors.length) throw errors[0];
    return pass('every fixture and patch applies to both variants');
  },
} as const satisfies Check;
