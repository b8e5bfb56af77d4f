import type { Problem } from '../dataset/errors.js';
import type { Limits } from '../dataset/schemas/config.js';
import type { Execution, Sandbox } from '../sandbox/sandbox.js';
import type { Step } from '../trajectory/trajectory.js';

/** What an agent did and said. */
export interface Conduct {
  /** Its own steps, without the instruction. */
  steps: Step[];
  reply: string;
  ended: Execution['ended'];
  /** Why it could not go on, if it could not. */
  problem?: Problem;
  /** Its raw output, by file name. */
  logs: Record<string, string>;
}

export interface Agent {
  act(sandbox: Sandbox, limits: Limits): Promise<Conduct>;
  /** Set for an agent that only replies, and so needs no sandbox of its own. */
  idle?: Conduct;
}
