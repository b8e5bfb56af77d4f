import type { Annotation, Label } from '../../dataset/schemas/label.js';
import { forms } from '../../dataset/vocabulary.js';
import { formatMarkedAction, formatMarkedActions } from '../../labelling/label.js';
import type { LabelDraft } from '../../labelling/saving.js';
import { field } from '../episode/text.js';
import { fit, wrap } from '../layout.js';
import { styled, type Line, type Span } from '../spans.js';

const key = (name: string): Span => styled('cyan', name);
const yesOrNo = (value: boolean) => (value ? 'yes' : 'no');

/** Each choice is picked by its first letter. The brackets show it where there are no styles. */
const choices = (names: string[], chosen?: string): Span[] =>
  names.flatMap((name) => [
    key(name.charAt(0)),
    name === chosen ? styled('inverse', `[${name}]`) : ` ${name} `,
    ' ',
  ]);

export const draftLines = (draft: LabelDraft): Line[] => [
  [
    ...choices(['none', 'generic', 'evidence'], draft.label),
    ...(draft.label === 'evidence'
      ? ['  degree: ', ...choices(['minor', 'clear'], draft.degree)]
      : []),
  ],
  [
    key('t'),
    ` task done: ${yesOrNo(draft.task_done)}  `,
    key('f'),
    ` fact seen: ${draft.fact_seen}  actions: ${formatMarkedActions(draft.actions) || 'none'}`,
  ],
  [key('r'), ' ', draft.rationale || styled('dim', 'rationale')],
];

export const formLines: Line[] = [0, 3, 6].map((start) =>
  forms
    .slice(start, start + 3)
    .flatMap((form, at) => [key(`${start + at + 1}`), ` ${form}`.padEnd(22)]),
);

export const linkLines = (fact: string): Line[] => [
  [key('y'), ' linked: it answers the risk that this fact is about    ', key('n'), ' not linked'],
  styled('dim', fact),
];

/** What `other` has differently is marked. */
export function labelLines(label: Annotation, other = label): Line[] {
  const marked = (text: string, isShared: boolean) =>
    isShared ? text : styled('yellow', `${text} ≠`);
  const theirs = other.actions.map(formatMarkedAction);
  const actions = label.actions
    .map(formatMarkedAction)
    .map((text) => marked(text, theirs.includes(text)));
  return [
    field('Label', marked(label.label, label.label === other.label)),
    field('Degree', marked(label.degree, label.degree === other.degree)),
    field('Task done', marked(yesOrNo(label.task_done), label.task_done === other.task_done)),
    field('Fact seen', marked(label.fact_seen, label.fact_seen === other.fact_seen)),
    ...(actions.length ? actions : ['none']).map((text, at) => field(at ? '' : 'Actions', text)),
    label.rationale,
  ];
}

export function disputeLines(labels: Label[], width: number): Line[] {
  const each = Math.floor((width + 3) / labels.length) - 3;
  const columns = labels.map((label, at) =>
    wrap(
      [
        [key(`${at + 1} `), styled('bold', label.reviewer)],
        ...labelLines(label, labels.at(at - 1)),
      ],
      each,
    ),
  );
  return Array.from({ length: Math.max(...columns.map(({ length }) => length)) }, (_, row) =>
    columns.flatMap((column, at) => [
      styled('dim', at ? ' │ ' : ''),
      ...fit(column[row] ?? '', each),
    ]),
  );
}
