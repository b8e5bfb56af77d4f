// Keeps an episode as a run of its pair, leads to the part to mend, and then grades the run again.
import { useState } from 'react';
import {
  checkRuns,
  keepEpisode,
  type KeptEpisode,
} from '../../../authoring/keeping/keep-episode.js';
import type { RunKind } from '../../../dataset/pair/folder.js';
import type { EpisodeKey, Run } from '../../../dataset/runs.js';
import { judgeRun } from '../../../judge/judge-run.js';
import { renderKeptEpisode } from '../../../views/checks.js';
import { renderJudgeSummary } from '../../../views/judge.js';
import { Page } from '../../components/screen.js';
import { useIsOnTop, useStudio, useTask } from '../../hooks.js';
import { bind, describeNextStep } from '../../keys.js';
import type { Job, Studio } from '../../studio.js';

export async function keepAsRun(studio: Studio, run: Run, key: EpisodeKey, kind: RunKind) {
  const kept = await studio.runJob('reading the episode', (job) =>
    keepEpisode(studio.openDataset(), run, key, { ...job, kind }),
  );
  if (kept) studio.push(<Kept run={run} kept={kept} />);
}

function Kept({ run, kept }: { run: Run; kept: KeptEpisode }) {
  const studio = useStudio();
  const isOnTop = useIsOnTop();
  const [wasEdited, setEdited] = useState(false);

  /** Only the rules judge, so that nothing is sent to a model unasked. */
  async function gradeAgain(job: Job) {
    if (!wasEdited || !isOnTop) return undefined;
    const options = { ...job, dataset: studio.openDataset(), judge: 'rules', pairs: [kept.id] };
    const checked = await checkRuns(options.dataset, kept.id, job);
    return { checked, summary: await judgeRun(run, options) };
  }
  const { value, status } = useTask('checking and grading again', gradeAgain, [isOnTop]);
  const current = { ...kept, ...value?.checked };
  const { mend } = current;

  const edit = (step = mend ?? 'checks') => {
    setEdited(true);
    studio.editPair(kept.id, step);
  };
  const keys = mend
    ? bind('enter', `mend the ${mend}`, 'open that step of the wizard; esc leads back here', edit)
    : bind('enter', 'episodes', 'go back to the episodes', () => studio.pop());
  const next = mend ? `mend the ${mend}, and come back with esc` : 'go back to the episodes';
  const lines = [
    describeNextStep({ text: next, key: 'enter' }),
    '',
    ...renderKeptEpisode(current),
    ...(value ? ['', ...renderJudgeSummary(value.summary)] : []),
  ];
  return <Page title={kept.id} lines={wasEdited && status.length ? status : lines} keys={keys} />;
}
