import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Allowance } from '../agents/gateway/usage-meter.js';
import { queueSecretVariable } from '../models/keys.js';
import { errorMessage } from '../platform/errors.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { downloadArchive, packArchive, uploadArchive, type Archive } from './archives.js';
import {
  briefly,
  connectToQueue,
  mayRecover,
  type ConnectionOptions,
  type QueueConnection,
} from './connection.js';
import { LeaseHolder, unlessRecovering } from './lease-holder.js';
import {
  attemptMark,
  describeBuild,
  presenceSeconds,
  redisKeys,
  toQueueName,
  type JobEnding,
  type JobGrant,
  type JobOffer,
  type JobProgress,
} from './protocol.js';

/** This worker cannot do the job, and another may. It goes back, and has used no attempt. */
export class JobRefusedError extends Error {
  /** `untrusted` has the ids of the settings that the worker's owner has not trusted. */
  constructor(
    reason: string,
    readonly untrusted: string[] = [],
  ) {
    super(reason);
  }
}

/** The job goes back to the coordinator through no fault of this worker's. */
export class JobReturnedError extends Error {
  constructor(readonly type: 'handed back' | 'parcel missing') {
    super(type);
  }
}

/** A job as its handler sees it. Any error but a Refusal uses one of its attempts. */
export interface WorkerJob<Task> {
  task: Task;
  /** Aborted when the worker stops, or when the job has gone to another. */
  signal: AbortSignal;
  allowance: Allowance;
  hasBudget: boolean;
  unwrap: (hash: string) => Promise<Entry[]>;
  /** Throws unless the coordinator lets the work begin. From then on `report` is sent every second. */
  begin: (work?: { build?: string; report?: () => JobProgress }) => Promise<void>;
}

export type JobHandler = (kind: string, assignment: WorkerJob<never>) => Promise<Entry[]>;

export interface ConsumerOptions extends ConnectionOptions {
  name: string;
  jobs: number;
  /** A job goes to another worker once its own has been silent for this long. */
  leaseSeconds: number;
  /** The most jobs that all workers together start in a minute. */
  rate?: number;
}

const countStart = `
  redis.call('SET', KEYS[1], 0, 'EX', 60, 'NX')
  return redis.call('INCR', KEYS[1])`;

/** Waits until fewer than `rate` jobs have begun in the current minute, and counts one more. */
async function awaitRate({ redis, secret }: QueueConnection, rate: number, signal: AbortSignal) {
  const key = redisKeys.rate(secret);
  for (;;) {
    if (Number(await redis.eval(countStart, 1, key)) <= rate) return;
    await sleep(1000, undefined, { signal });
  }
}

/** Lets each side see that the other has a different secret. Gives a function that stops it. */
function compareSecrets(
  { redis, secret }: QueueConnection,
  { onNotice }: ConnectionOptions,
): () => void {
  let reported: string | undefined;
  async function compare(): Promise<void> {
    if (redis.status !== 'ready') return;
    await redis.set(redisKeys.secretId('worker'), secret.id, 'EX', presenceSeconds);
    const theirs = await redis.get(redisKeys.secretId('coordinator'));
    if (!theirs || theirs === secret.id || theirs === reported) return;
    reported = theirs;
    onNotice?.(`A command has another ${queueSecretVariable}, so this worker cannot take its jobs`);
  }
  const timer = setInterval(() => void compare().catch(() => undefined), 1000);
  return () => clearInterval(timer);
}

