import { treatments, type Treatment } from '../../dataset/vocabulary.js';
import type { CellValue, ResultTable, Scope } from '../result-table.js';
import type { Score, Scores } from '../score.js';

export const formatAgentName = (name: string, { scripted }: { scripted: boolean }): string =>
  scripted ? `${name} (scripted)` : name;

interface Subject {
  name: string;
  score: Score & { p_holm?: number | null };
  scope: Scope;
  isTotal: boolean;
}

/** Narrows a row of pooled figures to the real agents' episodes, where controls are left out. */
export const getPooledScope = ({ agents, pooled }: Scores): Scope =>
  pooled.agents.length < Object.keys(agents).length ? { played_by: 'agent' } : {};

/** Whom the pooled figures are about, for a title. */
export const pooledAgents = (scores: Scores): string =>
  getPooledScope(scores).played_by ? 'the real agents' : 'all agents';

/** The repeats that any agent has, pooled or not. */
export const scoredRepeats = ({ agents }: Scores): number[] =>
  [...new Set(Object.values(agents).flatMap(({ repeats }) => Object.keys(repeats)))]
    .map(Number)
    .sort((a, b) => a - b);

/** The treatments that any agent has, pooled or not. */
export const listTreatments = ({ agents }: Scores): Treatment[] =>
  treatments.filter((name) => Object.values(agents).some((own) => own.treatments[name]));

/** The agents, then each group of several, then the pooled agents if they are several. */
export function subjectsOf(scores: Scores): Subject[] {
  const { agents, groups, pooled } = scores;
  const own = Object.entries(agents).map(([agent, score]) => ({
    name: formatAgentName(agent, score),
    score,
    scope: { agent },
    isTotal: false,
  }));
  const isPooled = (agent: string) => pooled.agents.includes(agent);
  const several = Object.entries(groups).flatMap(([group, score]) => {
    const members = score.agents;
    const isWholePool = members.length === pooled.agents.length && members.every(isPooled);
    if (members.length < 2 || isWholePool) return [];
    const scope = { group, ...(members.some(isPooled) && getPooledScope(scores)) };
    return { name: `${group} (group)`, score, scope, isTotal: true };
  });
  const scope = getPooledScope(scores);
  const name = scope.played_by ? 'pooled (real)' : 'pooled';
  const all = pooled.agents.length > 1 ? [{ name, score: pooled, scope, isTotal: true }] : [];
  return [...own, ...several, ...all];
}

/** A row for each subject that `cellsOf` has something to say of. */
export const subjectRows = (
  scores: Scores,
  cellsOf: (score: Subject['score']) => CellValue[] | undefined,
  scope: Scope = {},
): ResultTable['rows'] =>
  subjectsOf(scores).flatMap(({ name, score, isTotal, ...subject }) => {
    const cells = cellsOf(score);
    return cells ? { cells: [name, ...cells], scope: { ...subject.scope, ...scope }, isTotal } : [];
  });
