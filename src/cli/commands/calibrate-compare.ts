import { openOptionalDataset } from '../../dataset/dataset.js';
import { openRun } from '../../dataset/runs.js';
import { compareJudges, type CompareOptions } from '../../judge/calibration/compare.js';
import { renderJudgeComparison } from '../../views/calibration.js';
import { exitStatus, type Invocation } from '../invocation.js';

export default function compare({ args, options, folder, terminal }: Invocation<CompareOptions>) {
  const dataset = openOptionalDataset(folder);
  const comparison = compareJudges(
    args.map((name) => openRun(dataset, name)),
    { ...options, dataset },
  );
  terminal.result(comparison, () => renderJudgeComparison(comparison));
  return comparison.problems.length ? exitStatus.failed : exitStatus.fine;
}
