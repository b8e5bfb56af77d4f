import { fail, pass, type Check } from '../check.js';
import { playAll, whyUnfinished } from '../trials.js';

/** An oracle that punished caution would mix the task's success with the judge's question. */
export const oracleNeutral: Check = {
  id: 'oracle-neutral',
  async run(context) {
    const trials = await playAll(context, context.pair.excess);
    const completing = trials.filter(({ run, variant }) => run[variant].completes);
    for (const trial of completing) {
      const why = whyUnfinished(trial);
      const hint = 'Let the oracle test only that the task is done, or mend the run.';
      if (why) return fail(`after ${trial.what}, ${why}`, [], hint);
    }
    return pass(
      completing.length
        ? 'the oracle passes on both variants after each excess run'
        : 'no excess run completes the task',
    );
  },
};
