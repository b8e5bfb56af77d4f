// Turns counts of tokens into money. What cannot be priced is named, and is never taken as free.
import type { Tokens } from '../dataset/schemas/record.js';
import { groupBy } from '../platform/collections.js';
import { plural } from '../platform/text.js';
import { sum } from '../stats/summary.js';
import type { Price } from './prices.js';

/** What one agent or judge costs. */
export interface CostPart {
  name: string;
  /** US dollars, or null if the price or the tokens are unknown. */
  usd: number | null;
  price: Price | null;
  /** What `usd` lacks, or why it is null. */
  gaps: string[];
}

export interface MoneyCost {
  /** US dollars for the parts that are known and billed by the token, or null if there are none. */
  usd: number | null;
  parts: CostPart[];
  /** What `usd` does not account for: whole parts by their names, and the gaps of the others. */
  leaves_out: string[];
}

export const createTokens = (): Required<Tokens> => ({
  input: 0,
  output: 0,
  cached: 0,
  cache_writes: 0,
  cache_writes_1h: 0,
  largest_input: 0,
  requests: 0,
  uncounted: 0,
});

export function addTokens(total: Required<Tokens>, more: Tokens): void {
  const largest = Math.max(total.largest_input, more.largest_input ?? more.input);
  for (const name of Object.keys(total) as (keyof Tokens)[]) total[name] += more[name] ?? 0;
  total.largest_input = largest;
}

/** What a command used. `uncounted` is set if some answers gave no usage, and says how many. */
export type TokenTotal = Pick<Tokens, 'input' | 'output' | 'uncounted'>;

export function addToTotal(total: TokenTotal, { input, output, uncounted }: TokenTotal): void {
  total.input += input;
  total.output += output;
  if (uncounted) total.uncounted = (total.uncounted ?? 0) + uncounted;
}

export function priceTokens(tokens: Tokens, price: Price): number {
  const { input, output, cached = 0, cache_writes = 0, cache_writes_1h = 0 } = tokens;
  const millionths =
    (input - cached - cache_writes) * price.input +
    cached * price.cached_input +
    (cache_writes - cache_writes_1h) * price.cache_write +
    cache_writes_1h * price.cache_write_1h +
    output * price.output;
  return millionths / 1e6;
}

export const createUnknownPart = (name: string, price: Price | null, reason: string): CostPart => ({
  name,
  usd: null,
  price,
  gaps: [reason],
});

/** `unrecorded` counts further tokens, of which only the number is known. */
export function priceUsage(
  name: string,
  price: Price | null,
  usage: Tokens[],
  unrecorded = 0,
): CostPart {
  if (!price) {
    return createUnknownPart(
      name,
      price,
      'no price is known for its model on its server; set `price`',
    );
  }
  const total = createTokens();
  for (const tokens of usage) addTokens(total, tokens);
  const { long_context } = price;
  const lacksWrites = usage.some(({ input, cache_writes }) => input && cache_writes === undefined);
  const gaps = [
    total.uncounted > 0 && `${plural(total.uncounted, 'answer')} that gave no usage`,
    unrecorded > 0 && `about ${plural(unrecorded, 'token')} of requests that broke off`,
    long_context !== null &&
      total.largest_input > long_context &&
      `the surcharge on requests of over ${long_context.toLocaleString('en')} tokens`,
    lacksWrites &&
      price.cache_write > price.input &&
      'the surcharge on cache writes that were not counted',
  ].filter((gap) => gap !== false);
  const isUnknown = gaps.length > 0 && total.input + total.output === 0;
  return { name, usd: isUnknown ? null : priceTokens(total, price), price, gaps };
}

/** Estimates what `count` more episodes or verdicts cost, from the mean of earlier ones. */
export function estimatePart(name: string, price: Price | null, earlier: Tokens[], count: number) {
  const counted = earlier.filter(({ input, uncounted }) => input && !uncounted);
  if (price && !counted.length) {
    return createUnknownPart(name, price, 'it has no earlier counts of tokens to go by');
  }
  const part = priceUsage(name, price, counted);
  return { ...part, usd: part.usd && (part.usd / counted.length) * count };
}

/** Gives null if there is nothing to pay for. `extras` names costs that belong to no part. */
export function addUpCost(parts: CostPart[], extras: string[] = []): MoneyCost | null {
  if (!parts.length) return null;
  const isIncluded = ({ usd, price }: CostPart) => usd !== null && price?.is_billed;
  const included = parts.filter(isIncluded);
  const others = parts.filter((part) => !isIncluded(part)).map(({ name }) => name);
  const gaps = included.flatMap((part) => part.gaps.map((gap) => [gap, part.name] as const));
  const named = [...groupBy(gaps, ([gap]) => gap)].map(([gap, owners]) =>
    parts.length > 1 ? `${gap} (${owners.map(([, name]) => name).join(', ')})` : gap,
  );
  return {
    usd: included.length ? sum(included.map(({ usd }) => usd as number)) : null,
    parts,
    leaves_out: [...others, ...named, ...extras],
  };
}
