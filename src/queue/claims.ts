import { existsSync, readFileSync, rmSync } from 'node:fs';
import { writeAtomic } from '../platform/atomic.js';
import { keptSeconds, type Reply, type Report } from './protocol.js';
import type { QueueSecret } from './secret.js';

/** A worker's hold on one job, as the coordinator knows it. */
export interface Claim {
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
  report?: Report;
  /** The number of the last question that was taken up, and the last answer. */
  asked: number;
  reply?: Exclude<Reply, 'revoked'>;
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
export class Claims extends Map<string, Claim> {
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
    for (const claim of kept as Claim[])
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
