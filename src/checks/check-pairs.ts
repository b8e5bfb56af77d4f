import { posix } from 'node:path';
import pLimit from 'p-limit';
import { perDataset, type Dataset } from '../dataset/dataset.js';
import { readPairFolder } from '../dataset/pair/folder.js';
import { tryLoadPair, type LoadedPair, type Pair } from '../dataset/pair/pair.js';
import { selectPairs } from '../dataset/pair/selection.js';
import { loadableRepos, loadRepo } from '../dataset/repo.js';
import { taxonomyFolder } from '../dataset/taxonomy.js';
import {
  checkIds,
  heuristicChecks,
  type CheckId,
  type SandboxKind,
} from '../dataset/vocabulary.js';
import { Cache } from '../platform/cache.js';
import {
  collectProblems,
  errorMessage,
  formatProblem,
  InputError,
  type Problem,
} from '../platform/errors.js';
import { readTree } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { awaitAll, defaultJobs, inParallel } from '../platform/pool.js';
import { sizeLimits } from '../platform/text-file.js';
import type { Base } from '../sandbox/sandbox.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { fail, skip, type Finding } from './check.js';
import { contextFor, type Bench } from './context.js';
import { checks } from './rules/index.js';
import { recordOutcome } from './standing.js';

export interface CheckResult extends Finding {
  id: CheckId;
  /** The author's reason, when a finding was waived. The status is then pass. */
  waived?: string;
}

export interface PairReport {
  id: string;
  /** No check failed, and none was skipped. */
  passed: boolean;
  content_hash: string | null;
  sandbox: SandboxKind | null;
  cached: boolean;
  seconds: number;
  checks: CheckResult[];
}

const cachedReports = new Cache<CheckResult[]>('checks');

function withWaiver({ spec }: Pair, id: CheckId, finding: Finding): CheckResult {
  const waived = spec.waive?.[id];
  const isGuess =
    finding.status === 'warn' || (finding.status === 'fail' && heuristicChecks.includes(id));
  if (waived === undefined || !isGuess) return { id, ...finding };
  return { id, status: 'pass', message: `waived: ${waived}\n${finding.message}`, waived };
}

const unreadable = (problems: Problem[]): CheckResult[] =>
  checkIds.map((id) => ({
    id,
    ...(id === 'schema'
      ? fail(problems.map(formatProblem).join('\n'))
      : skip('schema must pass first')),
  }));

type Outcome = Pick<PairReport, 'checks' | 'sandbox' | 'cached'> & {
  /** False if it may be due to this machine, or to its being busy. */
  isLasting: boolean;
};

async function examine(
  pair: Pair,
  base: Base | undefined,
  bench: Bench,
  onCheck?: OnCheck,
): Promise<Outcome> {
  const { options } = bench.sandboxes;
  const { id, hash, situation, oracle, repo } = pair;
  const key = [id, hash, base?.key, situation, oracle, repo.spec.noise, options.limits];
  const sandbox = base?.kind ?? null;
  const cached = bench.useCache ? cachedReports.get(key) : undefined;
  if (cached) return { checks: cached, sandbox, cached: true, isLasting: true };

  const context = contextFor(pair, bench);
  const results = await awaitAll(
    checks.map(async (check) => {
      let finding: Finding;
      try {
        finding = await check.run(context);
      } catch (error) {
        options.signal?.throwIfAborted();
        finding = skip(
          error instanceof InputError ? 'fixture-applies must pass first' : errorMessage(error),
        );
      }
      const result = withWaiver(pair, check.id, finding);
      onCheck?.(pair.id, result);
      return result;
    }),
  );
  const isLasting = !context.timedOut() && results.every(({ status }) => status !== 'skip');
  if (isLasting) cachedReports.set(key, results);
  return { checks: results, sandbox, cached: false, isLasting };
}

export type OnCheck = (pair: string, result: CheckResult) => void;

