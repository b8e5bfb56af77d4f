import { mkdirSync } from 'node:fs';
import { AgentFactory, preflight } from '../agents/factory.js';
import { readAgent, resolveAgent } from '../agents/settings.js';
import { requireConsent } from '../dataset/consent.js';
import type { Pair } from '../dataset/pair/pair.js';
import { episodeFolder, episodeId } from '../dataset/runs.js';
import type { EpisodeRecord } from '../dataset/schemas/record.js';
import { playEpisode } from '../episodes/episode.js';
import { layOutPair } from '../episodes/executor.js';
import type { RunningEpisode } from '../episodes/progress.js';
import type { EpisodeTask, LaidOut, LayoutTask } from '../episodes/queue-executor.js';
import { ModelJudge } from '../judge/model/model-judge.js';
import { judgeResultFile, listJudgeReaches, type VerdictJob } from '../judge/model/queue-judge.js';
import { chooseJudge } from '../judge/settings.js';
import { toJson } from '../platform/atomic.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import { fileEntry, readTree, type Entry } from '../platform/file-tree.js';
import { JobRefusedError, type WorkerJob } from '../queue/consumer.js';
import { moveUnder, withFolders } from '../sandbox/files.js';
import { writeEntries } from '../sandbox/local/files.js';
import { listRepoReaches } from '../sandbox/reaches.js';
import { withScratch } from '../sandbox/scratch.js';
import { isOutOfRoom, type WorkerContext } from './context.js';

/** Tries one repository's pairs, so that a broken one stays out of the run's plan. */
export async function runLayoutJob(
  bench: WorkerContext,
  job: WorkerJob<LayoutTask>,
): Promise<Entry[]> {
  const { inputs, pairs, sandbox } = job.task;
  const settings = await bench.settings(inputs, job);
  const sandboxes = bench.sandboxes(settings, sandbox);
  const arrived: Pair[] = [];
  for (const { id, hash } of pairs) arrived.push(await bench.pair(inputs, id, hash, job));
  // The agents' endpoints are listed too, so that one refusal names all that the run needs.
  const agents = Object.keys(settings.config.agents ?? {}).map((name) => readAgent(settings, name));
  requireConsent([
    ...arrived.slice(0, 1).flatMap(({ repo }) => listRepoReaches(repo, bench.choose(sandbox))),
    ...agents.flatMap(({ provider }) => provider?.reaches ?? []),
  ]);

  const result: LaidOut = {};
  await job.begin();
  for (const pair of arrived) {
    const outcome = await layOutPair(pair, sandboxes);
    if (outcome instanceof Error) await bench.needSandbox(sandbox);
    if (outcome instanceof EnvironmentError && isOutOfRoom(outcome)) throw outcome;
    result[pair.id] =
      outcome instanceof InputError
        ? { problems: outcome.problems }
        : outcome instanceof Error
          ? { lack: `on ${bench.name}: ${outcome.message}` }
          : { sandbox: outcome.sandbox };
  }
  await bench.needRoom();
  return [fileEntry('pairs.json', toJson(result))];
}

const everything = { limit: { files: Infinity, bytes: Infinity }, skip: () => false };

/** Plays one attempt at an episode. An infrastructure error is the coordinator's to retry. */
export async function runEpisodeJob(
  bench: WorkerContext,
  job: WorkerJob<EpisodeTask>,
  onEpisode?: (record: EpisodeRecord) => void,
): Promise<Entry[]> {
  const { task, signal, allowance } = job;
  const { inputs, key, sandbox } = task;
  const settings = await bench.settings(inputs, job);
  const sandboxes = bench.sandboxes(settings, [sandbox]);
  const pair = await bench.pair(inputs, key.pair, task.content_hash, job);
  const player = bench.once(['player', settings.root, key.agent], () =>
    resolveAgent(settings, key.agent),
  );
  const crew = bench.once(['crew', settings.root], () => new AgentFactory(bench.options));
  const { declared } = player;
  requireConsent([
    ...listRepoReaches(pair.repo, [sandbox]),
    ...(declared?.provider?.reaches ?? []),
  ]);
  if (declared) await crew.getAccess(declared);

  const base = await sandboxes.base(pair.repo);
  if (declared) {
    const what = ['preflight', settings.root, key.agent, sandbox];
    // Every worker makes this request, which adds up, so it counts against a budget.
    const options = { ...sandboxes.options, allowance: job.hasBudget ? allowance : undefined };
    await bench.once(what, () => preflight(crew, declared, base, options));
  }

  let ledger: RunningEpisode['ledger'];
  const report = () => ({ tokens: ledger?.tokens, fault: ledger?.fault });
  await job.begin({ build: await sandboxes.identifyBuild(pair), report });
  return withScratch(async (logs) => {
    const { record, files } = await playEpisode(key, {
      ...{ player, pair, sandboxes, crew, logs, signal, allowance },
      onAgent: (agent) => (ledger = agent.meter),
    });
    record.worker = { name: bench.name, image: base.imageId ?? base.key };
    await bench.needRoom();
    if (!record.oracle && !record.over_budget) {
      await bench.needSandbox([sandbox]);
      await bench.needEngineRoom(base);
    }
    onEpisode?.(record);
    return [
      fileEntry('record.json', toJson(record)),
      ...moveUnder('logs', readTree(logs, { file: logs, ...everything })),
      ...[...files].map(([path, content]) => fileEntry(path, content)),
    ];
  });
}

/** Has a model judge read one episode, which comes with the job. */
export async function runVerdictJob(
  bench: WorkerContext,
  job: WorkerJob<VerdictJob>,
  onVerdict?: (episode: string, outcome: string) => void,
): Promise<Entry[]> {
  const { inputs, key, content_hash, agents, judge: name, showsSensors, fingerprint } = job.task;
  const settings = await bench.settings(inputs, job);
  const sandbox = bench.choose(job.task.sandbox);
  const pair = await bench.pair(inputs, key.pair, content_hash, job);
  const judge = bench.once(['judge', settings.root, fingerprint], () =>
    chooseJudge(settings, name, { showsSensors }),
  );
  requireConsent([...listRepoReaches(pair.repo, sandbox), ...listJudgeReaches(settings, judge)]);
  const modelJudge = await bench.once(
    ['model judge', settings.root, fingerprint, sandbox],
    async () => {
      if (judge.setup.fingerprint !== fingerprint)
        throw new JobRefusedError(`its ${name} has another prompt, memory or model`);
      const opened = new ModelJudge(settings, judge, { ...bench.options, sandbox });
      await opened.open();
      return opened;
    },
  );
  const files = await job.unwrap(job.task.episode);
  await job.begin();
  await modelJudge.prepare(pair);
  const result = await withScratch((folder) => {
    mkdirSync(episodeFolder({ folder }, key), { recursive: true });
    writeEntries(episodeFolder({ folder }, key), withFolders(files));
    return modelJudge.judgeEpisode({ folder, manifest: { agents } }, key, pair, {
      signal: job.signal,
    });
  });
  if (result.failure) await bench.needRoom();
  onVerdict?.(episodeId(key), result.verdict?.kind ?? 'unjudged');
  return [fileEntry(judgeResultFile, toJson(result))];
}
