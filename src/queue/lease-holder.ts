import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Allowance, Permission } from '../agents/gateway/usage-meter.js';
import { mayRecover, type QueueConnection } from './connection.js';
import {
  keptSeconds,
  redisKeys,
  type CoordinatorReply,
  type Heartbeat,
  type JobGrant,
  type JobProgress,
  type WorkerRequest,
} from './protocol.js';

/** After Redis has lost its data, a coordinator needs a moment to announce itself again. */
const absenceMs = 3000;

/** Undefined stands for a write that a busy, full or starting server has turned down. */
export function unlessRecovering(error: unknown): undefined {
  if (!mayRecover(error)) throw error;
  return undefined;
}

/** A worker's side of one attempt at one job: it sends a status every second, and asks questions. */
export class LeaseHolder {
  readonly id = randomUUID();
  report?: () => JobProgress;
  private readonly revocation = new AbortController();
  /** Aborted once the coordinator says that this attempt holds no job. */
  readonly revoked: AbortSignal = this.revocation.signal;
  private question?: Heartbeat['question'];
  private spent: Heartbeat['spent'] = [];
  private serial = 0;
  private asked = 0;
  private lastAnswer: Promise<unknown> = Promise.resolve();
  private readonly heartbeat = setInterval(() => this.beat(), 1000);

  constructor(
    private readonly connection: QueueConnection,
    private readonly batch: string,
    private readonly session: string,
  ) {}

  /**
   * Resolves to the coordinator's answer; or to undefined if the coordinator has gone, the attempt
   * is revoked or `signal` aborts. Questions are asked one at a time.
   */
  ask(question: WorkerRequest, signal: AbortSignal): Promise<unknown> {
    const asking = () => this.awaitAnswer(question, signal);
    return (this.lastAnswer = this.lastAnswer.then(asking, asking));
  }

  /** Draws on the coordinator's budget. Without a budget, requests go on when it has gone. */
  allowance({ hasBudget }: JobGrant, signal: AbortSignal): Allowance {
    let isAlone = false;
    return {
      ask: async (cost) => {
        const told = [...this.spent];
        const permission = isAlone ? undefined : await this.ask({ type: 'spend', cost }, signal);
        signal.throwIfAborted();
        this.spent = this.spent.filter((each) => !told.includes(each));
        if (permission) return permission as Permission;
        isAlone = true;
        return hasBudget
          ? { refusal: 'the command that kept the budget had ended' }
          : { ticket: 0 };
      },
      report: (ticket, spending) => {
        this.spent.push([ticket, spending]);
        this.beat();
      },
    };
  }

  close(): void {
    clearInterval(this.heartbeat);
  }

  private beat(): void {
    if (this.connection.redis.status !== 'ready') return;
    // The next beat tries again, and a lasting fault shows when a question is asked.
    Promise.all([this.sendStatus(), this.readReply()]).catch(() => undefined);
  }

  private async awaitAnswer(question: WorkerRequest, signal: AbortSignal): Promise<unknown> {
    const { redis } = this.connection;
    const number = ++this.asked;
    this.question = { ...question, number };
    // The last status may be all that a later coordinator finds, so it must reach Redis.
    while (!(await this.sendStatus().catch(unlessRecovering)) && !signal.aborted) await sleep(1000);

    for (let [pause, absentMs] = [10, 0]; absentMs < absenceMs; pause = Math.min(pause + 5, 250)) {
      await sleep(pause);
      const [reply, session] =
        (await Promise.all([this.readReply(), redis.get(redisKeys.coordinator(this.batch))]).catch(
          unlessRecovering,
        )) ?? [];
      if (reply?.number === number) {
        this.question = undefined;
        return reply.answer;
      }
      if (this.revoked.aborted || signal.aborted) break;
      absentMs = session === this.session || session === undefined ? 0 : absentMs + pause;
    }
    return undefined;
  }

  private async sendStatus(): Promise<true> {
    const { redis, secret } = this.connection;
    const { id, batch, question, spent } = this;
    const status: Heartbeat = { serial: ++this.serial, question, spent, report: this.report?.() };
    await Promise.all([
      redis.hset(redisKeys.statuses(batch), id, secret.sealJson(['status', batch, id], status)),
      redis.expire(redisKeys.statuses(batch), keptSeconds),
    ]);
    return true;
  }

  private async readReply(): Promise<Exclude<CoordinatorReply, 'revoked'> | undefined> {
    const { redis, secret } = this.connection;
    const sealed = await redis.get(redisKeys.reply(this.id));
    const reply = secret.openJson(['reply', this.id], sealed) as CoordinatorReply | undefined;
    if (reply !== 'revoked') return reply;
    this.revocation.abort();
    return undefined;
  }
}
