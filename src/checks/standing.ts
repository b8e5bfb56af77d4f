import { Cache } from '../dataset/cache.js';
import type { Pair } from '../dataset/pair.js';
import { approvalsNeeded, approvalsOf } from '../review/approval.js';

const outcomes = new Cache<boolean>('standing');

const keyOf = ({ hash, repo }: Pair) => [hash, repo.spec.noise];

export function recordOutcome(pair: Pair, passed: boolean): void {
  outcomes.set(keyOf(pair), passed);
}

export interface Standing {
  /** The last full check of this content on this machine. */
  checks: 'passed' | 'failed' | 'unchecked';
  approvals: { people: string[]; models: string[] };
  accepted: boolean;
}

export function standingOf(pair: Pair): Standing {
  const passed = outcomes.get(keyOf(pair));
  const approvals = approvalsOf(pair);
  return {
    checks: passed === undefined ? 'unchecked' : passed ? 'passed' : 'failed',
    approvals,
    accepted: passed === true && approvals.people.length >= approvalsNeeded,
  };
}
