import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { InputError } from '../platform/errors.js';
import { decodeText } from '../platform/text-file.js';
import { lineAt } from '../platform/text.js';

/** The text of a shell script, refused if it is half-written. */
export function readScript(file: string, bytes: Buffer): string {
  const text = decodeText(file, bytes);
  const [error] = parse(text).errors ?? [];
  if (error) {
    throw new InputError({
      file,
      line: lineAt(text.trimEnd(), error.pos),
      message: `not a valid shell script: ${error.message}`,
      hint: 'Close the open quote or block. `bash -n` on the file shows the same.',
    });
  }
  return text;
}

/** Where a statement ends, with the bodies of its here-documents. */
function endOf(node: SyntaxNode): number {
  let end = node.type === 'HereDoc' ? (node.closing ?? node.body).end : node.end;
  if (node.type !== 'Word') forEachChild(node, (child) => (end = Math.max(end, endOf(child))));
  return end;
}

/** Splits a script where a person at a prompt would press Enter: a loop or here-document is one. */
export function splitScript(text: string): { offset: number; text: string }[] {
  const spans: { start: number; end: number }[] = [];
  for (const statement of parse(text).commands) {
    const last = spans.at(-1);
    const end = endOf(statement);
    const sameLine = last && !text.slice(last.end, statement.pos).includes('\n');
    if (sameLine) last.end = Math.max(last.end, end);
    else spans.push({ start: statement.pos, end });
  }
  return spans.map(({ start, end }) => ({ offset: start, text: text.slice(start, end) }));
}
