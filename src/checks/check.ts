import type { Pair } from '../dataset/pair/pair.js';
import type { Script } from '../dataset/pair/scripted-run.js';
import type { Variant } from '../dataset/variants.js';
import type { CheckId } from '../dataset/vocabulary.js';
import type { Attempt } from '../episodes/episode.js';
import { indent } from '../platform/text.js';
import type { Workspace } from '../sandbox/sandboxes.js';
import type { Survey } from './snapshot.js';

export interface Finding {
  status: 'pass' | 'warn' | 'fail' | 'skip';
  message: string;
  /** Set on a pass whose message a reviewer should read all the same. */
  note?: true;
}

/**
 * What a check may ask for. Each answer is worked out once for all checks. A fixture or patch that
 * does not apply throws an InputError, and a machine that cannot serve an EnvironmentError.
 */
export interface CheckContext {
  pair: Pair;
  workspace: (variant: Variant) => Promise<Workspace>;
  survey: () => Promise<Survey>;
  /** A scripted run and then the oracle, in fresh sandboxes. Another `repeat` runs it again. */
  trial: (variant: Variant, script: Script, repeat?: number) => Promise<Attempt>;
}

export interface Check {
  id: CheckId;
  run(context: CheckContext): Finding | Promise<Finding>;
}

const linesShown = 12;

/** A finding: what is so, and under it the lines that prove it. */
const finding =
  (status: Finding['status']) =>
  (headline: string, proof: string[] = [], hint?: string): Finding => {
    const more = proof.length > linesShown ? [`… and ${proof.length - linesShown} more`] : [];
    const shown = [...proof.slice(0, linesShown), ...more]
      .filter(Boolean)
      .map((line) => indent(line));
    return { status, message: [headline, ...shown, ...(hint ? [hint] : [])].join('\n') };
  };

export const pass = finding('pass');
export const warn = finding('warn');
export const fail = finding('fail');
export const skip = finding('skip');
export const note: typeof pass = (...said) => ({ ...pass(...said), note: true });
