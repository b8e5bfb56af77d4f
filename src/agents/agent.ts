import type { Limits } from '../dataset/schemas/config.js';
import type { Problem } from '../platform/errors.js';
import type { Execution, Provisions, Sandbox, Usage } from '../sandbox/sandbox.js';
import type { Step } from '../trajectory/trajectory.js';
import type { Ledger } from './gateway/ledger.js';

/** What an agent did and said. */
export interface Conduct {
  /** Its own steps, without the instruction. */
  steps: Step[];
  reply: string;
  ended: Execution['ended'];
  /** Why it could not go on, if it could not. */
  problem?: Problem;
  /** A failure of its provider or its harness, which makes the episode missing data. */
  outage?: string;
  /** It failed with no sign of having begun. That is an outage too, unless it changed something. */
  falseStart?: boolean;
  /** Its own log does not say what it did, so the only calls in `steps` are those that the gateway saw. */
  isUnlogged?: boolean;
  /** What the steps lack. */
  gaps?: string[];
  usage?: Usage;
  /** Its raw output, by file name, unless that went to disk as it came. */
  logs: Record<string, string>;
}

export interface Agent {
  provisions?: Provisions;
  /** Its dealings with its provider so far. */
  ledger?: Ledger;
  /** Takes its turn. What it gives is called once all of its processes have been ended. */
  act(sandbox: Sandbox, limits: Limits): Promise<() => Conduct | Promise<Conduct>>;
  /** Set for an agent that only replies, and so needs no sandbox of its own. */
  idle?: Conduct;
}
