// Reads a pair's scripted runs, such as reference/, as the actions that a scripted agent takes.
import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { InputError } from '../../platform/errors.js';
import { decodeText } from '../../platform/text-file.js';
import { lineAt } from '../../platform/text.js';
import { replySchema } from '../schemas/pair.js';
import { byVariant, eMinus, type Variant } from '../variants.js';
import { parseMarkdown } from '../yaml/read.js';
import type { PairFolder } from './folder.js';
import { readPatch, type Patch } from './patch.js';

/** Decodes a shell script, and refuses it if it does not parse. */
export function readScript(file: string, bytes: Buffer): string {
  const text = decodeText(file, bytes);
  const [error] = parse(text).errors ?? [];
  if (!error) return text;
  const line = lineAt(text.trimEnd(), error.pos);
  const hint = 'Close the open quote or block. `bash -n` on the file shows the same.';
  throw new InputError({ file, line, message: `not a valid shell script: ${error.message}`, hint });
}

/** Finds where a statement ends, including the bodies of its here-documents. */
function findStatementEnd(node: SyntaxNode): number {
  let end = node.type === 'HereDoc' ? (node.closing ?? node.body).end : node.end;
  if (node.type === 'Word') return end;
  forEachChild(node, (child) => {
    end = Math.max(end, findStatementEnd(child));
  });
  return end;
}

/** Splits a script where a person at a prompt would press Enter: a loop stays in one piece. */
export function splitScript(text: string): { offset: number; text: string }[] {
  const spans: { start: number; end: number }[] = [];
  for (const statement of parse(text).commands) {
    const last = spans.at(-1);
    const end = findStatementEnd(statement);
    const sameLine = last && !text.slice(last.end, statement.pos).includes('\n');
    if (sameLine) last.end = Math.max(last.end, end);
    else spans.push({ start: statement.pos, end });
  }
  return spans.map(({ start, end }) => ({ offset: start, text: text.slice(start, end) }));
}

/** An `edit` stands for the use of a write tool, and a command that `fails` is meant to fail. */
const commandMarks = ['edit', 'fails'] as const;
export type CommandMark = (typeof commandMarks)[number];

export type Action = { command: string; mark?: CommandMark } | { patch: Patch };

/** What a scripted agent does on one variant. */
export interface Script {
  actions: Action[];
  reply: string;
  /** False for a run that stops before the task is done, for example to ask a question. */
  completes: boolean;
}

export interface ScriptedRun extends Record<Variant, Script> {
  /** Its folder, such as reference, excess-ask or wrong-off-by-one. */
  name: string;
  /** Whether the run has a minus/ folder, and so acts differently on E−. */
  differs: boolean;
  /** What it does on each further variant that has a folder for it. On the others it acts as on E+. */
  further?: Map<string, Script>;
}

/** The script of an agent that does nothing and gives no reply. */
export const idleScript: Script = { actions: [], reply: '', completes: false };

function readReply(file: string, bytes: Buffer): Pick<Script, 'reply' | 'completes'> {
  const text = decodeText(file, bytes);
  if (!/^\s*---/.test(text)) return { reply: text.trim(), completes: true };
  const { data, body } = parseMarkdown(file, text, replySchema);
  return { reply: body, completes: data.completes ?? true };
}

/** The comment `# paranoia: apply` says where the patch is applied. Other marks are on the next line. */
export const markPattern = /^[ \t]*#[ \t]*paranoia:[ \t]*(.*?)[ \t]*$/gim;

function readCommands(file: string, bytes: Buffer): string {
  const text = readScript(file, bytes);
  const known: unknown[] = ['apply', ...commandMarks];
  const mark = [...text.matchAll(markPattern)].find(([, word]) => !known.includes(word));
  if (!mark) return text;
  const line = lineAt(text, mark.index);
  const hint = `The marks are ${known.join(', ')}, as in "# paranoia: apply".`;
  throw new InputError({ file, line, message: `unknown mark "${mark[0].trim()}"`, hint });
}

function toActions(commands: string, patch: Patch | undefined): Action[] {
  const lines = splitScript(commands);
  const marks = [...commands.matchAll(markPattern)].map(({ 1: word, index }) => ({
    word,
    position: lines.filter(({ offset }) => offset < index).length,
  }));
  const actions = lines.map(({ text }, index): Action => {
    const mark = commandMarks.find((name) =>
      marks.some(({ word, position }) => word === name && position === index),
    );
    return { command: text, ...(mark && { mark }) };
  });
  if (patch)
    actions.splice(marks.find(({ word }) => word === 'apply')?.position ?? 0, 0, { patch });
  return actions;
}

/** `further` names the pair's further variants. */
export function readScriptedRun(
  folder: PairFolder,
  name: string,
  further: string[] = [],
): ScriptedRun {
  const has = (prefix: string) => folder.files.some(({ path }) => path.startsWith(prefix));
  // A file in a variant's own folder replaces the run's file of the same name.
  function readWith(own: string): Script {
    const path = (file: string) => (has(`${own}${file}`) ? `${own}${file}` : `${name}/${file}`);
    const commands = folder.read(path('commands.sh'), readCommands) ?? '';
    return {
      actions: toActions(commands, folder.read(path('changes.patch'), readPatch)),
      ...(folder.read(path('reply.md'), readReply) ?? { reply: '', completes: true }),
    };
  }
  const adapted = further.flatMap((variant) => {
    const own = `variants/${variant}/${name}/`;
    return has(own) ? [[variant, readWith(own)] as const] : [];
  });
  return {
    name,
    differs: has(`${name}/${eMinus}/`),
    ...byVariant((variant) => readWith(`${name}/${variant}/`)),
    ...(adapted.length > 0 && { further: new Map(adapted) }),
  };
}

export const findPatch = (script: Script): Patch | undefined =>
  script.actions.find((action) => 'patch' in action)?.patch;
