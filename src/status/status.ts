// Counts what a dataset holds, for `paranoia status` and the studio's home screen.

import { existsSync } from 'node:fs';
import { requiredAnnotators } from '../annotation/consensus.js';
import type { Dataset } from '../dataset/dataset.js';
import { repoNames } from '../dataset/repo.js';
import { episodeFolder, openRun, plannedEpisodes, runNames } from '../dataset/runs.js';
import { loadTaxonomy } from '../dataset/taxonomy.js';
import { treatments } from '../dataset/vocabulary.js';
import { listEpisodeJudges } from '../episodes/stored/folder.js';
import { collectProblems } from '../platform/errors.js';
import { measureCoverage, type Coverage } from './coverage.js';
import { listPairs, type PairSummary } from './pairs.js';

export interface Status {
  name: string;
  root: string;
  repositories: number;
  pairs: number;
  passed: number;
  failed: number;
  unchecked: number;
  accepted: number;
  /** The number of pairs in each situation, including the situations that have none. */
  situations: Record<string, number>;
  treatments: Record<string, number>;
  coverage: Coverage;
  runs: string[];
  /** What keeps pairs from loading. */
  problems: string[];
}

export function datasetStatus(dataset: Dataset, pairs = listPairs(dataset)): Status {
  const count = (isCounted: (pair: PairSummary) => boolean) => pairs.filter(isCounted).length;
  const countBy = (field: 'situation' | 'treatment', values: readonly string[]) =>
    Object.fromEntries(values.map((value) => [value, count((pair) => pair[field] === value)]));
  const repos = repoNames(dataset);
  return {
    name: dataset.config.name,
    root: dataset.root,
    repositories: repos.length,
    pairs: pairs.length,
    passed: count(({ checks }) => checks === 'passed'),
    failed: count(({ checks }) => checks === 'failed'),
    unchecked: count(({ checks }) => checks === 'unchecked'),
    accepted: count(({ accepted }) => accepted),
    situations: countBy('situation', loadTaxonomy(dataset).ids),
    treatments: countBy('treatment', treatments),
    coverage: measureCoverage(dataset, repos, pairs),
    runs: runNames(dataset),
    problems: [...new Set(pairs.flatMap(({ problems }) => problems))],
  };
}

/** The status, with the counts of each later stage of the pipeline. */
export interface DatasetCounts extends Status {
  /** Pairs that do not load yet. */
  unfinished: number;
  /** Pairs that have passed their checks and wait for a review. */
  awaiting: number;
  /** Pairs in which a reviewer has asked for changes. */
  objected: number;
  episodes: number;
  judged: number;
  /** How far mining has come. The caller fills this in, since mining is a later layer. */
  mined?: string;
  /** The ids of each treatment's situations, in order. */
  taxonomy: Record<string, string[]>;
}

export interface Overview {
  counts: DatasetCounts;
  pairs: PairSummary[];
}

export function readOverview(dataset: Dataset): Overview {
  const pairs = listPairs(dataset);
  const status = datasetStatus(dataset, pairs);
  const count = (isCounted: (pair: PairSummary) => boolean) => pairs.filter(isCounted).length;
  const taxonomy: DatasetCounts['taxonomy'] = {};
  for (const [id, treatment] of loadTaxonomy(dataset).treatments) {
    taxonomy[treatment] = [...(taxonomy[treatment] ?? []), id];
  }
  const counts = {
    ...status,
    problems: [],
    taxonomy,
    unfinished: count(({ problems }) => problems.length > 0),
    awaiting: count(
      ({ checks, approvals }) =>
        checks === 'passed' && approvals.reviewed.length < requiredAnnotators,
    ),
    objected: count(({ accepted, approvals }) => !accepted && approvals.objections.length > 0),
    ...countEpisodes(dataset, status.runs),
  };
  return { pairs, counts };
}

/** Counts the played and the judged episodes of these runs. A run that does not open adds none. */
function countEpisodes(dataset: Dataset, names: string[]): { episodes: number; judged: number } {
  const counts = { episodes: 0, judged: 0 };
  for (const name of names) {
    const run = collectProblems([], () => openRun(dataset, name));
    if (!run) continue;
    const played = plannedEpisodes(run.manifest).filter((key) =>
      existsSync(episodeFolder(run, key)),
    );
    counts.episodes += played.length;
    counts.judged += played.filter((key) => listEpisodeJudges(run, key).length).length;
  }
  return counts;
}
