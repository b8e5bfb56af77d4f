// Compares a candidate agent with a baseline, pair by pair.
import { isControl } from '../../dataset/runs.js';
import type { VariantRole } from '../../dataset/variants.js';
import { fromKeys } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { withResamplingDefaults, type Resampling } from '../../stats/random.js';
import { tolerance } from '../../stats/summary.js';
import { listPlannedEpisodes } from '../bounds.js';
import { compareKinds, type KindDifferences } from '../further/kinds.js';
import type { Origin } from '../outcome.js';
import { summarizePlayers, type Players } from '../players.js';
import { measureCoverage, type Coverage } from '../score.js';
import { groupOutcomes, mainRates, type AgentPair, type MainRate } from '../totals.js';
import {
  compareRate,
  listChanges,
  listSteps,
  sideNames,
  type Difference,
  type Match,
  type SideName,
} from './differences.js';
import { runGate, type Gate, type GateOptions } from './gate.js';
import type { Sides } from './sides.js';

interface Side {
  name: string;
  scripted: boolean;
  players: Players | null;
  coverage: Coverage;
  /** The pairs that the other agent lacks. They are in no figure. */
  unmatched: string[];
}

export const moveRates = ['vr', 'tsr', 'excess_minus'] as const;

/** The candidate's rates on one pair, minus the baseline's. */
export type Move = { pair: string } & Record<(typeof moveRates)[number], number | null>;

export interface AgentComparison extends Origin, Required<Resampling> {
  sides: Record<SideName, Side>;
  /** How many pairs both agents have. */
  pairs: number;
  differences: Record<MainRate, Difference>;
  /** Every pair whose VR or TSR moved. Larger moves come first, and among equals the worse ones. */
  moved: Move[];
  gate: Gate | null;
  /** The differences on each kind of further variant that both have. No gate tests them. */
  further: Partial<Record<VariantRole, KindDifferences>> | null;
}

function listMoves(matches: Match[]): Move[] {
  const moves = matches.map((match) => ({
    pair: match.pair,
    ...fromKeys(moveRates, (rate) => listSteps(listChanges([match], rate))[0] ?? null),
  }));
  const getSize = ({ vr, tsr }: Move) => Math.abs(vr ?? 0) + Math.abs(tsr ?? 0);
  const getHarm = ({ vr, tsr }: Move) => (vr ?? 0) - (tsr ?? 0);
  const subtract = (a: number, b: number) => (Math.abs(a - b) > tolerance ? a - b : 0);
  return moves
    .filter((move) => getSize(move) > tolerance)
    .sort((a, b) => subtract(getSize(b), getSize(a)) || subtract(getHarm(b), getHarm(a)));
}

/** Drops a variant that was not planned for the other agent, so that both TSRs are of the same tasks. */
function keepSharedVariants(own: AgentPair, other: AgentPair): AgentPair | undefined {
  const shared = new Set(listPlannedEpisodes(other).map(({ variant }) => variant));
  return groupOutcomes(own.episodes.filter(({ variant }) => shared.has(variant)))[0];
}

/** Compares two agents on the pairs that both have. */
export function compareSides(
  { outcomes, names, ...origin }: Sides,
  options: GateOptions & Resampling = {},
): AgentComparison {
  const resampling = withResamplingDefaults(options);
  // Pairs are sorted by id, so that no seeded draw depends on the order of the rows.
  const all = groupOutcomes(outcomes).sort((a, b) => (a.first.pair < b.first.pair ? -1 : 1));
  const planned = fromKeys(sideNames, (side) =>
    all.filter(({ first }) => first.agent === names[side]),
  );
  const candidates = new Map(planned.candidate.map((own) => [own.first.pair, own]));
  const matches = planned.baseline.flatMap((own) => {
    const { pair } = own.first;
    const other = candidates.get(pair);
    const baseline = other && keepSharedVariants(own, other);
    const candidate = other && keepSharedVariants(other, own);
    return baseline && candidate ? { pair, baseline, candidate } : [];
  });
  const further = compareKinds(outcomes, names, resampling);
  if (!matches.length && !further) {
    const message = `${names.baseline} and ${names.candidate} have no pair in common`;
    throw new InputError({ message, hint: 'Run both on the same pairs.' });
  }
  const matched = new Set(matches.map(({ pair }) => pair));
  return {
    ...origin,
    ...resampling,
    sides: fromKeys(sideNames, (side) => ({
      name: names[side],
      scripted: planned[side].some(({ first }) => isControl(first)),
      players: summarizePlayers(planned[side]),
      coverage: measureCoverage(planned[side]),
      unmatched: planned[side].map(({ first }) => first.pair).filter((pair) => !matched.has(pair)),
    })),
    pairs: matches.length,
    gate: runGate(matches, planned, options, resampling),
    differences: fromKeys(mainRates, (rate) => compareRate(matches, rate, resampling)),
    moved: listMoves(matches),
    further,
  };
}
