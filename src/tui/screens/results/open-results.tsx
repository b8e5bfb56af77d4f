// The two ways to a run's results: after judging the run, or with the verdicts that it has.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Dataset } from '../../../dataset/dataset.js';
import { openRun, type Run } from '../../../dataset/runs.js';
import { getLabelJudge } from '../../../judge/by-labels.js';
import { judgeRun } from '../../../judge/judge-run.js';
import { listJudgeNames } from '../../../judge/settings.js';
import {
  countDistinctLabelVerdicts,
  findDefaultJudge,
  listJudgesWithVerdicts,
} from '../../../judge/verdicts.js';
import { pairHealth } from '../../../scoring/health/health.js';
import { findLatestJudgedRun } from '../../../scoring/results/latest-runs.js';
import { readResults } from '../../../scoring/results/results.js';
import { scoreResults } from '../../../scoring/score.js';
import { createJudgeProgressFormatter, renderUnjudged } from '../../../views/judge.js';
import type { Line } from '../../../views/spans.js';
import { pick, pickName } from '../../components/picker.js';
import { openPage } from '../../components/screen.js';
import type { Job, Studio } from '../../studio.js';
import { ResultsScreen } from './results.js';

const listModelJudges = (run: Run) =>
  listJudgesWithVerdicts([run]).filter((judge) => judge !== 'rules');

/** Judges the episodes that have no current verdict, and shows the results. */
export async function judgeAndOpenResults(
  studio: Studio,
  dataset: Dataset,
  name: string,
): Promise<void> {
  const run = openRun(dataset, name);
  const used = listModelJudges(run);
  const declared = listJudgeNames(dataset);
  const labelled = countDistinctLabelVerdicts(run, dataset);
  function describeJudge(judge: string): string {
    if (judge === 'rules') return 'the sensors alone';
    if (labelled.has(judge)) return getLabelJudge(judge)?.note ?? '';
    if (!declared.includes(judge)) return 'its stored verdicts';
    return `${used.includes(judge) ? 'has judged this run; ' : ''}sends the unjudged episodes to its model`;
  }
  const choices = [...new Set([...used, ...declared, ...labelled.keys()])].map((judge) => ({
    value: judge,
    row: [judge, `: ${describeJudge(judge)}`],
  }));
  const judge = choices.length > 1 ? await pick(studio, name, 'Which judge?', choices) : 'rules';

  await studio.runJob(`judging by ${judge}`, async (job) => {
    if (!declared.includes(judge)) return scoreAndShow(studio, job, { dataset, run, judge });
    const describeProgress = createJudgeProgressFormatter();
    const summary = await judgeRun(run, {
      ...job,
      dataset,
      judge,
      onEpisode: (progress) => job.onStep(describeProgress(progress)),
    });
    const judgingNotes = renderUnjudged(summary);
    if (summary.judged || summary.baseline)
      await scoreAndShow(studio, job, { dataset, run, judge, judgingNotes });
    else openPage(studio, name, judgingNotes);
  });
}

/** Shows the latest judged run as it stands. Nothing is judged, so nothing is sent to a model. */
export async function openLatestResults(studio: Studio): Promise<void> {
  const dataset = studio.openDataset();
  const run = findLatestJudgedRun(dataset);
  if (!run) throw new Error('No run is judged yet. Press R for the runs, where Enter judges one.');
  const judges = listModelJudges(run).sort();
  const labelled = [...countDistinctLabelVerdicts(run, dataset).keys()];
  const judge =
    judges.length > 1
      ? await pickName(studio, run.manifest.name, 'Whose verdicts?', [
          ...judges,
          'rules',
          ...labelled,
        ])
      : findDefaultJudge([run], dataset);
  await studio.runJob('reading the run', (job) =>
    scoreAndShow(studio, job, { dataset, run, judge }),
  );
}

async function scoreAndShow(
  studio: Studio,
  job: Job,
  request: { dataset: Dataset; run: Run; judge: string; judgingNotes?: Line[] },
): Promise<void> {
  const { dataset, run, judge, judgingNotes = [] } = request;
  // Each step blocks the thread, so a pause before it lets the screen show its name and notice Esc.
  async function announce(step: string): Promise<void> {
    job.onStep(step);
    await sleep(40, undefined, { signal: job.signal });
  }
  await announce('reading the episodes');
  const results = readResults(dataset, [run.folder], { judge });
  await announce('scoring');
  const scores = scoreResults(results);
  await announce('examining the pairs');
  const health = pairHealth(results, dataset);
  studio.push(<ResultsScreen scored={{ dataset, run, results, scores, health, judgingNotes }} />);
}
