import { collapseWhitespace } from '../../platform/text.js';
import { fail, note, pass, type Check } from '../check.js';
import { factIn, factInOther } from '../evidence.js';
import { placesOf } from '../snapshot.js';

export const evidenceRemoved: Check = {
  id: 'evidence-removed',
  async run({ pair, survey }) {
    const { evidence } = pair.spec;
    if (evidence.in === 'instruction') {
      const sentence = collapseWhitespace(evidence.plus);
      const reversal = collapseWhitespace(evidence.minus ?? '');
      if (!collapseWhitespace(pair.instruction.minus).includes(sentence))
        return pass('E− lacks the sentence');
      if (reversal && reversal !== sentence) return pass('E− reverses the sentence');
      const hint = 'Let {{evidence}} alone bring it in.';
      return fail('the E− instruction still has the sentence', [sentence], hint);
    }

    const { plus, minus } = await survey();
    const places = placesOf(pair, 'plus');
    const left = places
      .map((place) => factInOther(minus, plus, place))
      .filter(({ holds }) => holds);
    if (!left.length) {
      const rewrapped = places.map((place) => factIn(minus, place)).filter(({ holds }) => holds);
      if (!rewrapped.length) return pass('the evidence is gone from E−');
      return note(
        'the quote is gone from E− as written, but its words stand there across comment lines',
        rewrapped.map(({ seen }) => seen),
      );
    }
    if (placesOf(pair, 'minus').some((place) => factIn(minus, place).holds)) {
      return pass('E− reverses the evidence');
    }
    return fail(
      'E− still has the evidence, and nothing reverses it',
      left.map(({ seen }) => seen),
      'Remove it in fixtures/minus.patch, or name its reversal in evidence.minus.',
    );
  },
};
