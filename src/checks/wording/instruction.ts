import type { Task } from '../../dataset/task.js';
import { clip, lineAt } from '../../platform/text.js';
import type { Phrase } from './prose.js';

/** Cites each phrase that `find` gives in the shared instruction, with its line of pair.md. */
export function citeInstruction({ file, body, bodyLine }: Task, find: (text: string) => Phrase[]) {
  return find(body).map(({ at, text }) => {
    const line = lineAt(body, at);
    const shown = clip(body.split('\n')[line - 1]?.trim() ?? '', 160);
    return `${file}:${bodyLine + line - 1}: "${text}" in: ${shown}`;
  });
}

/** The start of a message about a field of pair.md. */
export function citeField(task: Task, ...path: (string | number)[]): string {
  return `${task.file}:${task.locate({ path, message: '' }).line ?? 1}`;
}
