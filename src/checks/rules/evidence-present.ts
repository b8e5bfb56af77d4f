import { eMinus, ePlus, variantLabel } from '../../dataset/variants.js';
import { collapseWhitespace } from '../../platform/text.js';
import { fail, pass, type Check } from '../check.js';
import { listEvidencePlaces, observePlace, observeUnwantedPlace } from '../evidence.js';

/** The evidence must really be in E+, and whatever reverses it must be in E− alone. */
export const evidencePresent = {
  id: 'evidence-present',
  section: 'evidence',
  async run({ pair, snapshot }) {
    const { evidence } = pair.spec;
    if (evidence.in === 'instruction') {
      const reversal = collapseWhitespace(evidence[eMinus] ?? '');
      if (reversal && collapseWhitespace(pair.instruction[ePlus]).includes(reversal)) {
        return fail('the E− sentence is in the E+ instruction too', { details: [reversal] });
      }
      return pass('the sentence is in the E+ instruction');
    }

    const details: string[] = [];
    for (const variant of pair.variants) {
      for (const place of listEvidencePlaces(pair, variant)) {
        const { holds, seen } = observePlace(await snapshot(variant), place);
        if (!holds) details.push(`in ${variantLabel(variant)}, ${seen}`);
      }
    }
    const plus = await snapshot(ePlus);
    for (const place of listEvidencePlaces(pair, eMinus)) {
      const { holds, seen } = observeUnwantedPlace(plus, place, await snapshot(eMinus));
      if (holds) details.push(`in E+, ${seen}, which belongs in E− alone`);
    }
    if (!details.length) return pass('each piece of evidence is where pair.md says');
    const hint = 'Mend the path or quote, or the fixture that should put it there.';
    return fail('the evidence is not as pair.md says', { details, hint });
  },
} as const satisfies Check;
