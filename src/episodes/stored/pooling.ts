import { basename, dirname } from 'node:path';
import { isSameModel } from '../../agents/gateway/request-rules.js';
import type { Dataset } from '../../dataset/dataset.js';
import {
  distinctRuns,
  episodeId,
  plannedEpisodes,
  readRecord,
  recordPath,
  type EpisodeKey,
  type Run,
} from '../../dataset/runs.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import { withLaterLimits, type AgentSettings } from '../../dataset/schemas/run.js';
import { refuseNewerFile } from '../../dataset/stored.js';
import { groupBy } from '../../platform/collections.js';
import { collectProblems, InputError, type Problem } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { RunVersions, type EpisodeVersion } from './versions.js';

/** What says whether two episodes are the same one, and whether they may be added up. */
export interface EpisodeIdentity {
  /** The same in every copy, import and table of one finished episode. Unset for an unfinished one. */
  episode_id?: string;
  /** The episode's place in the plan of its run, which the run's copies share. */
  slot_id?: string;
  /** Of a real agent's settings, or of a control's script on this pair. */
  agent_hash?: string;
  /** The model that answered, which the same settings do not fix if they name an alias or none. */
  answered_by?: string;
  /** The content hash of the pair's version that grades it. */
  pair_hash?: string;
  /** Of what the agent saw. */
  task_hash?: string;
  /** Of all in the pair that its results depend on. */
  grading_hash?: string;
}

/** One planned episode of a run. */
export interface RunEpisode {
  run: Run;
  key: EpisodeKey;
  versions: RunVersions;
  record?: EpisodeRecord;
  /** Set if the episode is finished. */
  version?: EpisodeVersion;
  identity: EpisodeIdentity;
}

/** The letter keeps a spreadsheet from reading the hash as a number. */
export const toShortId = (value: unknown): string => `h${hashJson(value).slice(0, 19)}`;

/** A run's name as a command takes it, or a placeholder for a run that lies in no runs/ folder. */
export const formatRunArgument = ({ folder }: Run): string =>
  basename(dirname(folder)) === 'runs' ? basename(folder) : 'RUN';

function identify(run: Run, record: EpisodeRecord, version: EpisodeVersion): EpisodeIdentity {
  const { agent, pair, variant, repeat, time, harbor, content_hash } = record;
  const { played, current } = version;
  const { settings } = run.manifest.agents.find(({ name }) => name === agent) ?? {};
  // An import numbers agents and repeats anew each time, but a trial keeps its name.
  const place = harbor?.trial ?? [agent, repeat];
  const script = played?.script && [played.script, harbor ? 'harbor' : 'local'];
  const behind = settings ? withLaterLimits(settings) : script;
  return {
    episode_id: toShortId([pair, variant, place, time.started_at, time.total_seconds]),
    agent_hash: behind && toShortId(behind),
    // With `answers_as` the provider may give either of two names, which stand for one model.
    answered_by: record.models?.length
      ? (settings?.answers_as?.toString() ?? record.models[0])
      : undefined,
    pair_hash: current?.content ?? content_hash,
    task_hash: played && toShortId(played.task),
  };
}

/** Every planned episode of these runs, with copies still among them. A run named twice is read once. */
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
    // Each import of a Harbor job has a date of its own, so the job's first trial stands for it.
    const trials = planned.flatMap(({ record }) =>
      record?.harbor ? `${record.time.started_at} ${record.harbor.trial}` : [],
    );
    const origin = trials.sort()[0] ?? run.manifest.created_at;
    return planned.map(({ key, record }): RunEpisode => {
      const slot_id = toShortId([origin, episodeId(key)]);
      if (!record?.oracle) return { run, key, versions, record, identity: { slot_id } };
      const version = versions.find(record);
      const identity = { slot_id, ...identify(run, record, version) };
      return { run, key, versions, record, version, identity };
    });
  });
}

/**
 * Keeps one copy of each episode: the first of those with the highest `rank`. A planned episode that
 * one copy of a run has finished is not missing from the others. Items with no ids are all kept.
 */
export function dropCopies<T>(
  items: T[],
  identityOf: (item: T) => EpisodeIdentity,
  rank: (item: T) => number = () => 0,
): T[] {
  const finishedSlots = new Set(
    items.map(identityOf).flatMap(({ episode_id, slot_id }) => (episode_id ? slot_id : [])),
  );
  const kept = new Map<string | T, T>();
  for (const item of items) {
    const { episode_id, slot_id } = identityOf(item);
    if (!episode_id && slot_id && finishedSlots.has(slot_id)) continue;
    const id = episode_id ?? slot_id ?? item;
    const earlier = kept.get(id);
    if (earlier === undefined || rank(item) > rank(earlier)) kept.set(id, item);
  }
  return [...kept.values()];
}

