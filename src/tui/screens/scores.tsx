import { setTimeout as pause } from 'node:timers/promises';
import { openDataset, type Dataset } from '../../dataset/dataset.js';
import { openRun, type Run } from '../../dataset/runs.js';
import { judgeRun } from '../../judge/judge-run.js';
import { listJudgeNames } from '../../judge/settings.js';
import { chooseDefaultJudge, listJudgesWithVerdicts } from '../../judge/verdicts.js';
import { pairHealth } from '../../scoring/health/health.js';
import { latestJudged } from '../../scoring/latest.js';
import { readResults } from '../../scoring/results.js';
import { scoreResults } from '../../scoring/score.js';
import { createJudgeProgressFormatter, renderUnjudged } from '../../views/judge.js';
import type { Line } from '../../views/spans.js';
import type { Job, Studio } from '../studio.js';
import { Page } from './page.js';
import { pick } from './picker.js';
import { ResultsScreen } from './results/results.js';

/** Each step holds the thread, so a frame passes before it: to draw its name, and to hear Esc. */
async function step<T>({ onStep, signal }: Job, doing: string, task: () => T): Promise<T> {
  onStep(doing);
  await pause(40, undefined, { signal });
  return task();
}

async function scored(
  job: Job,
  dataset: Dataset,
  { run, judge }: { run: Run; judge: string },
  judging: Line[] = [],
) {
  const results = await step(job, 'reading the episodes', () =>
    readResults(dataset, [run.folder], { judge }),
  );
  const scores = await step(job, 'scoring', () => scoreResults(results));
  const health = await step(job, 'examining the pairs', () => pairHealth(results, dataset));
  return <ResultsScreen {...{ dataset, run, results, scores, health, judging }} />;
}

/** Judges what has no current verdict, and shows the results. The run's model judges are offered first. */
export async function showScores(studio: Studio, dataset: Dataset, name: string): Promise<void> {
  const given = listJudgesWithVerdicts([openRun(dataset, name)]).filter(
    (judge) => judge !== 'rules',
  );
  const declared = listJudgeNames(dataset);
  const describe = (judge: string) => {
    if (judge === 'rules') return 'the sensors alone';
    if (!declared.includes(judge)) return 'its stored verdicts';
    return `${given.includes(judge) ? 'has judged this run; ' : ''}sends the unjudged episodes to its model`;
  };
  const choices = [...new Set([...given, ...declared])].map((value) => ({
    value,
    row: `${value}: ${describe(value)}`,
  }));
  const judge = choices.length > 1 ? await pick(studio, name, 'Which judge?', choices) : 'rules';
  const screen = await studio.work(`judging by ${judge}`, async (job) => {
    const [run, lineOf] = [openRun(dataset, name), createJudgeProgressFormatter()];
    if (!declared.includes(judge)) return scored(job, dataset, { run, judge });
    const summary = await judgeRun(run, {
      ...job,
      dataset,
      judge,
      onEpisode: (progress) => job.onStep(lineOf(progress)),
    });
    const judging = renderUnjudged(summary);
    if (!summary.judged && !summary.baseline) return <Page title={name} lines={judging} />;
    return scored(job, dataset, { run, judge }, judging);
  });
  if (screen) studio.push(screen);
}

/** The latest judged run as it stands. Nothing is judged, so nothing is sent to a model. */
export async function latestResults(studio: Studio): Promise<void> {
  const dataset = openDataset(studio.root);
  const run = await studio.work('finding the latest judged run', () => {
    const latest = latestJudged(dataset);
    if (latest) return Promise.resolve(latest);
    throw new Error('No run is judged yet. Press R for the runs, where Enter judges one.');
  });
  if (!run) return;
  const models = listJudgesWithVerdicts([run]).filter((judge) => judge !== 'rules');
  const choices = models
    .sort()
    .concat('rules')
    .map((value) => ({ value, row: value }));
  const judge =
    models.length > 1
      ? await pick(studio, run.manifest.name, 'Whose verdicts?', choices)
      : chooseDefaultJudge(models);
  const screen = await studio.work('reading the run', (job) =>
    scored(job, dataset, { run, judge }),
  );
  if (screen) studio.push(screen);
}
