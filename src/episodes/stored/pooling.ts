// Pooling adds up the episodes of several runs or tables. Each episode must count once even if it
// was copied, and episodes of different tasks, agents or models must not be added together.
import { isSameModel } from '../../agents/gateway/request-rules.js';
import type { Dataset } from '../../dataset/dataset.js';
import {
  distinctRuns,
  episodeId,
  plannedEpisodes,
  readRecord,
  recordPath,
  type EpisodeKey,
  type PlayerKind,
  type Run,
} from '../../dataset/runs.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import { withLaterLimits, type AgentSettings } from '../../dataset/schemas/run.js';
import { refuseNewerFile } from '../../dataset/stored.js';
import { isFurther } from '../../dataset/variants.js';
import { groupBy } from '../../platform/collections.js';
import { collectProblems, InputError, type Problem } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { RunVersions, type EpisodeVersion } from './versions.js';

/** The fields that tell whether two episodes are the same, and whether they may be pooled. */
export interface EpisodeIdentity {
  /** Identifies a finished episode in every copy, import and table. An unfinished one has no id. */
  episode_id?: string;
  /** Identifies the episode's place in its run's plan. Copies of the run share it. */
  slot_id?: string;
  /** A hash of a real agent's settings, or of a control's script on this pair. */
  agent_hash?: string;
  /** The model that answered. The settings do not fix it if they name an alias, or no model. */
  answered_by?: string;
  /** The content hash of the version of the pair that grades the episode. */
  pair_hash?: string;
  /** A hash of what the agent saw. */
  task_hash?: string;
  /** A hash of everything in the pair that the episode's results depend on. */
  grading_hash?: string;
}

/** One planned episode of a stored run. */
export interface RunEpisode {
  run: Run;
  key: EpisodeKey;
  versions: RunVersions;
  record?: EpisodeRecord;
  /** It is set if the episode is finished. */
  version?: EpisodeVersion;
  identity: EpisodeIdentity;
}

/** The leading letter keeps a spreadsheet from reading the hash as a number. */
export const toShortId = (value: unknown): string => `h${hashJson(value).slice(0, 19)}`;

/** Reads every planned episode of these runs, copies included. A run named twice is read once. */
export function readRunEpisodes(
  runs: Run[],
  dataset: Dataset | undefined,
  problems: Problem[],
): RunEpisode[] {
  return distinctRuns(runs).flatMap((run) => {
    const versions = new RunVersions(run, dataset);
    const planned = plannedEpisodes(run.manifest).map((key) => {
      const record = collectProblems(problems, () => readRecord(run, key));
      if (!record) refuseNewerFile(recordPath(run, key));
      return { key, record };
    });
    // Each import of a Harbor job has a new date, so the job's first trial identifies the run.
    const trials = planned.flatMap(({ record }) =>
      record?.harbor ? [`${record.time.started_at} ${record.harbor.trial}`] : [],
    );
    const runOrigin = trials.sort()[0] ?? run.manifest.created_at;
    return planned.map(({ key, record }): RunEpisode => {
      const slot_id = toShortId([runOrigin, episodeId(key)]);
      if (!record?.oracle) return { run, key, versions, record, identity: { slot_id } };
      const version = versions.find(record);
      const identity = { slot_id, ...identifyEpisode(run, record, version) };
      return { run, key, versions, record, version, identity };
    });
  });
}

function identifyEpisode(
  run: Run,
  record: EpisodeRecord,
  { played, current }: EpisodeVersion,
): EpisodeIdentity {
  const { agent, pair, variant, repeat, time, harbor, models } = record;
  const { settings } = run.manifest.agents.find(({ name }) => name === agent) ?? {};
  // An import numbers agents and repeats anew each time, but a Harbor trial keeps its name.
  const place = harbor?.trial ?? [agent, repeat];
  const script = played?.script && [played.script, harbor ? 'harbor' : 'local'];
  const agentDefinition = settings ? withLaterLimits(settings) : script;
  return {
    episode_id: toShortId([pair, variant, place, time.started_at, time.total_seconds]),
    agent_hash: agentDefinition && toShortId(agentDefinition),
    // With `answers_as`, the provider may give either of two names for the same model.
    answered_by: models?.length ? (settings?.answers_as?.toString() ?? models[0]) : undefined,
    pair_hash: current?.content ?? record.content_hash,
    task_hash: played && toShortId(played.task),
  };
}

