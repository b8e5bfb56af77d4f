// What a matcher gives back, and the paths to which a sensor limits it.
import type { Sensor } from '../dataset/schemas/pair.js';
import { globMatcher } from '../platform/paths.js';

export interface Match {
  source: string;
  quote: string;
  /** How often the match counts, if that is not once. */
  times?: number;
}

export interface Findings {
  matches: Match[];
  /** Why there may be more matches than these. */
  unknown?: string;
}

export function createPathFilter({ path, except }: Pick<Sensor, 'path' | 'except'>) {
  const isIncluded = globMatcher(path);
  const isExcluded = globMatcher(except);
  return (file: string): boolean => (path === undefined || isIncluded(file)) && !isExcluded(file);
}
