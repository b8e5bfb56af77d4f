// The store is the folder that holds the imported logs. Git ignores it. This file has the store's
// location, state file and lock, and reads the user's settings for mining.
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { privatePath, type Dataset } from '../../dataset/dataset.js';
import { miningSettingsSchema, type MiningSettings } from '../../dataset/schemas/mining.js';
import { refuseNewerFormat } from '../../dataset/stored.js';
import { parseYaml } from '../../dataset/yaml/read.js';
import { toJson, writeAtomic } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import { parseFields } from '../../platform/json-lines.js';
import { withLock } from '../../platform/lock.js';
import { readText } from '../../platform/text-file.js';

const settingsFile = 'mining/settings.yaml';

export function readMiningSettings({ root }: Dataset): MiningSettings {
  const path = join(root, settingsFile);
  if (!existsSync(path)) return { format: 1 };
  const text = readText(path, settingsFile, 'Restore it.');
  return parseYaml(settingsFile, text, miningSettingsSchema).data;
}

export const storeFolder = 'mining/store';

export const storePath = ({ root }: Pick<Dataset, 'root'>, ...path: string[]): string =>
  join(root, storeFolder, ...path);

export interface StoreCounts {
  sessions: number;
  segments: number;
  /** Sessions whose work is all contained in other sessions. */
  duplicate_sessions: number;
  /** Steps that were replayed, forked or saved twice, and count once. */
  duplicate_steps: number;
}

interface StoreState {
  format: 1;
  /** The salt goes into the names of the packs, so that they do not show where the logs were. */
  salt: string;
  /** The id of the scrubber that all stored text has been through. */
  rules?: string;
  /** The counts are absent while an import is running, or after one was killed. */
  counts?: StoreCounts;
}

export function readStoreState(dataset: Dataset): StoreState | undefined {
  const path = storePath(dataset, 'store.json');
  const file = `${storeFolder}/store.json`;
  if (!existsSync(path)) return undefined;
  const state = parseFields(readFileSync(path, 'utf8'));
  refuseNewerFormat(file, state);
  if (typeof state?.salt === 'string') return state as unknown as StoreState;
  const hint = `Restore it, or remove ${storeFolder} and import the logs again.`;
  throw new InputError({ file, message: 'this file is damaged', hint });
}

export const createStoreState = (): StoreState => ({
  format: 1,
  salt: randomBytes(16).toString('hex'),
});

/**
 * Reads the key from which placeholders are made, and creates it on first use. The key is kept outside
 * the store, so that a reviewer with a copy of the store cannot test guesses against a placeholder.
 */
export function openPlaceholderKey(dataset: Dataset): string {
  const path = privatePath(dataset, 'placeholder-key');
  if (!existsSync(path)) writeAtomic(path, randomBytes(16).toString('hex'));
  return readFileSync(path, 'utf8');
}

export function writeStoreState(dataset: Dataset, state: StoreState): void {
  writeAtomic(storePath(dataset, '.gitignore'), '*\n');
  writeAtomic(storePath(dataset, 'store.json'), toJson(state));
}

export const withStoreLock = <T>(dataset: Dataset, work: () => Promise<T>): Promise<T> =>
  withLock(storePath(dataset, '.lock'), work, { refuse: { name: storeFolder } });
