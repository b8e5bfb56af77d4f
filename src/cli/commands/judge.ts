import { optionalDataset } from '../../dataset/dataset.js';
import { openRun } from '../../dataset/runs.js';
import { judgeRun } from '../../judge/judge-run.js';
import { exitStatus, type Invocation } from '../invocation.js';
import { judgeLines } from '../../tui/views/run.js';

export default async function judge(invocation: Invocation<{ judge: string }>) {
  const { args, options, folder, terminal, signal } = invocation;
  const [name = ''] = args;
  const summary = await judgeRun(openRun(optionalDataset(folder), name), {
    judge: options.judge,
    signal,
    onEpisode({ done, total }) {
      terminal.progress(`judging ${done}/${total}`, { frequent: true });
    },
  });
  terminal.result(summary, () => [...judgeLines(summary), `Next: paranoia score ${name}`]);
  return summary.unjudged.length ? exitStatus.failed : exitStatus.fine;
}
