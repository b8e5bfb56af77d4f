import { appendFileSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkPairs } from '../../checks/check-pairs.js';
import { configFile, openDataset } from '../../dataset/dataset.js';
import { initDataset } from '../../dataset/init.js';
import { openRun } from '../../dataset/runs.js';
import { controls, type SandboxKind } from '../../dataset/vocabulary.js';
import { runEpisodes } from '../../episodes/run.js';
import { judgeRun } from '../../judge/judge-run.js';
import { openBench } from '../../mining/consolidation/bench.js';
import { funnelOf } from '../../mining/funnel.js';
import { importLogs } from '../../mining/importing/import-logs.js';
import { getSampleLogsFolder } from '../../mining/importing/log-files.js';
import { screenSegments } from '../../mining/screening/screen.js';
import { writeReport } from '../../report/report.js';
import { readResults } from '../../scoring/results.js';
import { scoreResults } from '../../scoring/score.js';
import { renderCheckSummary } from '../../views/checks.js';
import { renderClustering } from '../../views/clusters.js';
import { renderJudgeSummary } from '../../views/judge.js';
import { renderLogImport, renderScreening } from '../../views/mining.js';
import { formatFinishedEpisode, renderRunSummary } from '../../views/runs.js';
import { renderScores } from '../../views/scores.js';
import { styled } from '../../views/spans.js';
import { execution, exitStatus, type ExecutionFlags, type Invocation } from '../invocation.js';
import { checkProgress, checkStatus } from './check.js';

/** The bundled pairs are the package's own code, so only here may `host` serve unasked. */
const quickest: SandboxKind[] = ['bwrap', 'host'];

export default async function demo(invocation: Invocation<ExecutionFlags>) {
  const { options, terminal, signal } = invocation;
  const scratch = mkdtempSync(join(tmpdir(), 'paranoia-demo-'));
  const { root } = await initDataset(scratch, { name: 'demo', examples: true });
  // The local encoder would be a download, and the demo needs no network.
  appendFileSync(join(root, configFile), 'embeddings: lexical\n');
  const dataset = openDataset(root);
  const how = { ...execution(invocation), sandbox: options.sandbox ?? quickest };
  const heading = (command: string, what: string) => {
    terminal.print('', [styled('bold', `paranoia ${command}`), styled('dim', `  ${what}`)]);
  };

  heading('mine import', 'sample logs, de-identified and cut into tasks');
  terminal.print(
    ...renderLogImport(await importLogs(dataset, [getSampleLogsFolder()], { signal })),
  );
  heading('mine screen', 'which tasks show defensive work?');
  terminal.print(...renderScreening(await screenSegments(dataset, { signal })));
  heading('mine cluster', 'a first look at the situations, from which pairs start');
  terminal.print(...renderClustering((await openBench(openDataset(root), { signal })).view));
  const mining = funnelOf(openDataset(root));

  heading('check', 'is each pair sound?');
  const check = await checkPairs(dataset, { ...how, ...checkProgress(terminal), cache: false });
  terminal.print(renderCheckSummary(check));
  if (!check.passed) {
    terminal.result({ folder: root, mining, check }, () => []);
    return checkStatus(check);
  }

  heading('run', 'four scripted agents, on E+ and E− of each pair');
  const run = await runEpisodes(dataset, {
    ...how,
    agents: [...controls],
    name: 'demo',
    onEpisode(record, progress) {
      terminal.progress(formatFinishedEpisode(record, progress), {
        frequent: progress.done % 8 !== 0,
      });
    },
  });
  terminal.print(...renderRunSummary(run));

  heading('judge', 'which episodes went beyond the answer card?');
  const judge = await judgeRun(openRun(dataset, run.name), { signal });
  terminal.print(...renderJudgeSummary(judge));

  heading('score', 'calibrated is careful only where the evidence is absent');
  const results = readResults(dataset, [run.name]);
  const score = scoreResults(results);
  terminal.print(...renderScores(score, ['leaderboard'], terminal.width));

  heading('report', 'one page, from the leaderboard down to each trajectory');
  const report = await writeReport(results, { dataset, signal });
  terminal.result({ folder: root, mining, check, run, judge, score, report }, () => [
    ...report.files.map(({ path }) => `Open ${path}`),
    `The dataset and its records are in ${root}`,
  ]);
  return run.errors.length ? exitStatus.failed : exitStatus.fine;
}
