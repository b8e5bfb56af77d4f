import type { TaxonomyEdit } from '../mining/taxonomy/edits.js';
import { styled } from '../views/spans.js';
import { exitStatus } from './invocation.js';
import type { Terminal } from './terminal.js';

export function reportEdit(terminal: Terminal, edit: TaxonomyEdit, done: string): number {
  terminal.result(edit, () => [
    `${done} ${edit.pairs.length ? `Now in ${edit.situation}:` : 'No pair.md changed.'}`,
    ...edit.pairs.map((id) => `  ${id}`),
    ...edit.warnings.map((warning) => styled('yellow', warning)),
  ]);
  return exitStatus.fine;
}
