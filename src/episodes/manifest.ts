import { basename, join } from 'node:path';
import { findDataset, openDataset, type Dataset } from '../dataset/dataset.js';
import type { Pair } from '../dataset/pair/pair.js';
import { loadReleasedPair, openOwnRelease } from '../dataset/releases.js';
import { openRun, plannedEpisodes, readManifest, readRecord, type Run } from '../dataset/runs.js';
import { withLaterLimits, type RunManifest } from '../dataset/schemas/run.js';
import { toJson, writeAtomic } from '../platform/atomic.js';
import { collectProblems, InputError, type Problem } from '../platform/errors.js';
import { toolVersion } from '../platform/locations.js';
import { withLock } from '../platform/lock.js';
import { hashPlayedVersion, RunVersions } from './stored/versions.js';

type PinnedPair = RunManifest['pairs'][number];

/** What a command would add to a run. Where a pair runs is known only once its base is built. */
interface Pins {
  agents: RunManifest['agents'];
  pairs: (Pick<PinnedPair, 'id' | 'content_hash'> & Partial<PinnedPair>)[];
}

function* mismatches(earlier: RunManifest, { agents, pairs }: Pins): Generator<Problem> {
  for (const { name, settings = {} } of agents) {
    const was = earlier.agents.find((agent) => agent.name === name);
    for (const field of was ? Object.keys({ ...was.settings, ...settings }) : []) {
      const [before = 'unset', now = 'unset'] = [was?.settings?.[field], settings[field]];
      const isUnrecorded = before === 'unset' && field in withLaterLimits({});
      if (before === now || isUnrecorded) continue;
      const message = `the ${field} of ${name} was ${before} when this run began, and is now ${now}`;
      yield { message, hint: 'Put it back, or give a new --name.' };
    }
  }
  const known = new Map(earlier.pairs.map((pair) => [pair.id, pair]));
  for (const { id, sandbox, image } of pairs) {
    const was = known.get(id);
    if (!was) continue;
    if (sandbox && was.sandbox !== sandbox) {
      const hint = `Resume with --sandbox ${was.sandbox}, or give a new --name.`;
      yield { message: `${id} ran in ${was.sandbox}, not ${sandbox}`, hint };
    } else if (image && was.image && was.image !== image) {
      const what = sandbox === 'docker' ? 'image' : 'toolchain';
      const hint = 'Give a new --name, so that one run does not mix two environments.';
      yield { message: `the ${what} of ${id} has changed since this run began`, hint };
    }
  }
}

export function refuseMixing(earlier: RunManifest | undefined, pins: Pins): void {
  if (!earlier) return;
  const file = `runs/${earlier.name}/run.json`;
  const problems = [...mismatches(earlier, pins)].map((problem) => ({ file, ...problem }));
  if (problems.length) throw new InputError(...problems);
}

/** The finished episodes of `run` that these versions of its pairs would not give. */
function* findChangedTasks(
  run: Run,
  dataset: Dataset,
  pairs: Pair[],
  agents: string[],
): Generator<Problem> {
  const versions = new RunVersions(run, dataset);
  const byId = new Map(pairs.map((pair) => [pair.id, pair]));
  const since = 'has changed since this run began';
  for (const key of plannedEpisodes(run.manifest)) {
    const pair = byId.get(key.pair);
    const record = pair && collectProblems([], () => readRecord(run, key));
    if (!pair || !record?.oracle || record.content_hash === pair.hash) continue;
    const [{ played }, now] = [versions.find(record), hashPlayedVersion(pair, record)];
    if (played?.task !== now.task) {
      yield { message: `${pair.id} ${since}${played ? ', in what the agent sees' : ''}` };
    } else if (played.script !== now.script && agents.includes(key.agent)) {
      yield { message: `the script of ${key.agent} on ${pair.id} ${since}` };
    }
  }
}

/** A run goes on after a card or an oracle has changed, but not after a task or a script has. */
export function refuseChangedTasks(
  run: Run,
  dataset: Dataset,
  { pairs, agents = [], hint }: { pairs: Pair[]; agents?: string[]; hint: string },
): void {
  const messages = new Set(
    Array.from(findChangedTasks(run, dataset, pairs, agents), ({ message }) => message),
  );
  const file = `runs/${run.manifest.name}/run.json`;
  if (messages.size)
    throw new InputError(...[...messages].map((message) => ({ file, message, hint })));
}

/** Lets a release grade a run from now on. The release must have each pair, with the same task. */
export function moveToRelease({ folder }: Run, name: string, given?: Dataset): Promise<Run> {
  const move = () => {
    const run = openRun(undefined, folder);
    const dataset = given ?? openDataset(findDataset(folder) ?? folder);
    const release = openOwnRelease(dataset, name);
    const hint = 'Choose a release that has the tasks of this run.';
    const absent = run.manifest.pairs.find(
      ({ id }) => !release.manifest.pairs.some((pair) => pair.id === id),
    );
    if (absent) throw new InputError({ message: `the release ${name} lacks ${absent.id}`, hint });
    const pairs = run.manifest.pairs.map(({ id }) => loadReleasedPair(release, id));
    refuseChangedTasks(run, dataset, { pairs, hint });
    const manifest = { ...run.manifest, release: name };
    writeAtomic(join(folder, 'run.json'), toJson(manifest));
    return Promise.resolve({ folder, manifest });
  };
  return withLock(folder, move, { refuse: { name: `the run ${basename(folder)}` } });
}

/** Writes a new run's manifest, or adds the plan to that of the run which it resumes. */
export function beginRun(
  dataset: Dataset,
  folder: string,
  plan: Pick<RunManifest, 'agents' | 'pairs' | 'seed' | 'request' | 'release'>,
): Run {
  const earlier = readManifest(folder);
  refuseMixing(earlier, plan);
  const agents = new Map(earlier?.agents.map((agent) => [agent.name, agent]));
  for (const agent of plan.agents) {
    const repeats = { ...agents.get(agent.name)?.repeats };
    for (const [id, count] of Object.entries(agent.repeats))
      repeats[id] = Math.max(count, repeats[id] ?? 0);
    agents.set(agent.name, { ...agent, repeats });
  }
  const pairs = [...(earlier?.pairs ?? []), ...plan.pairs];
  const isOfOneRelease =
    !earlier ||
    earlier.release === plan.release ||
    plan.pairs.every(({ id, content_hash }) =>
      earlier.pairs.some((pair) => pair.id === id && pair.content_hash === content_hash),
    );
  const manifest: RunManifest = {
    format: 1,
    name: basename(folder),
    dataset: dataset.config.name,
    created_at: new Date().toISOString(),
    tool_version: toolVersion(),
    request: plan.request,
    ...earlier,
    release: isOfOneRelease ? (earlier ?? plan).release : undefined,
    seed: plan.seed,
    agents: [...agents.values()],
    pairs: [...new Map(pairs.map((pair) => [pair.id, pair])).values()],
  };
  writeAtomic(join(folder, 'run.json'), toJson(manifest));
  return { folder, manifest };
}
