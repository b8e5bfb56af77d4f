// The worker's side of the protocol in protocol.ts. What a job does is up to its handler.
import { once } from 'node:events';
import { queueSecretVariable } from '../models/keys.js';
import { errorMessage } from '../platform/errors.js';
import type { Entry } from '../platform/file-tree.js';
import type { ProgressOptions } from '../platform/progress.js';
import {
  connectToQueue,
  isTemporaryRedisError,
  waitBriefly,
  type QueueConnection,
} from './connection.js';
import { JobRefusedError, JobReturnedError, LeaseHolder, type WorkerJob } from './lease-holder.js';
import {
  describeBuild,
  presenceSeconds,
  redisKeys,
  toQueueName,
  type JobEnding,
  type JobGrant,
  type JobOffer,
} from './protocol.js';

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
      const own = describeBuild();
      if (grant.version !== own) {
        throw new JobRefusedError(`it runs Paranoia ${own}, and the job is from ${grant.version}`);
      }
      const files = await handle(grant.kind, lease.createJob(grant, stop, options.rate));
      await lease.sendResult(files, stop);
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

function toEnding(error: unknown, stop: AbortSignal): JobEnding {
  if (stop.aborted || isTemporaryRedisError(error)) return { type: 'handed back' };
  if (error instanceof JobReturnedError) return { type: error.type };
  if (error instanceof JobRefusedError) {
    return { type: 'refusal', reason: error.message, untrusted: error.untrusted };
  }
  return { type: 'error', message: errorMessage(error) };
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
