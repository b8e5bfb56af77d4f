// Edits the taxonomy: writing, renaming, merging and splitting situations. An edit that was
// interrupted can be run again, and then finishes the work.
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
  type TaxonomyEdit,
} from './revision.js';

/** A merged situation claims only its weakest source, so a model's codes never count as a person's. */
export const findWeakestSource = (parts: Provenance[]): Pick<Provenance, 'basis' | 'coders'> => ({
  basis: (['flags', 'codes'] as const).find((weakest) =>
    parts.some(({ basis }) => basis === weakest),
  ),
  coders: (['none', 'model', 'person'] as const).find((weakest) =>
    parts.some(({ coders }) => coders === weakest),
  ),
});

function mergeProvenance(parts: Provenance[]): Provenance {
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

/** The fields of `into` after `sources` are merged into it. Merging twice gives the same result. */
function mergeFields(into: Situation, sources: Situation[]): Edits {
  const parts = [into, ...sources];
  const provenance = mergeProvenance(parts.flatMap((part) => part.provenance ?? []));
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

/** Appends each source's summary and guidance, unless an interrupted merge has already done so. */
function mergeGuidance(into: Situation, sources: Situation[], idChange: IdChange) {
  const joinParagraphs = (...texts: string[]) =>
    updateMentions(texts.filter(Boolean).join('\n\n'), idChange);
  const own = joinParagraphs(into.guidance);
  const sections = sources.map(({ id, name, summary, guidance }) =>
    joinParagraphs(`# Merged from ${name.trim()} (${id})`, summary.trim(), guidance),
  );
  return joinParagraphs(own, ...sections.filter((section) => !own.includes(section)));
}

interface SituationFields
  extends SituationLocation, Pick<SituationSpec, 'name' | 'summary' | 'forms' | 'provenance'> {
  guidance?: string;
}

function validateNewId(revision: Revision, id: string, hintIfTaken = ''): void {
  const taken = revision.findLocation(id);
  const message = `"${id}" exists already`;
  if (taken) throw new InputError({ file: getSituationFile(taken), message, hint: hintIfTaken });
  if (/^[a-z0-9]+(-[a-z0-9]+)*$/.test(id) && id.length <= 100) return;
  const hint = 'Use up to 100 lower-case letters, digits and single hyphens, as in human-review.';
  throw new InputError({ message: `"${id}" cannot be a situation's id`, hint });
}

/** `editMarkdown` removes a field that is undefined, but callers here mean that it should stay as it is. */
const omitUndefined = (fields: Edits): Edits =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

/** Lists the old ids that lead to `id` after the edit, except any that another situation now uses. */
function listFormerIds({ taxonomy }: Revision, parts: Situation[], id: string): string[] {
  const own = parts.map((part) => part.id);
  return union(...parts.map(({ formerly }) => formerly), own).filter(
    (name) => name !== id && (own.includes(name) || !taxonomy.treatments.has(name)),
  );
}

/** Creates a situation, or sets the given fields of one that exists and keeps the rest. */
export const writeSituation = underDatasetLock(
  (dataset: Dataset, situation: SituationFields): void => {
    const { id, treatment, name, summary, forms, provenance, guidance } = situation;
    const revision = new Revision(dataset);
    const existing = revision.findLocation(id) && revision.taxonomy.get(id);
    if (!existing) validateNewId(revision, id);
    const fields = omitUndefined({ name, summary, forms, provenance });
    // A missing summary is read as an empty one, but the file may not contain an empty summary.
    if (summary?.trim() === '') fields.summary = undefined;
    const text = editSituationText(
      existing ? revision.readSituation(existing) : '',
      fields,
      guidance,
    );
    revision.save(existing ?? situation, text, { id, treatment });
    revision.apply(id);
  },
);

interface SituationChange {
  id?: string;
  name?: string;
  treatment?: Treatment;
}

/** Changes a situation's id, name or treatment. Running it again updates anything that has the old id. */
export const renameSituation = underDatasetLock(
  (dataset: Dataset, from: string, to: SituationChange): TaxonomyEdit => {
    const revision = new Revision(dataset);
    const { taxonomy } = revision;
    const { id = from, name } = to;
    const source = taxonomy.get(findCurrentId(taxonomy, from) === id ? id : from);
    const mergeHint = `To join the two, run \`paranoia taxonomy merge ${from} --into ${id}\`.`;
    if (id !== source.id) validateNewId(revision, id, mergeHint);
    const location = { id, treatment: to.treatment ?? source.treatment };
    const idChange = { old: listFormerIds(revision, [source], id), id };
    const fields = { ...omitUndefined({ name }), formerly: unlessEmpty(idChange.old) };
    const text = revision.draftEdit(source, fields);
    revision.save(source, updateReferences(location, text, idChange), location);
    updateOtherSituations(revision, idChange);
    reassignPairs(revision, findPairFiles(revision.dataset, [...idChange.old, id]), location);
    return revision.apply(id);
  },
);

/**
 * Merges situations into an existing one. Their files are removed last, so every pair stays
 * loadable throughout. Set `rewritesGuidance` if the guidance is about to be replaced, which drops
 * the warning about merged guidance.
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
    const idChange = { old: listFormerIds(revision, [target, ...sources], into), id: into };
    const fields = { ...mergeFields(target, sources), formerly: idChange.old };
    const text = revision.draftEdit(target, fields, mergeGuidance(target, sources, idChange));
    revision.save(target, updateReferences(target, text, idChange));
    updateOtherSituations(revision, idChange);
    reassignPairs(revision, findPairFiles(revision.dataset, idChange.old), target);
    for (const source of sources) revision.remove(source);
    if (sources.length && !rewritesGuidance) {
      const file = getSituationFile(target);
      revision.warnings.push(`The merged guidance stands at the end of ${file}: work it in.`);
    }
    return revision.apply(into);
  },
);

/** Creates a situation as a copy and neighbour of `from`, and moves the named pairs to it. */
export const splitSituation = underDatasetLock(
  (
    dataset: Dataset,
    from: string,
    part: SituationChange & { id: string; pairs: string[] },
  ): TaxonomyEdit => {
    const revision = new Revision(dataset);
    const { taxonomy } = revision;
    const { id } = part;
    const source = taxonomy.get(from);
    const existing = revision.findLocation(id) && taxonomy.get(id);
    const interrupted = existing?.provenance?.split_from === from ? existing : undefined;
    if (!interrupted) validateNewId(revision, id, 'Choose another id.');

    const chosen = part.pairs.length ? selectPairs(revision.dataset, part.pairs) : [];
    const pairFiles = chosen.map((pair) => readPairFile(revision.dataset, pair));
    const wrongPairs = pairFiles
      .filter(
        ({ situation = '' }) => ![from, id].includes(findCurrentId(taxonomy, situation) ?? ''),
      )
      .map(({ file, situation }) => ({
        file,
        message: `its situation is ${situation ? `"${situation}"` : 'not set'}, not "${from}"`,
        hint: 'Leave it out, or move it with `paranoia pair set --situation`.',
      }));
    if (wrongPairs.length) throw new InputError(...wrongPairs);

    const location = { id, treatment: part.treatment ?? (interrupted ?? source).treatment };
    const copy = omitUndefined({
      name: part.name ?? id.charAt(0).toUpperCase() + id.slice(1).replaceAll('-', ' '),
      summary: source.summary || undefined,
      evidence_in: source.evidence_in,
      forms: unlessEmpty(source.forms),
      neighbours: [from],
      // It is unknown which segments belong to the moved pairs, so all stay with the source.
      provenance: { ...source.provenance, segments: undefined, split_from: from },
    });
    const text = interrupted
      ? revision.draftEdit(interrupted, omitUndefined({ name: part.name }))
      : editSituationText('', copy, source.guidance);
    revision.save(interrupted ?? location, text, location);
    const neighbours = union(source.neighbours, [id]);
    revision.save(source, revision.draftEdit(source, { neighbours }));
    reassignPairs(revision, pairFiles, location);
    if (!interrupted) {
      const file = getSituationFile(location);
      revision.warnings.push(`${file} starts with the text of "${from}": say how they differ.`);
    }
    return revision.apply(id);
  },
);
