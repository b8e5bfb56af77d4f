// Chooses the pairs that are fit for a release, and freezes them under releases/.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { requiredAnnotators } from '../annotation/consensus.js';
import { checkPairs, type CheckOptions, type PairReport } from '../checks/check-pairs.js';
import { checkName, type Dataset } from '../dataset/dataset.js';
import { tryLoadPair, type LoadedPair } from '../dataset/pair/pair.js';
import { selectPairs } from '../dataset/pair/selection.js';
import { releaseNames } from '../dataset/releases.js';
import { trackIgnoredFiles } from '../dataset/source-folder.js';
import { writeFolderAtomic } from '../platform/atomic.js';
import { groupBy } from '../platform/collections.js';
import { EnvironmentError, formatProblem, InputError, type Problem } from '../platform/errors.js';
import { listApprovals } from '../review/approvals.js';
import { readSourceDate } from '../repos/history.js';
import { describeRelease, listDistinctRepos, type ReleaseDescription } from './manifest.js';
import { readReleaseFiles } from './verify.js';
import { writeRelease } from './write.js';

export interface FreezeReleaseOptions extends CheckOptions {
  /** By default the next of v1, v2 and so on. */
  name?: string;
  /** Also takes pairs that pass their checks but lack two people's approval. The card says so. */
  unreviewed?: boolean;
  dryRun?: boolean;
}

export interface Frozen {
  /** This is null for a dry run. */
  folder: string | null;
  release: ReleaseDescription;
  left_out: { pair: string; reason: string }[];
}

/** Freezes the accepted pairs as releases/<name>. Each is checked first, with the cache's help. */
export async function freezeRelease(
  dataset: Dataset,
  options: FreezeReleaseOptions = {},
): Promise<Frozen> {
  const name = checkName(options.name ?? chooseNextName(dataset), 'release');
  const folder = join(dataset.root, 'releases', name);
  const nameIsTaken = {
    file: `releases/${name}`,
    message: 'this exists already',
    hint: 'A release never changes. Give a new name.',
  };
  if (existsSync(folder)) throw new InputError(nameIsTaken);

  const { pairs, results, leftOut } = await choosePairs(dataset, options);
  if (!pairs.length) throw new InputError(explainEmptyRelease(leftOut, options.unreviewed));
  const dates = new Map<string, string | undefined>();
  for (const repo of listDistinctRepos(pairs))
    dates.set(repo.name, await readSourceDate(repo, options));
  const release = describeRelease(dataset, name, pairs, results, dates);
  if (options.dryRun) return { folder: null, release, left_out: leftOut };

  const isWritten = await writeFolderAtomic(folder, (tempFolder) =>
    writeRelease(dataset, release, pairs, tempFolder),
  );
  if (!isWritten) throw new InputError(nameIsTaken);
  trackIgnoredFiles(folder, readReleaseFiles(folder));
  return { folder, release, left_out: leftOut };
}

function chooseNextName(dataset: Dataset): string {
  const numbers = releaseNames(dataset).map((name) => Number(/^v(\d+)$/.exec(name)?.[1] ?? 0));
  return `v${Math.max(0, ...numbers) + 1}`;
}

/** Reviews are looked at first, so that no time is spent on checking pairs that would be left out. */
async function choosePairs(dataset: Dataset, options: FreezeReleaseOptions) {
  const all = selectPairs(dataset, options.pairs).map((id) => tryLoadPair(dataset, id));
  const reasons = new Map(
    all.map((loaded) => [loaded.id, findReviewObstacle(loaded, options.unreviewed)]),
  );
  const listRemaining = () =>
    all.flatMap(({ id, pair }) => (pair && !reasons.get(id) ? [pair] : []));

  const ids = listRemaining().map(({ id }) => id);
  const reports = ids.length ? (await checkPairs(dataset, { ...options, pairs: ids })).pairs : [];
  for (const report of reports) reasons.set(report.id, findCheckObstacle(report));
  return {
    pairs: listRemaining(),
    results: new Map(reports.map(({ id, checks }) => [id, checks])),
    leftOut: [...reasons].flatMap(([pair, reason]) => (reason ? [{ pair, reason }] : [])),
  };
}

function findReviewObstacle({ pair, problems }: LoadedPair, takesUnreviewed = false) {
  if (!pair) return problems.map(formatProblem)[0];
  const { people, objections } = listApprovals(pair);
  if (people.length >= requiredAnnotators) return undefined;
  if (objections.length) return `${objections.join(' and ')} asked for changes`;
  return takesUnreviewed ? undefined : 'two people have not approved it';
}

/** A skipped check stops the release, whose contents must not depend on what this machine lacks. */
function findCheckObstacle({ id, checks }: PairReport): string | undefined {
  const listChecks = (wanted: string) =>
    checks.flatMap((check) => (check.status === wanted ? check.id : [])).join(', ');
  if (listChecks('fail')) return `it fails ${listChecks('fail')}`;
  if (listChecks('warn')) return `a warning of ${listChecks('warn')} is neither mended nor waived`;
  const skipped = checks.find(({ status }) => status === 'skip');
  if (!skipped) return undefined;
  const hint = 'Mend that, or name the other pairs with --pair.';
  throw new EnvironmentError(`${id} cannot be checked here: ${skipped.message}`, hint);
}

/** Lists the five commonest reasons for which pairs were left out. */
function explainEmptyRelease(leftOut: Frozen['left_out'], takesUnreviewed = false): Problem {
  const lines = [...groupBy(leftOut, ({ reason }) => reason.replace(/\n.*/s, ''))]
    .sort(([, a], [, b]) => b.length - a.length)
    .slice(0, 5)
    .map(([reason, [first, ...others]]) => {
      const more = others.length ? ` and ${others.length} more` : '';
      return `  ${first?.pair ?? ''}${more}: ${reason}`;
    });
  const headline = takesUnreviewed ? 'no pair can be released' : 'no pair is accepted';
  const hint = takesUnreviewed
    ? '`paranoia check` says what is wrong with them.'
    : '`paranoia review` records approvals. --unreviewed takes pairs that only pass their checks.';
  return { message: [headline, ...lines].join('\n'), hint };
}
