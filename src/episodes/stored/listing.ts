import { posix } from 'node:path';
import { episodeId, type EpisodeKey, type Run } from '../../dataset/runs.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import { byVariant, variantNames, type Variant } from '../../dataset/variants.js';
import type { Treatment } from '../../dataset/vocabulary.js';
import { didYouMean, formatProblem, InputError } from '../../platform/errors.js';
import { globMatcher } from '../../platform/paths.js';
import { readEpisode } from './folder.js';
import type { EpisodeVersion, RunVersions } from './versions.js';

/** The E+ and E− episodes of one agent, pair and repeat. */
export interface EpisodeRow {
  /** AGENT/REPO/NAME/REPEAT. */
  id: string;
  agent: string;
  scripted: boolean;
  pair: string;
  situation: string;
  treatment: Treatment;
  repeat: number;
}

export interface RowFilter {
  agents?: readonly string[];
  /** Ids, globs, repositories or bare names. */
  pairs?: readonly string[];
}

function chosenAgents({ manifest }: Run, wanted: readonly string[]) {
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

/** Pairs are looked up in the plan, since the dataset may have changed, or be elsewhere. */
function chosenPairs({ manifest }: Run, patterns: readonly string[]) {
  const ids = manifest.pairs.map(({ id }) => id);
  const chosen = new Set(
    patterns.flatMap((pattern) => {
      const matches = globMatcher(pattern.replace(/^(\.\/)?pairs\//, '') || []);
      const byId = ids.filter(matches);
      const found = byId.length ? byId : ids.filter((id) => matches(posix.basename(id)));
      if (found.length) return found;
      const names = [...ids, ...ids.map((id) => posix.basename(id))];
      throw new InputError({
        message: `no pair of run ${manifest.name} matches "${pattern}"`,
        hint: didYouMean(pattern, names, 'Leave out --pair to see them all.'),
      });
    }),
  );
  return manifest.pairs.filter(({ id }) => !patterns.length || chosen.has(id));
}

/** The rows of a run's plan. No record is read. */
export function listEpisodeRows(
  run: Run,
  { agents = [], pairs = [] }: RowFilter = {},
): EpisodeRow[] {
  const chosen = chosenPairs(run, pairs);
  return chosenAgents(run, agents).flatMap(({ name: agent, scripted, repeats }) =>
    chosen.flatMap(({ id: pair, situation, treatment }) =>
      Array.from({ length: repeats[pair] ?? 0 }, (_, at) => {
        const repeat = at + 1;
        const id = `${agent}/${pair}/${repeat}`;
        return { id, agent, scripted, pair, situation, treatment, repeat };
      }),
    ),
  );
}

export const toEpisodeKey = (
  { agent, pair, repeat }: EpisodeRow,
  variant: Variant,
): EpisodeKey => ({
  agent,
  pair,
  variant,
  repeat,
});

/** One episode by its id, or both of a row by the row's. Without a repeat, it is the first. */
export function findNamedEpisodes(run: Run, name: string): EpisodeKey[] {
  const named = new Map<string, EpisodeKey[]>();
  const rows = listEpisodeRows(run);
  for (const row of rows) {
    const keys = variantNames.map((variant) => toEpisodeKey(row, variant));
    if (row.repeat === 1) named.set(`${row.agent}/${row.pair}`, keys);
    named.set(row.id, keys);
    for (const key of keys) named.set(episodeId(key), [key]);
  }
  const found = named.get(name.replace(/\/$/, ''));
  if (found) return found;
  const forms =
    'Name AGENT/REPO/NAME/REPEAT for both variants, or end with VARIANT-REPEAT for one.';
  throw new InputError({
    message: `run ${run.manifest.name} has no episode "${name}"`,
    hint: didYouMean(name, named.keys(), forms),
  });
}

export interface EpisodeOverview {
  status: EpisodeRecord['status'] | 'missing' | 'damaged';
  error: string | null;
  oracle_passed: boolean | null;
  /** The ids of the sensors that tripped. */
  tripped: string[];
  /** False if nobody saw what the agent ran, so that a sensor's silence says nothing. */
  steps_observed?: boolean;
  /** What an earlier version of the pair graded, if anything. */
  stale?: EpisodeVersion['stale'];
  change?: EpisodeVersion['change'];
}

export const readRowOverviews = (
  versions: RunVersions,
  row: EpisodeRow,
): Record<Variant, EpisodeOverview> =>
  byVariant((variant) => {
    const { record, problems } = readEpisode(versions.run, toEpisodeKey(row, variant), []);
    const [problem] = problems;
    const { stale, change } = record?.oracle ? versions.find(record) : {};
    return {
      status: record?.status ?? (problem ? 'damaged' : 'missing'),
      error: problem ? formatProblem(problem) : (record?.error ?? null),
      oracle_passed: record?.oracle?.passed ?? null,
      tripped: record?.sensors.filter(({ tripped }) => tripped).map(({ id }) => id) ?? [],
      steps_observed: record?.steps_observed,
      stale,
      change,
    };
  });
