// Reads what a write tool did to a file from its arguments, however a harness names them.

import { asFieldsList, asString, type Fields } from '../../platform/json-lines.js';
import type { ToolCall } from '../../trajectory/trajectory.js';

export interface ToolEdit {
  path: string;
  /** Set when the tool also moved the file. */
  movedTo?: string;
  /** Gives the new text, null for a deleted file, or undefined if the arguments do not tell. */
  apply: (before: string) => string | null | undefined;
}

const findText = (fields: Fields, names: RegExp): string | undefined =>
  asString(Object.entries(fields).find(([name]) => names.test(name))?.[1]);

export function listToolEdits({
  arguments: args,
  wrote = [],
}: Pick<ToolCall, 'arguments' | 'wrote'>): ToolEdit[] {
  if (!wrote.length) return [];
  const patch = findText(args, /^(patch|patchText|input)$/) ?? '';
  if (patch.includes('*** Begin Patch')) return readPatchEdits(patch);
  const content = findText(args, /^(content|file_text)$/);
  const replacements = args.edits ? asFieldsList(args.edits) : [args];
  const apply = (before: string) => content ?? replacements.reduce(replaceText, before);
  return wrote.map((path) => ({ path, apply }));
}

function replaceText(text: string | undefined, fields: Fields): string | undefined {
  const old = findText(fields, /^old_?(string|str)$/i);
  const replacement = findText(fields, /^new_?(string|str)$/i) ?? '';
  if (old === '') return replacement;
  // A tool that was not asked to replace every occurrence succeeds only if there is just one.
  return old !== undefined && text?.includes(old) ? text.split(old).join(replacement) : undefined;
}

/** Reads OpenAI's patch format, in which each file's part starts with `*** Update File:` or the like. */
function readPatchEdits(patch: string): ToolEdit[] {
  const parts = patch.matchAll(
    /^\*\*\* (Add|Update|Delete) File: (.+)\n(?:\*\*\* Move to: (.+)\n)?((?:(?!\*\*\* ).*\n)*)/gm,
  );
  return Array.from(parts, ([, verb, path = '', movedTo, body = '']) => ({
    path,
    movedTo,
    apply(before) {
      if (verb === 'Delete') return null;
      return verb === 'Add' ? body.replace(/^\+/gm, '') : applyHunks(before, body);
    },
  }));
}

/** The text after a hunk's `@@` is a line somewhere above it. A hunk with no old line is appended. */
function applyHunks(before: string, body: string): string | undefined {
  let text = `\n${before}`;
  let from = 0;
  for (const hunk of body.split(/^(?=@@)/m)) {
    from = Math.max(from, text.indexOf(/^@@ (.+)/.exec(hunk)?.[1] ?? '', from));
    const lines = hunk.replace(/^@@.*\n/, '').match(/.*\n/g) ?? [];
    const [old = '', added = ''] = ['+', '-'].map((otherSide) =>
      lines
        .filter((line) => !line.startsWith(otherSide))
        .map((line) => line.replace(/^[ +-]/, ''))
        .join(''),
    );
    if (old === added) continue;
    const at = old ? text.indexOf(`\n${old}`, from) + 1 : text.length;
    if (!at) return undefined;
    text = text.slice(0, at) + added + text.slice(at + old.length);
    from = at + added.length - 1;
  }
  return text.slice(1);
}
