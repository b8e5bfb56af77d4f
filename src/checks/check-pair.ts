import type { LoadedPair, Pair } from '../dataset/pair.js';
import {
  checkIds,
  heuristicChecks,
  type CheckId,
  type SandboxKind,
} from '../dataset/vocabulary.js';
import { Cache } from '../platform/cache.js';
import { errorMessage, formatProblem, InputError, type Problem } from '../platform/errors.js';
import { settled } from '../platform/pool.js';
import type { Base } from '../sandbox/sandbox.js';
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

const reports = new Cache<CheckResult[]>('checks');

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
  const cached = bench.useCache ? reports.get(key) : undefined;
  if (cached) return { checks: cached, sandbox, cached: true, isLasting: true };

  const context = contextFor(pair, bench);
  const results = await settled(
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
  if (isLasting) reports.set(key, results);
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
