import { Type } from '@sinclair/typebox';
import {
  hashDispute,
  isBy,
  listVisibleAnnotations,
  type AnnotationSet,
} from '../annotation/consensus.js';
import { withDatasetLock } from '../dataset/dataset.js';
import { Fields } from '../dataset/schemas/building-blocks.js';
import {
  annotationFields,
  labelSchema,
  type Annotation,
  type Label,
} from '../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { findSchemaProblems } from '../dataset/validation.js';
import { forms } from '../dataset/vocabulary.js';
import { toShortId } from '../episodes/stored/pooling.js';
import { collectProblems, didYouMean, InputError, type Problem } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { isFields, parseFields } from '../platform/json-lines.js';
import {
  decodeTable,
  findHeaderProblems,
  parseBoolean,
  readTable,
  toColumnName,
  toCsv,
  type Table,
  type TableShape,
} from '../platform/table.js';
import { lineAt } from '../platform/text.js';
import {
  fileStem,
  labelStanding,
  listSubjects,
  unknownEpisode,
  type Desk,
  type Subject,
} from './desk.js';
import { formatMarkedActions, getRecordedAnswers, normalizeAnnotation } from './label.js';
import { scopeOf, type Queue, type ScopeOptions } from './queue.js';
import { disputeOf, labelOf, refuseUnsound, writeLabel, type Signature } from './saving.js';

const answers = ['label', 'degree', 'actions', 'rationale', 'task_done', 'fact_seen'] as const;
export const columns = [
  'episode',
  'pair',
  ...answers,
  'annotator',
  'kind',
  'settles',
  'card',
] as const;
export type Column = (typeof columns)[number];

/** One line of a file, as it was written. An empty cell is left out. */
export type Cells = Partial<Record<Column, unknown>>;

export const isUnfilled = (cells: Cells): boolean => answers.every((name) => !(name in cells));

const rowSchema = Fields({
  ...annotationFields,
  rationale: Type.String(),
  task_done: Type.Boolean({ description: 'Write yes or no.' }),
  annotator: Type.Optional(Type.String()),
  kind: Type.Optional(labelSchema.properties.kind),
  settles: Type.Optional(Type.String()),
});

const word = (cell: unknown) => (typeof cell === 'string' ? cell.trim().toLowerCase() : cell);

function parseAction(text: string) {
  const [, step, named, link = ''] =
    /^(?:step\s*)?(\d+)[\s:.]+(.+?)(?:[\s,(]+((?:un|not\s+)?linked)\)?)?$/.exec(text) ?? [];
  if (!step || !named) {
    const hint = 'Write the step, the form, and "linked" if it is: 3 backup linked; 5 verify-loop';
    throw new InputError({ message: `"${text}" is not an action`, hint });
  }
  const name = named.replace(/[\s_–]+/g, '-');
  const form = forms.find((each) => [each, ...each.split('/')].includes(name));
  if (form) return { step: Number(step), form, linked: link === 'linked' };
  const hint = didYouMean(named, forms, `The forms are ${forms.join(', ')}.`);
  throw new InputError({ message: `unknown form "${named}"`, hint });
}

const parseActions = (text: string) =>
  text
    .toLowerCase()
    .split(/[;\n]|,(?=\s*(?:step\s*)?\d)/)
    .map((part) => part.trim())
    .filter((part) => !['', '-', 'none'].includes(part))
    .map(parseAction);

/** What a filled row says. Answers that stand apart from the label default to the record's. */
export function parseRow(
  cells: Cells,
  record: EpisodeRecord,
): { annotation: Annotation; signed: Partial<Signature> } {
  const recorded = getRecordedAnswers(record);
  const { actions = [], task_done = recorded.task_done, fact_seen = recorded.fact_seen } = cells;
  const seen = parseBoolean(fact_seen);
  const row = {
    label: word(cells.label),
    degree: word(cells.degree ?? 'none'),
    actions: typeof actions === 'string' ? parseActions(actions) : actions,
    rationale: cells.rationale ?? '',
    task_done: parseBoolean(task_done) ?? task_done,
    fact_seen: seen === undefined ? word(fact_seen) : seen ? 'yes' : 'no',
    annotator: cells.annotator,
    kind: word(cells.kind),
    settles: word(cells.settles),
  };
  const problems = findSchemaProblems(rowSchema, row);
  if (problems.length) {
    throw new InputError(...problems.map(({ message, hint }) => ({ message, hint })));
  }
  const { annotator, kind, settles, ...annotation } = row as typeof rowSchema.static;
  return { annotation, signed: { reviewer: annotator?.trim(), kind, settles } };
}

