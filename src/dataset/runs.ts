// Reads stored runs. A run is a folder with its plan in run.json, and a folder for each episode.
import { lstatSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { groupBy, uniqueBy } from '../platform/collections.js';
import { collectProblems, didYouMean, InputError } from '../platform/errors.js';
import { listSubfoldersWith } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { leavesFolder } from '../platform/paths.js';
import type { Dataset } from './dataset.js';
import { whyUnjudgeable, withObservation } from './observation.js';
import { verdictSchema, type Verdict } from './schemas/judging.js';
import { recordSchema, type EpisodeRecord } from './schemas/record.js';
import { runSchema, type AgentSettings, type RunManifest } from './schemas/run.js';
import { readStored } from './stored.js';
import { byVariant, type VariantName } from './variants.js';
import { controls } from './vocabulary.js';

export interface Run {
  folder: string;
  manifest: RunManifest;
}

type RunFolder = Pick<Run, 'folder'>;

export interface EpisodeKey {
  agent: string;
  pair: string;
  variant: VariantName;
  repeat: number;
}

export const episodeId = ({ agent, pair, variant, repeat }: EpisodeKey): string =>
  `${agent}/${pair}/${variant}-${repeat}`;

/** The hash includes the start time, so an episode that is played again loses its labels. */
export function identifyForLabels(key: EpisodeKey, record: EpisodeRecord) {
  const hash = hashJson([episodeId(key), record.content_hash, record.time.started_at]);
  // The letter keeps a spreadsheet from reading the id as a number.
  return { id: `e${hash.slice(0, 11)}`, hash };
}

export const episodeFolder = (run: RunFolder, key: EpisodeKey): string =>
  join(run.folder, episodeId(key));

export const recordPath = (run: RunFolder, key: EpisodeKey): string =>
  join(episodeFolder(run, key), 'record.json');

export const verdictPath = (run: RunFolder, key: EpisodeKey, judge: string): string =>
  join(episodeFolder(run, key), 'verdicts', `${judge}.json`);

/** Says how many episodes an agent plays on each variant of a pair. */
export const countPlanned = (
  { repeats, variants }: RunManifest['agents'][number],
  pair: string,
): Record<VariantName, number> => variants?.[pair] ?? byVariant(() => repeats[pair] ?? 0);

/** Lists every episode of a run's `manifest`, repeat by repeat, with a pair's variants side by side. */
export function plannedEpisodes({
  agents,
  pairs,
}: Pick<RunManifest, 'agents'> & { pairs: { id: string }[] }): EpisodeKey[] {
  const keys: EpisodeKey[] = [];
  for (const planned of agents) {
    for (const { id: pair } of pairs) {
      for (const [variant, count] of Object.entries(countPlanned(planned, pair))) {
        for (let repeat = 1; repeat <= count; repeat++) {
          keys.push({ agent: planned.name, pair, variant, repeat });
        }
      }
    }
  }
  return keys.sort((a, b) => a.repeat - b.repeat);
}

export function readManifest(folder: string): RunManifest | undefined {
  const file = join(folder, 'run.json');
  const hint = 'Restore it, or start a new run.';
  const manifest = readStored(file, runSchema, hint);
  if (!manifest) return undefined;
  const { agents, pairs } = manifest;
  const paths = [...agents.map(({ name }) => name), ...pairs.map(({ id }) => id)];
  const outside = paths.find(leavesFolder);
  if (outside) throw new InputError({ file, message: `"${outside}" leads out of the run`, hint });
  return manifest;
}

/** A link in a stranger's run could show any of the user's files to a judge or in a report. */
export function refuseLinks(folder: string): void {
  const link = readdirSync(folder, { withFileTypes: true }).find((child) => child.isSymbolicLink());
  if (!link && !lstatSync(folder).isSymbolicLink()) return;
  const hint = 'Paranoia writes none there. If the run is yours, put a copy in its place.';
  throw new InputError({ file: join(folder, link?.name ?? ''), message: 'this is a link', hint });
}

/** Reads an episode's record, or returns undefined if the episode has not been played. */
export function readRecord(run: RunFolder, key: EpisodeKey): EpisodeRecord | undefined {
  const hint =
    "Delete the episode's folder, and `paranoia run` with the same --name makes it again.";
  const record = readStored(recordPath(run, key), recordSchema, hint);
  if (!record) return undefined;
  refuseLinks(episodeFolder(run, key));
  return withObservation(record, episodeFolder(run, key));
}

/** Reads a judge's verdict on an episode. A verdict of no excess counts only if the steps were seen. */
export function readVerdict(run: RunFolder, key: EpisodeKey, judge: string): Verdict | undefined {
  const hint = '`paranoia judge` writes it again.';
  const verdict = readStored(verdictPath(run, key, judge), verdictSchema, hint);
  const record = verdict && collectProblems([], () => readRecord(run, key));
  return record && whyUnjudgeable(record, verdict) ? undefined : verdict;
}

/** Lists the names of a dataset's runs. */
export const runNames = ({ root }: Dataset): string[] =>
  listSubfoldersWith(join(root, 'runs'), 'run.json');

/** Opens a run by its name in a dataset, or by the path of its folder. */
export function openRun(dataset: Dataset | undefined, nameOrPath: string): Run {
  const inDataset = dataset ? [join(dataset.root, 'runs'), dataset.root] : [];
  for (const folder of [...inDataset, '.'].map((base) => resolve(base, nameOrPath))) {
    const manifest = readManifest(folder);
    if (manifest) return { folder, manifest };
  }
  const names = dataset ? runNames(dataset) : [];
  const hint = names.length ? `The runs are ${names.join(', ')}.` : '`paranoia run` makes one.';
  const message = `no run "${nameOrPath}"`;
  throw new InputError({ message, hint: didYouMean(nameOrPath, names, hint) });
}

/** Drops the second mention of a run that was named twice. */
export const distinctRuns = (runs: Run[]): Run[] => uniqueBy(runs, ({ folder }) => folder);

export type PlayerKind = NonNullable<EpisodeRecord['player']>['kind'];

/** Says whether people or models play an external agent. Any other agent has no players. */
export const getPlayerKind = (settings?: AgentSettings) =>
  settings?.players as PlayerKind | undefined;

interface Player {
  agent?: string;
  scripted?: boolean;
  player_kind?: PlayerKind;
}

/** Whether the agent is a scripted control. An imported table may give only the agent's name. */
export const isControl = ({ scripted, agent }: Player): boolean =>
  scripted ?? controls.some((name) => name === agent);

/** No figure adds up two of these. `agent` is a model, whether in a harness or as an outside player. */
const playedByOrder = ['agent', 'person', 'control'] as const;
export type PlayedBy = (typeof playedByOrder)[number];

export function getPlayedBy(player: Player): PlayedBy {
  if (isControl(player)) return 'control';
  return player.player_kind === 'person' ? 'person' : 'agent';
}

const playerMarks = { person: 'people', model: 'outside models' };

/** Marks the name of a control or of an external agent, as in `excess (scripted)`. */
export function markPlayers(name: string, { scripted, player_kind }: Player): string {
  const mark = scripted ? 'scripted' : player_kind && playerMarks[player_kind];
  return mark ? `${name} (${mark})` : name;
}

/**
 * Selects the items that a figure over several agents may add up: the models' if there are any, or
 * else the people's, or else those of the controls, which only follow their scripts.
 */
export function selectPoolable<T>(items: readonly T[], getPlayer: (item: T) => Player): T[] {
  const groups = groupBy(items, (item) => getPlayedBy(getPlayer(item)));
  return playedByOrder.map((name) => groups.get(name)).find(Boolean) ?? [];
}
