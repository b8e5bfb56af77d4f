import { randomUUID } from 'node:crypto';
import type { Queue } from 'bullmq';
import { briefly, type Connection } from './connection.js';
import { send, type Parcel } from './parcels.js';
import { keys, presenceSeconds, type Reply, type Status, type Ticket } from './protocol.js';

/**
 * What one coordinator writes to Redis and reads from it, all of it sealed. It keeps one ticket on
 * the BullMQ queue for each group that waits for a worker. A ticket only leads a worker to the
 * coordinator, so one that is lost, doubled or left behind does no harm.
 */
export class Channel {
  readonly session = randomUUID();
  /** The BullMQ job id of each group's ticket. */
  private readonly posted = new Map<string, string>();
  private readonly delays = new Map<string, number>();
  private readonly sent = new Set<Parcel>();
  // It has a timer of its own, since sending or saving a large parcel holds up all else.
  private readonly presence = setInterval(() => void this.announce().catch(() => undefined), 1000);

  constructor(
    private readonly queue: Queue<string>,
    private readonly connection: Connection,
    private readonly batch: string,
  ) {}

  /** Tells the workers that the command is running. */
  async announce(): Promise<void> {
    const { redis, secret } = this.connection;
    await Promise.all([
      redis.set(keys.coordinator(this.batch), this.session, 'EX', presenceSeconds),
      redis.set(keys.secretId('coordinator'), secret.id, 'EX', presenceSeconds),
    ]);
  }

  /** The latest status of each attempt, by its id. What does not open is removed. */
  async readStatuses(): Promise<Map<string, Status>> {
    const { redis, secret } = this.connection;
    const key = keys.statuses(this.batch);
    const statuses = new Map<string, Status>();
    for (const [attempt, sealed] of Object.entries(await redis.hgetall(key))) {
      const status = secret.openJson(['status', this.batch, attempt], sealed);
      if (status) statuses.set(attempt, status as Status);
      else await redis.hdel(key, attempt);
    }
    return statuses;
  }

  async reply(attempt: string, reply: Reply): Promise<void> {
    const { redis, secret } = this.connection;
    await redis.set(keys.reply(attempt), secret.sealJson(['reply', attempt], reply), 'EX', 60);
  }

  async revoke(attempt: string): Promise<void> {
    await Promise.all([
      this.connection.redis.hdel(keys.statuses(this.batch), attempt),
      this.reply(attempt, 'revoked'),
    ]);
  }

  async sendParcels(parcels: Parcel[]): Promise<void> {
    for (const parcel of parcels) {
      if (!this.sent.has(parcel)) await send(this.connection, parcel);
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
        data: connection.secret.sealJson(['ticket'], { batch, group } satisfies Ticket),
        opts: { jobId },
      })),
    );
    for (const { group, jobId } of tickets) posted.set(group, jobId);
  }

  /** Takes back the tickets and forgets which parcels were sent, so that all is sent anew. */
  async reset(): Promise<void> {
    this.sent.clear();
    await Promise.all([...this.posted.values()].map((id) => this.queue.remove(id)));
    this.posted.clear();
  }

  async close(): Promise<void> {
    const { redis } = this.connection;
    clearInterval(this.presence);
    await briefly(Promise.all([this.reset(), redis.del(keys.coordinator(this.batch))]));
    await briefly(this.queue.close());
    redis.disconnect();
  }
}
