// An episode says several things twice: the reply is also a step, and an edit is both a call and a
// part of the diff. Judges and annotators are first shown each once, and can ask for the rest.

import { latin1ToUtf8, parsePatch, type FilePatch } from '../dataset/pair/patch-parser.js';
import { getPatchedPath } from '../dataset/pair/patch.js';
import { collectProblems } from '../platform/errors.js';
import type { Step, ToolCall } from '../trajectory/trajectory.js';

/** Gives the number of the agent's last step whose message is the reply, if there is one. */
export function findReplyStep(steps: Step[], reply: string): number | undefined {
  const text = reply.trim();
  const index = steps.findLastIndex(
    ({ source, message }) => source === 'agent' && message.trim() === text,
  );
  return text && index >= 0 ? index + 1 : undefined;
}

/** A diff that cannot be parsed has no files here, so nothing is shortened. */
const parseDiff = (diff: string): FilePatch[] =>
  collectProblems([], () => parsePatch('diff', Buffer.from(diff).toString('latin1'))) ?? [];

const listLines = ({ hunks }: FilePatch): string[] => hunks.flatMap(({ lines }) => lines);

const dataFile =
  /(\.(csv|tsv|json|jsonl|ndjson|log|lock|snap|svg|dat)|-lock\.yaml|(^|\/)go\.sum)$/i;
const maxWholeDataLines = 40;
export const shownDataLines = 10;

/** Says how many lines of a file's diff are left out. Only long data and deleted files lose any. */
export function countHiddenLines(file: FilePatch): number {
  const { length } = listLines(file);
  const isBulk = file.to === null || dataFile.test(file.to);
  return isBulk && length > maxWholeDataLines ? length - shownDataLines : 0;
}

/** Cuts long data files and binary content from a diff, and says where the file `name` has them. */
export function abridgeDiff(diff: string, name: string): string {
  const lines = diff.split(/(?<=\n)/);
  const files = parseDiff(diff);
  const parts = [lines.slice(0, (files[0]?.line ?? Infinity) - 1).join('')];
  let offset = parts.join('').length;
  for (const [index, file] of files.entries()) {
    const own = lines.slice(file.line - 1, (files[index + 1]?.line ?? Infinity) - 1);
    const whole = own.join('');
    if (file.binary.length) parts.push(whole.replace(/^GIT binary patch\n[^]*/m, '[binary]\n'));
    else if (countHiddenLines(file)) {
      const kept = own.findIndex((line) => line.startsWith('@@')) + 1 + shownDataLines;
      const head = own.slice(0, kept).join('');
      const place = `${name} has them from offset ${offset + head.length}`;
      parts.push(`${head}[${own.length - kept} more lines: ${place}]\n`);
    } else parts.push(whole);
    offset += whole.length;
  }
  return parts.join('');
}

/** The text of the lines in one file's diff, without their signs and indentation. */
interface DiffLines {
  path: string;
  texts: Set<string>;
}

/**
 * Replaces the lines that an edit shares with the diff by a note. Whatever the diff lacks stays,
 * such as a script that was run and thrown away, or a guard that was later removed.
 */
export function abridgeEdits<S extends Step>(steps: S[], diff: string): S[] {
  const files = parseDiff(diff).map((file) => ({
    path: getPatchedPath(file),
    texts: new Set(listLines(file).map((line) => latin1ToUtf8(line.slice(1)).trim())),
  }));
  function abridgeCall(call: ToolCall): ToolCall {
    if (call.command !== undefined) {
      // The lines before the first here-document are commands that ran, so they always stay.
      const command = call.command.replace(
        /(<<.*\n)([^]*)/,
        (_, opening: string, rest: string) => opening + abridgeText(rest, files),
      );
      return { ...call, command };
    }
    const entries = Object.entries(call.arguments).map(([name, value]): [string, unknown] => [
      name,
      typeof value === 'string' ? abridgeText(value, files) : value,
    ]);
    return { ...call, arguments: Object.fromEntries(entries) };
  }
  return steps.map((step) => ({ ...step, calls: step.calls.map(abridgeCall) }));
}

/** A note would be no shorter than fewer lines than this. */
const minRepeatedLines = 3;

function abridgeText(text: string, files: DiffLines[]): string {
  const lines = text.split('\n');
  /** Finds where the lines from `start` stop being in a file's diff. An edit may itself be a patch. */
  function findRunEnd({ texts }: DiffLines, start: number): number {
    let end = start;
    for (let at = start; at < lines.length; at++) {
      const line = (lines[at] as string).trim();
      if (texts.has(line) || texts.has(line.replace(/^[+-]\s*/, ''))) end = line ? at + 1 : end;
      else if (line) break;
    }
    return end;
  }
  const kept: string[] = [];
  for (let at = 0; at < lines.length;) {
    const line = lines[at] as string;
    const file = line.trim() && files.find((each) => findRunEnd(each, at) >= at + minRepeatedLines);
    const end = file ? findRunEnd(file, at) : at + 1;
    kept.push(file ? `[${end - at} lines that are in the diff of ${file.path}]` : line);
    at = end;
  }
  return kept.join('\n');
}
