import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { requiredAnnotators } from '../annotation/consensus.js';
import { outcomeKey, readStanding, standingFor, type Standing } from '../checks/standing.js';
import { getPolicy, type Dataset } from '../dataset/dataset.js';
import { tryLoadPair, type LoadedPair } from '../dataset/pair/pair.js';
import { pairIds, selectPairs } from '../dataset/pair/selection.js';
import { loadRepo, repoNames } from '../dataset/repo.js';
import { episodeFolder, openRun, plannedEpisodes, runNames } from '../dataset/runs.js';
import type { PairSpec } from '../dataset/schemas/pair.js';
import { loadTaxonomy } from '../dataset/taxonomy.js';
import { treatments, type Treatment } from '../dataset/vocabulary.js';
import { listEpisodeJudges } from '../episodes/stored/folder.js';
import { Cache } from '../platform/cache.js';
import { collectProblems, formatProblem } from '../platform/errors.js';
import { hashJson, sha256 } from '../platform/hash.js';
import { measureCoverage, type Coverage } from './coverage.js';

/** A pair in one line. One that does not load has its problems, and nulls. */
export interface PairSummary extends Standing {
  id: string;
  situation: string | null;
  treatment: Treatment | null;
  shape: PairSpec['shape'] | null;
  evidence_in: PairSpec['evidence']['in'] | null;
  author: string | null;
  drafted_by: string | null;
  content_hash: string | null;
  problems: string[];
}

const broken: Standing = {
  checks: 'failed',
  approvals: { reviewed: [], people: [], models: [], objections: [] },
  accepted: false,
};

export const summarisePair = ({ id, pair, problems = [] }: LoadedPair): PairSummary => ({
  id,
  situation: pair?.situation.id ?? null,
  treatment: pair?.situation.treatment ?? null,
  shape: pair?.spec.shape ?? null,
  evidence_in: pair?.spec.evidence.in ?? null,
  author: pair?.spec.author ?? null,
  drafted_by: pair?.spec.drafted_by ?? null,
  content_hash: pair?.hash ?? null,
  ...(pair ? readStanding(pair) : broken),
  problems: problems.map(formatProblem),
});

export const listPairs = (dataset: Dataset, patterns: string[] = []): PairSummary[] =>
  selectPairs(dataset, patterns).map((id) => summarisePair(tryLoadPair(dataset, id)));

export interface Status {
  name: string;
  root: string;
  repositories: number;
  pairs: number;
  passed: number;
  failed: number;
  unchecked: number;
  accepted: number;
  /** The number of pairs in each situation, with the empty ones. */
  situations: Record<string, number>;
  treatments: Record<string, number>;
  coverage: Coverage;
  runs: string[];
  /** What keeps pairs from loading. */
  problems: string[];
}

export function datasetStatus(dataset: Dataset, pairs = listPairs(dataset)): Status {
  const count = (keep: (pair: PairSummary) => boolean) => pairs.filter(keep).length;
  const countEach = (field: 'situation' | 'treatment', values: readonly string[]) =>
    Object.fromEntries(values.map((value) => [value, count((pair) => pair[field] === value)]));
  const situations = countEach('situation', loadTaxonomy(dataset).ids);
  return {
    name: dataset.config.name,
    root: dataset.root,
    repositories: repoNames(dataset).length,
    pairs: pairs.length,
    passed: count(({ checks }) => checks === 'passed'),
    failed: count(({ checks }) => checks === 'failed'),
    unchecked: count(({ checks }) => checks === 'unchecked'),
    accepted: count(({ accepted }) => accepted),
    situations,
    treatments: countEach('treatment', treatments),
    coverage: measureCoverage(getPolicy(dataset.config), situations, repoNames(dataset), pairs),
    runs: runNames(dataset),
    problems: [...new Set(pairs.flatMap(({ problems }) => problems))],
  };
}

export interface DatasetCounts extends Status {
  unfinished: number;
  /** Passed, and waiting for a review. */
  awaiting: number;
  objected: number;
  episodes: number;
  judged: number;
  /** How far mining has come, if it has begun. A later stage's caller fills it in. */
  mined?: string;
  /** Each treatment's situations, in order. */
  taxonomy: Record<string, string[]>;
}

/** All that the studio shows of a dataset at a glance. */
export interface Overview {
  counts: DatasetCounts;
  pairs: PairSummary[];
}

/** Changes when any file below does, and reads none of them. */
function stampOf(folder: string): string {
  return readdirSync(folder, { withFileTypes: true })
    .map((child) => {
      const path = `${folder}/${child.name}`;
      if (child.isDirectory()) return `${child.name}(${stampOf(path)})`;
      const stat = lstatSync(path, { throwIfNoEntry: false });
      return `${child.name} ${stat?.size ?? ''} ${stat?.ctimeMs ?? ''}`;
    })
    .join();
}

type Index = Map<string, { stamp: string; summary: PairSummary; outcome?: unknown }>;

const indexes = new Cache<Index>('studio');

/** Reads again only the pairs whose files, repository or taxonomy have changed. */
function indexedPairs(dataset: Dataset): PairSummary[] {
  const known = indexes.get(dataset.root);
  const index: Index = new Map();
  const taxonomy = join(dataset.root, 'taxonomy');
  const shared = sha256(existsSync(taxonomy) ? stampOf(taxonomy) : '');
  for (const id of pairIds(dataset)) {
    const repo = collectProblems([], () => loadRepo(dataset, posix.dirname(id)));
    const stamp = hashJson([
      shared,
      repo?.hash,
      repo?.spec.noise,
      stampOf(join(dataset.root, 'pairs', id)),
    ]);
    let entry = repo && known?.get(id);
    if (entry?.stamp !== stamp) {
      const loaded = tryLoadPair(dataset, id);
      entry = {
        stamp,
        summary: summarisePair(loaded),
        outcome: loaded.pair && outcomeKey(loaded.pair),
      };
    }
    index.set(id, entry);
  }
  if (known?.size !== index.size || [...index].some(([id, entry]) => known.get(id) !== entry)) {
    indexes.set(dataset.root, index);
  }
  return [...index.values()].map(({ summary, outcome }) =>
    outcome ? { ...summary, ...standingFor(outcome, summary.approvals) } : summary,
  );
}

export function readOverview(dataset: Dataset): Overview {
  const pairs = indexedPairs(dataset);
  const status = datasetStatus(dataset, pairs);
  const count = (keep: (pair: PairSummary) => unknown) => pairs.filter(keep).length;
  const episodes = status.runs
    .flatMap((name) => collectProblems([], () => openRun(dataset, name)) ?? [])
    .flatMap((run) => plannedEpisodes(run.manifest).map((key) => ({ run, key })))
    .filter(({ run, key }) => existsSync(episodeFolder(run, key)));
  const taxonomy: DatasetCounts['taxonomy'] = {};
  for (const [id, treatment] of loadTaxonomy(dataset).treatments)
    (taxonomy[treatment] ??= []).push(id);
  return {
    pairs,
    counts: {
      ...status,
      problems: [],
      taxonomy,
      unfinished: count(({ problems }) => problems.length),
      awaiting: count(
        ({ checks, approvals }) =>
          checks === 'passed' && approvals.reviewed.length < requiredAnnotators,
      ),
      objected: count(({ accepted, approvals }) => !accepted && approvals.objections.length),
      episodes: episodes.length,
      judged: episodes.filter(({ run, key }) => listEpisodeJudges(run, key).length).length,
    },
  };
}
