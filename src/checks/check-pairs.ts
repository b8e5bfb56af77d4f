import { posix } from 'node:path';
import pLimit from 'p-limit';
import type { Dataset } from '../dataset/dataset.js';
import { loadableRepos } from '../dataset/repo.js';
import { selectPairs } from '../dataset/selection.js';
import { defaultJobs, inParallel } from '../platform/pool.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import type { OnCheck, PairReport } from './check-pair.js';
import { checkUnlessUnchanged } from './unchanged.js';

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
