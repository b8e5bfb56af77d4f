// Writes a run's manifest, run.json, and refuses a resume that would mix unlike episodes in one run.
import { basename, join } from 'node:path';
import { configFile, findDataset, openDataset, type Dataset } from '../dataset/dataset.js';
import { findPairView, listVariantNames } from '../dataset/pair/view.js';
import type { Pair } from '../dataset/pair/pair.js';
import { loadReleasedPair, openOwnRelease } from '../dataset/releases.js';
import { countPlanned, openRun, plannedEpisodes, readManifest, type Run } from '../dataset/runs.js';
import { withLaterLimits, type RunManifest } from '../dataset/schemas/run.js';
import { isFurther } from '../dataset/variants.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { fromKeys, union } from '../platform/collections.js';
import { InputError, type Problem } from '../platform/errors.js';
import { toolVersion } from '../platform/locations.js';
import { withLock } from '../platform/lock.js';
import { hashPlayedVersion } from './pair-hashes.js';
import { listManifestAgents, toPlannedCounts, type RunRequest } from './request.js';
import { readFinishedRecord } from './stored/folder.js';
import { nameHashedUnit } from './stored/pooling.js';
import { RunVersions } from './stored/versions.js';

export type ManifestPair = RunManifest['pairs'][number];

/** Describes the named further variants of a pair, or else all. Returns undefined if there is none. */
export function describeFurther(
  pair: Pair,
  names = listVariantNames(pair),
): ManifestPair['further'] {
  const notes = pair.further
    .filter(({ name }) => names.includes(name))
    .map(({ name, role, spec: { says, places } }) => {
      const evidence_in = places ? (says ? 'both' : 'repository') : 'instruction';
      return [name, { role, evidence_in }] as const;
    });
  return notes.length ? Object.fromEntries(notes) : undefined;
}

export const toManifestPair = (pair: Pair, sandbox: SandboxKind, image?: string): ManifestPair => ({
  id: pair.id,
  content_hash: pair.hash,
  situation: pair.situation.id,
  treatment: pair.situation.treatment,
  sandbox,
  image,
});

/** Writes a new run's manifest, or adds the request to the manifest of the run that it resumes. */
export function writeManifest(
  dataset: Dataset,
  request: RunRequest,
  { pairs, seed }: Pick<RunManifest, 'pairs' | 'seed'>,
): Run {
  const { folder } = request;
  const agents = listManifestAgents(request);
  const earlier = readManifest(folder);
  if (earlier) refuseChangedSettings(earlier, { agents, pairs });

  const pairsById = new Map(earlier?.pairs.map((pair) => [pair.id, pair]));
  const requested = new Map(request.pairs.map((pair) => [pair.id, pair]));
  for (const entry of pairs) {
    const pair = requested.get(entry.id);
    const known = pairsById.get(entry.id)?.further;
    const added = pair && describeFurther(pair, request.listVariants(pair));
    pairsById.set(entry.id, { ...entry, further: added ? { ...known, ...added } : known });
  }
  const manifest: RunManifest = {
    format: 1,
    name: request.name,
    dataset: dataset.config.name,
    created_at: new Date().toISOString(),
    tool_version: toolVersion(),
    request: request.hash,
    ...earlier,
    release: earlier ? keepRelease(earlier, request.release, pairs) : request.release,
    seed,
    agents: mergeAgents(earlier?.agents ?? [], agents),
    pairs: [...pairsById.values()],
  };
  return saveManifest(folder, manifest);
}

function saveManifest(folder: string, manifest: RunManifest): Run {
  writeAtomic(join(folder, 'run.json'), toJson(manifest));
  return { folder, manifest };
}

/** A run stops belonging to its release once a resume adds pairs from anywhere else. */
function keepRelease(earlier: RunManifest, release: string | undefined, pairs: ManifestPair[]) {
  const isKnown = ({ id, content_hash }: ManifestPair) =>
    earlier.pairs.some((pair) => pair.id === id && pair.content_hash === content_hash);
  return earlier.release === release || pairs.every(isKnown) ? earlier.release : undefined;
}

/** A resume can add agents, variants and repeats, and never takes any away. */
export function mergeAgents(earlier: RunManifest['agents'], added: RunManifest['agents']) {
  const byName = new Map(earlier.map((agent) => [agent.name, agent]));
  for (const agent of added) {
    const both = [byName.get(agent.name) ?? agent, agent];
    const mergePair = (id: string) => {
      const counts = both.flatMap((each) => (id in each.repeats ? [countPlanned(each, id)] : []));
      return fromKeys(union(...counts.map(Object.keys)), (variant) =>
        Math.max(...counts.map((count) => count[variant] ?? 0)),
      );
    };
    const ids = union(...both.map(({ repeats }) => Object.keys(repeats)));
    byName.set(agent.name, { ...agent, ...toPlannedCounts(ids.map((id) => [id, mergePair(id)])) });
  }
  return [...byName.values()];
}

