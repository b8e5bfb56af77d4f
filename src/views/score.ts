import { provenanceOf, remarksOf, warningsOf } from '../scoring/notes.js';
import type { RunScores } from '../scoring/score.js';
import { scoreTables } from '../scoring/tables/index.js';
import { resultTableLines } from './result-table.js';
import { styled, type Line } from './spans.js';

const usualTables = ['leaderboard', 'repository-intervals', 'effects', 'treatments'];

/** What to run about the gaps, which only a run's own outcomes can have filled. */
function advice({ coverage, runs, judge, dataset }: RunScores): string[] {
  if (dataset.name === null) return [];
  const judging = `paranoia judge ${runs.length === 1 ? runs.join() : 'RUN'} --judge ${judge}`;
  return [
    ...(coverage.missing ? ['`paranoia run` with the same --name makes what is missing.'] : []),
    ...(coverage.unjudged ? [`Run \`${judging}\` for what is unjudged.`] : []),
  ];
}

/** The tables whose ids begin with one of `wanted`, and all that must be said of them. */
export function scoreLines(
  scores: RunScores,
  wanted: readonly string[] = usualTables,
  width?: number,
): Line[] {
  // No rate is shown without its bounds.
  const tables = scoreTables(scores).filter(({ id }) =>
    wanted.some((each) => id.startsWith(each) || id === 'bounds'),
  );
  return [
    ...tables.flatMap((table) => [...resultTableLines(table, width), '']),
    ...remarksOf(scores),
    ...provenanceOf(scores).map((note) => styled('dim', note)),
    ...[...warningsOf(scores), ...advice(scores)].map((note) => styled('yellow', note)),
  ];
}
