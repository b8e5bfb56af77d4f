import { randomUUID } from 'node:crypto';
import { listCurrentAnnotations } from '../annotation/consensus.js';
import type { CheckResult } from '../checks/check-pairs.js';
import { readStanding } from '../checks/standing.js';
import { getPolicy, openDataset, type Dataset } from '../dataset/dataset.js';
import { hashPairs, type Pair } from '../dataset/pair/pair.js';
import { listReleases } from '../dataset/releases.js';
import type { Repo } from '../dataset/repo.js';
import type { ReleasedPair, ReleaseManifest } from '../dataset/schemas/release.js';
import { loadTaxonomy } from '../dataset/taxonomy.js';
import { InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { toolVersion } from '../platform/locations.js';
import { plural } from '../platform/text.js';
import { collectReviews } from '../review/approvals.js';
import { measureCoverage } from '../status/coverage.js';
import { reposOf } from './write.js';

/**
 * One canary serves every release of a dataset, so that one search finds any of them. An opened
 * dataset remembers its releases, and the caller may have frozen one since.
 */
export const knownCanary = ({ root }: Dataset): string | undefined =>
  listReleases(openDataset(root)).at(-1)?.manifest.canary;

export const canaryOf = (dataset: Dataset): string =>
  knownCanary(dataset) ??
  `Benchmark data: keep it out of training corpora. Paranoia canary ${randomUUID()}`;

export function refuseCanary(files: Entry[], canary: string): void {
  const token = canary.split(' ').at(-1) ?? canary;
  const bearer = files.find(
    ({ path, content }) => !/^pairs\/[^/]+\/repo\.yaml$/.test(path) && content.includes(token),
  );
  if (!bearer) return;
  const message = "this holds the dataset's canary, which no agent may see";
  throw new InputError({ file: bearer.path, message, hint: 'Remove it.' });
}

export type ReleaseDescription = Omit<ReleaseManifest, 'files_hash'>;

function entryOf(pair: Pair, checks: CheckResult[] | undefined): ReleasedPair {
  const { id, hash, situation, spec } = pair;
  const standing = readStanding(pair);
  const models = listCurrentAnnotations(collectReviews(pair), 'model');
  const waivers = Object.entries(spec.waive ?? {}).map(([check, waived]) => ({ check, waived }));
  return {
    id,
    content_hash: hash,
    situation: situation.id,
    treatment: situation.treatment,
    shape: spec.shape,
    evidence_in: spec.evidence.in,
    author: spec.author ?? null,
    drafted_by: spec.drafted_by ?? null,
    passed: standing.checks === 'passed',
    accepted: standing.accepted,
    approved_by: {
      people: standing.approvals.people,
      models: models.flatMap(({ decision, reviewer }) => (decision === 'approve' ? reviewer : [])),
    },
    findings:
      checks
        ?.filter(({ status, waived }) => status === 'warn' || waived !== undefined)
        .map(({ id: check, waived = null }) => ({ check, waived })) ?? waivers,
  };
}

function sourceOf({ source }: Repo): string {
  if (source.kind === 'git') return `commit ${source.commit}`;
  return source.kind === 'path' ? 'included' : 'in its image';
}

function verdictOn(
  dataset: Dataset,
  pairs: ReleasedPair[],
  repos: ReleaseDescription['repositories'],
) {
  const policy = getPolicy(dataset.config);
  const { pairs_per_situation: least, pairs_per_treatment_in_repo: each, cutoff } = policy;
  const counts = loadTaxonomy(dataset).ids.map(
    (id) => [id, pairs.filter(({ situation }) => situation === id).length] as const,
  );
  const names = repos.map(({ name }) => name);
  const coverage = measureCoverage(dataset, names, pairs);
  const short = coverage.short_situations;
  const unmet = [
    ...(short.length
      ? [`too few pairs in ${plural(short.length, 'situation')}: ${short.join(', ')}`]
      : []),
    ...coverage.uneven_repositories,
    ...repos.flatMap(({ name, date }) =>
      cutoff === null || (date !== null && date > cutoff)
        ? []
        : `${name} is ${date === null ? 'of no recorded date' : `from ${date}`}`,
    ),
  ];
  const asks = [
    `at least ${plural(least, 'pair')} in each situation`,
    ...(each === null ? [] : [`${plural(each, 'pair')} of each treatment in each repository`]),
    ...(cutoff === null ? [] : [`repositories from after ${cutoff}`]),
  ];
  return { met: !unmet.length, asks, unmet };
}

/** What a manifest says of these pairs. Without `checks`, it takes their standing as last known. */
export function describeRelease(
  dataset: Dataset,
  name: string,
  pairs: Pair[],
  checks?: Map<string, CheckResult[]>,
): ReleaseDescription {
  const entries = pairs.map((pair) => entryOf(pair, checks?.get(pair.id)));
  const repositories = reposOf(pairs).map((repo) => ({
    name: repo.name,
    source: sourceOf(repo),
    date: repo.spec.origin?.date ?? null,
  }));
  return {
    format: 1,
    name,
    dataset: dataset.config.name,
    created_at: new Date().toISOString(),
    tool_version: toolVersion(),
    hash: hashPairs(pairs.map(({ id, hash }) => [id, hash])),
    canary: canaryOf(dataset),
    policy: verdictOn(dataset, entries, repositories),
    repositories,
    pairs: entries,
  };
}
