import { findPrice, type Price } from '../models/prices.js';
import { modelApis } from './gateway/apis/built-in.js';
import { isVendorEndpoint } from './gateway/provider.js';
import type { DeclaredAgent } from './settings.js';

/** A subscription has no price for tokens, so it is given that of its vendor's API, as not billed. */
export function findAgentPrice({ spec, provider }: DeclaredAgent): Price | null {
  if (!provider) return null;
  if (provider.auth === 'key' || spec.price) return findPrice({ ...spec, url: provider.endpoint });
  const url = isVendorEndpoint(provider) && modelApis[provider.api].vendor.key.endpoint;
  const price = url ? findPrice({ ...spec, url }) : null;
  return price && { ...price, is_billed: false };
}
