// When a situation is renamed or merged, this updates the situations and pairs that refer to it.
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

/** The situation ids in `old` are replaced by `id`. */
export interface IdChange {
  old: string[];
  id: string;
}

export const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length ? list : undefined);

export const updateMentions = (text: string, { old, id }: IdChange): string =>
  old.reduce((result, name) => result.replaceAll(`\`${name}\``, () => `\`${id}\``), text);

/** Updates every reference to an old id in the text of a situation's file. */
export function updateReferences(location: SituationLocation, text: string, change: IdChange) {
  const { old, id } = change;
  const { data } = parseMarkdown(getSituationFile(location), text, situationSchema);
  const isOld = (name: string) => old.includes(name);
  const edits: Edits = {};
  if (data.neighbours?.some((name) => isOld(name) || name === location.id)) {
    const renamed = union(data.neighbours.map((name) => (isOld(name) ? id : name)));
    edits.neighbours = unlessEmpty(renamed.filter((name) => name !== location.id));
  }
  const origin = data.provenance?.split_from;
  if (origin && isOld(origin)) edits['provenance.split_from'] = location.id === id ? undefined : id;
  // If an id was used twice, only the situation that last had it may list it as a former id.
  if (location.id !== id && data.formerly?.some(isOld)) {
    edits.formerly = unlessEmpty(data.formerly.filter((name) => !isOld(name)));
  }
  return updateMentions(Object.keys(edits).length ? editSituationText(text, edits) : text, change);
}

/** Updates the situations that are not being edited but refer to one that is. */
export function updateOtherSituations(revision: Revision, change: IdChange): void {
  for (const [id, treatment] of revision.taxonomy.treatments) {
    if (id === change.id || change.old.includes(id)) continue;
    const location = { id, treatment };
    const before = revision.readSituation(location);
    if (!change.old.some((name) => before.includes(name))) continue;
    const after = updateReferences(location, before, change);
    if (after !== before) revision.save(location, after);
  }
}

/** The pair.md of a pair, which may be unfinished. */
interface PairFile {
  id: string;
  file: string;
  text: string;
  situation: string | undefined;
}

const getPairFileName = (id: string): string => `pairs/${id}/pair.md`;

export function readPairFile({ root }: Dataset, id: string): PairFile {
  const file = getPairFileName(id);
  const text = readText(join(root, file), file, 'Write it with `paranoia pair edit`.');
  return { id, file, text, situation: parseDraftTask(file, text).data.situation };
}

/** Finds the pairs of these situations. A broken pair.md stops the edit only if it mentions one of them. */
export function findPairFiles(dataset: Dataset, situations: string[]): PairFile[] {
  const problems: Problem[] = [];
  const pairs = pairIds(dataset)
    .filter((id) => {
      const path = join(dataset.root, getPairFileName(id));
      const text = existsSync(path) ? toText(readFileSync(path)) : '';
      return situations.some((situation) => text.includes(situation));
    })
    .flatMap((id) => collectProblems(problems, () => readPairFile(dataset, id)) ?? []);
  if (problems.length) throw new InputError(...problems);
  return pairs.filter(({ situation }) => situation && situations.includes(situation));
}

/** Replaces only the id where possible, because rewriting the YAML would rewrap its long lines. */
function replaceSituationId({ file, text, situation = '' }: PairFile, id: string): string {
  const field = new RegExp(`^(situation: +["']?)${escapeRegExp(situation)}`, 'm');
  const swapped = text.replace(field, (_, key: string) => key + id);
  const worked = parseDraftTask(file, swapped).data.situation === id;
  return worked ? swapped : editMarkdown(text, { situation: id });
}

/** Moves pairs to the situation `to`, and warns of what that means for them. */
export function reassignPairs(revision: Revision, pairs: PairFile[], to: SituationLocation): void {
  const { taxonomy, changedPairs, warnings } = revision;
  for (const pair of pairs.filter(({ situation }) => situation !== to.id)) {
    revision.write(pair.file, replaceSituationId(pair, to.id));
    changedPairs.push(pair.id);
  }
  if (changedPairs.length) {
    const count = plural(changedPairs.length, 'pair');
    warnings.push(`The content hash of ${count} has changed, so checks and reviews are due again.`);
  }
  for (const { id, situation = '' } of pairs) {
    const before = taxonomy.treatments.get(findCurrentId(taxonomy, situation) ?? '');
    if (!before || before === to.treatment) continue;
    const advice = 'see that its evidence and answer card still fit';
    warnings.push(`${id} moves from ${before} to ${to.treatment}: ${advice}.`);
  }
}
