import { optionalDataset } from '../../dataset/dataset.js';
import { openRun } from '../../dataset/runs.js';
import { scoreRuns } from '../../scoring/score.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { scoreLines } from '../../tui/views/score.js';

export default function score({ args, options, folder, terminal }: Invocation<{ judge: string }>) {
  const dataset = optionalDataset(folder);
  const scores = scoreRuns(
    args.map((name) => openRun(dataset, name)),
    options,
  );
  terminal.result(scores, () => scoreLines(scores));
  return exitStatus.fine;
}
