// The worker's side of the protocol in protocol.ts. What a job does is up to its handler.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Allowance } from '../agents/gateway/usage-meter.js';
import { queueSecretVariable } from '../models/keys.js';
import { errorMessage } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import type { ProgressOptions } from '../platform/progress.js';
import { downloadArchive, packArchive, uploadArchive } from './archives.js';
import {
  connectToQueue,
  ignoreTemporaryError,
  isTemporaryRedisError,
  waitBriefly,
  type QueueConnection,
} from './connection.js';
import { LeaseHolder } from './lease-holder.js';
import {
  describeBuild,
  leaseIdFile,
  presenceSeconds,
  redisKeys,
  toQueueName,
  type JobEnding,
  type JobGrant,
  type JobOffer,
  type JobProgress,
} from './protocol.js';

/** This worker cannot do the job, but another may. The job goes back without using an attempt. */
export class JobRefusedError extends Error {
  constructor(
    reason: string,
    /** The ids of the settings that the worker's owner has not trusted. */
    readonly untrusted: string[] = [],
  ) {
    super(reason);
  }
}

/** The job goes back to the coordinator through no fault of this worker's. */
export class JobReturnedError extends Error {
  constructor(readonly type: 'handed back' | 'archive missing') {
    super(type);
  }
}

/** A job as its handler sees it. Any error but the two above uses one of the job's attempts. */
export interface WorkerJob<Task> {
  task: Task;
  /** Aborts when the worker stops, or when the job has gone to another worker. */
  signal: AbortSignal;
  allowance: Allowance;
  hasBudget: boolean;
  /** Returns the files of the archive with this hash. */
  download: (hash: string) => Promise<Entry[]>;
  /** Throws unless the coordinator lets the work begin. Progress is then sent every second. */
  begin: (work?: { build?: string; getProgress?: () => JobProgress }) => Promise<void>;
}

/** Does a job, and returns the files of its result. The type of the task follows from `kind`. */
export type JobHandler = (kind: string, job: WorkerJob<never>) => Promise<Entry[]>;

interface ConsumerOptions extends ProgressOptions {
  name: string;
  jobs: number;
  /** A job goes to another worker once this one has been silent for so long. */
  leaseSeconds: number;
  /** The most jobs that all workers together start in a minute. */
  rate?: number;
}

/** Takes jobs until `signal` aborts, and then hands back those that are under way. */
export async function consumeJobs(url: string, handle: JobHandler, options: ConsumerOptions) {
  const { name, jobs, leaseSeconds, onNotice, signal = new AbortController().signal } = options;
  const connection = await connectToQueue(url, options);
  const { redis, secret, shown } = connection;
  const { Worker } = await import('./libraries.js');
  const offersInHand = new Set<Promise<void>>();
  /** The reasons for refusing jobs since the last result, and how often the worker has paused. */
  const refusals = { reasons: new Set<string>(), pauses: 0 };
  let resumeTimer: NodeJS.Timeout | undefined;

  async function takeOffer(sealed: unknown): Promise<void> {
    const offer = secret.openJson(['offer'], sealed) as JobOffer | undefined;
    if (!offer) return onNotice?.(`Dropped a job that was not signed with ${queueSecretVariable}`);
    let hasResult = true;
    while (hasResult) hasResult = await doNextJob(offer);
  }

  /** Acquires the group's next job and does it. Returns whether that gave a result. */
  async function doNextJob({ batch, group }: JobOffer): Promise<boolean> {
    const session = await redis.get(redisKeys.coordinator(batch));
    if (!session || signal.aborted) return false;
    const lease = new LeaseHolder(connection, batch, session);
    const stop = AbortSignal.any([signal, lease.revoked]);
    try {
      const request = { type: 'acquire', session, group, worker: name, leaseSeconds } as const;
      const timeout = AbortSignal.timeout(presenceSeconds * 1000);
      const grant = (await lease.ask(request, timeout)) as JobGrant | undefined;
      if (!grant) throw new JobReturnedError('handed back');
      stop.throwIfAborted();
      if (grant.version !== describeBuild()) {
        throw new JobRefusedError(
          `it runs Paranoia ${describeBuild()}, and the job is from ${grant.version}`,
        );
      }
      const files = await handle(grant.kind, createJob(connection, lease, grant, stop, options));
      await sendResult(connection, lease, files, stop);
      refusals.reasons.clear();
      refusals.pauses = 0;
      return true;
    } catch (error) {
      if (lease.revoked.aborted) {
        if (lease.getProgress) onNotice?.('Dropped a job whose lease ran out');
        return false;
      }
      const ending = toEnding(error, stop);
      if (ending.type === 'refusal') await pauseAfterRefusal(ending);
      await lease.ask({ type: 'end', ending }, signal);
      return false;
    } finally {
      lease.close();
    }
  }

  /** Without a pause, the worker would take and hand back every job that waits. */
  async function pauseAfterRefusal({ reason, untrusted }: JobEnding & { type: 'refusal' }) {
    const isNew = !refusals.reasons.has(reason);
    refusals.reasons.add(reason);
    if (isNew) onNotice?.(`Refused a job: ${reason}`);
    // All that needs the owner's trust should be listed at once, and not one repository per pause.
    if (isNew && untrusted.length) return;
    await worker.pause(true);
    clearTimeout(resumeTimer);
    const seconds = Math.min(2 ** refusals.pauses++, 30);
    resumeTimer = setTimeout(() => void worker.resume().catch(() => undefined), seconds * 1000);
  }

  const worker = new Worker<unknown>(
    toQueueName(secret),
    ({ data }) => {
      const taking = takeOffer(data).finally(() => offersInHand.delete(taking));
      offersInHand.add(taking);
      return taking;
    },
    {
      connection: redis,
      name,
      concurrency: jobs,
      // The coordinator keeps the leases, and posts a new offer for a job that needs one.
      maxStalledCount: 0,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
      runRetryDelay: 1000,
    },
  );
  let lastError = '';
  worker.on('error', ({ message }) => {
    // The connection reports its own state, and an offer that Redis has lost is of no more use.
    const isExpected = /lock|Missing key|ECONN|Socket timeout/i.test(message);
    if (redis.status !== 'ready' || isExpected || message === lastError) return;
    lastError = message;
    onNotice?.(`The queue says: ${message}`);
  });
  const secretTimer = watchForOtherSecret(connection, options);
  onNotice?.(`Worker ${name} takes ${jobs} at a time from ${shown}`);

  if (!signal.aborted) await once(signal, 'abort');
  clearInterval(secretTimer);
  clearTimeout(resumeTimer);
  await worker.pause(true);
  const handingBack = Promise.allSettled(offersInHand);
  await (redis.status === 'ready' ? handingBack : waitBriefly(handingBack));
  await waitBriefly(worker.close(true));
  redis.disconnect();
}

