// The coordinator's side of the protocol in protocol.ts.
import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Allowance, Cost } from '../agents/gateway/usage-meter.js';
import type { Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { downloadArchive, toArchiveKey, type Archive } from './archives.js';
import { CoordinatorChannel, type CoordinatorConnection } from './channel.js';
import { connectToQueue } from './connection.js';
import { initialExchange, LeaseStore, type Lease } from './lease-store.js';
import {
  describeBuild,
  leaseIdFile,
  toQueueName,
  type Heartbeat,
  type JobGrant,
  type JobProgress,
  type NumberedRequest,
} from './protocol.js';
import { WorkerMonitor, type DispatchOptions } from './worker-monitor.js';

/** A command has this many jobs waiting or under way, which bounds what Redis holds. */
export const defaultQueuedJobs = 256;

/** A job that has lost this many workers may be what kills them, so it is given up. */
const maxLostWorkers = 6;

interface JobSubmission<T> {
  kind: string;
  task: object;
  /** Matches the job with one that a stopped command left under way. The default is `task`. */
  identity?: object;
  archives: Archive[];
  /** A further archive, which is deleted from Redis once the job is done. */
  oneOffArchive?: Archive;
  /** Jobs of one group go to one worker at a time, and a worker that ends one is offered the next. */
  group?: string;
  /** How often the job is tried if its handler throws. The default is once. */
  attempts?: number;
  /** Answers the worker's gateway before each model request. */
  allowance?: Allowance;
  hasBudget?: boolean;
  /** Once this returns false, the job is withdrawn unless it has begun. */
  isWanted?: () => boolean;
  /** Names a worker that would suit the job better than a worker with this build of the pair. */
  preferredWorker?: (build?: string) => string | undefined;
  /**
   * Called with each heartbeat of the job's worker, and with nothing when that worker stops. Work is
   * adopted if it began under an earlier command.
   */
  onWork?: (work?: JobProgress & { worker: string; startedAt: number; isAdopted: boolean }) => void;
  /** Called when work began and gave no result, before the job goes to another worker. */
  onLost?: (reason: string, progress?: JobProgress) => Promise<void>;
  /** Stores the result's files, or the reason why there are none. Only then does Redis drop them. */
  take: (outcome: Entry[] | string, progress?: JobProgress) => T | Promise<T>;
}

interface PendingJob extends JobSubmission<unknown> {
  id: string;
  group: string;
  resolve: (value: unknown) => void;
  reject: (error: unknown) => void;
  errorCount: number;
  lostWorkerCount: number;
}

/**
 * Hands jobs to workers and collects their results. It acts only on sealed heartbeats. Every few
 * seconds it sends its offers and archives again, so that nothing lost in Redis leaves it waiting.
 */
export class Dispatcher {
  private readonly jobs = new Map<string, PendingJob>();
  /** The lease ids that have had an answer to `acquire`, so that a replayed request gets nothing. */
  private readonly usedLeaseIds = new Set<string>();
  private readonly closing = new AbortController();
  private readonly monitor: WorkerMonitor;
  private readonly channel: CoordinatorChannel;

  private constructor(
    private readonly connection: CoordinatorConnection,
    batch: string,
    private readonly leases: LeaseStore,
    options: DispatchOptions,
  ) {
    this.monitor = new WorkerMonitor(connection, options);
    this.channel = new CoordinatorChannel(connection, batch);
    const { signal } = this.closing;
    signal.addEventListener('abort', () => {
      for (const { reject } of this.jobs.values()) reject(signal.reason);
    });
    const abort = () => this.closing.abort(options.signal?.reason);
    options.signal?.addEventListener('abort', abort, { signal });
    if (options.signal?.aborted) abort();
    this.poll().catch((error: unknown) => this.closing.abort(error));
  }

  /** A command that resumes another must give the same run `folder` and the same `purpose`. */
  static async open(url: string, folder: string, purpose: string, options: DispatchOptions) {
    const connection = await connectToQueue(url, options);
    const { redis, secret } = connection;
    const { Queue } = await import('./libraries.js');
    const queue = new Queue<string>(toQueueName(secret), { connection: redis });
    // The connection reports its own state.
    queue.on('error', () => undefined);
    const batch = secret.digest(hashJson([hostname(), folder, purpose])).slice(0, 16);
    const leases = new LeaseStore(join(folder, `.queue-${batch}`), secret);
    return new Dispatcher({ ...connection, queue }, batch, leases, options);
  }

  /** Resolves to what `take` returned, or to undefined if the job was withdrawn. */
  submit<T>(submission: JobSubmission<T>): Promise<T | undefined> {
    this.closing.signal.throwIfAborted();
    const id = hashJson([describeBuild(), submission.kind, submission.identity ?? submission.task]);
    return new Promise<unknown>((resolve, reject) => {
      this.jobs.set(id, {
        ...submission,
        id,
        group: submission.group ?? id,
        archives: submission.archives.concat(submission.oneOffArchive ?? []),
        resolve,
        reject,
        errorCount: 0,
        lostWorkerCount: 0,
      });
    }) as Promise<T | undefined>;
  }

  /** No further job begins. The results of jobs under way wait for the command that resumes. */
  close(): Promise<void> {
    this.closing.abort();
    return this.channel.close();
  }

  private async poll(): Promise<void> {
    let checkedAt = 0;
    let resetAt = Date.now();
    for (;;) {
      try {
        await this.readHeartbeats();
        await this.sendReplies();
        if (Date.now() - checkedAt > 1000) {
          checkedAt = Date.now();
          await this.checkWorkers();
        }
        this.leases.save();
        if (Date.now() - resetAt > 5000) {
          resetAt = Date.now();
          await this.channel.reset();
        }
        await this.offerJobs();
      } catch (error) {
        this.monitor.tolerateTemporaryError(error);
      }
      await sleep(30, undefined, { signal: this.closing.signal });
    }
  }

  /** Lists the jobs that a worker could acquire now, which are those whose group has no worker. */
  private listWaitingJobs(): PendingJob[] {
    const leases = [...this.leases.values()];
    const busyGroups = new Set(leases.map(({ jobId }) => this.jobs.get(jobId)?.group));
    return [...this.jobs.values()].filter(({ group }) => !busyGroups.has(group));
  }

  private async offerJobs(): Promise<void> {
    const groups = new Set<string>();
    for (const job of this.listWaitingJobs()) {
      if (job.isWanted?.() === false) {
        this.jobs.delete(job.id);
        job.resolve(undefined);
      } else {
        await this.channel.uploadArchives(job.archives);
        groups.add(job.group);
      }
    }
    this.closing.signal.throwIfAborted();
    await this.channel.postOffers(groups);
  }

  /** Runs once a second, and ends the leases of silent workers. */
  private async checkWorkers(): Promise<void> {
    // This throws while Redis takes no writes. Workers cannot be heard then, so no silence counts.
    await this.channel.announce();
    let isBusy = false;
    for (const lease of this.leases.values()) {
      const job = this.jobs.get(lease.jobId);
      if (!job) continue;
      isBusy = true;
      if (lease.startedAt) this.monitor.noteProgress();
      lease.silentMs += 1000;
      if (lease.silentMs <= (lease.seconds + 1) * 1000) continue;
      this.monitor.noteLost(lease.worker);
      await this.handleLostWorker(lease, job, 'was lost');
    }
    if (!this.jobs.size) this.monitor.noteProgress();
    await this.monitor.check({ isBusy });
  }

  private async readHeartbeats(): Promise<void> {
    for (const [leaseId, heartbeat] of await this.channel.readHeartbeats()) {
      this.closing.signal.throwIfAborted();
      const lease = this.leases.get(leaseId);
      if (lease) await this.handleHeartbeat(lease, heartbeat);
      else if (heartbeat.request?.type === 'acquire')
        await this.grantLease(leaseId, heartbeat.request);
      else await this.channel.revoke(leaseId);
    }
  }

  private async grantLease(id: string, request: NumberedRequest & { type: 'acquire' }) {
    const { session, group, worker, leaseSeconds: seconds, number } = request;
    const isFresh = session === this.channel.session && !this.usedLeaseIds.has(id);
    const waiting = this.listWaitingJobs().find((job) => job.group === group);
    this.usedLeaseIds.add(id);
    if (!isFresh || !waiting) return this.channel.revoke(id);

    const { kind, task, archives, hasBudget = false } = waiting;
    const answer: JobGrant = { version: describeBuild(), kind, task, hasBudget };
    const reply = { number, answer };
    const lease = { id, jobId: waiting.id, session, hasBudget, worker, seconds };
    this.leases.set(id, { ...lease, ...initialExchange, lastRequest: number, reply });
    this.channel.markOfferTaken(group);
    this.monitor.noteAlive(worker);
    await this.channel.uploadArchives(archives);
    await this.channel.reply(id, reply);
  }

  private async handleHeartbeat(lease: Lease, heartbeat: Heartbeat): Promise<void> {
    const { serial, progress = lease.progress, spent, request } = heartbeat;
    // A lease from before a resume waits until its job is submitted again.
    const job = this.jobs.get(lease.jobId);
    if (!job || serial <= lease.lastSerial) return;
    const { worker, startedAt } = lease;
    const isAdopted = lease.session !== this.channel.session;
    // The ticket numbers of an earlier command's budget mean nothing to this one.
    if (!isAdopted) {
      for (const { ticket, spending } of spent) await job.allowance?.report(ticket, spending);
    }
    Object.assign(lease, { lastSerial: serial, progress, silentMs: 0 });
    if (startedAt) job.onWork?.({ ...progress, worker, startedAt, isAdopted });

    if (request?.type === 'end') return this.handleEnding(lease, job, request);
    // Adopted work that began without a budget asks nobody, so a new budget could not hold it.
    if (job.hasBudget && !lease.hasBudget) return this.retry(lease, job, 'it began with no budget');
    if (request && !isAdopted) await this.handleRequest(lease, job, request);
  }

  private async handleRequest(lease: Lease, job: PendingJob, request: NumberedRequest) {
    // If an answered request is still there, Redis may have lost the answer.
    lease.isReplyDue = lease.reply?.number === request.number;
    if (request.number <= lease.lastRequest) return;
    lease.lastRequest = request.number;
    function respond(answer: unknown): void {
      lease.reply = { number: request.number, answer };
      lease.isReplyDue = true;
    }

    if (request.type === 'spend') {
      // The budget may keep the request waiting, and the other leases must be served meanwhile.
      this.askBudget(lease, job, request.cost).then(respond, (error: unknown) =>
        this.closing.abort(error),
      );
    } else if (request.type === 'begin' && this.canBegin(lease, job, request.build)) {
      lease.startedAt = Date.now();
      this.leases.save();
      respond(true);
    } else {
      this.channel.delayOffer(job.group, 1000);
      await this.endLease(lease, job);
    }
  }

  private async askBudget(lease: Lease, { allowance }: PendingJob, cost: Cost) {
    const permission = await allowance?.ask(cost);
    // If the worker has gone while it waited, the budget must not hold tokens back for it.
    if (permission && 'ticket' in permission && !this.leases.has(lease.id)) {
      await allowance?.report(permission.ticket, { tokens: 0, uncounted: false });
    }
    return permission;
  }

  private canBegin({ worker }: Lease, job: PendingJob, build?: string): boolean {
    const preferred = job.preferredWorker?.(build) ?? worker;
    const hasBetterWorker = preferred !== worker && this.monitor.isAvailable(preferred);
    return !hasBetterWorker && job.isWanted?.() !== false;
  }

  private async sendReplies(): Promise<void> {
    for (const lease of this.leases.values()) {
      if (!lease.isReplyDue || !lease.reply) continue;
      lease.isReplyDue = false;
      await this.channel.reply(lease.id, lease.reply);
    }
  }

  private async handleEnding(
    lease: Lease,
    job: PendingJob,
    request: NumberedRequest & { type: 'end' },
  ) {
    const { ending, number } = request;
    const { worker } = lease;
    switch (ending.type) {
      case 'result': {
        const files = await downloadArchive(this.connection, ending.archive);
        // A worker that is still there sends the archive again. Otherwise its lease runs out.
        if (!files) return this.channel.reply(lease.id, { number, answer: false });
        this.closing.signal.throwIfAborted();
        this.monitor.noteResult(worker);
        // The delay leaves this worker time to acquire the group's next job.
        this.channel.delayOffer(job.group, 2000);
        const result = files.filter(({ path }) => path !== leaseIdFile);
        return this.finish(lease, job, result, ending.archive);
      }
      case 'error':
        job.errorCount++;
        if (job.errorCount < (job.attempts ?? 1)) return this.retry(lease, job, ending.message);
        return this.finish(lease, job, ending.message);
      case 'refusal':
        this.monitor.noteRefusal(worker, ending);
        if (!lease.startedAt) return this.endLease(lease, job);
        return this.handleLostWorker(lease, job, `gave it up: ${ending.reason}`);
      case 'archive missing':
        await this.channel.reset();
        return this.retry(lease, job, 'Redis lost its files');
      case 'handed back':
        return this.retry(lease, job, `its worker, ${worker}, was stopped`);
    }
  }

  private handleLostWorker(lease: Lease, job: PendingJob, event: string): Promise<void> {
    const reason = `its worker, ${lease.worker}, ${event}`;
    job.lostWorkerCount++;
    if (job.lostWorkerCount < maxLostWorkers) return this.retry(lease, job, reason);
    const others = `after ${maxLostWorkers - 1} other attempts were lost`;
    return this.finish(lease, job, `${reason} (${others})`);
  }

  /** Ends the lease and keeps the job, which is then offered again. */
  private async retry(lease: Lease, job: PendingJob, reason: string): Promise<void> {
    if (lease.startedAt) await job.onLost?.(reason, lease.progress);
    await this.endLease(lease, job);
  }

  private async finish(lease: Lease, job: PendingJob, outcome: Entry[] | string, archive?: string) {
    const { connection } = this;
    const value = await job.take(outcome, lease.progress);
    this.jobs.delete(lease.jobId);
    this.monitor.noteProgress();
    const removals = [archive, job.oneOffArchive?.hash]
      .filter((hash) => hash !== undefined)
      .map((hash) => connection.redis.unlink(toArchiveKey(connection, hash)));
    job.resolve(value);
    await Promise.all([this.endLease(lease, job), ...removals]);
  }

  private async endLease({ id }: Lease, job: PendingJob): Promise<void> {
    job.onWork?.();
    this.leases.delete(id);
    this.leases.save();
    await this.channel.revoke(id);
  }
}
