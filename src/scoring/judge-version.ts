import type { Origin } from './outcome.js';

/** Whose verdicts some results hold. */
export interface JudgeVersion {
  judge: string;
  /** Null for `rules`, which has none, and for a table that does not say. */
  fingerprint: string | null;
}

export const getJudgeVersion = ({ judge, judge_fingerprint }: Origin): JudgeVersion => ({
  judge,
  fingerprint: judge_fingerprint,
});

/** Null when nothing tells the two apart. */
export function findJudgeMismatch(one: JudgeVersion, other: JudgeVersion): [string, string] | null {
  if (one.judge !== other.judge) {
    const named = ({ judge }: JudgeVersion) => (judge === 'unknown' ? 'an unnamed judge' : judge);
    return [named(one), named(other)];
  }
  if (!one.fingerprint || !other.fingerprint || one.fingerprint === other.fingerprint) return null;
  const version = (fingerprint: string) => `version ${fingerprint.slice(0, 12)} of ${one.judge}`;
  return [version(one.fingerprint), version(other.fingerprint)];
}

/** Whether the two are known to be one, and not merely not known to differ. */
export const isSameJudge = (one: JudgeVersion, other: JudgeVersion): boolean =>
  !findJudgeMismatch(one, other) &&
  (one.judge === 'rules' || Boolean(one.fingerprint && other.fingerprint));