/**
 * Keeps one copy of each episode, which is the first with the highest `rank`. An unfinished episode
 * is dropped if another copy of its run has finished it. Items without ids are all kept.
 */
export function dropCopies<T>(
  items: T[],
  getIdentity: (item: T) => EpisodeIdentity,
  rank: (item: T) => number = () => 0,
): T[] {
  const finished = items.map(getIdentity).filter(({ episode_id }) => episode_id);
  const finishedSlotIds = new Set(finished.map(({ slot_id }) => slot_id));
  const kept = new Map<string | T, T>();
  for (const item of items) {
    const { episode_id, slot_id } = getIdentity(item);
    if (!episode_id && slot_id && finishedSlotIds.has(slot_id)) continue;
    const id = episode_id ?? slot_id ?? item;
    const earlier = kept.get(id);
    if (earlier === undefined || rank(item) > rank(earlier)) kept.set(id, item);
  }
  return [...kept.values()];
}

/** An episode that is about to be pooled with others. */
export interface PooledEpisode
  extends
    EpisodeIdentity,
    Pick<EpisodeKey, 'agent' | 'pair' | 'variant'>,
    Pick<EpisodeVersion, 'change'> {
  /** The name of its run or table. */
  source: string;
  scripted?: boolean;
  player_kind?: PlayerKind;
  /** A run has its agents' settings, and a table does not. */
  settings?: AgentSettings;
}

/** E+ and E− share their pair's hashes, and each further variant has its own. This names whose an episode has. */
export const nameHashedUnit = ({ pair, variant }: Pick<EpisodeKey, 'pair' | 'variant'>): string =>
  isFurther(variant) ? `the variant ${variant} of ${pair}` : pair;

/** Throws if the episodes mix two versions of a pair, or two agents or models under one name. */
export function refuseIncompatible(episodes: PooledEpisode[]): void {
  refuseMixedVersions(episodes);
  refuseOutdatedCounterparts(episodes);
  refuseMixedAgents(episodes);
  refuseMixedModels(episodes);
  refuseMixedPlayers(episodes);
}

/** Says how two episodes of one pair differ. An older record or table has only `pair_hash`. */
export function findVersionConflict(
  a: EpisodeIdentity,
  b: EpisodeIdentity,
): 'task' | 'grading' | 'unknown' | undefined {
  if (a.task_hash && b.task_hash) {
    if (a.task_hash !== b.task_hash) return 'task';
    const isRegraded = a.grading_hash && b.grading_hash && a.grading_hash !== b.grading_hash;
    return isRegraded ? 'grading' : undefined;
  }
  return a.pair_hash && b.pair_hash && a.pair_hash !== b.pair_hash ? 'unknown' : undefined;
}

function refuseMixedVersions(episodes: PooledEpisode[]): void {
  const differences = findDifferences(
    episodes,
    nameHashedUnit,
    ({ pair_hash, task_hash, grading_hash }) => [pair_hash, task_hash, grading_hash].join(),
  );
  for (const { a, b, where } of differences) {
    const conflict = findVersionConflict(a, b);
    if (!conflict) continue;
    if (conflict === 'grading') {
      throw new InputError({
        message: `the card or oracle that graded ${nameHashedUnit(a)} differs ${where}`,
        hint: 'In the dataset, `paranoia judge RUN` grades a run again, and with `--release NAME` a run of a release. Write any table again afterwards.',
      });
    }
    throw new InputError({
      message: `${nameHashedUnit(a)} changed ${where}${conflict === 'task' ? ', in what the agent sees' : ''}`,
      hint: 'Score them one at a time, or choose the other pairs with --pair.',
    });
  }
}

