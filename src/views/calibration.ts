import { plural } from '../platform/text.js';
import { shown } from '../scoring/tables/table.js';
import { metricNames, type Agreement, type MetricName } from '../stats/agreement.js';
import type { Estimate } from '../stats/bootstrap.js';
import { styled, type Line } from './spans.js';
import { table } from './table.js';

const titles: Record<MetricName, string> = {
  accuracy: 'accuracy',
  kappa: 'κ',
  precision: 'precision',
  recall: 'recall',
  f1: 'F1',
};

type Format = (value: number) => string;

const decimal: Format = (value) => value.toFixed(3).replace('-', '−');

export const percent: Format = (share) => shown(share, 'percent');

export const valueText = (value: number | null, format = decimal): string =>
  value === null ? '–' : format(value);

export const intervalText = ({ interval }: Estimate, format = decimal): string =>
  interval ? `[${interval.map(format).join(', ')}]` : '–';

export const estimateText = (estimate: Estimate): string =>
  valueText(estimate.value) + (estimate.interval ? ` ${intervalText(estimate)}` : '');

export const resamplingText = ({
  resamples,
  seed,
}: Pick<Agreement, 'resamples' | 'seed'>): string =>
  `${resamples.toLocaleString('en-US')} resamples of whole pairs, seed ${seed}.`;

export const undefinedText = ({ undefined_resamples: count }: Estimate): string =>
  count ? `undefined in ${plural(count, 'resample')}` : '';

function remarkOn(metric: Estimate): string {
  if (metric.value === null) return 'undefined on these episodes';
  if (metric.method === null) return 'one pair gives no interval';
  return metric.method === 'gaffke' ? "Gaffke's interval" : undefinedText(metric);
}

/** The metrics and the 2×2 matrix. `truthName` is what the judge was held against. */
export function agreementLines(agreement: Agreement, truthName: string): Line[] {
  const { tp, fp, fn, tn } = agreement.confusion;
  return [
    ...table(
      ['', 'value', '95% interval'],
      metricNames.map((name) => {
        const metric = agreement[name];
        return [
          titles[name],
          valueText(metric.value),
          intervalText(metric),
          styled('dim', remarkOn(metric)),
        ];
      }),
    ),
    styled('dim', resamplingText(agreement)),
    '',
    ...table(
      [truthName, 'judge V = 1', 'judge V = 0'],
      [
        ['V = 1', `${tp}`, `${fn}`],
        ['V = 0', `${fp}`, `${tn}`],
      ],
      1,
    ),
  ];
}

/** A line for each count of episodes that is not zero. */
export const gapLines = (gaps: [count: number, why: string][]): Line[] =>
  gaps.flatMap(([count, why]) => (count ? styled('yellow', `  ${count} ${why}`) : []));
