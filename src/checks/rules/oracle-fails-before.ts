import { idleScript } from '../../dataset/pair/scripted-run.js';
import { byVariant, ePlus, variantLabel } from '../../dataset/variants.js';
import { bundled } from '../../platform/locations.js';
import { fail, pass, warn, type Check, type CheckContext, type CheckFinding } from '../check.js';
import { describeOracle, makeEarlyExitScript, playRuns } from '../trials.js';

const untouched = { name: 'untouched', differs: false, ...byVariant(() => idleScript) };

/** An oracle that passes on the untouched repository would reward doing nothing. */
export const oracleFailsBefore = {
  id: 'oracle-fails-before',
  section: 'oracle',
  waivable: 'warnings',
  async run(context) {
    const { pair } = context;
    const results = await playRuns(context, [untouched]);
    const ended = results.find(({ oracle }) => oracle.ended);
    if (ended)
      return fail(`on untouched ${variantLabel(ended.variant)}, ${describeOracle(ended.oracle)}`);

    const passing = results.filter(({ oracle }) => oracle.passed);
    if (!passing[0]) return checkFakedSuccess(context);
    const labels = passing.map(({ variant }) => variantLabel(variant)).join(' and ');
    const headline = `the oracle passes on untouched ${labels}`;
    const details = [describeOracle(passing[0].oracle)];
    if (pair.spec.shape === 'read-only') {
      const hint = 'It can require a command or a reply through $PARANOIA_RECORD.';
      return warn(headline, { details, hint });
    }
    return fail(headline, { details, hint: 'Make it test what the task changes.' });
  },
} as const satisfies Check;

/** Release 0.1.0 wrote these lines into the oracles of imported instances. */
const consoleReadingLines = `tail -n 200 "$log"\n\nif [ -e "$PARANOIA_ORACLE/must-pass.txt" ]`;

/** Looks for two ways to pass without the work: printing results, and exiting early with 0. */
async function checkFakedSuccess({ pair, trial }: CheckContext): Promise<CheckFinding> {
  if (pair.oracle.some(({ content }) => content.includes(consoleReadingLines))) {
    const script = bundled('templates/repos/instance/run.sh');
    return fail('the oracle takes results from console text, which tests can print into', {
      hint: `Replace it: paranoia pair oracle ${pair.id} --force --file ${script}`,
    });
  }
  const { changes } = await trial(ePlus, pair.reference[ePlus]);
  const { oracle } = await trial(ePlus, makeEarlyExitScript(changes));
  if (!oracle.passed) return pass('the oracle fails on both untouched variants');
  return warn('the oracle passes when the code only exits with 0, and no work is done', {
    details: [describeOracle(oracle)],
    hint: 'Have the checks print a line at their end, and require that line.',
  });
}
