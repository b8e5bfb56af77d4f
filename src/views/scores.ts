// What is computed from judged runs: scores, and the comparison of two agents.
import type { AgentComparison } from '../scoring/comparison/compare.js';
import type { Gate } from '../scoring/comparison/gate.js';
import {
  describeGateCheck,
  buildComparisonTables,
  listComparisonWarnings,
} from '../scoring/comparison/tables.js';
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
  ...[
    'kinds-rates',
    'kinds-contrasts',
    'location-effect',
    'location-treatments',
    'location-bounds',
  ],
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
  const tables = buildScoreTables(scores).filter(
    ({ id }) => ['bounds', 'kinds-bounds'].includes(id) || isWanted(id),
  );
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
  { runs, judge, dataset, labelled_by }: RunScores,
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
    outcomes.some(isMissing) && '`paranoia run` with the same --name makes what is missing.',
    canJudgeMore && !labelled_by && `Run \`${command}\` for what is unjudged.`,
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
