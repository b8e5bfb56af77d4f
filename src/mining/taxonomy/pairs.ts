import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { editMarkdown } from '../../dataset/documents.js';
import { parseDraftTask } from '../../dataset/draft.js';
import { pairIds } from '../../dataset/selection.js';
import { currentId } from '../../dataset/taxonomy.js';
import { collectProblems, InputError, type Problem } from '../../platform/errors.js';
import { readText, withoutBom } from '../../platform/text-file.js';
import { escapeRegExp, plural } from '../../platform/text.js';
import type { Home, Revision } from './revision.js';

/** A pair, finished or not, as far as a change of situation concerns it. */
export interface Member {
  id: string;
  file: string;
  text: string;
  situation: string | undefined;
}

const taskFile = (id: string): string => `pairs/${id}/pair.md`;

export function readMember({ root }: Dataset, id: string): Member {
  const file = taskFile(id);
  const text = readText(join(root, file), file, 'Write it with `paranoia pair edit`.');
  return { id, file, text, situation: parseDraftTask(file, text).data.situation };
}

/** The pairs of these situations. A broken pair.md stops the edit only if it may be one of them. */
export function membersOf(dataset: Dataset, situations: string[]): Member[] {
  const problems: Problem[] = [];
  const members = pairIds(dataset)
    .filter((id) => {
      const path = join(dataset.root, taskFile(id));
      const text = existsSync(path) ? withoutBom(readFileSync(path)).toString() : '';
      return situations.some((situation) => text.includes(situation));
    })
    .flatMap((id) => collectProblems(problems, () => readMember(dataset, id)) ?? []);
  if (problems.length) throw new InputError(...problems);
  return members.filter(({ situation }) => situation && situations.includes(situation));
}

/** Changes the one word where it can, since writing the YAML anew would refold its long lines. */
function reassigned({ file, text, situation = '' }: Member, id: string): string {
  const field = new RegExp(`^(situation: +["']?)${escapeRegExp(situation)}`, 'm');
  const swapped = text.replace(field, (_, key: string) => key + id);
  const worked = parseDraftTask(file, swapped).data.situation === id;
  return worked ? swapped : editMarkdown(text, { situation: id });
}

/** Puts pairs in the situation `to`, and says which files change and what follows from that. */
export function reassign(revision: Revision, members: Member[], to: Home) {
  const { taxonomy } = revision;
  const changed = members.filter(({ situation }) => situation !== to.id);
  for (const member of changed) revision.write(member.file, reassigned(member, to.id));

  const warnings = members.flatMap(({ id, situation = '' }) => {
    const before = taxonomy.treatments.get(currentId(taxonomy, situation) ?? '');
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
