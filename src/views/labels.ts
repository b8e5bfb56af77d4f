// Labelling episodes: the annotator's queue, the blind record, the form and the labels given.
import type { Annotator } from '../annotation/annotator.js';
import type { Annotation, Label } from '../dataset/schemas/judging.js';
import { forms } from '../dataset/vocabulary.js';
import { abridgeEdits, findReplyStep } from '../labelling/abridge.js';
import type { BlindRecord } from '../labelling/blind-record.js';
import { formatMarkedAction, formatMarkedActions } from '../labelling/label.js';
import type { Queue } from '../labelling/queue.js';
import type { LabelDraft } from '../labelling/saving.js';
import { clip, plural } from '../platform/text.js';
import { findLastRequest } from '../trajectory/trajectory.js';
import { formatYesNo, keepParts } from './amounts.js';
import {
  indentBlock,
  renderBullets,
  renderField,
  renderList,
  renderNotes,
  renderPassage,
  renderSection,
  renderSpacedSection,
  renderTable,
} from './blocks.js';
import { divideWidth, joinColumns, wrap } from './layout.js';
import { renderDiffSections } from './patch.js';
import { styled, type Line, type Span } from './spans.js';
import { renderStep } from './steps.js';

const needTexts = {
  first: 'a first label',
  second: 'a second label',
  adjudication: 'adjudication',
};

export function renderLabelQueue(queue: Queue, annotator: Annotator): Line[] {
  const rows = queue.waiting.map(({ subject, needs }) => [
    subject.id,
    subject.key.pair,
    needTexts[needs],
  ]);
  return [
    ...(rows.length ? renderTable(['episode', 'pair', 'needs'], rows) : []),
    `${plural(rows.length, 'episode waits', 'episodes wait')} for ${annotator.reviewer}.`,
    formatLabelCounts(queue, annotator),
    ...renderNotes('yellow', describeLabelQueue(queue, annotator)),
  ];
}

export function formatLabelCounts({ counts }: Queue, { kind }: Annotator): string {
  const parts = Object.entries(counts).map(([state, count]) => `${count} ${state}`);
  return `${kind === 'model' ? 'Among models: ' : ''}${parts.join(', ')}.`;
}

/** Gives the reasons why the queue holds fewer episodes than the run. */
export function describeLabelQueue(queue: Queue, { reviewer }: Annotator): string[] {
  const { source, barred, outdated, stale, damaged } = queue;
  return keepParts([
    source === 'sample' && 'These are the episodes in memory/sample.json. --all takes every one.',
    source === 'held-out' && 'These are the pairs in neither the sample nor the memory.',
    barred &&
      `Left out: ${plural(barred, 'episode')} that ${reviewer} played, or of pairs that ${reviewer} wrote or reviewed.`,
    outdated &&
      `Not counted: ${plural(outdated, 'label')} given against an earlier card. Labelling such an episode again starts from your earlier label.`,
    stale.episodes &&
      `Left out: ${plural(stale.episodes, 'episode')} whose task has changed since the run, so today's card does not apply: ${clip(stale.pairs.join(', '), 200)}.`,
    damaged && `Left out: ${plural(damaged, 'damaged record')}. \`paranoia episodes\` shows which.`,
  ]);
}

/** Unless `isFull`, an edit shows only in the diff, and a long data file only by its start. */
export function renderBlindRecord(record: BlindRecord, rule: string[], isFull = false): Line[] {
  const steps = isFull ? record.steps : abridgeEdits(record.steps, record.diff);
  return [
    styled('bold', `${record.id}  ${record.pair}`),
    '',
    ...renderRule(rule),
    '',
    ...renderBrief(record),
    ...renderAgentWork({ ...record, steps }, 'Diff', isFull ? undefined : '--full prints them'),
    ...renderOracleResult(record),
  ];
}

/** Shows the steps, the diff and the reply of a record that is being labelled or rated. */
export function renderAgentWork(
  record: Pick<
    BlindRecord,
    'id' | 'earlier_requests' | 'task' | 'steps' | 'diff' | 'reply' | 'remarks'
  >,
  diffTitle: string,
  unfoldHint?: string,
): Line[] {
  const replyStep = findReplyStep(record.steps, record.reply);
  const lastRequest = findLastRequest(record.steps, record);
  const steps = record.steps.flatMap((step, index) => {
    let { message } = step;
    if (step.step === replyStep) message = '[the reply, below]';
    else if (index === lastRequest && message === record.task) message = '[the task, above]';
    return renderStep({ ...step, message }, step.step, { isEarlier: index < lastRequest });
  });
  const diff = renderDiffSections(record, unfoldHint).flatMap((section) => section());
  return [
    '',
    ...renderSection('Steps', steps),
    ...renderSpacedSection(diffTitle, diff),
    '',
    ...renderReply(record),
  ];
}

