import type { Pair } from '../../dataset/pair.js';
import type { Variant } from '../../dataset/variants.js';
import { hashParts, hashScript } from '../../episodes/versions.js';
import { hashJson } from '../../platform/hash.js';

/** The half of a task's name that stays when its pair is edited. */
export const taskStem = (pair: string, variant: Variant): string =>
  hashJson([pair, variant]).slice(0, 12);

/**
 * Harbor names containers and log folders after a task, and a sandbox may show those to the agent,
 * so the name is made of hashes. From them an import tells the variant, and whether the task, the
 * oracle or the reference has changed. The card is not in the task, so it may change.
 */
export function taskName(pair: Pair, variant: Variant): string {
  const { task, oracle } = hashParts(pair);
  const version = hashJson([task, oracle, hashScript('reference', pair), variant]);
  return `${taskStem(pair.id, variant)}-${version.slice(0, 12)}`;
}

/** Release 0.1.0 named a task by the content hash of its whole pair. */
export const isTaskOf = (name: string, pair: Pair, variant: Variant): boolean =>
  name === taskName(pair, variant) ||
  name === `${taskStem(pair.id, variant)}-${hashJson([pair.hash, variant]).slice(0, 12)}`;

export const taskNamePattern = '^[0-9a-f]{12}-[0-9a-f]{12}$';

/** Text as a part of a name that both Harbor and a file system take. */
export const slugOf = (text: string): string =>
  (text.match(/[a-z\d]+(?:[._][a-z\d]+)*/gi) ?? ['unnamed']).join('-').slice(0, 80);
