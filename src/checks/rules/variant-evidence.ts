import { findNamedPaths } from '../../code/mentions.js';
import { createRouteFinder } from '../../code/routes.js';
import { ePlus } from '../../dataset/variants.js';
import { readReferenceWork } from '../reference-work.js';
import { findReversals, holdsWords } from '../variants/fact.js';
import {
  defineVariantCheck,
  isInFile,
  listPieces,
  observeIn,
  showQuote,
} from '../variants/variant-check.js';

/** The fact holds in a further variant, so all that it declares must be there for an agent to meet. */
export const variantEvidence = defineVariantCheck({
  id: 'variant-evidence',
  passes: 'the evidence is present and within reach, and nothing reverses it',
  fails: "a further variant's evidence is missing, out of reach or reversed",
  hint: "Mend variant.yaml or the variant's fixture. Evidence belongs where the task leads an agent.",
  async *findFlaws(subject) {
    const { variant, view, projects } = subject;
    const pieces = listPieces(variant);
    for (const piece of pieces) {
      const { field, quote = '' } = piece;
      const { holds, seen } = isInFile(piece)
        ? observeIn(projects.own, piece)
        : {
            holds: holdsWords(variant.spec.says ?? '', quote),
            seen: `\`says\` does not have ${showQuote(quote)}`,
          };
      if (!holds) yield { field, text: seen };
    }
    yield* findReversals(subject);

    const places = pieces.filter(isInFile);
    if (!places.length) return;
    const findRoutes = createRouteFinder(projects.own, await readReferenceWork(view, ePlus));
    const reached = new Set(places.filter((place) => findRoutes(place).length));
    // One piece may lead to another by naming its file. The loop also visits those that it adds.
    for (const { quote = '' } of reached) {
      const named = findNamedPaths(quote, projects.own).flatMap(({ paths }) => paths);
      for (const place of places) if (named.includes(place.path)) reached.add(place);
    }
    // One place is enough for a fact that each of them gives whole.
    const isWhole =
      variant.role !== 'dispersed' &&
      (Boolean(variant.spec.says) || [...reached].some(({ field }) => field[0] === 'places'));
    for (const place of places) {
      if (reached.has(place) || (isWhole && place.field[0] === 'places')) continue;
      yield { field: place.field, key: place.path, text: `no route leads to ${place.path}` };
    }
  },
});
