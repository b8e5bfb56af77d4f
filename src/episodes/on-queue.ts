import { setTimeout as sleep } from 'node:timers/promises';
import type { ResolvedAgent } from '../agents/settings.js';
import type { Dataset } from '../dataset/dataset.js';
import { readManifest } from '../dataset/runs.js';
import { recordSchema, type EpisodeRecord } from '../dataset/schemas/record.js';
import type { RunManifest } from '../dataset/schemas/run.js';
import { requireConsent } from '../dataset/trust.js';
import type { SandboxKind } from '../dataset/vocabulary.js';
import { secondsToWait } from '../models/back-off.js';
import { EnvironmentError, InputError } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import { settled } from '../platform/pool.js';
import { Dispatcher, type DispatchOptions } from '../queue/dispatcher.js';
import { packer, settingsFile, travelReaches } from '../queue/luggage.js';
import { documentIn } from '../queue/parcels.js';
import type { Report } from '../queue/protocol.js';
import { under } from '../sandbox/delta.js';
import { groupBy } from '../stats/summary.js';
import type { Episode } from './episode.js';
import { totalOf } from './estimate.js';
import { readOtherVariant } from './one-build.js';
import { failuresOf } from './plan.js';
import { orFault, pinOf } from './preparation.js';
import type { UnderWay } from './progress.js';
import { recordOf } from './record.js';
import { noneLeft, type Request, type Wanted } from './request.js';
import { replaceEpisode } from './saving.js';
import type { EpisodeTask, LaidOut, LayoutTask } from './tasks.js';
import { attempts, type Booking, type Venue } from './venue.js';

/** Agents name their keys' variables, and each worker has its own values for them. */
function settingsOf(dataset: Dataset, players: ResolvedAgent[]): Entry[] {
  const declared = players.flatMap((player) => player.declared ?? []);
  const agents = declared.map(
    ({ name, spec, files }) => [name, { ...spec, program: files && `agents/${name}` }] as const,
  );
  return [
    settingsFile(dataset, { agents: Object.fromEntries(agents) }),
    ...declared.flatMap(({ name, files = [] }) => under(`agents/${name}`, files)),
  ];
}

const episodeIn = (files: Entry[]): Episode => ({
  record: documentIn(files, 'record.json', recordSchema),
  files: new Map(files.map(({ path, content }) => [path, content])),
});

/** Has a queue's workers lay out the pairs and play the episodes. This machine needs no sandbox. */
export async function onQueue(
  dataset: Dataset,
  request: Request,
  options: Wanted & DispatchOptions & { queue: string },
): Promise<Venue> {
  const endpoints = request.players.flatMap(({ declared }) => declared?.provider?.reaches ?? []);
  requireConsent([...travelReaches(request.pairs, options), ...endpoints]);
  const pack = packer(settingsOf(dataset, request.players), request.pairs, options);
  const dispatcher = await Dispatcher.open(options.queue, request.folder, 'run', options);
  const earlier = readManifest(request.folder)?.pairs;
  const kinds = new Map<string, SandboxKind>();

  async function layOut(pairs: Request['pairs']): Promise<void> {
    const [{ id: first, repo }] = pairs as [Request['pairs'][number]];
    const packed = await orFault(pack(repo));
    if (packed instanceof Error) {
      for (const { id } of pairs) request.failures.set(id, packed);
      return;
    }
    const wanted = options.sandbox ?? earlier?.find(({ id }) => id === first)?.sandbox;
    const task: LayoutTask = {
      luggage: packed.luggage,
      pairs: pairs.map(({ id, hash }) => ({ id, hash })),
      sandbox: wanted && [wanted].flat(),
    };
    let worker: string | undefined;
    const outcome = await dispatcher.submit({
      ...{ kind: 'layout', task, parcels: packed.parcels, attempts },
      onWork(work) {
        if (work && worker !== (worker = work.worker))
          options.onStep?.(`laying out ${repo.name} on ${worker}`);
      },
      take: (files) =>
        typeof files === 'string' ? files : (documentIn(files, 'pairs.json') as LaidOut),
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
    await settled([...groupBy(request.pairs, ({ repo }) => repo).values()].map(layOut));
    if (!kinds.size) throw noneLeft(request);
    return request.pairs.flatMap((pair) => {
      const kind = kinds.get(pair.id);
      return kind ? [pinOf(pair, kind)] : [];
    });
  }

  /** As without a queue, each attempt is saved, and only an infrastructure error is tried again. */
  async function play({ run, slot, pair, tally, allowance, mayStart }: Booking) {
    const { key } = slot;
    const { luggage, parcels } = await pack(pair.repo);
    const player = request.players.find(({ name }) => name === key.agent) as ResolvedAgent;
    const sandbox = kinds.get(pair.id) as SandboxKind;
    const task: EpisodeTask = {
      run: run.manifest.created_at,
      luggage,
      key,
      content_hash: pair.hash,
      sandbox,
    };
    const now: UnderWay = { key, began: Date.now(), attempt: 1 };
    let last = slot.earlier;
    let isAdopted = false;

    /** An attempt that gave no result, with the tokens that its worker had reported. */
    function failedEpisode(why: string, { tokens }: Report = {}): Episode {
      const started = new Date(now.began);
      const record = recordOf(key, player, pair, { started, sandbox, result: why });
      return { record: { ...record, tokens: tokens ?? null }, files: new Map() };
    }

    async function save(episode: Episode): Promise<EpisodeRecord> {
      const { record } = episode;
      record.failed_attempts = failuresOf(last);
      await replaceEpisode(run, key, episode);
      if (isAdopted) allowance.adopt(totalOf(record.tokens));
      allowance.recorded(record);
      tally.uncounted += record.tokens?.uncounted ?? 0;
      return (last = record);
    }

    const attempt = () =>
      dispatcher.submit({
        ...{ kind: 'episode', task, parcels, allowance, isWanted: mayStart },
        // The luggage also depends on which other pairs and agents the command has.
        identity: { ...task, luggage: undefined },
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
          if (totalOf(report?.tokens)) await save(failedEpisode(why, report));
        },
        take: (outcome, report) =>
          save(typeof outcome === 'string' ? failedEpisode(outcome, report) : episodeIn(outcome)),
      });

    for (let failed: EpisodeRecord | undefined; ; now.attempt++) {
      const record = (await attempt()) ?? failed;
      if (!record) return undefined;
      // One that was cut only because an earlier command had ended is played again, budget allowing.
      if (record.oracle || now.attempt === attempts || !mayStart()) {
        tally.finish({ ...now, began: Date.now() - record.time.total_seconds * 1000 }, record);
        return record;
      }
      failed = record;
      await sleep(secondsToWait(now.attempt) * 1000, undefined, { signal: options.signal });
    }
  }

  return { prepare, play, close: () => dispatcher.close() };
}
