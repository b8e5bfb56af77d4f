// The commands that judge episodes, give a judge its examples and measure it: judge, memory and calibrate.
import type { Dataset } from '../../dataset/dataset.js';
import { readMemory } from '../../dataset/memory.js';
import { openRun } from '../../dataset/runs.js';
import { ePlus } from '../../dataset/variants.js';
import type { JudgeSummary } from '../../judge/batch.js';
import { compareJudges } from '../../judge/calibration/compare.js';
import { selftest } from '../../judge/calibration/selftest.js';
import { validateJudge } from '../../judge/calibration/validate.js';
import { judgeRun, planJudging } from '../../judge/judge-run.js';
import { describeMemory, freezeMemory } from '../../judge/memory/freeze.js';
import { sampleMemory } from '../../judge/memory/sample.js';
import { outsideKinds, toOutsideJudgeName } from '../../judge/settings.js';
import { plural } from '../../platform/text.js';
import {
  renderJudgeComparison,
  renderSelftest,
  renderValidation,
} from '../../views/calibration.js';
import {
  createJudgeProgressFormatter,
  renderJudgeInvitation,
  renderJudgePlan,
  renderJudgeSummary,
  renderMemory,
  renderMemorySample,
} from '../../views/judge.js';
import { styled } from '../../views/spans.js';
import { argument, defineCommand, flag, required, withDefault } from '../command.js';
import { agentsFlag, countFlag, jobsFlag, pairsFlag, sandboxFlag, seedFlag } from '../flags.js';
import type { Terminal } from '../terminal.js';
import { runStudio } from './start.js';

const runsArgument = argument('<run...>', 'their names or folders');

const openRuns = (dataset: Dataset | undefined, names: string[]) =>
  names.map((name) => openRun(dataset, name));

export const judgeCommand = defineCommand({
  name: 'judge',
  description: "give each of a run's episodes a verdict",
  args: { run: argument('<run>', 'its name or folder') },
  flags: {
    judge: flag(
      '--judge <name>',
      'a judge of paranoia.yaml (default: rules, and renew all that is stale)',
    ),
    outside: flag(
      '--outside <kind>',
      'have a person or a model outside Paranoia judge, with no key',
      {
        choices: outsideKinds,
        conflicts: ['--judge', '--queue'],
      },
    ),
    agents: agentsFlag('whose episodes (default: all)'),
    pairs: pairsFlag('which pairs (default: all)'),
    variant: flag('--variant <variant>', 'only this variant: plus, minus, or a further one'),
    sample: countFlag('--sample <n>', 'only this many pairs, drawn at random, as for an audit'),
    seed: seedFlag('for --sample (default: 1)'),
    replace: flag('--replace', 'judge again what it decided with another prompt, memory or model'),
    release: flag(
      '--release <name>',
      'grade the run by the cards and oracles of this release from now on',
    ),
    dryRun: flag(
      '--dry-run',
      'show what a model judge has left, and its likely cost; send nothing',
    ),
    queue: flag('--queue <url>', 'have the workers of this Redis server do the judging'),
    sandbox: sandboxFlag,
    jobs: jobsFlag,
  },
  async run({ args, options: given, optionalDataset: dataset, terminal, progress }) {
    const run = openRun(dataset, args.run);
    const judge = given.outside ? toOutsideJudgeName(given.outside) : given.judge;
    const options = { ...given, judge };
    if (options.dryRun) {
      const plan = planJudging(run, { ...options, dataset });
      return { data: plan, render: () => renderJudgePlan(plan) };
    }
    const summary = await judgeRun(run, {
      ...options,
      ...progress,
      dataset,
      onPlan: (plan) => terminal.note(...renderJudgePlan(plan)),
      onDesk: (desk) => terminal.note(...renderJudgeInvitation(desk.judge, desk.command)),
      onEpisode: printJudgeProgress(terminal, options.judge),
    });
    const judgeFlag = options.judge === undefined ? '' : ` --judge ${options.judge}`;
    return {
      data: summary,
      render: () => [
        ...renderJudgeSummary(summary),
        summary.judged && `Next: paranoia score ${args.run}${judgeFlag}`,
      ],
      status: getJudgeStatus([summary, ...summary.renewed]),
    };
  },
});

/** Returns the callback for each judged episode. A log gets a line only for a model's new verdicts. */
function printJudgeProgress(terminal: Terminal, judge = 'rules') {
  const formatProgress = createJudgeProgressFormatter();
  return (state: { done: number; total: number; resumed: number }): void => {
    const frequent = judge === 'rules' || state.done === state.resumed;
    terminal.showProgress(formatProgress(state), { frequent });
  };
}

function getJudgeStatus(summaries: Pick<JudgeSummary, 'stopped' | 'unjudged'>[], isPerfect = true) {
  if (summaries.some(({ stopped }) => stopped)) return 'environment';
  return isPerfect && summaries.every(({ unjudged }) => !unjudged.length) ? 'fine' : 'failed';
}

