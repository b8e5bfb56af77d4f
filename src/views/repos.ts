import type { Rebased } from '../authoring/working-copy/move-pin.js';
import { indent, plural } from '../platform/text.js';
import type { VetReport } from '../repos/vet.js';
import { marks, renderFailure } from './blocks.js';
import { styled, type Line } from './spans.js';

export const renderVetReport = ({ name, findings }: VetReport): Line[] => [
  styled('bold', name),
  ...findings.flatMap(({ id, status, message }): Line[] => [
    ['  ', marks[status], ` ${id}`],
    indent(message, '    '),
  ]),
];

/** Says what moving a repository's pin did to its pairs' patches. */
export function renderRebasedPatches(patches: Rebased[]): Line[] {
  const count = (wanted: Rebased['status']) =>
    patches.filter(({ status }) => status === wanted).length;
  return [
    ...patches.flatMap(renderRebasedPatch),
    `${plural(patches.length, 'patch', 'patches')}: ${count('unchanged')} unchanged, ${count('rebased')} rebased, ${count('conflict')} in conflict. The pairs need checking and reviewing again.`,
  ];
}

function renderRebasedPatch({ file, id, part, status, conflicts }: Rebased): Line[] {
  if (status === 'unchanged') return [];
  if (status === 'rebased') return [[marks.pass, ` ${file} was rebased`]];
  return [
    renderFailure(`${file} conflicts: ${conflicts.join(', ')}`),
    styled('dim', `  It is as it was. Mend it with \`paranoia pair edit ${id} --part ${part}\`.`),
  ];
}
