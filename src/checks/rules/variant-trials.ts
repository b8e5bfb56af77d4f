import { ePlus } from '../../dataset/variants.js';
import type { CheckContext } from '../check.js';
import { defineVariantCheck, reuseCheck } from '../variants/variant-check.js';
import { oracleFailsBefore } from './oracle-fails-before.js';
import { oracleNeutral } from './oracle-neutral.js';
import { oraclePassesAfter } from './oracle-passes-after.js';
import { readOnly } from './read-only.js';
import { sensorsSeparate } from './sensors-separate.js';

const checks = [oracleFailsBefore, oraclePassesAfter, oracleNeutral, sensorsSeparate, readOnly];

/** A further variant shares the pair's oracle and sensors, so they must work on its files too. */
export const variantTrials = defineVariantCheck({
  id: 'variant-trials',
  passes: 'the oracle and the sensors grade each scripted run as on E+',
  fails: 'the oracle or the sensors grade a run wrongly on a further variant',
  hint: "Mend the variant's fixture, or make the oracle and the sensors independent of the evidence.",
  async *findFlaws({ variant, view }) {
    // The other side of the view is E+ or E−, which the checks of the pair try.
    const alone: CheckContext = { ...view, pair: { ...view.pair, variants: [ePlus] } };
    for (const check of checks) yield* reuseCheck(check, alone, variant);
  },
});
