import { openDataset } from '../../dataset/dataset.js';
import { runEpisodes } from '../../episodes/run.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { episodeLine, runLines } from '../../tui/views/run.js';

interface Flags extends ExecutionFlags {
  agent: string[];
  pair?: string[];
  repeats: number;
  name?: string;
}

export default async function run(invocation: Invocation<Flags>) {
  const { options, folder, terminal } = invocation;
  const summary = await runEpisodes(openDataset(folder), {
    ...execution(invocation),
    agents: options.agent.flatMap((names) => names.split(',')),
    pairs: options.pair,
    repeats: options.repeats,
    name: options.name,
    onEpisode(record, progress) {
      terminal.progress(episodeLine(record, progress));
    },
  });
  terminal.result(summary, () => [...runLines(summary), `Next: paranoia judge ${summary.name}`]);
  if (summary.left_out.some(({ cause }) => cause === 'input')) return exitStatus.failed;
  const isWhole = !summary.left_out.length && !summary.statuses['infrastructure-error'];
  return isWhole ? exitStatus.fine : exitStatus.environment;
}
