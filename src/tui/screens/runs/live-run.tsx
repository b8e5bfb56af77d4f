// The screens that follow a run, and its judging, as they go.
import { useEffect, useState } from 'react';
import { privatePath, type Dataset } from '../../../dataset/dataset.js';
import { openRun, plannedEpisodes } from '../../../dataset/runs.js';
import type { RunManifest } from '../../../dataset/schemas/run.js';
import type { RunPlan } from '../../../episodes/plan.js';
import type { RunProgress } from '../../../episodes/progress.js';
import { runEpisodes, type RunOptions, type RunSummary } from '../../../episodes/run.js';
import { judgeRun } from '../../../judge/judge-run.js';
import { writeAtomic } from '../../../platform/atomic.js';
import { union } from '../../../platform/collections.js';
import { asString } from '../../../platform/json-lines.js';
import { joinLines } from '../../../platform/text.js';
import {
  createJudgeProgressFormatter,
  renderJudgeInvitation,
  renderUnjudged,
} from '../../../views/judge.js';
import {
  formatFinishedEpisode,
  renderInvitation,
  renderRunPlan,
  renderRunProgress,
  renderRunSummary,
} from '../../../views/runs.js';
import { styled, toPlainText, type Line } from '../../../views/spans.js';
import { Page } from '../../components/screen.js';
import { useDataset, useStudio, useTask } from '../../hooks.js';
import { bind } from '../../keys.js';
import type { Job } from '../../studio.js';
import { EpisodeList } from './episode-list.js';

/** A run resumes only with the model that its outside players were said to be. */
export const findOutsideModel = ({ agents }: RunManifest): string | undefined =>
  asString(agents.find(({ name }) => name === 'model')?.settings?.model);

/** Names the variants with which a run resumes. The list is empty if it has just E+ and E−. */
export const listChosenVariants = (manifest: RunManifest): string[] =>
  manifest.agents.some(({ variants }) => variants)
    ? union(plannedEpisodes(manifest).map(({ variant }) => variant))
    : [];

let previousWork: Promise<unknown> = Promise.resolve();

/** Stopped work holds its lock until its sandboxes and its desk have closed, so the next waits. */
function startAfterPrevious<T>(start: () => Promise<T>): Promise<T> {
  const work = previousWork.then(start);
  previousWork = Promise.allSettled([work]);
  return work;
}

/** Text that is wrapped in a panel cannot be copied whole, so an invitation is also put in a file. */
function saveInvitation(dataset: Dataset, name: string, lines: Line[]): Line[] {
  const file = `invitations/${name}.txt`;
  writeAtomic(privatePath(dataset, file), joinLines(lines.map(toPlainText)));
  return [styled('dim', `To copy what follows, open .paranoia/${file}`), ...lines];
}

const maxLogLines = 200;

/** What has happened so far, with the latest first. */
function useLog() {
  const [log, setLog] = useState<Line[]>([]);
  const onNotice = (text: string) =>
    setLog((earlier) => [styled('dim', text), ...earlier].slice(0, maxLogLines));
  return { log, onNotice };
}

interface LiveRunProps {
  options: RunOptions;
  /** Takes over when the run is done, or without a summary when the user stops it. */
  onEnd?: (summary?: RunSummary) => void;
  /** Without `onEnd`, the screen stays when the run is done, and Enter calls this. */
  onScore?: (name: string) => unknown;
}

/** Leaving this screen stops the run, and starting it with the same options resumes it. */
export function LiveRun({ options, onEnd, onScore }: LiveRunProps) {
  const studio = useStudio();
  const dataset = useDataset();
  const [plan, setPlan] = useState<RunPlan>();
  const [progress, setProgress] = useState<RunProgress>();
  const { log, onNotice } = useLog();
  const [invitations, setInvitations] = useState<Line[]>([]);
  const onEpisode: RunOptions['onEpisode'] = (record, current) => {
    setProgress(current);
    onNotice(formatFinishedEpisode(record, current));
  };
  const onDesk: RunOptions['onDesk'] = ({ agent, command }) => {
    const lines = saveInvitation(dataset, agent, renderInvitation(agent, command));
    setInvitations((earlier) => [...earlier, ...lines]);
  };
  const listeners = { onPlan: setPlan, onProgress: setProgress, onEpisode, onDesk, onNotice };
  const start = (job: Job) =>
    startAfterPrevious(() => runEpisodes(dataset, { ...options, ...job, ...listeners }));
  const { value: summary, status, hasFailed } = useTask('preparing', start, []);
  useEffect(() => summary && onEnd?.(summary), [summary]);

  function describeRun(): Line[] {
    if (summary) return renderRunSummary(summary);
    if (!progress) return plan ? [...renderRunPlan(plan), '', ...status] : status;
    if (hasFailed) return status;
    const needed = Math.max(
      0,
      ...(plan?.agents.map(({ desk }) => desk?.players_needed ?? 0) ?? []),
    );
    const hint = needed > 1 ? [`It takes ${needed} players, since nobody plays a pair twice.`] : [];
    return [
      ...renderRunProgress(progress, 12),
      ...hint,
      ...(invitations.length ? [''] : []),
      ...invitations,
    ];
  }

  async function confirmStop(): Promise<void> {
    const question = 'Stop the run? Episodes under way start again when it resumes. (y/n)';
    const isIdle = invitations.length > 0 && progress?.running.length === 0;
    if (!isIdle && !(await studio.ask(question))?.toLowerCase().startsWith('y')) return;
    if (onEnd && progress) onEnd();
    else studio.pop();
  }

  const keys = [
    plan &&
      (summary ?? progress) &&
      bind('e', 'episodes', 'see its episodes', () =>
        studio.push(<EpisodeList run={openRun(dataset, plan.name)} />),
      ),
    summary &&
      bind('enter', 'score', 'judge it, and show its scores', () => onScore?.(summary.name)),
    !summary &&
      !hasFailed &&
      bind(
        'esc q',
        onEnd ? 'stop and read' : 'stop',
        'stop the run; finished episodes stay',
        confirmStop,
      ),
  ];
  const lines = [...describeRun(), '', ...log];
  return <Page title={`Run ${plan?.name ?? ''}`} lines={lines} keys={keys} />;
}

interface LiveJudgingProps {
  name: string;
  judge: string;
  /** Takes over when the judge is done, has failed or is stopped, with what went wrong. */
  onEnd: (problems: Line[]) => void;
}

export function LiveJudging({ name, judge, onEnd }: LiveJudgingProps) {
  const dataset = useDataset();
  const [invitation, setInvitation] = useState<Line[]>([]);
  const { log, onNotice } = useLog();
  function start(job: Job) {
    const describeProgress = createJudgeProgressFormatter();
    return startAfterPrevious(() =>
      judgeRun(openRun(dataset, name), {
        ...{ ...job, dataset, judge, onNotice },
        onEpisode: (progress) => job.onStep(describeProgress(progress)),
        onDesk({ command }) {
          job.onStep('waiting for a judge');
          setInvitation(saveInvitation(dataset, judge, renderJudgeInvitation(judge, command)));
        },
      }),
    );
  }
  const { value: summary, status, hasFailed } = useTask('judging', start, []);
  useEffect(() => {
    if (summary ?? hasFailed) onEnd(summary ? renderUnjudged(summary) : status);
  }, [summary, hasFailed]);
  const stop = bind('esc q', 'stop and read', 'stop judging; verdicts stay', () => onEnd([]));
  return (
    <Page
      title={`Judging ${name} by ${judge}`}
      lines={[...status, '', ...invitation, '', ...log]}
      keys={stop}
    />
  );
}
