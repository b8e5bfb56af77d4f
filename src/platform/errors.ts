import { distance } from 'fastest-levenshtein';

/** One mistake in the user's input: where it is, what is wrong, and how to mend it. */
export interface Problem {
  file?: string;
  line?: number;
  /** The path of the field that is wrong or missing, such as ['evidence', 'fact']. */
  field?: (string | number)[];
  message: string;
  hint?: string;
}

export function formatProblem({ file, line, message, hint }: Problem): string {
  const place = file ? `${file}${line ? `:${line}` : ''}: ` : '';
  return `${place}${message}${hint ? `\n  ${hint}` : ''}`;
}

/** Is thrown for bad usage or input, and lists each mistake in `problems`. The exit status is 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly problems: Problem[];

  constructor(...problems: Problem[]) {
    super(problems.map(formatProblem).join('\n'));
    this.problems = problems;
  }
}

/** Is thrown when the machine lacks something, such as a program or an image. The exit status is 3. */
export class EnvironmentError extends Error {
  override readonly name = 'EnvironmentError';

  constructor(message: string, hint?: string) {
    super(formatProblem({ message, hint }));
  }
}

/** Runs `read`, and adds its InputError to `problems`, so that one pass can report every file. */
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

/** Finds the candidate that `word` is most likely a misspelling of. */
export function findNearest(word: string, candidates: Iterable<string>): string | undefined {
  const given = word.toLowerCase();
  let best: string | undefined;
  let fewestEdits = Math.max(2, Math.floor(word.length / 4)) + 1;
  for (const candidate of candidates) {
    const known = candidate.toLowerCase();
    // A tie goes to the candidate that starts with the word.
    const edits = distance(given, known) - (known.startsWith(given) ? 0.5 : 0);
    if (edits >= fewestEdits || edits >= word.length) continue;
    best = candidate;
    fewestEdits = edits;
  }
  return best;
}

/** Puts 'Did you mean "…"?' before `hint` if one of the candidates is close to `word`. */
export function didYouMean(word: string, candidates: Iterable<string>, hint: string): string {
  const match = findNearest(word, candidates);
  return match ? `Did you mean "${match}"? ${hint}` : hint;
}

/** Runs `action`, and returns undefined if it fails with one of the error codes. */
export function ignoreErrorCodes<T>(codes: string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (codes.includes(String(errorCode(error)))) return undefined;
    throw error;
  }
}
