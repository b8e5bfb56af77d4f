import { lstatSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { checkName } from '../../dataset/names.js';
import { underDatasetLock } from '../../dataset/private-folder.js';
import { loadRepo } from '../../dataset/repo.js';
import { InputError } from '../../platform/errors.js';
import { baseTaskFiles } from '../../repos/base-tasks.js';
import { whoAmI } from '../identity.js';
import { setFields, type PairFields } from './set-fields.js';
import { copyIntoPair, editTask } from './write.js';

export function checkFreeName({ root }: Dataset, repo: string, name: string): void {
  const file = `pairs/${repo}/${checkName(name, 'pair')}`;
  if (!lstatSync(join(root, file), { throwIfNoEntry: false })) return;
  throw new InputError({ file, message: 'this exists already', hint: 'Choose another name.' });
}

/** Starts the pair `<repo>/<name>`. An imported `task` fills in its instruction, reference and oracle. */
export const newPair = underDatasetLock(
  (dataset: Dataset, id: string, fields: PairFields & { task?: string } = {}): void => {
    const [repo = '', name, ...more] = id.split('/');
    if (name === undefined || more.length) {
      throw new InputError({ message: `"${id}" is no pair's id`, hint: 'Write it as REPO/NAME.' });
    }
    loadRepo(dataset, repo);
    checkFreeName(dataset, repo, name);
    const base = fields.task === undefined ? undefined : baseTaskFiles(dataset, repo, fields.task);
    try {
      editTask(dataset, id, { author: whoAmI(fields.author, dataset.root), shape: 'code-change' });
      copyIntoPair(dataset, id, base?.files ?? []);
      setFields(dataset, id, { ...fields, instruction: fields.instruction ?? base?.instruction });
    } catch (error) {
      // A refused field must leave the name free for the next try.
      rmSync(join(dataset.root, 'pairs', id), { recursive: true, force: true });
      throw error;
    }
  },
);
