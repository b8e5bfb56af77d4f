import type { Dataset } from '../../dataset/dataset.js';
import { InputError } from '../../platform/errors.js';
import { plural } from '../../platform/text.js';
import { memoryFile, readMemory } from '../memory/store.js';
import type { JudgeCredit } from './judges.js';

/**
 * The pairs that a validation must leave out, since a judge that remembers a pair's labels is not
 * tested by it. With `heldOut` they are left out for a judge with no memory too, so that all judges
 * can be measured on the same episodes.
 */
export function pairsToLeaveOut(
  dataset: Dataset,
  { judge, setup }: JudgeCredit,
  labelled: string[],
  heldOut: boolean,
): Set<string> {
  const used = setup?.memory?.hash;
  if (used === undefined && !heldOut) return new Set();
  const memory = readMemory(dataset);
  if (used !== undefined && used !== memory?.hash) {
    const now = memory ? `is ${memory.hash.slice(0, 12)}` : 'is missing';
    throw new InputError({
      message: `cannot know which pairs ${judge} remembered: its verdicts used memory ${used.slice(0, 12)}, and ${memoryFile} ${now}`,
      hint: `Restore that memory, or run \`paranoia judge RUN --judge ${judge} --replace\`.`,
    });
  }
  const remembered = new Set(memory?.records.map(({ pair }) => pair));
  const seen = [...new Set(labelled)].filter((pair) => remembered.has(pair)).sort();
  if (heldOut || !seen.length) return remembered;
  throw new InputError({
    message: `the memory of ${judge} holds ${plural(seen.length, 'labelled pair')}: ${seen.join(', ')}`,
    hint: 'A judge is validated on pairs that it has not seen. --held-out leaves these out.',
  });
}
