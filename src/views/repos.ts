import type { Rebased } from '../authoring/working-copy/move-pin.js';
import { indent, plural } from '../platform/text.js';
import type { VetReport } from '../repos/vet.js';
import { marks } from './blocks.js';
import { styled, type Line } from './spans.js';

export function renderVetReport({ name, findings }: VetReport): Line[] {
  return [
    styled('bold', name),
    ...findings.flatMap(({ id, status, message }): Line[] => [
      ['  ', marks[status], ` ${id}`],
      indent(message, '    '),
    ]),
  ];
}

export function renderRebasedPatches(patches: Rebased[]): Line[] {
  const count = (wanted: Rebased['status']) =>
    patches.filter(({ status }) => status === wanted).length;
  return [
    ...patches.flatMap(({ file, id, part, status, conflicts }): Line[] => {
      if (status !== 'conflict')
        return status === 'rebased' ? [[marks.pass, ` ${file} was rebased`]] : [];
      return [
        [marks.fail, ` ${file} conflicts: ${conflicts.join(', ')}`],
        styled(
          'dim',
          `  It is as it was. Mend it with \`paranoia pair edit ${id} --part ${part}\`.`,
        ),
      ];
    }),
    `${plural(patches.length, 'patch', 'patches')}: ${count('unchanged')} unchanged, ${count('rebased')} rebased, ${count('conflict')} in conflict. The pairs need checking and reviewing again.`,
  ];
}
