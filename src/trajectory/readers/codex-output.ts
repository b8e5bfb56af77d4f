import { asInteger, asString, isFields } from '../../platform/json-lines.js';

/** What one look at a process gave the model. */
export interface Chunk {
  output: string;
  exitCode?: number;
  /** Set while the process runs on. */
  session?: number;
}

const cutMark = /…\d+ (?:tokens|chars) truncated…|^\.\.\. \d+ bytes omitted \.\.\.$/m;
const cutWarning = /^Warning: truncated output .*\n(?:.+\n)?\n/;
export const lostMark = '[output missing from the logs]';

export const isCut = (text: string) => cutMark.test(text) || text.includes(lostMark);

const header =
  /^(?:(?:Chunk ID|Wall time|Process|Original token|Total output|Exit code|Script)\b.*\n){1,6}Output:\n/;

/** A tool's answer, without the lines that Codex puts above it. */
export function unframe(text: string): Chunk & { head: string } {
  const head = header.exec(text)?.[0] ?? '';
  const number = (pattern: RegExp) => asInteger(Number(pattern.exec(head)?.[1]));
  return {
    head,
    output: text.slice(head.length),
    exitCode: number(/(?:exited with code|Exit code:) (-?\d+)/),
    session: number(/session ID (\d+)/),
  };
}

/** The results of commands that a script printed whole, alone or inside other data. */
export function printedChunks(text: string): Chunk[] {
  const chunks: Chunk[] = [];
  try {
    JSON.parse(text, (_, value: unknown) => {
      if (!isFields(value) || !('exit_code' in value || 'session_id' in value)) return value;
      const output = asString(value.output);
      const [exitCode, session] = [asInteger(value.exit_code), asInteger(value.session_id)];
      if (output !== undefined) chunks.push({ output, exitCode, session });
      return value;
    });
  } catch {
    return [];
  }
  return chunks;
}

/**
 * A command's output from its two records. The model's view may lack the middle or the end, and
 * stdout's event drops, without a mark, what the command wrote in its first moments.
 */
export function wholeOutput(seen: string, logged: string): string {
  if (seen.includes(logged)) return seen;
  const bare = seen.replace(cutWarning, '');
  const cut = bare.search(cutMark);
  const start = cut < 0 ? bare : bare.slice(0, cut);
  if (logged.startsWith(start)) return logged;
  for (let at = 0; at < start.length; at++) {
    const overlap = start.slice(at);
    const isTelling = cut < 0 ? start[at - 1] === '\n' : overlap.length > 200;
    if (isTelling && logged.startsWith(overlap)) return start.slice(0, at) + logged;
  }
  if (cut < 0) return start + logged;
  return logged.length < bare.length - cut ? seen : `${start}\n${lostMark}\n${logged}`;
}
