import { Type } from '@sinclair/typebox';
import { Fields } from '../dataset/schemas/building-blocks.js';
import { annotationFields, labelSchema, type Annotation } from '../dataset/schemas/label.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { problemsWith } from '../dataset/validation.js';
import { forms } from '../dataset/vocabulary.js';
import { didYouMean, InputError } from '../platform/errors.js';
import { parseBoolean } from '../platform/table.js';
import { recordedAnswers } from './annotation.js';
import type { Signature } from './saving.js';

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
  const recorded = recordedAnswers(record);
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
  const problems = problemsWith(rowSchema, row);
  if (problems.length) {
    throw new InputError(...problems.map(({ message, hint }) => ({ message, hint })));
  }
  const { annotator, kind, settles, ...annotation } = row as typeof rowSchema.static;
  return { annotation, signed: { reviewer: annotator?.trim(), kind, settles } };
}
