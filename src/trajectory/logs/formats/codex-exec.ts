import { asFields, asString, type Fields } from '../../../platform/json-lines.js';
import { itemOf, stepsOfItems } from '../../readers/codex-exec.js';
import { unknownType, type LogReader, type Session } from '../reader.js';

const bookkeeping = new Set<unknown>([
  'error',
  'todo_list',
  'turn.completed',
  'turn.failed',
  'turn.started',
]);

const isItemEvent = ({ type }: Fields) =>
  type === 'item.started' || type === 'item.updated' || type === 'item.completed';

/** What `codex exec --json` prints. It holds no prompt and no times. */
export const codexExec: LogReader = {
  format: 'codex-exec-json',
  recognises: ({ head }) =>
    head.some(
      (event) =>
        (event.type === 'thread.started' && 'thread_id' in event) ||
        (isItemEvent(event) && 'item' in event),
    ),

  *read(log) {
    let session: Session = { steps: [] };
    const latest = new Map<string, Fields>();
    /** Each run numbers its items from 0, even one that resumes a thread. */
    function endRun(): void {
      const items = [...latest].flatMap(([id, fields]) => {
        const item = itemOf(id, fields);
        if (!item && !bookkeeping.has(fields.type)) log.skip(unknownType(fields.type));
        return item ?? [];
      });
      session.steps = session.steps.concat(stepsOfItems(items));
      latest.clear();
    }

    for (const event of log.records()) {
      if (isItemEvent(event)) {
        const item = asFields(event.item);
        latest.set(asString(item.id) ?? `#${latest.size}`, item);
      } else if (event.type === 'thread.started') {
        endRun();
        const id = asString(event.thread_id);
        if (id === session.id) continue;
        yield session;
        session = { id, steps: [] };
      } else if (!bookkeeping.has(event.type)) log.skip(unknownType(event.type));
    }
    endRun();
    yield session;
  },
};
