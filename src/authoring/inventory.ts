import { standingOf, type Standing } from '../checks/standing.js';
import type { Dataset } from '../dataset/dataset.js';
import { tryLoadPair, type LoadedPair } from '../dataset/pair.js';
import { policyOf } from '../dataset/policy.js';
import { repoNames } from '../dataset/repo.js';
import { runNames } from '../dataset/runs.js';
import type { PairSpec } from '../dataset/schemas/pair.js';
import { selectPairs } from '../dataset/selection.js';
import { loadTaxonomy } from '../dataset/taxonomy.js';
import { treatments, type Treatment } from '../dataset/vocabulary.js';
import { formatProblem } from '../platform/errors.js';
import { coverageOf, type Coverage } from './coverage.js';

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

export const summarise = ({ id, pair, problems = [] }: LoadedPair): PairSummary => ({
  id,
  situation: pair?.situation.id ?? null,
  treatment: pair?.situation.treatment ?? null,
  shape: pair?.spec.shape ?? null,
  evidence_in: pair?.spec.evidence.in ?? null,
  author: pair?.spec.author ?? null,
  drafted_by: pair?.spec.drafted_by ?? null,
  content_hash: pair?.hash ?? null,
  ...(pair ? standingOf(pair) : broken),
  problems: problems.map(formatProblem),
});

export const listPairs = (dataset: Dataset, patterns: string[] = []): PairSummary[] =>
  selectPairs(dataset, patterns).map((id) => summarise(tryLoadPair(dataset, id)));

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
    coverage: coverageOf(policyOf(dataset.config), situations, repoNames(dataset), pairs),
    runs: runNames(dataset),
    problems: [...new Set(pairs.flatMap(({ problems }) => problems))],
  };
}
