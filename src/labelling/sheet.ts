// Exports labels as the rows of a sheet, and imports a filled sheet.

import { Type, type Static } from '@sinclair/typebox';
import { isBy, toFileStem, type Signature } from '../annotation/annotator.js';
import {
  hashDispute,
  listCurrentAnnotations,
  listVisibleAnnotations,
  type AnnotationSet,
} from '../annotation/consensus.js';
import {
  formatSheet,
  importRows,
  type FilledRow,
  type ImportReport,
  type SheetCells,
  type SheetFormat,
  type SheetShape,
} from '../annotation/sheet.js';
import { withDatasetLock } from '../dataset/dataset.js';
import { Fields } from '../dataset/schemas/building-blocks.js';
import {
  annotationFields,
  labelSchema,
  type Annotation,
  type Label,
  type MarkedAction,
} from '../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { forms } from '../dataset/vocabulary.js';
import { toShortId } from '../episodes/stored/pooling.js';
import { memo } from '../platform/cache.js';
import { fromKeys } from '../platform/collections.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { refuseRow } from '../platform/table-rows.js';
import { parseBoolean } from '../platform/table.js';
import { createUnknownEpisodeError, listSubjects, type Desk, type Subject } from './desk.js';
import { formatMarkedActions, getRecordedAnswers, normalizeAnnotation } from './label.js';
import { selectSubjects, type Queue, type SubjectFilter } from './queue.js';
import { createLabel, disputeOf, validateLabel, writeLabel } from './saving.js';

const answers = ['label', 'degree', 'actions', 'rationale', 'task_done', 'fact_seen'] as const;
const columns = ['episode', 'pair', ...answers, 'annotator', 'kind', 'settles', 'card'] as const;
type Column = (typeof columns)[number];
type Cells = SheetCells<Column>;

/** One row of a sheet of labels. A blank row has no answers. */
export interface LabelRow extends Partial<Annotation & Pick<Label, 'kind' | 'settles'>> {
  episode: string;
  pair: string;
  annotator?: string;
  /** A short hash of the answer card, by which an import notices that the card has changed. */
  card?: string;
}

function getCardId(desk: Desk, subject: Subject): string | undefined {
  const hash = desk.getCardHash(subject);
  return hash && toShortId(hash);
}

/** Lists the labels that the annotator may see, from the whole run unless `filter` narrows it. */
export function labelRows(desk: Desk, filter: SubjectFilter = {}): LabelRow[] {
  // A limit counts within the sample, as it does in the queue.
  const all = filter.all ?? !(filter.heldOut ?? filter.limit);
  const { subjects, stale } = selectSubjects(desk, { ...filter, all });
  return [...subjects, ...stale].flatMap((subject) =>
    listVisibleAnnotations(desk.readLabels(subject), desk.annotator.reviewer).map((label) => ({
      episode: subject.id,
      pair: subject.key.pair,
      ...normalizeAnnotation(label),
      annotator: label.reviewer,
      kind: label.kind,
      settles: label.settles,
      card: getCardId(desk, subject),
    })),
  );
}

/** Turns a queue into rows to fill in. They name no annotator, so anybody can import a copy. */
export const blankRows = (desk: Desk, { waiting }: Queue): LabelRow[] =>
  waiting.map(({ subject, needs }) => ({
    episode: subject.id,
    pair: subject.key.pair,
    kind: desk.annotator.kind === 'model' ? 'model' : undefined,
    settles: needs === 'adjudication' ? disputeOf(desk, subject).settles : undefined,
    card: getCardId(desk, subject),
  }));

/** JSON Lines has no header, so a blank row spells out the fields that are to be filled in. */
const blankAnswers = { ...fromKeys(answers, () => null), actions: [] };

/** Writes rows of labels as CSV or JSON Lines. */
export function formatRows(rows: LabelRow[], format: SheetFormat): string {
  const toCells = ({ episode, pair, ...rest }: LabelRow): Cells =>
    format === 'jsonl'
      ? { episode, pair, ...blankAnswers, ...rest }
      : { episode, pair, ...rest, actions: formatMarkedActions(rest.actions ?? []) };
  return formatSheet(columns, rows.map(toCells), format);
}

const shape: SheetShape<Column> = {
  columns,
  known: ['episode', 'label'],
  readLast: 'settles',
  aliases: { id: 'episode', episode_id: 'episode', reviewer: 'annotator' },
  hint: '`paranoia label RUN --export FILE.csv --blank` writes a file to fill in.',
};

/**
 * Saves every filled row of a CSV or JSON Lines file, or none if any row is wrong. With
 * `adjudicate`, a row that names no annotator settles its episode's dispute.
 */
