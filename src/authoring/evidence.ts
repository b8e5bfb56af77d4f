// Works out the places of a pair's evidence from its fixtures, so that an author who edits a
// fixture does not have to repeat in pair.md what was changed.

import { isDeepStrictEqual } from 'node:util';
import { contrastProjects } from '../code/facts/contrast.js';
import { joinText, type Edit } from '../code/facts/edits.js';
import { findUnrelatedEdits } from '../code/facts/unrelated-edits.js';
import type { Project } from '../code/project.js';
import { underDatasetLock, type Dataset } from '../dataset/dataset.js';
import { listPlaces, readDraft, type Draft } from '../dataset/draft.js';
import { latin1ToUtf8, type FilePatch } from '../dataset/pair/patch-parser.js';
import { getPatchedPath, type Patch } from '../dataset/pair/patch.js';
import type { Place } from '../dataset/schemas/pair.js';
import { byVariant, eMinus, ePlus, type Variant } from '../dataset/variants.js';
import { union, uniqueBy } from '../platform/collections.js';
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

/** Lists the added (+) or removed (-) lines that the other side of the patch lacks, longest first. */
function listQuotes({ hunks }: FilePatch, sign: '+' | '-'): string[] {
  const lines = hunks.flatMap((hunk) => hunk.lines.map(latin1ToUtf8));
  const otherLines = lines.filter((line) => !line.startsWith(sign)).map((line) => line.slice(1));
  const otherSide = collapseWhitespace(otherLines.join(' '));
  return lines
    .filter((line) => line.startsWith(sign))
    .map((line) => collapseWhitespace(line.slice(1)).replace(/^(#+|\/\/+|\*|-) /, ''))
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && line.length <= 300 && !otherSide.includes(line))
    .sort((a, b) => b.length - a.length);
}

type Fixtures = Pick<Draft, 'fixtures' | 'spec'>;

/** Every place that the fixtures put in E+ alone, and every place that they put in E− alone. */
function listCandidates({ fixtures, spec }: Fixtures, unrelated: Edit[] = []) {
  const places = byVariant((): Place[] => []);

  function add(variant: Variant, place: Place): void {
    const { path, quote } = place;
    const holds = (edit: Edit) =>
      edit.path === path &&
      collapseWhitespace(joinText([...edit.removed, ...edit.added])).includes(quote ?? '');
    if (!unrelated.some(holds)) places[variant].push(place);
  }

  /** What one variant's fixture adds is in that variant alone. What it removes is in the other. */
  function collect(variant: Variant, other: Variant): void {
    for (const file of fixtures[variant].patch?.files ?? []) {
      if (file.from !== file.to) {
        if (file.from !== null) add(other, { path: file.from });
        if (file.to !== null) add(variant, { path: file.to });
        continue;
      }
      const path = getPatchedPath(file);
      for (const quote of listQuotes(file, '+')) add(variant, { path, quote });
      for (const quote of listQuotes(file, '-')) add(other, { path, quote });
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

/** Gives one place for each path that the fixtures edit, leaving out the `unrelated` edits. */
export function inferEvidence(draft: Fixtures, unrelated?: Edit[]) {
  const candidates = listCandidates(draft, unrelated);
  return byVariant((variant) =>
    uniqueBy(candidates[variant], ({ path, tracked }) => `${path} ${tracked}`),
  );
}

/**
 * Finds the edits in a variant's new patch that do not bear on the pair's fact. `shared` has the
 * patched files as they were before the patch, and `edited` as they are now.
 */
export async function findEditsBesideFact(
  draft: Draft,
  variant: Variant,
  { patch, shared, edited }: { patch: Patch; shared: Project; edited: Project },
): Promise<Edit[]> {
  const { situation = '', evidence: { fact = '', terms = [] } = {} } = draft.spec;
  // With neither a fact nor a situation, there is nothing to judge the edits by.
  if (!fact && !situation) return [];
  const fixtures = { ...draft.fixtures, [variant]: { patch } };
  const inferred = inferEvidence({ ...draft, fixtures });
  const places = byVariant((each) => [...listPlaces(draft, each), ...inferred[each]]);
  const claim = { situation, fact, terms, places: places[ePlus], reversals: places[eMinus] };
  const [before, after] = variant === ePlus ? [edited, shared] : [shared, edited];
  const paths = union(shared.paths, edited.paths);
  return findUnrelatedEdits(await contrastProjects(claim, before, after, paths));
}

/**
 * Updates pair.md after the fixtures have changed. Places that the author chose are kept, and the
 * `unrelated` edits are not declared.
 */
export function updateEvidence(dataset: Dataset, before: Draft, unrelated?: Edit[]): void {
  const after = readDraft(dataset, before.id);
  if (after.spec.evidence?.in !== 'repository') return;
  const [old, current] = [listCandidates(before), listCandidates(after)];
  if (isDeepStrictEqual(old, current)) return;
  const inferred = inferEvidence(after, unrelated);
  const isAmong = (list: Place[], place: Place) =>
    list.some((each) => isDeepStrictEqual(each, place));
  const places = byVariant((variant) => {
    const kept = listPlaces(after, variant).filter(
      (place) => !isAmong(old[variant], place) || isAmong(current[variant], place),
    );
    const isCovered = ({ path }: Place) =>
      kept.some((place) => isUnder(normalizePath(place.path), path));
    // An edit that was left out earlier stays out, unless the edits have just been judged again.
    const isNew = (place: Place) => unrelated !== undefined || !isAmong(old[variant], place);
    return [...kept, ...inferred[variant].filter((place) => isNew(place) && !isCovered(place))];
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
