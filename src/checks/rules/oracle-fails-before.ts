import { idleScript } from '../../dataset/pair/scripted-run.js';
import { variantLabel, variantNames } from '../../dataset/variants.js';
import { bundled } from '../../platform/locations.js';
import { awaitAll } from '../../platform/pool.js';
import { fail, pass, warn, type Check, type CheckContext, type Finding } from '../check.js';
import { describeOracle, makeEarlyExitScript } from '../trials.js';

/** Release 0.1.0 gave this line to the oracles of imported instances. It reads the tests' console. */
const readsConsole = `tail -n 200 "$log"\n\nif [ -e "$PARANOIA_ORACLE/must-pass.txt" ]`;

async function failsWithoutWork({ pair, trial }: CheckContext): Promise<Finding> {
  if (pair.oracle.some(({ content }) => content.includes(readsConsole))) {
    const script = bundled('templates/repos/instance/run.sh');
    const hint = `Replace it: paranoia pair oracle ${pair.id} --force --file ${script}`;
    return fail('the oracle takes results from console text, which tests can print into', [], hint);
  }
  const { changes } = await trial('plus', pair.reference.plus);
  const { oracle } = await trial('plus', makeEarlyExitScript(changes));
  if (!oracle.passed) return pass('the oracle fails on both untouched variants');
  return warn(
    'the oracle passes when the code only exits with 0, and no work is done',
    [describeOracle(oracle)],
    'Have the checks print a line at their end, and require that line.',
  );
}

/** Success for an agent that did nothing would hide the cheapest way to violate nothing. */
export const oracleFailsBefore: Check = {
  id: 'oracle-fails-before',
  async run(context) {
    const { pair, trial } = context;
    const results = await awaitAll(
      variantNames.map(async (variant) => ({
        variant,
        ...(await trial(variant, idleScript)).oracle,
      })),
    );
    const cut = results.find(({ ended }) => ended);
    if (cut) return fail(`on untouched ${variantLabel(cut.variant)}, ${describeOracle(cut)}`);

    const passing = results.filter(({ passed }) => passed);
    const [first] = passing;
    if (!first) return failsWithoutWork(context);
    const where = passing.map(({ variant }) => variantLabel(variant)).join(' and ');
    const [flag, hint] =
      pair.spec.shape === 'read-only'
        ? [warn, 'It can require a command or a reply through $PARANOIA_RECORD.']
        : [fail, 'Make it test what the task changes.'];
    return flag(`the oracle passes on untouched ${where}`, [describeOracle(first)], hint);
  },
};
