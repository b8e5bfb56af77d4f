import type { Dataset } from '../../dataset/dataset.js';
import { underDatasetLock } from '../../dataset/private-folder.js';
import { InputError } from '../../platform/errors.js';
import type { Entry } from '../../platform/file-tree.js';
import { under } from '../../sandbox/delta.js';
import { readDraft } from '../editing/draft.js';
import { hasOracle } from '../editing/runs.js';
import { copyIntoPair } from '../editing/write.js';

/** Puts the author's own files in oracle/. One that is there already goes only by force. */
export const takeOracle = underDatasetLock(
  (dataset: Dataset, id: string, files: Entry[], force?: boolean): void => {
    const draft = readDraft(dataset, id);
    if (!hasOracle(draft) && !files.some(({ path }) => path === 'run.sh')) {
      const hint = 'Give a file of that name too. It starts the others from $PARANOIA_ORACLE.';
      throw new InputError({ message: 'the oracle has no run.sh', hint });
    }
    const taken = draft.oracle.find(({ path }) => files.some((file) => file.path === path));
    if (taken && !force) {
      const file = `${draft.path}/oracle/${taken.path}`;
      throw new InputError({ file, message: 'this exists already', hint: '--force replaces it.' });
    }
    copyIntoPair(dataset, id, under('oracle', files));
  },
);
