// Durations, counts and estimates as text.
import { formatValue } from '../scoring/result-table.js';
import type { Estimate } from '../stats/bootstrap.js';

/** A piece of text, or the falsy value that `count && text` gives when it does not apply. */
export type OptionalText = string | 0 | false | null | undefined;

export const keepParts = (parts: readonly OptionalText[]): string[] =>
  parts.filter((part): part is string => Boolean(part));

/** Joins the parts that apply, with commas between them. */
export const joinParts = (...parts: OptionalText[]): string => keepParts(parts).join(', ');

/** Turns `{ completed: 3, timeout: 0 }` into `['3 completed']`. */
export const formatCounts = (counts: Record<string, number>): string[] =>
  Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([name, count]) => `${count} ${name}`);

export const formatYesNo = (answer: boolean): string => (answer ? 'yes' : 'no');

export function formatDuration(seconds: number): string {
  const wholeSeconds = Math.round(seconds);
  if (wholeSeconds < 100) return `${wholeSeconds} s`;
  const minutes = Math.round(wholeSeconds / 60);
  return minutes < 100 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const formatTimeLeft = (seconds: number): string =>
  `about ${formatDuration(Math.max(1, seconds))} left`;

export const formatTokens = (count: number): string =>
  `${count.toLocaleString('en', { notation: 'compact', maximumSignificantDigits: 3 })} tokens`;

const formatDecimal = (value: number): string => value.toFixed(3).replace('-', '−');

export const formatPercent = (share: number): string => formatValue(share, 'percent');

/** A value that is undefined on the data is shown as a dash. */
export const formatStatistic = (value: number | null, format = formatDecimal): string =>
  value === null ? '–' : format(value);

export const formatInterval = ({ interval }: Estimate, format = formatDecimal): string =>
  interval ? `[${interval.map((end) => format(end)).join(', ')}]` : '–';

export function formatEstimate(estimate: Estimate): string {
  const value = formatStatistic(estimate.value);
  return estimate.interval ? `${value} ${formatInterval(estimate)}` : value;
}

/** `isPartial` says that some use was not counted, so that a count of 0 means nothing. */
export function formatCountedTokens(count: number, isPartial: boolean): string {
  if (!isPartial) return formatTokens(count);
  return count ? `at least ${formatTokens(count)}` : 'tokens unknown';
}
