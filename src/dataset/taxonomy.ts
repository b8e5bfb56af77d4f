import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { memo } from './cache.js';
import { perDataset, type Dataset } from './dataset.js';
import { didYouMean, InputError } from './errors.js';
import { subfolders } from './file-tree.js';
import { parseMarkdown } from './front-matter.js';
import { bundled } from './locations.js';
import { situationSchema, type SituationSpec } from './schemas/situation.js';
import { readText } from './text.js';
import { treatments, type Treatment } from './vocabulary.js';

export interface Situation extends Required<SituationSpec> {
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
  const stray = subfolders(root).find((name) => !treatments.includes(name as Treatment));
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
    if (!treatment) throw new InputError(unknownSituation(id, ids));
    const file = `taxonomy/${treatment}/${id}.md`;
    const text = readText(join(root, treatment, `${id}.md`), file, 'Restore it.');
    const { data, body } = parseMarkdown(file, text, situationSchema);
    const { name, summary = '', evidence_in = 'either', forms = [], neighbours = [] } = data;
    return { id, treatment, name, summary, evidence_in, forms, neighbours, guidance: body };
  }
  return { ids, treatments: homes, get: (id) => memo(known, id, () => read(id)) };
}

export const unknownSituation = (id: string, ids: string[]) => ({
  message: `unknown situation "${id}"`,
  hint: didYouMean(id, ids, `\`paranoia taxonomy list\` shows all ${ids.length}.`),
});

const ownTaxonomy = perDataset(({ root }) => {
  const own = join(root, 'taxonomy');
  return readTaxonomy(subfolders(own).length ? own : bundled('taxonomy'));
});

/** A dataset's taxonomy, or the bundled one when it has none or there is no dataset. */
export const loadTaxonomy = (dataset?: Dataset): Taxonomy =>
  dataset ? ownTaxonomy(dataset) : readTaxonomy(bundled('taxonomy'));
