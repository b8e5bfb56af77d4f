// The executor for `run --queue`. Workers lay out the pairs and play the episodes (see
// worker/jobs.ts), so this machine needs no sandbox.
import type { ResolvedAgent } from '../agents/settings.js';
import { requireConsent } from '../dataset/consent.js';
import type { Dataset } from '../dataset/dataset.js';
import type { Pair } from '../dataset/pair/pair.js';
import type { Repo } from '../dataset/repo.js';
import { readManifest, type EpisodeKey } from '../dataset/runs.js';
import { recordSchema } from '../dataset/schemas/record.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { groupBy } from '../platform/collections.js';
import { EnvironmentError, InputError, type Problem } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { awaitAll } from '../platform/pool.js';
import { readResultJson } from '../queue/archives.js';
import { Dispatcher } from '../queue/dispatcher.js';
import {
  buildSettingsFile,
  createInputPacker,
  listQueueReaches,
  type JobInputs,
} from '../queue/job-inputs.js';
import type { JobProgress } from '../queue/protocol.js';
import type { DispatchOptions } from '../queue/worker-monitor.js';
import { moveUnder } from '../sandbox/files.js';
import { countTokens } from './budget.js';
import { buildRecord } from './episode.js';
import { catchPairError, maxAttempts, type AttemptOptions, type Executor } from './executor.js';
import { toManifestPair, type ManifestPair } from './manifest.js';
import type { PlanOptions, RunRequest } from './request.js';
import { readOtherVariants, type EpisodeFiles } from './stored/folder.js';

/** Asks a worker to lay out the pairs of one repository. */
export interface LayoutTask {
  inputs: JobInputs;
  pairs: { id: string; hash: string; variants: string[] }[];
  /** If it is unset, the worker chooses. */
  sandbox?: SandboxKind[];
}

/** For one pair: the sandbox that it runs in, its own problems, or what the worker lacks for it. */
export type LayoutResult = { sandbox: SandboxKind } | { problems: Problem[] } | { lack: string };

/** Asks a worker to play one attempt at an episode. */
export interface EpisodeTask {
  /** When the run began. A new run with a deleted run's name must not receive that run's results. */
  runCreatedAt: string;
  inputs: JobInputs;
  key: EpisodeKey;
  contentHash: string;
  sandbox: SandboxKind;
}

