// Turns log files into packs. This is the slow part of an import, and runs on worker threads.
import { resolve } from 'node:path';
import { groupBy } from '../../platform/collections.js';
import { sum } from '../../stats/summary.js';
import type { LoggedStep, LogReader } from '../../trajectory/logs/reader.js';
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
import { identifySession } from '../store/step-keys.js';
import type { FileSet } from './log-files.js';
import { readAndCountSessions, type SurveyedLog } from './survey.js';

type SessionInFile = FoundSession & { path: string };

/** Whether another file may hold more of this session. */
const canSpanFiles = ({ id, format }: FoundSession): boolean =>
  id !== undefined && (format === 'openhands' || format === 'claude-code');

/** Inserts a sub-agent's steps where they began, replacing whatever the parent's file shows of them. */
function insertSubagentSteps(steps: LoggedStep[], subagentSteps: LoggedStep[]): LoggedStep[] {
  const keys = new Set(subagentSteps.map(({ key }) => key));
  const others = steps.filter(({ key }) => key === undefined || !keys.has(key));
  const began = subagentSteps.find(({ timestamp }) => timestamp)?.timestamp;
  const at = others.findIndex(
    ({ timestamp, subagent }) => began && timestamp && !subagent && timestamp > began,
  );
  return at < 0
    ? [...others, ...subagentSteps]
    : [...others.slice(0, at), ...subagentSteps, ...others.slice(at)];
}

/** Joins the parts of sessions that were spread over several files. */
function joinSessionParts(parts: SessionInFile[]): SessionInFile[] {
  const events = parts.filter(({ format }) => format === 'openhands');
  const conversations = [...groupBy(events, ({ id }) => id).values()].map((group) => ({
    ...(group[0] as SessionInFile),
    // An OpenHands session's id is just its folder, which a copy would not share.
    id: undefined,
    steps: joinObservations(group.flatMap(({ steps }) => steps)),
  }));
  const rest = parts.filter(({ format }) => format !== 'openhands');
  const sessions = rest.filter((part) => {
    const parents = rest.filter(({ id }) => part.id?.startsWith(`${id ?? ''}/`));
    for (const parent of parents) parent.steps = insertSubagentSteps(parent.steps, part.steps);
    return !parents.length;
  });
  return [...conversations, ...sessions];
}

/** Packs `fileSet` at `path`. A job without a file set scrubs the pack at `path` again. */
export interface PackJob {
  path: string;
  fileSet?: FileSet;
}

export interface PackResult {
  files: SurveyedLog[];
  replaced: Replaced;
}

export function addCounts(total: Replaced, more: Replaced): void {
  for (const [kind, count] of Object.entries(more)) total[kind] = (total[kind] ?? 0) + count;
}

/** Drops the paths of the files, and scrubs their problems, which may quote the log. */
const scrubFileCounts = (scrubber: Scrubber, files: Outline['files']) =>
  files.map(({ format, sessions, prompts, tool_calls, problems }) => ({
    format,
    sessions,
    prompts,
    tool_calls,
    problems: problems.length ? scrubber.scrub(problems).data : [],
  }));

/** Writes a scrubbed session, and returns the fields of its outline that depend on the scrubbed text. */
const writeSession = (writer: PackWriter, session: StoredSession, starts: number[]) => ({
  source: session.source,
  place: writer.add(session),
  ...describeOpening(session.steps),
  tasks: starts.map((start) => ({ start, request: summarizeRequest(session.steps, start) })),
});

/** Reads a file set and stores it de-identified. Nothing is written if none of the files is a log. */
export function writePack(
  fileSet: FileSet,
  path: string,
  scrubber: Scrubber,
  customReaders?: readonly LogReader[],
): PackResult {
  const writer = new PackWriter(path);
  const files: SurveyedLog[] = [];
  const replaced: Replaced = {};
  const sessions: SessionOutline[] = [];
  let weight = 0;

  function* readFiles() {
    for (const [at, file] of fileSet.paths.entries()) {
      if (at === fileSet.atifCount && files.some(({ sessions }) => sessions)) break;
      files.push(yield* readAndCountSessions({ path: file }, customReaders));
    }
  }

  function addSession(session: SessionInFile): void {
    const { cwd, steps } = session;
    for (const { message, calls } of steps)
      weight += 1 + message.length + sum(calls.map(({ output }) => 1 + output.length));
    const clean = scrubSession(scrubber, { source: resolve(session.path), cwd, steps });
    addCounts(replaced, clean.replaced);
    sessions.push({
      ...identifySession(session),
      format: session.format,
      calls: steps.map(({ source, calls }) => (source === 'agent' ? calls.length : -1)),
      ...writeSession(writer, clean.session, findSegmentStarts(steps)),
    });
  }

  const parts: SessionInFile[] = [];
  for (const session of readFiles()) {
    if (fileSet.paths.length > 1 && canSpanFiles(session)) parts.push(session);
    else addSession(session);
  }
  joinSessionParts(parts).forEach(addSession);
  if (sessions.length) {
    const scrubbedFiles = scrubFileCounts(scrubber, files);
    writer.finish({ rules: scrubber.id, files: scrubbedFiles, replaced, weight, sessions });
  }
  return { files, replaced };
}

/** Scrubs a pack with rules that have changed. The original log is not needed, and may be gone. */
export function scrubPackAgain(path: string, scrubber: Scrubber): PackResult {
  const old = readOutline(path);
  const replaced: Replaced = {};
  if (!old || old.rules === scrubber.id) return { files: [], replaced };
  const writer = new PackWriter(path);
  const files = scrubFileCounts(scrubber, old.files);
  const outline: Outline = { ...old, rules: scrubber.id, files, sessions: [] };
  for (const session of old.sessions) {
    const clean = scrubSession(scrubber, readSession(path, session.place));
    addCounts(replaced, clean.replaced);
    const starts = session.tasks.map(({ start }) => start);
    outline.sessions.push({ ...session, ...writeSession(writer, clean.session, starts) });
  }
  addCounts(outline.replaced, replaced);
  writer.finish(outline);
  return { files: [], replaced };
}
