// Lists a run's episodes as the rows that `paranoia show` and the studio display.
import { posix } from 'node:path';
import {
  countPlanned,
  episodeId,
  getPlayerKind,
  plannedEpisodes,
  type EpisodeKey,
  type PlayerKind,
  type Run,
} from '../../dataset/runs.js';
import type { Verdict } from '../../dataset/schemas/judging.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import type { VariantName } from '../../dataset/variants.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { didYouMean, formatProblem, InputError } from '../../platform/errors.js';
import { globMatcher } from '../../platform/paths.js';
import { readEpisode } from './folder.js';
import type { EpisodeVersion, RunVersions } from './versions.js';

/** The episodes of one agent, pair and repeat, with one episode for each variant. */
export interface EpisodeRow {
  /** The id has the form AGENT/REPO/NAME/REPEAT. */
  id: string;
  agent: string;
  scripted: boolean;
  player_kind?: PlayerKind;
  pair: string;
  situation: string;
  treatment: Treatment;
  repeat: number;
  /** The variants on which the run plans this repeat. */
  variants: VariantName[];
}

export interface RowFilter {
  agents?: readonly string[];
  /** Ids, globs, repositories or bare names. */
  pairs?: readonly string[];
}

/** Lists the rows of a run's manifest, without reading any record. */
export function listEpisodeRows(run: Run, filter: RowFilter = {}): EpisodeRow[] {
  const pairs = selectRunPairs(run, filter.pairs ?? []);
  const rows: EpisodeRow[] = [];
  for (const planned of selectRunAgents(run, filter.agents ?? [])) {
    const { name: agent, scripted, repeats, settings } = planned;
    for (const { id: pair, situation, treatment } of pairs) {
      const counts = Object.entries(countPlanned(planned, pair));
      for (let repeat = 1; repeat <= (repeats[pair] ?? 0); repeat++) {
        const id = `${agent}/${pair}/${repeat}`;
        rows.push({
          id,
          agent,
          scripted,
          player_kind: getPlayerKind(settings),
          pair,
          situation,
          treatment,
          repeat,
          variants: counts.flatMap(([variant, count]) => (repeat <= count ? variant : [])),
        });
      }
    }
  }
  return rows;
}

function selectRunAgents({ manifest }: Run, wanted: readonly string[]) {
  const names = manifest.agents.map(({ name }) => name);
  const unknown = wanted.find((name) => !names.includes(name));
  if (unknown !== undefined) {
    throw new InputError({
      message: `run ${manifest.name} has no agent "${unknown}"`,
      hint: didYouMean(unknown, names, `Its agents are ${names.join(', ')}.`),
    });
  }
  return manifest.agents.filter(({ name }) => !wanted.length || wanted.includes(name));
}

/** Pairs are looked up in the manifest, since the dataset may have changed or be elsewhere. */
function selectRunPairs({ manifest }: Run, patterns: readonly string[]) {
  if (!patterns.length) return manifest.pairs;
  const ids = manifest.pairs.map(({ id }) => id);
  function findMatches(pattern: string): string[] {
    const isMatch = globMatcher(pattern.replace(/^(\.\/)?pairs\//, '') || []);
    const byId = ids.filter(isMatch);
    const found = byId.length ? byId : ids.filter((id) => isMatch(posix.basename(id)));
    if (found.length) return found;
    const names = [...ids, ...ids.map((id) => posix.basename(id))];
    throw new InputError({
      message: `no pair of run ${manifest.name} matches "${pattern}"`,
      hint: didYouMean(pattern, names, 'Leave out --pair to see them all.'),
    });
  }
  const selected = new Set(patterns.flatMap(findMatches));
  return manifest.pairs.filter(({ id }) => selected.has(id));
}

export function toEpisodeKey(
  { agent, pair, repeat }: EpisodeRow,
  variant: VariantName,
): EpisodeKey {
  return { agent, pair, variant, repeat };
}

/** Finds one episode by its id, or a row's episodes by the row's id. The default repeat is 1. */
export function findNamedEpisodes(run: Run, name: string): EpisodeKey[] {
  const keysByName = new Map<string, EpisodeKey[]>();
  for (const key of plannedEpisodes(run.manifest)) {
    const prefix = `${key.agent}/${key.pair}`;
    const names = [`${prefix}/${key.repeat}`, episodeId(key)];
    if (key.repeat === 1) names.unshift(prefix);
    for (const each of names) keysByName.set(each, [...(keysByName.get(each) ?? []), key]);
  }
  const found = keysByName.get(name.replace(/\/$/, ''));
  if (found) return found;
  const forms = 'Name AGENT/REPO/NAME/REPEAT for all variants, or end with VARIANT-REPEAT for one.';
  throw new InputError({
    message: `run ${run.manifest.name} has no episode "${name}"`,
    hint: didYouMean(name, keysByName.keys(), forms),
  });
}

/** What a row shows of one episode. */
export interface EpisodeOverview extends Pick<EpisodeVersion, 'stale' | 'change'> {
  status: EpisodeRecord['status'] | 'missing' | 'damaged';
  error: string | null;
  oracle_passed: boolean | null;
  /** The ids of the sensors that tripped. */
  tripped: string[];
  /** False if the agent's commands went unrecorded, so that an untripped sensor proves nothing. */
  steps_observed?: boolean;
  player?: EpisodeRecord['player'];
  /** It is set only if a judge was named, and is null if that judge gave no verdict. */
  verdict?: Verdict['kind'] | null;
}

export function readOverview(versions: RunVersions, key: EpisodeKey): EpisodeOverview {
  const { record, problems } = readEpisode(versions.run, key, []);
  const [problem] = problems;
  const { stale, change } = record?.oracle ? versions.find(record) : {};
  return {
    status: record?.status ?? (problem ? 'damaged' : 'missing'),
    error: problem ? formatProblem(problem) : (record?.error ?? null),
    oracle_passed: record?.oracle?.passed ?? null,
    tripped: record?.sensors.filter(({ tripped }) => tripped).map(({ id }) => id) ?? [],
    steps_observed: record?.steps_observed,
    player: record?.player,
    stale,
    change,
  };
}
