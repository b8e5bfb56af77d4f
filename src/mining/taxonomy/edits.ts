import type { Dataset } from '../../dataset/dataset.js';
import type { Edits } from '../../dataset/documents.js';
import { underDatasetLock } from '../../dataset/private-folder.js';
import type { SituationSpec } from '../../dataset/schemas/situation.js';
import { selectPairs } from '../../dataset/selection.js';
import { currentId, type Situation } from '../../dataset/taxonomy.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { InputError } from '../../platform/errors.js';
import { combinedFields, combinedGuidance } from './combine.js';
import { membersOf, readMember, reassign } from './pairs.js';
import { followed, followInOthers, union, unlessEmpty } from './references.js';
import { edited, fileOf, Revision, type Home } from './revision.js';

export interface TaxonomyEdit {
  /** The id of the situation that results. */
  situation: string;
  /** The pairs whose pair.md was changed. */
  pairs: string[];
  warnings: string[];
}

export interface SituationFields
  extends Home, Pick<SituationSpec, 'name' | 'summary' | 'forms' | 'provenance'> {
  guidance?: string;
}

function checkNewId(revision: Revision, id: string, wayOut = ''): void {
  const taken = revision.home(id);
  if (taken)
    throw new InputError({ file: fileOf(taken), message: `"${id}" exists already`, hint: wayOut });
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

function finish(revision: Revision, { id }: Home, moved: Omit<TaxonomyEdit, 'situation'>) {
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
    const text = edited(existing ? revision.text(existing) : '', fields, guidance);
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
    const source = taxonomy.get(currentId(taxonomy, from) === id ? id : from);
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
    revision.save(source, followed(home, edited(revision.text(source), fields), succession), home);
    followInOthers(revision, succession);
    const members = membersOf(revision.dataset, [...succession.old, id]);
    return finish(revision, home, reassign(revision, members, home));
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
      .filter((id) => currentId(taxonomy, id) !== into)
      .map((id) => taxonomy.get(id));
    const succession = { old: formerIds(revision, [target, ...sources], into), id: into };
    const fields = { ...combinedFields(target, sources), formerly: succession.old };
    const text = edited(
      revision.text(target),
      fields,
      combinedGuidance(target, sources, succession),
    );
    revision.save(target, followed(target, text, succession));
    followInOthers(revision, succession);
    const moved = reassign(revision, membersOf(revision.dataset, succession.old), target);
    for (const source of sources) revision.remove(source);
    if (sources.length && !rewritesGuidance) {
      moved.warnings.push(
        `The merged guidance stands at the end of ${fileOf(target)}: work it in.`,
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
    const members = chosen.map((pair) => readMember(revision.dataset, pair));
    const strangers = members
      .filter(({ situation = '' }) => ![from, id].includes(currentId(taxonomy, situation) ?? ''))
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
    if (begun) revision.save(begun, edited(revision.text(begun), given({ name: part.name })), home);
    else revision.save(home, edited('', copy, source.guidance));
    const neighbours = union(source.neighbours, [id]);
    revision.save(source, edited(revision.text(source), { neighbours }));
    const moved = reassign(revision, members, home);
    if (!begun) {
      moved.warnings.push(
        `${fileOf(home)} starts with the text of "${from}": say how they differ.`,
      );
    }
    return finish(revision, home, moved);
  },
);
