// Hands a run's episodes to outside players, and keeps them blind: nobody gets a pair that they have
// met before in this dataset, whether as its author, a reviewer, a labeller, a player or a
// judge.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { createExternalAgent, endedEarly, playerTools } from '../agents/external.js';
import type { DeclaredAgent, ResolvedAgent } from '../agents/settings.js';
import {
  isSameName,
  normalizeName,
  toFileName,
  type AnnotatorKind,
} from '../annotation/annotator.js';
import { withDatasetLock, type Dataset } from '../dataset/dataset.js';
import type { Pair } from '../dataset/pair/pair.js';
import {
  episodeId,
  identifyForLabels,
  plannedEpisodes,
  runNames,
  type EpisodeKey,
  type Run,
} from '../dataset/runs.js';
import { defaultIdleSeconds } from '../dataset/schemas/agent.js';
import { recordSchema } from '../dataset/schemas/record.js';
import { claimsSchema, type Claim } from '../dataset/schemas/run.js';
import { readStored } from '../dataset/stored.js';
import { Desk } from '../desk/desk.js';
import { AbandonedError } from '../desk/visit.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { collectProblems } from '../platform/errors.js';
import { memo } from '../platform/cache.js';
import { groupBy } from '../platform/collections.js';
import { listSubfolders } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import type { ProgressOptions } from '../platform/progress.js';
import { plural } from '../platform/text.js';
import type { EpisodeOptions } from './episode.js';
import { readRunsNewestFirst } from './request.js';
import { readFinishedRecord, type EpisodeFiles } from './stored/folder.js';

const claimsFile = 'claims.json';

/** Lists who has been given which of a run's episodes, including those that they abandoned. */
export function readClaims(runFolder: string): Claim[] {
  const hint = 'Restore it. Without it, a player could be given a pair that they have seen.';
  return readStored(join(runFolder, claimsFile), claimsSchema, hint)?.claims ?? [];
}

function changeClaims(runFolder: string, change: (claims: Claim[]) => Claim[]): void {
  const claims = change(readClaims(runFolder));
  writeAtomic(join(runFolder, claimsFile), toJson({ format: 1, claims }));
}

export function addClaim(runFolder: string, claim: Claim): void {
  changeClaims(runFolder, (claims) => [...claims, claim]);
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
      .filter(({ episode }) => {
        const file = join(folder, episode, 'record.json');
        return !collectProblems([], () => readStored(file, recordSchema, ''))?.oracle;
      });
  });
  return new Set(open.map(({ pair }) => pair));
}

const hasWrittenOrReviewed = ({ spec, reviews }: Pair, name: string): boolean =>
  [spec.author ?? '', ...reviews.map(({ reviewer }) => reviewer)].some((each) =>
    isSameName(each, name),
  );

/** Lists the pairs of the episodes that this name has labelled, in the runs that the dataset has. */
function* listPairsLabelledBy(dataset: Dataset, name: string): Generator<string> {
  const isOwnFile = (file: string) => file.startsWith(`${toFileName(name)}.`);
  for (const run of readRunsNewestFirst(dataset)) {
    const folder = join(dataset.root, 'labels', run.manifest.name);
    const ids = listSubfolders(folder).filter((id) =>
      readdirSync(join(folder, id)).some(isOwnFile),
    );
    if (!ids.length) continue;
    for (const key of plannedEpisodes(run.manifest)) {
      const record = readFinishedRecord(run, key);
      if (record && ids.includes(identifyForLabels(key, record).id)) yield key.pair;
    }
  }
}

interface WaitingEpisode {
  key: EpisodeKey;
  pair: Pair;
  /** All variants of the pair that are played. */
  variants: string[];
}

/**
 * Pairs that someone else has begun come first, so that a run which stops early has whole pairs.
 * A seeded hash with the player's name decides the rest, so that neither a player nor a place in
 * the order goes with one variant.
 */
export function pickEpisode<T extends WaitingEpisode>(waiting: T[], name: string, seed: number) {
  const byRepeat = groupBy(waiting, ({ key }) => `${key.pair} ${key.repeat}`);
  const ranked = [...byRepeat.values()].flatMap((variants) =>
    variants.map((episode) => ({
      episode,
      begun: episode.variants.length - variants.length,
      lot: hashJson([seed, normalizeName(name), episodeId(episode.key)]),
    })),
  );
  ranked.sort(
    (a, b) =>
      a.episode.key.repeat - b.episode.key.repeat || b.begun - a.begun || (a.lot < b.lot ? -1 : 1),
  );
  return ranked[0]?.episode;
}

/** The run is no part of this, so that a player's settings serve for every run of the agent. */
export const identifyDesk = (dataset: Dataset, agent: string) => [dataset.root, 'play', agent];

/** A person who takes a break should not lose their work. */
const idleSecondsOfPerson = 3600;

