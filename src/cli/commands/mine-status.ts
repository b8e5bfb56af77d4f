import { openDataset } from '../../dataset/dataset.js';
import { funnelOf } from '../../mining/funnel.js';
import { funnelLines, nextInMining } from '../../views/mining/funnel.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function mineStatus({ folder, terminal }: Invocation) {
  const funnel = funnelOf(openDataset(folder));
  terminal.result(funnel, () => [
    ...funnelLines(funnel, 80),
    `Next: paranoia ${nextInMining(funnel).command}`,
  ]);
  return exitStatus.fine;
}
