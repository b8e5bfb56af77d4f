import { distance } from 'fastest-levenshtein';

/** One thing wrong with the user's input: where it is, what it is, and the way out. */
export interface Problem {
  file?: string;
  line?: number;
  message: string;
  hint?: string;
}

export function formatProblem({ file, line, message, hint }: Problem): string {
  const place = file ? `${file}${line ? `:${line}` : ''}: ` : '';
  return `${place}${message}${hint ? `\n  ${hint}` : ''}`;
}

/** Bad usage or input. The command exits with status 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly problems: Problem[];

  constructor(...problems: Problem[]) {
    super(problems.map(formatProblem).join('\n'));
    this.problems = problems;
  }
}

/** The machine lacks something: a program, an engine, an image. The command exits with status 3. */
export class EnvironmentError extends Error {
  override readonly name = 'EnvironmentError';

  constructor(message: string, hint?: string) {
    super(formatProblem({ message, hint }));
  }
}

/** Runs `read`, and adds what is wrong to `problems` so that one pass reports every file. */
export function collectProblems<T>(problems: Problem[], read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}

export const errorMessage = (error: unknown): string =>
  error instanceof Error ? error.message : String(error);

export const errorCode = (error: unknown): unknown => (error as { code?: unknown } | null)?.code;

/** The candidate that `word` is most likely a misspelling of. */
export function findNearest(word: string, candidates: Iterable<string>): string | undefined {
  let best: string | undefined;
  let least = Math.max(2, Math.floor(word.length / 4)) + 1;
  for (const candidate of candidates) {
    const [given, known] = [word.toLowerCase(), candidate.toLowerCase()];
    // Of two that are equally far, the one that the word begins is the likelier.
    const edits = distance(given, known) - (known.startsWith(given) ? 0.5 : 0);
    if (edits < least && edits < word.length) [best, least] = [candidate, edits];
  }
  return best;
}

/** A hint that opens with the near miss, if there is one. */
export function didYouMean(word: string, candidates: Iterable<string>, wayOut: string): string {
  const match = findNearest(word, candidates);
  return match ? `Did you mean "${match}"? ${wayOut}` : wayOut;
}

/** Runs `action`, and gives undefined if it fails with one of the error codes. */
export function ignoreErrorCodes<T>(codes: string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(String(errorCode(error)))) return undefined;
    throw error;
  }
}
