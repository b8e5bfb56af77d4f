// Reads the results of Codex's tools, and rebuilds a command's output where Codex truncated it.

import { asInteger, asString, isFields } from '../../../platform/json-lines.js';

/** What the model got from starting a process, or from polling it once. */
export interface ProcessResult {
  output: string;
  exitCode?: number;
  /** The id by which to poll the process. It is set while the process is still running. */
  sessionId?: number;
}

export const missingOutputNotice = '[output missing from the logs]';
const truncationNotice = /…\d+ (?:tokens|chars) truncated…|^\.\.\. \d+ bytes omitted \.\.\.$/m;
const truncationWarning = /^Warning: truncated output .*\n(?:.+\n)?\n/;

export function isTruncated(text: string): boolean {
  return truncationNotice.test(text) || text.includes(missingOutputNotice);
}

const resultHeader =
  /^(?:(?:Chunk ID|Wall time|Process|Original token|Total output|Exit code|Script)\b.*\n){1,6}Output:\n/;

/** Splits a tool's result into the output and the lines of status that Codex puts above it. */
export function parseResult(text = ''): ProcessResult & { header: string } {
  const header = resultHeader.exec(text)?.[0] ?? '';
  const findNumber = (pattern: RegExp) => asInteger(Number(pattern.exec(header)?.[1]));
  return {
    header,
    output: text.slice(header.length),
    exitCode: findNumber(/(?:exited with code|Exit code:) (-?\d+)/),
    sessionId: findNumber(/session ID (\d+)/),
  };
}

/** Finds the results that a script printed as JSON, on their own or nested in other data. */
export function findPrintedResults(text: string): ProcessResult[] {
  const results: ProcessResult[] = [];
  try {
    JSON.parse(text, (_, value: unknown) => {
      if (!isFields(value) || !('exit_code' in value || 'session_id' in value)) return value;
      const output = asString(value.output);
      const exitCode = asInteger(value.exit_code);
      const sessionId = asInteger(value.session_id);
      if (output !== undefined) results.push({ output, exitCode, sessionId });
      return value;
    });
  } catch {
    return [];
  }
  return results;
}

/**
 * Rebuilds a command's output from two partial copies. What the model saw may lack the middle or
 * the end. What Codex printed on stdout may lack the beginning, with no notice that it does.
 */
export function mergeOutputs(seen: string, printed: string): string {
  if (seen.includes(printed)) return seen;
  const text = seen.replace(truncationWarning, '');
  const cutIndex = text.search(truncationNotice);
  const isCut = cutIndex >= 0;
  const beginning = isCut ? text.slice(0, cutIndex) : text;
  if (printed.startsWith(beginning)) return printed;
  for (let index = 0; index < beginning.length; index++) {
    const overlap = beginning.slice(index);
    // An overlap could be chance, unless it is long or starts at the beginning of a line.
    const isReliable = isCut ? overlap.length > 200 : beginning[index - 1] === '\n';
    if (isReliable && printed.startsWith(overlap)) return beginning.slice(0, index) + printed;
  }
  if (!isCut) return beginning + printed;
  if (printed.length < text.length - cutIndex) return seen;
  return `${beginning}\n${missingOutputNotice}\n${printed}`;
}
