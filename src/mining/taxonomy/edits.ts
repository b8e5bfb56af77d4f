import { underDatasetLock, type Dataset } from '../../dataset/dataset.js';
import { selectPairs } from '../../dataset/pair/selection.js';
import type { Provenance, SituationSpec } from '../../dataset/schemas/situation.js';
import { findCurrentId, type Situation } from '../../dataset/taxonomy.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import type { Edits } from '../../dataset/yaml/write.js';
import { union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import {
  findPairFiles,
  readPairFile,
  reassignPairs,
  unlessEmpty,
  updateMentions,
  updateOtherSituations,
  updateReferences,
  type IdChange,
} from './references.js';
import {
  editSituationText,
  getSituationFile,
  Revision,
  type SituationLocation,
} from './revision.js';

/** Where the parts differ the whole claims the least: a model's codes never become a person's. */
export const findWeakestSource = (parts: Provenance[]): Pick<Provenance, 'basis' | 'coders'> => ({
  basis: (['flags', 'codes'] as const).find((one) => parts.some(({ basis }) => basis === one)),
  coders: (['none', 'model', 'person'] as const).find((one) =>
    parts.some(({ coders }) => coders === one),
  ),
});

function combinedProvenance(parts: Provenance[]): Provenance {
  const all = <K extends keyof Provenance>(key: K) => parts.map((part) => part[key]);
  const encoders = union(...all('encoder').map((names) => names?.split(', ')));
  return {
    segments: unlessEmpty(union(...all('segments'))),
    ...findWeakestSource(parts),
    built_by: unlessEmpty(union(...all('built_by'))),
    encoder: unlessEmpty(encoders)?.join(', '),
    date: all('date').filter(Boolean).sort().at(-1),
  };
}

/** The fields of `into` once it has taken in `sources`. Doing it twice changes nothing more. */
export function mergeFields(into: Situation, sources: Situation[]): Edits {
  const parts = [into, ...sources];
  const provenance = combinedProvenance(parts.flatMap((part) => part.provenance ?? []));
  const agree = sources.every(({ evidence_in }) => evidence_in === into.evidence_in);
  return {
    ...(agree ? {} : { evidence_in: 'either' }),
    forms: unlessEmpty(union(...parts.map(({ forms }) => forms))),
    neighbours: unlessEmpty(union(...parts.map(({ neighbours }) => neighbours))),
    ...Object.fromEntries(
      Object.entries(provenance).map(([key, value]) => [`provenance.${key}`, value]),
    ),
  };
}

/** Each source's summary and guidance go below, unless an interrupted merge has put them there. */
export function mergeGuidance(into: Situation, sources: Situation[], succession: IdChange) {
  const joined = (...texts: string[]) =>
    updateMentions(texts.filter(Boolean).join('\n\n'), succession);
  const own = joined(into.guidance);
  const sections = sources.map(({ id, name, summary, guidance }) =>
    joined(`# Merged from ${name.trim()} (${id})`, summary.trim(), guidance),
  );
  return joined(own, ...sections.filter((section) => !own.includes(section)));
}

export interface TaxonomyEdit {
  /** The id of the situation that results. */
  situation: string;
  /** The pairs whose pair.md was changed. */
  pairs: string[];
  warnings: string[];
}

export interface SituationFields
  extends SituationLocation, Pick<SituationSpec, 'name' | 'summary' | 'forms' | 'provenance'> {
  guidance?: string;
}

function checkNewId(revision: Revision, id: string, wayOut = ''): void {
  const taken = revision.home(id);
  if (taken)
    throw new InputError({
      file: getSituationFile(taken),
      message: `"${id}" exists already`,
      hint: wayOut,
    });
  if (/^[a-z0-9]+(-[a-z0-9]+)*$/.test(id) && id.length <= 100) return;
  const hint = 'Use up to 100 lower-case letters, digits and single hyphens, as in human-review.';
  throw new InputError({ message: `"${id}" cannot be a situation's id`, hint });
}

/** To `editMarkdown`, undefined means remove; to a caller here, it means leave alone. */
const given = (fields: Edits): Edits =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

/** The ids that lead to `id` once it stands for all of `parts`. One in use again is not theirs. */
function formerIds({ taxonomy }: Revision, parts: Situation[], id: string): string[] {
  const own = parts.map((part) => part.id);
  return union(...parts.map(({ formerly }) => formerly), own).filter(
    (name) => name !== id && (own.includes(name) || !taxonomy.treatments.has(name)),
  );
}

function finish(
  revision: Revision,
  { id }: SituationLocation,
  moved: Omit<TaxonomyEdit, 'situation'>,
) {
  return { situation: id, pairs: moved.pairs, warnings: [...revision.apply(), ...moved.warnings] };
}

/** Creates a situation, or sets the given fields of one that exists and keeps the rest. */
export const writeSituation = underDatasetLock(
  (dataset: Dataset, situation: SituationFields): void => {
    const { id, treatment, name, summary, forms, provenance, guidance } = situation;
    const revision = new Revision(dataset);
    const existing = revision.home(id) && revision.taxonomy.get(id);
    if (!existing) checkNewId(revision, id);
    const fields = given({ name, summary, forms, provenance });
    // A situation with no summary is read as having an empty one, which its file may not hold.
    if (summary?.trim() === '') fields.summary = undefined;
    const text = editSituationText(existing ? revision.text(existing) : '', fields, guidance);
    revision.save(existing ?? situation, text, { id, treatment });
    revision.apply();
  },
);

/** Changes a situation's id, name or treatment. Done again, it brings along what was left behind. */
export const renameSituation = underDatasetLock(
  (
    dataset: Dataset,
    from: string,
    to: { id?: string; name?: string; treatment?: Treatment },
  ): TaxonomyEdit => {
    const revision = new Revision(dataset);
    const { taxonomy } = revision;
    const { id = from, name } = to;
    const source = taxonomy.get(findCurrentId(taxonomy, from) === id ? id : from);
    if (id !== source.id) {
      checkNewId(
        revision,
        id,
        `To join the two, run \`paranoia taxonomy merge ${from} --into ${id}\`.`,
      );
    }
    const home = { id, treatment: to.treatment ?? source.treatment };
    const succession = { old: formerIds(revision, [source], id), id };
    const fields = { ...given({ name }), formerly: unlessEmpty(succession.old) };
    revision.save(
      source,
      updateReferences(home, editSituationText(revision.text(source), fields), succession),
      home,
    );
    updateOtherSituations(revision, succession);
    const members = findPairFiles(revision.dataset, [...succession.old, id]);
    return finish(revision, home, reassignPairs(revision, members, home));
  },
);

/**
 * Folds situations into one that exists. Their files go last, so every pair loads throughout. A
 * caller that `rewritesGuidance` next leaves the user no merged guidance to work in.
 */
export const mergeSituations = underDatasetLock(
  (
    dataset: Dataset,
    from: string[],
    into: string,
    { rewritesGuidance = false }: { rewritesGuidance?: boolean } = {},
  ): TaxonomyEdit => {
    const revision = new Revision(dataset);
    const { taxonomy } = revision;
    const target = taxonomy.get(into);
    if (from.every((id) => id === into)) {
      const hint = 'Name at least one other situation.';
      throw new InputError({ message: `nothing to merge into "${into}"`, hint });
    }
    const sources = union(from)
      .filter((id) => findCurrentId(taxonomy, id) !== into)
      .map((id) => taxonomy.get(id));
    const succession = { old: formerIds(revision, [target, ...sources], into), id: into };
    const fields = { ...mergeFields(target, sources), formerly: succession.old };
    const text = editSituationText(
      revision.text(target),
      fields,
      mergeGuidance(target, sources, succession),
    );
    revision.save(target, updateReferences(target, text, succession));
    updateOtherSituations(revision, succession);
    const moved = reassignPairs(revision, findPairFiles(revision.dataset, succession.old), target);
    for (const source of sources) revision.remove(source);
    if (sources.length && !rewritesGuidance) {
      moved.warnings.push(
        `The merged guidance stands at the end of ${getSituationFile(target)}: work it in.`,
      );
    }
    return finish(revision, target, moved);
  },
);

/** Starts a situation as a copy of `from` and its neighbour, and moves some of the pairs to it. */
export const splitSituation = underDatasetLock(
  (
    dataset: Dataset,
    from: string,
    part: { id: string; name?: string; treatment?: Treatment; pairs: string[] },
  ): TaxonomyEdit => {
    const revision = new Revision(dataset);
    const { taxonomy } = revision;
    const { id } = part;
    const source = taxonomy.get(from);
    const existing = revision.home(id) && taxonomy.get(id);
    const begun = existing?.provenance?.split_from === from ? existing : undefined;
    if (!begun) checkNewId(revision, id, 'Choose another id.');

    const chosen = part.pairs.length ? selectPairs(revision.dataset, part.pairs) : [];
    const members = chosen.map((pair) => readPairFile(revision.dataset, pair));
    const strangers = members
      .filter(
        ({ situation = '' }) => ![from, id].includes(findCurrentId(taxonomy, situation) ?? ''),
      )
      .map(({ file, situation }) => ({
        file,
        message: `its situation is ${situation ? `"${situation}"` : 'not set'}, not "${from}"`,
        hint: 'Leave it out, or move it with `paranoia pair set --situation`.',
      }));
    if (strangers.length) throw new InputError(...strangers);

    const home = { id, treatment: part.treatment ?? (begun ?? source).treatment };
    const copy = given({
      name: part.name ?? id.charAt(0).toUpperCase() + id.slice(1).replaceAll('-', ' '),
      summary: source.summary || undefined,
      evidence_in: source.evidence_in,
      forms: unlessEmpty(source.forms),
      neighbours: [from],
      // Nothing says which segments go with the pairs, so they stay with the source.
      provenance: { ...source.provenance, segments: undefined, split_from: from },
    });
    if (begun)
      revision.save(
        begun,
        editSituationText(revision.text(begun), given({ name: part.name })),
        home,
      );
    else revision.save(home, editSituationText('', copy, source.guidance));
    const neighbours = union(source.neighbours, [id]);
    revision.save(source, editSituationText(revision.text(source), { neighbours }));
    const moved = reassignPairs(revision, members, home);
    if (!begun) {
      moved.warnings.push(
        `${getSituationFile(home)} starts with the text of "${from}": say how they differ.`,
      );
    }
    return finish(revision, home, moved);
  },
);