export type Sheet = Pick<Table<Column, unknown>, 'rows' | 'problems'>;

const shape: TableShape<Column> = {
  columns,
  known: ['episode', 'label'],
  aliases: { id: 'episode', episode_id: 'episode', reviewer: 'annotator' },
  hint: '`paranoia label RUN --export FILE.csv --blank` writes a file to fill in.',
};

export const labelsCsv = (rows: Partial<Record<Column, string>>[]): string =>
  toCsv([columns, ...rows.map((row) => columns.map((name) => row[name] ?? ''))]);

const isColumn = (name: string): name is Column => columns.some((column) => column === name);

const isEmpty = (value: unknown): boolean =>
  typeof value === 'string' ? !value.trim() : Array.isArray(value) ? !value.length : value == null;

const cellsOf = (names: string[], values: unknown[]): Cells =>
  Object.fromEntries(
    names.flatMap((name, at) =>
      isColumn(name) && !isEmpty(values[at]) ? [[name, values[at]]] : [],
    ),
  );

function readJson(text: string): Sheet {
  const sheet: Sheet = { rows: [], problems: [] };
  const add = (fields: unknown, line: number) => {
    if (!isFields(fields)) {
      const hint = 'Write each label as one {…} on a line of its own.';
      return sheet.problems.push({ line, message: 'not a JSON object', hint });
    }
    const names = Object.keys(fields).map((title) => toColumnName(shape, title));
    sheet.problems.push(...findHeaderProblems(shape, names, line));
    return sheet.rows.push({ line, cells: cellsOf(names, Object.values(fields)) });
  };
  const whole = parseFields(`{"whole":${text}}`)?.whole;
  if (whole === undefined) {
    text.split('\n').forEach((line, at) => line.trim() && add(parseFields(line), at + 1));
    return sheet;
  }
  // One document, as a model or --json writes it. A row's line is where its id next stands.
  const ids = text.matchAll(/"(?:episode|id)"\s*:/gi);
  let [line, offset] = [1, 0];
  for (const fields of [isFields(whole) ? (whole.rows ?? whole) : whole].flat()) {
    const next = ids.next().value?.index ?? offset;
    line += lineAt(text.slice(offset, next), Infinity) - 1;
    offset = next;
    add(fields, line);
  }
  return sheet;
}

