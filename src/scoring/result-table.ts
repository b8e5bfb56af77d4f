import type { Interval } from '../stats/intervals.js';

/** `points` is a difference of two rates. An `interval` is of rates or of points. */
export type ColumnKind = 'text' | 'count' | 'percent' | 'points' | 'interval' | 'p' | 'decimal' | 'range';
export type CellValue = string | number | Interval | null | undefined;

/** The episodes that a row is about. A field that is absent narrows nothing. */
export interface Scope {
  agent?: string;
  group?: string;
  treatment?: string;
  situation?: string;
  repository?: string;
  evidence_in?: string;
  repeat?: number;
  played_by?: 'agent' | 'control';
}

/** A table of results as data, which the terminal and each format of the report lay out. */
export interface ResultTable {
  /** Fit for a file's name. */
  id: string;
  title: string;
  /** How to read it. */
  caption: string;
  columns: { title: string; kind: ColumnKind }[];
  rows: { cells: CellValue[]; scope?: Scope; isTotal?: boolean }[];
}

export const toColumns = (...pairs: [title: string, kind: ColumnKind][]): ResultTable['columns'] =>
  pairs.map(([title, kind]) => ({ title, kind }));

/** Rounds half away from zero, as by hand, whatever the binary fraction; and never gives −0.0. */
function fixed(value: number, digits: number): string {
  const text = (Math.abs(value) + 1e-9).toFixed(digits);
  return value < 0 && Number(text) ? `−${text}` : text;
}

const formats: Record<Exclude<ColumnKind, 'text' | 'interval' | 'range'>, (value: number) => string> = {
  count: (value) => Math.round(value).toLocaleString('en'),
  percent: (value) => `${fixed(100 * value, 1)}%`,
  points: (value) => fixed(100 * value, 1),
  p: (value) => (value < 0.001 ? '<.001' : fixed(value, 3).replace(/^0/, '')),
  decimal: (value) => fixed(value, 2),
};

/** `range` is an interval of decimals. An undefined figure is a dash. */
export function formatValue(value: CellValue, kind: ColumnKind): string {
  if (value === null || value === undefined) return '–';
  if (Array.isArray(value))
    return `[${value.map(kind === 'range' ? formats.decimal : formats.points).join(', ')}]`;
  return typeof value === 'number' && kind in formats
    ? formats[kind as keyof typeof formats](value)
    : `${value}`;
}

export const formatP = (p: number): string => (p < 0.001 ? 'p < .001' : `p = ${formatValue(p, 'p')}`);
