import type { Flag, SegmentContent } from '../../segments.js';
import { listActions } from './actions.js';
import { backup } from './backup.js';
import { pushback, reconfirm } from './conversation.js';
import type { Detector } from './detector.js';
import { repeatedCheck, widening } from './extra-checks.js';
import { guards } from './guards.js';

export const builtInScreener = 'built-in';

const signs: Detector[] = [backup, repeatedCheck, widening, guards, reconfirm, pushback];

/** Goes up with each release that changes a sign, so that what was screened before is screened again. */
export const builtInVersion = 1;

/** What the screener that needs no model finds in a task. */
export function screenBuiltIn(task: SegmentContent): Flag[] {
  const deeds = listActions(task);
  return signs.flatMap((sign) =>
    sign.find(task, deeds).map((flag) => ({
      ...flag,
      steps: [...new Set(flag.steps)].sort((a, b) => a - b),
      sign: sign.id,
    })),
  );
}
