import { randomUUID } from 'node:crypto';
import type { Queue } from 'bullmq';
import type { Ticket } from './protocol.js';
import type { QueueSecret } from './secret.js';

/**
 * Keeps one ticket on the BullMQ queue for each group that waits for a worker. A ticket only leads
 * a worker to the coordinator, so one that is lost, doubled or left behind does no harm.
 */
export class Tickets {
  /** The BullMQ job id of each group's ticket. */
  private readonly posted = new Map<string, string>();
  private readonly delays = new Map<string, number>();

  constructor(
    private readonly queue: Queue<string>,
    private readonly secret: QueueSecret,
    private readonly batch: string,
  ) {}

  /** Posts no ticket for the group during the next `ms`. */
  delay(group: string, ms: number): void {
    this.delays.set(group, Date.now() + ms);
  }

  /** A worker has come for the group, so the group needs a new ticket if it waits again. */
  used(group: string): void {
    this.posted.delete(group);
  }

  async post(waiting: Set<string>): Promise<void> {
    const { posted, delays, secret, batch } = this;
    for (const [group, until] of delays) if (until < Date.now()) delays.delete(group);
    const tickets = [...waiting]
      .filter((group) => !posted.has(group) && !delays.has(group))
      .map((group) => ({ group, jobId: randomUUID() }));
    if (!tickets.length) return;
    await this.queue.addBulk(
      tickets.map(({ group, jobId }) => ({
        name: 'ticket',
        data: secret.sealJson(['ticket'], { batch, group } satisfies Ticket),
        opts: { jobId },
      })),
    );
    for (const { group, jobId } of tickets) posted.set(group, jobId);
  }

  async withdrawAll(): Promise<void> {
    await Promise.all([...this.posted.values()].map((id) => this.queue.remove(id)));
    this.posted.clear();
  }
}
