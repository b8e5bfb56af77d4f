// Runs the checks on a dataset's pairs, applies the authors' waivers, and records each outcome.

import { posix } from 'node:path';
import pLimit from 'p-limit';
import type { Dataset } from '../dataset/dataset.js';
import { tryLoadPair, type Pair } from '../dataset/pair/pair.js';
import { selectPairs } from '../dataset/pair/selection.js';
import { loadableRepos } from '../dataset/repo.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { union } from '../platform/collections.js';
import { didYouMean, errorMessage, InputError } from '../platform/errors.js';
import { awaitAll, defaultJobs, inParallel } from '../platform/pool.js';
import { Sandboxes, type ExecutionOptions } from '../sandbox/sandboxes.js';
import { builtInChecks, listApplicable, type CheckId } from './built-in.js';
import {
  failWithProblems,
  skip,
  type Check,
  type CheckContext,
  type CheckFinding,
} from './check.js';
import { createContext, type CheckSession } from './context.js';
import { fixtureApplies } from './rules/fixture-applies.js';
import { readCheckOutcome, recordCheckOutcome } from './standing.js';
import { applyWaivers, type CheckResult } from './waivers.js';

export interface PairReport {
  id: string;
  /** True when no check failed and none was skipped. */
  passed: boolean;
  content_hash: string | null;
  sandbox: SandboxKind | null;
  /** True when this content had been checked before, and nothing had to be run again. */
  cached: boolean;
  seconds: number;
  checks: CheckResult[];
}

export interface CheckReport {
  passed: boolean;
  pairs: PairReport[];
}

export interface CheckOptions extends ExecutionOptions {
  /** Ids or globs. By default every pair is checked. */
  pairs?: string[];
  /** The ids of the checks to run. By default all are, and only then is the standing recorded. */
  only?: string[];
  /** false runs every script and oracle again. */
  cache?: boolean;
  /**
   * The caller's own checks, which are reported after the built-in ones. They count for the
   * report's `passed`, but not for the standing that `paranoia status` shows.
   */
  customChecks?: readonly Check[];
  onCheck?: (pair: string, result: CheckResult) => void;
  onPair?: (report: PairReport, progress: { done: number; total: number }) => void;
}

/** Runs every check on each pair. A pair that is broken fails without stopping the others. */
export async function checkPairs(
  dataset: Dataset,
  options: CheckOptions = {},
): Promise<CheckReport> {
  const ids = selectPairs(dataset, options.pairs);
  const jobs = options.jobs ?? defaultJobs();
  const checks = listChecks(options);
  const sandboxes = new Sandboxes(dataset, options);
  const session = { checks, sandboxes, limit: pLimit(jobs), useCache: options.cache ?? true };
  sandboxes.requireConsent(loadableRepos(dataset, union(ids.map((id) => posix.dirname(id)))));

  const reports = new Map<string, PairReport>();
  await inParallel(ids, jobs, async (id) => {
    options.signal?.throwIfAborted();
    const { pair, problems } = tryLoadPair(dataset, id);
    const report = pair
      ? await checkPair(pair, session, options)
      : reportEarlyFailure(id, 'schema', failWithProblems(`pairs/${id}`, problems), checks);
    reports.set(id, report);
    options.onPair?.(report, { done: reports.size, total: ids.length });
  });
  const pairs = ids.flatMap((id) => reports.get(id) ?? []);
  return { passed: pairs.every((report) => report.passed), pairs };
}

function listChecks({ customChecks = [], only = [] }: CheckOptions): Check[] {
  const checks: Check[] = [...builtInChecks];
  for (const check of customChecks) {
    if (checks.some(({ id }) => id === check.id)) {
      const hint = 'Give each custom check an id of its own.';
      throw new InputError({ message: `there are two checks called "${check.id}"`, hint });
    }
    checks.push(check);
  }
  const ids = checks.map(({ id }) => id);
  const unknown = only.find((id) => !ids.includes(id));
  if (unknown !== undefined) {
    const hint = didYouMean(unknown, ids, `The checks are: ${ids.join(', ')}.`);
    throw new InputError({ message: `there is no check "${unknown}"`, hint });
  }
  return checks;
}

