import { createHash } from 'node:crypto';
import { hashHistory, type LoggedSession } from '../../trajectory/logs/reader.js';

/** Runs of one task can open alike. Logs without ids are copies only if this many moves agree. */
export const tellingMoves = 6;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

function keysOf({ id, steps }: LoggedSession): { id: string; keys: string[] } {
  const moves = steps.flatMap(({ source }, at) => (source === 'agent' ? [at] : []));
  if (steps.some(({ key }) => key)) {
    const first = steps.find(({ key }) => key)?.key ?? '';
    let last = `before ${first}`;
    return {
      id: id ?? first,
      keys: steps.map(({ key }) => (last = key ?? `${last.slice(0, 200)}+`)),
    };
  }
  const history = hashHistory(steps, id);
  const telling = moves[tellingMoves - 1] ?? steps.length - 1;
  return {
    id: history[moves[0] ?? 0] ?? '',
    keys: steps.map((_, at) => `${history[Math.max(at, telling)] ?? ''}:${at}`),
  };
}

/** Digests that are the same for each copy of a session and of a step, on any machine. */
export function identityOf(session: LoggedSession): { id: string; keys: string } {
  const { id, keys } = keysOf(session);
  const bytes = Buffer.allocUnsafe(8 * keys.length);
  const uses = new Map<string, number>();
  for (const [at, key] of keys.entries()) {
    // Some harnesses use an id again, and two steps of one session are never copies.
    const use = uses.get(key) ?? 0;
    uses.set(key, use + 1);
    digest(`${use} ${key}`).copy(bytes, 8 * at, 0, 8);
  }
  return { id: digest(id).toString('hex', 0, 6), keys: bytes.toString('base64') };
}

export const decodeStepKeys = (base64: string): BigUint64Array =>
  new BigUint64Array(Uint8Array.from(Buffer.from(base64, 'base64')).buffer);

/** Tells which steps an earlier session had. It needs eight bytes a step, and keeps only repeats. */
export class StepOwnership {
  private readonly repeated: BigUint64Array;
  private readonly taken: Uint8Array;

  constructor(count: number, everyKey: Iterable<BigUint64Array>) {
    const all = new BigUint64Array(count);
    let filled = 0;
    for (const keys of everyKey) {
      all.set(keys, filled);
      filled += keys.length;
    }
    all.sort();
    let kept = 0;
    for (let at = 1; at < count; at++)
      if (all[at] === all[at - 1] && all[at] !== all[at + 1]) all[kept++] = all[at] as bigint;
    this.repeated = all.slice(0, kept);
    this.taken = new Uint8Array(kept);
  }

  /** For each step of a session, whether it is the first to have it. */
  claim(keys: BigUint64Array): boolean[] {
    const places = Array.from(keys, (key) => this.find(key));
    const isOwn = places.map((place) => place < 0 || !this.taken[place]);
    for (const place of places) if (place >= 0) this.taken[place] = 1;
    return isOwn;
  }

  private find(key: bigint): number {
    let [low, high] = [0, this.repeated.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.repeated[middle] as bigint) < key) low = middle + 1;
      else high = middle;
    }
    return this.repeated[low] === key ? low : -1;
  }
}
