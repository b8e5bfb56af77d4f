import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { parseDraftTask } from '../../dataset/draft.js';
import { pairIds } from '../../dataset/pair/selection.js';
import { situationSchema } from '../../dataset/schemas/situation.js';
import { findCurrentId } from '../../dataset/taxonomy.js';
import { parseMarkdown } from '../../dataset/yaml/read.js';
import { editMarkdown, type Edits } from '../../dataset/yaml/write.js';
import { union } from '../../platform/collections.js';
import { collectProblems, InputError, type Problem } from '../../platform/errors.js';
import { readText, toText } from '../../platform/text-file.js';
import { escapeRegExp, plural } from '../../platform/text.js';
import {
  editSituationText,
  getSituationFile,
  type Revision,
  type SituationLocation,
} from './revision.js';

/** The ids in `old` give way to `id`. */
export interface IdChange {
  old: string[];
  id: string;
}

export const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length ? list : undefined);

export const updateMentions = (text: string, { old, id }: IdChange): string =>
  old.reduce((result, name) => result.replaceAll(`\`${name}\``, () => `\`${id}\``), text);

/** The text of the situation at `home`, with every reference to an old id brought up to date. */
export function updateReferences(
  home: SituationLocation,
  text: string,
  succession: IdChange,
): string {
  const { old, id } = succession;
  const { data } = parseMarkdown(getSituationFile(home), text, situationSchema);
  const isOld = (name: string) => old.includes(name);
  const edits: Edits = {};
  if (data.neighbours?.some((name) => isOld(name) || name === home.id)) {
    const renamed = union(data.neighbours.map((name) => (isOld(name) ? id : name)));
    edits.neighbours = unlessEmpty(renamed.filter((name) => name !== home.id));
  }
  const origin = data.provenance?.split_from;
  if (origin && isOld(origin)) edits['provenance.split_from'] = home.id === id ? undefined : id;
  // An id that was used twice leads to its latest heir alone.
  if (home.id !== id && data.formerly?.some(isOld)) {
    edits.formerly = unlessEmpty(data.formerly.filter((name) => !isOld(name)));
  }
  return updateMentions(
    Object.keys(edits).length ? editSituationText(text, edits) : text,
    succession,
  );
}

/** Updates the situations that take no part in the edit but refer to one that does. */
export function updateOtherSituations(revision: Revision, succession: IdChange): void {
  for (const [id, treatment] of revision.taxonomy.treatments) {
    if (id === succession.id || succession.old.includes(id)) continue;
    const home = { id, treatment };
    const before = revision.text(home);
    if (!succession.old.some((name) => before.includes(name))) continue;
    const after = updateReferences(home, before, succession);
    if (after !== before) revision.save(home, after);
  }
}

/** A pair, finished or not, as far as a change of situation concerns it. */
export interface PairFile {
  id: string;
  file: string;
  text: string;
  situation: string | undefined;
}

const taskFile = (id: string): string => `pairs/${id}/pair.md`;

export function readPairFile({ root }: Dataset, id: string): PairFile {
  const file = taskFile(id);
  const text = readText(join(root, file), file, 'Write it with `paranoia pair edit`.');
  return { id, file, text, situation: parseDraftTask(file, text).data.situation };
}

/** The pairs of these situations. A broken pair.md stops the edit only if it may be one of them. */
export function findPairFiles(dataset: Dataset, situations: string[]): PairFile[] {
  const problems: Problem[] = [];
  const members = pairIds(dataset)
    .filter((id) => {
      const path = join(dataset.root, taskFile(id));
      const text = existsSync(path) ? toText(readFileSync(path)) : '';
      return situations.some((situation) => text.includes(situation));
    })
    .flatMap((id) => collectProblems(problems, () => readPairFile(dataset, id)) ?? []);
  if (problems.length) throw new InputError(...problems);
  return members.filter(({ situation }) => situation && situations.includes(situation));
}

/** Changes the one word where it can, since writing the YAML anew would refold its long lines. */
function reassigned({ file, text, situation = '' }: PairFile, id: string): string {
  const field = new RegExp(`^(situation: +["']?)${escapeRegExp(situation)}`, 'm');
  const swapped = text.replace(field, (_, key: string) => key + id);
  const worked = parseDraftTask(file, swapped).data.situation === id;
  return worked ? swapped : editMarkdown(text, { situation: id });
}

/** Puts pairs in the situation `to`, and says which files change and what follows from that. */
export function reassignPairs(revision: Revision, members: PairFile[], to: SituationLocation) {
  const { taxonomy } = revision;
  const changed = members.filter(({ situation }) => situation !== to.id);
  for (const member of changed) revision.write(member.file, reassigned(member, to.id));

  const warnings = members.flatMap(({ id, situation = '' }) => {
    const before = taxonomy.treatments.get(findCurrentId(taxonomy, situation) ?? '');
    if (!before || before === to.treatment) return [];
    return `${id} moves from ${before} to ${to.treatment}: see that its evidence and answer card still fit.`;
  });
  if (changed.length) {
    warnings.unshift(
      `The content hash of ${plural(changed.length, 'pair')} has changed, so checks and reviews are due again.`,
    );
  }
  return { pairs: changed.map(({ id }) => id), warnings };
}
