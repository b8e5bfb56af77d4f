import type { Dataset } from '../dataset/dataset.js';
import { tryLoadPair } from '../dataset/pair/pair.js';
import { listReleases } from '../dataset/releases.js';
import type { EpisodeKey } from '../dataset/runs.js';
import { groupBy } from '../platform/collections.js';
import { plural } from '../platform/text.js';
import { correctForJudge } from '../scoring/correction/correct.js';
import type { JudgeError } from '../scoring/correction/judge-error.js';
import { buildCorrectedTables } from '../scoring/correction/tables.js';
import type { Finding } from '../scoring/health/episode-rules.js';
import { healthTitles, pairHealth } from '../scoring/health/health.js';
import { describeProvenance, listRemarks, listScoreWarnings } from '../scoring/notes.js';
import type { Results, Scope } from '../scoring/outcome.js';
import type { ResultTable } from '../scoring/result-table.js';
import { buildScoreTables } from '../scoring/score-tables.js';
import { scoreResults, type RunScores } from '../scoring/score.js';
import type { Resampling } from '../stats/random.js';
import { summarisePair } from '../status/pairs.js';
import { ranked } from './figures/agents.js';
import { capabilityFigure } from './figures/capability.js';
import type { Figure } from './figures/figure.js';
import { responsivenessFigure } from './figures/responsiveness.js';
import { satisfactionFigure } from './figures/satisfaction.js';
import { drawTreatments } from './figures/treatments.js';
import { studyOf, type Study } from './study.js';

export interface ContentOptions {
  /** With it, the report says which pairs are accepted, and finds near-duplicates. */
  dataset?: Dataset;
  resampling?: Resampling;
  /** A developer study, by its name or its folder. */
  study?: string;
  /** Adds a table of the rates corrected for it. */
  judgeError?: JudgeError;
}

export interface ReportTable extends ResultTable {
  rows: (ResultTable['rows'][number] & { scope?: Scope & { set?: string } })[];
  /** Set where the figures come from a study and not from the scores. */
  study?: Pick<Study, 'analysis' | 'provenance'>;
  /** Set where the figures are corrected for it. */
  judgeError?: JudgeError;
}

export interface EpisodeSet {
  id: string;
  title: string;
  episodes: EpisodeKey[];
}

/** What a report says, in whichever format. */
export interface Contents {
  title: string;
  results: Results;
  scores: RunScores;
  /** How many of the pairs are accepted as they ran, where that can be known. */
  accepted?: number;
  provenance: string[];
  /** The study's provenance, if there is one. */
  studyNote?: string;
  warnings: string[];
  remarks: string[];
  /** The leaderboard is the first. */
  tables: ReportTable[];
  figures: Figure[];
  health: { title: string; advice: string; findings: (Finding & { id: string })[] }[];
  healthNotes: string[];
  sets: EpisodeSet[];
}

/** Approvals are of one version of a pair, which the dataset has now or a release keeps. */
function acceptedIn({ outcomes }: Results, dataset?: Dataset): number | undefined {
  if (!dataset || !outcomes.some(({ stored }) => stored)) return undefined;
  const hashes = new Map(outcomes.map(({ pair, pair_hash }) => [pair, pair_hash]));
  const released = listReleases(dataset).flatMap(({ manifest }) => manifest.pairs);
  return [...hashes].filter(([id, hash]) =>
    [summarisePair(tryLoadPair(dataset, id)), ...released].some(
      (version) => version.id === id && version.content_hash === hash && version.accepted,
    ),
  ).length;
}

/** The leaderboard, and the tables that say how far to trust it. */
export const isLeading = ({ id }: ResultTable): boolean =>
  ['leaderboard', 'bounds', 'repository-intervals'].includes(id);

function tablesOf(scores: RunScores): ReportTable[] {
  const order = ranked(scores).map(([agent]) => agent);
  const rankOf = ({ scope }: ResultTable['rows'][number]) =>
    scope?.agent === undefined ? order.length : order.indexOf(scope.agent);
  return buildScoreTables(scores).map((table) =>
    isLeading(table)
      ? { ...table, rows: table.rows.toSorted((a, b) => rankOf(a) - rankOf(b)) }
      : table,
  );
}

function healthOf(results: Results, dataset?: Dataset) {
  const { findings: found, notes, unassessed } = pairHealth(results, dataset);
  const findings = found.map((finding) => {
    const id = [finding.kind, finding.pair, finding.other].filter(Boolean).join(':');
    return { ...finding, id, title: `${finding.pair}: ${finding.message}` };
  });
  const gaps = unassessed.map(
    ({ kind, reason }) => `Not assessed, “${healthTitles[kind].title}”: ${reason}.`,
  );
  const kinds = [...groupBy(findings, ({ kind }) => kind)];
  return {
    findings,
    health: kinds.map(([kind, own]) => ({ ...healthTitles[kind], findings: own })),
    healthNotes: [...notes, ...gaps],
  };
}

export function contentsOf(results: Results, options: ContentOptions): Contents {
  const { dataset, resampling, study: name, judgeError } = options;
  const study = name === undefined ? undefined : studyOf(results, dataset, name, resampling);
  const scores = scoreResults(results, resampling);
  const corrected = judgeError && correctForJudge(results.outcomes, judgeError, resampling);
  const corrections = (corrected ? buildCorrectedTables(scores, corrected) : []).map((table) => ({
    ...table,
    judgeError,
  }));
  const tables = tablesOf(scores);
  const { findings, ...health } = healthOf(results, dataset);
  const accepted = acceptedIn(results, dataset);
  const pairs = plural(scores.coverage.pairs, 'pair');
  return {
    title: `Unnecessary defensive work: ${results.runs.join(', ')}`,
    results,
    scores,
    accepted,
    provenance: [
      ...describeProvenance(scores),
      ...(accepted === undefined ? [] : [`Accepted as they ran: ${accepted} of ${pairs}.`]),
    ],
    studyNote: study?.provenance.join(' '),
    warnings: [...listScoreWarnings(scores), ...(study?.warnings ?? [])],
    remarks: [
      ...listRemarks(scores),
      ...(corrected
        ? [
            `Every figure is as the judge gave it, except in ${corrections.map(({ title }) => `“${title}”`).join(' and ')}.`,
          ]
        : []),
    ],
    tables: [
      ...tables.toSpliced(tables.filter(isLeading).length, 0, ...corrections),
      ...(study?.tables ?? []),
    ],
    figures: [
      responsivenessFigure(scores),
      capabilityFigure(scores),
      satisfactionFigure(study),
      drawTreatments(scores),
    ],
    ...health,
    sets: [...findings, ...(study?.sets ?? [])],
  };
}
