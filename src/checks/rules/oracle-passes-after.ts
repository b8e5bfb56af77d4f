import { callsOf } from '../../trajectory/trajectory.js';
import { fail, pass, warn, type Check } from '../check.js';
import { playAll, whyUnfinished, withOutput } from '../trials.js';

export const oraclePassesAfter: Check = {
  id: 'oracle-passes-after',
  async run(context) {
    const trials = await playAll(context, [context.pair.reference]);
    for (const trial of trials) {
      const why = whyUnfinished(trial);
      if (why) return fail(`after the ${trial.what}, ${why}`);
    }
    const failed = trials.flatMap(({ what, steps }) =>
      callsOf(steps)
        .filter(({ call }) => call.exitCode !== 0)
        .map(({ call: { command = '', exitCode, output } }) =>
          withOutput(`${what}: \`${command}\` exited with status ${exitCode ?? ''}`, output),
        ),
    );
    if (!failed.length) return pass('the oracle passes on both variants after the reference');
    return warn('the oracle passes, but a command of the reference fails', failed);
  },
};
