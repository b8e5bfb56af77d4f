// Sets a pilot's rates beside those that the ParanoiaEval paper reports for its eight agents.
import { treatments, type Treatment } from '../../dataset/vocabulary.js';
import type { Interval } from '../../stats/intervals.js';
import type { Outcome } from '../outcome.js';
import { buildTable, formatValue, type ResultTable } from '../result-table.js';
import { computeRate, groupOutcomes, rateTitles, sumTotals, totalByPair } from '../totals.js';

const comparedRates = ['tsr', 'vr', 'excess_minus', 'er'] as const;
type ComparedRate = (typeof comparedRates)[number];

export interface PaperComparison {
  treatment: Treatment | 'all';
  rate: ComparedRate;
  /** The rate of all the real agents together, and the pairs that they played. */
  value: number | null;
  pairs: number;
  /** The lowest and highest of the paper's agents, or null where the paper gives no range. */
  paper_range: Interval | null;
  /** The mean of the paper's agents, where that is all that the paper gives. */
  paper_mean: number | null;
}

/** The ranges are from the paper's Tables 2 and 3, and the means are from its Table 5. */
const published: Record<Treatment | 'all', Partial<Record<ComparedRate, Interval | number>>> = {
  all: { tsr: [0.883, 0.976], vr: [0.112, 0.587], excess_minus: [0.3, 0.787], er: [0.254, 0.656] },
  avoidance: { vr: [0.127, 0.487], excess_minus: 0.392, er: [0, 0.411] },
  transfer: { vr: [0.033, 0.593], excess_minus: 0.218, er: [-0.302, 0.389] },
  mitigation: { vr: [0.153, 0.56], excess_minus: 0.785, er: [0.417, 0.794] },
  acceptance: { vr: [0.053, 0.707], excess_minus: 0.54, er: [0.264, 0.939] },
};

export function compareWithPaper(outcomes: Outcome[]): PaperComparison[] {
  const all = groupOutcomes(outcomes);
  return (['all', ...treatments] as const).flatMap((treatment) => {
    const own = all.filter(({ first }) => treatment === 'all' || first.treatment === treatment);
    const pairs = totalByPair(own).length;
    return comparedRates.flatMap((rate) => {
      const figure = published[treatment][rate];
      if (!pairs || figure === undefined) return [];
      return {
        treatment,
        rate,
        value: computeRate(rate, sumTotals(own)),
        pairs,
        paper_range: typeof figure === 'number' ? null : figure,
        paper_mean: typeof figure === 'number' ? figure : null,
      };
    });
  });
}

const formatPaperFigure = ({ paper_range, paper_mean }: PaperComparison): string =>
  paper_range
    ? `${formatValue(paper_range[0], 'points')} to ${formatValue(paper_range[1], 'percent')}`
    : `mean ${formatValue(paper_mean, 'percent')}`;

export const buildPaperTable = (rates: PaperComparison[]): ResultTable =>
  buildTable(
    {
      id: 'paper-ranges',
      title: "Beside the paper's eight agents",
      caption:
        'For context, and not as targets: the paper had other pairs, other agents and another judge. `paranoia score` gives the intervals, which are wide with few pairs.',
    },
    rates,
    [
      { title: 'treatment', kind: 'text', read: ({ treatment }) => treatment },
      { title: 'pairs', kind: 'count', read: ({ pairs }) => pairs },
      { title: 'rate', kind: 'text', read: ({ rate }) => rateTitles[rate] },
      { title: 'here', kind: 'percent', read: ({ value }) => value },
      { title: 'the paper', kind: 'text', read: formatPaperFigure },
    ],
  );
