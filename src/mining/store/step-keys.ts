// Logs repeat each other: sessions are resumed, forked and saved twice. Each step therefore gets a
// key that is equal in all its copies, and counts only in the first session that has that key.
import { createHash } from 'node:crypto';
import { hashHistory, type LoggedSession } from '../../trajectory/logs/reader.js';

/** Separate runs of a task can start alike, so logs without ids must agree on this many agent steps. */
export const stepsToIdentify = 6;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

/** Uses the log's own ids. A step without an id is identified by the step before it. */
function identifyByLoggedKeys({ id, steps }: LoggedSession, firstKey: string) {
  let previous = `before ${firstKey}`;
  const keys = steps.map(({ key }) => {
    previous = key ?? `${previous.slice(0, 200)}+`;
    return previous;
  });
  return { id: id ?? firstKey, keys };
}

/** Identifies each step by a hash of the history up to that step, or up to `stepsToIdentify` if later. */
function identifyByHistory({ id, steps }: LoggedSession) {
  const agentSteps = steps.flatMap(({ source }, at) => (source === 'agent' ? [at] : []));
  const history = hashHistory(steps, id);
  const identifyingStep = agentSteps[stepsToIdentify - 1] ?? steps.length - 1;
  return {
    id: history[agentSteps[0] ?? 0] ?? '',
    keys: steps.map((_, at) => `${history[Math.max(at, identifyingStep)] ?? ''}:${at}`),
  };
}

/** Gives a session's id and its steps' keys, in base64. Copies get the same values on any machine. */
export function identifySession(session: LoggedSession): { id: string; keys: string } {
  const firstKey = session.steps.find(({ key }) => key)?.key;
  const { id, keys } = firstKey
    ? identifyByLoggedKeys(session, firstKey)
    : identifyByHistory(session);
  const bytes = Buffer.allocUnsafe(8 * keys.length);
  const uses = new Map<string, number>();
  for (const [at, key] of keys.entries()) {
    // Some harnesses reuse ids, but two steps of one session are never copies of each other.
    const use = uses.get(key) ?? 0;
    uses.set(key, use + 1);
    digest(`${use} ${key}`).copy(bytes, 8 * at, 0, 8);
  }
  return { id: digest(id).toString('hex', 0, 6), keys: bytes.toString('base64') };
}

export const decodeStepKeys = (base64: string): BigUint64Array =>
  new BigUint64Array(Uint8Array.from(Buffer.from(base64, 'base64')).buffer);

/** Finds the keys that occur more than once. Sorting needs 8 bytes a step, far less than a Set of all. */
function findRepeatedKeys(stepCount: number, sessions: Iterable<BigUint64Array>): Set<bigint> {
  const all = new BigUint64Array(stepCount);
  let filled = 0;
  for (const keys of sessions) {
    all.set(keys, filled);
    filled += keys.length;
  }
  all.sort();
  return new Set(all.filter((key, at) => key === all[at + 1]));
}

/** Gives each step to the first session that claims it. */
export class StepOwnership {
  private readonly repeated: Set<bigint>;
  private readonly claimed = new Set<bigint>();

  constructor(stepCount: number, sessions: Iterable<BigUint64Array>) {
    this.repeated = findRepeatedKeys(stepCount, sessions);
  }

  /** Says, for each step of a session, whether no earlier session had that step. */
  claim(keys: BigUint64Array): boolean[] {
    const isOwn = Array.from(keys, (key) => !this.claimed.has(key));
    for (const key of keys) if (this.repeated.has(key)) this.claimed.add(key);
    return isOwn;
  }
}
