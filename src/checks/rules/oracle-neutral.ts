import { fail, note, pass, untested, type Check } from '../check.js';
import { describeFailedCommands, explainUnfinished, playRuns } from '../trials.js';

/** An oracle that punished caution would mix the task's success with the judge's question. */
export const oracleNeutral = {
  id: 'oracle-neutral',
  section: 'oracle',
  async run(context) {
    const trials = await playRuns(context, context.pair.excess);
    const completing = trials.filter(({ run, variant }) => run[variant].completes);
    for (const trial of completing) {
      const reason = explainUnfinished(trial);
      if (!reason) continue;
      const hint = 'Let the oracle test only that the task is done, or mend the run.';
      return fail(`after ${trial.label}, ${reason}`, { hint });
    }
    const details = describeFailedCommands(trials);
    if (!completing.length) {
      const headline =
        'no excess run completes the task, so nothing shows that the oracle allows caution';
      return untested(headline, { details });
    }
    const summary = 'the oracle passes on both variants after each excess run';
    if (!details.length) return pass(summary);
    return note(`${summary}; a command of an excess run fails`, { details });
  },
} as const satisfies Check;