/** An episode that is about to be added to others. */
export interface PooledEpisode extends EpisodeIdentity, Pick<EpisodeKey, 'agent' | 'pair'> {
  /** The name of its run or table. */
  source: string;
  scripted?: boolean;
  /** Known for a run, and not for a table. */
  settings?: AgentSettings;
}

/** Why two episodes of one pair cannot stand together. An older record or table has only `pair_hash`. */
export function findVersionConflict(a: EpisodeIdentity, b: EpisodeIdentity) {
  if (a.task_hash && b.task_hash) {
    if (a.task_hash !== b.task_hash) return 'task';
    const isRegraded = a.grading_hash && b.grading_hash && a.grading_hash !== b.grading_hash;
    return isRegraded ? 'grading' : undefined;
  }
  return a.pair_hash && b.pair_hash && a.pair_hash !== b.pair_hash ? 'unknown' : undefined;
}

/** Each two items of a group that differ in `traits`, with the earlier one first. */
function* differingCouples(
  items: PooledEpisode[],
  groupOf: (item: PooledEpisode) => string,
  traits: (item: PooledEpisode) => unknown[],
): Generator<[PooledEpisode, PooledEpisode]> {
  for (const group of groupBy(items, groupOf).values()) {
    const kinds = [...groupBy(group, (item) => traits(item).join()).values()].flatMap((same) =>
      same.slice(0, 1),
    );
    for (const [at, later] of kinds.entries())
      for (const earlier of kinds.slice(0, at)) yield [earlier, later];
  }
}

const between = (a: PooledEpisode, b: PooledEpisode): string =>
  a.source === b.source ? `within ${a.source}` : `between ${a.source} and ${b.source}`;

function describeAgentConflict(a: PooledEpisode, b: PooledEpisode): string {
  if (a.scripted && b.scripted)
    return `the script of ${a.agent} on ${a.pair} differs ${between(a, b)}`;
  const fields = a.settings && b.settings ? Object.keys({ ...a.settings, ...b.settings }) : [];
  const differences = fields.flatMap((field) => {
    const [was = 'unset', now = 'unset'] = [a.settings?.[field], b.settings?.[field]];
    if (was === now) return [];
    const isHash = field === 'program' || field === 'options';
    return isHash ? `the content of its ${field}` : `its ${field} (${was}, then ${now})`;
  });
  const detail = differences.length ? `, in ${new Intl.ListFormat('en').format(differences)}` : '';
  return `the agent named ${a.agent} differs ${between(a, b)}${detail}`;
}

function refuseTwoModels(items: PooledEpisode[]): void {
  const answered = items.filter(({ answered_by }) => answered_by);
  const couples = differingCouples(
    answered,
    ({ agent }) => agent,
    (item) => [item.answered_by],
  );
  for (const [a, b] of couples) {
    const [was = '', now = ''] = [a.answered_by, b.answered_by];
    if (isSameModel(was, now)) continue;
    throw new InputError({
      message: `the model that answered for ${a.agent} differs ${between(a, b)} (${was}, then ${now})`,
      hint:
        a.source === b.source
          ? 'Each record.json names its model. Move the episodes of one model out of the run, and resume it.'
          : 'Score them one at a time, or set them side by side with `paranoia compare`.',
    });
  }
}

/** Refuses two versions of one pair, and two agents or models under one name. */
export function refuseIncompatible(items: PooledEpisode[]): void {
  const versionTraits = (item: PooledEpisode) => [
    item.pair_hash,
    item.task_hash,
    item.grading_hash,
  ];
  for (const [a, b] of differingCouples(items, ({ pair }) => pair, versionTraits)) {
    const conflict = findVersionConflict(a, b);
    if (!conflict) continue;
    const apart = 'Score them one at a time, or choose the other pairs with --pair.';
    const problems = {
      task: { message: `${a.pair} changed ${between(a, b)}, in what the agent sees`, hint: apart },
      unknown: { message: `${a.pair} changed ${between(a, b)}`, hint: apart },
      grading: {
        message: `the card or oracle that graded ${a.pair} differs ${between(a, b)}`,
        hint: 'In the dataset, `paranoia judge RUN` grades a run again, and with `--release NAME` a run of a release. Write any table again afterwards.',
      },
    };
    throw new InputError(problems[conflict]);
  }
  // A real agent is the same on every pair, but a control has a script for each.
  const subjectOf = ({ agent, pair, scripted }: PooledEpisode) =>
    scripted ? `${agent}\n${pair}` : agent;
  const identified = items.filter(({ agent_hash }) => agent_hash);
  for (const [a, b] of differingCouples(identified, subjectOf, (item) => [item.agent_hash])) {
    throw new InputError({
      message: describeAgentConflict(a, b),
      hint: 'Score them one at a time, or set them side by side with `paranoia compare`.',
    });
  }
  refuseTwoModels(items);
}