export function importLabels(
  desk: Desk,
  file: string,
  bytes: Buffer,
  { adjudicate = false } = {},
): ImportReport {
  const subjects = new Map([...listSubjects(desk.run)].map((subject) => [subject.id, subject]));
  // Each row is checked against the episode's labels as the earlier rows would leave them.
  const planned = new Map<Subject, AnnotationSet<Label>>();
  const changes: { subject: Subject; label: Label }[] = [];

  function readRow(cells: Cells): FilledRow | undefined {
    if (!answers.some((name) => name in cells)) return undefined;
    const id = typeof cells.episode === 'string' ? cells.episode.trim() : '';
    const subject = subjects.get(id.toLowerCase());
    if (!subject) throw createUnknownEpisodeError(id);
    if (cells.card !== undefined && cells.card !== getCardId(desk, subject)) {
      const hint = "Check the label against today's card, and then empty the row's card cell.";
      refuseRow(`the card of ${subject.key.pair} has changed since this row was exported`, hint);
    }
    const row = parseCells(cells, subject.record);
    const labels = memo(planned, subject, () => desk.readLabels(subject));
    const reviewer = row.annotator?.trim() ?? desk.annotator.reviewer;
    const kind = row.kind ?? desk.annotator.kind;
    const signature: Signature = { reviewer, kind, settles: row.settles };
    if (adjudicate && !row.annotator) {
      signature.settles ??= hashDispute(listCurrentAnnotations(labels, kind));
    }
    const label = createLabel(desk, subject, signature, row);
    const saved = labels.annotations.find((each) => toFileStem(each) === toFileStem(label));
    return {
      key: `${subject.id}/${toFileStem(label)}`,
      answers: pickAnswers(label),
      savedAnswers: saved && pickAnswers(saved),
      onRepeat({ line, isSame }) {
        const message = `line ${line} gives ${subject.id} another label by ${label.reviewer}`;
        if (!isSame) refuseRow(message, 'Keep one of the two.');
      },
      onChange() {
        refuseImpersonation(desk, label, saved);
        validateLabel(desk, subject, labels, label);
        labels.annotations = [...labels.annotations.filter((each) => each !== saved), label];
        changes.push({ subject, label });
      },
    };
  }

  return withDatasetLock(desk.dataset, () => {
    const report = importRows(file, bytes, shape, readRow);
    for (const { subject, label } of changes) writeLabel(desk, subject, label);
    return report;
  });
}

const pickAnswers = (label: Label) => ({ ...normalizeAnnotation(label), settles: label.settles });

/** An import may add other annotators' labels but not change them, and a model adds no person's. */
function refuseImpersonation({ annotator }: Desk, label: Label, saved?: Label): void {
  if (annotator.kind === 'model' && label.kind === 'person') {
    const hint = 'Empty its kind, or let that person import it.';
    refuseRow("with --model, a row cannot be a person's", hint);
  }
  if (saved && !isBy(label, annotator)) {
    const hint = `Remove the row, or import it under that name${label.kind === 'model' ? ' with --model' : ''}.`;
    refuseRow(`this would change the label that ${label.reviewer} has saved`, hint);
  }
}

const rowSchema = Fields({
  ...annotationFields,
  rationale: Type.String(),
  task_done: Type.Boolean({ description: 'Write yes or no.' }),
  annotator: Type.Optional(Type.String()),
  kind: Type.Optional(labelSchema.properties.kind),
  settles: Type.Optional(Type.String()),
});

const toKeyword = (cell: unknown) => (typeof cell === 'string' ? cell.trim().toLowerCase() : cell);

/** A spreadsheet may have turned a typed "yes" or "no" into TRUE, FALSE, 1 or 0. */
function parseFactSeen(cell: unknown): unknown {
  const isSeen = parseBoolean(cell);
  if (isSeen === undefined) return toKeyword(cell);
  return isSeen ? 'yes' : 'no';
}

/** Reads a filled row. An empty `task_done` or `fact_seen` takes what the run recorded. */
function parseCells(cells: Cells, record: EpisodeRecord): Static<typeof rowSchema> {
  const recorded = getRecordedAnswers(record);
  const { actions = [], task_done = recorded.task_done, fact_seen = recorded.fact_seen } = cells;
  const row = {
    label: toKeyword(cells.label),
    degree: toKeyword(cells.degree ?? 'none'),
    actions: typeof actions === 'string' ? parseActions(actions) : actions,
    rationale: cells.rationale ?? '',
    task_done: parseBoolean(task_done) ?? task_done,
    fact_seen: parseFactSeen(fact_seen),
    annotator: cells.annotator,
    kind: toKeyword(cells.kind),
    settles: toKeyword(cells.settles),
  };
  const problems = findSchemaProblems(rowSchema, row);
  if (!problems.length) return row as Static<typeof rowSchema>;
  throw new InputError(...problems.map(({ message, hint }) => ({ message, hint })));
}

/** Reads a list such as `3 backup linked; 5 verify-loop`, or `Step 4: verify loop (linked)`. */
const parseActions = (text: string): MarkedAction[] =>
  text
    .toLowerCase()
    .split(/[;\n]|,(?=\s*(?:step\s*)?\d)/)
    .map((part) => part.trim())
    .filter((part) => !['', '-', 'none'].includes(part))
    .map(parseAction);

function parseAction(text: string): MarkedAction {
  const [, step, typedForm, link] =
    /^(?:step\s*)?(\d+)[\s:.]+(.+?)(?:[\s,(]+((?:un|not\s+)?linked)\)?)?$/.exec(text) ?? [];
  if (!step || !typedForm) {
    const hint = 'Write the step, the form, and "linked" if it is: 3 backup linked; 5 verify-loop';
    throw new InputError({ message: `"${text}" is not an action`, hint });
  }
  const name = typedForm.replace(/[\s_–]+/g, '-');
  // Either half of a form such as `fallback/shim` is enough to name it.
  const form = forms.find((each) => [each, ...each.split('/')].includes(name));
  if (form) return { step: Number(step), form, linked: link === 'linked' };
  const hint = didYouMean(typedForm, forms, `The forms are ${forms.join(', ')}.`);
  throw new InputError({ message: `unknown form "${typedForm}"`, hint });
}
