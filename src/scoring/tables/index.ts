import type { Scores } from '../score.js';
import { breakdownTable, formsTable, leaderboardTable, violationsTable } from './beyond.js';
import { effectsTable, ratesTable, resourcesTable } from './paper.js';
import { stabilityTable, treatmentsTable } from './paper.js';
import { scoredRepeats } from './subjects.js';
import type { ResultTable } from './table.js';
import { boundsTable, repositoryIntervalsTable } from './uncertainty.js';

/** Every table that has something to say, the most telling first. */
export function scoreTables(scores: Scores): ResultTable[] {
  const repeats = scoredRepeats(scores);
  const repeated = repeats.length > 1;
  return [
    leaderboardTable(scores),
    boundsTable(scores),
    repositoryIntervalsTable(scores),
    effectsTable(scores),
    ratesTable(scores),
    treatmentsTable(scores),
    ...(repeated ? [stabilityTable(scores)] : []),
    violationsTable(scores),
    formsTable(scores),
    breakdownTable(scores, 'evidence_in'),
    breakdownTable(scores, 'situation'),
    breakdownTable(scores, 'repository'),
    resourcesTable(scores),
    ...(repeated ? repeats.map((repeat) => ratesTable(scores, repeat)) : []),
  ].filter(({ rows }) => rows.length);
}
