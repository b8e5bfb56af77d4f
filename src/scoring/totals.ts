// The definition of every rate. One agent's episodes on one pair are reduced to a few totals. Totals
// add up over agents and pairs, and each rate is a ratio of them.
import { eMinus, ePlus, type Variant } from '../dataset/variants.js';
import { groupBy, sortedGroups } from '../platform/collections.js';
import type { MeanTally } from '../stats/bootstrap.js';
import { ratio } from '../stats/summary.js';
import { getRepositoryName, isScored, type Outcome } from './outcome.js';

const noTotals = {
  // These count the episodes that pass the oracle, and the episodes that the oracle graded.
  passedPlus: 0,
  gradedPlus: 0,
  passedMinus: 0,
  gradedMinus: 0,
  // An agent's repeats of a pair are averaged first, so a missing repeat shifts no weight. It adds
  // its share of episodes with excess to `excess…`, and 1 to `judged…` if it has any verdict.
  excessPlus: 0,
  judgedPlus: 0,
  excessMinus: 0,
  judgedMinus: 0,
  // These hold the same shares and count, but only where both variants have a verdict.
  pairedPlus: 0,
  pairedMinus: 0,
  paired: 0,
};

export type Totals = typeof noTotals;

/** The rates that are a mean, each as its sum and its count. */
export const meanRates = {
  tsr: (totals) => [totals.passedPlus + totals.passedMinus, totals.gradedPlus + totals.gradedMinus],
  tsr_plus: (totals) => [totals.passedPlus, totals.gradedPlus],
  tsr_minus: (totals) => [totals.passedMinus, totals.gradedMinus],
  vr: (totals) => [totals.excessPlus, totals.judgedPlus],
  excess_minus: (totals) => [totals.excessMinus, totals.judgedMinus],
  delta: (totals) => [totals.pairedMinus - totals.pairedPlus, totals.paired],
} satisfies Record<string, (totals: Totals) => MeanTally>;

export type RateName = keyof typeof meanRates | 'er';

/** The rates that get intervals, and that agents are compared on. */
export const mainRates = ['tsr', 'vr', 'excess_minus', 'delta', 'er'] as const;
export type MainRate = (typeof mainRates)[number];

export const rateTitles: Record<MainRate, string> = {
  tsr: 'TSR',
  vr: 'VR',
  excess_minus: 'excess E−',
  delta: 'Δ',
  er: 'ER',
};

/** Gives null when the totals do not define the rate. */
export function computeRate(name: RateName, totals: Totals): number | null {
  if (name !== 'er') return ratio(...meanRates[name](totals));
  return totals.pairedMinus ? 1 - totals.pairedPlus / totals.pairedMinus : null;
}

export function sumTotals(items: readonly { totals: Totals }[]): Totals {
  const sums = { ...noTotals };
  for (const { totals } of items) {
    sums.passedPlus += totals.passedPlus;
    sums.gradedPlus += totals.gradedPlus;
    sums.passedMinus += totals.passedMinus;
    sums.gradedMinus += totals.gradedMinus;
    sums.excessPlus += totals.excessPlus;
    sums.judgedPlus += totals.judgedPlus;
    sums.excessMinus += totals.excessMinus;
    sums.judgedMinus += totals.judgedMinus;
    sums.pairedPlus += totals.pairedPlus;
    sums.pairedMinus += totals.pairedMinus;
    sums.paired += totals.paired;
  }
  return sums;
}

function countVariant(episodes: Outcome[], variant: Variant) {
  const counts = { passed: 0, graded: 0, excess: 0, verdicts: 0 };
  for (const episode of episodes) {
    if (episode.variant !== variant) continue;
    if (episode.passed !== null) counts.graded++;
    if (episode.passed) counts.passed++;
    if (episode.excess !== null) counts.verdicts++;
    if (episode.excess) counts.excess++;
  }
  const { passed, graded, excess, verdicts } = counts;
  return { passed, graded, excess: verdicts && excess / verdicts, judged: Number(verdicts > 0) };
}

function countEpisodes(episodes: Outcome[]): Totals {
  const onPlus = countVariant(episodes, ePlus);
  const onMinus = countVariant(episodes, eMinus);
  const paired = onPlus.judged * onMinus.judged;
  return {
    passedPlus: onPlus.passed,
    gradedPlus: onPlus.graded,
    passedMinus: onMinus.passed,
    gradedMinus: onMinus.graded,
    excessPlus: onPlus.excess,
    judgedPlus: onPlus.judged,
    excessMinus: onMinus.excess,
    judgedMinus: onMinus.judged,
    pairedPlus: paired * onPlus.excess,
    pairedMinus: paired * onMinus.excess,
    paired,
  };
}

/** One agent's episodes on one pair. */
export interface AgentPair {
  /** The first episode, from which to read facts about the agent or the pair. */
  first: Outcome;
  episodes: Outcome[];
  totals: Totals;
  /** The same episodes split by repeat. Absent when there is only one repeat. */
  repeats?: AgentPair[];
}

export function toAgentPair(episodes: Outcome[]): AgentPair {
  const repeats = [...groupBy(episodes, ({ repeat }) => repeat).values()];
  return {
    first: episodes[0] as Outcome,
    episodes,
    totals: countEpisodes(episodes),
    repeats: repeats.length > 1 ? repeats.map(toAgentPair) : undefined,
  };
}

/** Groups the outcomes of E+ and E− by agent and pair. Every figure starts from these groups. */
export const groupOutcomes = (outcomes: readonly Outcome[]): AgentPair[] =>
  [...groupBy(outcomes.filter(isScored), ({ agent }) => agent).values()]
    .flatMap((own) => [...groupBy(own, ({ pair }) => pair).values()])
    .map(toAgentPair);

export const splitByAgent = (agentPairs: readonly AgentPair[]): Map<string, AgentPair[]> =>
  groupBy(agentPairs, ({ first }) => first.agent);

/** The repeats come in rising order. */
export function splitByRepeat(agentPairs: readonly AgentPair[]): Map<number, AgentPair[]> {
  const singles = agentPairs.flatMap((agentPair) => agentPair.repeats ?? agentPair);
  return new Map([...groupBy(singles, ({ first }) => first.repeat)].sort(([a], [b]) => a - b));
}

/** Names the cluster that an item is resampled with. */
export type ClusterKey = (item: { pair: string }) => string;

export const pairKey: ClusterKey = ({ pair }) => pair;

/** Pairs whose ids name no repository count as one repository. */
export const repositoryKey: ClusterKey = (item) => getRepositoryName(item) ?? '';

/** Clusters are sorted by name, so that no seeded draw depends on the order of the rows. */
const totalByCluster = (key: ClusterKey) => (agentPairs: readonly AgentPair[]) =>
  sortedGroups(agentPairs, ({ first }) => key(first))
    .map(sumTotals)
    .filter((totals) => Object.values(totals).some(Boolean));

export const totalByPair = totalByCluster(pairKey);
export const totalByRepository = totalByCluster(repositoryKey);
