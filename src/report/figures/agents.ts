import { clip } from '../../platform/text.js';
import { formatAgentName } from '../../scoring/score-tables.js';
import type { AgentScore, Scores } from '../../scoring/score.js';
import { addressOf } from '../payload.js';
import { grey, palette, type LegendItem } from './figure.js';

export interface PlottedAgent {
  agent: string;
  name: string;
  /** Short enough for an axis. A control keeps its mark. */
  label: string;
  colour: string;
  href: string;
  score: AgentScore;
}

/** Real agents by rising VR, and then the controls. */
export const ranked = ({ agents }: Scores): [string, AgentScore][] =>
  Object.entries(agents).sort(
    ([, a], [, b]) => Number(a.scripted) - Number(b.scripted) || (a.vr ?? 2) - (b.vr ?? 2),
  );

/** Agents take the colour of their group. */
export function plottedAgents(scores: Scores): { agents: PlottedAgent[]; legend: LegendItem[] } {
  const all = ranked(scores);
  const groups = [...new Set(all.flatMap(([, own]) => (own.scripted ? [] : [own.group])))];
  const colourOf = (group: string | null) =>
    palette[groups.indexOf(group) % palette.length] ?? grey;
  const agents = all.map(([agent, score]) => ({
    agent,
    name: formatAgentName(agent, score),
    label: formatAgentName(clip(agent, score.scripted ? 14 : 24), score),
    colour: score.scripted ? grey : colourOf(score.group),
    href: addressOf('episodes', { agent }),
    score,
  }));
  const legend = groups.flatMap((group) =>
    group === null ? [] : { name: clip(group, 24), colour: colourOf(group) },
  );
  return { agents, legend };
}