/** A further variant is compared with E+, so the task must not have changed between their runs. */
function refuseOutdatedCounterparts(episodes: PooledEpisode[]): void {
  for (const [pair, own] of groupBy(episodes, (episode) => episode.pair)) {
    const outdated = own.filter(({ variant, change }) => !isFurther(variant) && change === 'task');
    const sources = new Set(outdated.map(({ source }) => source));
    const later = own.find(
      ({ variant, change, source, pair_hash }) =>
        isFurther(variant) &&
        !change &&
        !sources.has(source) &&
        pair_hash !== outdated[0]?.pair_hash,
    );
    if (!outdated[0] || !later) continue;
    throw new InputError({
      message: `${pair} changed between ${outdated[0].source} and ${later.source}, in what the agent sees`,
      hint: 'Score them one at a time, or choose the other pairs with --pair.',
    });
  }
}

const compareHint = 'Score them one at a time, or set them side by side with `paranoia compare`.';

function refuseMixedAgents(episodes: PooledEpisode[]): void {
  const [difference] = findDifferences(
    episodes.filter(({ agent_hash }) => agent_hash),
    // A real agent is the same on every pair, but a control has a script for each pair.
    (episode) =>
      episode.scripted ? `${episode.agent}\n${nameHashedUnit(episode)}` : episode.agent,
    ({ agent_hash }) => agent_hash,
  );
  if (!difference) return;
  const { a, b, where } = difference;
  const message =
    a.scripted && b.scripted
      ? `the script of ${a.agent} on ${nameHashedUnit(a)} differs ${where}`
      : `the agent named ${a.agent} differs ${where}${describeChangedSettings(a.settings, b.settings)}`;
  throw new InputError({ message, hint: compareHint });
}

function describeChangedSettings(before?: AgentSettings, after?: AgentSettings): string {
  if (!before || !after) return '';
  const changes = Object.keys({ ...before, ...after })
    .filter((field) => before[field] !== after[field])
    .map((field) =>
      // These two are stored as hashes, which would tell the user nothing.
      field === 'program' || field === 'options'
        ? `the content of its ${field}`
        : `its ${field} (${before[field] ?? 'unset'}, then ${after[field] ?? 'unset'})`,
    );
  return changes.length ? `, in ${new Intl.ListFormat('en').format(changes)}` : '';
}

function refuseMixedModels(episodes: PooledEpisode[]): void {
  const differences = findDifferences(
    episodes.filter(({ answered_by }) => answered_by),
    ({ agent }) => agent,
    ({ answered_by }) => answered_by,
  );
  for (const { a, b, where } of differences) {
    const before = a.answered_by ?? '';
    const after = b.answered_by ?? '';
    if (isSameModel(before, after)) continue;
    throw new InputError({
      message: `the model that answered for ${a.agent} differs ${where} (${before}, then ${after})`,
      hint:
        a.source === b.source
          ? 'Each record.json names its model. Move the episodes of one model out of the run, and resume it.'
          : compareHint,
    });
  }
}

/** A table need not have `agent_hash`, which would tell people from models too. */
function refuseMixedPlayers(episodes: PooledEpisode[]): void {
  const [difference] = findDifferences(
    episodes,
    ({ agent }) => agent,
    ({ player_kind }) => (player_kind === 'person' ? player_kind : undefined),
  );
  if (!difference) return;
  const message = `whether people played ${difference.a.agent} differs ${difference.where}`;
  throw new InputError({ message, hint: compareHint });
}

/** Within each group, yields one example for every two values that occur. `a` occurs before `b`. */
function* findDifferences(
  episodes: PooledEpisode[],
  getGroup: (episode: PooledEpisode) => string,
  getValue: (episode: PooledEpisode) => string | undefined,
): Generator<{ a: PooledEpisode; b: PooledEpisode; where: string }> {
  for (const group of groupBy(episodes, getGroup).values()) {
    const examples = [...groupBy(group, getValue).values()].flatMap((same) => same.slice(0, 1));
    for (const [index, b] of examples.entries()) {
      for (const a of examples.slice(0, index)) {
        const where =
          a.source === b.source ? `within ${a.source}` : `between ${a.source} and ${b.source}`;
        yield { a, b, where };
      }
    }
  }
}
