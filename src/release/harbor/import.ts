// Makes a run from a Harbor job on exported tasks, so that it can be judged and scored like any other.

import { existsSync, writeFileSync } from 'node:fs';
import { basename, join, posix, resolve } from 'node:path';
import { checkName, type Dataset } from '../../dataset/dataset.js';
import { viewPair } from '../../dataset/pair/view.js';
import { loadPairOnce, type Pair } from '../../dataset/pair/pair.js';
import { pairIds } from '../../dataset/pair/selection.js';
import { listCommittedVersions, listReleases } from '../../dataset/releases.js';
import { episodeFolder, type Run } from '../../dataset/runs.js';
import type { RunManifest } from '../../dataset/schemas/run.js';
import {
  ePlus,
  isBasic,
  isFurther,
  variantNames,
  type VariantName,
} from '../../dataset/variants.js';
import { describeFurther, toManifestPair, type ManifestPair } from '../../episodes/manifest.js';
import { toPlannedCounts } from '../../episodes/request.js';
import { saveEpisode } from '../../episodes/stored/folder.js';
import { toJson, writeFolderAtomic } from '../../platform/atomic.js';
import { memo } from '../../platform/cache.js';
import { countOccurrences, fromKeys, groupBy, union } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { toolVersion } from '../../platform/locations.js';
import type { ProgressOptions } from '../../platform/progress.js';
import { createAgentFinder, readJob, type HarborTrial, type JobAgent } from './job.js';
import { isTaskForVariant, toHarborName, toTaskName, toTaskStem } from './task.js';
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
  variant: VariantName;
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
      const key = { agent: agent.name, pair: pair.id, variant, repeat };
      const episode = await convertTrial(trial, { key, agent, pair: viewPair(pair, variant) });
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
 * one in a release, or one in git's history. A run holds only one version of each task.
 */
function matchTrials(dataset: Dataset, trials: HarborTrial[]) {
  const datasets = [dataset, ...listReleases(dataset).map(({ frozen }) => frozen)];
  const variantsByStem = new Map<string, { id: string; variant: VariantName }>();
  for (const each of datasets) {
    for (const id of pairIds(each)) {
      const further = loadPairOnce(each, id).pair?.further.map(({ name }) => name);
      for (const variant of union<string>(variantNames, further))
        variantsByStem.set(toTaskStem(id, variant), { id, variant });
    }
  }

  const chosenVersions = new Map<string, Pair>();
  /** By pair, the name of its E+ task, on which the versions of all its variants must agree. */
  const plusTasks = new Map<string, string>();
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
    const unit = isFurther(variant) ? `${id}/${variant}` : id;
    const versions = datasets.flatMap((each) => loadPairOnce(each, id).pair ?? []);
    const wasExported = (version: Pair) => isTaskForVariant(task, version, variant);
    const pair = versions.find(wasExported) ?? listCommittedVersions(dataset, id).find(wasExported);
    if (!versions.length) {
      reasons.set(id, 'it no longer loads; `paranoia check` says why');
    } else if (!pair) {
      reasons.set(unit, 'it has changed since the export, in its task, oracle or reference');
    } else if (
      (chosenVersions.get(unit) ?? pair) !== pair ||
      memo(plusTasks, id, () => toTaskName(pair, ePlus)) !== toTaskName(pair, ePlus)
    ) {
      reasons.set(task, `it is a second version of ${id}`);
    } else {
      chosenVersions.set(unit, pair);
      matches.push({ trial, agent: findAgent(trial), pair, variant });
    }
  }
  return { matches, leftOut: [...reasons].map(([name, reason]) => ({ name, reason })) };
}

/** Plans each variant that an agent tried as often as the most tried, and E+ and E− only together. */
function countTrials(trials: MatchedTrial[]): Record<VariantName, number> {
  const tried = trials.map(({ variant }) => variant);
  const most = Math.max(...countOccurrences(tried).values());
  return fromKeys(union(tried.some(isBasic) ? variantNames : [], tried.toSorted()), () => most);
}

function buildManifest(dataset: Dataset, name: string, matches: MatchedTrial[]): RunManifest {
  const groupByPair = (some: MatchedTrial[]) => [...groupBy(some, ({ pair }) => pair.id)];
  const pairs = groupByPair(matches).sort(([a], [b]) => (a < b ? -1 : 1));
  return {
    format: 1,
    name,
    dataset: dataset.config.name,
    created_at: new Date().toISOString(),
    tool_version: toolVersion(),
    agents: [...groupBy(matches, ({ agent }) => agent)].map(([agent, own]) => ({
      ...agent,
      ...toPlannedCounts(groupByPair(own).map(([id, trials]) => [id, countTrials(trials)])),
    })),
    pairs: pairs.map(([, trials]) => describePlayedPair(trials)),
  };
}

function describePlayedPair(trials: MatchedTrial[]): ManifestPair {
  const { pair } = (trials.find(({ variant }) => isBasic(variant)) ?? trials[0]) as MatchedTrial;
  const further = trials.flatMap((each) =>
    Object.entries(describeFurther(each.pair, [each.variant]) ?? {}),
  );
  return {
    // No real image has this id, so `paranoia run` refuses to add its own episodes to this run.
    ...toManifestPair(pair, 'docker', 'harbor'),
    further: further.length ? Object.fromEntries(further) : undefined,
  };
}
