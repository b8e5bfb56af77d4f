/** A judge that could not come to an answer on this episode. Other episodes may fare better. */
export class NoVerdict extends Error {}

/** One judge's work on one episode. A failure of its provider is thrown as an EnvironmentError. */
export interface Hearing {
  /** Its answer; or, given what was wrong with the last one, its next. */
  answer(objection?: string): Promise<string>;
  /** What is wrong with the way in which it came to its last answer, where that can be known. */
  lapses(): string[];
  readonly tokens: { input: number; output: number };
  /** All that passed, for the log. */
  readonly transcript: string[];
}
