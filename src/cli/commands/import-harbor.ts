import { openDataset } from '../../dataset/dataset.js';
import { plural } from '../../platform/text.js';
import { importHarbor } from '../../release/harbor/import.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

export default async function importFromHarbor(
  invocation: Invocation<ExecutionFlags & { name?: string }>,
) {
  const { args, options, folder, terminal } = invocation;
  const { run, statuses, leftOut } = await importHarbor(openDataset(folder), args[0] ?? '', {
    ...execution(invocation),
    name: options.name,
  });
  const { name } = run.manifest;
  const counts = Object.entries(statuses).filter(([, count]) => count);
  const episodes = counts.reduce((sum, [, count]) => sum + count, 0);
  const tally = counts.map(([status, count]) => `${count} ${status}`).join(', ');
  terminal.result({ run: name, folder: run.folder, episodes, statuses, left_out: leftOut }, () => [
    ...leftOut.map((each) => `Left out ${each.name}: ${each.reason}.`),
    `Imported ${plural(episodes, 'episode')} as the run ${name}: ${tally}.`,
    `\`paranoia judge ${name}\` comes next.`,
  ]);
  return leftOut.length || statuses['infrastructure-error'] ? exitStatus.failed : exitStatus.fine;
}
