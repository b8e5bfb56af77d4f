import type { Rebased } from '../authoring/working-copy/move-pin.js';
import { indent, plural } from '../platform/text.js';
import type { AddedRepo, AddOutcome } from '../repos/add-and-set-up.js';
import { describeSetUpFailure, type SetUpResult } from '../repos/set-up.js';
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

export function renderAddedRepo({ file, recipe, ignored }: AddedRepo): Line[] {
  const added = `Added ${file}, with ${recipe === 'none' ? 'no recipe' : `the ${recipe} recipe`}.`;
  if (!ignored.length) return [added];
  const paths = ignored.map((path) => `  ${path}`);
  return [added, 'These files belong to it, although git would ignore them:', ...paths];
}

export function renderSetUpResult(result: SetUpResult): Line[] {
  if (!result.ok) return [renderFailure(result.name), indent(describeSetUpFailure(result.failure))];
  const { tests, seconds = 0, failing = [], flaky = [] } = result.baseline ?? {};
  const suite = `${tests ? plural(tests, 'test') : 'its tests'} ran in ${seconds} s`;
  const unreliable =
    failing.length + flaky.length ? `; ${failing.length} failed and ${flaky.length} flaked` : '';
  return [
    [
      marks.pass,
      ` ${result.name}: ${result.baseline ? suite + unreliable : 'it builds, and has no `test`'}`,
    ],
  ];
}

/** The findings on a new repository. The step that failed is shown once, in its own finding. */
export function renderSetUpOutcome({
  name,
  set_up,
  findings,
}: Extract<AddOutcome, AddedRepo>): Line[] {
  if (!set_up || !findings) return [];
  if (set_up.ok) return renderVetReport({ name, findings });
  const { failure } = set_up;
  const failed = { status: 'fail', message: describeSetUpFailure(failure) } as const;
  const shown = findings.map((finding) =>
    finding.id === failure.stage ? { ...finding, ...failed } : finding,
  );
  return [...renderVetReport({ name, findings: shown }), `${name} stays added, but is not set up.`];
}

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
