import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  isFields,
  type Fields,
} from '../../../platform/json-lines.js';
import { completeCall, createCall } from '../../tool-calls.js';
import type { ToolCall } from '../../trajectory.js';
import { unknownType, type Log, type LoggedStep, type LogReader, type Session } from '../reader.js';
import { said } from './harness-text.js';

const partTypes = new Set<unknown>(
  'text reasoning tool file agent subtask step-start step-finish snapshot patch retry compaction'.split(
    ' ',
  ),
);

function callOf(part: Fields, cwd: unknown): ToolCall {
  const { input, output, error, status, metadata } = asFields(part.state);
  const call = createCall(part.callID, part.tool, input);
  // A command that fails is still "completed".
  const { exit, truncated } = asFields(metadata);
  completeCall(call, asString(output ?? error) ?? '', {
    exitCode: exit,
    cwd,
    failed: status === 'error',
  });
  if (truncated === true) call.cut = true;
  return call;
}

function timeOf(info: Fields): string | undefined {
  const time = new Date(asInteger(asFields(info.time).created) ?? NaN);
  return Number.isNaN(time.getTime()) ? undefined : time.toISOString();
}

/** A part is sent again as it changes, so the last with each id stands. */
const latest = (items: Fields[], idOf: (item: Fields) => unknown) => [
  ...new Map(items.map((item) => [asString(idOf(item)) ?? item, item])).values(),
];

function stepsOf(message: Fields, log: Log, subagent: string | undefined): LoggedStep[] {
  const info = asFields(message.info);
  const parts = latest(asFieldsList(message.parts), ({ id }) => id);
  for (const { type } of parts) if (!partTypes.has(type)) log.skip(unknownType(type));
  const text = (type: string, isSynthetic = false) =>
    parts
      .filter((part) => part.type === type && (part.synthetic === true) === isSynthetic)
      .map((part) => asString(part.text))
      .join('\n');
  const steps = [said('system', text('text', true))];
  if (info.role === 'assistant' && info.summary !== true) {
    const { cwd } = asFields(info.path);
    const calls = parts.filter(({ type }) => type === 'tool').map((part) => callOf(part, cwd));
    const reasoning = text('reasoning') || undefined;
    steps.push({ source: 'agent', message: text('text'), calls, reasoning });
  } else steps.push(said(info.role === 'user' && !subagent ? 'user' : 'system', text('text')));
  const id = asString(info.id);
  return steps
    .filter((step) => step.message || step.calls.length || step.reasoning)
    .map((step, at) => ({ ...step, subagent, timestamp: timeOf(info), key: id && `${id}:${at}` }));
}

function sessionOf(info: Fields, given: Fields[], log: Log): Session {
  const messages = latest(given, (message) => asFields(message.info).id);
  const subagent = info.parentID ? (asString(info.title) ?? 'sub-agent') : undefined;
  const folders = messages.map((message) => asString(asFields(asFields(message.info).path).cwd));
  return {
    id: asString(info.id),
    cwd: asString(info.directory) ?? folders.find(Boolean),
    steps: messages.flatMap((message) => stepsOf(message, log, subagent)),
  };
}

const isMessage = ({ info, parts }: Fields) => 'role' in asFields(info) && Array.isArray(parts);
const isExport = ({ messages }: Fields) => asFieldsList(messages).some(isMessage);
const isRunEvent = ({ sessionID, part }: Fields) => typeof sessionID === 'string' && isFields(part);

export const openCode: LogReader = {
  format: 'opencode',
  recognises: ({ head }) =>
    head.some((each) => isExport(each) || isMessage(each) || isRunEvent(each)),
  *read(log) {
    const sessions = new Map<unknown, Fields[]>();
    const streamed = new Map<unknown, unknown[]>();
    function add(session: unknown, message: Fields): void {
      if (!sessions.has(session)) sessions.set(session, []);
      sessions.get(session)?.push(message);
    }
    for (const record of log.records()) {
      if (isExport(record))
        yield sessionOf(asFields(record.info), asFieldsList(record.messages), log);
      else if (isMessage(record)) add(asFields(record.info).sessionID, record);
      else if (isRunEvent(record)) {
        // `run --format json` prints the parts of replies, and neither the messages nor the prompt.
        const id = asFields(record.part).messageID;
        const parts = streamed.get(id) ?? [];
        const info = { id, role: 'assistant', time: { created: record.timestamp } };
        if (!parts.length) add(record.sessionID, { info, parts });
        parts.push(record.part);
        streamed.set(id, parts);
      } else log.skip(unknownType(record.type));
    }
    for (const [id, messages] of sessions) yield sessionOf({ id }, messages, log);
  },
};
