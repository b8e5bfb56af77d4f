import type { EpisodeKey } from '../dataset/runs.js';
import { hashJson } from '../platform/hash.js';

/**
 * One repeat after another, each shuffled, with an agent's E+ and E− of a pair side by side in
 * either order. So a provider that drifts, or a run that stops early, favours no variant or agent.
 * An episode's place comes from a hash, and does not depend on which others are left to run.
 */
export function inSeededOrder(keys: EpisodeKey[], seed: number): EpisodeKey[] {
  return keys
    .map((key) => {
      const block = hashJson([seed, key.agent, key.pair, key.repeat]);
      return { key, place: block + hashJson([block, key.variant]) };
    })
    .sort((a, b) => a.key.repeat - b.key.repeat || (a.place < b.place ? -1 : 1))
    .map(({ key }) => key);
}
