// Gathers everything that a report says. Each format then lays out the same contents.
import type { Dataset } from '../dataset/dataset.js';
import { tryLoadPair } from '../dataset/pair/pair.js';
import { listReleases } from '../dataset/releases.js';
import type { EpisodeKey } from '../dataset/runs.js';
import { plural } from '../platform/text.js';
import { correctForJudge } from '../scoring/correction/correct.js';
import type { JudgeError } from '../scoring/correction/judge-error.js';
import { buildCorrectedTables } from '../scoring/correction/tables.js';
import { describeProvenance, listRemarks, listScoreWarnings } from '../scoring/notes.js';
import { getPairHashes, isScored, type Results, type Scope } from '../scoring/outcome.js';
import type { ResultTable } from '../scoring/result-table.js';
import { buildScoreTables } from '../scoring/score-tables.js';
import { scoreResults, type RunScores } from '../scoring/score.js';
import type { Resampling } from '../stats/random.js';
import { summarisePair } from '../status/pairs.js';
import { drawFigures, rankAgents } from './figures.js';
import { gatherHealth, listItems } from './health.js';
import type { Figure } from './plotting.js';
import { readStudy, type Study } from './study.js';

export interface ContentOptions {
  /** With a dataset, the report counts the accepted pairs and finds near-duplicates. */
  dataset?: Dataset;
  resampling?: Resampling;
  /** A developer study, by its name or its folder. */
  study?: string;
  /** Adds tables of the rates corrected for this error. */
  judgeError?: JudgeError;
}

export interface ReportTable extends ResultTable {
  /** A row of a study's table links to one of the named `sets` of episodes. */
  rows: (ResultTable['rows'][number] & { scope?: Scope & { set?: string } })[];
  /** Present if the table comes from a study instead of the scores. */
  study?: Study;
  /** Present if the table is corrected for the judge's error. */
  judgeError?: JudgeError;
}

export interface Contents {
  title: string;
  results: Results;
  scores: RunScores;
  /** How many pairs were accepted in the version that ran. Absent if that cannot be known. */
  accepted?: number;
  provenance: string[];
  /** The provenance of the scores, followed by that of the study if there is one. */
  fullProvenance: string[];
  warnings: string[];
  remarks: string[];
  /** The leaderboard comes first. */
  tables: ReportTable[];
  figures: Figure[];
  health: ReturnType<typeof gatherHealth>;
  /** Named lists of episodes that the page links to, such as the episodes behind a finding. */
  sets: { id: string; title: string; episodes: EpisodeKey[] }[];
}

/** An approval is of one version of a pair. That version is in the dataset now, or in a release. */
function countAccepted({ outcomes }: Results, dataset?: Dataset): number | undefined {
  if (!dataset || !outcomes.some(({ stored }) => stored)) return undefined;
  const released = listReleases(dataset).flatMap(({ manifest }) => manifest.pairs);
  return [...getPairHashes(outcomes.filter(isScored))].filter(([id, hash]) =>
    [summarisePair(tryLoadPair(dataset, id)), ...released].some(
      (version) => version.id === id && version.content_hash === hash && version.accepted,
    ),
  ).length;
}

/** True for the leaderboard, and for the tables that say how far to trust it. */
export const isLeading = ({ id }: ResultTable): boolean =>
  ['leaderboard', 'bounds', 'repository-intervals'].includes(id);

function buildRankedTables(scores: RunScores): ReportTable[] {
  const order = rankAgents(scores).map(([agent]) => agent);
  const getRank = ({ scope }: ResultTable['rows'][number]) =>
    scope?.agent === undefined ? order.length : order.indexOf(scope.agent);
  return buildScoreTables(scores).map((table) =>
    isLeading(table)
      ? { ...table, rows: table.rows.toSorted((a, b) => getRank(a) - getRank(b)) }
      : table,
  );
}

export function gatherContents(results: Results, options: ContentOptions): Contents {
  const { dataset, resampling, judgeError, study: name } = options;
  const study = name === undefined ? undefined : readStudy(results, dataset, name, resampling);
  const scores = scoreResults(results, resampling);
  const tables = buildRankedTables(scores);
  const remarks = listRemarks(scores);
  if (judgeError) {
    const corrected = correctForJudge(results.outcomes, judgeError, resampling);
    const added = buildCorrectedTables(scores, corrected);
    const position = tables.filter(isLeading).length;
    tables.splice(position, 0, ...added.map((table) => ({ ...table, judgeError })));
    const titles = added.map(({ title }) => `“${title}”`).join(' and ');
    remarks.push(`Every figure is as the judge gave it, except in ${titles}.`);
  }
  if (study) tables.push(...study.tables.map((table) => ({ ...table, study })));

  const accepted = countAccepted(results, dataset);
  const provenance = describeProvenance(scores);
  if (accepted !== undefined)
    provenance.push(
      `Accepted as they ran: ${accepted} of ${plural(scores.coverage.pairs, 'pair')}.`,
    );
  const health = gatherHealth(results, dataset);
  tables.push(...health.tables);
  const healthSets = health.lists
    .flatMap(listItems)
    .map(({ id, pair, message, episodes }) => ({ id, title: `${pair}: ${message}`, episodes }));
  return {
    title: `Unnecessary defensive work: ${results.runs.join(', ')}`,
    results,
    scores,
    accepted,
    provenance,
    fullProvenance: study ? [...provenance, study.provenance.join(' ')] : provenance,
    warnings: [...listScoreWarnings(scores), ...(study?.warnings ?? [])],
    remarks,
    tables,
    figures: drawFigures(scores, study),
    health,
    sets: [...healthSets, ...(study?.sets ?? [])],
  };
}
