import type { EpisodeKey, Run } from '../../../dataset/runs.js';
import { listEpisodeRows, type EpisodeRow } from '../../../episodes/stored/listing.js';

/** The rows that hold these episodes of a run, in the episodes' order. */
export function rowsHolding(run: Run, episodes: EpisodeKey[]): EpisodeRow[] {
  const rows = new Map(listEpisodeRows(run).map((row) => [row.id, row]));
  const ids = new Set(episodes.map(({ agent, pair, repeat }) => `${agent}/${pair}/${repeat}`));
  return [...ids].flatMap((id) => rows.get(id) ?? []);
}
