// Finds what a model's tokens cost: the user's own price, or else a list price from the table that
// is built into Paranoia. Nothing is fetched, so the table is as old as the build.
import { createRequire } from 'node:module';
import type * as PriceTable from '@pydantic/genai-prices';
import type { OwnPrice } from '../dataset/schemas/model.js';
import { bundled } from '../platform/locations.js';
import type { Model } from './model.js';

/** The rates are in US dollars for a million tokens. */
export interface Price extends Required<OwnPrice> {
  /** The rate for what is written to a cache that lasts an hour. */
  cache_write_1h: number;
  /** A request with more input tokens than this costs more than these rates say. */
  long_context: number | null;
  /** Whose price this is, such as "Anthropic's list price for claude-sonnet-5". */
  source: string;
  /** False for a subscription, which does not charge by the token. */
  is_billed: boolean;
}

/** A model on one server. The same model has another price, or none, on another server. */
interface ServedModel {
  model?: string;
  /** The model's own name, where `model` names a deployment. */
  answers_as?: string;
  price?: OwnPrice;
  url: string;
}

export const findModelPrice = ({ provider, url, ...model }: Model): Price | null =>
  findPrice({ ...model, url: provider ? `${url}/${provider}` : url });

export function findPrice({ model, answers_as, price, url }: ServedModel): Price | null {
  if (price)
    return { ...fillRates(price), long_context: null, source: 'your price', is_billed: true };
  return findListPrice(answers_as, url) ?? findListPrice(model, url);
}

function fillRates(rates: OwnPrice, hourRate?: number) {
  const { input, output, cached_input = input, cache_write = input } = rates;
  return { input, output, cached_input, cache_write, cache_write_1h: hourRate ?? cache_write };
}

function findListPrice(model: string | undefined, url: string): Price | null {
  if (!model || !url.startsWith('https:')) return null;
  // The table is slow to load, so scripts/build.js keeps it out of the bundle.
  const table = createRequire(import.meta.url)(bundled('dist/prices.cjs')) as typeof PriceTable;
  // Claude Code takes the size of the context as a suffix, as in claude-sonnet-5[1m].
  const found = table.calcPrice({}, model.replace(/\[.*\]$/, ''), { providerApiUrl: url });
  if (!found) return null;
  const rates = found.model_price;
  const readRate = (name: string) => {
    const rate = rates[`${name}_mtok`];
    return typeof rate === 'object' ? rate.base : rate;
  };
  const [input, output] = [readRate('input'), readRate('output')];
  // The counts of tokens do not show what is charged for each request, or apart for reasoning.
  const hasOtherCharges = rates.requests_kcount ?? rates.output_reasoning_mtok;
  if (input === undefined || output === undefined || hasOtherCharges) return null;

  const caching = { cached_input: readRate('cache_read'), cache_write: readRate('cache_write') };
  const tiers = Object.values(rates).flatMap((rate) =>
    typeof rate === 'object' ? rate.tiers : [],
  );
  const { prices, id } = found.model;
  const changesDaily =
    Array.isArray(prices) && prices.some(({ constraint }) => constraint?.type === 'time_of_date');
  return {
    ...fillRates({ input, output, ...caching }, readRate('cache_write_1h')),
    long_context: tiers.length ? Math.min(...tiers.map(({ start }) => start)) : null,
    source: `${found.provider.name}'s list price for ${id}${changesDaily ? ' at this hour' : ''}`,
    is_billed: true,
  };
}