interface OfferOptions {
  /** Ends the wait for a player. One who has the episode may still finish it. */
  withdrawn: AbortSignal;
  /** Called with a name when a player takes the episode, and with none when they abandon it. */
  onPlayer: (name?: string) => void;
  play: (player: NonNullable<EpisodeOptions['player']>) => Promise<EpisodeFiles>;
}

export type PlayerDesk = Awaited<ReturnType<typeof openPlayerDesk>>;

export async function openPlayerDesk(
  dataset: Dataset,
  run: { folder: string; seed: number },
  agent: DeclaredAgent,
  { signal, onNotice }: ProgressOptions,
) {
  const kind = agent.spec.players ?? 'model';
  /** The names that were turned away when they last asked. */
  const turnedAway = new Set<string>();

  function assign(name: string, waiting: WaitingEpisode[]): WaitingEpisode | undefined {
    const claimed = listClaimsBy(dataset, name).map(({ pair }) => pair);
    const met = new Set([...claimed, ...listPairsLabelledBy(dataset, name)]);
    const open = waiting.filter(
      ({ pair }) => !met.has(pair.id) && !hasWrittenOrReviewed(pair, name),
    );
    const episode = pickEpisode(open, name, run.seed);
    if (episode) {
      const { key } = episode;
      const at = new Date().toISOString();
      addClaim(run.folder, { name, role: 'player', pair: key.pair, episode: episodeId(key), at });
      turnedAway.delete(name);
    } else if (waiting.length && !turnedAway.has(name)) {
      turnedAway.add(name);
      onNotice?.(
        `${name} has already met the pair of every waiting episode, so another player is needed for ${plural(waiting.length, 'episode')}. You can also stop the run, and score what there is`,
      );
    }
    return episode;
  }

  const desk = await Desk.open<WaitingEpisode>({
    identity: identifyDesk(dataset, agent.name),
    tools: playerTools,
    idleSeconds:
      agent.spec.idle_seconds ?? (kind === 'person' ? idleSecondsOfPerson : defaultIdleSeconds),
    // The lock keeps two runs from giving one player both variants at the same moment.
    assign: (name, waiting) => withDatasetLock(dataset, () => assign(name, waiting)),
    onNotice,
  });

  /** Replaces a player's claim on an episode by what `change` returns. */
  function amendClaim(name: string, key: EpisodeKey, change: (claim: Claim) => Claim[]): void {
    const amend = (claim: Claim) =>
      claim.name === name && claim.episode === episodeId(key) ? change(claim) : claim;
    withDatasetLock(dataset, () => changeClaims(run.folder, (claims) => claims.flatMap(amend)));
  }

  /** Offers an episode until a player finishes it. What an abandoned attempt did is thrown away. */
  async function offer(episode: WaitingEpisode, { withdrawn, onPlayer, play }: OfferOptions) {
    const stop = AbortSignal.any([withdrawn, ...(signal ? [signal] : [])]);
    for (;;) {
      const visit = await desk.offer(episode, stop).catch(() => signal?.throwIfAborted());
      if (!visit) return undefined;
      const { name } = visit;
      try {
        onPlayer(name);
        onNotice?.(`${name} has taken an episode`);
        const createAgent = (requests: string[]) =>
          createExternalAgent(visit, requests, { kind, signal });
        return await play({ name, createAgent });
      } catch (error) {
        if (!(error instanceof AbandonedError)) throw error;
        amendClaim(name, episode.key, (claim) => [{ ...claim, abandoned: true }]);
        onPlayer();
        onNotice?.(`${name} abandoned an episode, which waits for another player`);
      } finally {
        visit.end(endedEarly, { isError: true });
        // If the sandbox did not start, the player has learned nothing and may still have the pair.
        if (!visit.hasSeenTask) amendClaim(name, episode.key, () => []);
      }
    }
  }

  return { command: desk.command, offer, close: () => desk.close() };
}

/** What one player has done in a run, over all of its resumes. */
export interface PlayerCount {
  name: string;
  kind: AnnotatorKind;
  agent: string;
  finished: number;
  abandoned: number;
}

export function countPlayers(
  run: Run,
  episodes: { key: EpisodeKey; agent: ResolvedAgent }[],
): PlayerCount[] {
  const external = episodes.filter(({ agent }) => agent.declared?.spec.players);
  const byId = new Map(external.map((episode) => [episodeId(episode.key), episode]));
  const counts = new Map<string, PlayerCount>();
  for (const { name, role, episode, abandoned } of readClaims(run.folder)) {
    const { key, agent } = byId.get(episode) ?? {};
    const kind = agent?.declared?.spec.players;
    if (role !== 'player' || !key || !kind) continue;
    const count = memo(counts, `${key.agent}/${normalizeName(name)}`, () => ({
      ...{ name, kind, agent: key.agent },
      ...{ finished: 0, abandoned: 0 },
    }));
    if (abandoned) count.abandoned++;
    else if (readFinishedRecord(run, key)?.player?.name === name) count.finished++;
  }
  return [...counts.values()];
}
