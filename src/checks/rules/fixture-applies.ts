import { variantNames } from '../../dataset/variants.js';
import { InputError } from '../../platform/errors.js';
import { fail, pass, type Check } from '../check.js';

/** Covers the patches of the scripted runs too, since each must fit the variant that it is for. */
export const fixtureApplies: Check = {
  id: 'fixture-applies',
  async run({ pair, trial }) {
    const runs = [pair.reference, ...pair.excess];
    const outcomes = await Promise.allSettled(
      runs.flatMap((run) => variantNames.map((variant) => trial(variant, run[variant]))),
    );
    const errors = outcomes.flatMap((outcome): unknown[] =>
      outcome.status === 'rejected' ? [outcome.reason] : [],
    );
    const broken = errors.filter((error) => error instanceof InputError);
    if (broken.length) return fail([...new Set(broken.map(({ message }) => message))].join('\n'));
    if (errors.length) throw errors[0];
    return pass('every fixture and patch applies to both variants');
  },
};