function createJob(
  connection: QueueConnection,
  lease: LeaseHolder,
  grant: JobGrant,
  signal: AbortSignal,
  { rate }: ConsumerOptions,
): WorkerJob<never> {
  return {
    task: grant.task as never,
    signal,
    allowance: lease.createAllowance(grant, signal),
    hasBudget: grant.hasBudget,
    async download(hash) {
      const files = await downloadArchive(connection, hash);
      if (!files) throw new JobReturnedError('archive missing');
      return files;
    },
    async begin({ build, getProgress = () => ({}) } = {}) {
      if (rate !== undefined) await waitForRateLimit(connection, rate, signal);
      const isAllowed = await lease.ask({ type: 'begin', build }, signal);
      if (!isAllowed) throw new JobReturnedError('handed back');
      lease.getProgress = getProgress;
    },
  };
}

/** A result has been paid for, so it is sent again until the coordinator has it or has gone. */
async function sendResult(
  connection: QueueConnection,
  lease: LeaseHolder,
  files: Entry[],
  signal: AbortSignal,
) {
  const archive = await packArchive([...files, fileEntry(leaseIdFile, lease.id)]);
  const ending: JobEnding = { type: 'result', archive: archive.hash };
  for (;;) {
    const isSent = await uploadArchive(connection, archive).then(() => true, ignoreTemporaryError);
    if (isSent && (await lease.ask({ type: 'end', ending }, signal)) !== false) return;
    await sleep(1000, undefined, { signal });
  }
}

function toEnding(error: unknown, stop: AbortSignal): JobEnding {
  if (stop.aborted || isTemporaryRedisError(error)) return { type: 'handed back' };
  if (error instanceof JobReturnedError) return { type: error.type };
  if (error instanceof JobRefusedError) {
    return { type: 'refusal', reason: error.message, untrusted: error.untrusted };
  }
  return { type: 'error', message: errorMessage(error) };
}

/** This Lua script counts one more start in a counter that expires after a minute. */
const countStartScript = `
  redis.call('SET', KEYS[1], 0, 'EX', 60, 'NX')
  return redis.call('INCR', KEYS[1])`;

async function waitForRateLimit(
  { redis, secret }: QueueConnection,
  rate: number,
  signal: AbortSignal,
) {
  while (Number(await redis.eval(countStartScript, 1, redisKeys.rate(secret))) > rate) {
    await sleep(1000, undefined, { signal });
  }
}

/** Publishes the id of this worker's secret, and tells the user if a command has another secret. */
function watchForOtherSecret({ redis, secret }: QueueConnection, { onNotice }: ProgressOptions) {
  let reportedId: string | undefined;
  async function compare(): Promise<void> {
    if (redis.status !== 'ready') return;
    await redis.set(redisKeys.secretId('worker'), secret.id, 'EX', presenceSeconds);
    const coordinatorId = await redis.get(redisKeys.secretId('coordinator'));
    if (!coordinatorId || coordinatorId === secret.id || coordinatorId === reportedId) return;
    reportedId = coordinatorId;
    onNotice?.(`A command has another ${queueSecretVariable}, so this worker cannot take its jobs`);
  }
  return setInterval(() => void compare().catch(() => undefined), 1000);
}
