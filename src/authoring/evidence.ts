import { isDeepStrictEqual } from 'node:util';
import { underDatasetLock, type Dataset } from '../dataset/dataset.js';
import { listPlaces, readDraft, type Draft } from '../dataset/draft.js';
import { latin1ToUtf8, type FilePatch } from '../dataset/pair/patch-parser.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import type { Place } from '../dataset/schemas/pair.js';
import { byVariant, variantNames, type Variant } from '../dataset/variants.js';
import { isUnder, normalizePath } from '../platform/paths.js';
import { collapseWhitespace } from '../platform/text.js';
import { setFields } from './fields.js';

/** A place of evidence on one line: PATH, PATH: QUOTE, PATH (tracked) or PATH (untracked). */
export function formatPlace({ path, quote, tracked }: Place): string {
  if (quote !== undefined) return `${path}: ${quote.trim().replace(/\s*\n\s*/g, ' ')}`;
  return tracked === undefined ? path : `${path} (${tracked ? 'tracked' : 'untracked'})`;
}

export function parsePlace(line: string): Place {
  const [, path, quote] = /^([^:]+): *(.*)$/s.exec(line) ?? [];
  if (path) return quote ? { path: path.trim(), quote } : { path: path.trim() };
  const [, named, state] = /^(.+?) +\((un)?tracked\)$/.exec(line) ?? [];
  return named ? { path: named, tracked: !state } : { path: line };
}

/** The longest line with this sign that the other side of the patch does not also have. */
function quoteFrom({ hunks }: FilePatch, sign: '+' | '-'): string | undefined {
  const lines = hunks.flatMap((hunk) => hunk.lines.map(latin1ToUtf8));
  const other = collapseWhitespace(
    lines.flatMap((line) => (line.startsWith(sign) ? [] : line.slice(1))).join(' '),
  );
  return lines
    .filter((line) => line.startsWith(sign))
    .map((line) => collapseWhitespace(line.slice(1)).replace(/^(#+|\/\/+|\*|-) /, ''))
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && line.length <= 300 && !other.includes(line))
    .sort((a, b) => b.length - a.length)[0];
}

const opposite = (variant: Variant): Variant => (variant === 'plus' ? 'minus' : 'plus');

/** The evidence as the fixtures imply it: what stands in E+ alone, and what stands in E− alone. */
export function inferEvidence({
  fixtures,
  spec,
}: Pick<Draft, 'fixtures' | 'spec'>): Record<Variant, Place[]> {
  const places = byVariant((): Place[] => []);
  for (const variant of variantNames) {
    const [own, other] = [places[variant], places[opposite(variant)]];
    for (const file of fixtures[variant].patch?.files ?? []) {
      if (file.from !== file.to) {
        if (file.from !== null) other.push({ path: file.from });
        if (file.to !== null) own.push({ path: file.to });
        continue;
      }
      const [added, removed] = [quoteFrom(file, '+'), quoteFrom(file, '-')];
      if (added) own.push({ path: getPatchedPath(file), quote: added });
      if (removed) other.push({ path: getPatchedPath(file), quote: removed });
    }
    for (const path of spec.untracked?.[variant] ?? []) {
      if (!/[*?{[]/.test(path)) places.plus.push({ path, tracked: variant === 'minus' });
    }
  }
  // Where E− only adds a reversal, E+ has the same file without it.
  const reversed = places.minus.find(({ quote }) => quote);
  if (!places.plus.length && reversed) places.plus.push({ path: reversed.path });
  return places;
}

/** Brings the evidence into line with changed fixtures, and keeps each place that the author chose. */
export function updateEvidence(dataset: Dataset, before: Draft): void {
  const now = readDraft(dataset, before.id);
  if (now.spec.evidence?.in !== 'repository') return;
  const [was, is] = [inferEvidence(before), inferEvidence(now)];
  if (isDeepStrictEqual(was, is)) return;
  const places = byVariant((side) => {
    const chosen = listPlaces(now, side).filter(
      (place) => !was[side].some((old) => isDeepStrictEqual(old, place)),
    );
    const isNamed = (path: string) =>
      chosen.some((place) => isUnder(normalizePath(place.path), path));
    return [...chosen, ...is[side].filter(({ path }) => !isNamed(path))];
  });
  setFields(dataset, now.id, places);
}

/** Leaves a path out of one variant's commit, or puts it back, and has the evidence follow. */
export const toggleTracking = underDatasetLock(
  (dataset: Dataset, id: string, where: Variant | 'both', path: string): boolean => {
    const draft = readDraft(dataset, id);
    const globs = draft.spec.untracked?.[where] ?? [];
    const wasTracked = !globs.includes(path);
    const next = wasTracked ? [...globs, path] : globs.filter((glob) => glob !== path);
    setFields(dataset, id, { untracked: { [where]: next } });
    updateEvidence(dataset, draft);
    return !wasTracked;
  },
);
