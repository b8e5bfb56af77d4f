import { queueSecretVariable } from '../models/keys.js';
import { memo } from '../platform/cache.js';
import { EnvironmentError, errorMessage } from '../platform/errors.js';
import type { ProgressOptions } from '../platform/progress.js';
import { indent } from '../platform/text.js';
import type { CoordinatorConnection } from './channel.js';
import { isTemporaryRedisError } from './connection.js';
import { presenceSeconds, redisKeys, type JobEnding } from './protocol.js';

export interface DispatchOptions extends ProgressOptions {
  /** How long every worker may refuse before the command gives up. The default is a minute. */
  patienceSeconds?: number;
}

const otherSecretMessage = `A worker has another ${queueSecretVariable}, so it cannot take these jobs`;

/** Keeps track of a coordinator's workers, and tells the user why nothing is happening. */
export class WorkerMonitor {
  /** The workers that have acquired a job and have not been lost since. */
  private readonly alive = new Set<string>();
  private readonly lost = new Set<string>();
  private connected: string[] = [];
  /** The reasons that each worker has given for refusing jobs since its last result. */
  private readonly refusals = new Map<string, Set<string>>();
  /** The ids of the settings that some worker's owner has not trusted. */
  private readonly untrustedIds = new Set<string>();
  private readonly sentNotices = new Set<string>();
  private lastProgressAt = Date.now();
  private allRefusingSince?: number;
  private otherSecretSeenAt = 0;

  constructor(
    private readonly connection: CoordinatorConnection,
    private readonly options: DispatchOptions,
  ) {}

  noteProgress(): void {
    this.lastProgressAt = Date.now();
  }

  noteAlive(worker: string): void {
    this.alive.add(worker);
    this.lost.delete(worker);
  }

  noteLost(worker: string): void {
    this.alive.delete(worker);
    this.lost.add(worker);
  }

  noteRefusal(worker: string, { reason, untrusted }: JobEnding & { type: 'refusal' }): void {
    memo(this.refusals, worker, () => new Set()).add(reason);
    for (const id of untrusted) this.untrustedIds.add(id);
    this.notifyOnce(`Worker ${worker} refuses: ${reason}`);
  }

  noteResult(worker: string): void {
    this.refusals.delete(worker);
  }

  isAvailable(worker: string): boolean {
    return this.connected.includes(worker) && !this.refusals.has(worker);
  }

  /** Tells the user of an error that Redis may recover from, and throws any other. */
  tolerateTemporaryError(error: unknown): void {
    if (!isTemporaryRedisError(error)) throw error;
    this.noteProgress();
    this.notifyOnce(`Waiting for ${this.connection.shown}, which says: ${errorMessage(error)}`);
  }

  /** With no worker, the command waits for ever. If all workers keep refusing, this throws. */
  async check({ isBusy }: { isBusy: boolean }): Promise<void> {
    this.connected = await this.listConnectedWorkers();
    const reasons = this.connected.flatMap((name) =>
      [...(this.refusals.get(name) ?? [])].map((reason) => `${name} refuses: ${reason}`),
    );
    if (await this.hasWorkerWithOtherSecret()) reasons.push(otherSecretMessage);
    if (!this.connected.length && !reasons.length && Date.now() - this.lastProgressAt > 2000) {
      const command = `paranoia worker --queue ${this.connection.shown}`;
      this.notifyOnce(`Waiting for a worker. Start one with \`${command}\``);
    }

    if (!reasons.length || this.connected.some((name) => this.isAvailable(name))) {
      this.allRefusingSince = undefined;
      return;
    }
    this.allRefusingSince ??= Date.now();
    const { patienceSeconds = 60 } = this.options;
    const stalledMs = Date.now() - Math.max(this.allRefusingSince, this.lastProgressAt);
    if (isBusy || stalledMs < patienceSeconds * 1000) return;
    const fix = this.untrustedIds.size
      ? `To trust all of this, a worker's owner starts it with \`--trust ${[...this.untrustedIds].join(',')}\`.`
      : 'Mend or replace the workers.';
    throw new EnvironmentError(
      ['no worker takes these jobs', ...reasons.map((reason) => indent(reason))].join('\n'),
      `${fix} The same command then resumes.`,
    );
  }

  private async listConnectedWorkers(): Promise<string[]> {
    const listed = await this.connection.queue.getWorkers().then(
      (clients) => clients.map(({ rawname = '' }) => rawname.replace(/^.*?:w:/, '')),
      // A server may forbid listing its clients.
      () => [...this.alive],
    );
    // Redis goes on listing a worker that was cut off for several minutes.
    return listed.filter((name) => !this.lost.has(name));
  }

  /** All workers write the same key, so a mismatch is remembered for a few seconds. */
  private async hasWorkerWithOtherSecret(): Promise<boolean> {
    const { redis, secret } = this.connection;
    const workerSecretId = await redis.get(redisKeys.secretId('worker'));
    if (workerSecretId && workerSecretId !== secret.id) {
      this.notifyOnce(otherSecretMessage);
      this.otherSecretSeenAt = Date.now();
    }
    return Date.now() - this.otherSecretSeenAt < presenceSeconds * 1000;
  }

  private notifyOnce(message: string): void {
    if (!this.sentNotices.has(message)) this.options.onNotice?.(message);
    this.sentNotices.add(message);
  }
}
