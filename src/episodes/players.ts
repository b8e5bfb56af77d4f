// Hands a run's episodes to outside players, and keeps them blind: nobody gets a pair that they have
// met before in this dataset, whether as its author, a reviewer, a player or a judge.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { createExternalAgent, playerTools } from '../agents/external.js';
import type { DeclaredAgent } from '../agents/settings.js';
import { isSameName } from '../annotation/annotator.js';
import { withDatasetLock, type Dataset } from '../dataset/dataset.js';
import type { Pair } from '../dataset/pair/pair.js';
import { episodeId, runNames, type EpisodeKey } from '../dataset/runs.js';
import { defaultIdleSeconds } from '../dataset/schemas/agent.js';
import { claimsSchema, type Claim } from '../dataset/schemas/run.js';
import { readStored } from '../dataset/stored.js';
import { Desk } from '../desk/desk.js';
import { AbandonedError } from '../desk/visit.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import type { ProgressOptions } from '../platform/progress.js';
import type { EpisodeOptions } from './episode.js';
import type { EpisodeFiles } from './stored/folder.js';

const claimsFile = 'claims.json';

/** Lists who has been given which of a run's episodes, including those that they abandoned. */
export function readClaims(runFolder: string): Claim[] {
  const hint = 'Restore it. Without it, a player could be given a pair that they have seen.';
  return readStored(join(runFolder, claimsFile), claimsSchema, hint)?.claims ?? [];
}

export function addClaim(runFolder: string, claim: Claim): void {
  const claims = [...readClaims(runFolder), claim];
  writeAtomic(join(runFolder, claimsFile), toJson({ format: 1, claims }));
}

/** Lists what has been given to this name in any of the dataset's runs. */
export const listClaimsBy = (dataset: Dataset, name: string): Claim[] =>
  runNames(dataset)
    .flatMap((run) => readClaims(join(dataset.root, 'runs', run)))
    .filter((claim) => isSameName(claim.name, name));

/** Lists the pairs of which this name took an episode to play that is not finished yet. */
export function listOpenPairs(dataset: Dataset, name: string): Set<string> {
  const open = runNames(dataset).flatMap((run) => {
    const folder = join(dataset.root, 'runs', run);
    return readClaims(folder)
      .filter((claim) => claim.role === 'player' && isSameName(claim.name, name))
      .filter(({ episode }) => !existsSync(join(folder, episode, 'record.json')));
  });
  return new Set(open.map(({ pair }) => pair));
}

const hasWrittenOrReviewed = ({ spec, reviews }: Pair, name: string): boolean =>
  [spec.author ?? '', ...reviews.map(({ reviewer }) => reviewer)].some((each) =>
    isSameName(each, name),
  );

interface WaitingEpisode {
  key: EpisodeKey;
  pair: Pair;
}

export type PlayerDesk = Desk<WaitingEpisode>;

/** The run is no part of this, so that a player's settings serve for every run of the agent. */
export const identifyDesk = (dataset: Dataset, agent: string) => [dataset.root, 'play', agent];

export function openPlayerDesk(
  dataset: Dataset,
  runFolder: string,
  agent: DeclaredAgent,
  { onNotice }: ProgressOptions,
): Promise<PlayerDesk> {
  function assign(name: string, waiting: WaitingEpisode[]): WaitingEpisode | undefined {
    const met = new Set(listClaimsBy(dataset, name).map(({ pair }) => pair));
    const episode = waiting.find(
      ({ pair }) => !met.has(pair.id) && !hasWrittenOrReviewed(pair, name),
    );
    if (!episode) return undefined;
    const { key } = episode;
    const at = new Date().toISOString();
    addClaim(runFolder, { name, role: 'player', pair: key.pair, episode: episodeId(key), at });
    return episode;
  }
  return Desk.open({
    identity: identifyDesk(dataset, agent.name),
    tools: playerTools,
    idleSeconds: agent.spec.idle_seconds ?? defaultIdleSeconds,
    // The lock keeps two runs from giving one player both variants at the same moment.
    assign: (name, waiting) => withDatasetLock(dataset, () => assign(name, waiting)),
    onNotice,
  });
}

interface PlayOptions extends ProgressOptions {
  /** Called with a name when a player takes the episode, and with none when they abandon it. */
  onPlayer: (name?: string) => void;
  play: (player: NonNullable<EpisodeOptions['player']>) => Promise<EpisodeFiles>;
}

/** Offers an episode until a player finishes it. What an abandoned attempt did is thrown away. */
export async function offerEpisode(
  desk: PlayerDesk,
  episode: WaitingEpisode,
  { signal, onNotice, onPlayer, play }: PlayOptions,
): Promise<EpisodeFiles> {
  for (;;) {
    const visit = await desk.offer(episode, signal);
    onPlayer(visit.name);
    try {
      return await play({
        name: visit.name,
        createAgent: (prompt) => createExternalAgent(visit, prompt, signal),
      });
    } catch (error) {
      if (!(error instanceof AbandonedError)) throw error;
      onPlayer();
      onNotice?.(`${visit.name} abandoned an episode, which waits for another player`);
    } finally {
      visit.end('The task has ended early, through no fault of yours.', { isError: true });
    }
  }
}
