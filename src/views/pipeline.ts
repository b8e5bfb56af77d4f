import { plural } from '../platform/text.js';
import type { DatasetCounts } from '../status/status.js';
import { joined } from './amounts.js';

export const stages = [
  'mine',
  'taxonomy',
  'author',
  'check',
  'review',
  'run',
  'judge',
  'report',
] as const;
export type Stage = (typeof stages)[number];

export function stageSummary(stage: Stage, counts: DatasetCounts): string {
  const {
    pairs,
    unfinished,
    passed,
    failed,
    unchecked,
    accepted,
    awaiting,
    objected,
    runs,
    episodes,
    judged,
  } = counts;
  const situations = Object.values(counts.situations);
  return {
    mine: counts.mined ?? 'no logs yet',
    taxonomy: `${situations.length} situations, ${situations.filter(Boolean).length} with a pair`,
    author: joined(
      `${plural(pairs, 'pair')} in ${plural(counts.repositories, 'repository', 'repositories')}`,
      unfinished && `${unfinished} unfinished`,
    ),
    check: joined(
      `${passed} passed`,
      failed - unfinished && `${failed - unfinished} failed`,
      unchecked && `${unchecked} unchecked`,
    ),
    review: joined(
      `${accepted} accepted`,
      awaiting && `${awaiting} waiting`,
      objected && `${objected} sent back`,
    ),
    run: `${plural(episodes, 'episode')} in ${plural(runs.length, 'run')}`,
    judge: `${judged} of ${episodes} judged`,
    report: judged ? 'scores are ready' : 'nothing to score yet',
  }[stage];
}

/** The most useful thing to do now, and the key that does it. */
export function nextStep(counts: DatasetCounts): { key: string; text: string } {
  const { repositories, pairs, unfinished, failed, unchecked, awaiting, objected, coverage } =
    counts;
  if (!repositories) return { key: 'r', text: 'add a repository' };
  if (!pairs) return { key: 'n', text: 'write your first pair' };
  if (unfinished) return { key: 'p', text: `finish ${plural(unfinished, 'pair')}` };
  if (unchecked) return { key: 'c', text: `check ${plural(unchecked, 'pair')}` };
  if (failed + objected) return { key: 'p', text: `mend ${plural(failed + objected, 'pair')}` };
  if (awaiting) return { key: 'v', text: `have ${plural(awaiting, 'pair')} reviewed` };
  if (!coverage.met) return { key: 'n', text: 'write a pair for a gap in the coverage' };
  return { key: 'R', text: 'run the pairs' };
}
