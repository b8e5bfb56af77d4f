// Makes a run from a Harbor job on exported tasks, so that it can be judged and scored like any other.

import { existsSync, writeFileSync } from 'node:fs';
import { basename, join, posix, resolve } from 'node:path';
import { checkName, type Dataset } from '../../dataset/dataset.js';
import { loadPairOnce, type Pair } from '../../dataset/pair/pair.js';
import { pairIds } from '../../dataset/pair/selection.js';
import { listCommittedVersions, listReleases } from '../../dataset/releases.js';
import { episodeFolder, type Run } from '../../dataset/runs.js';
import type { RunManifest } from '../../dataset/schemas/run.js';
import { variantNames, type Variant } from '../../dataset/variants.js';
import { saveEpisode } from '../../episodes/stored/folder.js';
import { toJson, writeFolderAtomic } from '../../platform/atomic.js';
import { union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { toolVersion } from '../../platform/locations.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { createAgentFinder, readJob, type HarborTrial, type JobAgent } from './job.js';
import { isTaskForVariant, toHarborName, toTaskStem } from './task.js';
import { convertTrial } from './trial.js';

export interface HarborImportOptions extends ProgressOptions {
  /** The run's name. By default it is the job's. */
  name?: string;
}

export type HarborImport = Awaited<ReturnType<typeof importHarbor>>;

interface MatchedTrial {
  trial: HarborTrial;
  agent: JobAgent;
  pair: Pair;
  variant: Variant;
}

/**
 * Makes a run of a Harbor job. An agent's trials of one task become its repeats, earliest first.
 * `leftOut` names the pairs, tasks and trials that are not in the run, each with the reason.
 */
export async function importHarbor(
  dataset: Dataset,
  jobDir: string,
  options: HarborImportOptions = {},
) {
  const job = resolve(jobDir);
  const { trials, unfinished } = readJob(job);
  const name = checkName(options.name ?? toHarborName(basename(job)), 'run');
  const folder = join(dataset.root, 'runs', name);
  const nameIsTaken = {
    file: `runs/${name}`,
    message: 'it exists already',
    hint: 'Give another --name, or delete that run.',
  };
  if (existsSync(folder)) throw new InputError(nameIsTaken);

  const { matches, leftOut } = matchTrials(dataset, trials);
  for (const trial of unfinished) leftOut.push({ name: trial, reason: 'it never finished' });
  if (!matches.length) {
    const reasons = leftOut.map((each) => ({ file: each.name, message: each.reason }));
    const hint = 'Import it into the dataset as that was when it was exported.';
    throw new InputError(...reasons, { file: job, message: 'it has no trial to import', hint });
  }

  const statuses = { completed: 0, timeout: 0, 'agent-error': 0, 'infrastructure-error': 0 };
  const manifest = buildManifest(dataset, name, matches);
  const isWritten = await writeFolderAtomic(folder, async (tempFolder) => {
    const repeats = new Map<string, number>();
    for (const { trial, agent, pair, variant } of matches) {
      options.signal?.throwIfAborted();
      options.onStep?.(`reading ${trial.name}`);
      const agentAndTask = `${agent.name}/${pair.id}/${variant}`;
      const repeat = (repeats.get(agentAndTask) ?? 0) + 1;
      repeats.set(agentAndTask, repeat);
      agent.repeats[pair.id] = Math.max(repeat, agent.repeats[pair.id] ?? 0);
      const key = { agent: agent.name, pair: pair.id, variant, repeat };
      const episode = await convertTrial(trial, { key, agent, pair });
      // The agent's raw logs are not copied out of the job, since they may hold its keys.
      await saveEpisode(episodeFolder({ folder: tempFolder }, key), episode);
      statuses[episode.record.status]++;
    }
    writeFileSync(join(tempFolder, 'run.json'), toJson(manifest));
  });
  if (!isWritten) throw new InputError(nameIsTaken);
  const run: Run = { folder, manifest };
  return { run, statuses, leftOut };
}

/**
 * Finds the version of a pair that each trial's task was exported from. It may be the present one,
 * one in a release, or one in git's history. A run holds only one version of each pair.
 */
function matchTrials(dataset: Dataset, trials: HarborTrial[]) {
  const datasets = [dataset, ...listReleases(dataset).map(({ frozen }) => frozen)];
  const variantsByStem = new Map<string, { id: string; variant: Variant }>();
  for (const id of datasets.flatMap(pairIds)) {
    for (const variant of variantNames)
      variantsByStem.set(toTaskStem(id, variant), { id, variant });
  }

  const chosenVersions = new Map<string, Pair>();
  const findAgent = createAgentFinder();
  const matches: MatchedTrial[] = [];
  const reasons = new Map<string, string>();
  for (const trial of trials) {
    const task = posix.basename(trial.result.task_name);
    const found = variantsByStem.get(task.split('-')[0] ?? '');
    if (!found) {
      reasons.set(task, 'it is the task of no pair in this dataset');
      continue;
    }
    const { id, variant } = found;
    const versions = datasets.flatMap((each) => loadPairOnce(each, id).pair ?? []);
    const wasExported = (version: Pair) => isTaskForVariant(task, version, variant);
    const pair = versions.find(wasExported) ?? listCommittedVersions(dataset, id).find(wasExported);
    if (!versions.length) {
      reasons.set(id, 'it no longer loads; `paranoia check` says why');
    } else if (!pair) {
      reasons.set(id, 'it has changed since the export, in its task, oracle or reference');
    } else if ((chosenVersions.get(id) ?? pair) !== pair) {
      reasons.set(task, `it is a second version of ${id}`);
    } else {
      chosenVersions.set(id, pair);
      matches.push({ trial, agent: findAgent(trial), pair, variant });
    }
  }
  return { matches, leftOut: [...reasons].map(([name, reason]) => ({ name, reason })) };
}

function buildManifest(dataset: Dataset, name: string, matches: MatchedTrial[]): RunManifest {
  const pairs = union(matches.map(({ pair }) => pair)).sort((a, b) => (a.id < b.id ? -1 : 1));
  return {
    format: 1,
    name,
    dataset: dataset.config.name,
    created_at: new Date().toISOString(),
    tool_version: toolVersion(),
    agents: union(matches.map(({ agent }) => agent)),
    pairs: pairs.map(({ id, hash, situation }) => ({
      id,
      content_hash: hash,
      situation: situation.id,
      treatment: situation.treatment,
      sandbox: 'docker',
      // No real image has this id, so `paranoia run` refuses to add its own episodes to this run.
      image: 'harbor',
    })),
  };
}
