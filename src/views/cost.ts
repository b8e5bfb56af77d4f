// What a run or its judging costs in money.
import type { CostPart, MoneyCost } from '../models/cost.js';
import type { Line } from './spans.js';

/** An amount under ten cents keeps two digits, so that it never looks like nothing. */
function formatDollars(usd: number): string {
  const digits = usd > 0 && usd < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return usd.toLocaleString('en', { style: 'currency', currency: 'USD', ...digits });
}

const formatGaps = (gaps: string[]): string =>
  gaps.length ? `, without ${new Intl.ListFormat('en', { type: 'disjunction' }).format(gaps)}` : '';

function describePart({ usd, price, gaps }: CostPart): string {
  if (usd === null || !price) return `unknown (${gaps.join('; ')})`;
  const amount = `${formatDollars(usd)} at ${price.source}`;
  if (price.is_billed) return amount;
  return `a subscription, not billed by the token; it would be ${amount}${formatGaps(gaps)}`;
}

export function renderCost(cost: MoneyCost | null, { isEstimate = false } = {}): Line[] {
  if (!cost) return [];
  const { usd, parts, leaves_out } = cost;
  const isPartial = parts.some(({ gaps }) => gaps.length);
  const qualifier = isEstimate ? 'about ' : isPartial ? 'at least ' : '';
  const total = usd === null ? 'unknown' : qualifier + formatDollars(usd) + formatGaps(leaves_out);
  return [`Cost: ${total}.`, ...parts.map((part) => `  ${part.name}: ${describePart(part)}`)];
}
