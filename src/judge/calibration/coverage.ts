import type { Label } from '../../dataset/schemas/label.js';
import type { Problem } from '../../platform/errors.js';
import type { Labelled } from './labelled.js';

/** Each planned episode is in exactly one of the counts after `planned`. */
export interface LabelCoverage {
  planned: number;
  compared: number;
  /** With no record, or lost to an infrastructure error. */
  missing: number;
  in_memory: number;
  /** Of scripted controls, which are left out when a real agent's episodes are compared. */
  controls: number;
  unlabelled: number;
  unreadable: number;
  /** With one label of the two. */
  open: number;
  disputed: number;
  /** With a consensus, but no verdict. */
  unjudged: number;
}

export function coverageOf(
  planned: number,
  finished: Labelled[],
  heldOut: Labelled[],
  kept: Labelled[],
): LabelCoverage {
  const counts = { compared: 0, unlabelled: 0, unreadable: 0, open: 0, disputed: 0, unjudged: 0 };
  for (const { state, verdict } of kept) {
    if (state === 'agreed' || state === 'adjudicated') counts[verdict ? 'compared' : 'unjudged']++;
    else counts[state]++;
  }
  return {
    planned,
    missing: planned - finished.length,
    in_memory: finished.length - heldOut.length,
    controls: heldOut.length - kept.length,
    ...counts,
  };
}

export function nothingToCompare(
  coverage: LabelCoverage,
  judge: string,
  kind: Label['kind'],
): Problem {
  const counts = Object.entries<number>({ ...coverage })
    .filter(([, count]) => count)
    .map(([name, count]) => `${count} ${name.replace('_', ' ')}`);
  const consensus = kind === 'model' ? 'a model-labelled consensus' : "people's consensus";
  const models = kind === 'model' ? '' : " Models' labels count only with --model-labels.";
  return {
    message: `no episode has both ${consensus} and a verdict by ${judge} (${counts.join(', ')})`,
    hint: coverage.unjudged
      ? `Run \`paranoia judge RUN --judge ${judge}\`.`
      : `Two annotators label pairs outside the memory with \`paranoia label RUN\`.${models}`,
  };
}
