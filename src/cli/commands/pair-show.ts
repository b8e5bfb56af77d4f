import { describePair } from '../../authoring/pair-details.js';
import { openDataset } from '../../dataset/dataset.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { detailLines } from '../../tui/views/pair.js';

export default function pairShow({ args: [pattern = ''], folder, terminal }: Invocation) {
  const details = describePair(openDataset(folder), pattern);
  terminal.result(details, () => detailLines(details));
  return exitStatus.fine;
}
