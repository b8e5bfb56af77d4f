import { openDataset } from '../../dataset/dataset.js';
import { freezeRelease } from '../../release/freeze.js';
import { renderFrozenRelease } from '../../views/release.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

interface Flags extends ExecutionFlags {
  pair?: string[];
  unreviewed?: boolean;
  dryRun?: boolean;
}

export default async function releaseCreate(invocation: Invocation<Flags>) {
  const { args, options, folder, terminal } = invocation;
  const { pair: pairs, unreviewed, dryRun } = options;
  const frozen = await freezeRelease(openDataset(folder), {
    ...execution(invocation),
    ...{ name: args[0], pairs, unreviewed, dryRun },
    onPair({ id, cached }, { done, total }) {
      terminal.progress(`[${done}/${total}] checked ${id}`, { frequent: cached });
    },
  });
  terminal.result(frozen, () => renderFrozenRelease(frozen));
  return exitStatus.fine;
}
