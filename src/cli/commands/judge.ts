import { openOptionalDataset } from '../../dataset/dataset.js';
import { openRun } from '../../dataset/runs.js';
import type { Variant } from '../../dataset/variants.js';
import type { JudgeSummary } from '../../judge/batch.js';
import { judgeRun } from '../../judge/judge-run.js';
import { createJudgeProgressFormatter, renderJudgeSummary } from '../../views/judge.js';
import { agentNames } from '../agent-names.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';

export interface JudgeFlags extends ExecutionFlags {
  judge?: string;
  pair?: string[];
}

interface Flags extends JudgeFlags {
  agent?: string[];
  variant?: Variant;
  sample?: number;
  seed?: number;
  replace?: boolean;
  release?: string;
}

/** The options of any command that judges. */
export function judging(invocation: Invocation<JudgeFlags>) {
  const { options, terminal } = invocation;
  const lineOf = createJudgeProgressFormatter();
  return {
    ...execution(invocation),
    judge: options.judge,
    pairs: options.pair,
    onEpisode(progress: { done: number; total: number; resumed: number }) {
      const frequent = (options.judge ?? 'rules') === 'rules' || progress.done === progress.resumed;
      terminal.progress(lineOf(progress), { frequent });
    },
  };
}

export const judgeStatus = ({
  stopped,
  unjudged,
}: Pick<JudgeSummary, 'stopped' | 'unjudged'>): number =>
  stopped ? exitStatus.environment : unjudged.length ? exitStatus.failed : exitStatus.fine;

export default async function judge(invocation: Invocation<Flags>) {
  const { args, options, folder, terminal } = invocation;
  const [name = ''] = args;
  const dataset = openOptionalDataset(folder);
  const summary = await judgeRun(openRun(dataset, name), {
    ...judging(invocation),
    dataset,
    agents: options.agent && agentNames(options.agent),
    variant: options.variant,
    sample: options.sample,
    seed: options.seed,
    replace: options.replace,
    release: options.release,
  });
  const by = options.judge === undefined ? '' : ` --judge ${options.judge}`;
  terminal.result(summary, () => [
    ...renderJudgeSummary(summary),
    ...(summary.judged ? [`Next: paranoia score ${name}${by}`] : []),
  ]);
  return Math.max(...[summary, ...summary.renewed].map(judgeStatus));
}
