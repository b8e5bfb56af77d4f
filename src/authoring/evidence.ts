// Works out the places of a pair's evidence from its fixtures, so that an author who edits a
// fixture does not have to repeat in pair.md what was changed.

import { isDeepStrictEqual } from 'node:util';
import { underDatasetLock, type Dataset } from '../dataset/dataset.js';
import { listPlaces, readDraft, type Draft } from '../dataset/draft.js';
import { latin1ToUtf8, type FilePatch } from '../dataset/pair/patch-parser.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import type { Place } from '../dataset/schemas/pair.js';
import { byVariant, eMinus, ePlus, type Variant } from '../dataset/variants.js';
import { isUnder, normalizePath } from '../platform/paths.js';
import { collapseWhitespace } from '../platform/text.js';
import { setFields } from './fields.js';

/** Writes a place on one line: PATH, PATH: QUOTE, PATH (tracked) or PATH (untracked). */
export function formatPlace({ path, quote, tracked }: Place): string {
  if (quote !== undefined) return `${path}: ${quote.trim().replace(/\s*\n\s*/g, ' ')}`;
  if (tracked === undefined) return path;
  return `${path} (${tracked ? 'tracked' : 'untracked'})`;
}

export function parsePlace(line: string): Place {
  const [, quotedPath, quote] = /^([^:]+): *(.*)$/s.exec(line) ?? [];
  if (quotedPath) return quote ? { path: quotedPath.trim(), quote } : { path: quotedPath.trim() };
  const [, path, state] = /^(.+?) +\((tracked|untracked)\)$/.exec(line) ?? [];
  return path ? { path, tracked: state === 'tracked' } : { path: line };
}

/** Picks the longest added (+) or removed (-) line that the other side of the patch lacks. */
function pickQuote({ hunks }: FilePatch, sign: '+' | '-'): string | undefined {
  const lines = hunks.flatMap((hunk) => hunk.lines.map(latin1ToUtf8));
  const otherLines = lines.filter((line) => !line.startsWith(sign)).map((line) => line.slice(1));
  const otherSide = collapseWhitespace(otherLines.join(' '));
  return lines
    .filter((line) => line.startsWith(sign))
    .map((line) => collapseWhitespace(line.slice(1)).replace(/^(#+|\/\/+|\*|-) /, ''))
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && line.length <= 300 && !otherSide.includes(line))
    .sort((a, b) => b.length - a.length)[0];
}

/** The places that the fixtures put in E+ alone, and those that they put in E− alone. */
export function inferEvidence({ fixtures, spec }: Pick<Draft, 'fixtures' | 'spec'>) {
  const places = byVariant((): Place[] => []);

  /** What one variant's fixture adds is in that variant alone. What it removes is in the other. */
  function collect(variant: Variant, other: Variant): void {
    for (const file of fixtures[variant].patch?.files ?? []) {
      if (file.from !== file.to) {
        if (file.from !== null) places[other].push({ path: file.from });
        if (file.to !== null) places[variant].push({ path: file.to });
        continue;
      }
      const added = pickQuote(file, '+');
      const removed = pickQuote(file, '-');
      if (added) places[variant].push({ path: getPatchedPath(file), quote: added });
      if (removed) places[other].push({ path: getPatchedPath(file), quote: removed });
    }
    const plainPaths = spec.untracked?.[variant]?.filter((glob) => !/[*?{[]/.test(glob)) ?? [];
    for (const path of plainPaths) places[ePlus].push({ path, tracked: variant !== ePlus });
  }
  collect(ePlus, eMinus);
  collect(eMinus, ePlus);

  // If E− only adds a reversal to a file, the evidence in E+ is that file without the reversal.
  const reversal = places[eMinus].find(({ quote }) => quote);
  if (!places[ePlus].length && reversal) places[ePlus].push({ path: reversal.path });
  return places;
}

/** Updates pair.md after the fixtures have changed. Places that the author chose are kept. */
export function updateEvidence(dataset: Dataset, before: Draft): void {
  const after = readDraft(dataset, before.id);
  if (after.spec.evidence?.in !== 'repository') return;
  const inferredBefore = inferEvidence(before);
  const inferredNow = inferEvidence(after);
  if (isDeepStrictEqual(inferredBefore, inferredNow)) return;
  const places = byVariant((variant) => {
    const chosen = listPlaces(after, variant).filter(
      (place) => !inferredBefore[variant].some((old) => isDeepStrictEqual(old, place)),
    );
    const isCovered = ({ path }: Place) =>
      chosen.some((place) => isUnder(normalizePath(place.path), path));
    return [...chosen, ...inferredNow[variant].filter((place) => !isCovered(place))];
  });
  setFields(dataset, after.id, places);
}

/** Leaves a path out of a variant's commit, or puts it back. Returns whether it is now tracked. */
export const toggleTracking = underDatasetLock(
  (dataset: Dataset, id: string, variant: Variant | 'both', path: string): boolean => {
    const draft = readDraft(dataset, id);
    const globs = draft.spec.untracked?.[variant] ?? [];
    const wasUntracked = globs.includes(path);
    const newGlobs = wasUntracked ? globs.filter((glob) => glob !== path) : [...globs, path];
    setFields(dataset, id, { untracked: { [variant]: newGlobs } });
    updateEvidence(dataset, draft);
    return wasUntracked;
  },
);
