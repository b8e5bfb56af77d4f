import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { canRunOn, getControlScript } from '../agents/scripted.js';
import { resolveAgent, type HarnessOptions, type ResolvedAgent } from '../agents/settings.js';
import { checkName, type Dataset } from '../dataset/dataset.js';
import { loadPair, type Pair } from '../dataset/pair/pair.js';
import { selectPairs } from '../dataset/pair/selection.js';
import { loadReleasedPair, openOwnRelease } from '../dataset/releases.js';
import { plannedEpisodes, readManifest, readRecord, runNames } from '../dataset/runs.js';
import { withLaterLimits, type RunManifest } from '../dataset/schemas/run.js';
import { collectProblems, InputError, type EnvironmentError } from '../platform/errors.js';
import { hashJson } from '../platform/hash.js';
import { listLiveClaims } from '../platform/lock.js';
import type { ExecutionOptions } from '../sandbox/sandboxes.js';
import { hashParts, hashScript } from './stored/versions.js';

export interface PlanOptions extends ExecutionOptions, HarnessOptions {
  agents: string[];
  /** Ids or globs. By default every pair. */
  pairs?: string[];
  /** Takes the pairs from this release, and not as they are now. */
  release?: string;
  repeats?: number;
  /** An earlier run's name resumes it. With none, the same request resumes its unfinished run. */
  name?: string;
  /** It fixes the order. By default the run's own, or 1. */
  seed?: number;
  /** The URL of a Redis server, whose workers then play the episodes. */
  queue?: string;
}

/** What a command asks for, once its agents and pairs have been read. */
export interface RunRequest {
  name: string;
  folder: string;
  /** For a run that was given no name. */
  hash?: string;
  release?: string;
  players: ResolvedAgent[];
  pairs: Pair[];
  repeats: number;
  /** The pairs that cannot be run. */
  failures: Map<string, InputError | EnvironmentError>;
}

/** The error for a command that has no pair left. */
export function noneLeft({ failures }: Pick<RunRequest, 'failures'>): Error {
  const errors = [...failures.values()];
  const problems = errors.flatMap((error) => (error instanceof InputError ? error.problems : []));
  return errors.find((error) => !(error instanceof InputError)) ?? new InputError(...problems);
}

export const agentsOf = ({ players, pairs, repeats }: RunRequest): RunManifest['agents'] =>
  players.map(({ name, settings }) => ({
    name,
    scripted: !settings,
    settings,
    repeats: Object.fromEntries(
      pairs.flatMap((pair) => (settings || canRunOn(name, pair) ? [[pair.id, repeats]] : [])),
    ),
  }));

function nameFor(dataset: Dataset, hashes: string[], isFree: boolean): string {
  const folderOf = (name: string) => join(dataset.root, 'runs', name);
  const [latest] = runNames(dataset)
    .reverse()
    .flatMap((name) => {
      const manifest = collectProblems([], () => readManifest(folderOf(name)));
      return manifest?.request && hashes.includes(manifest.request)
        ? [{ name, folder: folderOf(name), manifest }]
        : [];
    });
  const isUnfinished = (run: NonNullable<typeof latest>) =>
    plannedEpisodes(run.manifest).some(
      (key) => !collectProblems([], () => readRecord(run, key))?.oracle,
    );
  // Beside a run that is under way, a second would spend as much again. Its lock refuses that.
  const isApart = latest && isFree && listLiveClaims(latest.folder).length > 0;
  if (latest && !isApart && isUnfinished(latest)) return latest.name;

  const time = new Date().toISOString().replace(/[-:]/g, '').replace('T', '-').slice(0, 15);
  let name = time;
  for (let count = 2; existsSync(folderOf(name)); count++) name = `${time}-${count}`;
  return name;
}

export function readRequest(dataset: Dataset, wanted: PlanOptions): RunRequest {
  const { repeats = 1, seed } = wanted;
  if (wanted.name !== undefined) checkName(wanted.name, 'run');
  const players = [...new Set(wanted.agents)].map((name) => resolveAgent(dataset, name, wanted));
  const release =
    wanted.release === undefined ? undefined : openOwnRelease(dataset, wanted.release);
  const ids = selectPairs(release?.frozen ?? dataset, wanted.pairs);
  if (!ids.length) {
    const hint = 'Write one in the studio, which `paranoia` opens.';
    throw new InputError({ message: 'the dataset has no pairs', hint });
  }
  const failures: RunRequest['failures'] = new Map();
  const pairs = ids.flatMap((id) => {
    try {
      const pair = release ? loadReleasedPair(release, id) : loadPair(dataset, id);
      for (const player of players) {
        if (!player.declared && canRunOn(player.name, pair))
          getControlScript(player.name, pair, 'minus');
      }
      return [pair];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      failures.set(id, error);
      return [];
    }
  });
  if (!pairs.length) throw noneLeft({ failures });
  const idle = players.find(
    ({ name, declared }) => !declared && !pairs.some((pair) => canRunOn(name, pair)),
  );
  if (idle) {
    const hint = '`paranoia pair show` lists the runs of a pair.';
    throw new InputError({ message: `none of these pairs has a run named ${idle.name}`, hint });
  }

  const who = players.map(({ name, settings }) => [name, settings]);
  const hashRequest = (agents: unknown, versionOf: (pair: Pair) => unknown) =>
    hashJson([
      agents,
      pairs.map((pair) => [pair.id, versionOf(pair)]),
      repeats,
      seed,
      wanted.sandbox,
    ]);
  const controls = players.filter(({ declared }) => !declared);
  const hash = hashRequest(who, (pair) => [
    hashParts(pair).task,
    controls.map(({ name }) => hashScript(name, pair)),
    wanted.release,
  ]);
  // An unfinished run of release 0.1.0 has a hash of the whole pairs, and of fewer limits.
  const unset = Object.fromEntries(
    Object.keys(withLaterLimits({})).map((name) => [name, undefined]),
  );
  const earlierWho = players.map(({ name, settings }) => [
    name,
    settings && { ...settings, ...unset },
  ]);
  const hashes = [hash, hashRequest(earlierWho, (pair) => pair.hash)];
  const name =
    wanted.name ??
    nameFor(
      dataset,
      hashes,
      players.every(({ declared }) => !declared),
    );
  const folder = join(dataset.root, 'runs', name);
  const marks = { hash: wanted.name ? undefined : hash, release: wanted.release };
  return { name, folder, ...marks, players, pairs, repeats, failures };
}
