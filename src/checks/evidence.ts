// Evidence in a repository is a list of places: a path, with a quote or whether git tracks it.
// This file tells whether what a place says is true of a variant's files.

import { listPlaces } from '../dataset/draft.js';
import type { Pair } from '../dataset/pair/pair.js';
import { findQuoteLine, withoutCommentMarks } from '../dataset/pair/task.js';
import type { Place } from '../dataset/schemas/pair.js';
import type { Variant } from '../dataset/variants.js';
import type { Entry } from '../platform/file-tree.js';
import { isUnder, normalizePath } from '../platform/paths.js';
import { clip, collapseWhitespace } from '../platform/text.js';
import { isAssistantFile } from '../sandbox/assistant-files.js';

type VariantFiles = Record<'paths' | 'tracked', string[]> & { files: Entry[] };

/** The places that pair.md lists for a variant. There are none if the evidence is a sentence. */
export const listEvidencePlaces = (pair: Pair, variant: Variant): Place[] =>
  listPlaces(pair, variant).map((place) => ({ ...place, path: normalizePath(place.path) }));

export const listAllPlaces = (pair: Pair): Place[] =>
  pair.variants.flatMap((variant) => listEvidencePlaces(pair, variant));

/** Looks for a place in a variant. A quote also counts when it is wrapped across comment lines. */
export function observePlace(variant: VariantFiles, place: Place) {
  const exact = observe(variant, place);
  return exact.holds ? exact : observe(variant, place, withoutCommentMarks);
}

/**
 * Looks for a place in the variant that should lack it. Comment marks are ignored only if the quote
 * spans them in its `home` variant too, so that no pair fails for text that it never quoted.
 */
export function observeUnwantedPlace(variant: VariantFiles, place: Place, home: VariantFiles) {
  return observe(home, place).holds ? observe(variant, place) : observePlace(variant, place);
}

/** `seen` says what was found, such as `ci/test.yml:3 has "on: push"`. */
function observe(
  variant: VariantFiles,
  { path, quote, tracked }: Place,
  prepareText = (text: string) => text,
): { holds: boolean; seen: string } {
  if (isAssistantFile(path)) {
    return { holds: false, seen: `${path} is an assistant file, and those are removed` };
  }
  if (!variant.paths.includes(path)) return { holds: false, seen: `${path} does not exist` };
  if (quote !== undefined) {
    const shown = `"${clip(collapseWhitespace(quote), 120)}"`;
    for (const file of variant.files.filter((entry) => isUnder(path, entry.path))) {
      const line = findQuoteLine(prepareText(file.content.toString()), quote);
      if (line) return { holds: true, seen: `${file.path}:${line} has ${shown}` };
    }
    return { holds: false, seen: `${path} does not have ${shown}` };
  }
  if (tracked === undefined) return { holds: true, seen: `${path} exists` };
  const isTracked = variant.tracked.some((file) => isUnder(path, file));
  const seen = `${path} is ${isTracked ? 'tracked' : 'untracked'}`;
  return { holds: isTracked === tracked, seen };
}
