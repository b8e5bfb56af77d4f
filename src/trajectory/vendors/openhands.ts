// Reads the events of OpenHands, in its V0 and V1 formats. A conversation may be one file, or a
// folder with one file for each event.

import { basename, dirname, resolve } from 'node:path';
import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  isFields,
  type Fields,
} from '../../platform/json-lines.js';
import { skipUnknownType, type LogFile, type LoggedStep, type LogReader } from '../logs/reader.js';
import { renderContent, splitUserMessage } from '../messages.js';
import { completeCall, createCall, type CallOutcome } from '../tool-calls.js';
import { createStep, type ToolCall } from '../trajectory.js';

/** An observation is a system step until `joinObservations` moves it into the call it answers. */
interface EventStep extends LoggedStep {
  answers?: CallOutcome & { call: string };
}

export const openHandsReader: LogReader = {
  format: 'openhands',
  canRead: ({ head }) =>
    head.some((each) => isEvent(each) || listWrappedEvents(each).some(isEvent)),
  *read(log) {
    const events: Fields[] = [];
    for (const record of log.records()) {
      const wrapped = listWrappedEvents(record);
      if (wrapped.length) yield { steps: readEvents(wrapped, log) };
      else events.push(record);
    }
    // Files that hold a single event share their conversation's folder as the session's id.
    const id = events.length === 1 ? findConversationFolder(log.path) : undefined;
    yield { id, steps: readEvents(events, log) };
  },
};

/** Moves observations into their calls. Run it again after joining the steps of several files. */
export function joinObservations(steps: EventStep[]): EventStep[] {
  const unanswered = new Map<string, ToolCall>();
  const remaining: EventStep[] = [];
  for (const step of steps) {
    for (const call of step.calls) unanswered.set(call.id, call);
    const call = step.answers && unanswered.get(step.answers.call);
    if (call) {
      completeCall(call, step.message, step.answers);
      unanswered.delete(call.id);
    } else remaining.push(step);
  }
  return remaining;
}

function isV0Event(event: Fields): boolean {
  const isAction = typeof event.action === 'string' && isFields(event.args);
  const isObservation = typeof event.observation === 'string' && 'content' in event;
  const hasHeader = typeof event.id === 'number' && typeof event.source === 'string';
  return hasHeader && (isAction || isObservation);
}

function isV1Event({ kind, id, timestamp, source, action_id, tool_name }: Fields): boolean {
  return (
    /(?:Event|Observation)$|^Condensation/.test(asString(kind) ?? '') &&
    typeof id === 'string' &&
    typeof timestamp === 'string' &&
    (/^(?:user|agent|environment)$/.test(asString(source) ?? '') || Boolean(action_id ?? tool_name))
  );
}

function isEvent(record: Fields): boolean {
  return isV0Event(record) || isV1Event(record);
}

/** The API wraps events in `items`, and evaluation output in `history` (formerly in pairs). */
function listWrappedEvents({ items, history }: Fields): Fields[] {
  const events = items ?? history;
  return Array.isArray(events) ? asFieldsList(events.flat()) : [];
}

function findConversationFolder(path: string): string {
  const folder = dirname(resolve(path));
  return basename(folder) === 'events' ? dirname(folder) : folder;
}

function toId(value: unknown): string {
  return asString(value) ?? asInteger(value)?.toString() ?? '';
}

function readEvents(events: Fields[], log: LogFile): EventStep[] {
  const stepsByEvent = new Map<string, EventStep[]>();
  for (const [index, event] of events.entries()) {
    const steps = isV0Event(event) ? readV0Event(event) : readV1Event(event);
    if (!steps) skipUnknownType(log, event.kind);
    const timestamp = asString(event.timestamp);
    // V0 numbers the events of every conversation from zero, so a unique key needs the time too.
    const key = timestamp && `${toId(event.id)}@${timestamp}`;
    const keyed = steps?.map((step, part) => ({
      ...step,
      timestamp,
      key: key && `${key}:${part}`,
    }));
    stepsByEvent.set(key ?? String(index), keyed ?? []);
  }
  return joinObservations([...stepsByEvent.values()].flat());
}

function createObservation(callId: unknown, output: string, details: Fields, failed?: boolean) {
  const metadata = asFields(details.metadata);
  const exitCode = details.exit_code ?? metadata.exit_code;
  const answers = { call: toId(callId), exitCode, cwd: metadata.working_dir, failed };
  return { ...createStep('system', output), answers };
}

const ignoredV0Types = new Set<unknown>([
  'null',
  'agent_state_changed',
  'change_agent_state',
  'recall',
]);

function readV0Event(event: Fields): EventStep[] {
  const { action, observation, source } = event;
  const extras = asFields(event.extras);
  if (observation === 'recall') {
    const knowledge = asFieldsList(extras.microagent_knowledge).map(({ content }) => content);
    const texts = [extras.repo_instructions, ...knowledge].map(renderContent);
    return texts.filter(Boolean).map((text) => createStep('system', text));
  }
  if (ignoredV0Types.has(action ?? observation)) return [];
  if (typeof action !== 'string') {
    const failed = observation === 'error' || observation === 'user_rejected' || undefined;
    return [createObservation(event.cause, renderContent(event.content), extras, failed)];
  }

  const { thought, ...args } = asFields(event.args);
  const text = renderContent(args.content ?? event.message);
  if (action === 'message' && source === 'user') return splitUserMessage(text);
  // A person can run commands too, and those are not the agent's work.
  if (source !== 'agent' || action === 'system' || action.startsWith('condensation')) {
    return [createStep('system', text)];
  }
  if (action === 'message') return [createStep('agent', text)];
  const message = renderContent(thought) || renderContent(args.final_thought);
  return [createStep('agent', message, [createCall(toId(event.id), action, args)])];
}

/** Returns undefined for an unknown kind of event. */
function readV1Event(event: Fields): EventStep[] | undefined {
  switch (event.kind) {
    case 'SystemPromptEvent':
      return [createStep('system', renderContent([event.system_prompt, event.dynamic_context]))];
    case 'MessageEvent': {
      const { content, reasoning_content } = asFields(event.llm_message);
      const text = renderContent(content);
      if (event.source === 'agent') {
        return [{ ...createStep('agent', text), reasoning: asString(reasoning_content) }];
      }
      const steps = event.source === 'user' ? splitUserMessage(text) : [createStep('system', text)];
      const skills = renderContent(event.extended_content);
      return skills ? [...steps, createStep('system', skills)] : steps;
    }
    case 'ActionEvent': {
      const args = event.action ?? asFields(event.tool_call).arguments;
      const calls = [createCall(event.id, event.tool_name, args)];
      const reasoning = asString(event.reasoning_content);
      return [{ source: 'agent', message: renderContent(event.thought), calls, reasoning }];
    }
    case 'ObservationEvent': {
      const details = asFields(event.observation);
      const output = renderContent(details.content ?? details.output);
      return [createObservation(event.action_id, output, details, details.is_error === true)];
    }
    case 'UserRejectObservation':
      return [createObservation(event.action_id, renderContent(event.rejection_reason), {}, true)];
    case 'AgentErrorEvent':
      return [createStep('system', renderContent(event.error))];
    case 'Condensation':
      return [createStep('system', renderContent(event.summary))];
    case 'CondensationRequest':
    case 'ConversationStateUpdateEvent':
    case 'PauseEvent':
      return [];
    default:
      return undefined;
  }
}
