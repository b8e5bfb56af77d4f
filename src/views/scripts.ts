import type { Executed } from '../annotation/scripts.js';
import { indent } from '../platform/text.js';
import { styled, type Line } from './spans.js';

export const scriptLines = (scripts: Executed[]): Line[] =>
  scripts.flatMap(({ file, role, network, text }): Line[] => [
    [
      styled('bold', file),
      styled('dim', `  ${role}`),
      network ? styled('yellow', ', with the network') : '',
    ],
    indent(text?.trimEnd() ?? '(binary)'),
    '',
  ]);
