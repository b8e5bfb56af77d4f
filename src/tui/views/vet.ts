import type { VetReport } from '../../authoring/repos/vet.js';
import { styled, type Line } from '../spans.js';
import { marks } from './table.js';

export function vetLines({ name, findings }: VetReport): Line[] {
  const width = Math.max(...findings.map(({ id }) => id.length));
  return [
    styled('bold', name),
    ...findings.flatMap(({ id, status, message }): Line[] => {
      const [first = '', ...rest] = message.split('\n');
      return [
        ['  ', marks[status], ` ${id.padEnd(width)}  ${first}`],
        ...rest.map((line) => `    ${line}`),
      ];
    }),
  ];
}
