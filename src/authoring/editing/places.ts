import type { Place } from '../../dataset/schemas/pair.js';

/** A place of evidence on one line: PATH, PATH: QUOTE, PATH (tracked) or PATH (untracked). */
export function formatPlace({ path, quote, tracked }: Place): string {
  if (quote !== undefined) return `${path}: ${quote.trim().replace(/\s*\n\s*/g, ' ')}`;
  return tracked === undefined ? path : `${path} (${tracked ? 'tracked' : 'untracked'})`;
}

export function parsePlace(line: string): Place {
  const [, path, quote] = /^([^:]+): *(.*)$/s.exec(line) ?? [];
  if (path) return quote ? { path: path.trim(), quote } : { path: path.trim() };
  const [, named, state] = /^(.+?) +\((un)?tracked\)$/.exec(line) ?? [];
  return named ? { path: named, tracked: !state } : { path: line };
}
