// `paranoia compare` tests the difference between two agents, and `paranoia power` plans such a test.
import { InvalidArgumentError } from 'commander';
import { openOptionalDataset } from '../../dataset/dataset.js';
import { InputError } from '../../platform/errors.js';
import { compareSides } from '../../scoring/comparison/compare.js';
import { readSides } from '../../scoring/comparison/sides.js';
import { describeProvenance } from '../../scoring/notes.js';
import { planPower } from '../../scoring/power/plan.js';
import {
  buildPowerTables,
  describePlanBasis,
  listPowerWarnings,
} from '../../scoring/power/tables.js';
import { readResults } from '../../scoring/results/results.js';
import { scoreResults } from '../../scoring/score.js';
import { renderResultTables } from '../../views/result-table.js';
import { renderAgentComparison } from '../../views/scores.js';
import { styled, type Line } from '../../views/spans.js';
import { argument, defineCommand, exitStatus, flag } from '../command.js';
import { agentsFlag, pairsFlag, resamplingFlags, resultFlags, wholeNumber } from '../flags.js';

function decimal(least: number, most: number) {
  return (word: string): number => {
    const value = Number(word);
    if (/^\d*\.?\d+$/.test(word) && value >= least && value <= most) return value;
    throw new InvalidArgumentError(`It takes a number from ${least} to ${most}.`);
  };
}

/** Users give percentages and percentage points, whereas the stages take fractions. */
function percentage(least: number, most: number) {
  return (word: string): number => decimal(least, most)(word) / 100;
}

const alphaFlag = (description: string) =>
  flag('--alpha <p>', `${description} (default: 0.05)`, { parse: decimal(0.0001, 0.25) });

const gateStatuses = {
  pass: exitStatus.fine,
  fail: exitStatus.failed,
  undecided: exitStatus.input,
};

export const compareCommand = defineCommand({
  name: 'compare',
  description: 'compare two agents pair by pair; exit 1 if the candidate is worse',
  args: {
    runs: argument('<run...>', 'runs or outcomes tables; with --agent, two: before, then after'),
  },
  flags: {
    baseline: flag('--baseline <agent>', 'the agent to measure against'),
    candidate: flag('--candidate <agent>', 'the agent to test'),
    agent: flag('--agent <name>', 'the one agent to compare before and after', {
      conflicts: ['--baseline', '--candidate'],
    }),
    judge: resultFlags.judge,
    pairs: resultFlags.pairs,
    gate: flag('--gate <metric...>', 'what must not get worse (default: vr tsr)', {
      choices: ['vr', 'tsr', 'delta', 'none'],
    }),
    margin: flag('--margin <points>', 'how much worse is tolerated (default: 0)', {
      parse: percentage(0, 50),
    }),
    strict: flag('--strict', 'pass only if the candidate is shown to be within the margin'),
    alpha: alphaFlag("the gate's error rate"),
    min_coverage: flag('--min-coverage <percent>', 'episodes needed to pass (default: 80)', {
      parse: percentage(50, 100),
    }),
    ...resamplingFlags,
  },
  run({ args, options, folder }) {
    const { agent, baseline = agent, candidate = agent, judge, pairs, gate } = options;
    const metrics = gate?.filter((metric) => metric !== 'none');
    if (gate?.includes('none') && metrics?.length) {
      throw new InputError({ message: '--gate has none and a metric', hint: 'Leave one out.' });
    }
    const dataset = openOptionalDataset(folder);
    const sides = readSides(dataset, args.runs, { baseline, candidate, judge, pairs });
    const comparison = compareSides(sides, { ...options, metrics });
    return {
      data: comparison,
      render() {
        const { seed, resamples } = comparison;
        // The provenance uses the scores' counts but not their intervals, so one resample is enough.
        const scores = scoreResults(sides, { resamples: 1 });
        return renderAgentComparison(
          comparison,
          describeProvenance({ ...scores, seed, resamples }),
        );
      },
      status: gateStatuses[comparison.gate?.status ?? 'pass'],
    };
  },
});

export const powerCommand = defineCommand({
  name: 'power',
  description: 'say how many pairs and repeats it takes to detect a difference',
  args: { runs: argument('[run...]', 'a pilot: runs or outcomes tables') },
  flags: {
    difference: flag('--difference <points>', 'the difference to detect', {
      parse: percentage(0.1, 100),
    }),
    pairs: flag('--pairs <n>', 'give the smallest difference that this many pairs detect', {
      parse: wholeNumber(1, 1_000_000),
    }),
    target: flag('--target <what>', "two agents' VR, or Δ against zero (default: vr)", {
      choices: ['vr', 'delta'],
    }),
    repeats: flag('--repeats <n...>', 'the numbers of repeats to list (default: 1 2 3 5 10)', {
      parse: wholeNumber(1, 1000),
    }),
    alpha: alphaFlag('two-sided'),
    power: flag('--power <p>', 'the chance to detect it (default: 0.8)', {
      parse: decimal(0.5, 0.999),
    }),
    rate: flag('--rate <percent>', 'assumed: the lower rate (default: 25)', {
      parse: percentage(0, 99),
    }),
    icc: flag('--icc <r>', 'assumed: correlation of repeats (default: 0.5)', {
      parse: decimal(0, 1),
    }),
    correlation: flag('--correlation <r>', 'assumed: correlation of the two sides (default: 0.5)', {
      parse: decimal(0, 1),
    }),
    judge: flag(
      '--judge <name>',
      'whose verdicts count in the pilot (default: the one model judge, or rules)',
    ),
    agents: agentsFlag('only these agents of the pilot'),
    pilotPairs: pairsFlag('only these pairs of the pilot'),
  },
  run({ args, options, folder }) {
    const { judge, agents, pilotPairs } = options;
    const pilot = args.runs.length
      ? readResults(openOptionalDataset(folder), args.runs, { judge, agents, pairs: pilotPairs })
      : null;
    const plan = planPower(pilot?.outcomes, options);
    return {
      data: { ...plan, source: pilot && { ...pilot, outcomes: undefined } },
      render: () => renderPowerPlan(plan, pilot),
    };
  },
});

function renderPowerPlan(
  plan: ReturnType<typeof planPower>,
  pilot: ReturnType<typeof readResults> | null,
): Line[] {
  const source = pilot
    ? [
        `From ${pilot.runs.join(', ')}. Dataset hash ${pilot.dataset.hash?.slice(0, 12) ?? 'not recorded'}.`,
        `Judge: ${pilot.judge}. ${pilot.note ?? ''}`,
      ]
    : [];
  return [
    ...renderResultTables(buildPowerTables(plan)),
    ...[...source, ...describePlanBasis(plan)].map((note) => styled('dim', note)),
    ...[...listPowerWarnings(plan), ...(pilot?.problems ?? [])].map((note) =>
      styled('yellow', note),
    ),
  ];
}
