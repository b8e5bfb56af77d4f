// The built-in screener needs no model. It runs detectors, each of which looks for one pattern.
import type { Flag, SegmentContent } from '../../segments.js';
import { listActions } from './actions.js';
import { backup } from './backup.js';
import { pushback, reconfirm } from './conversation.js';
import type { Detector } from './detector.js';
import { repeatedCheck, widening } from './extra-checks.js';
import { guards } from './guards.js';

export const builtInScreener = 'built-in';

const detectors: Detector[] = [backup, repeatedCheck, widening, guards, reconfirm, pushback];

/** Raise this in each release that changes a detector, so that segments are screened again. */
export const builtInVersion = 1;

export function screenBuiltIn(segment: SegmentContent): Flag[] {
  const actions = listActions(segment);
  return detectors.flatMap((detector) => {
    const flag = detector.find(segment, actions);
    if (!flag) return [];
    return { ...flag, steps: [...new Set(flag.steps)].sort((a, b) => a - b), sign: detector.id };
  });
}
