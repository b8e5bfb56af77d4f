// What is computed from judged runs: scores, the comparison of two agents, and the pairs' health.
import { episodeId } from '../dataset/runs.js';
import { groupBy } from '../platform/collections.js';
import type { AgentComparison } from '../scoring/comparison/compare.js';
import type { Gate } from '../scoring/comparison/gate.js';
import {
  describeGateCheck,
  buildComparisonTables,
  listComparisonWarnings,
} from '../scoring/comparison/tables.js';
import type { Finding } from '../scoring/health/episode-rules.js';
import { healthTitles, summarizeHealth, type Health } from '../scoring/health/health.js';
import { describeProvenance, listRemarks, listScoreWarnings } from '../scoring/notes.js';
import { isMissing, type Outcome } from '../scoring/outcome.js';
import { buildScoreTables } from '../scoring/score-tables.js';
import type { RunScores } from '../scoring/score.js';
import { keepParts } from './amounts.js';
import { renderNotes } from './blocks.js';
import { renderResultTables } from './result-table.js';
import { styled, type Line } from './spans.js';

/** A large grid has a hundred interactions. A warning then names those that matter. */
const mostInteractionsShown = 10;

const listDefaultTables = ({ matrix }: RunScores) => [
  ...['leaderboard', 'repository-intervals', 'effects', 'treatments'],
  ...['matrix-rates', 'matrix-models', 'matrix-harnesses', 'matrix-bounds'],
  ...(matrix && matrix.interactions.length <= mostInteractionsShown ? ['matrix-interactions'] : []),
];

/** Shows the tables whose ids start with one of `wanted`, or `all`, with their notes and warnings. */
export function renderScores(
  scores: RunScores,
  outcomes: Outcome[],
  wanted: readonly string[] = listDefaultTables(scores),
  width?: number,
): Line[] {
  const isWanted = (id: string) => wanted.some((name) => name === 'all' || id.startsWith(name));
  // The bounds say how far missing episodes could move the rates, so they are always shown.
  const tables = buildScoreTables(scores).filter(({ id }) => id === 'bounds' || isWanted(id));
  return [
    ...renderResultTables(tables, width),
    ...listRemarks(scores),
    ...renderNotes('dim', describeProvenance(scores)),
    ...renderNotes('yellow', [
      ...listScoreWarnings(scores),
      ...suggestFillingGaps(scores, outcomes),
    ]),
  ];
}

function suggestFillingGaps(
  { coverage, runs, judge, dataset }: RunScores,
  outcomes: Outcome[],
): string[] {
  // Scores with no dataset came from an outcomes table, to which no command can add.
  if (dataset.name === null) return [];
  const command = `paranoia judge ${runs.length === 1 ? runs.join() : 'RUN'} --judge ${judge}`;
  // No judge can give a verdict that counts on an episode without steps.
  const canJudgeMore = outcomes.some(
    (outcome) => outcome.excess === null && !isMissing(outcome) && outcome.steps_observed !== false,
  );
  return keepParts([
    coverage.missing && '`paranoia run` with the same --name makes what is missing.',
    canJudgeMore && `Run \`${command}\` for what is unjudged.`,
  ]);
}

const gateHeadings: Record<Gate['status'], Line> = {
  pass: styled('green', 'The gate passes.'),
  fail: styled('red', 'The gate fails.'),
  undecided: styled('yellow', 'The gate cannot decide.'),
};

const renderGate = (gate: Gate): Line[] => [
  '',
  gateHeadings[gate.status],
  ...gate.checks.map((check) => `  ${describeGateCheck(check, gate)}`),
];

export function renderAgentComparison(comparison: AgentComparison, provenance: string[]): Line[] {
  return [
    ...renderResultTables(buildComparisonTables(comparison)),
    ...renderNotes('dim', provenance),
    ...renderNotes('yellow', listComparisonWarnings(comparison)),
    ...(comparison.gate ? renderGate(comparison.gate) : []),
  ];
}

/** A finding, with the command lines that let the user look into it. */
type FindingWithCommands = Finding & { commands: string[] };

/** Lists the findings by kind, with at most `limit` of each kind. */
export function renderHealth(
  health: Omit<Health, 'findings'> & { findings: FindingWithCommands[] },
  limit: number,
): Line[] {
  const { findings } = health;
  return [
    ...[...groupBy(findings, ({ kind }) => kind)].flatMap(([kind, group]) => [
      styled('cyan', `${healthTitles[kind].title} (${group.length})`),
      healthTitles[kind].advice,
      ...group.slice(0, limit).flatMap(renderListedFinding),
      ...(group.length > limit ? [`  … and ${group.length - limit} more, which --all prints`] : []),
      '',
    ]),
    summarizeHealth(health),
    ...renderHealthCaveats(health),
  ];
}

function renderListedFinding({ pair, message, commands, episodes }: FindingWithCommands): Line[] {
  // No command can show the episodes of an outcomes table, so two of them are named instead.
  const pointers = commands.length
    ? commands
    : [`such as ${episodes.slice(0, 2).map(episodeId).join(', ')}`];
  return [
    ['  ', styled('bold', pair), `  ${message}`],
    ...pointers.map((pointer) => styled('dim', `    ${pointer}`)),
  ];
}

export const renderHealthFinding = ({ kind, pair, message }: Finding): Line[] => [
  [styled('bold', pair), ` ${message}`],
  styled('dim', healthTitles[kind].advice),
];

/** Says which kinds of finding could not be looked for, with one line for each reason. */
export function renderHealthCaveats({ unassessed, notes }: Health): Line[] {
  const gaps = [...groupBy(unassessed, ({ reason }) => reason)].map(
    ([reason, group]) => `Not assessed (${group.map(({ kind }) => kind).join(', ')}): ${reason}.`,
  );
  return renderNotes('yellow', [...gaps, ...notes]);
}
