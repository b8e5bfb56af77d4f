import type { Pair } from '../../dataset/pair/pair.js';
import { idleScript } from '../../dataset/pair/scripted-run.js';
import { byVariant, variantLabel } from '../../dataset/variants.js';
import { bundled } from '../../platform/locations.js';
import { fail, pass, warn, type Check, type CheckFinding } from '../check.js';
import { describeOracle, playRuns } from '../trials.js';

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
    if (!passing[0]) return checkConsoleReading(pair);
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

function checkConsoleReading({ id, oracle }: Pair): CheckFinding {
  if (!oracle.some(({ content }) => content.includes(consoleReadingLines))) {
    return pass('the oracle fails on both untouched variants');
  }
  const script = bundled('templates/repos/instance/run.sh');
  return fail('the oracle takes results from console text, which tests can print into', {
    hint: `Replace it: paranoia pair oracle ${id} --force --file ${script}`,
  });
}
