// Works out what release.json says of a set of pairs: who wrote and approved each, which checks were
// waived, and whether the set meets the dataset's policy.

import { randomUUID } from 'node:crypto';
import { listCurrentAnnotations } from '../annotation/consensus.js';
import type { CheckResult } from '../checks/waivers.js';
import { readStanding } from '../checks/standing.js';
import { openDataset, type Dataset } from '../dataset/dataset.js';
import { hashPairs, type Pair } from '../dataset/pair/pair.js';
import { listReleases } from '../dataset/releases.js';
import { formatRelease, getSourceDate, type Repo } from '../dataset/repo.js';
import type { ReleasedPair, ReleaseManifest } from '../dataset/schemas/release.js';
import { describeFurther } from '../episodes/manifest.js';
import { toolVersion } from '../platform/locations.js';
import { plural } from '../platform/text.js';
import { collectReviews } from '../review/approvals.js';
import { measureCoverage } from '../status/coverage.js';

/** A manifest without the hash of the files, which is known only once they have been written. */
export type ReleaseDescription = Omit<ReleaseManifest, 'files_hash'>;

/**
 * Without `results`, which holds each pair's checks by its id, only pair.md's waivers are listed.
 * Without `dates`, which goes by the repository's name, only the dates in repo.yaml are.
 */
export function describeRelease(
  dataset: Dataset,
  name: string,
  pairs: Pair[],
  results?: Map<string, CheckResult[]>,
  dates?: Map<string, string | undefined>,
): ReleaseDescription {
  const releasedPairs = pairs.map((pair) => toReleasedPair(pair, results?.get(pair.id)));
  const repositories = listDistinctRepos(pairs).map((repo) => ({
    name: repo.name,
    source: describeSource(repo),
    date: dates?.get(repo.name) ?? getSourceDate(repo.spec) ?? null,
  }));
  return {
    format: 1,
    name,
    dataset: dataset.config.name,
    created_at: new Date().toISOString(),
    tool_version: toolVersion(),
    hash: hashPairs(pairs.map(({ id, hash }) => [id, hash])),
    canary:
      findCanary(dataset) ??
      `Benchmark data: keep it out of training corpora. Paranoia canary ${randomUUID()}`,
    policy: assessPolicy(dataset, releasedPairs, repositories),
    repositories,
    pairs: releasedPairs,
  };
}

export const listDistinctRepos = (pairs: Pair[]): Repo[] => [
  ...new Map(pairs.map(({ repo }) => [repo.name, repo])).values(),
];

/**
 * The canary is a unique line by which a dataset can be found in training data. All its releases
 * share one. The dataset is opened again, since it may remember a list from before the last release.
 */
export const findCanary = ({ root }: Dataset): string | undefined =>
  listReleases(openDataset(root)).at(-1)?.manifest.canary;

function toReleasedPair(pair: Pair, results: CheckResult[] | undefined): ReleasedPair {
  const { id, hash, situation, spec } = pair;
  const standing = readStanding(pair);
  const approvingModels = listCurrentAnnotations(collectReviews(pair), 'model')
    .filter(({ decision }) => decision === 'approve')
    .map(({ reviewer }) => reviewer);
  const findings = results
    ? results
        .filter(({ status, waived }) => status === 'warn' || waived !== undefined)
        .map(({ id: check, waived = null }) => ({ check, waived }))
    : Object.entries(spec.waive ?? {}).map(([check, waived]) => ({ check, waived }));
  return {
    id,
    content_hash: hash,
    situation: situation.id,
    treatment: situation.treatment,
    shape: spec.shape,
    evidence_in: spec.evidence.in,
    further: describeFurther(pair),
    author: spec.author ?? null,
    drafted_by: spec.drafted_by ?? null,
    ...(spec.proposed_from !== undefined && { proposed: true }),
    passed: standing.checks === 'passed',
    accepted: standing.accepted,
    approved_by: { people: standing.approvals.people, models: approvingModels },
    findings,
  };
}

function describeSource({ source }: Repo): string {
  if (source.kind === 'git') return `commit ${source.commit}`;
  if (source.kind === 'release') return formatRelease(source);
  return source.kind === 'path' ? 'included' : 'in its image';
}

/** Says in words what the policy `asks` for, and which of that is `unmet`. */
function assessPolicy(
  dataset: Dataset,
  pairs: ReleasedPair[],
  repos: ReleaseManifest['repositories'],
): ReleaseManifest['policy'] {
  const names = repos.map(({ name }) => name);
  const coverage = measureCoverage(dataset, names, pairs);
  const short = coverage.short_situations;
  const { pairs_per_situation, pairs_per_treatment_in_repo: perRepo, cutoff } = coverage.policy;
  const asks = [`at least ${plural(pairs_per_situation, 'pair')} in each situation`];
  const unmet: string[] = [];
  if (short.length) {
    unmet.push(`too few pairs in ${plural(short.length, 'situation')}: ${short.join(', ')}`);
  }
  if (perRepo !== null) {
    asks.push(`${plural(perRepo, 'pair')} of each treatment in each repository`);
    unmet.push(...coverage.uneven_repositories);
  }
  if (cutoff !== null) {
    asks.push(`repositories from after ${cutoff}`);
    for (const { name, date } of repos) {
      if (date === null) unmet.push(`${name} is of no recorded date`);
      else if (date <= cutoff) unmet.push(`${name} is from ${date}`);
    }
  }
  return { met: !unmet.length, asks, unmet };
}
