import { setTimeout as sleep } from 'node:timers/promises';
import type { ResolvedAgent } from '../agents/settings.js';
import { requireConsent } from '../dataset/consent.js';
import type { Dataset } from '../dataset/dataset.js';
import { readManifest, type EpisodeKey } from '../dataset/runs.js';
import { recordSchema, type EpisodeRecord } from '../dataset/schemas/record.js';
import type { RunManifest } from '../dataset/schemas/run.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { secondsToWait } from '../models/http.js';
import { groupBy } from '../platform/collections.js';
import { EnvironmentError, InputError, type Problem } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { awaitAll } from '../platform/pool.js';
import { readResultJson } from '../queue/archives.js';
import { Dispatcher, type DispatchOptions } from '../queue/dispatcher.js';
import {
  buildSettingsFile,
  createInputPacker,
  listQueueReaches,
  type JobInputs,
} from '../queue/job-inputs.js';
import type { JobProgress } from '../queue/protocol.js';
import { moveUnder } from '../sandbox/files.js';
import { buildRecord, type EpisodeFiles } from './episode.js';
import { maxAttempts, orFault, pinOf, type EpisodeRequest, type Executor } from './executor.js';
import { countTokens, failuresOf } from './plan.js';
import type { RunningEpisode } from './progress.js';
import { noneLeft, type PlanOptions, type RunRequest } from './request.js';
import { readOtherVariant } from './run.js';
import { replaceEpisode } from './stored/folder.js';

/** Agents name their keys' variables, and each worker has its own values for them. */
function settingsOf(dataset: Dataset, players: ResolvedAgent[]): Entry[] {
  const declared = players.flatMap((player) => player.declared ?? []);
  const agents = declared.map(
    ({ name, spec, files }) => [name, { ...spec, program: files && `agents/${name}` }] as const,
  );
  return [
    buildSettingsFile(dataset, { agents: Object.fromEntries(agents) }),
    ...declared.flatMap(({ name, files = [] }) => moveUnder(`agents/${name}`, files)),
  ];
}

const episodeIn = (files: Entry[]): EpisodeFiles => ({
  record: readResultJson(files, 'record.json', recordSchema),
  files: new Map(files.map(({ path, content }) => [path, content])),
});

