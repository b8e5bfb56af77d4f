import { newPair } from '../../authoring/fields.js';
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import type { PairFields } from '../../dataset/draft.js';
import { isClusterId, readClusterSeed } from '../../mining/consolidation/bench.js';
import { openScrubbedDataset } from '../../mining/importing/import-logs.js';
import { prefillFrom } from '../../mining/prefill.js';
import { execution, type ExecutionFlags, type Invocation } from '../invocation.js';
import { plainFields, type FieldFlags } from '../pair-flags.js';
import { finishSetting } from './pair-set.js';

type Flags = FieldFlags & ExecutionFlags & { task?: string; from?: string; as?: string };

async function minedFields(given: Dataset, invocation: Invocation<Flags>): Promise<PairFields> {
  const { from, task } = invocation.options;
  if (from === undefined) return {};
  const dataset = await openScrubbedDataset(given, execution(invocation));
  const seed = isClusterId(from)
    ? await readClusterSeed(dataset, from, execution(invocation))
    : { segments: [from] };
  return { ...prefillFrom(dataset, seed), ...(task && { instruction: undefined }) };
}

export default async function pairNew(invocation: Invocation<Flags>) {
  const { args, options, folder, terminal } = invocation;
  const [id = ''] = args;
  const dataset = openDataset(folder);
  const given = Object.entries(plainFields(options)).filter(([, value]) => value !== undefined);
  newPair(dataset, id, {
    ...(await minedFields(dataset, invocation)),
    ...Object.fromEntries(given),
    task: options.task,
    author: options.as,
  });
  if (options.from !== undefined)
    terminal.note(`Words from a log may stand in pairs/${id}/*.md: read them before you commit.`);
  return finishSetting(dataset, id, options, terminal);
}
