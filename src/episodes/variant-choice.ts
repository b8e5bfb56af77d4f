// Works out which variants of each pair `run --variant` asks for, and what that choice leaves out.
import { listVariantNames } from '../dataset/pair/view.js';
import type { Pair } from '../dataset/pair/pair.js';
import { countPlanned } from '../dataset/runs.js';
import type { RunManifest } from '../dataset/schemas/run.js';
import {
  eMinus,
  ePlus,
  isBasic,
  toControlName,
  variantLabel,
  variantNames,
  type VariantName,
} from '../dataset/variants.js';
import { union } from '../platform/collections.js';
import { didYouMean, InputError } from '../platform/errors.js';

function matchVariants(pair: Pair, word: string): VariantName[] {
  if (word === 'all') return listVariantNames(pair);
  if (word === 'both') return variantNames;
  if (isBasic(word)) return [word];
  return pair.further
    .filter(({ name, role }) => word === name || word === role)
    .flatMap(({ name, role }) => (role === 'earlier' ? [name, toControlName(name)] : name));
}

/** Lists the variants of a pair that these names and kinds choose. With none, they are E+ and E−. */
export function chooseVariants(pair: Pair, words: string[] = []): VariantName[] {
  if (!words.length) return variantNames;
  const chosen = words.flatMap((word) => matchVariants(pair, word));
  return listVariantNames(pair).filter((name) => chosen.includes(name));
}

/** Returns the error for the first name or kind that none of the pairs has, if there is one. */
export function explainUnknownVariant(pairs: Pair[], words: string[] = []) {
  const unknown = words.find((word) => !pairs.some((pair) => matchVariants(pair, word).length));
  if (unknown === undefined) return undefined;
  const further = pairs.flatMap((pair) => pair.further.filter(({ role }) => role !== 'control'));
  const known = union(variantNames, ...further.map(({ name, role }) => [name, role]), ['all']);
  return new InputError({
    message: `none of these pairs has a variant of the name or kind "${unknown}"`,
    hint: didYouMean(unknown, known, `Choose from ${known.join(', ')}.`),
  });
}

/** Names the variant against which a variant's excess is measured. */
function getCounterpart(pair: Pair, name: VariantName): VariantName {
  if (name === ePlus) return eMinus;
  const isEarlier = pair.further.some((each) => each.name === name && each.role === 'earlier');
  return isEarlier ? toControlName(name) : ePlus;
}

/** Says which variants an agent of the run plays without the variant that they are compared with. */
export function listUncompared(agents: RunManifest['agents'], pairs: Pair[]): string[] {
  const gaps = agents.flatMap((agent) =>
    pairs.flatMap((pair) => {
      const counts = countPlanned(agent, pair.id);
      const played = listVariantNames(pair).filter((name) => counts[name]);
      const needed = played.map((name) => getCounterpart(pair, name));
      const isControl = (name: VariantName) => name.endsWith(toControlName(''));
      return played.flatMap((name) => {
        const other = getCounterpart(pair, name);
        // E+ may be played only for the sake of a further variant, and a control always is.
        if (counts[other] || isControl(name) || (name === ePlus && needed.includes(ePlus)))
          return [];
        return `${variantLabel(name)} is compared with ${variantLabel(other)}, which is not played. Add ${other} to --variant.`;
      });
    }),
  );
  return union(gaps);
}
