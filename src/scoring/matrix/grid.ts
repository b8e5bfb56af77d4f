// Places the real agents in a grid of models and harnesses, by what their runs or tables record.
import { getPlayedBy } from '../../dataset/runs.js';
import { fromKeys, groupBy, union } from '../../platform/collections.js';
import { listPlannedEpisodes } from '../bounds.js';
import { splitByAgent, toAgentPair, type AgentPair } from '../totals.js';

/** One model in one harness. The two names are labels, which may include an effort or a version. */
export interface Cell {
  model: string;
  harness: string;
  /** Several agents share a cell if they differ only in other settings. */
  agents: string[];
  /** The cell's episodes, by the pair's id. */
  pairs: Map<string, AgentPair>;
}

export interface Grid {
  cells: Cell[];
  /** The real agents that record no model or no harness, or more than one. */
  left_out: string[];
  /** The agents that record no effort, and stand with agents of the same model that record one. */
  unknown_effort: string[];
}

const fields = ['model', 'effort', 'harness', 'harness_version'] as const;

type Placed = Partial<Record<(typeof fields)[number] | 'group', string>> & {
  agent: string;
  own: AgentPair[];
};

/** Gives nothing for an agent whose model or harness is unknown, or whose rows disagree on a field. */
function placeAgent(agent: string, own: AgentPair[]): Placed[] {
  const episodes = own.flatMap((agentPair) => agentPair.episodes);
  const values = fromKeys(fields, (field) => union(episodes.flatMap((row) => row[field] ?? [])));
  if (!values.model.length || !values.harness.length) return [];
  if (fields.some((field) => values[field].length > 1)) return [];
  const group = own[0]?.first.group;
  return [{ agent, own, group, ...fromKeys(fields, (field) => values[field][0]) }];
}

const listValues = (agents: Placed[], field: keyof Omit<Placed, 'own'>) =>
  union(agents.map((agent) => agent[field]));

const listEfforts = (agents: Placed[]) => listValues(agents, 'effort').filter(Boolean);

/**
 * A model at two efforts counts as two models, or the effort would pass for an effect of the harness.
 * A harness that never records an effort chooses its own, so its agent joins the model's only effort.
 */
function findEffort({ model, effort, harness }: Placed, all: Placed[]): string | undefined {
  const recorded = all.filter((other) => other.model === model && other.effort);
  const efforts = listEfforts(recorded);
  const isOwnChoice = !listValues(recorded, 'harness').includes(harness);
  return effort ?? (efforts.length === 1 && isOwnChoice ? efforts[0] : undefined);
}

function labelModel(agent: Placed, all: Placed[]): string {
  const { model = '' } = agent;
  const effort = findEffort(agent, all);
  const isSplit = all.some((other) => other.model === model && findEffort(other, all) !== effort);
  if (isSplit) return `${model} (${effort ?? 'default'})`;
  return effort && listEfforts(all).length > 1 ? `${model} (${effort})` : model;
}

/** Two versions of a harness count as two harnesses. A group that is exactly one version names it. */
function labelHarness({ harness = '', harness_version, group }: Placed, all: Placed[]): string {
  const ofHarness = all.filter((other) => other.harness === harness);
  if (listValues(ofHarness, 'harness_version').length === 1) return harness;
  const isVersion = (other: Placed) =>
    other.harness === harness && other.harness_version === harness_version;
  const isNamed = group && all.every((other) => (other.group === group) === isVersion(other));
  if (isNamed && group === harness) return harness;
  return `${harness} (${isNamed ? group : (harness_version ?? 'unknown version')})`;
}

/** The episodes of agents that share a cell count as repeats of one another. */
function mergePairs(members: Placed[]): Cell['pairs'] {
  const byPair = groupBy(
    members.flatMap(({ own }) => own),
    ({ first }) => first.pair,
  );
  return new Map(
    [...byPair].map(([pair, same]) => [pair, toAgentPair(same.flatMap(listPlannedEpisodes))]),
  );
}

/** The cells are sorted by their labels, so that no contrast's sign depends on the order of the rows. */
export function buildGrid(agentPairs: readonly AgentPair[]): Grid {
  const real = [...splitByAgent(agentPairs.filter(({ first }) => getPlayedBy(first) === 'agent'))];
  const placed = real.flatMap(([agent, own]) => placeAgent(agent, own));
  const byLabels = groupBy(
    placed,
    (agent) => `${labelModel(agent, placed)}\n${labelHarness(agent, placed)}`,
  );
  const cells = [...byLabels.keys()].sort().map((key): Cell => {
    const members = byLabels.get(key) as Placed[];
    const first = members[0] as Placed;
    return {
      model: labelModel(first, placed),
      harness: labelHarness(first, placed),
      agents: members.map(({ agent }) => agent),
      pairs: mergePairs(members),
    };
  });
  const names = listValues(placed, 'agent');
  return {
    cells,
    left_out: real.map(([agent]) => agent).filter((agent) => !names.includes(agent)),
    unknown_effort: placed
      .filter((agent) => !agent.effort && findEffort(agent, placed))
      .map(({ agent }) => agent),
  };
}
