import type { Queue } from 'bullmq';
import { queueSecretVariable } from '../models/keys.js';
import { memo } from '../platform/cache.js';
import { EnvironmentError, errorMessage } from '../platform/errors.js';
import { indent } from '../platform/text.js';
import { mayRecover, type ConnectionOptions, type QueueConnection } from './connection.js';
import { presenceSeconds, redisKeys, type JobEnding } from './protocol.js';

export interface WorkerMonitorOptions {
  /** How long every worker may refuse before the command gives up. By default a minute. */
  patienceSeconds?: number;
}

const otherSecret = `A worker has another ${queueSecretVariable}, so it cannot take these jobs`;

/** Keeps track of the workers, and tells a command's user why nothing is happening. */
export class WorkerMonitor {
  private readonly said = new Set<string>();
  /** The workers that have claimed a job and have not been lost since. */
  private readonly known = new Set<string>();
  private readonly gone = new Set<string>();
  private readonly refusals = new Map<string, Set<string>>();
  private readonly untrusted = new Set<string>();
  private connected: string[] = [];
  private lastMoved = Date.now();
  private refusedSince?: number;
  private sawOtherSecretAt = 0;

  constructor(
    private readonly queue: Pick<Queue, 'getWorkers'>,
    private readonly connection: QueueConnection,
    private readonly options: ConnectionOptions & WorkerMonitorOptions,
  ) {}

  moved(): void {
    this.lastMoved = Date.now();
  }

  heard(worker: string): void {
    this.known.add(worker);
    this.gone.delete(worker);
  }

  lost(worker: string): void {
    this.known.delete(worker);
    this.gone.add(worker);
  }

  refused(worker: string, { reason, untrusted }: JobEnding & { type: 'refusal' }): void {
    memo(this.refusals, worker, () => new Set()).add(reason);
    for (const id of untrusted) this.untrusted.add(id);
    this.say(`Worker ${worker} refuses: ${reason}`);
  }

  served(worker: string): void {
    this.refusals.delete(worker);
  }

  isAvailable(worker: string): boolean {
    return this.connected.includes(worker) && !this.refusals.has(worker);
  }

  waitOut(error: unknown): void {
    if (!mayRecover(error)) throw error;
    this.moved();
    this.say(`Waiting for ${this.connection.shown}, which says: ${errorMessage(error)}`);
  }

  /** With no worker it waits for one. With only those that cannot serve, it throws in the end. */
  async review({ isBusy }: { isBusy: boolean }): Promise<void> {
    const { patienceSeconds = 60 } = this.options;
    const { redis, secret, shown } = this.connection;
    const listed = await this.queue.getWorkers().then(
      (clients) => clients.map(({ rawname = '' }) => rawname.replace(/^.*?:w:/, '')),
      // A server may forbid the list of its clients.
      () => [...this.known],
    );
    // Redis goes on listing a worker that was cut off for several minutes.
    this.connected = listed.filter((name) => !this.gone.has(name));
    const reasons = this.connected.flatMap((name) =>
      [...(this.refusals.get(name) ?? [])].map((reason) => `${name} refuses: ${reason}`),
    );
    const workersSecret = await redis.get(redisKeys.secretId('worker'));
    if (workersSecret && workersSecret !== secret.id) {
      this.say(otherSecret);
      this.sawOtherSecretAt = Date.now();
    }
    if (Date.now() - this.sawOtherSecretAt < presenceSeconds * 1000) reasons.push(otherSecret);
    const idleSeconds = (Date.now() - this.lastMoved) / 1000;
    if (!this.connected.length && !reasons.length && idleSeconds > 2)
      this.say(`Waiting for a worker. Start one with \`paranoia worker --queue ${shown}\``);
    if (!reasons.length || this.connected.some((name) => this.isAvailable(name)))
      this.refusedSince = undefined;
    else this.refusedSince ??= Date.now();
    const since = Math.max(this.refusedSince ?? Infinity, this.lastMoved);
    if (isBusy || Date.now() - since < patienceSeconds * 1000) return;
    const wayOut = this.untrusted.size
      ? `To trust all of this, a worker's owner starts it with \`--trust ${[...this.untrusted].join(',')}\`.`
      : 'Mend or replace the workers.';
    throw new EnvironmentError(
      ['no worker takes these jobs', ...reasons.map((reason) => indent(reason))].join('\n'),
      `${wayOut} The same command then resumes.`,
    );
  }

  private say(message: string): void {
    if (!this.said.has(message)) this.options.onNotice?.(message);
    this.said.add(message);
  }
}