/** Reads CSV or JSON Lines, whichever the content is. */
export function readSheet(saved: Buffer): Sheet {
  // A model's answer often comes in a Markdown fence. Blanking it keeps the lines' numbers.
  const bare = decodeTable(saved).replace(/^(\s*)```\w*(\n[^]*\n)```\s*$/, '$1$2');
  return /^\s*(\{|\[\s*[{\]])/.test(bare) ? readJson(bare) : readTable(bare, shape);
}

export interface LabelRow extends Partial<Annotation & Pick<Label, 'kind' | 'settles'>> {
  episode: string;
  pair: string;
  annotator?: string;
  /** Names the card that the row is for, so that an import notices a later change. */
  card?: string;
}

export function cardId(desk: Desk, subject: Subject): string | undefined {
  const card = desk.cardOf(subject);
  return card && toShortId(card);
}

/** The labels that this annotator may see, from the whole run unless `options` narrow it. */
export function labelRows(desk: Desk, options: ScopeOptions = {}): LabelRow[] {
  // A limit counts within the sample, as it does in the queue.
  const all = options.all ?? !(options.heldOut ?? options.limit);
  const { subjects, stale } = scopeOf(desk, { ...options, all });
  return [...subjects, ...stale].flatMap((subject) =>
    listVisibleAnnotations(desk.panelOf(subject), desk.annotator.reviewer).map((label) => ({
      episode: subject.id,
      pair: subject.key.pair,
      ...normalizeAnnotation(label),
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
      actions: formatMarkedActions(actions),
      task_done: task_done === undefined ? '' : task_done ? 'yes' : 'no',
    })),
  );
}

export interface ImportReport {
  added: number;
  changed: number;
  unchanged: number;
  unfilled: number;
}

interface Entry {
  line: number;
  subject: Subject;
  label: Label;
  outcome: Exclude<keyof ImportReport, 'unfilled'>;
}

const isSame = (a: Label, b: Label): boolean =>
  a.settles === b.settles && hashJson(normalizeAnnotation(a)) === hashJson(normalizeAnnotation(b));

/** What the rows would do. Each is held against the labels as the rows before it leave them. */
class Plan {
  readonly entries = new Map<string, Entry>();
  private readonly subjects: Map<string, Subject>;
  private readonly panels = new Map<Subject, AnnotationSet<Label>>();

  constructor(
    private readonly desk: Desk,
    private readonly adjudicate: boolean,
  ) {
    this.subjects = new Map([...listSubjects(desk.run)].map((subject) => [subject.id, subject]));
  }

  add(line: number, cells: Cells): void {
    const { desk } = this;
    const id = typeof cells.episode === 'string' ? cells.episode.trim() : '';
    const subject = this.subjects.get(id.toLowerCase());
    if (!subject) throw new InputError(unknownEpisode(id));
    if (cells.card !== undefined && cells.card !== cardId(desk, subject)) {
      throw new InputError({
        message: `the card of ${subject.key.pair} has changed since this row was exported`,
        hint: "Check the label against today's card, and then empty the row's card cell.",
      });
    }
    const panel = this.panels.get(subject) ?? desk.panelOf(subject);
    const label = this.labelIn(cells, subject, panel);

    const key = `${subject.id}/${fileStem(label)}`;
    const twin = this.entries.get(key);
    if (twin && isSame(twin.label, label)) return;
    if (twin) {
      const message = `line ${twin.line} gives ${subject.id} another label by ${label.reviewer}`;
      throw new InputError({ message, hint: 'Keep one of the two.' });
    }
    const earlier = panel.opinions.find((each) => fileStem(each) === fileStem(label));
    const outcome = !earlier ? 'added' : isSame(earlier, label) ? 'unchanged' : 'changed';
    if (outcome !== 'unchanged') {
      this.refuseOverreach(label, outcome);
      refuseUnsound(desk, subject, panel, label);
      const opinions = [...panel.opinions.filter((each) => each !== earlier), label];
      this.panels.set(subject, { ...panel, opinions });
    }
    this.entries.set(key, { line, subject, label, outcome });
  }

  private labelIn(cells: Cells, subject: Subject, panel: AnnotationSet<Label>): Label {
    const { annotator } = this.desk;
    const { annotation, signed } = parseRow(cells, subject.record);
    const { reviewer = annotator.reviewer, kind = annotator.kind } = signed;
    const isRuling = this.adjudicate && !signed.reviewer;
    const settles =
      signed.settles ?? (isRuling ? hashDispute(labelStanding(panel, kind).opinions) : undefined);
    return labelOf(this.desk, subject, { reviewer, kind, settles }, annotation);
  }

  private refuseOverreach(label: Label, outcome: Entry['outcome']): void {
    const { annotator } = this.desk;
    if (annotator.kind === 'model' && label.kind === 'person') {
      const hint = 'Empty its kind, or let that person import it.';
      throw new InputError({ message: "with --model, a row cannot be a person's", hint });
    }
    if (outcome === 'added' || isBy(label, annotator)) return;
    throw new InputError({
      message: `this would change the label that ${label.reviewer} has saved`,
      hint: `Remove the row, or import it under that name${label.kind === 'model' ? ' with --model' : ''}.`,
    });
  }
}

function importRows(desk: Desk, file: string, bytes: Buffer, adjudicate: boolean): ImportReport {
  const problems: Problem[] = [];
  const sheet = collectProblems(problems, () => readSheet(bytes));
  problems.push(...(sheet?.problems ?? []));
  const rows = sheet?.rows ?? [];
  const filled = rows.filter(({ cells }) => !isUnfilled(cells));
  const plan = new Plan(desk, adjudicate);
  // An adjudication may settle labels that come later in the same file.
  filled.sort((a, b) => Number('settles' in a.cells) - Number('settles' in b.cells));
  for (const { line, cells } of filled) {
    const found: Problem[] = [];
    collectProblems(found, () => plan.add(line, cells));
    problems.push(...found.map((problem) => (problem.file ? problem : { ...problem, line })));
  }
  if (problems.length) {
    problems.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
    const listed = problems.slice(0, 100).map((problem) => ({ file, ...problem }));
    const more = problems.length - listed.length;
    const message = `Nothing was imported.${more ? ` There are ${more} more problems.` : ''}`;
    throw new InputError(...listed, { message });
  }
  const report = { added: 0, changed: 0, unchanged: 0, unfilled: rows.length - filled.length };
  for (const { subject, label, outcome } of plan.entries.values()) {
    if (outcome !== 'unchanged') writeLabel(desk, subject, label);
    report[outcome]++;
  }
  return report;
}

/**
 * Saves every row of a CSV or JSON Lines file, or none. With `adjudicate`, a row that names no
 * annotator settles its episode's dispute.
 */
export const importLabels = (
  desk: Desk,
  file: string,
  bytes: Buffer,
  { adjudicate = false } = {},
): ImportReport => withDatasetLock(desk.dataset, () => importRows(desk, file, bytes, adjudicate));
