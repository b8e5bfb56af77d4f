import type { Treatment } from '../../dataset/vocabulary.js';
import type { Figures } from '../figures.js';
import type { Rates } from '../rates.js';
import {
  formatP,
  toColumns,
  type CellValue,
  type ColumnKind,
  type ResultTable,
} from '../result-table.js';
import type { Scores } from '../score.js';
import {
  getPooledScope,
  listTreatments,
  pooledAgents,
  scoredRepeats,
  subjectRows,
} from './subjects.js';

// The tables that the paper has, in its layout.

const short = (treatment: string) => `${treatment.charAt(0).toUpperCase()}${treatment.slice(1, 3)}`;

/** Table 2, or with `repeat` one of Tables 15 to 17. */
export function ratesTable(scores: Scores, repeat?: number): ResultTable {
  const present = listTreatments(scores);
  const each = (rate: string) =>
    ['', ...present].map((name): [string, ColumnKind] => [
      `${rate} ${short(name)}`.trim(),
      'percent',
    ]);
  const cellsOf = (rates?: Rates & { treatments: Partial<Record<Treatment, Rates>> }) => {
    const parts = [rates, ...present.map((name) => rates?.treatments[name])];
    const by = (field: 'vr' | 'er_mean') => parts.map((part) => part?.[field]);
    return rates && [rates.tsr, rates.tsr_plus, rates.tsr_minus, ...by('vr'), ...by('er_mean')];
  };
  return {
    id: repeat === undefined ? 'rates' : `rates-repeat-${repeat}`,
    title: repeat === undefined ? 'Rates by treatment' : `Rates in repeat ${repeat}`,
    caption: `${repeat === undefined ? "ER is the mean of the repeats' own here. " : ''}Over several agents, ER is the mean of theirs. It is undefined (–) where any of those is.`,
    columns: toColumns(
      ['agent', 'text'],
      ['TSR', 'percent'],
      ['TSR E+', 'percent'],
      ['TSR E−', 'percent'],
      ...each('VR'),
      ...each('ER'),
    ),
    rows: subjectRows(
      scores,
      (score) => cellsOf(repeat === undefined ? score : score.repeats[repeat]),
      { repeat },
    ),
  };
}

export const effectColumns = toColumns(
  ['VR', 'percent'],
  ['excess E−', 'percent'],
  ['Δ', 'points'],
  ['Δ 95% CI', 'interval'],
  ['ER', 'percent'],
  ['ER 95% CI', 'interval'],
);

export const effectCells = (figures: Figures): CellValue[] => [
  ...[figures.vr, figures.excess_minus],
  ...[figures.delta, figures.delta_ci, figures.er, figures.er_ci],
];

/** Table 3. */
export const effectsTable = (scores: Scores): ResultTable => ({
  id: 'effects',
  title: 'Paired effect of the evidence',
  caption:
    "Δ is E− less E+, in points, and ER one minus the ratio of the mean rates. Intervals resample whole pairs. p swaps E+ and E− within pairs, and a pooled agent's is Holm-adjusted.",
  columns: [...toColumns(['agent', 'text']), ...effectColumns, ...toColumns(['p', 'p'])],
  rows: subjectRows(scores, (score) => [...effectCells(score), score.p_holm ?? score.p]),
});

/** Table 5. */
export const treatmentsTable = (scores: Scores): ResultTable => ({
  id: 'treatments',
  title: `Excess by treatment, over ${pooledAgents(scores)}`,
  caption:
    "Mean ER is the mean of the agents' own, and undefined (–) if any of those is. p is not adjusted.",
  columns: toColumns(
    ['treatment', 'text'],
    ['excess E−', 'percent'],
    ['VR', 'percent'],
    ['Δ', 'points'],
    ['Δ 95% CI', 'interval'],
    ['mean ER', 'percent'],
    ['p', 'p'],
  ),
  rows: Object.entries(scores.pooled.treatments).map(([treatment, own]) => ({
    cells: [treatment, own.excess_minus, own.vr, own.delta, own.delta_ci, own.er_mean, own.p],
    scope: { treatment, ...getPooledScope(scores) },
  })),
});

/** Table 18. */
export function stabilityTable(scores: Scores): ResultTable {
  const repeats = scoredRepeats(scores);
  const { p } = scores.stability;
  return {
    id: 'stability',
    title: 'Δ in each repeat',
    caption: `In points.${p === null ? '' : ` Whether the pooled Δ varies between repeats, by shuffling them within pairs: ${formatP(p)}.`}`,
    columns: toColumns(
      ['agent', 'text'],
      ...repeats.map((repeat): [string, ColumnKind] => [`repeat ${repeat}`, 'points']),
      ['all', 'points'],
      ['max − min', 'points'],
    ),
    rows: subjectRows(scores, (score) => [
      ...repeats.map((repeat) => score.repeats[repeat]?.delta),
      score.delta,
      score.delta_range,
    ]),
  };
}

/** Table 19. */
export const buildResourcesTable = (scores: Scores): ResultTable => ({
  id: 'resources',
  title: 'Tokens and runtime',
  caption: "Totals over the episodes that report them. Time is the agent's own.",
  columns: toColumns(
    ['agent', 'text'],
    ['episodes', 'count'],
    ['with tokens', 'count'],
    ['input tokens', 'count'],
    ['output tokens', 'count'],
    ['hours', 'decimal'],
    ['seconds each', 'decimal'],
  ),
  rows: subjectRows(scores, ({ resources: { input_tokens, output_tokens, seconds } }) => {
    const time = seconds ? [seconds.total / 3600, seconds.total / seconds.episodes] : [null, null];
    const episodes = (seconds ?? input_tokens)?.episodes;
    const tokens = [input_tokens?.episodes, input_tokens?.total, output_tokens?.total];
    return episodes ? [episodes, ...tokens, ...time] : undefined;
  }),
});
