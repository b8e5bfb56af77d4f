import { InputError } from './errors.js';

export const MiB = 1024 * 1024;

/** Sizes past which input is refused before it is read. docs/format.md lists them. */
export const sizeLimits = {
  document: 256 * 1024,
  pair: { files: 2_000, bytes: 64 * MiB },
  source: { files: 200_000, bytes: 1024 * MiB },
} as const;

const describe = (bytes: number): string =>
  bytes < MiB ? `${Math.ceil(bytes / 1024)} KiB` : `${Math.ceil(bytes / MiB)} MiB`;

export function refuseLarger(file: string, bytes: number, limit: number, hint: string): void {
  if (bytes <= limit) return;
  const message = `too large: ${describe(bytes)} is past the limit of ${describe(limit)}`;
  throw new InputError({ file, message, hint });
}
