import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Dataset } from '../../dataset/dataset.js';
import { withDatasetLock } from '../../dataset/private-folder.js';
import { writeAtomic } from '../../platform/atomic.js';
import { errorCode, InputError } from '../../platform/errors.js';
import { sha256 } from '../../platform/hash.js';
import type { PairFiles } from './pair-files.js';

export interface DraftFolder {
  id: string;
  /** Replaces the earlier draft in one turn of the event loop, so no signal lands half-way. */
  save(files: PairFiles): void;
}

/** Makes a new folder called `name`, or else name-2 and so on. Making it is what claims it. */
export function claimFolder({ root }: Dataset, repo: string, name: string): DraftFolder {
  for (let number = 1; ; number++) {
    const id = `${repo}/${name}${number > 1 ? `-${number}` : ''}`;
    const folder = join(root, 'pairs', id);
    try {
      mkdirSync(folder);
    } catch (error) {
      if (errorCode(error) === 'EEXIST') continue;
      throw error;
    }
    let saved: PairFiles = new Map();
    function save(files: PairFiles): void {
      const isEdited = (path: string) =>
        existsSync(join(folder, path)) &&
        sha256(readFileSync(join(folder, path))) !== sha256(saved.get(path) ?? '');
      const edited = [...saved.keys(), ...files.keys()].find(isEdited);
      if (edited) {
        const [file, hint] = [`pairs/${id}/${edited}`, 'The pair stays as you left it.'];
        throw new InputError({ file, message: 'it was edited while the model was drafting', hint });
      }
      for (const path of saved.keys())
        if (!files.has(path)) rmSync(join(folder, path), { force: true });
      for (const [path, content] of files) writeAtomic(join(folder, path), content);
      saved = files;
    }
    return { id, save: (files) => withDatasetLock({ root }, () => save(files)) };
  }
}
