// A session is one conversation with a model judge about one episode. This file asks a session for
// its answer, and sends the answer back for correction until it is valid.

import type { Answer } from '../../dataset/schemas/judging.js';
import type { Tokens } from '../../dataset/schemas/record.js';
import { plural } from '../../platform/text.js';
import type { JudgeSettings } from '../settings.js';
import type { JudgeMaterial } from './material.js';
import { formatBullets } from './prompt.js';
import { validateVerdict } from './validate-verdict.js';

/** The judge could not decide this episode. It may still succeed on other episodes. */
export class NoVerdictError extends Error {}

/** What a session has cost, and every message of it for the log beside the verdict. */
export interface SessionLog {
  /** An outside judge's tokens are unknown. */
  tokens?: Required<Tokens>;
  transcript: string[];
}

export interface JudgeSession {
  readonly log: SessionLog;
  /**
   * Gets the judge's answer. `correction` says what was wrong with its previous answer. A failure
   * of the provider is thrown as an EnvironmentError.
   */
  answer(correction?: string): Promise<string>;
  /** Lists faults in how the last answer was reached, such as steps that the judge never read. */
  listFaults?(): string[];
}

/** Gives the judge's first valid answer, and the number of corrections that it needed. */
export async function requestValidAnswer(
  session: JudgeSession,
  material: JudgeMaterial,
  settings: JudgeSettings,
): Promise<{ answer: Answer; corrections: number }> {
  let correction: string | undefined;
  for (let corrections = 0; ; corrections++) {
    const parsed = await validateVerdict(await session.answer(correction), material);
    const problems = [...(session.listFaults?.() ?? []), ...(parsed.problems ?? [])];
    if (!parsed.problems && !problems.length) return { answer: parsed.value, corrections };
    if (corrections === settings.corrections) {
      const shown = problems.slice(0, 3).join('; ');
      throw new NoVerdictError(`after ${plural(corrections + 1, 'answer')}, ${shown}`);
    }
    correction = settings.prompts.correct({ problems: formatBullets(problems) });
  }
}
