/** What a request is expected to cost, in tokens, before it is sent. */
export interface Cost {
  /** Charged if the request is never reported, as when the runner is killed. */
  likely: number;
  /** Held back from other requests until this one is reported. */
  most: number;
}

/** What a request did cost. */
export interface Spending {
  /** The provider's figures, or an estimate where it gave none. */
  tokens: number;
  /** The answer was complete and still gave no usage, so a budget cannot be kept. */
  uncounted: boolean;
}

/** Permission for one request, or the reason why the episode may make no more. */
export type Permission = { ticket: number } | { refusal: string };

/**
 * How one episode's gateway draws on the budget of its run. Arguments and results are plain JSON,
 * so a worker can forward the calls to the command that holds the budget.
 */
export interface Allowance {
  /** Waits for as long as requests in flight could use up what is left. */
  ask(cost: Cost): Promise<Permission>;
  /** Called once for each ticket, also when the request failed or was never sent. */
  report(ticket: number, spending: Spending): Promise<void> | void;
}
