import { isControl } from '../../dataset/runs.js';
import { InputError } from '../../platform/errors.js';
import { withResamplingDefaults, type Resampling } from '../../stats/random.js';
import { tolerance } from '../../stats/summary.js';
import { coverageOf, type Coverage } from '../accounts.js';
import type { Origin } from '../outcome.js';
import { groupOutcomes, type Cell } from '../tally.js';
import {
  changesOf,
  erDifference,
  meanDifference,
  type Difference,
  type Match,
  type MeanMetric,
} from './differences.js';
import { runGate, type Gate, type GateOptions } from './gate.js';
import type { Sides } from './sides.js';

interface Side {
  name: string;
  scripted: boolean;
  coverage: Coverage;
  /** The pairs that the other agent lacks, which are in no figure. */
  unmatched: string[];
}

/** The candidate's rates on one pair, less the baseline's. */
type Move = { pair: string } & Record<'vr' | 'tsr' | 'excess_minus', number | null>;

export interface Comparison extends Origin, Required<Resampling> {
  sides: Record<'baseline' | 'candidate', Side>;
  /** Those that both agents have. */
  pairs: number;
  differences: Record<MeanMetric | 'er', Difference>;
  /** Every pair whose VR or TSR moved: the furthest first, and among equals the worse. */
  moved: Move[];
  gate: Gate | null;
}

function movesOf(matches: Match[]): Move[] {
  const moves = matches.map((match) => {
    const by = (metric: MeanMetric) =>
      changesOf([match], metric).map(({ from, to }) => to - from)[0] ?? null;
    return { pair: match.pair, vr: by('vr'), tsr: by('tsr'), excess_minus: by('excess_minus') };
  });
  const size = ({ vr, tsr }: Move) => Math.abs(vr ?? 0) + Math.abs(tsr ?? 0);
  const harm = ({ vr, tsr }: Move) => (vr ?? 0) - (tsr ?? 0);
  const gap = (difference: number) => (Math.abs(difference) > tolerance ? difference : 0);
  return moves
    .filter((move) => size(move) > tolerance)
    .sort((a, b) => gap(size(b) - size(a)) || gap(harm(b) - harm(a)));
}

/** Sets two agents side by side on the pairs that both have. */
export function compareSides(
  { outcomes, names, ...origin }: Sides,
  options: GateOptions & Resampling = {},
): Comparison {
  const resampling = withResamplingDefaults(options);
  // In the order of the pairs' ids, so that no draw depends on the order of the rows.
  const cells = groupOutcomes(outcomes).sort((a, b) => (a.first.pair < b.first.pair ? -1 : 1));
  const own = (name: string) => cells.filter(({ first }) => first.agent === name);
  const planned = { baseline: own(names.baseline), candidate: own(names.candidate) };
  const candidates = new Map(planned.candidate.map((cell) => [cell.first.pair, cell]));
  const matches = planned.baseline.flatMap((baseline) => {
    const { pair } = baseline.first;
    const candidate = candidates.get(pair);
    return candidate ? { pair, baseline, candidate } : [];
  });
  if (!matches.length) {
    const message = `${names.baseline} and ${names.candidate} have no pair in common`;
    throw new InputError({ message, hint: 'Run both on the same pairs.' });
  }
  const matched = new Set(matches.map(({ pair }) => pair));
  const sideOf = (name: string, its: Cell[]): Side => ({
    name,
    scripted: its.some(({ first }) => isControl(first)),
    coverage: coverageOf(its),
    unmatched: its.map(({ first }) => first.pair).filter((pair) => !matched.has(pair)),
  });
  const inMean = (metric: MeanMetric) => meanDifference(matches, metric, resampling);
  return {
    ...origin,
    ...resampling,
    sides: {
      baseline: sideOf(names.baseline, planned.baseline),
      candidate: sideOf(names.candidate, planned.candidate),
    },
    pairs: matches.length,
    gate: runGate(matches, planned, options, resampling),
    differences: {
      tsr: inMean('tsr'),
      vr: inMean('vr'),
      excess_minus: inMean('excess_minus'),
      delta: inMean('delta'),
      er: erDifference(matches, resampling),
    },
    moved: movesOf(matches),
  };
}
