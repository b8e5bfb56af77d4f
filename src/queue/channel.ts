import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import type { Queue } from 'bullmq';
import { writeAtomic } from '../platform/atomic.js';
import { uploadArchive, type Archive } from './archives.js';
import { briefly, type QueueConnection } from './connection.js';
import {
  keptSeconds,
  presenceSeconds,
  redisKeys,
  type CoordinatorReply,
  type Heartbeat,
  type JobOffer,
  type JobProgress,
} from './protocol.js';
import type { QueueSecret } from './secret.js';

/**
 * What one coordinator writes to Redis and reads from it, all of it sealed. It keeps one ticket on
 * the BullMQ queue for each group that waits for a worker. A ticket only leads a worker to the
 * coordinator, so one that is lost, doubled or left behind does no harm.
 */
export class CoordinatorChannel {
  readonly session = randomUUID();
  /** The BullMQ job id of each group's ticket. */
  private readonly posted = new Map<string, string>();
  private readonly delays = new Map<string, number>();
  private readonly sent = new Set<Archive>();
  // It has a timer of its own, since sending or saving a large parcel holds up all else.
  private readonly presence = setInterval(() => void this.announce().catch(() => undefined), 1000);

  constructor(
    private readonly queue: Queue<string>,
    private readonly connection: QueueConnection,
    private readonly batch: string,
  ) {}

  /** Tells the workers that the command is running. */
  async announce(): Promise<void> {
    const { redis, secret } = this.connection;
    await Promise.all([
      redis.set(redisKeys.coordinator(this.batch), this.session, 'EX', presenceSeconds),
      redis.set(redisKeys.secretId('coordinator'), secret.id, 'EX', presenceSeconds),
    ]);
  }

  /** The latest status of each attempt, by its id. What does not open is removed. */
  async readStatuses(): Promise<Map<string, Heartbeat>> {
    const { redis, secret } = this.connection;
    const key = redisKeys.statuses(this.batch);
    const statuses = new Map<string, Heartbeat>();
    for (const [attempt, sealed] of Object.entries(await redis.hgetall(key))) {
      const status = secret.openJson(['status', this.batch, attempt], sealed);
      if (status) statuses.set(attempt, status as Heartbeat);
      else await redis.hdel(key, attempt);
    }
    return statuses;
  }

  async reply(attempt: string, reply: CoordinatorReply): Promise<void> {
    const { redis, secret } = this.connection;
    await redis.set(redisKeys.reply(attempt), secret.sealJson(['reply', attempt], reply), 'EX', 60);
  }

  async revoke(attempt: string): Promise<void> {
    await Promise.all([
      this.connection.redis.hdel(redisKeys.statuses(this.batch), attempt),
      this.reply(attempt, 'revoked'),
    ]);
  }

  async sendParcels(archives: Archive[]): Promise<void> {
    for (const parcel of archives) {
      if (!this.sent.has(parcel)) await uploadArchive(this.connection, parcel);
      this.sent.add(parcel);
    }
  }

  /** Posts no ticket for the group during the next `ms`. */
  delayTicket(group: string, ms: number): void {
    this.delays.set(group, Date.now() + ms);
  }

  /** A worker has come for the group, so the group needs a new ticket if it waits again. */
  ticketUsed(group: string): void {
    this.posted.delete(group);
  }

  async postTickets(waiting: Set<string>): Promise<void> {
    const { posted, delays, connection, batch } = this;
    for (const [group, until] of delays) if (until < Date.now()) delays.delete(group);
    const tickets = [...waiting]
      .filter((group) => !posted.has(group) && !delays.has(group))
      .map((group) => ({ group, jobId: randomUUID() }));
    if (!tickets.length) return;
    await this.queue.addBulk(
      tickets.map(({ group, jobId }) => ({
        name: 'ticket',
        data: connection.secret.sealJson(['ticket'], { batch, group } satisfies JobOffer),
        opts: { jobId },
      })),
    );
    for (const { group, jobId } of tickets) posted.set(group, jobId);
  }

  /** Takes back the tickets and forgets which archives were sent, so that all is sent anew. */
  async reset(): Promise<void> {
    this.sent.clear();
    await Promise.all([...this.posted.values()].map((id) => this.queue.remove(id)));
    this.posted.clear();
  }

  async close(): Promise<void> {
    const { redis } = this.connection;
    clearInterval(this.presence);
    await briefly(Promise.all([this.reset(), redis.del(redisKeys.coordinator(this.batch))]));
    await briefly(this.queue.close());
    redis.disconnect();
  }
}

/** A worker's hold on one job, as the coordinator knows it. */
export interface Lease {
  attempt: string;
  job: string;
  /** That of the command which granted it. */
  session: string;
  hasBudget: boolean;
  worker: string;
  leaseSeconds: number;
  /** That of the last status which was read. */
  serial: number;
  /** For how long the coordinator has listened and heard nothing new. */
  silentMs: number;
  /** When the work began. Until then the worker prepares. */
  began?: number;
  report?: JobProgress;
  /** The number of the last question that was taken up, and the last answer. */
  asked: number;
  reply?: Exclude<CoordinatorReply, 'revoked'>;
  /** Whether `reply` is yet to be written to Redis. */
  isReplyDue: boolean;
}

/** The fields that are of no use to a later command. */
export const unheard = { serial: 0, silentMs: 0, asked: 0, reply: undefined, isReplyDue: false };

/**
 * A command's claims by their attempt ids. Those whose work has begun are also kept in a file, so
 * that the command which resumes accepts their results and counts their tokens. The file is sealed,
 * since a run's folder may be shared.
 */
export class LeaseStore extends Map<string, Lease> {
  private saved = '[]';

  constructor(
    private readonly file: string,
    private readonly secret: QueueSecret,
  ) {
    super();
    const kept = existsSync(file) && secret.openJson(['claims'], readFileSync(file, 'utf8'));
    if (!kept) return;
    this.saved = JSON.stringify(kept);
    // Redis no longer has the result of an older one.
    const oldest = Date.now() - keptSeconds * 1000;
    for (const claim of kept as Lease[])
      if ((claim.began ?? 0) > oldest) this.set(claim.attempt, claim);
  }

  /** Writes the file if a claim has begun, ended or reported something new. */
  save(): void {
    const begun = [...this.values()]
      .filter(({ began }) => began)
      .map((claim) => ({ ...claim, ...unheard }));
    const text = JSON.stringify(begun);
    if (text === this.saved) return;
    if (begun.length) writeAtomic(this.file, this.secret.sealJson(['claims'], begun));
    else rmSync(this.file, { force: true });
    this.saved = text;
  }
}
