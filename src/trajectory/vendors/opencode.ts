// Reads OpenCode's exported sessions, its bare messages, and the output of `run --format json`.

import { memo } from '../../platform/cache.js';
import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  isFields,
  parseJsonLines,
  type Fields,
} from '../../platform/json-lines.js';
import {
  skipUnknownType,
  type LogFile,
  type LoggedSession,
  type LoggedStep,
  type LogReader,
} from '../logs/reader.js';
import { asStrings, completeCall, createCall } from '../tool-calls.js';
import {
  createStep,
  hasContent,
  mergeByTime,
  type EpisodeLog,
  type ToolCall,
} from '../trajectory.js';

const knownPartType =
  /^(text|reasoning|tool|file|agent|subtask|step-start|step-finish|snapshot|patch|retry|compaction)$/;

const isMessage = ({ info, parts }: Fields) => 'role' in asFields(info) && Array.isArray(parts);
const isExport = ({ messages }: Fields) => asFieldsList(messages).some(isMessage);
const isRunEvent = ({ sessionID, part }: Fields) => typeof sessionID === 'string' && isFields(part);

export const openCodeReader: LogReader = {
  format: 'opencode',
  canRead: ({ head }) =>
    head.some((record) => isExport(record) || isMessage(record) || isRunEvent(record)),

  read: (log) => readSessions(log.records(), log),
};

interface ReadOptions extends Pick<LogFile, 'skip'> {
  /** Reads the file in which OpenCode saved a long output, by the path in its log. */
  readSaved?: (path: string) => string | undefined;
}

/**
 * Reads one turn of `run --format json`. Stdout gives the steps only if no session was exported.
 * `earlierLines` are the sessions as the turn before left them.
 */
export function readOpenCodeEpisode(
  stdoutLines: Iterable<string>,
  sessionLines: Iterable<string>,
  readSaved: ReadOptions['readSaved'],
  earlierLines: Iterable<string> = [],
): EpisodeLog {
  const gaps: string[] = [];
  const events = [...parseJsonLines(stdoutLines, "OpenCode's output", gaps)];
  const parseSessions = (lines: Iterable<string>) => [
    ...parseJsonLines(lines, "OpenCode's sessions", gaps),
  ];
  const exports = dropEarlierMessages(parseSessions(sessionLines), parseSessions(earlierLines));
  const partEvents = events.filter(isRunEvent);
  if (!exports.length && partEvents.length) {
    gaps.push("OpenCode's sessions are missing, and with them the messages of any sub-agents");
  }
  const skip = (reason: string) => gaps.push(`left out an ${reason}`);
  const sessions = [...readSessions(exports.length ? exports : partEvents, { skip, readSaved })];
  const steps = mergeByTime(sessions.map((session) => session.steps)).filter(
    ({ source, subagent }) => source === 'agent' || subagent,
  );

  const last = events.at(-1);
  const { type, reason } = asFields(last?.part);
  const finished = type === 'step-finish' && reason !== 'tool-calls' && reason !== 'unknown';
  const lastStep = steps.findLast(({ subagent }) => !subagent);
  const reply = finished && !lastStep?.calls.length ? (lastStep?.message ?? '') : '';
  // The first error is the cause, and the later ones only say that the run failed.
  const { name, data } = asFields(events.find((event) => event.type === 'error')?.error);
  const error = asString(asFields(data).message ?? name);
  // The model is not told of such a call and may repeat it, which would count as needless work.
  const hasHiddenCall = exports
    .flatMap(({ messages }) => asFieldsList(messages))
    .some(({ parts }) => findAbandonedParts(asFieldsList(parts)).some(isStartedCall));
  const outage = hasHiddenCall
    ? 'an answer broke off after OpenCode had run one of its calls, and was asked for again'
    : undefined;
  return { steps, reply, finished, error, outage, gaps: [...new Set(gaps)] };
}

function dropEarlierMessages(sessions: Fields[], earlier: Fields[]): Fields[] {
  const getId = ({ info }: Fields) => asFields(info).id;
  const earlierIds = new Set(earlier.flatMap(({ messages }) => asFieldsList(messages).map(getId)));
  return sessions.flatMap((session) => {
    const messages = asFieldsList(session.messages).filter((each) => !earlierIds.has(getId(each)));
    return messages.length ? [{ ...session, messages }] : [];
  });
}