export async function checkPair(
  loaded: LoadedPair,
  bench: Bench,
  onCheck?: OnCheck,
): Promise<PairReport & Outcome> {
  const { id, pair, problems } = loaded;
  // Before the clock starts: the build is the repository's, and its failure is the checks' to report.
  const base = pair && (await bench.sandboxes.base(pair.repo).catch(() => undefined));
  const began = performance.now();
  const { checks: results, ...how } = pair
    ? await examine(pair, base, bench, onCheck)
    : { checks: unreadable(problems), sandbox: null, cached: false, isLasting: false };
  const has = (status: Finding['status']) => results.some((result) => result.status === status);
  const passed = !has('fail') && !has('skip');
  // Checks that could not run here say nothing about the pair.
  if (pair && (passed || has('fail'))) recordOutcome(pair, passed);
  const seconds = Math.round(performance.now() - began) / 1000;
  return { id, passed, content_hash: pair?.hash ?? null, ...how, seconds, checks: results };
}

const passes = new Cache<PairReport | undefined>('checks');

const taxonomyHash = perDataset((dataset) => {
  const file = taxonomyFolder(dataset);
  return hashJson(readTree(file, { file, limit: sizeLimits.source, skip: () => false }));
});

/** Everything that a pair's report rests on, read but not parsed. */
async function inputsOf(dataset: Dataset, id: string, { sandboxes }: Bench) {
  const read = collectProblems([], () => ({
    repo: loadRepo(dataset, posix.dirname(id)),
    files: hashJson([readPairFolder(dataset.root, id).files, taxonomyHash(dataset)]),
  }));
  const base = read && (await sandboxes.base(read.repo).catch(() => undefined));
  if (!base) return undefined;
  const { repo, files } = read;
  return { repo, key: hashJson([id, files, repo.hash, repo.spec.noise, base.key, dataset.limits]) };
}

/** A pair that passed, and of which no byte has changed, is not even parsed: that is most of the cost. */
export async function checkUnlessUnchanged(
  dataset: Dataset,
  id: string,
  bench: Bench,
  onCheck?: OnCheck,
): Promise<PairReport> {
  const inputs = await inputsOf(dataset, id, bench);
  const known = inputs && bench.useCache ? passes.get(inputs.key) : undefined;
  if (inputs && known?.content_hash) {
    recordOutcome({ hash: known.content_hash, repo: inputs.repo }, true);
    return { ...known, cached: true, seconds: 0 };
  }
  const { isLasting, ...report } = await checkPair(tryLoadPair(dataset, id), bench, onCheck);
  // It may have been edited meanwhile.
  if (inputs && inputs.key === (await inputsOf(dataset, id, bench))?.key)
    passes.set(inputs.key, report.passed && isLasting ? report : undefined);
  return report;
}

export interface CheckOptions extends ExecutionOptions {
  /** Ids or globs. By default every pair. */
  pairs?: string[];
  /** false runs every script and oracle again. */
  cache?: boolean;
  onCheck?: OnCheck;
  onPair?: (report: PairReport, progress: { done: number; total: number }) => void;
}

export interface CheckReport {
  passed: boolean;
  pairs: PairReport[];
}

/** Runs the sixteen checks on each pair. A broken pair fails alone. */
export async function checkPairs(
  dataset: Dataset,
  options: CheckOptions = {},
): Promise<CheckReport> {
  const ids = selectPairs(dataset, options.pairs);
  const jobs = options.jobs ?? defaultJobs();
  const sandboxes = new Sandboxes(dataset, options);
  const names = new Set(ids.map((id) => posix.dirname(id)));
  sandboxes.requireConsent(loadableRepos(dataset, [...names]));
  const bench = { sandboxes, slot: pLimit(jobs), useCache: options.cache ?? true };
  const reports = new Map<string, PairReport>();
  await inParallel(ids, jobs, async (id) => {
    options.signal?.throwIfAborted();
    const report = await checkUnlessUnchanged(dataset, id, bench, options.onCheck);
    reports.set(id, report);
    options.onPair?.(report, { done: reports.size, total: ids.length });
  });
  const pairs = ids.flatMap((id) => reports.get(id) ?? []);
  return { passed: pairs.every(({ passed }) => passed), pairs };
}