/** Takes jobs until `signal` aborts, and then hands back those under way. */
export async function consumeJobs(url: string, handle: JobHandler, options: ConsumerOptions) {
  const { name, jobs, leaseSeconds, rate, onNotice } = options;
  const { signal = new AbortController().signal } = options;
  const connection = await connectToQueue(url, options);
  const { redis, secret, shown } = connection;
  const { Worker } = await import('./libraries.js');
  const version = describeBuild();
  const reasons = new Set<string>();
  let refusals = 0;
  let rest: NodeJS.Timeout | undefined;

  function work(attempt: LeaseHolder, grant: JobGrant, stop: AbortSignal): Promise<Entry[]> {
    if (grant.version !== version)
      throw new JobRefusedError(
        `it runs Paranoia ${version}, and the job is from ${grant.version}`,
      );
    return handle(grant.kind, {
      task: grant.task as never,
      signal: stop,
      allowance: attempt.allowance(grant, stop),
      hasBudget: grant.hasBudget,
      async unwrap(hash) {
        const files = await downloadArchive(connection, hash);
        if (!files) throw new JobReturnedError('parcel missing');
        return files;
      },
      async begin({ build, report = () => ({}) } = {}) {
        if (rate !== undefined) await awaitRate(connection, rate, stop);
        if (!(await attempt.ask({ type: 'begin', build }, stop)))
          throw new JobReturnedError('handed back');
        attempt.report = report;
      },
    });
  }

  /** A result has been paid for, so it is sent until the coordinator has it or has gone. */
  async function deliver(attempt: LeaseHolder, parcel: Archive, stop: AbortSignal): Promise<void> {
    const ending: JobEnding = { type: 'result', parcel: parcel.hash };
    for (;;) {
      const isSent = await uploadArchive(connection, parcel).then(() => true, unlessRecovering);
      if (isSent && (await attempt.ask({ type: 'end', ending }, stop)) !== false) return;
      await sleep(1000, undefined, { signal: stop });
    }
  }

  async function refuse({ message: reason, untrusted }: JobRefusedError): Promise<JobEnding> {
    const isNew = !reasons.has(reason);
    reasons.add(reason);
    if (isNew) onNotice?.(`Refused a job: ${reason}`);
    // It rests, or it would take and hand back every job that waits. But all that needs its
    // owner's trust should be listed at once, and not one repository after each rest.
    if (!isNew || !untrusted.length) {
      await worker.pause(true);
      clearTimeout(rest);
      const seconds = Math.min(2 ** refusals++, 30);
      rest = setTimeout(() => void worker.resume().catch(() => undefined), seconds * 1000);
    }
    return { type: 'refusal', reason, untrusted };
  }

  async function explain(error: unknown, stop: AbortSignal): Promise<JobEnding> {
    if (stop.aborted || mayRecover(error)) return { type: 'handed back' };
    if (error instanceof JobReturnedError) return { type: error.type };
    if (error instanceof JobRefusedError) return refuse(error);
    return { type: 'error', message: errorMessage(error) };
  }

  /** Claims the group's next job and does it. Resolves to whether that gave a result. */
  async function serve({ batch, group }: JobOffer): Promise<boolean> {
    const session = await redis.get(redisKeys.coordinator(batch));
    if (!session || signal.aborted) return false;
    const attempt = new LeaseHolder(connection, batch, session);
    const stop = AbortSignal.any([signal, attempt.revoked]);
    try {
      const claim = { type: 'claim', session, group, worker: name, leaseSeconds } as const;
      const patience = AbortSignal.timeout(presenceSeconds * 1000);
      const grant = (await attempt.ask(claim, patience)) as JobGrant | undefined;
      if (!grant) throw new JobReturnedError('handed back');
      stop.throwIfAborted();
      const files = await work(attempt, grant, stop);
      await deliver(
        attempt,
        await packArchive([...files, fileEntry(attemptMark, attempt.id)]),
        stop,
      );
      refusals = 0;
      reasons.clear();
      return true;
    } catch (error) {
      if (!attempt.revoked.aborted)
        await attempt.ask({ type: 'end', ending: await explain(error, stop) }, signal);
      else if (attempt.report) onNotice?.('Dropped a job whose lease ran out');
      return false;
    } finally {
      attempt.close();
    }
  }

  async function take(sealed: unknown): Promise<void> {
    const ticket = secret.openJson(['ticket'], sealed) as JobOffer | undefined;
    if (!ticket) return onNotice?.(`Dropped a job that was not signed with ${queueSecretVariable}`);
    while (await serve(ticket));
  }

  const underWay = new Set<Promise<unknown>>();
  const worker = new Worker<unknown>(
    toQueueName(secret),
    ({ data }) => {
      const taking = take(data).finally(() => underWay.delete(taking));
      underWay.add(taking);
      return taking;
    },
    {
      connection: redis,
      name,
      concurrency: jobs,
      // The coordinator keeps the leases, and posts a new ticket for a job that needs one.
      maxStalledCount: 0,
      removeOnComplete: { count: 0 },
      removeOnFail: { count: 0 },
      runRetryDelay: 1000,
    },
  );
  let last = '';
  worker.on('error', (error) => {
    // The connection reports its own state, and a ticket that Redis has lost is of no more use.
    const isKnown = /lock|Missing key|ECONN|Socket timeout/i.test(error.message);
    if (redis.status !== 'ready' || isKnown) return;
    if (last !== (last = errorMessage(error))) onNotice?.(`The queue says: ${last}`);
  });
  const stopComparing = compareSecrets(connection, options);
  onNotice?.(`Worker ${name} takes ${jobs} at a time from ${shown}`);

  if (!signal.aborted) await once(signal, 'abort');
  stopComparing();
  clearTimeout(rest);
  await worker.pause(true);
  const handingBack = Promise.allSettled(underWay);
  await (redis.status === 'ready' ? handingBack : briefly(handingBack));
  await briefly(worker.close(true));
  redis.disconnect();
}
