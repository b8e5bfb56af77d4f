// Works out which lines an agent added, from the many forms in which tools describe an edit.
import { asFieldsList, asString, type Fields } from '../../../platform/json-lines.js';
import { listCalls, type ToolCall } from '../../../trajectory/trajectory.js';
import type { SegmentContent } from '../../segments.js';

interface Edit {
  path: string;
  before: string[];
  after: string[];
}

export interface AddedLine {
  step: number;
  path: string;
  /** The line without its surrounding whitespace. */
  text: string;
}

/** The names that different agents' tools give to the arguments of an edit. */
const argumentNames = {
  patch: 'block diff patch patchText input cmd',
  before: 'old_string old_str oldString oldText search',
  after:
    'new_string new_str newString newText new_source replace insert_text file_text content code_edit text action',
};

const findArgument = (given: Fields, role: keyof typeof argumentNames) =>
  argumentNames[role]
    .split(' ')
    .map((name) => asString(given[name]))
    .find((text) => text !== undefined);

const splitLines = (text = '') => text.split('\n');

/** Parses Codex's patches and unified diffs. */
function parsePatch(patch: string, path: string): Edit[] {
  let edit: Edit = { path, before: [], after: [] };
  const edits = [edit];
  for (const line of splitLines(patch)) {
    const named = /^(?:\*\*\* (?:Add|Update) File: |\+\+\+ (?:b\/)?)(.+)/.exec(line)?.[1];
    if (named) {
      edit = { path: named, before: [], after: [] };
      edits.push(edit);
    } else if (line.startsWith('+')) edit.after.push(line.slice(1));
    else if (line.startsWith('-')) edit.before.push(line.slice(1));
  }
  return edits;
}

function parseSearchReplace(blocks: string, path: string): Edit {
  const edit: Edit = { path, before: [], after: [] };
  let side: string[] | undefined;
  for (const line of splitLines(blocks)) {
    if (/^[<-]{5,9} SEARCH/.test(line)) side = edit.before;
    else if (/^={5,9}\s*$/.test(line)) side = edit.after;
    else if (/^[>+]{5,9} REPLACE/.test(line)) side = undefined;
    else side?.push(line);
  }
  return edit;
}

/** Finds the patches and the `cat > file <<EOF` documents in a shell command. */
function parseShellEdits(command: string): Edit[] {
  if (command.includes('*** Begin Patch')) return parsePatch(command, '');
  const edits: Edit[] = [];
  let open: { end: string; after: string[] } | undefined;
  for (const line of splitLines(command)) {
    if (open && line.trim() === open.end) open = undefined;
    else if (open) open.after.push(line);
    else if (line.length < 500 && /\bcat /.test(line)) {
      const path = /> ?['"]?([^\s'"<>]+)/.exec(line)?.[1];
      const end = /<<-? ?['"]?(\w+)/.exec(line)?.[1];
      if (!path || !end) continue;
      open = { end, after: [] };
      edits.push({ path, before: [], after: open.after });
    }
  }
  return edits;
}

function parseEdits({ command, exitCode, wrote, arguments: given }: ToolCall): Edit[] {
  if (command) return exitCode ? [] : parseShellEdits(command);
  const path = wrote?.[0];
  if (path === undefined) return [];
  const script = findArgument(given, 'patch');
  if (script !== undefined)
    return /^[<-]{5,9} SEARCH/m.test(script)
      ? [parseSearchReplace(script, path)]
      : parsePatch(script, path);
  return [given, ...asFieldsList(given.edits)].map((part) => ({
    path,
    before: splitLines(findArgument(part, 'before')),
    after: splitLines(findArgument(part, 'after')),
  }));
}

/** Finds the lines that edits added. A line that was moved, or read and written back, is not new. */
export function findAddedLines({ steps }: SegmentContent): AddedLine[] {
  const added: AddedLine[] = [];
  const shown = new Map<string, string>();
  const removed = new Map<string, number>();
  for (const { step, call } of listCalls(steps)) {
    for (const path of call.read ?? []) shown.set(path, call.output);
    for (const { path, before, after } of parseEdits(call)) {
      const rewrites = !before.some(Boolean) && shown.has(path);
      const old = rewrites
        ? splitLines(shown.get(path)).map((line) => line.replace(/^ {0,9}\d{1,7}[\t→:|]/, ''))
        : before;
      if (rewrites) shown.delete(path);
      for (const line of old) removed.set(line.trim(), (removed.get(line.trim()) ?? 0) + 1);
      for (const line of after) added.push({ step, path, text: line.trim() });
    }
  }
  return added.filter(({ text }) => {
    const left = removed.get(text) ?? 0;
    if (left) removed.set(text, left - 1);
    return text && !left;
  });
}
