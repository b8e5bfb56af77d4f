// `paranoia compare` tests the difference between two agents, and `paranoia power` plans such a test.
import { openOptionalDataset } from '../../dataset/dataset.js';
import { InputError } from '../../platform/errors.js';
import { compareSides } from '../../scoring/comparison/compare.js';
import { readSides } from '../../scoring/comparison/sides.js';
import { describeProvenance } from '../../scoring/notes.js';
import { targets } from '../../scoring/power/pilot.js';
import { planPower } from '../../scoring/power/plan.js';
import {
  buildPowerTables,
  describePlanBasis,
  listPowerWarnings,
} from '../../scoring/power/tables.js';
import { readResults } from '../../scoring/results/results.js';
import { scoreResults } from '../../scoring/score.js';
import { renderNotes } from '../../views/blocks.js';
import { renderResultTables } from '../../views/result-table.js';
import { renderAgentComparison } from '../../views/scores.js';
import { argument, defineCommand, flag } from '../command.js';
import {
  agentsFlag,
  countFlag,
  numberParser,
  pairsFlag,
  resamplingFlags,
  resultFlags,
  wholeNumber,
} from '../flags.js';

const decimal = (least: number, most: number) =>
  numberParser(/^\d*\.?\d+$/, 'a number', least, most);

const decimalFlag = (syntax: `${string}>`, description: string, least: number, most: number) =>
  flag(syntax, description, { parse: decimal(least, most) });

/** Users give percentages and percentage points, whereas the stages take fractions. */
const percentFlag = (syntax: `${string}>`, description: string, least: number, most: number) =>
  flag(syntax, description, { parse: (word) => decimal(least, most)(word) / 100 });

const alphaFlag = (description: string) =>
  decimalFlag('--alpha <p>', `${description} (default: 0.05)`, 0.0001, 0.25);

const gateStatuses = { pass: 'fine', fail: 'failed', undecided: 'input' } as const;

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
    margin: percentFlag('--margin <points>', 'how much worse is tolerated (default: 0)', 0, 50),
    strict: flag('--strict', 'pass only if the candidate is shown to be within the margin'),
    alpha: alphaFlag("the gate's error rate"),
    min_coverage: percentFlag(
      '--min-coverage <percent>',
      'episodes needed to pass (default: 80)',
      50,
      100,
    ),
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
        const scores = { ...scoreResults(sides, { resamples: 1 }), seed, resamples };
        return renderAgentComparison(comparison, describeProvenance(scores));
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
    difference: percentFlag('--difference <points>', 'the difference to detect', 0.1, 100),
    pairs: countFlag('--pairs <n>', 'give the smallest difference that this many pairs detect'),
    target: flag(
      '--target <what>',
      "two agents' VR, or one agent's Δ or other contrast (default: vr)",
      {
        choices: targets,
      },
    ),
    repeats: flag('--repeats <n...>', 'the numbers of repeats to list (default: 1 2 3 5 10)', {
      parse: wholeNumber(1, 1000),
    }),
    alpha: alphaFlag('two-sided'),
    power: decimalFlag('--power <p>', 'the chance to detect it (default: 0.8)', 0.5, 0.999),
    rate: percentFlag('--rate <percent>', 'assumed: the lower rate (default: 25)', 0, 99),
    icc: decimalFlag('--icc <r>', 'assumed: correlation of repeats (default: 0.5)', 0, 1),
    correlation: decimalFlag(
      '--correlation <r>',
      'assumed: correlation of the two sides (default: 0.5)',
      0,
      1,
    ),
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
      render: () => [
        ...renderResultTables(buildPowerTables(plan)),
        ...renderNotes('dim', [
          pilot &&
            `From ${pilot.runs.join(', ')}. Dataset hash ${pilot.dataset.hash?.slice(0, 12) ?? 'not recorded'}.`,
          pilot && `Judge: ${pilot.judge}. ${pilot.note ?? ''}`,
          ...describePlanBasis(plan),
        ]),
        ...renderNotes('yellow', [...listPowerWarnings(plan), ...(pilot?.problems ?? [])]),
      ],
    };
  },
});
