// Reads the situations in taxonomy/<treatment>/<situation>.md.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { memo } from '../platform/cache.js';
import { collectProblems, didYouMean, InputError } from '../platform/errors.js';
import { listSubfolders } from '../platform/file-tree.js';
import { bundled } from '../platform/locations.js';
import { readText } from '../platform/text-file.js';
import { perDataset, type Dataset } from './dataset.js';
import { situationSchema, type SituationSpec } from './schemas/situation.js';
import { treatments, type Treatment } from './vocabulary.js';
import { parseMarkdown } from './yaml/read.js';

type HistoryFields = Pick<SituationSpec, 'formerly' | 'provenance'>;

export interface Situation
  extends Required<Omit<SituationSpec, keyof HistoryFields>>, HistoryFields {
  id: string;
  treatment: Treatment;
  /** The file's Markdown body: the evidence, typical excess, neighbours, and how to build E−. */
  guidance: string;
}

export interface Taxonomy {
  /** The ids of all situations, in the order of the treatments. */
  ids: string[];
  treatments: ReadonlyMap<string, Treatment>;
  /** Reads one situation on demand, so that a broken file breaks only the pairs that name it. */
  get(id: string): Situation;
}

/** Maps the id of each situation to the treatment in whose folder it lies. */
function listSituations(root: string): Map<string, Treatment> {
  const stray = listSubfolders(root).find((name) => !treatments.includes(name as Treatment));
  if (stray) {
    throw new InputError({
      file: `taxonomy/${stray}`,
      message: `unknown treatment "${stray}"`,
      hint: didYouMean(stray, treatments, `The folders are ${treatments.join(', ')}.`),
    });
  }
  const treatmentById = new Map<string, Treatment>();
  for (const treatment of treatments.filter((name) => existsSync(join(root, name)))) {
    for (const name of readdirSync(join(root, treatment)).sort()) {
      const id = /^([^.].*)\.md$/.exec(name)?.[1];
      if (id === undefined) continue;
      if (treatmentById.has(id)) {
        const message = `"${id}" is also under ${treatmentById.get(id) ?? ''}`;
        const hint = 'A situation belongs to one treatment: rename or remove one of the files.';
        throw new InputError({ file: `taxonomy/${treatment}/${name}`, message, hint });
      }
      treatmentById.set(id, treatment);
    }
  }
  return treatmentById;
}

function readSituation(root: string, treatment: Treatment, id: string): Situation {
  const file = `taxonomy/${treatment}/${id}.md`;
  const text = readText(join(root, treatment, `${id}.md`), file, 'Restore it.');
  const { data, body } = parseMarkdown(file, text, situationSchema);
  const { name, summary = '', evidence_in = 'either', forms = [], neighbours = [], ...rest } = data;
  return { id, treatment, name, summary, evidence_in, forms, neighbours, ...rest, guidance: body };
}

function readTaxonomy(root: string): Taxonomy {
  const treatmentById = listSituations(root);
  const situations = new Map<string, Situation>();
  const taxonomy: Taxonomy = {
    ids: [...treatmentById.keys()],
    treatments: treatmentById,
    get(id) {
      const treatment = treatmentById.get(id);
      if (!treatment) throw new InputError(describeUnknownSituation(id, taxonomy));
      return memo(situations, id, () => readSituation(root, treatment, id));
    },
  };
  return taxonomy;
}

/** Finds the id that a situation has now, after any renames and merges. */
export const findCurrentId = (taxonomy: Taxonomy, id: string): string | undefined =>
  taxonomy.treatments.has(id)
    ? id
    : taxonomy.ids.find((current) =>
        collectProblems([], () => taxonomy.get(current))?.formerly?.includes(id),
      );

export function describeUnknownSituation(id: string, taxonomy: Taxonomy) {
  const { ids } = taxonomy;
  const now = findCurrentId(taxonomy, id);
  const hint = now
    ? `It is now called "${now}". \`paranoia taxonomy rename ${id} ${now}\` updates the pairs that still name it.`
    : didYouMean(id, ids, `\`paranoia taxonomy list\` shows all ${ids.length}.`);
  return { message: `unknown situation "${id}"`, hint };
}

/** Returns the dataset's own taxonomy/ if that holds anything, and otherwise the bundled folder. */
export function taxonomyFolder({ root }: Dataset): string {
  const own = join(root, 'taxonomy');
  return listSubfolders(own).length ? own : bundled('taxonomy');
}

const loadDatasetTaxonomy = perDataset((dataset) => readTaxonomy(taxonomyFolder(dataset)));

/** Loads a dataset's situations, or the bundled ones if it has none or there is no dataset. */
export const loadTaxonomy = (dataset?: Dataset): Taxonomy =>
  dataset ? loadDatasetTaxonomy(dataset) : readTaxonomy(bundled('taxonomy'));

export const findCurrentSituation = (dataset: Dataset, id: string): string | undefined =>
  findCurrentId(loadTaxonomy(dataset), id);