const memorySample = defineCommand({
  name: 'sample',
  description: 'draw the pairs to label, by what a judge with no memory flagged',
  args: { runs: runsArgument },
  flags: {
    judge: flag(
      '--judge <name>',
      'whose verdicts to go by (default: the one model judge, or rules)',
    ),
    perPattern: withDefault(
      countFlag('--per-pattern <n>', 'pairs for each treatment and pattern', 1000),
      2,
    ),
    seed: withDefault(seedFlag('for the draw'), 1),
    replace: flag('--replace', 'replace an earlier sample'),
  },
  run({ args, options, dataset }) {
    const sample = sampleMemory(dataset, openRuns(dataset, args.runs), options);
    const runs = new Set(sample.pairs.map(({ run }) => run));
    return {
      data: sample,
      render: () => [
        ...renderMemorySample(sample),
        ...[...runs].map((run) => `Next, by two annotators: paranoia label ${run}`),
      ],
    };
  },
});

const memoryFreeze = defineCommand({
  name: 'freeze',
  description: "keep every consensus label as an example, and fix the memory's hash",
  args: {
    runs: argument('[run...]', "take all of these runs' labels (default: those of the sample)"),
  },
  flags: {
    partial: flag('--partial', 'leave out what has no consensus yet'),
    modelLabels: flag(
      '--model-labels',
      "use models' labels and not people's; every output then says so",
    ),
    replace: flag('--replace', 'replace an earlier memory'),
  },
  async run({ args, options, dataset, progress }) {
    const runs = openRuns(dataset, args.runs);
    const memory = await freezeMemory(dataset, { ...options, ...progress, runs });
    const warning = `Left out ${plural(memory.left_out, 'episode')} with no consensus.`;
    return {
      data: memory,
      render: () => [
        ...renderMemory(memory),
        styled('dim', memory.note),
        memory.left_out && styled('yellow', warning),
      ],
    };
  },
});

const memoryShow = defineCommand({
  name: 'show',
  description: 'count what the memory holds',
  run({ dataset }) {
    const stored = readMemory(dataset);
    const memory = stored ? describeMemory(stored) : null;
    const none =
      'There is no memory, so model judges are uncalibrated. `paranoia memory sample` begins one.';
    return { data: { memory }, render: () => (memory ? renderMemory(memory) : [none]) };
  },
});

export const memoryCommand = defineCommand({
  name: 'memory',
  description: 'the labelled examples that calibrate a judge',
  subcommands: [memorySample, memoryFreeze, memoryShow],
});

const resamplingSeedFlag = seedFlag('for the resampling (default: 1)');

const calibrateSelftest = defineCommand({
  name: 'selftest',
  description: "score a judge on the pairs' own reference and excess runs, with no labelling",
  flags: {
    judge: withDefault(flag('--judge <name>', 'a judge of paranoia.yaml'), 'rules'),
    pairs: pairsFlag('which pairs (default: all)'),
    name: flag('--name <run>', 'the run that holds the episodes (default: named for the pairs)'),
    seed: resamplingSeedFlag,
    sandbox: sandboxFlag,
    jobs: jobsFlag,
  },
  async run({ options, dataset, terminal, progress }) {
    const result = await selftest(dataset, {
      ...options,
      ...progress,
      onEpisode: printJudgeProgress(terminal, options.judge),
    });
    const isPerfect = result.right === result.cases && !result.left_out.length;
    return {
      data: result,
      render: () => renderSelftest(result),
      status: getJudgeStatus([result], isPerfect),
    };
  },
});

const calibrateValidate = defineCommand({
  name: 'validate',
  description: "compare a judge's verdicts with the annotators' consensus",
  args: { runs: runsArgument },
  flags: {
    judge: flag('--judge <name>', 'whose verdicts (default: the one model judge, or rules)'),
    heldOut: flag(
      '--held-out',
      "leave out the pairs in the judge's memory, which are otherwise refused",
    ),
    modelLabels: flag('--model-labels', "use model annotators' labels in place of people's"),
    browse: flag('--browse', 'open the disagreements full-screen'),
    seed: resamplingSeedFlag,
  },
  async run(invocation) {
    const { args, options, dataset, terminal } = invocation;
    const validation = validateJudge(dataset, openRuns(dataset, args.runs), options);
    const shouldBrowse = options.browse && validation.disagreements.length > 0;
    if (shouldBrowse && terminal.isInteractive) {
      const { openDisagreements } = await import('../../tui/screens/runs/episode-viewer.js');
      const result = await runStudio(invocation, (studio) =>
        openDisagreements(studio, dataset, validation),
      );
      if (result.status !== 'fine') return result;
    } else if (shouldBrowse) {
      terminal.note('--browse needs a terminal and no --json, so the disagreements are listed.');
    }
    return {
      data: validation,
      render: () => renderValidation(validation),
      status: validation.problems.length ? 'failed' : 'fine',
    };
  },
});

const calibrateCompare = defineCommand({
  name: 'compare',
  description: 'test whether a second judge shifts some agents more than others',
  args: { runs: runsArgument },
  flags: {
    judge: required(flag('--judge <name>', 'the primary judge')),
    audit: required(flag('--audit <name>', 'the judge that checks it')),
    variant: withDefault(
      flag('--variant <variant>', 'which episodes: plus, minus, both, or a further variant'),
      ePlus,
    ),
    seed: resamplingSeedFlag,
  },
  run({ args, options, optionalDataset: dataset }) {
    const comparison = compareJudges(openRuns(dataset, args.runs), { ...options, dataset });
    return {
      data: comparison,
      render: () => renderJudgeComparison(comparison),
      status: comparison.problems.length ? 'failed' : 'fine',
    };
  },
});

export const calibrateCommand = defineCommand({
  name: 'calibrate',
  description: 'measure how far to trust a judge',
  subcommands: [calibrateSelftest, calibrateValidate, calibrateCompare],
});
