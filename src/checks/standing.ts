// A pair's standing says whether it has passed its checks and its reviews. Reading it runs nothing.

import { requiredAnnotators } from '../annotation/consensus.js';
import type { Pair } from '../dataset/pair/pair.js';
import { Cache } from '../platform/cache.js';
import { listApprovals, type Approvals } from '../review/approvals.js';

type CheckOutcome = 'passed' | 'failed';

export interface Standing {
  /** The result of the last full check of this content on this machine. */
  checks: CheckOutcome | 'unchecked';
  approvals: Approvals;
  accepted: boolean;
}

/** Outcomes are in the user's cache, so a dataset cannot arrive with its checks already passed. */
const outcomes = new Cache<CheckOutcome>('standing');

/** The content hash leaves out a repository's `noise`, which can change what the checks find. */
const toKey = (pair: Pair) => [pair.hash, pair.repo.spec.noise];

export const readCheckOutcome = (pair: Pair): Standing['checks'] =>
  outcomes.get(toKey(pair)) ?? 'unchecked';

export function recordCheckOutcome(pair: Pair, outcome: CheckOutcome): void {
  if (readCheckOutcome(pair) !== outcome) outcomes.set(toKey(pair), outcome);
}

export function readStanding(pair: Pair): Standing {
  const checks = readCheckOutcome(pair);
  const approvals = listApprovals(pair);
  const accepted = checks === 'passed' && approvals.people.length >= requiredAnnotators;
  return { checks, approvals, accepted };
}
