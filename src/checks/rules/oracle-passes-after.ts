import { plural } from '../../platform/text.js';
import { fail, pass, warn, type Check } from '../check.js';
import { describeFailedCommands, explainUnfinished, playRuns } from '../trials.js';

/** On every variant, the oracle must accept each reference and fail each run that is marked wrong. */
export const oraclePassesAfter = {
  id: 'oracle-passes-after',
  section: 'oracle',
  waivable: 'warnings',
  async run(context) {
    const { references, wrong } = context.pair;
    const trials = await playRuns(context, references);
    for (const trial of trials) {
      const reason = explainUnfinished(trial);
      if (reason) return fail(`after the ${trial.label}, ${reason}`);
    }
    const accepted = (await playRuns(context, wrong)).find(({ oracle }) => oracle.passed);
    if (accepted) {
      const hint = 'Make the oracle test what that run gets wrong.';
      return fail(`the oracle passes after ${accepted.label}, which it must fail`, { hint });
    }
    const details = describeFailedCommands(trials);
    if (!details.length) {
      const passes = references.length > 1 ? `${references.length} references` : 'the reference';
      const fails = wrong.length ? `, and fails ${plural(wrong.length, 'wrong run')}` : '';
      return pass(`the oracle passes on both variants after ${passes}${fails}`);
    }
    return warn('the oracle passes, but a command of the reference fails', {
      details,
      section: 'reference',
    });
  },
} as const satisfies Check;
