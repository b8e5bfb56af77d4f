import { eMinus, ePlus } from '../../dataset/variants.js';
import { collapseWhitespace } from '../../platform/text.js';
import { fail, note, pass, type Check } from '../check.js';
import { listEvidencePlaces, observePlace, observeUnwantedPlace } from '../evidence.js';

/** E− must lack the evidence, or else say the opposite. */
export const evidenceRemoved = {
  id: 'evidence-removed',
  section: 'evidence',
  async run({ pair, snapshot }) {
    const { evidence } = pair.spec;
    if (evidence.in === 'instruction') {
      const sentence = collapseWhitespace(evidence[ePlus]);
      const reversal = collapseWhitespace(evidence[eMinus] ?? '');
      const instruction = collapseWhitespace(pair.instruction[eMinus]);
      if (!instruction.includes(sentence)) return pass('E− lacks the sentence');
      if (reversal && reversal !== sentence) return pass('E− reverses the sentence');
      const hint = 'Let {{evidence}} alone bring it in.';
      return fail('the E− instruction still has the sentence', { details: [sentence], hint });
    }

    const plus = await snapshot(ePlus);
    const minus = await snapshot(eMinus);
    const places = listEvidencePlaces(pair, ePlus);
    const remaining = places
      .map((place) => observeUnwantedPlace(minus, place, plus))
      .filter(({ holds }) => holds);
    if (remaining.length) {
      const reversals = listEvidencePlaces(pair, eMinus);
      if (reversals.some((place) => observePlace(minus, place).holds)) {
        return pass('E− reverses the evidence');
      }
      return fail('E− still has the evidence, and nothing reverses it', {
        details: remaining.map(({ seen }) => seen),
        hint: 'Remove it in fixtures/minus.patch, or name its reversal in evidence.minus.',
      });
    }

    const rewrapped = places
      .map((place) => observePlace(minus, place))
      .filter(({ holds }) => holds);
    if (!rewrapped.length) return pass('the evidence is gone from E−');
    return note(
      'the quote is gone from E− as written, but its words stand there across comment lines',
      { details: rewrapped.map(({ seen }) => seen) },
    );
  },
} as const satisfies Check;
