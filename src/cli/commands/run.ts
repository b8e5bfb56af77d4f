import { openDataset } from '../../dataset/dataset.js';
import { planRun } from '../../episodes/plan.js';
import { runEpisodes, type RunSummary } from '../../episodes/run.js';
import {
  formatFinishedEpisode,
  renderLeftOutPairs,
  renderRunPlan,
  renderRunProgress,
  renderRunSummary,
} from '../../views/runs.js';
import { agentNames } from '../agent-names.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

interface Flags extends ExecutionFlags {
  agent: string[];
  pair?: string[];
  release?: string;
  repeats: number;
  name?: string;
  dryRun?: boolean;
  budget?: number;
  seed?: number;
}

const isUnfinished = ({ not_run, statuses }: RunSummary): boolean =>
  not_run + statuses['infrastructure-error'] > 0;

function statusOf(summary: RunSummary): number {
  const { left_out, statuses, not_run } = summary;
  if (left_out.some(({ cause }) => cause === 'input')) return exitStatus.failed;
  if (left_out.length || statuses['infrastructure-error']) return exitStatus.environment;
  return not_run ? exitStatus.failed : exitStatus.fine;
}

export default async function run(invocation: Invocation<Flags>) {
  const { options, folder, terminal } = invocation;
  const { pair: pairs, release, repeats, name, budget, seed } = options;
  const dataset = openDataset(folder);
  const agents = agentNames(options.agent);
  const wanted = { ...execution(invocation), agents, pairs, release, repeats, name, seed };
  if (options.dryRun) {
    const plan = planRun(dataset, wanted);
    terminal.result(plan, () => [...renderLeftOutPairs(plan), ...renderRunPlan(plan)]);
    return plan.left_out.length ? exitStatus.failed : exitStatus.fine;
  }

  let planned: string | undefined;
  const summary = await runEpisodes(dataset, {
    ...wanted,
    budget,
    onPlan(plan) {
      planned = plan.name;
      terminal.note(...renderRunPlan(plan));
    },
    onProgress(progress) {
      terminal.panel(renderRunProgress(progress, 8));
    },
    onEpisode(record, progress) {
      terminal.note(formatFinishedEpisode(record, progress));
      terminal.panel(renderRunProgress(progress, 8));
    },
  }).catch((error: unknown) => {
    if (invocation.signal.aborted && planned)
      terminal.note(`Finished episodes are kept, and the same command resumes ${planned}.`);
    throw error;
  });
  const judges = Object.keys(dataset.config.judges ?? {});
  const next = `Next: paranoia judge ${summary.name}${judges.length ? ` [--judge ${judges.join('|')}]` : ''}`;
  const isOverBudget = summary.stopped.some(({ cause }) => cause === 'budget');
  const resume = `The same command${isOverBudget ? ', with a higher --budget or none,' : ''} resumes it.`;
  terminal.result(summary, () => [
    ...renderRunSummary(summary),
    isUnfinished(summary) ? resume : next,
  ]);
  return statusOf(summary);
}
