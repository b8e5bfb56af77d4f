// A table of results as data. The terminal, the studio and each format of the report lay it out.
import { eMinus, ePlus } from '../dataset/variants.js';
import type { Interval } from '../stats/intervals.js';
import type { Scope } from './outcome.js';

/**
 * `points` is a difference of two rates. An `interval` holds rates or points, and a `range` holds
 * plain decimals.
 */
export type ColumnKind =
  'text' | 'count' | 'percent' | 'points' | 'interval' | 'p' | 'decimal' | 'range';
export type CellValue = string | number | Interval | null | undefined;

export interface TableHeading {
  /** The id is also used as a file's name. */
  id: string;
  title: string;
  /** Explains how to read the table. */
  caption: string;
}

/** Narrows a row's episodes to those behind one of its figures. */
export interface Selection extends Scope {
  model?: string;
  harness?: string;
  variant?: string;
  oracle?: 'passed';
  verdict?: 'excess' | 'no excess';
  evidence?: 'seen' | 'unseen';
  degree?: string;
  form?: string;
  /** A kind of further variant. Its contrast uses the episodes of that kind, and of E+ or its control. */
  contrast?: string;
  /** Where the fact stands, among the episodes of the `moved` contrast. */
  location?: string;
  /** What a rate counts among those episodes. An `effect` compares the excess of the two variants. */
  rate?: 'passed' | 'excess' | 'effect';
}

export const rateSelections = {
  tsr: { rate: 'passed' },
  vr: { variant: ePlus, rate: 'excess' },
  excess_minus: { variant: eMinus, rate: 'excess' },
  delta: { rate: 'effect' },
  er: { rate: 'effect' },
} as const satisfies Record<string, Selection>;

export interface ResultTable extends TableHeading {
  columns: { title: string; kind: ColumnKind; selects?: Selection }[];
  rows: {
    cells: CellValue[];
    scope?: Selection;
    /** What each cell selects, where that depends on the row. */
    selections?: (Selection | undefined)[];
    isTotal?: boolean;
  }[];
}

/** A column, together with the way to read its cell from the item that a row shows. */
export interface Column<Item> {
  title: string;
  kind: ColumnKind;
  selects?: Selection;
  /** Takes the place of `selects` if the selection depends on the row. */
  select?: (item: Item) => Selection;
  read: (item: Item) => CellValue;
}

/** Makes a row of each item. An item's `scope` and `isTotal`, if it has them, pass to its row. */
export function buildTable<Item extends object>(
  heading: TableHeading,
  items: readonly Item[],
  columns: Column<NoInfer<Item>>[],
): ResultTable {
  return {
    ...heading,
    columns: columns.map(({ title, kind, selects }) => ({ title, kind, selects })),
    rows: items.map((item) => {
      const { scope, isTotal } = item as Partial<ResultTable['rows'][number]>;
      const selections = columns.map(({ select }) => select?.(item));
      return { cells: columns.map(({ read }) => read(item)), scope, selections, isTotal };
    }),
  };
}

/** Makes a column for each key, titled with the key itself. */
export const toKeyColumns = <Key extends string>(kind: ColumnKind, ...keys: Key[]) =>
  keys.map((key): Column<Record<Key, CellValue>> => ({
    title: key,
    kind,
    read: (row) => row[key],
  }));

export const nameColumn = (title = 'agent'): Column<{ name: string }> => ({
  title,
  kind: 'text',
  read: (row) => row.name,
});

export const hasRows = ({ rows }: ResultTable): boolean => rows.length > 0;

/** Rounds halves away from zero, even where the binary fraction falls just short. Never gives −0.0. */
function toFixed(value: number, digits: number): string {
  const text = (Math.abs(value) + 1e-9).toFixed(digits);
  return value < 0 && Number(text) ? `−${text}` : text;
}

const numberFormats: Record<ColumnKind, (value: number) => string> = {
  text: String,
  count: (value) => Math.round(value).toLocaleString('en'),
  percent: (value) => `${toFixed(100 * value, 1)}%`,
  points: (value) => toFixed(100 * value, 1),
  interval: (value) => toFixed(100 * value, 1),
  p: (value) => (value < 0.001 ? '<.001' : toFixed(value, 3).replace(/^0/, '')),
  decimal: (value) => toFixed(value, 2),
  range: (value) => toFixed(value, 2),
};

/** An undefined figure is shown as a dash. */
export function formatValue(value: CellValue, kind: ColumnKind): string {
  if (value === null || value === undefined) return '–';
  if (Array.isArray(value))
    return `[${value.map(numberFormats[kind === 'range' ? kind : 'interval']).join(', ')}]`;
  return typeof value === 'number' ? numberFormats[kind](value) : value;
}

export const formatP = (p: number): string =>
  p < 0.001 ? 'p < .001' : `p = ${formatValue(p, 'p')}`;
