import { hostname } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import type { Allowance, Cost } from '../agents/gateway/usage-meter.js';
import type { Entry } from '../platform/file-tree.js';
import { hashJson } from '../platform/hash.js';
import { downloadArchive, toArchiveKey, type Archive } from './archives.js';
import { CoordinatorChannel, LeaseStore, unheard, type Lease } from './channel.js';
import { connectToQueue, type ConnectionOptions, type QueueConnection } from './connection.js';
import {
  attemptMark,
  describeBuild,
  toQueueName,
  type Heartbeat,
  type JobEnding,
  type JobGrant,
  type JobProgress,
  type WorkerRequest,
} from './protocol.js';
import { WorkerMonitor, type WorkerMonitorOptions } from './worker-monitor.js';

/** A command has this many jobs waiting or under way, which bounds what Redis holds. */
export const defaultQueuedJobs = 256;

/** A job that has outlived this many workers may be what kills them. */
const mostLosses = 6;

export interface JobSubmission<T> {
  kind: string;
  task: object;
  /** What makes it the same job as one that a stopped command left under way. By default `task`. */
  identity?: object;
  archives: Archive[];
  /** One more, which is of no use once the job is done. */
  oneOffArchive?: Archive;
  /** Jobs of one group go to one worker at a time, and a worker that ends one is offered the next. */
  group?: string;
  /** How often it is tried if its handler throws. By default once. */
  attempts?: number;
  /** Answers the worker's gateway. */
  allowance?: Allowance;
  hasBudget?: boolean;
  /** Once false, the job is withdrawn unless it has begun. */
  isWanted?: () => boolean;
  /** Names a worker that would suit the job better than one with this build. */
  preferredWorker?: (build?: string) => string | undefined;
  /** Told of each status of the worker that does it, and of nothing when that worker stops.
   * An adopted attempt began under an earlier command. */
  onWork?: (work?: JobProgress & { worker: string; began: number; isAdopted: boolean }) => void;
  /** Told of an attempt that began and gave no result, before the job goes to another worker. */
  onLost?: (why: string, report?: JobProgress) => Promise<void>;
  /** Stores the result, or why there is none. Only then does the queue forget it. */
  take: (outcome: Entry[] | string, report?: JobProgress) => T | Promise<T>;
}

interface Pending extends JobSubmission<unknown> {
  group: string;
  resolve: (value: unknown) => void;
  reject: (error: unknown) => void;
  errors: number;
  losses: number;
}

export type DispatchOptions = ConnectionOptions & WorkerMonitorOptions;

/**
 * The coordinator's side of the protocol in protocol.ts. It acts only on sealed statuses, and now
 * and then sends its tickets and archives again, so that nothing lost in Redis can leave it waiting.
 */
export class Dispatcher {
  private readonly pending = new Map<string, Pending>();
  /** Attempts whose claims were answered, so that a claim which is put back gets nothing. */
  private readonly answered = new Set<string>();
  private readonly end = new AbortController();
  private readonly fleet: WorkerMonitor;
  private readonly channel: CoordinatorChannel;

  private constructor(
    queue: Queue<string>,
    private readonly connection: QueueConnection,
    batch: string,
    private readonly claims: LeaseStore,
    options: DispatchOptions,
  ) {
    this.fleet = new WorkerMonitor(queue, connection, options);
    this.channel = new CoordinatorChannel(queue, connection, batch);
    this.end.signal.addEventListener('abort', () => {
      for (const { reject } of this.pending.values()) reject(this.end.signal.reason);
    });
    options.signal?.addEventListener('abort', () => this.end.abort(options.signal?.reason), {
      signal: this.end.signal,
    });
    this.watch().catch((error: unknown) => this.end.abort(error));
  }

  /** The run's `folder` and the `purpose` are the same for a command and the one that resumes it. */
  static async open(url: string, folder: string, purpose: string, options: DispatchOptions) {
    const [connection, { Queue }] = await Promise.all([
      connectToQueue(url, options),
      import('./libraries.js'),
    ]);
    const { redis, secret } = connection;
    const queue = new Queue<string>(toQueueName(secret), { connection: redis });
    // The connection reports its own state.
    queue.on('error', () => undefined);
    const batch = secret.digest(hashJson([hostname(), folder, purpose])).slice(0, 16);
    const claims = new LeaseStore(join(folder, `.queue-${batch}`), secret);
    const dispatcher = new Dispatcher(queue, connection, batch, claims, options);
    if (options.signal?.aborted) dispatcher.end.abort(options.signal.reason);
    return dispatcher;
  }

