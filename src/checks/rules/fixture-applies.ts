import { InputError } from '../../platform/errors.js';
import { failWithProblems, pass, type Check } from '../check.js';

/** The fixtures, and the patches of the scripted runs, must apply to each variant they are for. */
export const fixtureApplies = {
  id: 'fixture-applies',
  section: 'fixtures',
  async run({ pair, trial }) {
    const trials = [pair.reference, ...pair.excess].flatMap((run) =>
      pair.variants.map((variant) => trial(variant, run[variant])),
    );
    const errors = (await Promise.allSettled(trials))
      .filter((outcome) => outcome.status === 'rejected')
      .map((outcome): unknown => outcome.reason);
    const problems = errors
      .filter((error) => error instanceof InputError)
      .flatMap((error) => error.problems);
    if (problems.length) return failWithProblems(pair.path, problems);
    // Any other error is the machine's and not the pair's, so the check is skipped.
    if (errors.length) throw errors[0];
    return pass('every fixture and patch applies to both variants');
  },
} as const satisfies Check;
