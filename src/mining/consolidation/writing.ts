// Writes the decided groups to the taxonomy, as new, updated or adopted situations.
import { join } from 'node:path';
import { underDatasetLock, type Dataset } from '../../dataset/dataset.js';
import type { Consolidation, WrittenGroup } from '../../dataset/schemas/mining.js';
import type { Provenance } from '../../dataset/schemas/situation.js';
import { findCurrentId, taxonomyFolder } from '../../dataset/taxonomy.js';
import { union } from '../../platform/collections.js';
import type { EmbeddingSpace } from '../clustering/embedding-space.js';
import { describeBasis, type Basis, type Coders } from '../clustering/input.js';
import {
  findWeakestSource,
  mergeSituations,
  renameSituation,
  writeSituation,
} from '../taxonomy/edits.js';
import { unlessEmpty } from '../taxonomy/references.js';
import { ownCopyWarning, reloadTaxonomy, type TaxonomyEdit } from '../taxonomy/revision.js';
import { listGroupIds } from './decisions.js';
import { planChanges, type GroupChange, type LeftOut } from './plan.js';
import { readConsolidation, saveConsolidation, withBuilder } from './store.js';

/** Updates a situation's provenance from the written groups, and keeps segments from other sources. */
function updateProvenance(
  dataset: Dataset,
  id: string,
  { written, builders }: Consolidation,
  { earlier, reviewers, entry }: GroupChange,
  encoder: string,
): void {
  const taxonomy = reloadTaxonomy(dataset);
  const { name, treatment, provenance: previous } = taxonomy.get(id);
  const entries = written.filter(({ situation }) => findCurrentId(taxonomy, situation) === id);
  const known = new Set([...earlier, ...entries].flatMap(({ segments }) => segments));
  const otherSegments = (previous?.segments ?? []).filter((segment) => !known.has(segment));
  const parts: Provenance[] = [...entries, ...(previous && otherSegments.length ? [previous] : [])];
  const segments = union(otherSegments, ...entries.map((each) => each.segments)).sort();
  const otherEncoders = otherSegments.length ? previous?.encoder?.split(', ') : [];
  const added = id === entry.situation && {
    built_by: union(previous?.built_by, reviewers, builders).sort(),
    encoder: union(otherEncoders, [encoder]).join(', '),
  };
  const provenance = {
    ...previous,
    segments: unlessEmpty(segments),
    ...findWeakestSource(parts),
    ...added,
    date: new Date().toISOString().slice(0, 10),
  };
  writeSituation(dataset, { id, name, treatment, provenance });
}

/** What `writeGroups` wrote, or in a dry run would write. */
export interface Writing {
  basis: Basis;
  coders: Coders;
  note: string;
  dry_run: boolean;
  situations: ReturnType<typeof toReportedSituation>[];
  left_out: LeftOut[];
  /** The pairs that were moved because their situation was renamed or merged. */
  pairs: string[];
  warnings: string[];
}

/** Writes only the fields that changed since the last write, so that people's edits to the others stay. */
function applyChange(dataset: Dataset, change: GroupChange): TaxonomyEdit[] {
  const { entry, base, absorbs, draft } = change;
  const id = entry.situation;
  const rewritesGuidance = Boolean(draft && entry.name && entry.treatment);
  const edits = absorbs.length
    ? [mergeSituations(dataset, absorbs, base?.situation ?? id, { rewritesGuidance })]
    : [];
  if (!entry.name || !entry.treatment) return edits;
  const ifChanged = <K extends keyof WrittenGroup>(key: K) =>
    entry[key] === base?.[key] ? undefined : entry[key];
  if (base && (ifChanged('name') ?? ifChanged('treatment'))) {
    const to = { id, name: ifChanged('name'), treatment: ifChanged('treatment') };
    edits.push(renameSituation(dataset, base.situation, to));
  }
  const { name, treatment } = base
    ? reloadTaxonomy(dataset).get(id)
    : (entry as Required<WrittenGroup>);
  const summary = entry.summary === base?.summary ? undefined : (entry.summary ?? '');
  writeSituation(dataset, { id, name, treatment, summary, ...draft });
  return edits;
}

const toReportedSituation = ({ action, entry, base, absorbs, draft }: GroupChange) => ({
  group: entry.group,
  action,
  situation: entry.situation,
  treatment: entry.treatment,
  segments: entry.segments.length,
  renamed_from: base?.situation === entry.situation ? undefined : base?.situation,
  merged: absorbs,
  keeps_edited_body: action === 'update' && !draft,
});

const plannedCopyWarning = 'The dataset would get its own copy of the taxonomy, in taxonomy/.';

/** Writes the decided groups to the taxonomy: each named group with a treatment, and each adoption. */
export const writeGroups = underDatasetLock(
  (
    dataset: Dataset,
    space: EmbeddingSpace,
    { by, dryRun = false }: { by: string; dryRun?: boolean },
  ): Writing => {
    const { basis, coders } = space;
    let file = readConsolidation(dataset);
    const taxonomy = reloadTaxonomy(dataset);
    const { changes, leftOut } = planChanges(space, file, taxonomy);
    const pending = changes.filter(({ action }) => action !== 'unchanged');
    const groups = listGroupIds(file);
    const warnings = file.written
      .filter(({ group, situation }) => !groups.has(group) && taxonomy.treatments.has(situation))
      .map(
        ({ group, situation }) => `${group} is no group any more; "${situation}" stays as it is.`,
      );
    if (pending.length && taxonomyFolder(dataset) !== join(dataset.root, 'taxonomy'))
      warnings.push(dryRun ? plannedCopyWarning : ownCopyWarning);

    const edits: TaxonomyEdit[] = [];
    for (const change of dryRun ? [] : pending) {
      edits.push(...applyChange(dataset, change));
      const { entry, earlier } = change;
      const replaced = [entry, ...earlier].map(({ group }) => group);
      const written = [...file.written.filter(({ group }) => !replaced.includes(group)), entry];
      written.sort((a, b) => (a.group < b.group ? -1 : 1));
      file = { ...withBuilder(file, by), basis, coders, written };
      const now = reloadTaxonomy(dataset);
      const touched = [entry, ...earlier].flatMap(
        ({ situation }) => findCurrentId(now, situation) ?? [],
      );
      for (const id of union(touched))
        updateProvenance(dataset, id, file, change, space.encoder.id);
      // The file is saved after each group, so these situations stay on record if a later one fails.
      saveConsolidation(dataset, file);
    }
    return {
      basis,
      coders,
      note: describeBasis(coders),
      dry_run: dryRun,
      situations: changes.map(toReportedSituation),
      left_out: leftOut,
      pairs: union(...edits.map(({ pairs }) => pairs)),
      warnings: union(warnings, ...edits.map((edit) => edit.warnings)),
    };
  },
);
