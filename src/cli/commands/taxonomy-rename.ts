import { openDataset } from '../../dataset/dataset.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { renameSituation } from '../../mining/taxonomy/edits.js';
import { InputError } from '../../platform/errors.js';
import type { Invocation } from '../invocation.js';
import { reportEdit } from '../taxonomy-edit.js';

export default function taxonomyRename({
  args: [from = '', id],
  options: { name, treatment },
  folder,
  terminal,
}: Invocation<{ name?: string; treatment?: Treatment }>) {
  if ((id ?? name ?? treatment) === undefined) {
    const hint = 'Give a new id, --name or --treatment.';
    throw new InputError({ message: `nothing to change in "${from}"`, hint });
  }
  const edit = renameSituation(openDataset(folder), from, { id, name, treatment });
  const done = edit.situation === from ? `Saved ${from}.` : `Renamed ${from} to ${edit.situation}.`;
  return reportEdit(terminal, edit, done);
}
