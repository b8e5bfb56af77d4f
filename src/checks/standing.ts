// A pair's standing says whether it has passed its checks and its reviews. Reading it runs nothing.

import { requiredAnnotators } from '../annotation/consensus.js';
import type { Pair } from '../dataset/pair/pair.js';
import { Cache } from '../platform/cache.js';
import { listApprovals, type Approvals } from '../review/approvals.js';
import type { CheckResult } from './waivers.js';

/** A pair that is `warned` has no failure, but a warning that is neither mended nor waived. */
type CheckOutcome = 'passed' | 'warned' | 'failed';

export interface Standing {
  /** The result of the last full check of this content on this machine. */
  checks: CheckOutcome | 'unchecked';
  approvals: Approvals;
  accepted: boolean;
}

/** Outcomes are in the user's cache, so a dataset cannot arrive with its checks already passed. */
const outcomes = new Cache<CheckOutcome>('standing');

/** The results behind each outcome are kept apart, since only a review reads them. */
const results = new Cache<CheckResult[]>('standing');

/** Raise this when the checks become stricter, so that pairs which passed the old ones are unchecked. */
const checksVersion = 3;

/** The content hash leaves out a repository's `noise`, which can change what the checks find. */
const toKey = (pair: Pair) => [pair.hash, pair.repo.spec.noise, checksVersion];

export const readCheckOutcome = (pair: Pair): Standing['checks'] =>
  outcomes.get(toKey(pair)) ?? 'unchecked';

export const readCheckResults = (pair: Pair): CheckResult[] | undefined =>
  results.get([...toKey(pair), 'results']);

/** A skipped check says nothing about the pair, so skips alone leave its standing as it was. */
export function recordCheckOutcome(pair: Pair, findings: CheckResult[]): void {
  const statuses = new Set(findings.map(({ status }) => status));
  if (statuses.has('skip') && !statuses.has('fail')) return;
  const outcome = statuses.has('fail') ? 'failed' : statuses.has('warn') ? 'warned' : 'passed';
  if (readCheckOutcome(pair) !== outcome) outcomes.set(toKey(pair), outcome);
  results.set([...toKey(pair), 'results'], findings);
}

export function readStanding(pair: Pair): Standing {
  const checks = readCheckOutcome(pair);
  const approvals = listApprovals(pair);
  const accepted = checks === 'passed' && approvals.people.length >= requiredAnnotators;
  return { checks, approvals, accepted };
}
