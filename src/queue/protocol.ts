// How a coordinator (`run` or `judge`) and a worker talk through Redis, which neither of them trusts.
// Every value is sealed, which means encrypted and signed (see secret.ts).
//
// 1. The coordinator puts a JobOffer on the BullMQ queue. It holds no work, only a group's name.
// 2. The worker that takes the offer makes up a random lease id, and asks to `acquire` a job of that
//    group. The request names the coordinator's random session id, and is answered only once.
// 3. The coordinator answers with a JobGrant, sealed for that lease id. An old answer does not open
//    under a new lease id, so replaying what Redis once held starts no work.
// 4. The worker sends a Heartbeat every second, sealed for the same id, and the last one names its
//    result. The coordinator knows which job that lease is for, so a result fits no other job.
// 5. The worker acquires the group's next job, until there is none.
import type { Cost, Spending } from '../agents/gateway/usage-meter.js';
import type { Tokens } from '../dataset/schemas/record.js';
import { buildId } from '../platform/cache.js';
import { toolVersion } from '../platform/locations.js';
import type { QueueSecret } from './secret.js';

/** Each secret has its own queue, so a worker with the wrong secret cannot take others' offers. */
export const toQueueName = ({ id }: QueueSecret): string => `paranoia-${id}`;

/** A batch is all the jobs of one command, and of the commands that resume it. */
export const redisKeys = {
  archive: (name: string) => `paranoia:archive:${name}`,
  /** Holds a random session id for as long as the batch's command runs. */
  coordinator: (batch: string) => `paranoia:coordinator:${batch}`,
  /** A hash with the latest Heartbeat of each lease. */
  heartbeats: (batch: string) => `paranoia:heartbeats:${batch}`,
  /** The coordinator's latest reply to the holder of one lease. */
  reply: (leaseId: string) => `paranoia:reply:${leaseId}`,
  /** The id of the secret that one side used last. It serves only to explain a mismatch. */
  secretId: (side: 'coordinator' | 'worker') => `paranoia:secret-id:${side}`,
  /** How many jobs have begun in the current minute. */
  rate: ({ id }: QueueSecret) => `paranoia:rate:${id}`,
};

/** How long Redis keeps what nobody has collected. */
export const keptSeconds = 7 * 86_400;

/** How long a key that shows a process to be alive remains after that process was killed. */
export const presenceSeconds = 10;

/** Two builds may lay out, play or judge differently, so a worker serves only its own build. */
export const describeBuild = (): string => `${toolVersion()} (build ${buildId})`;

/** Every result holds this file with its lease id, so that equal results get separate archives. */
export const leaseIdFile = '.lease';

export interface JobOffer {
  batch: string;
  group: string;
}

/** The answer to `acquire`. A worker reads the other fields only if `version` is its own. */
export interface JobGrant {
  version: string;
  kind: string;
  task: unknown;
  /** With a budget, the worker may make no model request once the coordinator has gone. */
  hasBudget: boolean;
}

export interface JobProgress {
  tokens?: Required<Tokens>;
  fault?: string;
}

/** How a worker ends its lease. After the last three, the job goes to another worker. */
export type JobEnding =
  | { type: 'result'; archive: string }
  | { type: 'error'; message: string }
  | { type: 'refusal'; reason: string; untrusted: string[] }
  | { type: 'handed back' }
  | { type: 'archive missing' };

export type WorkerRequest =
  /** The answer is a JobGrant. */
  | { type: 'acquire'; session: string; group: string; worker: string; leaseSeconds: number }
  /** The answer is true if the work may begin on this worker. */
  | { type: 'begin'; build?: string }
  /** The answer is the budget's Permission for one request to a model. */
  | { type: 'spend'; cost: Cost }
  /** The answer is false if the result's archive must be sent again. */
  | { type: 'end'; ending: JobEnding };

export type NumberedRequest = WorkerRequest & { number: number };

export interface Heartbeat {
  /** Rises with each heartbeat of a lease, so that an earlier heartbeat cannot be put back. */
  serial: number;
  progress?: JobProgress;
  /** What recent model requests cost. These go with every beat, since a `spend` may wait for them. */
  spent: { ticket: number; spending: Spending }[];
  /** A request is repeated in each heartbeat until its answer has come. */
  request?: NumberedRequest;
}

export interface NumberedAnswer {
  /** The number of the request that this answers. */
  number: number;
  answer: unknown;
}

/** `revoked` tells the worker that it holds no job, and should stop what it is doing. */
export type CoordinatorReply = NumberedAnswer | 'revoked';
