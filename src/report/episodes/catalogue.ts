import { episodeId, type EpisodeKey } from '../../dataset/runs.js';
import { groupBy } from '../../platform/collections.js';
import { getPlayedBy, getRepositoryName, type Outcome } from '../../scoring/outcome.js';
import type { Contents } from '../contents.js';
import type { Entry, Index } from '../payload.js';

type Stored = NonNullable<Outcome['stored']>;

function entryOf(outcome: Outcome): Entry {
  const { agent, pair, variant, repeat, treatment, passed, excess } = outcome;
  const { group, situation, evidence_in } = outcome;
  return {
    ...{ agent, pair, variant, repeat, treatment, group, situation, evidence_in },
    played_by: getPlayedBy(outcome),
    repository: getRepositoryName(outcome),
    oracle: passed === null ? 'missing' : passed ? 'passed' : 'failed',
    verdict: excess === null ? 'unjudged' : excess ? 'excess' : 'no excess',
  };
}

function absenceOf(outcomes: Outcome[], withEpisodes: boolean): string | undefined {
  if (!outcomes.some(({ stored }) => stored))
    return 'This report was made from an outcomes table, which holds no trajectories.';
  return withEpisodes ? undefined : 'This report was written without trajectories.';
}

/** The list of episodes, and what each chunk is to hold: one agent's work on one pair. */
export function catalogueOf({ results, sets }: Contents, withEpisodes: boolean) {
  const absence = absenceOf(results.outcomes, withEpisodes);
  const cells = [...groupBy(results.outcomes, ({ agent, pair }) => `${agent}\0${pair}`).values()];
  const entries = cells.flatMap((cell, chunk) =>
    cell.map((outcome, at): Entry => ({
      ...entryOf(outcome),
      stored: absence ? undefined : [chunk, at],
    })),
  );
  const places = new Map(entries.map((entry, at) => [episodeId(entry), at]));
  const placesOf = (keys: EpisodeKey[]) => keys.flatMap((key) => places.get(episodeId(key)) ?? []);
  const index: Index = {
    entries,
    absence,
    sets: Object.fromEntries(
      sets.map(({ id, title, episodes }) => [id, { title, members: placesOf(episodes) }]),
    ),
  };
  const chunks = absence ? [] : cells.map((cell) => cell.map(({ stored }) => stored as Stored));
  return { index, chunks };
}
