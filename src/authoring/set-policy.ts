import { join } from 'node:path';
import { configFile, type Dataset } from '../dataset/dataset.js';
import { editYaml } from '../dataset/documents.js';
import { underDatasetLock } from '../dataset/private-folder.js';
import { writeAtomic } from '../platform/atomic.js';
import { readText } from '../platform/text-file.js';

/** Turns the paper's policy on or off. Fields that paranoia.yaml sets itself stay in force. */
export const setPolicyPreset = underDatasetLock(
  ({ root }: Dataset, preset: 'paper' | 'none'): void => {
    const path = join(root, configFile);
    const text = readText(path, configFile, 'Run `paranoia init`.');
    writeAtomic(path, editYaml(text, { 'policy.preset': preset === 'none' ? undefined : preset }));
  },
);
