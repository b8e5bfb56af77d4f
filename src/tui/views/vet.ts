import type { VetReport } from '../../authoring/repos/vet.js';
import { indent } from '../../dataset/text.js';
import { styled, type Line } from '../spans.js';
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
