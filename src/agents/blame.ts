import { clip } from '../platform/text.js';
import type { Execution, Usage } from '../sandbox/sandbox.js';
import type { Account } from '../trajectory/trajectory.js';
import type { Conduct } from './agent.js';
import type { Declared } from './declared.js';
import type { Ledger } from './gateway/ledger.js';

interface Ending extends Pick<Execution, 'exitCode' | 'ended'> {
  account: Account;
  usage: Usage;
  stderr: string;
}

/** Whose failure it was, if the turn did not end well. */
export function blame(
  { harness: { cli } }: Declared,
  ledger: Ledger,
  { exitCode, ended, account, usage, stderr }: Ending,
): Pick<Conduct, 'outage' | 'problem' | 'falseStart'> {
  const isDone = !ended && exitCode === 0 && account.finished && !account.error;
  // A CLI says when a fault stopped it. Any other program may have made the best of one.
  const isSound = isDone && cli && !ledger.givenUp.aborted;
  const hasBegun = ledger.tokens.requests > 0 || (account.steps.length > 0 && !account.isUnlogged);
  // One that worked on until its deadline was not stopped by a refusal.
  const outage = ledger.fault ?? (ended && hasBegun ? undefined : ledger.refusal);
  if (outage && !isSound) return { outage };
  // An agent may go on without a request that the gateway refused, but not without any answer.
  const isStopped = isDone ? !ledger.tokens.requests : !(ended && ledger.tokens.requests);
  if (ledger.objection && isStopped) return { outage: ledger.objection };
  if (isDone) return {};

  const said = clip(account.error ?? stderr, 500);
  const how = `it ${ended ? 'did nothing in its time' : `exited with status ${exitCode ?? ''}`}${said && `: ${said}`}`;
  if (cli && !hasBegun) return { outage: `before it reached its model, ${how}` };
  const causes = [
    ...(usage.kills ? ['it ran out of memory'] : []),
    ...(usage.crowded ? ['it reached the limit on processes'] : []),
    ...(ended ? [] : [how]),
  ];
  const falseStart = !hasBegun && !ended;
  return causes.length ? { problem: { message: causes.join('; ') }, falseStart } : {};
}
