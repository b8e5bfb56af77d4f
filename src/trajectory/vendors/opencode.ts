// Reads OpenCode's exported sessions, its bare messages, and the output of `run --format json`.

import { memo } from '../../platform/cache.js';
import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  isFields,
  type Fields,
} from '../../platform/json-lines.js';
import {
  skipUnknownType,
  type LogFile,
  type LoggedSession,
  type LoggedStep,
  type LogReader,
} from '../logs/reader.js';
import { completeCall, createCall } from '../tool-calls.js';
import { createStep, hasContent, type ToolCall } from '../trajectory.js';

const knownPartType =
  /^(text|reasoning|tool|file|agent|subtask|step-start|step-finish|snapshot|patch|retry|compaction)$/;

const isMessage = ({ info, parts }: Fields) => 'role' in asFields(info) && Array.isArray(parts);
const isExport = ({ messages }: Fields) => asFieldsList(messages).some(isMessage);
const isRunEvent = ({ sessionID, part }: Fields) => typeof sessionID === 'string' && isFields(part);

export const openCodeReader: LogReader = {
  format: 'opencode',
  canRead: ({ head }) =>
    head.some((record) => isExport(record) || isMessage(record) || isRunEvent(record)),

  *read(log) {
    const messagesBySession = new Map<unknown, Fields[]>();
    const partsByMessage = new Map<unknown, unknown[]>();
    const addMessage = (sessionId: unknown, message: Fields) =>
      memo(messagesBySession, sessionId, () => []).push(message);

    for (const record of log.records()) {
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
  },
};

/** OpenCode logs a message or a part again when it changes, so the last with each id is kept. */
function keepLatest(items: Fields[], getId: (item: Fields) => unknown): Fields[] {
  return [...new Map(items.map((item) => [asString(getId(item)) ?? item, item])).values()];
}

function readSession(info: Fields, allMessages: Fields[], log: LogFile): LoggedSession {
  const messages = keepLatest(allMessages, (message) => asFields(message.info).id);
  const subagent = info.parentID ? (asString(info.title) ?? 'sub-agent') : undefined;
  const folders = messages.map((message) => asString(asFields(asFields(message.info).path).cwd));
  return {
    id: asString(info.id),
    cwd: asString(info.directory) ?? folders.find(Boolean),
    steps: messages.flatMap((message) => readMessage(message, log, subagent)),
  };
}

function readMessage(message: Fields, log: LogFile, subagent: string | undefined): LoggedStep[] {
  const info = asFields(message.info);
  const parts = keepLatest(asFieldsList(message.parts), ({ id }) => id);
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
    const calls = parts.filter(({ type }) => type === 'tool').map((part) => readCall(part, cwd));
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

function readCall(part: Fields, cwd: unknown): ToolCall {
  const { input, output, error, status, metadata } = asFields(part.state);
  const call = createCall(part.callID, part.tool, input);
  // A command that fails still has the status "completed", so its code comes from the metadata.
  const { exit, truncated } = asFields(metadata);
  const outcome = { exitCode: exit, cwd, failed: status === 'error' };
  completeCall(call, asString(output ?? error) ?? '', outcome);
  if (truncated === true) call.cut = true;
  return call;
}
