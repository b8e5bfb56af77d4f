import { resolve } from 'node:path';
import { groupBy } from '../../platform/collections.js';
import { sum } from '../../stats/summary.js';
import type { LoggedStep } from '../../trajectory/logs/reader.js';
import type { FoundSession } from '../../trajectory/logs/readers.js';
import { joinObservations } from '../../trajectory/vendors/openhands.js';
import type { Replaced, Scrubber } from '../privacy/scrubber.js';
import { findSegmentStarts, summarizeRequest } from '../segments.js';
import { describeOpening } from '../store/cross-format.js';
import {
  PackWriter,
  readOutline,
  readSession,
  scrubSession,
  type Outline,
  type SessionOutline,
  type StoredSession,
} from '../store/packs.js';
import { identityOf } from '../store/step-keys.js';
import type { FileSet } from './log-files.js';
import { counted, type SurveyedLog } from './survey.js';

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

export interface Packed {
  files: SurveyedLog[];
  replaced: Replaced;
}

export function addUp(total: Replaced, more: Replaced): void {
  for (const [kind, count] of Object.entries(more)) total[kind] = (total[kind] ?? 0) + count;
}

function* sessionsOf({ paths, preferred }: FileSet, files: SurveyedLog[]) {
  const parts: (FoundSession & { path: string })[] = [];
  for (const [at, path] of paths.entries()) {
    if (at === preferred && files.some(({ sessions }) => sessions)) break;
    const sessions = counted({ path });
    for (let next = sessions.next(); ; next = sessions.next()) {
      if (next.done) {
        files.push(next.value);
        break;
      }
      if (paths.length > 1 && mayBePart(next.value)) parts.push({ ...next.value, path });
      else yield { ...next.value, path };
    }
  }
  yield* joined(parts);
}

/** Their paths are left out, and a problem may quote the log. */
const scrubFiles = (scrubber: Scrubber, files: Outline['files']) =>
  files.map(({ format, sessions, prompts, tool_calls, problems }) => ({
    ...{ format, sessions, prompts, tool_calls },
    problems: problems.length ? scrubber.scrub(problems).data : [],
  }));

/** Reads a unit and stores it de-identified. Nothing is written for files that are no logs. */
export function pack(unit: FileSet, path: string, scrubber: Scrubber): Packed {
  const writer = new PackWriter(path);
  const { files, replaced }: Packed = { files: [], replaced: {} };
  const sessions: SessionOutline[] = [];
  let weight = 0;
  for (const session of sessionsOf(unit, files)) {
    const { cwd, steps } = session;
    for (const { message, calls } of steps)
      weight += 1 + message.length + sum(calls.map(({ output }) => 1 + output.length));
    const clean = scrubSession(scrubber, { source: resolve(session.path), cwd, steps });
    addUp(replaced, clean.replaced);
    sessions.push({
      ...identityOf(session),
      format: session.format,
      calls: steps.map(({ source, calls }) => (source === 'agent' ? calls.length : -1)),
      ...entered(writer, clean.session, findSegmentStarts(steps)),
    });
  }
  if (sessions.length) {
    const kept = scrubFiles(scrubber, files);
    writer.finish({ rules: scrubber.id, files: kept, replaced, weight, sessions });
  }
  return { files, replaced };
}

const entered = (writer: PackWriter, session: StoredSession, starts: number[]) => ({
  source: session.source,
  place: writer.add(session),
  ...describeOpening(session.steps),
  tasks: starts.map((start) => ({ start, request: summarizeRequest(session.steps, start) })),
});

/** Puts a stored log through rules that have changed. The log itself may be long gone. */
export function repack(path: string, scrubber: Scrubber): Packed {
  const old = readOutline(path);
  const replaced: Replaced = {};
  if (!old || old.rules === scrubber.id) return { files: [], replaced };
  const writer = new PackWriter(path);
  const files = scrubFiles(scrubber, old.files);
  const outline: Outline = { ...old, rules: scrubber.id, files, sessions: [] };
  for (const session of old.sessions) {
    const clean = scrubSession(scrubber, readSession(path, session.place));
    addUp(replaced, clean.replaced);
    const starts = session.tasks.map(({ start }) => start);
    outline.sessions.push({ ...session, ...entered(writer, clean.session, starts) });
  }
  addUp(outline.replaced, replaced);
  writer.finish(outline);
  return { files: [], replaced };
}
