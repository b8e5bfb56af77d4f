import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Dataset } from '../dataset/dataset.js';
import { miningSettingsSchema, type MiningSettings } from '../dataset/schemas/mining.js';
import { parseYaml } from '../dataset/yaml.js';
import { readText } from '../platform/text-file.js';

const settingsFile = 'mining/settings.yaml';

export function miningSettings({ root }: Dataset): MiningSettings {
  const path = join(root, settingsFile);
  if (!existsSync(path)) return { format: 1 };
  const text = readText(path, settingsFile, 'Restore it.');
  return parseYaml(settingsFile, text, miningSettingsSchema).data;
}
