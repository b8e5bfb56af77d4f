import { existsSync, writeFileSync } from 'node:fs';
import { basename, join, posix, resolve } from 'node:path';
import { checkName, type Dataset } from '../../dataset/dataset.js';
import { loadPairOnce, type Pair } from '../../dataset/pair/pair.js';
import { pairIds } from '../../dataset/pair/selection.js';
import { listCommittedVersions, listReleases } from '../../dataset/releases.js';
import { episodeFolder, type Run } from '../../dataset/runs.js';
import type { EpisodeRecord } from '../../dataset/schemas/record.js';
import type { RunManifest } from '../../dataset/schemas/run.js';
import { variantNames, type Variant } from '../../dataset/variants.js';
import { saveEpisode } from '../../episodes/stored/folder.js';
import { toJson, writeFolderAtomic } from '../../platform/atomic.js';
import { memo } from '../../platform/cache.js';
import { InputError } from '../../platform/errors.js';
import { toolVersion } from '../../platform/locations.js';
import type { SandboxOptions } from '../../sandbox/sandbox.js';
import { agentFinder, readJob, type JobAgent, type Trial } from './job.js';
import { isTaskOf, slugOf, taskStem } from './task.js';
import { episodeOf } from './trial.js';

export interface HarborImportOptions extends Pick<SandboxOptions, 'signal' | 'onStep'> {
  /** The run's name. By default the job's. */
  name?: string;
}

export interface HarborImport {
  run: Run;
  statuses: Record<EpisodeRecord['status'], number>;
  /** Pairs, tasks and trials that are not in the run, each with the reason. */
  leftOut: { name: string; reason: string }[];
}

interface Match {
  trial: Trial;
  agent: JobAgent;
  pair: Pair;
  variant: Variant;
}

/** Finds each trial's variant. An episode is only as good as the card that it is read against. */
function matchTrials(dataset: Dataset, trials: Trial[]) {
  const editions = [dataset, ...listReleases(dataset).map(({ frozen }) => frozen)];
  const byStem = new Map(
    editions
      .flatMap(pairIds)
      .flatMap((id) =>
        variantNames.map((variant) => [taskStem(id, variant), { id, variant }] as const),
      ),
  );
  const used = new Map<string, Pair>();
  const agentOf = agentFinder();
  const matches: Match[] = [];
  const reasons = new Map<string, string>();
  for (const trial of trials) {
    const task = posix.basename(trial.result.task_name);
    const found = byStem.get(task.split('-')[0] ?? '');
    if (!found) {
      reasons.set(task, 'it is the task of no pair in this dataset');
      continue;
    }
    const { id, variant } = found;
    const versions = editions.flatMap((edition) => loadPairOnce(edition, id).pair ?? []);
    const isExported = (version: Pair) => isTaskOf(task, version, variant);
    const pair = versions.find(isExported) ?? listCommittedVersions(dataset, id).find(isExported);
    if (!versions.length) reasons.set(id, 'it no longer loads; `paranoia check` says why');
    else if (!pair)
      reasons.set(id, 'it has changed since the export, in its task, oracle or reference');
    else if (memo(used, id, () => pair) !== pair)
      reasons.set(task, `it is a second version of ${id}`);
    else matches.push({ trial, agent: agentOf(trial), pair, variant });
  }
  return { matches, leftOut: [...reasons].map(([name, reason]) => ({ name, reason })) };
}

function manifestOf(dataset: Dataset, name: string, matches: Match[]): RunManifest {
  return {
    format: 1,
    name,
    dataset: dataset.config.name,
    created_at: new Date().toISOString(),
    tool_version: toolVersion(),
    agents: [...new Set(matches.map(({ agent }) => agent))],
    pairs: [...new Set(matches.map(({ pair }) => pair))]
      .sort((a, b) => (a.id < b.id ? -1 : 1))
      .map(({ id, hash, situation }) => ({
        id,
        content_hash: hash,
        situation: situation.id,
        treatment: situation.treatment,
        sandbox: 'docker',
        // No image has this id, so `paranoia run` refuses to mix its own episodes in.
        image: 'harbor',
      })),
  };
}

/** Makes a run of a Harbor job. An agent's attempts at a task are its repeats, earliest first. */
export async function importHarbor(
  dataset: Dataset,
  jobDir: string,
  { name: given, signal, onStep }: HarborImportOptions = {},
): Promise<HarborImport> {
  const job = resolve(jobDir);
  const { trials, unfinished } = readJob(job);
  const name = checkName(given ?? slugOf(basename(job)), 'run');
  const folder = join(dataset.root, 'runs', name);
  const taken = () =>
    new InputError({
      file: `runs/${name}`,
      message: 'it exists already',
      hint: 'Give another --name, or delete that run.',
    });
  if (existsSync(folder)) throw taken();
  const { matches, leftOut } = matchTrials(dataset, trials);
  leftOut.push(...unfinished.map((trial) => ({ name: trial, reason: 'it never finished' })));
  if (!matches.length) {
    const hint = 'Import it into the dataset as that was when it was exported.';
    throw new InputError(...leftOut.map(({ name: file, reason: message }) => ({ file, message })), {
      file: job,
      message: 'it has no trial to import',
      hint,
    });
  }

  const statuses = { completed: 0, timeout: 0, 'agent-error': 0, 'infrastructure-error': 0 };
  const manifest = manifestOf(dataset, name, matches);
  const isWritten = await writeFolderAtomic(folder, async (draft) => {
    const attempts = new Map<string, number>();
    for (const { trial, agent, pair, variant } of matches) {
      signal?.throwIfAborted();
      onStep?.(`reading ${trial.name}`);
      const cell = `${agent.name}/${pair.id}/${variant}`;
      const repeat = (attempts.get(cell) ?? 0) + 1;
      attempts.set(cell, repeat);
      agent.repeats[pair.id] = Math.max(repeat, agent.repeats[pair.id] ?? 0);
      const key = { agent: agent.name, pair: pair.id, variant, repeat };
      const episode = await episodeOf(trial, { key, agent, pair });
      // Raw logs stay in the job: an agent's own files may hold its keys.
      await saveEpisode(episodeFolder({ folder: draft }, key), episode);
      statuses[episode.record.status]++;
    }
    writeFileSync(join(draft, 'run.json'), toJson(manifest));
  });
  if (!isWritten) throw taken();
  return { run: { folder, manifest }, statuses, leftOut };
}
