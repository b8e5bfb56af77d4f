import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Allowance, Permission } from '../agents/gateway/usage-meter.js';
import { fileEntry, type Entry } from '../platform/file-tree.js';
import { downloadArchive, packArchive, uploadArchive } from './archives.js';
import { ignoreTemporaryError, type QueueConnection } from './connection.js';
import {
  keptSeconds,
  leaseIdFile,
  redisKeys,
  type CoordinatorReply,
  type Heartbeat,
  type JobEnding,
  type JobGrant,
  type JobProgress,
  type NumberedAnswer,
  type WorkerRequest,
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

/** This Lua script counts one more start in a counter that expires after a minute. */
const countStartScript = `
  redis.call('SET', KEYS[1], 0, 'EX', 60, 'NX')
  return redis.call('INCR', KEYS[1])`;

/** After Redis has lost its data, a coordinator needs a moment to announce itself again. */
const maxAbsenceMs = 3000;

/** A worker's side of one lease. It sends a heartbeat every second, and requests when it has any. */
export class LeaseHolder {
  readonly id = randomUUID();
  /** Once the work has begun, this supplies the progress for each heartbeat. */
  getProgress?: () => JobProgress;
  private readonly revocation = new AbortController();
  /** Aborts once the coordinator says that this lease holds no job. */
  readonly revoked: AbortSignal = this.revocation.signal;
  private readonly timer = setInterval(() => this.beat(), 1000);
  private openRequest?: Heartbeat['request'];
  private spent: Heartbeat['spent'] = [];
  private heartbeatCount = 0;
  private requestCount = 0;
  private lastAnswer: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly connection: QueueConnection,
    private readonly batch: string,
    private readonly session: string,
  ) {}

  /**
   * Resolves to the coordinator's answer. It resolves to undefined if the coordinator has gone, the
   * lease is revoked or `signal` aborts. Requests are sent one at a time.
   */
  ask(request: WorkerRequest, signal: AbortSignal): Promise<unknown> {
    const send = () => this.sendRequest(request, signal);
    this.lastAnswer = this.lastAnswer.then(send, send);
    return this.lastAnswer;
  }

  /** `rate` is the most jobs that all workers together may begin in a minute. */
  createJob(grant: JobGrant, signal: AbortSignal, rate?: number): WorkerJob<never> {
    const { redis, secret } = this.connection;
    const countStart = async () =>
      Number(await redis.eval(countStartScript, 1, redisKeys.rate(secret)));
    return {
      task: grant.task as never,
      signal,
      allowance: this.createAllowance(grant, signal),
      hasBudget: grant.hasBudget,
      download: async (hash) => {
        const files = await downloadArchive(this.connection, hash);
        if (!files) throw new JobReturnedError('archive missing');
        return files;
      },
      begin: async ({ build, getProgress = () => ({}) } = {}) => {
        while (rate !== undefined && (await countStart()) > rate)
          await sleep(1000, undefined, { signal });
        const isAllowed = await this.ask({ type: 'begin', build }, signal);
        if (!isAllowed) throw new JobReturnedError('handed back');
        this.getProgress = getProgress;
      },
    };
  }

  /** A result has been paid for, so it is sent again until the coordinator has it or has gone. */
  async sendResult(files: Entry[], signal: AbortSignal): Promise<void> {
    const archive = await packArchive([...files, fileEntry(leaseIdFile, this.id)]);
    const ending: JobEnding = { type: 'result', archive: archive.hash };
    for (;;) {
      const upload = uploadArchive(this.connection, archive);
      const isSent = await upload.then(() => true, ignoreTemporaryError);
      if (isSent && (await this.ask({ type: 'end', ending }, signal)) !== false) return;
      await sleep(1000, undefined, { signal });
    }
  }

  /** Draws on the coordinator's budget. Without a budget, model requests go on after it has gone. */
  private createAllowance({ hasBudget }: JobGrant, signal: AbortSignal): Allowance {
    let isCoordinatorGone = false;
    return {
      ask: async (cost) => {
        // The request's heartbeat carries these costs, so they need not be sent after it.
        const sent = [...this.spent];
        const permission = isCoordinatorGone
          ? undefined
          : await this.ask({ type: 'spend', cost }, signal);
        signal.throwIfAborted();
        this.spent = this.spent.filter((each) => !sent.includes(each));
        if (permission) return permission as Permission;
        isCoordinatorGone = true;
        return hasBudget
          ? { refusal: 'the command that kept the budget had ended' }
          : { ticket: 0 };
      },
      report: (ticket, spending) => {
        this.spent.push({ ticket, spending });
        this.beat();
      },
    };
  }

  close(): void {
    clearInterval(this.timer);
  }

  private beat(): void {
    if (this.connection.redis.status !== 'ready') return;
    // The next beat tries again, and a lasting fault shows when a request is sent.
    Promise.all([this.sendHeartbeat(), this.readAnswer()]).catch(() => undefined);
  }

  private async sendRequest(request: WorkerRequest, signal: AbortSignal): Promise<unknown> {
    const number = ++this.requestCount;
    this.openRequest = { ...request, number };
    // The last heartbeat may be all that a later coordinator finds, so it must reach Redis.
    const trySending = () => this.sendHeartbeat().then(() => true, ignoreTemporaryError);
    while (!(await trySending()) && !signal.aborted) await sleep(1000);

    const sessionKey = redisKeys.coordinator(this.batch);
    let absentMs = 0;
    for (let pauseMs = 10; absentMs < maxAbsenceMs; pauseMs = Math.min(pauseMs + 5, 250)) {
      await sleep(pauseMs);
      const reading = Promise.all([this.readAnswer(), this.connection.redis.get(sessionKey)]);
      // While Redis cannot answer, the coordinator is assumed to be there.
      const [reply, session = this.session] = (await reading.catch(ignoreTemporaryError)) ?? [];
      if (reply?.number === number) {
        this.openRequest = undefined;
        return reply.answer;
      }
      if (this.revoked.aborted || signal.aborted) break;
      absentMs = session === this.session ? 0 : absentMs + pauseMs;
    }
    return undefined;
  }

  private async sendHeartbeat(): Promise<void> {
    const { redis, secret } = this.connection;
    const heartbeat: Heartbeat = {
      serial: ++this.heartbeatCount,
      request: this.openRequest,
      spent: this.spent,
      progress: this.getProgress?.(),
    };
    const key = redisKeys.heartbeats(this.batch);
    const sealed = secret.sealJson(['heartbeat', this.batch, this.id], heartbeat);
    await Promise.all([redis.hset(key, this.id, sealed), redis.expire(key, keptSeconds)]);
  }

  /** Reads the coordinator's latest answer, and aborts `revoked` if the lease was revoked. */
  private async readAnswer(): Promise<NumberedAnswer | undefined> {
    const { redis, secret } = this.connection;
    const sealed = await redis.get(redisKeys.reply(this.id));
    const reply = secret.openJson(['reply', this.id], sealed) as CoordinatorReply | undefined;
    if (reply !== 'revoked') return reply;
    this.revocation.abort();
    return undefined;
  }
}
