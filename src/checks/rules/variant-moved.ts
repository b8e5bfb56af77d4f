import { findFactInFiles, findOtherFact } from '../variants/fact.js';
import { defineVariantCheck } from '../variants/variant-check.js';

/** If the fact stood in both locations, or changed on the way, the contrast would not be one of location. */
export const variantMoved = defineVariantCheck({
  id: 'variant-moved',
  kind: 'moved',
  passes: 'the fact is in the other location, and gone from its old place',
  fails: 'a moved fact is not the same fact in the other location alone',
  hint: 'Give the fact of E+ in the other location, and start from files that lack it.',
  async *findFlaws(subject) {
    const location = subject.context.pair.spec.evidence.in;
    if (subject.view.pair.spec.evidence.in === location) {
      const field = [location === 'instruction' ? 'says' : 'places'];
      yield { field, text: `E+ has the fact in the ${location} too` };
    }
    yield* findOtherFact(subject);
    yield* findFactInFiles(subject);
  },
});
