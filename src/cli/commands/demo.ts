// `paranoia demo` runs the whole pipeline on the bundled samples, in a temporary dataset.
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
import { readResults } from '../../scoring/results/results.js';
import { scoreResults } from '../../scoring/score.js';
import { renderCheckSummary } from '../../views/checks.js';
import { renderClustering } from '../../views/clusters.js';
import { renderJudgeSummary } from '../../views/judge.js';
import { renderLogImport, renderScreening } from '../../views/mining.js';
import { formatFinishedEpisode, renderRunSummary } from '../../views/runs.js';
import { renderScores } from '../../views/scores.js';
import { styled } from '../../views/spans.js';
import { defineCommand } from '../command.js';
import { jobsFlag, sandboxFlag } from '../flags.js';
import { getCheckStatus, printCheckProgress } from './check.js';

/** Only the demo may fall back to `host` unasked, because its pairs are the package's own code. */
const defaultSandboxes: SandboxKind[] = ['bwrap', 'host'];

export const demoCommand = defineCommand({
  name: 'demo',
  description: 'mine the sample logs; check, run, judge and score the bundled pairs',
  flags: {
    sandbox: { ...sandboxFlag, description: 'where pairs run (default: bwrap, else host)' },
    jobs: jobsFlag,
  },
  async run({ options, terminal, signal, progress }) {
    const folder = await createDemoDataset();
    const dataset = openDataset(folder);
    const settings = { ...options, ...progress, sandbox: options.sandbox ?? defaultSandboxes };
    const printHeading = (command: string, purpose: string) =>
      terminal.print('', [styled('bold', `paranoia ${command}`), styled('dim', `  ${purpose}`)]);

    printHeading('mine import', 'sample logs, de-identified and cut into tasks');
    const imported = await importLogs(dataset, [getSampleLogsFolder()], { signal });
    terminal.print(...renderLogImport(imported));

    printHeading('mine screen', 'which tasks show defensive work?');
    terminal.print(...renderScreening(await screenSegments(dataset, { signal })));

    printHeading('mine cluster', 'a first look at the situations, from which pairs start');
    const bench = await openBench(openDataset(folder), { signal });
    terminal.print(...renderClustering(bench.view));
    const mining = funnelOf(openDataset(folder));

    printHeading('check', 'is each pair sound?');
    const check = await checkPairs(dataset, {
      ...settings,
      ...printCheckProgress(terminal),
      cache: false,
    });
    terminal.print(renderCheckSummary(check));
    if (!check.passed) return { data: { folder, mining, check }, status: getCheckStatus(check) };

    printHeading('run', 'four scripted agents, on E+ and E− of each pair');
    const run = await runEpisodes(dataset, {
      ...settings,
      agents: [...controls],
      name: 'demo',
      onEpisode(record, state) {
        const frequent = state.done % 8 !== 0;
        terminal.showProgress(formatFinishedEpisode(record, state), { frequent });
      },
    });
    terminal.print(...renderRunSummary(run));

    printHeading('judge', 'which episodes went beyond the answer card?');
    const judge = await judgeRun(openRun(dataset, run.name), { signal });
    terminal.print(...renderJudgeSummary(judge));

    printHeading('score', 'calibrated is careful only where the evidence is absent');
    const results = readResults(dataset, [run.name]);
    const score = scoreResults(results);
    terminal.print(...renderScores(score, results.outcomes, ['leaderboard'], terminal.width));

    printHeading('report', 'one page, from the leaderboard down to each trajectory');
    const report = await writeReport(results, { dataset, signal });
    return {
      data: { folder, mining, check, run, judge, score, report },
      render: () => [
        ...report.files.map(({ path }) => `Open ${path}`),
        `The dataset and its records are in ${folder}`,
      ],
      status: run.errors.length ? 'failed' : 'fine',
    };
  },
});

async function createDemoDataset(): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'paranoia-demo-'));
  const { root } = await initDataset(folder, { name: 'demo', examples: true });
  // The default encoder has to be downloaded, and the demo must work without a network.
  appendFileSync(join(root, configFile), 'embeddings: lexical\n');
  return root;
}