  /** Resolves to what `take` gave, or to nothing if the job was withdrawn. */
  submit<T>(submission: JobSubmission<T>): Promise<T | undefined> {
    this.end.signal.throwIfAborted();
    const id = hashJson([describeBuild(), submission.kind, submission.identity ?? submission.task]);
    return new Promise<unknown>((resolve, reject) => {
      const archives = submission.archives.concat(submission.oneOffArchive ?? []);
      const { group = id } = submission;
      this.pending.set(id, {
        ...submission,
        group,
        archives,
        resolve,
        reject,
        errors: 0,
        losses: 0,
      });
    }) as Promise<T | undefined>;
  }

  /** No further job begins. The results of those under way wait for the command that resumes. */
  close(): Promise<void> {
    this.end.abort();
    return this.channel.close();
  }

  private async watch(): Promise<void> {
    for (let [reviewed, resent] = [0, Date.now()]; ;) {
      try {
        await this.readStatuses();
        await this.sendReplies();
        if (Date.now() - reviewed > 1000) {
          reviewed = Date.now();
          await this.review();
        }
        this.claims.save();
        if (Date.now() - resent > 5000) {
          resent = Date.now();
          await this.channel.reset();
        }
        await this.offerJobs();
      } catch (error) {
        this.fleet.waitOut(error);
      }
      await sleep(30, undefined, { signal: this.end.signal });
    }
  }

  /** The jobs that a worker could claim now: all but those whose group has a worker. */
  private unclaimed(): [string, Pending][] {
    const busy = new Set([...this.claims.values()].map(({ job }) => this.pending.get(job)?.group));
    return [...this.pending].filter(([, { group }]) => !busy.has(group));
  }

  private async offerJobs(): Promise<void> {
    const waiting = new Set<string>();
    for (const [id, job] of this.unclaimed()) {
      if (job.isWanted?.() === false) {
        this.pending.delete(id);
        job.resolve(undefined);
      } else {
        await this.channel.sendParcels(job.archives);
        waiting.add(job.group);
      }
    }
    this.end.signal.throwIfAborted();
    await this.channel.postTickets(waiting);
  }

  /** Runs once a second. Silence counts only while Redis takes writes, since workers need it to. */
  private async review(): Promise<void> {
    await this.channel.announce();
    let isBusy = false;
    for (const claim of this.claims.values()) {
      const job = this.pending.get(claim.job);
      if (!job) continue;
      isBusy = true;
      if (claim.began) this.fleet.moved();
      claim.silentMs += 1000;
      if (claim.silentMs <= (claim.leaseSeconds + 1) * 1000) continue;
      this.fleet.lost(claim.worker);
      await this.lose(claim, job, `its worker, ${claim.worker}, was lost`);
    }
    if (!this.pending.size) this.fleet.moved();
    await this.fleet.review({ isBusy });
  }

  private async readStatuses(): Promise<void> {
    for (const [attempt, status] of await this.channel.readStatuses()) {
      this.end.signal.throwIfAborted();
      const claim = this.claims.get(attempt);
      if (claim) await this.hear(claim, status);
      else if (status.question?.type === 'claim') await this.grant(attempt, status.question);
      else await this.channel.revoke(attempt);
    }
  }

  private async grant(attempt: string, asked: WorkerRequest & { type: 'claim'; number: number }) {
    const { session, group, worker, leaseSeconds, number } = asked;
    const isFresh = session === this.channel.session && !this.answered.has(attempt);
    const [id, job] = this.unclaimed().find(([, each]) => each.group === group) ?? [];
    this.answered.add(attempt);
    if (!isFresh || !id || !job) return this.channel.revoke(attempt);

    const { kind, task, hasBudget = false } = job;
    const answer: JobGrant = { version: describeBuild(), kind, task, hasBudget };
    const claim = { ...unheard, attempt, job: id, session, hasBudget, worker, leaseSeconds };
    const reply = { number, answer };
    this.claims.set(attempt, { ...claim, asked: number, reply });
    this.channel.ticketUsed(group);
    this.fleet.heard(worker);
    await this.channel.sendParcels(job.archives);
    await this.channel.reply(attempt, reply);
  }

