import { existsSync, readFileSync, rmSync } from 'node:fs';
import { writeAtomic } from '../platform/atomic.js';
import { keptSeconds, type JobProgress, type NumberedAnswer } from './protocol.js';
import type { QueueSecret } from './secret.js';

/** A worker's hold on one job, as the coordinator knows it. */
export interface Lease {
  id: string;
  jobId: string;
  /** The session of the command that granted the lease. */
  session: string;
  hasBudget: boolean;
  worker: string;
  /** The lease runs out once the worker has been silent for this long. */
  seconds: number;
  /** When the work began. Until then the worker is preparing. */
  startedAt?: number;
  progress?: JobProgress;

  /** The serial number of the last heartbeat that was read. */
  lastSerial: number;
  /** For how long no new heartbeat has come. */
  silentMs: number;
  /** The number of the last request that was handled. */
  lastRequest: number;
  reply?: NumberedAnswer;
  /** Whether `reply` is yet to be written to Redis. */
  isReplyDue: boolean;
}

/** The state of the exchange with a worker before any heartbeat. A later command starts from it. */
export const initialExchange = {
  lastSerial: 0,
  silentMs: 0,
  lastRequest: 0,
  reply: undefined,
  isReplyDue: false,
};

/**
 * A command's leases by their ids. Those whose work has begun are also kept in a file, so that a
 * resuming command accepts their results and counts their tokens. The file is sealed, since a run's
 * folder may be shared.
 */
export class LeaseStore extends Map<string, Lease> {
  private savedJson = '[]';

  constructor(
    private readonly file: string,
    private readonly secret: QueueSecret,
  ) {
    super();
    const saved = existsSync(file) && secret.openJson(['leases'], readFileSync(file, 'utf8'));
    if (!saved) return;
    this.savedJson = JSON.stringify(saved);
    // Redis no longer has the result of a lease that is older than this.
    const oldest = Date.now() - keptSeconds * 1000;
    for (const lease of saved as Lease[]) {
      if ((lease.startedAt ?? 0) > oldest) this.set(lease.id, lease);
    }
  }

  /** Writes the file if a lease has begun, ended or reported progress. */
  save(): void {
    const begun = [...this.values()]
      .filter(({ startedAt }) => startedAt)
      .map((lease) => ({ ...lease, ...initialExchange }));
    const json = JSON.stringify(begun);
    if (json === this.savedJson) return;
    if (begun.length) writeAtomic(this.file, this.secret.sealJson(['leases'], begun));
    else rmSync(this.file, { force: true });
    this.savedJson = json;
  }
}
