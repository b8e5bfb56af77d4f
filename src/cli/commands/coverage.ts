import { openDataset } from '../../dataset/dataset.js';
import { plural } from '../../platform/text.js';
import { setPolicyPreset } from '../../status/coverage.js';
import { readOverview } from '../../status/status.js';
import { marks } from '../../views/blocks.js';
import { renderCoverage } from '../../views/overview.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function coverage({
  options,
  folder,
  terminal,
}: Invocation<{ preset?: 'paper' | 'none' }>) {
  if (options.preset) setPolicyPreset(openDataset(folder), options.preset);
  const { counts } = readOverview(openDataset(folder));
  const { situations, treatments } = counts;
  terminal.result({ ...counts.coverage, situations, treatments }, () => [
    ...renderCoverage(counts),
    ...(counts.unfinished
      ? [
          [
            marks.warn,
            ` Not counted: ${plural(counts.unfinished, 'unfinished pair')}. \`paranoia status\` says why.`,
          ],
        ]
      : []),
  ]);
  return exitStatus.fine;
}
