import { randomUUID } from 'node:crypto';
import type { Queue } from 'bullmq';
import { uploadArchive, type Archive } from './archives.js';
import { waitBriefly, type QueueConnection } from './connection.js';
import {
  presenceSeconds,
  redisKeys,
  type CoordinatorReply,
  type Heartbeat,
  type JobOffer,
} from './protocol.js';

export type CoordinatorConnection = QueueConnection & { queue: Queue<string> };

/**
 * Seals what one coordinator writes to Redis, and opens what it reads. It keeps one offer on the
 * BullMQ queue for each group that waits for a worker. An offer only leads a worker to the
 * coordinator, so an offer that is lost, doubled or left behind does no harm.
 */
export class CoordinatorChannel {
  readonly session = randomUUID();
  /** The BullMQ job id of each group's offer. */
  private readonly offerIds = new Map<string, string>();
  /** The time until which each group gets no offer. */
  private readonly delays = new Map<string, number>();
  private readonly uploaded = new Set<Archive>();
  // The announcement has a timer of its own, since a large archive holds up the dispatcher's loop.
  private readonly timer = setInterval(() => void this.announce().catch(() => undefined), 1000);

  constructor(
    private readonly connection: CoordinatorConnection,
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

  /** Reads the latest heartbeat of each lease, by its id, and removes any that does not open. */
  async readHeartbeats(): Promise<Map<string, Heartbeat>> {
    const { redis, secret } = this.connection;
    const key = redisKeys.heartbeats(this.batch);
    const heartbeats = new Map<string, Heartbeat>();
    for (const [leaseId, sealed] of Object.entries(await redis.hgetall(key))) {
      const heartbeat = secret.openJson(['heartbeat', this.batch, leaseId], sealed);
      if (heartbeat) heartbeats.set(leaseId, heartbeat as Heartbeat);
      else await redis.hdel(key, leaseId);
    }
    return heartbeats;
  }

  async reply(leaseId: string, reply: CoordinatorReply): Promise<void> {
    const { redis, secret } = this.connection;
    await redis.set(redisKeys.reply(leaseId), secret.sealJson(['reply', leaseId], reply), 'EX', 60);
  }

  async revoke(leaseId: string): Promise<void> {
    await Promise.all([
      this.connection.redis.hdel(redisKeys.heartbeats(this.batch), leaseId),
      this.reply(leaseId, 'revoked'),
    ]);
  }

  async uploadArchives(archives: Archive[]): Promise<void> {
    for (const archive of archives) {
      if (!this.uploaded.has(archive)) await uploadArchive(this.connection, archive);
      this.uploaded.add(archive);
    }
  }

  delayOffer(group: string, milliseconds: number): void {
    this.delays.set(group, Date.now() + milliseconds);
  }

  /** A worker has come for the group, so the group needs a new offer if it waits again. */
  markOfferTaken(group: string): void {
    this.offerIds.delete(group);
  }

  async postOffers(waitingGroups: Set<string>): Promise<void> {
    const { offerIds, delays, connection, batch } = this;
    for (const [group, until] of delays) if (until < Date.now()) delays.delete(group);
    const offers = [...waitingGroups]
      .filter((group) => !offerIds.has(group) && !delays.has(group))
      .map((group) => ({ group, jobId: randomUUID() }));
    if (!offers.length) return;
    await connection.queue.addBulk(
      offers.map(({ group, jobId }) => ({
        name: 'offer',
        data: connection.secret.sealJson(['offer'], { batch, group } satisfies JobOffer),
        opts: { jobId },
      })),
    );
    for (const { group, jobId } of offers) offerIds.set(group, jobId);
  }

  /** Withdraws the offers and forgets the uploads, so that everything is sent again. */
  async reset(): Promise<void> {
    this.uploaded.clear();
    await Promise.all([...this.offerIds.values()].map((id) => this.connection.queue.remove(id)));
    this.offerIds.clear();
  }

  async close(): Promise<void> {
    const { redis, queue } = this.connection;
    clearInterval(this.timer);
    await waitBriefly(Promise.all([this.reset(), redis.del(redisKeys.coordinator(this.batch))]));
    await waitBriefly(queue.close());
    redis.disconnect();
  }
}
