import { openDataset } from '../../dataset/dataset.js';
import { compareReleases } from '../../release/compare.js';
import { renderReleaseDifference } from '../../views/release.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function releaseDiff({ args: [from = '', to], folder, terminal }: Invocation) {
  const difference = compareReleases(openDataset(folder), from, to);
  terminal.result(difference, () => renderReleaseDifference(difference));
  return exitStatus.fine;
}
