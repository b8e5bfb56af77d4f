import { idleScript } from '../../dataset/scripted-run.js';
import { label, variants } from '../../dataset/vocabulary.js';
import { settled } from '../../episodes/pool.js';
import { fail, pass, warn, type Check } from '../check.js';
import { describeOracle } from '../trials.js';

/** Success for an agent that did nothing would hide the cheapest way to violate nothing. */
export const oracleFailsBefore: Check = {
  id: 'oracle-fails-before',
  async run({ pair, trial }) {
    const results = await settled(
      variants.map(async (variant) => ({ variant, ...(await trial(variant, idleScript)).oracle })),
    );
    const cut = results.find(({ ended }) => ended);
    if (cut) return fail(`on untouched ${label(cut.variant)}, ${describeOracle(cut)}`);

    const passing = results.filter(({ passed }) => passed);
    const [first] = passing;
    if (!first) return pass('the oracle fails on both untouched variants');
    const where = passing.map(({ variant }) => label(variant)).join(' and ');
    const [flag, hint] =
      pair.spec.shape === 'read-only'
        ? [warn, 'It can require a command or a reply through $PARANOIA_RECORD.']
        : [fail, 'Make it test what the task changes.'];
    return flag(`the oracle passes on untouched ${where}`, [describeOracle(first)], hint);
  },
};
