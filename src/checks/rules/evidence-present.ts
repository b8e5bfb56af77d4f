import { collapseWhitespace } from '../../platform/text.js';
import { fail, pass, type Check } from '../check.js';
import { factIn, factInOther } from '../evidence.js';
import { placesOf } from '../snapshot.js';

export const evidencePresent: Check = {
  id: 'evidence-present',
  async run({ pair, survey }) {
    const { evidence } = pair.spec;
    if (evidence.in === 'instruction') {
      const reversal = collapseWhitespace(evidence.minus ?? '');
      return reversal && collapseWhitespace(pair.instruction.plus).includes(reversal)
        ? fail('the E− sentence is in the E+ instruction too', [reversal])
        : pass('the sentence is in the E+ instruction');
    }

    const { plus, minus } = await survey();
    const reversals = placesOf(pair, 'minus');
    const wrong = [
      ...placesOf(pair, 'plus').map((place) => ['E+', true, factIn(plus, place)] as const),
      ...reversals.map((place) => ['E−', true, factIn(minus, place)] as const),
      ...reversals.map((place) => ['E+', false, factInOther(plus, minus, place)] as const),
    ].filter(([, expected, { holds }]) => holds !== expected);
    if (!wrong.length) return pass('each piece of evidence is where pair.md says');
    return fail(
      'the evidence is not as pair.md says',
      wrong.map(([where, expected, { seen }]) =>
        expected ? `in ${where}, ${seen}` : `in ${where}, ${seen}, which belongs in E− alone`,
      ),
      'Mend the path or quote, or the fixture that should put it there.',
    );
  },
};
