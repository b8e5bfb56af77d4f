import { openDataset } from '../../dataset/dataset.js';
import { openRun } from '../../dataset/runs.js';
import { freezeMemory, type FreezeOptions } from '../../judge/memory/freeze.js';
import { plural } from '../../platform/text.js';
import { renderMemory } from '../../views/judge.js';
import { styled } from '../../views/spans.js';
import { execution, exitStatus, type Invocation } from '../invocation.js';

export default async function freeze(
  invocation: Invocation<Omit<FreezeOptions, 'runs'> & { jobs?: never }>,
) {
  const { args, options, folder, terminal } = invocation;
  const dataset = openDataset(folder);
  const runs = args.map((name) => openRun(dataset, name));
  const frozen = await freezeMemory(dataset, { ...options, ...execution(invocation), runs });
  terminal.result(frozen, () => [
    ...renderMemory(frozen),
    styled('dim', frozen.note),
    ...(frozen.left_out
      ? [styled('yellow', `Left out ${plural(frozen.left_out, 'episode')} with no consensus.`)]
      : []),
  ]);
  return exitStatus.fine;
}
