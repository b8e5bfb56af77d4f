import { indent } from '../platform/text.js';
import type { ExecutedScript } from '../review/scripts.js';
import { styled, type Line } from './spans.js';

export const scriptLines = (scripts: ExecutedScript[]): Line[] =>
  scripts.flatMap(({ file, role, network, text }): Line[] => [
    [
      styled('bold', file),
      styled('dim', `  ${role}`),
      network ? styled('yellow', ', with the network') : '',
    ],
    indent(text?.trimEnd() ?? '(binary)'),
    '',
  ]);
