import { createHash } from 'node:crypto';

export const sha256 = (data: string | Uint8Array): string =>
  createHash('sha256').update(data).digest('hex');

function toCanonical(value: unknown): unknown {
  if (value instanceof Uint8Array) return sha256(value);
  if (Array.isArray(value)) return value.map(toCanonical);
  if (value === null || typeof value !== 'object') return value;
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  fields.sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(fields.map(([key, field]) => [key, toCanonical(field)]));
}

/**
 * Hashes plain data and buffers. Key order and undefined fields do not count, so a new optional
 * field leaves stored hashes as they are.
 */
export const hashJson = (value: unknown): string => sha256(JSON.stringify(toCanonical(value)));
