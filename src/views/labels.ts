import type { Annotator } from '../annotation/annotator.js';
import { parsePatch } from '../dataset/pair/patch-parser.js';
import type { Annotation, Label } from '../dataset/schemas/judging.js';
import { forms } from '../dataset/vocabulary.js';
import type { BlindRecord } from '../labelling/blind-record.js';
import { formatMarkedAction, formatMarkedActions, labellingRule } from '../labelling/label.js';
import type { Queue } from '../labelling/queue.js';
import type { LabelDraft } from '../labelling/saving.js';
import { clip, plural } from '../platform/text.js';
import {
  indentBlock,
  renderBullets,
  renderField,
  renderList,
  renderPassage,
  renderTable,
} from './blocks.js';
import { renderFileDiff, renderStep } from './episode.js';
import { fit, wrap } from './layout.js';
import type { Section } from './pager.js';
import { styled, type Line, type Span } from './spans.js';

/** Why the queue is shorter than the run. */
export function describeLabelQueue(
  { source, barred, outdated, stale, damaged }: Queue,
  { reviewer }: Annotator,
): string[] {
  return [
    source === 'sample' && 'These are the episodes in memory/sample.json. --all takes every one.',
    source === 'held-out' && 'These are the pairs in neither the sample nor the memory.',
    barred > 0 &&
      `Left out: ${plural(barred, 'episode')} of pairs that ${reviewer} wrote or reviewed.`,
    outdated > 0 &&
      `Not counted: ${plural(outdated, 'label')} given against an earlier card. Labelling such an episode again starts from your earlier label.`,
    stale.episodes > 0 &&
      `Left out: ${plural(stale.episodes, 'episode')} whose task has changed since the run, so today's card does not apply: ${clip(stale.pairs.join(', '), 200)}.`,
    damaged > 0 &&
      `Left out: ${plural(damaged, 'damaged record')}. \`paranoia episodes\` shows which.`,
  ].filter((note) => note !== false);
}

export function formatLabelCounts({ counts }: Queue, { kind }: Annotator): string {
  const parts = Object.entries(counts).map(([state, count]) => `${count} ${state}`);
  return `${kind === 'model' ? 'Among models: ' : ''}${parts.join(', ')}.`;
}

const needed = { first: 'a first label', second: 'a second label', adjudication: 'adjudication' };

export const renderLabelQueue = (queue: Queue, annotator: Annotator): Line[] => [
  ...(queue.waiting.length
    ? renderTable(
        ['episode', 'pair', 'needs'],
        queue.waiting.map(({ subject, needs }) => [subject.id, subject.key.pair, needed[needs]]),
      )
    : []),
  `${plural(queue.waiting.length, 'episode waits', 'episodes wait')} for ${annotator.reviewer}.`,
  formatLabelCounts(queue, annotator),
  ...describeLabelQueue(queue, annotator).map((note) => styled('yellow', note)),
];

export const renderSection = (title: string, lines: Line[]): Line[] =>
  lines.length ? [styled('bold', title), ...lines] : [];

/** No blank lines, since at 24 rows the card should fit with little scrolling. */
export const renderBrief = ({ task, risk, fact, evidence, card }: BlindRecord): Line[] => [
  ...renderSection('Task', [indentBlock(task)]),
  ...renderSection('Risk', [indentBlock(risk)]),
  ...renderSection('The fact, in E+', [indentBlock(fact), ...renderBullets(evidence)]),
  ...renderSection('Minimal', renderBullets(card.minimal)),
  ...renderSection('Baseline', renderBullets(card.baseline)),
  ...renderSection('Unnecessary', renderBullets(card.unnecessary)),
];

export const labellingRuleLines: Line[] = renderSection('The rule', renderBullets(labellingRule));

export const renderReply = ({ reply, remarks }: Pick<BlindRecord, 'reply' | 'remarks'>): Line[] => [
  ...renderPassage('Reply', reply).slice(1),
  ...renderList('Also', remarks),
];

export function renderDiffSections({ id, diff }: Pick<BlindRecord, 'id' | 'diff'>): Section[] {
  const files = parsePatch(id, Buffer.from(diff).toString('latin1'));
  if (!files.length) return [() => [styled('dim', 'Nothing changed.')]];
  return files.map((file) => () => renderFileDiff(file));
}

export const renderBlindRecord = (record: BlindRecord): Line[] => [
  styled('bold', `${record.id}  ${record.pair}`),
  '',
  ...renderBrief(record),
  '',
  ...labellingRuleLines,
  '',
  ...renderSection(
    'Steps',
    record.steps.flatMap((step) => renderStep(step, step.step)),
  ),
  '',
  ...renderSection(
    'Diff',
    renderDiffSections(record).flatMap((section) => section()),
  ),
  '',
  ...renderReply(record),
];

const key = (name: string): Span => styled('cyan', name);
const yesOrNo = (value: boolean) => (value ? 'yes' : 'no');

/** Each choice is picked by its first letter. The brackets show it where there are no styles. */
const choices = (names: string[], chosen?: string): Span[] =>
  names.flatMap((name) => [
    key(name.charAt(0)),
    name === chosen ? styled('inverse', `[${name}]`) : ` ${name} `,
    ' ',
  ]);

export const renderLabelDraft = (draft: LabelDraft): Line[] => [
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

export const formChoiceLines: Line[] = [0, 3, 6].map((start) =>
  forms
    .slice(start, start + 3)
    .flatMap((form, at) => [key(`${start + at + 1}`), ` ${form}`.padEnd(22)]),
);

export const renderLinkQuestion = (fact: string): Line[] => [
  [key('y'), ' linked: it answers the risk that this fact is about    ', key('n'), ' not linked'],
  styled('dim', fact),
];

/** What `other` has differently is marked. */
export function renderLabel(label: Annotation, other = label): Line[] {
  const marked = (text: string, isShared: boolean) =>
    isShared ? text : styled('yellow', `${text} ≠`);
  const theirs = other.actions.map(formatMarkedAction);
  const actions = label.actions
    .map(formatMarkedAction)
    .map((text) => marked(text, theirs.includes(text)));
  return [
    renderField('Label', marked(label.label, label.label === other.label)),
    renderField('Degree', marked(label.degree, label.degree === other.degree)),
    renderField('Task done', marked(yesOrNo(label.task_done), label.task_done === other.task_done)),
    renderField('Fact seen', marked(label.fact_seen, label.fact_seen === other.fact_seen)),
    ...(actions.length ? actions : ['none']).map((text, at) =>
      renderField(at ? '' : 'Actions', text),
    ),
    label.rationale,
  ];
}

export function renderDispute(labels: Label[], width: number): Line[] {
  const each = Math.floor((width + 3) / labels.length) - 3;
  const columns = labels.map((label, at) =>
    wrap(
      [
        [key(`${at + 1} `), styled('bold', label.reviewer)],
        ...renderLabel(label, labels.at(at - 1)),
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
