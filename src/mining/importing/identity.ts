import { createHash } from 'node:crypto';
import { hashHistory, type Session } from '../../trajectory/logs/reader.js';

/** Runs of one task can open alike. Logs without ids are copies only if this many moves agree. */
export const tellingMoves = 6;

const digest = (text: string): Buffer => createHash('sha256').update(text).digest();

function keysOf({ id, steps }: Session): { id: string; keys: string[] } {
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
export function identityOf(session: Session): { id: string; keys: string } {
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
