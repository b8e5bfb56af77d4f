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

type History = Pick<SituationSpec, 'formerly' | 'provenance'>;

export interface Situation extends Required<Omit<SituationSpec, keyof History>>, History {
  id: string;
  treatment: Treatment;
  /** Markdown: its evidence, typical excess, neighbours, and how to build its E−. */
  guidance: string;
}

export interface Taxonomy {
  /** In the order of the treatments. */
  ids: string[];
  treatments: ReadonlyMap<string, Treatment>;
  /** Reads one situation, so that a broken file costs only the pairs that name it. */
  get(id: string): Situation;
}

function readTaxonomy(root: string): Taxonomy {
  const stray = listSubfolders(root).find((name) => !treatments.includes(name as Treatment));
  if (stray) {
    throw new InputError({
      file: `taxonomy/${stray}`,
      message: `unknown treatment "${stray}"`,
      hint: didYouMean(stray, treatments, `The folders are ${treatments.join(', ')}.`),
    });
  }
  const homes = new Map<string, Treatment>();
  for (const treatment of treatments.filter((name) => existsSync(join(root, name)))) {
    for (const name of readdirSync(join(root, treatment)).sort()) {
      const id = /^([^.].*)\.md$/.exec(name)?.[1];
      if (id === undefined) continue;
      if (homes.has(id)) {
        const message = `"${id}" is also under ${homes.get(id) ?? ''}`;
        const hint = 'A situation belongs to one treatment: rename or remove one of the files.';
        throw new InputError({ file: `taxonomy/${treatment}/${name}`, message, hint });
      }
      homes.set(id, treatment);
    }
  }

  const ids = [...homes.keys()];
  const known = new Map<string, Situation>();
  function read(id: string): Situation {
    const treatment = homes.get(id);
    if (!treatment) throw new InputError(describeUnknownSituation(id, taxonomy));
    const file = `taxonomy/${treatment}/${id}.md`;
    const text = readText(join(root, treatment, `${id}.md`), file, 'Restore it.');
    const { data, body } = parseMarkdown(file, text, situationSchema);
    const {
      name,
      summary = '',
      evidence_in = 'either',
      forms = [],
      neighbours = [],
      ...history
    } = data;
    return {
      id,
      treatment,
      name,
      summary,
      evidence_in,
      forms,
      neighbours,
      ...history,
      guidance: body,
    };
  }
  const taxonomy: Taxonomy = {
    ids,
    treatments: homes,
    get: (id) => memo(known, id, () => read(id)),
  };
  return taxonomy;
}

/** The id under which a situation now stands, after any renames and merges. */
export const findCurrentId = (taxonomy: Taxonomy, id: string): string | undefined =>
  taxonomy.treatments.has(id)
    ? id
    : taxonomy.ids.find((heir) =>
        collectProblems([], () => taxonomy.get(heir))?.formerly?.includes(id),
      );

export function describeUnknownSituation(id: string, taxonomy: Taxonomy) {
  const [{ ids }, now] = [taxonomy, findCurrentId(taxonomy, id)];
  const hint = now
    ? `It is now called "${now}". \`paranoia taxonomy rename ${id} ${now}\` updates the pairs that still name it.`
    : didYouMean(id, ids, `\`paranoia taxonomy list\` shows all ${ids.length}.`);
  return { message: `unknown situation "${id}"`, hint };
}

/** Where a dataset's situations are read from. */
export function taxonomyFolder({ root }: Dataset): string {
  const own = join(root, 'taxonomy');
  return listSubfolders(own).length ? own : bundled('taxonomy');
}

const ownTaxonomy = perDataset((dataset) => readTaxonomy(taxonomyFolder(dataset)));

/** A dataset's taxonomy, or the bundled one when it has none or there is no dataset. */
export const loadTaxonomy = (dataset?: Dataset): Taxonomy =>
  dataset ? ownTaxonomy(dataset) : readTaxonomy(bundled('taxonomy'));

export const findCurrentSituation = (dataset: Dataset, id: string): string | undefined =>
  findCurrentId(loadTaxonomy(dataset), id);