export async function openQueueExecutor(
  dataset: Dataset,
  request: RunRequest,
  url: string,
  options: PlanOptions & DispatchOptions,
): Promise<Executor> {
  const { leftOut } = request;
  const endpoints = request.agents.flatMap(({ declared }) => declared?.provider?.reaches ?? []);
  requireConsent([...listQueueReaches(request.pairs, options), ...endpoints]);
  const settingsFiles = listSettingsFiles(dataset, request.agents);
  const pack = createInputPacker(settingsFiles, request.pairs, options);
  const dispatcher = await Dispatcher.open(url, request.folder, 'run', options);
  const earlierPairs = readManifest(request.folder)?.pairs ?? [];
  const prepared = new Map<Pair, ManifestPair>();

  async function layOutRepo(repo: Repo, pairs: Pair[]): Promise<void> {
    const packed = await catchPairError(pack(repo));
    if (packed instanceof Error) {
      for (const { id } of pairs) leftOut.set(id, packed);
      return;
    }
    const sandbox = options.sandbox ?? earlierPairs.find(({ id }) => id === pairs[0]?.id)?.sandbox;
    const task: LayoutTask = {
      inputs: packed.inputs,
      pairs: pairs.map((pair) => ({
        id: pair.id,
        hash: pair.hash,
        variants: request.listVariants(pair),
      })),
      sandbox: sandbox === undefined ? undefined : [sandbox].flat(),
    };
    let lastWorker: string | undefined;
    const results = await dispatcher.submit({
      kind: 'layout',
      task,
      archives: packed.archives,
      attempts: maxAttempts,
      onWork(work) {
        if (!work || work.worker === lastWorker) return;
        lastWorker = work.worker;
        options.onStep?.(`laying out ${repo.name} on ${work.worker}`);
      },
      take: (outcome) =>
        typeof outcome === 'string'
          ? pairs.map(() => ({ lack: outcome }))
          : (readResultJson(outcome, 'pairs.json') as LayoutResult[]),
    });
    for (const [index, pair] of pairs.entries()) {
      const result = results?.[index] as LayoutResult;
      if ('sandbox' in result) prepared.set(pair, toManifestPair(pair, result.sandbox));
      else if ('problems' in result) leftOut.set(pair.id, new InputError(...result.problems));
      else leftOut.set(pair.id, new EnvironmentError(result.lack));
    }
  }

  async function prepare() {
    const byRepo = groupBy(request.pairs, ({ repo }) => repo);
    await awaitAll([...byRepo].map(([repo, pairs]) => layOutRepo(repo, pairs)));
    return prepared;
  }

  async function attempt(episode: AttemptOptions) {
    const { run, key, agent, pair, allowance } = episode;
    const { inputs, archives } = await pack(pair.repo);
    const { sandbox } = prepared.get(pair) as ManifestPair;
    const identity = {
      runCreatedAt: run.manifest.created_at,
      key,
      contentHash: pair.hash,
      sandbox,
    };
    let started = new Date();
    let isAdopted = false;

    function save(files: EpisodeFiles) {
      if (isAdopted) allowance.adopt(countTokens(files.record.tokens));
      return episode.save(files);
    }

    /** Saves an attempt that gave no result, with the tokens that its worker had reported. */
    async function saveFailure(reason: string, progress?: JobProgress) {
      const record = await buildRecord(key, agent, pair, { started, sandbox, result: reason });
      return save({ record: { ...record, tokens: progress?.tokens ?? null }, files: new Map() });
    }

    return dispatcher.submit({
      kind: 'episode',
      task: { ...identity, inputs } satisfies EpisodeTask,
      archives,
      // The inputs are left out, since they depend on which other pairs and agents the command has.
      identity,
      allowance,
      hasBudget: allowance.isLimited,
      isWanted: episode.canStart,
      // The variants of one repeat must be played on one build, which one worker is sure to have.
      group: JSON.stringify([key.agent, key.pair, key.repeat]),
      preferredWorker: (build) =>
        readOtherVariants(run, key).find((other) => other.build !== build)?.worker?.name,
      onWork(work) {
        isAdopted = work?.isAdopted ?? false;
        if (work) started = new Date(work.startedAt);
        // The open requests of a worker that has gone would hold back every other episode.
        else allowance.chargeOpenRequests();
        episode.onActivity(work && { startedAt: work.startedAt, worker: work.worker, usage: work });
      },
      async onLost(reason, progress) {
        if (countTokens(progress?.tokens)) await saveFailure(reason, progress);
      },
      take(outcome, progress) {
        if (typeof outcome === 'string') return saveFailure(outcome, progress);
        return save({
          record: readResultJson(outcome, 'record.json', recordSchema),
          files: new Map(outcome.map(({ path, content }) => [path, content])),
        });
      },
    });
  }

  return { prepare, attempt, close: () => dispatcher.close() };
}

/** An agent's settings name the variable that holds its key. Each worker has its own value. */
function listSettingsFiles(dataset: Dataset, agents: ResolvedAgent[]): Entry[] {
  const declared = agents.flatMap((agent) => agent.declared ?? []);
  const specs = declared.map(({ name, spec, harness, files }) => {
    // A worker would fill in a CLI's unset effort as high.
    const effort = spec.effort ?? (harness.cli && 'default');
    return [name, { ...spec, effort, program: files && `agents/${name}` }] as const;
  });
  return [
    buildSettingsFile(dataset, { agents: Object.fromEntries(specs) }),
    ...declared.flatMap(({ name, files = [] }) => moveUnder(`agents/${name}`, files)),
  ];
}
