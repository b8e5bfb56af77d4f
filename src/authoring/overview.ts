import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { join, posix } from 'node:path';
import { requiredAnnotators } from '../annotation/consensus.js';
import { outcomeKey, standingFor } from '../checks/standing.js';
import type { Dataset } from '../dataset/dataset.js';
import { tryLoadPair } from '../dataset/pair.js';
import { loadRepo } from '../dataset/repo.js';
import { episodeFolder, openRun, plannedEpisodes } from '../dataset/runs.js';
import { pairIds } from '../dataset/selection.js';
import { loadTaxonomy } from '../dataset/taxonomy.js';
import { judgesOf } from '../episodes/archive.js';
import { Cache } from '../platform/cache.js';
import { collectProblems } from '../platform/errors.js';
import { hashJson, sha256 } from '../platform/hash.js';
import { datasetStatus, summarise, type PairSummary, type Status } from './inventory.js';

export interface Counts extends Status {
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
  counts: Counts;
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
        summary: summarise(loaded),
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

export function takeOverview(dataset: Dataset): Overview {
  const pairs = indexedPairs(dataset);
  const status = datasetStatus(dataset, pairs);
  const count = (keep: (pair: PairSummary) => unknown) => pairs.filter(keep).length;
  const episodes = status.runs
    .flatMap((name) => collectProblems([], () => openRun(dataset, name)) ?? [])
    .flatMap((run) => plannedEpisodes(run.manifest).map((key) => ({ run, key })))
    .filter(({ run, key }) => existsSync(episodeFolder(run, key)));
  const taxonomy: Counts['taxonomy'] = {};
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
      judged: episodes.filter(({ run, key }) => judgesOf(run, key).length).length,
    },
  };
}
