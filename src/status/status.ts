// Counts what a dataset holds, for `paranoia status` and the studio's home screen.

import { existsSync } from 'node:fs';
import { requiredAnnotators } from '../annotation/consensus.js';
import type { Dataset } from '../dataset/dataset.js';
import { repoNames } from '../dataset/repo.js';
import { episodeFolder, openRun, plannedEpisodes, runNames } from '../dataset/runs.js';
import { loadTaxonomy } from '../dataset/taxonomy.js';
import { furtherKinds } from '../dataset/variants.js';
import { treatments } from '../dataset/vocabulary.js';
import { listEpisodeJudges } from '../episodes/stored/folder.js';
import { fromKeys, union } from '../platform/collections.js';
import { collectProblems } from '../platform/errors.js';
import { measureCoverage } from './coverage.js';
import { listPairs, type PairSummary } from './pairs.js';

export type Status = ReturnType<typeof datasetStatus>;

/** Counts a dataset's pairs by standing, situation and treatment, and measures its coverage. */
export function datasetStatus(dataset: Dataset, pairs = listPairs(dataset)) {
  const count = (isCounted: (pair: PairSummary) => boolean) => pairs.filter(isCounted).length;
  const repos = repoNames(dataset);
  return {
    name: dataset.config.name,
    root: dataset.root,
    repositories: repos.length,
    pairs: pairs.length,
    passed: count(({ checks }) => checks === 'passed'),
    warned: count(({ checks }) => checks === 'warned'),
    failed: count(({ checks }) => checks === 'failed'),
    unchecked: count(({ checks }) => checks === 'unchecked'),
    accepted: count(({ accepted }) => accepted),
    /** The number of pairs in each situation, including the situations that have none. */
    situations: fromKeys(loadTaxonomy(dataset).ids, (id) => count((pair) => pair.situation === id)),
    treatments: fromKeys<string, number>(treatments, (name) =>
      count((pair) => pair.treatment === name),
    ),
    /** The number of pairs that have a further variant of each kind. */
    further_variants: fromKeys<string, number>(furtherKinds, (kind) =>
      count((pair) => pair.further_variants.some((variant) => variant.kind === kind)),
    ),
    coverage: measureCoverage(dataset, repos, pairs),
    runs: runNames(dataset),
    /** What keeps pairs from loading. */
    problems: union(pairs.flatMap(({ problems }) => problems)),
  };
}

export type Overview = ReturnType<typeof readOverview>;
export type DatasetCounts = Overview['counts'];

/** Lists the pairs, and adds the counts of each later stage of the pipeline to the status. */
export function readOverview(dataset: Dataset) {
  const pairs = listPairs(dataset);
  const status = datasetStatus(dataset, pairs);
  const count = (isCounted: (pair: PairSummary) => boolean) => pairs.filter(isCounted).length;
  const taxonomy: Record<string, string[]> = {};
  for (const [id, treatment] of loadTaxonomy(dataset).treatments) {
    taxonomy[treatment] = [...(taxonomy[treatment] ?? []), id];
  }
  const counts = {
    ...status,
    problems: [] as string[],
    /** The ids of each treatment's situations, in order. */
    taxonomy,
    unfinished: count(({ problems }) => problems.length > 0),
    /** Pairs that have passed their checks and wait for a review. */
    awaiting: count(
      ({ checks, approvals }) =>
        checks === 'passed' && approvals.reviewed.length < requiredAnnotators,
    ),
    /** Pairs in which a reviewer has asked for changes. */
    objected: count(({ accepted, approvals }) => !accepted && approvals.objections.length > 0),
    ...countEpisodes(dataset, status.runs),
    /** The proposals that wait. The caller fills this in, since authoring is a later layer. */
    proposals: 0,
    /** How far mining has come. The caller fills this in, since mining is a later layer. */
    mined: undefined as string | undefined,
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