/** Has a queue's workers lay out the pairs and play the episodes. This machine needs no sandbox. */
export async function openQueueExecutor(
  dataset: Dataset,
  request: RunRequest,
  options: PlanOptions & DispatchOptions & { queue: string },
): Promise<Executor> {
  const endpoints = request.players.flatMap(({ declared }) => declared?.provider?.reaches ?? []);
  requireConsent([...listQueueReaches(request.pairs, options), ...endpoints]);
  const pack = createInputPacker(settingsOf(dataset, request.players), request.pairs, options);
  const dispatcher = await Dispatcher.open(options.queue, request.folder, 'run', options);
  const earlier = readManifest(request.folder)?.pairs;
  const kinds = new Map<string, SandboxKind>();

  async function layOut(pairs: RunRequest['pairs']): Promise<void> {
    const [{ id: first, repo }] = pairs as [RunRequest['pairs'][number]];
    const packed = await orFault(pack(repo));
    if (packed instanceof Error) {
      for (const { id } of pairs) request.failures.set(id, packed);
      return;
    }
    const wanted = options.sandbox ?? earlier?.find(({ id }) => id === first)?.sandbox;
    const task: LayoutTask = {
      inputs: packed.inputs,
      pairs: pairs.map(({ id, hash }) => ({ id, hash })),
      sandbox: wanted && [wanted].flat(),
    };
    let worker: string | undefined;
    const outcome = await dispatcher.submit({
      ...{ kind: 'layout', task, archives: packed.archives, attempts: maxAttempts },
      onWork(work) {
        if (work && worker !== (worker = work.worker))
          options.onStep?.(`laying out ${repo.name} on ${worker}`);
      },
      take: (files) =>
        typeof files === 'string' ? files : (readResultJson(files, 'pairs.json') as LaidOut),
    });
    for (const { id } of pairs) {
      const laidOut = typeof outcome === 'object' ? outcome[id] : { lack: outcome };
      if (laidOut && 'sandbox' in laidOut) kinds.set(id, laidOut.sandbox);
      else if (laidOut && 'problems' in laidOut)
        request.failures.set(id, new InputError(...laidOut.problems));
      else request.failures.set(id, new EnvironmentError(laidOut?.lack ?? ''));
    }
  }

  async function prepare(): Promise<RunManifest['pairs']> {
    await awaitAll([...groupBy(request.pairs, ({ repo }) => repo).values()].map(layOut));
    if (!kinds.size) throw noneLeft(request);
    return request.pairs.flatMap((pair) => {
      const kind = kinds.get(pair.id);
      return kind ? [pinOf(pair, kind)] : [];
    });
  }

  /** As without a queue, each attempt is saved, and only an infrastructure error is tried again. */
  async function play({ run, slot, pair, tally, allowance, mayStart }: EpisodeRequest) {
    const { key } = slot;
    const { inputs, archives } = await pack(pair.repo);
    const player = request.players.find(({ name }) => name === key.agent) as ResolvedAgent;
    const sandbox = kinds.get(pair.id) as SandboxKind;
    const task: EpisodeTask = {
      run: run.manifest.created_at,
      inputs,
      key,
      content_hash: pair.hash,
      sandbox,
    };
    const now: RunningEpisode = { key, began: Date.now(), attempt: 1 };
    let last = slot.earlier;
    let isAdopted = false;

    /** An attempt that gave no result, with the tokens that its worker had reported. */
    function failedEpisode(why: string, { tokens }: JobProgress = {}): EpisodeFiles {
      const started = new Date(now.began);
      const record = buildRecord(key, player, pair, { started, sandbox, result: why });
      return { record: { ...record, tokens: tokens ?? null }, files: new Map() };
    }

    async function save(episode: EpisodeFiles): Promise<EpisodeRecord> {
      const { record } = episode;
      record.failed_attempts = failuresOf(last);
      await replaceEpisode(run, key, episode);
      if (isAdopted) allowance.adopt(countTokens(record.tokens));
      allowance.recorded(record);
      tally.uncounted += record.tokens?.uncounted ?? 0;
      return (last = record);
    }

    const attempt = () =>
      dispatcher.submit({
        ...{ kind: 'episode', task, archives, allowance, isWanted: mayStart },
        // The inputs also depends on which other pairs and agents the command has.
        identity: { ...task, inputs: undefined },
        hasBudget: tally.budget.limit < Infinity,
        group: JSON.stringify([key.agent, key.pair, key.repeat]),
        preferredWorker(build) {
          const other = readOtherVariant(run, key);
          return other?.build === build ? undefined : other?.worker?.name;
        },
        onWork(work) {
          isAdopted = work?.isAdopted ?? false;
          if (!work) tally.underWay.delete(now);
          else tally.underWay.add(Object.assign(now, work, { ledger: work.tokens && work }));
          // Otherwise the requests of a worker that has gone would hold back all the others.
          if (!work) allowance.writeOff();
        },
        async onLost(why, report) {
          if (countTokens(report?.tokens)) await save(failedEpisode(why, report));
        },
        take: (outcome, report) =>
          save(typeof outcome === 'string' ? failedEpisode(outcome, report) : episodeIn(outcome)),
      });

    for (let failed: EpisodeRecord | undefined; ; now.attempt++) {
      const record = (await attempt()) ?? failed;
      if (!record) return undefined;
      // One that was cut only because an earlier command had ended is played again, budget allowing.
      if (record.oracle || now.attempt === maxAttempts || !mayStart()) {
        tally.finish({ ...now, began: Date.now() - record.time.total_seconds * 1000 }, record);
        return record;
      }
      failed = record;
      await sleep(secondsToWait(now.attempt) * 1000, undefined, { signal: options.signal });
    }
  }

  return { prepare, play, close: () => dispatcher.close() };
}

/** What a run asks of a worker first, once for each repository. */
export interface LayoutTask {
  inputs: JobInputs;
  pairs: { id: string; hash: string }[];
  /** Unset leaves the choice to the worker. */
  sandbox?: SandboxKind[];
}

/** Its answer for each pair: where it runs, its own faults, or what the worker lacks for it. */
export type LaidOut = Record<
  string,
  { sandbox: SandboxKind } | { problems: Problem[] } | { lack: string }
>;

export interface EpisodeTask {
  /** When the run began, so that one which was deleted leaves no result to its namesake. */
  run: string;
  inputs: JobInputs;
  key: EpisodeKey;
  content_hash: string;
  sandbox: SandboxKind;
}
