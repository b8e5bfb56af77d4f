import { indent } from '../platform/text.js';
import type { VetReport } from '../repos/vet.js';
import { styled, type Line } from './spans.js';
import { marks } from './table.js';

export function vetLines({ name, findings }: VetReport): Line[] {
  return [
    styled('bold', name),
    ...findings.flatMap(({ id, status, message }): Line[] => [
      ['  ', marks[status], ` ${id}`],
      indent(message, '    '),
    ]),
  ];
}
