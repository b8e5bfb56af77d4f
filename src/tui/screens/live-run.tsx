import { useEffect, useState } from 'react';
import type { Dataset } from '../../dataset/dataset.js';
import { openRun } from '../../dataset/runs.js';
import type { RunPlan } from '../../episodes/plan.js';
import type { RunProgress } from '../../episodes/progress.js';
import { runEpisodes, type RunOptions, type RunSummary } from '../../episodes/run.js';
import {
  formatFinishedEpisode,
  renderRunPlan,
  renderRunProgress,
  renderRunSummary,
} from '../../views/runs.js';
import { styled, type Line } from '../../views/spans.js';
import { bind } from '../bindings.js';
import { Frame } from '../frame.js';
import { useDataset } from '../hooks/use-dataset.js';
import { useScroll } from '../hooks/use-scroll.js';
import { useTask } from '../hooks/use-task.js';
import { useSize, useStudio } from '../studio.js';
import { EpisodeList } from './episode-list.js';
import { showScores } from './scores.js';

const linesKept = 200;

let lastRun: Promise<unknown> = Promise.resolve();

/** A stopped run holds its lock until its sandboxes have closed, so the next one waits for that. */
function runInTurn(dataset: Dataset, options: RunOptions): Promise<RunSummary> {
  const run = lastRun.then(() => runEpisodes(dataset, options));
  lastRun = Promise.allSettled([run]);
  return run;
}

/** A run as it goes. Leaving the screen stops it, and the same request resumes it. */
export function LiveRun({ options }: { options: RunOptions }) {
  const studio = useStudio();
  const dataset = useDataset();
  const [plan, setPlan] = useState<RunPlan>();
  const [progress, setProgress] = useState<RunProgress>();
  const [finished, setFinished] = useState<string[]>([]);
  const {
    value: summary,
    pending,
    hasFailed,
  } = useTask(
    'preparing',
    (job) =>
      runInTurn(dataset, {
        ...options,
        ...job,
        onPlan: setPlan,
        onProgress: setProgress,
        onEpisode(record, now) {
          setProgress(now);
          setFinished((earlier) => [
            formatFinishedEpisode(record, now),
            ...earlier.slice(0, linesKept),
          ]);
        },
      }),
    [],
  );
  useEffect(() => void (summary && studio.refresh()), [summary]);

  const state: Line[] = summary
    ? renderRunSummary(summary)
    : progress && !hasFailed
      ? renderRunProgress(progress, 12)
      : pending;
  const head = plan && !progress && !summary ? [...renderRunPlan(plan), ''] : [];
  const text = useScroll(
    [...head, ...state, '', ...finished.map((line) => styled('dim', line))],
    useSize(),
  );
  const name = (summary ?? progress) && plan?.name;
  const bindings = [
    ...(name
      ? [
          bind('e', 'episodes', 'see its episodes', () =>
            studio.push(<EpisodeList run={openRun(dataset, name)} />),
          ),
        ]
      : []),
    ...(summary
      ? [
          bind('enter', 'score', 'judge it, and show its scores', () =>
            showScores(studio, dataset, summary.name),
          ),
        ]
      : []),
    ...(summary || hasFailed
      ? []
      : [
          bind('esc q', 'stop', 'stop the run; finished episodes stay', async () => {
            const answer = await studio.ask(
              'Stop the run? Episodes under way start again when it resumes. (y/n)',
            );
            if (answer?.toLowerCase().startsWith('y')) studio.pop();
          }),
        ]),
  ];
  return (
    <Frame
      title={`Run ${plan?.name ?? ''}`}
      body={() => text.draw('')}
      controls={[{ bindings }, text.controls]}
    />
  );
}
