import { groupBy } from '../../stats/summary.js';
import type { LoggedStep } from '../../trajectory/logs/reader.js';
import type { FoundSession } from '../../trajectory/logs/readers.js';
import { joinObservations } from '../../trajectory/vendors/openhands.js';

/** Whether another file may hold more of this session. */
export const mayBePart = ({ id, format }: FoundSession): boolean =>
  id !== undefined && (format === 'openhands' || format === 'claude-code');

/** A sub-agent's work goes where it began, in place of what the parent's file shows of it. */
function withSubagent(steps: LoggedStep[], own: LoggedStep[]): LoggedStep[] {
  const keys = new Set(own.map(({ key }) => key));
  const others = steps.filter(({ key }) => key === undefined || !keys.has(key));
  const began = own.find(({ timestamp }) => timestamp)?.timestamp;
  const at = others.findIndex(
    ({ timestamp, subagent }) => began && timestamp && !subagent && timestamp > began,
  );
  return at < 0 ? [...others, ...own] : [...others.slice(0, at), ...own, ...others.slice(at)];
}

/** Makes whole sessions of their parts. */
export function joined<T extends FoundSession>(parts: T[]): T[] {
  const events = parts.filter(({ format }) => format === 'openhands');
  const conversations = [...groupBy(events, ({ id }) => id).values()].map((group) => ({
    ...(group[0] as T),
    // Their id is only their folder, which a copy does not share.
    id: undefined,
    steps: joinObservations(group.flatMap(({ steps }) => steps)),
  }));
  const rest = parts.filter(({ format }) => format !== 'openhands');
  const sessions = rest.filter((part) => {
    const parents = rest.filter(({ id }) => part.id?.startsWith(`${id ?? ''}/`));
    for (const parent of parents) parent.steps = withSubagent(parent.steps, part.steps);
    return !parents.length;
  });
  return [...conversations, ...sessions];
}
