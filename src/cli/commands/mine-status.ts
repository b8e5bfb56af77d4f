import { openDataset } from '../../dataset/dataset.js';
import { funnelOf } from '../../mining/funnel.js';
import { renderFunnel, suggestMiningStep } from '../../views/mining.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function mineStatus({ folder, terminal }: Invocation) {
  const funnel = funnelOf(openDataset(folder));
  terminal.result(funnel, () => [
    ...renderFunnel(funnel, 80),
    `Next: paranoia ${suggestMiningStep(funnel).command}`,
  ]);
  return exitStatus.fine;
}