function* readSessions(records: Iterable<Fields>, log: ReadOptions): Generator<LoggedSession> {
  const messagesBySession = new Map<unknown, Fields[]>();
  const partsByMessage = new Map<unknown, unknown[]>();
  const addMessage = (sessionId: unknown, message: Fields) =>
    memo(messagesBySession, sessionId, () => []).push(message);

  for (const record of records) {
    if (isExport(record)) {
      yield readSession(asFields(record.info), asFieldsList(record.messages), log);
    } else if (isMessage(record)) {
      addMessage(asFields(record.info).sessionID, record);
    } else if (isRunEvent(record)) {
      // A run prints only the parts of replies, so the messages around them are rebuilt.
      const id = asFields(record.part).messageID;
      const parts = memo(partsByMessage, id, () => []);
      const info = { id, role: 'assistant', time: { created: record.timestamp } };
      if (!parts.length) addMessage(record.sessionID, { info, parts });
      parts.push(record.part);
    } else skipUnknownType(log, record.type);
  }
  for (const [id, messages] of messagesBySession) yield readSession({ id }, messages, log);
}

/** OpenCode logs a message or a part again when it changes, so the last with each id is kept. */
function keepLatest(items: Fields[], getId: (item: Fields) => unknown): Fields[] {
  return [...new Map(items.map((item) => [asString(getId(item)) ?? item, item])).values()];
}

/** Lists the parts of answers that broke off. OpenCode asks again, and adds to the same message. */
function findAbandonedParts(parts: Fields[]): Fields[] {
  const start = parts.findLastIndex(({ type }) => type === 'step-start');
  const finish = parts.findLastIndex(({ type }, index) => type === 'step-finish' && index < start);
  return start > 0 ? parts.slice(finish + 1, start) : [];
}

const isStartedCall = ({ state }: Fields) =>
  Object.keys(asFields(asFields(state).input)).length > 0;

function readSession(info: Fields, allMessages: Fields[], log: ReadOptions): LoggedSession {
  const messages = keepLatest(allMessages, (message) => asFields(message.info).id);
  const subagent = info.parentID ? (asString(info.title) ?? 'sub-agent') : undefined;
  const folders = messages.map((message) => asString(asFields(asFields(message.info).path).cwd));
  return {
    id: asString(info.id),
    cwd: asString(info.directory) ?? folders.find(Boolean),
    steps: messages.flatMap((message) => readMessage(message, log, subagent)),
  };
}

function readMessage(
  message: Fields,
  log: ReadOptions,
  subagent: string | undefined,
): LoggedStep[] {
  const info = asFields(message.info);
  const allParts = keepLatest(asFieldsList(message.parts), ({ id }) => id);
  const abandoned = findAbandonedParts(allParts);
  const parts = allParts.filter((part) => !abandoned.includes(part) || isStartedCall(part));
  for (const { type } of parts) {
    if (!knownPartType.test(asString(type) ?? '')) skipUnknownType(log, type);
  }
  const joinParts = (type: string, { synthetic = false } = {}) =>
    parts
      .filter((part) => part.type === type && (part.synthetic === true) === synthetic)
      .map((part) => asString(part.text))
      .join('\n');

  const text = joinParts('text');
  const steps = [createStep('system', joinParts('text', { synthetic: true }))];
  if (info.role === 'assistant' && info.summary !== true) {
    const { cwd } = asFields(info.path);
    const calls = parts
      .filter(({ type }) => type === 'tool')
      .map((part) => readCall(part, cwd, log));
    steps.push({
      ...createStep('agent', text, calls),
      reasoning: joinParts('reasoning') || undefined,
    });
  } else steps.push(createStep(info.role === 'user' && !subagent ? 'user' : 'system', text));

  const id = asString(info.id);
  const created = new Date(asInteger(asFields(info.time).created) ?? NaN);
  const timestamp = Number.isNaN(created.getTime()) ? undefined : created.toISOString();
  return steps
    .filter(hasContent)
    .map((step, index) => ({ ...step, subagent, timestamp, key: id && `${id}:${index}` }));
}

function readCall(part: Fields, cwd: unknown, { readSaved }: ReadOptions): ToolCall {
  const state = asFields(part.state);
  const metadata = asFields(state.metadata);
  const call = createCall(part.callID, part.tool, state.input);
  const searched = call.tool === 'grep' && asString(call.arguments.path);
  if (searched) call.read = [searched];
  // With a file, the model is also shown the instruction files of the folders above it.
  call.read?.push(...asStrings(metadata.loaded));
  if (call.command === undefined && state.status === 'completed') call.exitCode = 0;

  // Only the metadata has the code of a command that failed, and the output of one still running.
  const output = asString(state.output ?? state.error ?? metadata.output) ?? '';
  completeCall(call, output, { exitCode: metadata.exit, cwd, failed: state.status === 'error' });
  const savedPath = asString(metadata.outputPath);
  const saved = savedPath && readSaved?.(savedPath);
  if (saved) return { ...call, output: saved, shown: output };
  // A file or a search that is shown in part has lost nothing of what the tool returned.
  if (metadata.truncated === true && (savedPath || call.command)) call.cut = true;
  return call;
}
