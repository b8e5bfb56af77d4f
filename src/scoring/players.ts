// Says who played the episodes of an external agent.
import { normalizeName } from '../annotation/annotator.js';
import type { PlayerKind } from '../dataset/runs.js';
import { formatHeadcount } from '../judge/by-labels.js';
import { uniqueBy } from '../platform/collections.js';
import { plural } from '../platform/text.js';
import { sum } from '../stats/summary.js';
import type { AgentPair } from './totals.js';

export interface Players {
  kind: PlayerKind;
  /** Those who finished an episode. */
  names: string[];
  /** How often a player took an episode and did not finish it. Null if that was not recorded. */
  abandoned: number | null;
}

/** Gives null for an agent that is not external. */
export function summarizePlayers(agentPairs: readonly AgentPair[]): Players | null {
  const kind = agentPairs[0]?.first.player_kind;
  if (!kind) return null;
  const episodes = agentPairs.flatMap((agentPair) => agentPair.episodes);
  const names = episodes.flatMap(({ player }) => player ?? []);
  const counts = episodes.flatMap(({ abandoned_attempts }) => abandoned_attempts ?? []);
  return {
    kind,
    names: uniqueBy(names, normalizeName).sort(),
    abandoned: counts.length ? sum(counts) : null,
  };
}

/** The players are counted and not named, since this sentence goes into reports that are published. */
function describeAgent(agent: string, { kind, names, abandoned }: Players, isPooled: boolean) {
  const unnamed = kind === 'person' ? 'people' : 'models';
  // Several players are usually fresh contexts of one model, so they are not counted as models.
  const counted =
    kind === 'model' ? plural(names.length, 'model player') : formatHeadcount(names.length, kind);
  const who = names.length ? counted : unnamed;
  const baseline =
    kind === 'person' && !isPooled ? ', as a human baseline in no pooled figure' : '';
  const lost = abandoned === null ? '' : `, with ${plural(abandoned, 'attempt')} abandoned`;
  return `${agent} was played by ${who}${lost}${baseline}.`;
}

/** Gives a sentence for each external agent, and then says how to read their paired rates. */
export function describePlayers(
  agents: Record<string, { players: Players | null }>,
  pooled: string[],
): string[] {
  const sentences = Object.entries(agents).flatMap(([agent, { players }]) =>
    players ? describeAgent(agent, players, pooled.includes(agent)) : [],
  );
  if (!sentences.length) return [];
  return [
    ...sentences,
    "Nobody plays a pair twice, so an external agent's E+ and E− are by different players, and its Δ and ER include the differences between them.",
  ];
}