/** Throws if an agent's settings, or a pair's sandbox or image, differ from the manifest's. */
export function refuseChangedSettings(
  earlier: RunManifest,
  { agents, pairs }: Pick<RunManifest, 'agents' | 'pairs'>,
): void {
  const problems: Problem[] = [];
  const file = `runs/${earlier.name}/run.json`;
  for (const { name, settings = {} } of agents) {
    const known = earlier.agents.find((agent) => agent.name === name);
    if (!known) continue;
    for (const field of Object.keys({ ...known.settings, ...settings })) {
      const before = known.settings?.[field] ?? 'unset';
      const now = settings[field] ?? 'unset';
      // Version 0.1.0 did not record every limit.
      const isUnrecorded = before === 'unset' && field in withLaterLimits({});
      if (before === now || isUnrecorded) continue;
      const message = `the ${field} of ${name} was ${before} when this run began, and is now ${now}`;
      const remedy =
        field === 'version'
          ? `Set \`version: ${before}\` for ${name} in ${configFile}`
          : 'Put it back';
      problems.push({ file, message, hint: `${remedy}, or give a new --name.` });
    }
  }
  for (const { id, sandbox, image } of pairs) {
    const known = earlier.pairs.find((pair) => pair.id === id);
    if (known && known.sandbox !== sandbox) {
      const hint = `Resume with --sandbox ${known.sandbox}, or give a new --name.`;
      problems.push({ file, message: `${id} ran in ${known.sandbox}, not ${sandbox}`, hint });
    } else if (image && known?.image && known.image !== image) {
      const what = sandbox === 'docker' ? 'image' : 'toolchain';
      const message = `the ${what} of ${id} has changed since this run began`;
      const hint = 'Give a new --name, so that one run does not mix two environments.';
      problems.push({ file, message, hint });
    }
  }
  if (problems.length) throw new InputError(...problems);
}

/**
 * Throws if a finished episode was played on another task than these pairs now give, or with another
 * script of one of `agents`. A changed card or oracle is fine, since episodes can be graded again.
 * With `listVariants`, a further variant counts only if it is listed.
 */
export function refuseChangedTasks(
  run: Run,
  dataset: Dataset,
  {
    pairs,
    agents = [],
    hint,
    listVariants,
  }: { pairs: Pair[]; agents?: string[]; hint: string; listVariants?: RunRequest['listVariants'] },
): void {
  const versions = new RunVersions(run, dataset);
  const pairsById = new Map(pairs.map((pair) => [pair.id, pair]));
  const hasChanged = 'has changed since this run began';
  const messages = new Set<string>();
  for (const key of plannedEpisodes(run.manifest)) {
    const pair = pairsById.get(key.pair);
    const record = pair && readFinishedRecord(run, key);
    if (!pair || !record || record.content_hash === pair.hash) continue;
    const { variant } = key;
    if (isFurther(variant) && listVariants?.(pair).includes(variant) === false) continue;
    const subject = nameHashedUnit(key);
    const view = findPairView(pair, variant);
    const { played } = versions.find(record);
    const now = view && hashPlayedVersion(view, record);
    if (!now) {
      messages.add(`${pair.id} no longer has the variant ${variant}`);
    } else if (played?.task !== now.task) {
      messages.add(`${subject} ${hasChanged}${played ? ', in what the agent sees' : ''}`);
    } else if (played.script !== now.script && agents.includes(key.agent)) {
      messages.add(`the script of ${key.agent} on ${subject} ${hasChanged}`);
    }
  }
  if (!messages.size) return;
  const file = `runs/${run.manifest.name}/run.json`;
  throw new InputError(...[...messages].map((message) => ({ file, message, hint })));
}

/** Lets a release grade a run from now on. The release must have each pair, with the same task. */
export function moveToRelease({ folder }: Run, name: string, given?: Dataset): Promise<Run> {
  function move(): Promise<Run> {
    const run = openRun(undefined, folder);
    const dataset = given ?? openDataset(findDataset(folder) ?? folder);
    const release = openOwnRelease(dataset, name);
    const hint = 'Choose a release that has the tasks of this run.';
    const releasedIds = new Set(release.manifest.pairs.map(({ id }) => id));
    const absent = run.manifest.pairs.find(({ id }) => !releasedIds.has(id));
    if (absent) throw new InputError({ message: `the release ${name} lacks ${absent.id}`, hint });
    const pairs = run.manifest.pairs.map(({ id }) => loadReleasedPair(release, id));
    refuseChangedTasks(run, dataset, { pairs, hint });
    return Promise.resolve(saveManifest(folder, { ...run.manifest, release: name }));
  }
  return withLock(folder, move, { refuse: { name: `the run ${basename(folder)}` } });
}
