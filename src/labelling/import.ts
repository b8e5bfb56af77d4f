import { disputeHash } from '../annotation/adjudication.js';
import { isBy, type Panel } from '../annotation/panel.js';
import { withDatasetLock } from '../dataset/private-folder.js';
import type { Label } from '../dataset/schemas/label.js';
import { collectProblems, InputError, type Problem } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { tidied } from './annotation.js';
import { fileStem, unknownEpisode, type Desk } from './desk.js';
import { cardId } from './export.js';
import { isUnfilled, parseRow, type Cells } from './rows.js';
import { labelOf, refuseUnsound, writeLabel } from './saving.js';
import { readSheet } from './sheet.js';
import { labelStanding, subjectsOf, type Subject } from './store.js';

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
  a.settles === b.settles && hashJson(tidied(a)) === hashJson(tidied(b));

/** What the rows would do. Each is held against the labels as the rows before it leave them. */
class Plan {
  readonly entries = new Map<string, Entry>();
  private readonly subjects: Map<string, Subject>;
  private readonly panels = new Map<Subject, Panel<Label>>();

  constructor(
    private readonly desk: Desk,
    private readonly adjudicate: boolean,
  ) {
    this.subjects = new Map([...subjectsOf(desk.run)].map((subject) => [subject.id, subject]));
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

  private labelIn(cells: Cells, subject: Subject, panel: Panel<Label>): Label {
    const { annotator } = this.desk;
    const { annotation, signed } = parseRow(cells, subject.record);
    const { reviewer = annotator.reviewer, kind = annotator.kind } = signed;
    const isRuling = this.adjudicate && !signed.reviewer;
    const settles =
      signed.settles ?? (isRuling ? disputeHash(labelStanding(panel, kind).opinions) : undefined);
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
