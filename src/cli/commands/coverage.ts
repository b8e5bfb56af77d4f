import { takeOverview } from '../../authoring/overview.js';
import { setPolicyPreset } from '../../authoring/set-policy.js';
import { openDataset } from '../../dataset/dataset.js';
import { coverageLines } from '../../tui/views/coverage.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function coverage({
  options,
  folder,
  terminal,
}: Invocation<{ preset?: 'paper' | 'none' }>) {
  if (options.preset) setPolicyPreset(openDataset(folder), options.preset);
  const { counts } = takeOverview(openDataset(folder));
  const { situations, treatments } = counts;
  terminal.result({ ...counts.coverage, situations, treatments }, () => coverageLines(counts));
  return exitStatus.fine;
}