  private async hear(claim: Lease, status: Heartbeat): Promise<void> {
    const { serial, report = claim.report, spent, question } = status;
    // A claim from before a resume waits until its job is submitted again.
    const job = this.pending.get(claim.job);
    if (!job || serial <= claim.serial) return;
    const { worker, began } = claim;
    const isOwn = claim.session === this.channel.session;
    // The budget's tickets of an earlier command mean nothing to this one.
    for (const each of isOwn ? spent : []) await job.allowance?.report(...each);
    Object.assign(claim, { serial, report, silentMs: 0 });
    if (began) job.onWork?.({ ...report, worker, began, isAdopted: !isOwn });
    if (question?.type === 'end') return this.conclude(claim, job, question);
    // An adopted attempt asks nobody before its requests, so a new budget could not hold it.
    if (job.hasBudget && !claim.hasBudget) return this.retry(claim, job, 'it began with no budget');
    if (!question || !isOwn) return;

    // A question that is still there may have lost its answer in Redis.
    claim.isReplyDue = claim.reply?.number === question.number;
    if (question.number <= claim.asked) return;
    claim.asked = question.number;
    const answer = (value: unknown) => {
      Object.assign(claim, { reply: { number: question.number, answer: value }, isReplyDue: true });
    };
    if (question.type === 'spend') {
      this.askBudget(claim, job, question.cost).then(answer, (error: unknown) =>
        this.end.abort(error),
      );
    } else if (question.type === 'begin' && this.mayBegin(claim, job, question.build)) {
      claim.began = Date.now();
      this.claims.save();
      answer(true);
    } else {
      this.channel.delayTicket(job.group, 1000);
      await this.release(claim, job);
    }
  }

  /** The budget may keep a request waiting, and its worker may be gone by the time that it can go. */
  private async askBudget({ attempt }: Lease, { allowance }: Pending, cost: Cost) {
    const permission = await allowance?.ask(cost);
    if (permission && 'ticket' in permission && !this.claims.has(attempt))
      await allowance?.report(permission.ticket, { tokens: 0, uncounted: false });
    return permission;
  }

  private mayBegin({ worker }: Lease, job: Pending, build?: string): boolean {
    const preferred = job.preferredWorker?.(build) ?? worker;
    return (
      (preferred === worker || !this.fleet.isAvailable(preferred)) && job.isWanted?.() !== false
    );
  }

  private async sendReplies(): Promise<void> {
    for (const claim of this.claims.values()) {
      if (!claim.isReplyDue || !claim.reply) continue;
      claim.isReplyDue = false;
      await this.channel.reply(claim.attempt, claim.reply);
    }
  }

  private async conclude(
    claim: Lease,
    job: Pending,
    { ending, number }: { ending: JobEnding; number: number },
  ) {
    const { attempt, worker } = claim;
    switch (ending.type) {
      case 'result': {
        const files = await downloadArchive(this.connection, ending.parcel);
        // A worker that is still there sends it again. Otherwise the lease runs out.
        if (!files) return this.channel.reply(attempt, { number, answer: false });
        this.end.signal.throwIfAborted();
        this.fleet.served(worker);
        // That leaves this worker time to claim the group's next job.
        this.channel.delayTicket(job.group, 2000);
        const result = files.filter(({ path }) => path !== attemptMark);
        return this.finish(claim, job, result, ending.parcel);
      }
      case 'error':
        return ++job.errors < (job.attempts ?? 1)
          ? this.retry(claim, job, ending.message)
          : this.finish(claim, job, ending.message);
      case 'refusal':
        this.fleet.refused(worker, ending);
        return claim.began
          ? this.lose(claim, job, `its worker, ${worker}, gave it up: ${ending.reason}`)
          : this.release(claim, job);
      case 'parcel missing':
        await this.channel.reset();
        return this.retry(claim, job, 'Redis lost its files');
      case 'handed back':
        return this.retry(claim, job, `its worker, ${worker}, was stopped`);
    }
  }

  private lose(claim: Lease, job: Pending, why: string): Promise<void> {
    return ++job.losses < mostLosses
      ? this.retry(claim, job, why)
      : this.finish(claim, job, `${why} (after ${mostLosses - 1} other attempts were lost)`);
  }

  private async retry(claim: Lease, job: Pending, why: string): Promise<void> {
    if (claim.began) await job.onLost?.(why, claim.report);
    await this.release(claim, job);
  }

  private async finish(claim: Lease, job: Pending, outcome: Entry[] | string, parcel?: string) {
    const { connection } = this;
    const taken = await job.take(outcome, claim.report);
    this.pending.delete(claim.job);
    this.fleet.moved();
    const removals = [parcel, job.oneOffArchive?.hash].flatMap((hash) =>
      hash ? connection.redis.unlink(toArchiveKey(connection, hash)) : [],
    );
    job.resolve(taken);
    await Promise.all([this.release(claim, job), ...removals]);
  }

  private async release({ attempt }: Lease, job: Pending): Promise<void> {
    job.onWork?.();
    this.claims.delete(attempt);
    this.claims.save();
    await this.channel.revoke(attempt);
  }
}
