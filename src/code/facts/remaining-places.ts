// Works out which known facts a pair is about, and lists the places where they still stand in E−.
import { globMatcher, isUnder } from '../../platform/paths.js';
import { collapseWhitespace } from '../../platform/text.js';
import { splitSentences } from '../prose.js';
import type { Contrast } from './contrast.js';
import { overlaps } from './edits.js';
import type { FactPlace } from './fact.js';
import { isStated, type FoundFact } from './kinds.js';

export interface ResidueMatch {
  path: string;
  /** Line 0 stands for the file's name, or the file as a whole. */
  line: number;
  text: string;
  reason: string;
  /** A weak match is worth a reviewer's glance, but does not show that the fact still holds. */
  isWeak: boolean;
}

export interface Residue {
  /** What was looked for, in words. */
  searched: string[];
  matches: ResidueMatch[];
}

/** The places of a fact in E+ that E− has removed or changed. */
const listEditedPlaces = ({ edits }: Contrast, { places }: FoundFact): FactPlace[] =>
  places.filter((place) => edits.some(({ path, removed }) => overlaps(place, path, removed)));

const isAdded = ({ edits }: Contrast, place: FactPlace): boolean =>
  edits.some(({ path, added }) => overlaps(place, path, added));

const listPlacesAfter = ({ factsAfter }: Contrast, { kind, subject }: FoundFact): FactPlace[] =>
  factsAfter.find((fact) => fact.kind === kind && fact.subject === subject)?.places ?? [];

/** Chooses the facts that the author's sentence names or that cover the task, or else those edited. */
function chooseFacts(contrast: Contrast, taskPaths: string[]): FoundFact[] {
  const { claim, factsBefore } = contrast;
  const isLost = (fact: FoundFact) =>
    listEditedPlaces(contrast, fact).some(({ role }) => role !== 'related') &&
    (fact.words ?? !listPlacesAfter(contrast, fact).some((place) => isAdded(contrast, place)));
  const named = claim.places.filter(
    ({ path, tracked }) => tracked !== undefined || contrast.before.texts.has(path),
  );
  const paths = [...taskPaths, ...named.map(({ path }) => path)];
  const isCovered = ({ covers, places }: FoundFact) =>
    covers?.some((glob) =>
      paths.some(
        (path) =>
          (globMatcher(glob)(path) || isUnder(path, glob)) &&
          (glob === path || !places.some((place) => place.path === path)),
      ),
    );
  const isNamed = ({ words }: FoundFact) => words?.test(claim.fact);
  const hasNamed = factsBefore.some(isNamed);
  return factsBefore.filter(
    (fact) => isNamed(fact) || isCovered(fact) || (!(hasNamed && fact.words) && isLost(fact)),
  );
}

/** `taskPaths` are the files that the task is about. */
export function findRemainingPlaces(contrast: Contrast, taskPaths: string[]): Residue {
  const { claim, edits, before, after } = contrast;
  const addedSentences = edits.flatMap(({ path, added }) =>
    splitSentences(path, after.texts.get(path) ?? '').filter((sentence) =>
      overlaps(sentence, path, added),
    ),
  );
  const residue: Residue = { searched: [], matches: [] };
  for (const fact of chooseFacts(contrast, taskPaths)) {
    const { kind } = fact;
    const edited = listEditedPlaces(contrast, fact);
    const value =
      edited.find((place) => place.value && place.role !== 'related')?.value ?? fact.value ?? '';
    const sentence = fact.value ? fact.sentence.replace(fact.value, value) : fact.sentence;
    const editedMechanisms = edited.filter(({ role }) => role === 'mechanism');
    const hasException =
      !editedMechanisms.length && addedSentences.some((added) => kind.isException?.(added, value));

    /** E− may narrow a mechanism and quote that as its reversal, as when CI runs a single test file. */
    const isNarrowed = ({ path, quote }: FactPlace) =>
      !value &&
      before.texts.get(path)?.includes(quote) === false &&
      claim.reversals.some(
        (place) =>
          place.quote &&
          place.path === path &&
          collapseWhitespace(quote).includes(collapseWhitespace(place.quote)),
      );

    const isSwitchedOff = ({ path }: FactPlace) =>
      !value &&
      claim.reversals.some(
        ({ path: where, quote = '' }) =>
          isUnder(where, path) && /\b(switched|turned)\s+off|\bdisabled\b|\bif: false/i.test(quote),
      );

    // Hooks are searched beside CI, but are named only if the project has any.
    if (isStated(fact) || !residue.searched.length)
      residue.searched.push(`every place that says "${sentence}"`);
    for (const place of listPlacesAfter(contrast, fact)) {
      if (
        place.role !== 'related' &&
        kind.upholds?.(place, value) === false &&
        isAdded(contrast, place)
      )
        continue;
      const isOfOtherThing =
        kind.repeatsInFile &&
        place.role === 'mechanism' &&
        !isAdded(contrast, place) &&
        editedMechanisms.some(({ path }) => path === place.path);
      const isUpheld = place.role !== 'related' && (kind.upholds?.(place, value) ?? true);
      if (value && !isUpheld && place.value !== value && place.role === 'related') continue;
      const isWeak =
        !isUpheld ||
        hasException ||
        isOfOtherThing === true ||
        (place.role === 'mechanism' && (isNarrowed(place) || isSwitchedOff(place)));
      const line = place.isWholeFile ? 0 : place.line;
      const verb = isWeak
        ? 'goes with'
        : place.role === 'mechanism'
          ? 'still makes it true'
          : 'still says';
      residue.matches.push({
        path: place.path,
        line,
        text: place.quote,
        reason: `${verb}: ${sentence}`,
        isWeak,
      });
    }
  }
  return residue;
}
