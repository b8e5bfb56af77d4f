import { openDataset } from '../../dataset/dataset.js';
import { findUserName } from '../../platform/git.js';
import { describePair } from '../../status/pairs.js';
import { renderPairDetails } from '../../views/pair.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function pairShow({
  args: [pattern = ''],
  options,
  folder,
  terminal,
}: Invocation<{ as?: string }>) {
  const dataset = openDataset(folder);
  const details = describePair(dataset, pattern, findUserName(options.as, dataset.root));
  terminal.result(details, () => renderPairDetails(details));
  return exitStatus.fine;
}
