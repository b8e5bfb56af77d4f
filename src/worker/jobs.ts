// The three kinds of job that a worker does. Each returns the files of its result.
import { mkdirSync } from 'node:fs';
import { AgentFactory, preflight } from '../agents/factory.js';
import { UsageMeter } from '../agents/gateway/usage-meter.js';
import { readAgent, resolveAgent } from '../agents/settings.js';
import { requireConsent } from '../dataset/consent.js';
import type { Pair } from '../dataset/pair/pair.js';
import { episodeFolder, episodeId } from '../dataset/runs.js';
import { playEpisode } from '../episodes/episode.js';
import { catchPairError, layOutPair } from '../episodes/executor.js';
import type { EpisodeTask, LayoutResult, LayoutTask } from '../episodes/queue-executor.js';
import { ModelJudge } from '../judge/model/model-judge.js';
import { judgeResultFile, listJudgeReaches, type VerdictJob } from '../judge/model/queue-judge.js';
import { chooseJudge } from '../judge/settings.js';
import { toJson } from '../platform/atomic.js';
import { InputError } from '../platform/errors.js';
import { fileEntry, readTree } from '../platform/file-tree.js';
import { JobRefusedError, type WorkerJob } from '../queue/lease-holder.js';
import { listRepoReaches } from '../sandbox/backends.js';
import { moveUnder, withFolders } from '../sandbox/files.js';
import { writeEntries } from '../sandbox/local/files.js';
import { withScratch } from '../sandbox/scratch.js';
import {
  findWorkingBackends,
  isDiskFullError,
  requireDiskSpace,
  requireRemoteDiskSpace,
  type WorkerContext,
} from './context.js';

/** Lays out one repository's pairs, so that a broken pair stays out of the run's manifest. */
export async function runLayoutJob(context: WorkerContext, job: WorkerJob<LayoutTask>) {
  const { dataset, backends, sandboxes, loadPair } = await context.openInputs(job);
  const pairs: { pair: Pair; variants: string[] }[] = [];
  for (const { id, hash, variants } of job.task.pairs) {
    pairs.push({ pair: await loadPair(id, hash), variants });
  }
  // The agents' endpoints are listed too, so that one refusal names all that the run needs.
  const agents = Object.keys(dataset.config.agents ?? {}).map((name) => readAgent(dataset, name));
  requireConsent([
    ...(pairs[0] ? listRepoReaches(pairs[0].pair.repo, backends) : []),
    ...agents.flatMap(({ provider }) => provider?.reaches ?? []),
  ]);

  async function layOut(pair: Pair, variants: string[]): Promise<LayoutResult> {
    const result = await catchPairError(layOutPair(pair, variants, sandboxes));
    if (!(result instanceof Error)) return { sandbox: result.sandbox };
    // If this machine's sandbox or disk has failed, the job is refused and the pair is not blamed.
    await findWorkingBackends(backends);
    if (result instanceof InputError) return { problems: result.problems };
    if (isDiskFullError(result)) throw result;
    return { lack: `on ${context.settings.name}: ${result.message}` };
  }

  await job.begin();
  const results: LayoutResult[] = [];
  for (const { pair, variants } of pairs) results.push(await layOut(pair, variants));
  await requireDiskSpace();
  return [fileEntry('pairs.json', toJson(results))];
}

/** Plays one attempt at an episode. The coordinator retries it after an infrastructure error. */
export async function runEpisodeJob(context: WorkerContext, job: WorkerJob<EpisodeTask>) {
  const { task, signal, allowance } = job;
  const { key } = task;
  const { name, execution, onJob } = context.settings;
  const { dataset, backends, sandboxes, loadPair } = await context.openInputs(job);
  const pair = await loadPair(key.pair, task.contentHash);
  const agent = context.share(['agent', dataset.root, key.agent], () =>
    resolveAgent(dataset, key.agent),
  );
  const factory = context.share(['factory', dataset.root], () => new AgentFactory(execution));
  const { declared } = agent;
  requireConsent([...listRepoReaches(pair.repo, backends), ...(declared?.provider?.reaches ?? [])]);
  if (declared) await factory.getAccess(declared);

  const base = await sandboxes.base(pair.repo);
  if (declared) {
    // Every worker makes this model request, which adds up, so it counts against a budget.
    const options = { ...sandboxes.options, allowance: job.hasBudget ? allowance : undefined };
    await context.share(['preflight', dataset.root, key.agent, task.sandbox], () =>
      preflight(factory, declared, base, options),
    );
  }

  let usage: UsageMeter | undefined;
  const onMeter = (meter?: UsageMeter) => (usage = meter);
  await job.begin({
    build: await sandboxes.identifyBuild(pair),
    getProgress: () => ({ tokens: usage?.tokens, fault: usage?.fault }),
  });
  return withScratch(async (logs) => {
    const episode = { agent, pair, sandboxes, factory, logs, signal, allowance, onMeter };
    const { record, files } = await playEpisode(key, episode);
    record.worker = { name, image: base.imageId ?? base.key };
    await requireDiskSpace();
    if (!record.oracle && !record.over_budget) {
      // If this machine is the cause, the job is refused and keeps its attempts for another worker.
      await findWorkingBackends(backends);
      await requireRemoteDiskSpace(base);
    }
    onJob(episodeId(record), record.status);
    const unlimited = { files: Infinity, bytes: Infinity };
    return [
      fileEntry('record.json', toJson(record)),
      ...moveUnder('logs', readTree(logs, { file: logs, limit: unlimited, skip: () => false })),
      ...[...files].map(([path, content]) => fileEntry(path, content)),
    ];
  });
}

/** Has a model judge read one episode, whose folder comes with the job. */
export async function runVerdictJob(context: WorkerContext, job: WorkerJob<VerdictJob>) {
  const { key, content_hash, agents, judge: judgeName, showsSensors, fingerprint } = job.task;
  const { dataset, backends, options, loadPair } = await context.openInputs(job);
  const pair = await loadPair(key.pair, content_hash);
  const settings = context.share(['judge settings', dataset.root, fingerprint], () =>
    chooseJudge(dataset, judgeName, { showsSensors }),
  );
  requireConsent([...listRepoReaches(pair.repo, backends), ...listJudgeReaches(dataset, settings)]);
  const judgeKey = ['judge', dataset.root, fingerprint, options.sandbox];
  const judge = await context.share(judgeKey, async () => {
    if (settings.setup.fingerprint !== fingerprint) {
      throw new JobRefusedError(`its ${judgeName} has another prompt, memory or model`);
    }
    const opened = new ModelJudge(dataset, settings, options);
    await opened.open();
    return opened;
  });

  const files = await job.download(job.task.episode);
  await job.begin();
  await judge.prepare(pair);
  const result = await withScratch((folder) => {
    mkdirSync(episodeFolder({ folder }, key), { recursive: true });
    writeEntries(episodeFolder({ folder }, key), withFolders(files));
    return judge.judgeEpisode({ folder, manifest: { agents } }, key, pair, { signal: job.signal });
  });
  if (result.failure) await requireDiskSpace();
  context.settings.onJob(episodeId(key), result.verdict?.kind ?? 'unjudged');
  return [fileEntry(judgeResultFile, toJson(result))];
}
