import type { Bounds } from '../bounds.js';
import type { ResultTable } from '../result-table.js';
import type { Scores } from '../score.js';
import { breakdownTable, formsTable, leaderboardTable, violationsTable } from './beyond.js';
import {
  buildResourcesTable,
  effectsTable,
  ratesTable,
  stabilityTable,
  treatmentsTable,
} from './paper.js';
import { scoredRepeats } from './subjects.js';
import { boundsTable, repositoryIntervalsTable, sliceBoundsTable } from './uncertainty.js';

const withBounds = (table: ResultTable, slices: Partial<Record<string, Bounds>>) => [
  table,
  sliceBoundsTable(table, slices),
];

/** Every table that has something to say, the most telling first. */
export function buildScoreTables(scores: Scores): ResultTable[] {
  const { pooled } = scores;
  const repeats = scoredRepeats(scores);
  const repeated = repeats.length > 1;
  return [
    leaderboardTable(scores),
    boundsTable(scores),
    repositoryIntervalsTable(scores),
    effectsTable(scores),
    ratesTable(scores),
    ...withBounds(treatmentsTable(scores), pooled.treatments),
    ...(repeated ? [stabilityTable(scores)] : []),
    violationsTable(scores),
    formsTable(scores),
    ...withBounds(breakdownTable(scores, 'evidence_in'), pooled.evidence_in),
    ...withBounds(breakdownTable(scores, 'situation'), pooled.situations),
    ...withBounds(breakdownTable(scores, 'repository'), pooled.repositories),
    buildResourcesTable(scores),
    ...(repeated ? repeats.map((repeat) => ratesTable(scores, repeat)) : []),
  ].filter(({ rows }) => rows.length);
}
