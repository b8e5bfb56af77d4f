import { newPair } from '../../authoring/editing/new-pair.js';
import { openDataset } from '../../dataset/dataset.js';
import type { Invocation } from '../invocation.js';
import { plainFields, type FieldFlags } from '../pair-flags.js';
import { finishSetting } from './pair-set.js';

export default function pairNew({
  args: [id = ''],
  options,
  folder,
  terminal,
}: Invocation<FieldFlags & { task?: string; as?: string }>) {
  const dataset = openDataset(folder);
  newPair(dataset, id, { ...plainFields(options), task: options.task, author: options.as });
  return finishSetting(dataset, id, options, terminal);
}
