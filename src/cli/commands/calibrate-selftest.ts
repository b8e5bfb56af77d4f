import { openDataset } from '../../dataset/dataset.js';
import { selftest } from '../../judge/calibration/selftest.js';
import { renderSelftest } from '../../views/calibration.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { judgeStatus, judging, type JudgeFlags } from './judge.js';

export default async function run(
  invocation: Invocation<JudgeFlags & { name?: string; seed?: number }>,
) {
  const { options, folder, terminal } = invocation;
  const { name, seed } = options;
  const result = await selftest(openDataset(folder), { ...judging(invocation), name, seed });
  terminal.result(result, () => renderSelftest(result));
  return (
    judgeStatus(result) ||
    (result.right < result.cases || result.left_out.length ? exitStatus.failed : exitStatus.fine)
  );
}
