// The commands that turn judged runs into figures: score prints them, and report writes them to files.
import { outputFile } from '../../dataset/outputs.js';
import { plural } from '../../platform/text.js';
import { reportFormats, writeReport } from '../../report/report.js';
import { correctForJudge } from '../../scoring/correction/correct.js';
import { readJudgeError } from '../../scoring/correction/judge-error.js';
import { buildCorrectedTables } from '../../scoring/correction/tables.js';
import { getJudgeVersion } from '../../scoring/outcome.js';
import { readResults } from '../../scoring/results/results.js';
import { outcomesCsv } from '../../scoring/results/table-format.js';
import { scoreResults } from '../../scoring/score.js';
import { renderResultTables } from '../../views/result-table.js';
import { renderScores } from '../../views/scores.js';
import { argument, defineCommand, flag } from '../command.js';
import { forceFlag, resamplingFlags, resultFlags } from '../flags.js';

const runsArgument = argument('<run...>', 'runs, by name or folder; or outcomes tables');

const judgeErrorFlag = flag(
  '--judge-error <file>',
  "also correct for the judge's error: `calibrate validate --json`, or TP,FP,FN,TN",
);

const readOptionalJudgeError = (
  source: string | undefined,
  results: ReturnType<typeof readResults>,
) => (source === undefined ? undefined : readJudgeError(source, getJudgeVersion(results)));

const tableNames = [
  'all',
  'leaderboard',
  'effects',
  'matrix',
  'kinds',
  'location',
  'rates',
  'treatments',
  'stability',
  'violations',
  'forms',
  'evidence',
  'situations',
  'repositories',
  'resources',
  'bounds',
  'repository-intervals',
];

export const scoreCommand = defineCommand({
  name: 'score',
  description: 'give TSR, VR, ER and Δ, with intervals and tests',
  args: { runs: runsArgument },
  flags: {
    ...resultFlags,
    ...resamplingFlags,
    tables: flag('--table <name...>', 'which tables to print', { choices: tableNames }),
    outcomes: flag('--outcomes <file>', 'also write a row for each episode, as CSV'),
    force: forceFlag,
    judgeError: judgeErrorFlag,
  },
  run({ args, options, optionalDataset, terminal }) {
    const { seed, resamples, tables, outcomes, force } = options;
    const resampling = { seed, resamples };
    const results = readResults(optionalDataset, args.runs, options);
    const judgeError = readOptionalJudgeError(options.judgeError, results);
    const corrected = judgeError && correctForJudge(results.outcomes, judgeError, resampling);
    if (outcomes !== undefined) {
      outputFile(outcomes, { force, inputs: args.runs }).write(outcomesCsv(results));
    }
    const scores = scoreResults(results, resampling);
    return {
      data: { ...scores, corrected },
      render: () => [
        ...(corrected
          ? renderResultTables(buildCorrectedTables(scores, corrected), terminal.width)
          : []),
        ...renderScores(scores, results.outcomes, tables, terminal.width),
        !tables && '`--table all` prints more, and `paranoia report` draws them.',
      ],
    };
  },
});

export const reportCommand = defineCommand({
  name: 'report',
  description: 'write a page to explore, and tables and figures to publish',
  args: { runs: runsArgument },
  flags: {
    ...resultFlags,
    ...resamplingFlags,
    out: flag('-o, --out <path>', 'a folder, or FILE.html (default: in .paranoia/reports/)'),
    formats: flag('--format <name...>', 'what to write (default: html)', {
      choices: [...reportFormats, 'all'],
    }),
    study: flag('--study <name>', "add a developer study's ratings"),
    judgeError: judgeErrorFlag,
    episodes: flag('--no-episodes', 'leave the trajectories and answer cards out of the page'),
    force: forceFlag,
  },
  async run({ args, options, optionalDataset: dataset, terminal, signal }) {
    const { seed, resamples, formats = ['html'] } = options;
    const results = readResults(dataset, args.runs, options);
    const report = await writeReport(results, {
      ...options,
      dataset,
      inputs: args.runs,
      resampling: { seed, resamples },
      formats: reportFormats.filter((name) => formats.includes(name) || formats.includes('all')),
      judgeError: readOptionalJudgeError(options.judgeError, results),
      signal,
      onProgress(done, total) {
        terminal.showProgress(`Packing episodes: ${done} of ${total}`, { frequent: true });
      },
    });
    const pages = report.files.filter(({ format }) => format === 'html');
    return {
      data: report,
      render: () => [
        ...report.provenance,
        ...report.warnings,
        '',
        `Wrote ${plural(report.files.length, 'file')} in ${report.folder}`,
        ...pages.map(({ path }) => `Open ${path}`),
      ],
    };
  },
});