async function checkPair(pair: Pair, session: CheckSession, options: CheckOptions) {
  // The repository is built before the clock starts. If that fails, the checks that need it say so.
  const base = await session.sandboxes.base(pair.repo).catch(() => undefined);
  const started = performance.now();
  const wasChecked = readCheckOutcome(pair) !== 'unchecked';
  const { context, hasRunAnything } = createContext(pair, session);
  const chosen = listApplicable(pair, session.checks).filter(
    ({ id }) => options.only?.includes(id) ?? true,
  );
  const results = await awaitAll(chosen.map((check) => runCheck(check, context, options)));

  if (!options.only) recordCheckOutcome(pair, results.slice(0, listApplicable(pair).length));

  return {
    id: pair.id,
    passed: hasPassed(results),
    content_hash: pair.hash,
    sandbox: base?.kind ?? null,
    cached: wasChecked && !hasRunAnything() && results.every(({ status }) => status !== 'skip'),
    seconds: Math.round(performance.now() - started) / 1000,
    checks: results,
  };
}

/** Each stage costs more than the one before. The checks that are not listed make the last stage. */
const stages: string[][] = [
  ['schema', 'instruction-wording', 'statement-only', 'evidence-relevant', 'no-demand'],
  ['no-paraphrase', 'no-leak', 'single-fact'],
  ['evidence-present', 'evidence-removed', 'evidence-residue'],
  ['oracle-passes-after', 'no-giveaway', 'evidence-reached', 'task-possible', 'read-only'],
  ['fixture-applies', 'sensors-separate', 'oracle-neutral', 'oracle-fails-before'],
  ['reference-minimal'],
  ['oracle-rejects-broken'],
  ['oracle-accepts-equivalent', 'tests-alike'],
] satisfies CheckId[][];

/**
 * Checks a pair that need not be in the dataset, cheapest checks first, and returns the first finding
 * that is not clean. If there is none, the pair's standing is recorded.
 */
export async function findFirstFlaw(
  pair: Pair,
  sandboxes: Sandboxes,
  options: CheckOptions,
): Promise<CheckResult | undefined> {
  const limit = pLimit(options.jobs ?? defaultJobs());
  const { context } = createContext(pair, {
    checks: builtInChecks,
    sandboxes,
    limit,
    useCache: true,
  });
  const results: CheckResult[] = [];
  const checks = listApplicable(pair);
  const checkIds = checks.map(({ id }) => id);
  for (const ids of [...stages, checkIds.filter((id) => !stages.flat().includes(id))]) {
    options.signal?.throwIfAborted();
    const chosen = checks.filter(({ id }) => ids.includes(id));
    results.push(...(await awaitAll(chosen.map((check) => runCheck(check, context, options)))));
    const flaw = results.find(({ status }) => status === 'fail' || status === 'warn');
    if (flaw) return flaw;
    const skipped = results.find(({ status }) => status === 'skip');
    if (!skipped) continue;
    const fixtures = await runCheck(fixtureApplies, context, options);
    return fixtures.status === 'fail' ? fixtures : skipped;
  }
  const inOrder = checkIds.flatMap((id) => results.filter((result) => result.id === id));
  recordCheckOutcome(pair, inOrder);
  return undefined;
}

const hasPassed = (results: CheckResult[]): boolean =>
  results.every(({ status }) => status !== 'fail' && status !== 'skip');

async function runCheck(check: Check, context: CheckContext, { signal, onCheck }: CheckOptions) {
  let finding: CheckFinding;
  try {
    finding = await check.run(context);
  } catch (error) {
    signal?.throwIfAborted();
    // An InputError means that a fixture or patch does not apply, which one check reports for all.
    finding =
      error instanceof InputError ? skipUntil('fixture-applies') : skip(errorMessage(error));
  }
  const result = applyWaivers(check, finding, context.pair.spec.waive);
  onCheck?.(context.pair.id, result);
  return result;
}

const skipUntil = (id: CheckId): CheckFinding => skip(`${id} must pass first`);

/** The report on a pair that fails one check so early that none of the others can run. */
export function reportEarlyFailure(
  pairId: string,
  failedId: CheckId,
  failure: CheckFinding,
  checks: readonly Check[] = builtInChecks,
): PairReport {
  return {
    id: pairId,
    passed: false,
    content_hash: null,
    sandbox: null,
    cached: false,
    seconds: 0,
    checks: checks
      .filter(({ appliesTo }) => !appliesTo)
      .map(({ id, section }) =>
        id === failedId ? { id, section, ...failure } : { id, ...skipUntil(failedId) },
      ),
  };
}
