import { openDataset } from '../../dataset/dataset.js';
import { plural } from '../../platform/text.js';
import { exportHarbor } from '../../release/harbor/export.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

interface Flags extends ExecutionFlags {
  pair?: string[];
  release?: string;
  baseImage?: string;
  openNetwork?: boolean;
  force?: boolean;
}

export default async function exportToHarbor(invocation: Invocation<Flags>) {
  const { args, options, folder, terminal } = invocation;
  const [dir = ''] = args;
  const exported = await exportHarbor(openDataset(folder), dir, {
    ...execution(invocation),
    pairs: options.pair,
    release: options.release,
    baseImage: options.baseImage,
    openNetwork: options.openNetwork,
    force: options.force,
  });
  terminal.result(exported, () => [
    `Wrote ${plural(exported.tasks.length, 'task')} to ${dir}.`,
    `Try them with \`harbor run -p ${dir} -a oracle\`, then \`paranoia import harbor JOB\`.`,
  ]);
  return exitStatus.fine;
}