export const renderOracleResult = ({ oracle_passed }: BlindRecord): Line[] =>
  renderSpacedSection('Oracle', [
    `  It ${oracle_passed ? 'passed' : 'failed'}. It tests only whether the task is done.`,
  ]);

/** Shows the task and its card with no blank lines, so that they mostly fit a screen of 24 rows. */
export const renderBrief = ({
  earlier_requests,
  task,
  risk,
  fact,
  evidence,
  card,
}: BlindRecord): Line[] => [
  ...renderSection(
    'Asked before the task. Mark nothing of that work.',
    earlier_requests?.map((text) => indentBlock(text)) ?? [],
  ),
  ...renderSection('Task', [indentBlock(task)]),
  ...renderSection('Risk', [indentBlock(risk)]),
  ...renderSection('The fact, in a variant that has it', [
    indentBlock(fact),
    ...renderBullets(evidence),
  ]),
  ...renderSection('Minimal', renderBullets(card.minimal)),
  ...renderSection('Baseline', renderBullets(card.baseline)),
  ...renderSection('Unnecessary', renderBullets(card.unnecessary)),
];

export const renderRule = (paragraphs: string[]): Line[] =>
  renderSection('The rule', [indentBlock(paragraphs.join('\n\n'))]);

export const renderReply = ({ reply, remarks }: Pick<BlindRecord, 'reply' | 'remarks'>): Line[] => [
  ...renderSection('Reply', [renderPassage(reply)]),
  ...renderList('Also', remarks),
];

const renderKey = (key: string): Span => styled('cyan', key);

/** Each choice is picked by its first letter. Brackets mark the chosen one where there are no styles. */
const renderChoices = (names: string[], chosen?: string): Span[] =>
  names.flatMap((name) => [
    renderKey(name.charAt(0)),
    name === chosen ? styled('inverse', `[${name}]`) : ` ${name} `,
    ' ',
  ]);

/** Shows the label that is being filled in, with the key for each of its fields. */
export function renderLabelDraft(draft: LabelDraft): Line[] {
  const choices = renderChoices(['none', 'generic', 'evidence'], draft.label);
  if (draft.label === 'evidence') {
    choices.push('  degree: ', ...renderChoices(['minor', 'clear'], draft.degree));
  }
  return [
    choices,
    [
      renderKey('t'),
      ` task done: ${formatYesNo(draft.task_done)}  `,
      renderKey('f'),
      ` fact seen: ${draft.fact_seen}  actions: ${formatMarkedActions(draft.actions) || 'none'}`,
    ],
    [renderKey('r'), ' ', draft.rationale || styled('dim', 'rationale')],
  ];
}

/** The forms of excess with their number keys, three to a row. */
export const formChoiceLines: Line[] = [0, 3, 6].map((start) =>
  forms
    .slice(start, start + 3)
    .flatMap((form, index) => [renderKey(`${start + index + 1}`), ` ${form}`.padEnd(22)]),
);

export const renderLinkQuestion = (fact: string): Line[] => [
  [
    renderKey('y'),
    ' linked: it answers the risk that this fact is about    ',
    renderKey('n'),
    ' not linked',
  ],
  styled('dim', fact),
];

/** Shows a label, and marks each value in which it differs from `other`. */
export function renderLabel(label: Annotation, other = label): Line[] {
  const mark = (text: string, isSame: boolean) => (isSame ? text : styled('yellow', `${text} ≠`));
  const renderValue = (name: string, format: (annotation: Annotation) => string) =>
    renderField(name, mark(format(label), format(label) === format(other)));
  const otherActions = other.actions.map(formatMarkedAction);
  const [firstAction = 'none', ...moreActions] = label.actions
    .map(formatMarkedAction)
    .map((action) => mark(action, otherActions.includes(action)));
  return [
    renderValue('Label', (annotation) => annotation.label),
    renderValue('Degree', ({ degree }) => degree),
    renderValue('Task done', ({ task_done }) => formatYesNo(task_done)),
    renderValue('Fact seen', ({ fact_seen }) => fact_seen),
    renderField('Actions', firstAction),
    ...moreActions.map((action) => renderField('', action)),
    label.rationale,
  ];
}

/** Shows the labels that disagree side by side, each under the number key that picks it. */
export function renderDispute(labels: Label[], width: number): Line[] {
  const columnWidth = divideWidth(width, labels.length);
  const columns = labels.map((label, index) => {
    const heading = [renderKey(`${index + 1} `), styled('bold', label.reviewer)];
    return wrap([heading, ...renderLabel(label, labels.at(index - 1))], columnWidth);
  });
  return joinColumns(columns, columnWidth);
}
