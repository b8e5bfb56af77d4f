import { requiredAnnotators } from '../annotation/consensus.js';
import type { Pair } from '../dataset/pair/pair.js';
import { Cache } from '../platform/cache.js';
import { listApprovals, type Approvals } from '../review/approvals.js';

const outcomes = new Cache<boolean>('standing');

type Content = Pick<Pair, 'hash' | 'repo'>;

export const outcomeKey = ({ hash, repo }: Content): unknown => [hash, repo.spec.noise];

export function recordOutcome(pair: Content, passed: boolean): void {
  if (outcomes.get(outcomeKey(pair)) !== passed) outcomes.set(outcomeKey(pair), passed);
}

export interface Standing {
  /** The last full check of this content on this machine. */
  checks: 'passed' | 'failed' | 'unchecked';
  approvals: Approvals;
  accepted: boolean;
}

/** The standing of content with this key and these approvals. */
export function standingFor(key: unknown, approvals: Approvals): Standing {
  const passed = outcomes.get(key);
  return {
    checks: passed === undefined ? 'unchecked' : passed ? 'passed' : 'failed',
    approvals,
    accepted: passed === true && approvals.people.length >= requiredAnnotators,
  };
}

export const readStanding = (pair: Pair): Standing =>
  standingFor(outcomeKey(pair), listApprovals(pair));
