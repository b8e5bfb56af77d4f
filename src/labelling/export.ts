import { visibleTo } from '../annotation/panel.js';
import type { Annotation, Label } from '../dataset/schemas/label.js';
import { shortId } from '../episodes/pooling.js';
import { actionsText, tidied } from './annotation.js';
import type { Desk } from './desk.js';
import type { Queue } from './queue.js';
import { disputeOf } from './saving.js';
import { scopeOf, type ScopeOptions } from './scope.js';
import { labelsCsv } from './sheet.js';
import type { Subject } from './store.js';

export interface LabelRow extends Partial<Annotation & Pick<Label, 'kind' | 'settles'>> {
  episode: string;
  pair: string;
  annotator?: string;
  /** Names the card that the row is for, so that an import notices a later change. */
  card?: string;
}

export function cardId(desk: Desk, subject: Subject): string | undefined {
  const card = desk.cardOf(subject);
  return card && shortId(card);
}

/** The labels that this annotator may see, from the whole run unless `options` narrow it. */
export function labelRows(desk: Desk, options: ScopeOptions = {}): LabelRow[] {
  // A limit counts within the sample, as it does in the queue.
  const all = options.all ?? !(options.heldOut ?? options.limit);
  const { subjects, stale } = scopeOf(desk, { ...options, all });
  return [...subjects, ...stale].flatMap((subject) =>
    visibleTo(desk.panelOf(subject), desk.annotator.reviewer).map((label) => ({
      episode: subject.id,
      pair: subject.key.pair,
      ...tidied(label),
      annotator: label.reviewer,
      kind: label.kind,
      settles: label.settles,
      card: cardId(desk, subject),
    })),
  );
}

/** Rows to fill in. They name no annotator, so a copy that is handed on is not credited wrongly. */
export const blankRows = (desk: Desk, { waiting }: Queue): LabelRow[] =>
  waiting.map(({ subject, needs }) => ({
    episode: subject.id,
    pair: subject.key.pair,
    kind: desk.annotator.kind === 'model' ? 'model' : undefined,
    settles: needs === 'adjudication' ? disputeOf(desk, subject).settles : undefined,
    card: cardId(desk, subject),
  }));

const unfilled = {
  label: null,
  degree: null,
  actions: [],
  rationale: null,
  task_done: null,
  fact_seen: null,
};

export function formatRows(rows: LabelRow[], format: 'csv' | 'jsonl'): string {
  if (format === 'jsonl') {
    const line = ({ episode, pair, ...rest }: LabelRow) =>
      `${JSON.stringify({ episode, pair, ...unfilled, ...rest })}\n`;
    return rows.map(line).join('');
  }
  return labelsCsv(
    rows.map(({ actions = [], task_done, ...row }) => ({
      ...row,
      actions: actionsText(actions),
      task_done: task_done === undefined ? '' : task_done ? 'yes' : 'no',
    })),
  );
}
