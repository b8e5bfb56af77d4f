// How a coordinator (`run` or `judge`) and a worker talk through Redis, which neither trusts.
//
// 1. The coordinator puts a Ticket on the BullMQ queue. It holds no work, only a group's name.
// 2. The worker that takes the ticket makes up a random attempt id, and asks to `claim` a job of the
//    group. The claim names the coordinator's random session id, and is answered only once.
// 3. The coordinator answers with a Grant, sealed for that attempt id. An old answer opens for no new
//    attempt, so replaying what Redis once held starts no work.
// 4. The worker sends a Status every second, sealed for the same id, and the last one names its
//    result. The coordinator knows which job it gave to that attempt, so a result fits no other.
// 5. The worker claims the group's next job, until there is none.
import type { Cost, Spending } from '../agents/gateway/usage-meter.js';
import type { Tokens } from '../dataset/schemas/record.js';
import { buildId } from '../platform/cache.js';
import { toolVersion } from '../platform/locations.js';
import type { QueueSecret } from './secret.js';

/** Each secret has its own queue, so a worker with the wrong one cannot take the others' tickets. */
export const toQueueName = ({ id }: QueueSecret): string => `paranoia-${id}`;

export const redisKeys = {
  parcel: (name: string) => `paranoia:parcel:${name}`,
  /** Holds a random session id for as long as the batch's command runs. */
  coordinator: (batch: string) => `paranoia:coordinator:${batch}`,
  /** A hash with the latest Status of each attempt. */
  statuses: (batch: string) => `paranoia:statuses:${batch}`,
  /** The coordinator's latest Reply to one attempt. */
  reply: (attempt: string) => `paranoia:reply:${attempt}`,
  /** The id of the secret that one side used last. It serves only to explain a mismatch. */
  secretId: (side: 'coordinator' | 'worker') => `paranoia:secret-id:${side}`,
  /** How many jobs have begun in the current minute. */
  rate: ({ id }: QueueSecret) => `paranoia:rate:${id}`,
};

/** How long Redis keeps what nobody has collected. */
export const keptSeconds = 7 * 86_400;

/** How long a key that says "I am here" outlives a process that was killed. */
export const presenceSeconds = 10;

/** Two builds may lay out, play or judge differently, so their results never mix. */
export const describeBuild = (): string => `${toolVersion()} (build ${buildId})`;

export interface JobOffer {
  batch: string;
  group: string;
}

/** The answer to a claim. Every release reads `version`, and the rest only if it is its own. */
export interface JobGrant {
  version: string;
  kind: string;
  task: unknown;
  /** Whether the run has a budget, so that no request may be made once its coordinator has gone. */
  hasBudget: boolean;
}

/** A file in every result, so that two never share a parcel which the first would take away. */
export const attemptMark = '.attempt';

/** A job's progress. */
export interface JobProgress {
  tokens?: Required<Tokens>;
  fault?: string;
}

/** How an attempt ended: with a result, an error, a refusal, or handed back for another worker. */
export type JobEnding =
  | { type: 'result'; parcel: string }
  | { type: 'error'; message: string }
  | { type: 'refusal'; reason: string; untrusted: string[] }
  | { type: 'handed back' }
  | { type: 'parcel missing' };

export type WorkerRequest =
  /** Answered with a Grant. */
  | { type: 'claim'; session: string; group: string; worker: string; leaseSeconds: number }
  /** Answered with true if the work may begin on this worker. */
  | { type: 'begin'; build?: string }
  /** Answered with the budget's Permission for one request to a model. */
  | { type: 'spend'; cost: Cost }
  /** Answered with false if the result's parcel must be sent again. */
  | { type: 'end'; ending: JobEnding };

export interface Heartbeat {
  /** Rises with each status of an attempt, so that an earlier one cannot be put back. */
  serial: number;
  report?: JobProgress;
  /** What recent requests cost. It is no question, since a `spend` may be waiting for it. */
  spent: [ticket: number, Spending][];
  /** It stays in each status until its answer has come. */
  question?: WorkerRequest & { number: number };
}

/** `revoked` tells the worker that it holds no job, and should stop what it does. */
export type CoordinatorReply = { number: number; answer: unknown } | 'revoked';
