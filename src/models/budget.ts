// Keeps chat requests within a number of tokens. Each request reserves the most that it can cost,
// and tells the server how long its reply may be.
import { EnvironmentError } from '../platform/errors.js';

/** What is left of the budget does not cover the next request. */
export class OverBudgetError extends EnvironmentError {
  constructor() {
    super('the budget is used up');
  }
}

/** The server's counts are 0 if it gave none. */
interface Reply {
  input: number;
  output: number;
  cut: boolean;
  /** The whole reply, with its reasoning. */
  original: object;
}

/** No token is shorter than a byte. */
const countMostTokens = (value: object): number => Buffer.byteLength(JSON.stringify(value));

/** A chat template adds its markers, and perhaps a short prompt of its own. */
const templateTokens = 200;

export class TokenBudget {
  private spent = 0;
  private readonly reservations = new Map<Promise<unknown>, number>();
  /** A request is not sent with less room than the longest reply so far has needed. */
  private longestReply = 200;

  constructor(private readonly tokens: number) {}

  get unspent(): number {
    return this.tokens - this.spent;
  }

  /**
   * Makes one try of a request, once the tries in flight have left room for it. `send` must use the
   * given `fetch`, and pass on the limit for the reply, which is at most `replyTokens`. `room` is all that the reply could have.
   * `isOverBudget` says that the reply was cut off at a lower limit than that.
   */
  async spend<R extends Reply>(
    { prompt, replyTokens }: { prompt: object; replyTokens: number },
    fetch: typeof globalThis.fetch,
    send: (limit: number, fetch: typeof globalThis.fetch, room: number) => Promise<R>,
  ): Promise<R & { isOverBudget: boolean }> {
    const input = countMostTokens(prompt) + templateTokens;
    const countRoom = () =>
      [...this.reservations.values()].reduce((room, each) => room - each, this.unspent - input);
    while (this.reservations.size && countRoom() < replyTokens) {
      await Promise.race(this.reservations.keys());
    }
    const room = countRoom();
    const limit = Math.min(replyTokens, room);
    if (limit < Math.min(replyTokens, this.longestReply)) throw new OverBudgetError();

    // A reply that begins and then breaks off reports no counts, so it costs all that was reserved.
    let cost = 0;
    const watchedFetch: typeof fetch = async (...request) => {
      const response = await fetch(...request);
      cost = input + limit;
      return response;
    };
    const trying = send(limit, watchedFetch, room).then((reply) => {
      const output = reply.output || Math.min(limit, countMostTokens(reply.original));
      cost = (reply.input || input) + output;
      this.longestReply = Math.max(this.longestReply, output);
      return reply;
    });
    const settled = Promise.allSettled([trying]).then(() => {
      this.spent += cost;
      this.reservations.delete(settled);
    });
    this.reservations.set(settled, input + limit);
    await settled;
    return trying.then((reply) => ({ ...reply, isOverBudget: reply.cut && limit < replyTokens }));
  }
}
