import { fail, pass, warn, type Check } from '../check.js';
import { describeFailedCommands, explainUnfinished, playRuns } from '../trials.js';

/** The reference shows that the task can be done, so the oracle must accept it on every variant. */
export const oraclePassesAfter = {
  id: 'oracle-passes-after',
  section: 'oracle',
  waivable: 'warnings',
  async run(context) {
    const trials = await playRuns(context, [context.pair.reference]);
    for (const trial of trials) {
      const reason = explainUnfinished(trial);
      if (reason) return fail(`after the ${trial.label}, ${reason}`);
    }
    const details = describeFailedCommands(trials);
    if (!details.length) return pass('the oracle passes on both variants after the reference');
    return warn('the oracle passes, but a command of the reference fails', {
      details,
      section: 'reference',
    });
  },
} as const satisfies Check;
