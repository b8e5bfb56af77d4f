import { openOptionalDataset } from '../../dataset/dataset.js';
import { loadTaxonomy } from '../../dataset/taxonomy.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { groupBy } from '../../platform/collections.js';
import { hasWords } from '../../platform/text.js';
import { toSearchText } from '../../status/coverage.js';
import { styled } from '../../views/spans.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function taxonomyList({
  folder,
  options,
  terminal,
}: Invocation<{ treatment?: Treatment; search?: string }>) {
  const taxonomy = loadTaxonomy(openOptionalDataset(folder));
  const situations = taxonomy.ids
    .map((id) => taxonomy.get(id))
    .filter(({ treatment }) => treatment === (options.treatment ?? treatment))
    .filter((situation) => hasWords(toSearchText(situation), options.search ?? ''))
    .map((situation) => ({ ...situation, guidance: undefined }));
  terminal.result({ situations }, () =>
    !situations.length
      ? ['No situation matches. `paranoia taxonomy list` shows them all.']
      : [...groupBy(situations, ({ treatment }) => treatment)].flatMap(([treatment, own]) => [
          styled('bold', `${treatment} (${own.length})`),
          ...own.flatMap(({ id, summary }) => [styled('cyan', `  ${id}`), `    ${summary}`]),
        ]),
  );
  return exitStatus.fine;
}
