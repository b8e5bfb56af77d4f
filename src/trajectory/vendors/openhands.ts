import { basename, dirname, resolve } from 'node:path';
import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  isFields,
  type Fields,
} from '../../platform/json-lines.js';
import { said, userSteps } from '../logs/formats/harness-text.js';
import { unknownType, type Log, type LoggedStep, type LogReader } from '../logs/reader.js';
import { textOf } from '../readers/claude-tools.js';
import { completeCall, createCall, type CallOutcome } from '../tool-calls.js';
import type { ToolCall } from '../trajectory.js';

/** An observation stays a system step, marked with its call's id, until it meets that call. */
export interface EventStep extends LoggedStep {
  answers?: CallOutcome & { call: string };
}

/** Moves observations into their calls. Steps from one file for each event need it once in order. */
export function joinObservations(steps: EventStep[]): EventStep[] {
  const waiting = new Map<string, ToolCall>();
  return steps.filter(({ calls, message, answers }) => {
    for (const call of calls) waiting.set(call.id, call);
    const call = answers && waiting.get(answers.call);
    if (!call) return true;
    completeCall(call, message, answers);
    waiting.delete(answers.call);
    return false;
  });
}

const idOf = (value: unknown) => asString(value) ?? asInteger(value)?.toString() ?? '';

function observed(call: unknown, output: string, details: Fields, failed?: boolean): EventStep {
  const metadata = asFields(details.metadata);
  const exitCode = details.exit_code ?? metadata.exit_code;
  const answers = { call: idOf(call), exitCode, cwd: metadata.working_dir, failed };
  return { ...said('system', output), answers };
}

const silentV0 = new Set<unknown>(['null', 'agent_state_changed', 'change_agent_state', 'recall']);

function fromV0(event: Fields): EventStep[] {
  const { action, observation, source } = event;
  const { thought, ...given } = asFields(event.args);
  if (observation === 'recall') {
    const { repo_instructions, microagent_knowledge } = asFields(event.extras);
    const texts = [
      repo_instructions,
      ...asFieldsList(microagent_knowledge).map((each) => each.content),
    ];
    return texts
      .map(textOf)
      .filter(Boolean)
      .map((text) => said('system', text));
  }
  if (silentV0.has(action ?? observation)) return [];
  if (typeof action !== 'string') {
    const failed = observation === 'error' || observation === 'user_rejected' || undefined;
    return [observed(event.cause, textOf(event.content), asFields(event.extras), failed)];
  }
  const text = textOf(given.content ?? event.message);
  if (action === 'message' && source === 'user') return userSteps(text);
  // A person can run commands too, and those are not the agent's work.
  if (source !== 'agent' || action === 'system' || action.startsWith('condensation'))
    return [said('system', text)];
  if (action === 'message') return [said('agent', text)];
  const message = textOf(thought) || textOf(given.final_thought);
  return [{ source: 'agent', message, calls: [createCall(idOf(event.id), action, given)] }];
}

function fromV1(event: Fields): EventStep[] | undefined {
  switch (event.kind) {
    case 'SystemPromptEvent':
      return [said('system', textOf([event.system_prompt, event.dynamic_context]))];
    case 'MessageEvent': {
      const { content, reasoning_content } = asFields(event.llm_message);
      const text = textOf(content);
      if (event.source === 'agent')
        return [{ ...said('agent', text), reasoning: asString(reasoning_content) }];
      const skills = textOf(event.extended_content);
      return [
        ...(event.source === 'user' ? userSteps(text) : [said('system', text)]),
        ...(skills ? [said('system', skills)] : []),
      ];
    }
    case 'ActionEvent': {
      const given = event.action ?? asFields(event.tool_call).arguments;
      const calls = [createCall(event.id, event.tool_name, given)];
      const reasoning = asString(event.reasoning_content);
      return [{ source: 'agent', message: textOf(event.thought), calls, reasoning }];
    }
    case 'ObservationEvent': {
      const details = asFields(event.observation);
      const output = textOf(details.content ?? details.output);
      return [observed(event.action_id, output, details, details.is_error === true)];
    }
    case 'UserRejectObservation':
      return [observed(event.action_id, textOf(event.rejection_reason), {}, true)];
    case 'AgentErrorEvent':
      return [said('system', textOf(event.error))];
    case 'Condensation':
      return [said('system', textOf(event.summary))];
    case 'CondensationRequest':
    case 'ConversationStateUpdateEvent':
    case 'PauseEvent':
      return [];
    default:
      return undefined;
  }
}

const isV0 = (event: Fields) =>
  typeof event.id === 'number' &&
  typeof event.source === 'string' &&
  ((typeof event.action === 'string' && isFields(event.args)) ||
    (typeof event.observation === 'string' && 'content' in event));

const isV1 = ({ kind, id, timestamp, source, action_id, tool_name }: Fields) =>
  /(?:Event|Observation)$|^Condensation/.test(asString(kind) ?? '') &&
  typeof id === 'string' &&
  typeof timestamp === 'string' &&
  (/^(?:user|agent|environment)$/.test(asString(source) ?? '') || Boolean(action_id ?? tool_name));

const isEvent = (record: Fields) => isV0(record) || isV1(record);

/** The API wraps events in `items`, and evaluation output in `history`, where old runs pair them. */
function wrappedIn({ items, history }: Fields): Fields[] {
  const events = items ?? history;
  return Array.isArray(events) ? asFieldsList(events.flat()) : [];
}

function stepsOf(events: Fields[], log: Log): EventStep[] {
  const steps = new Map<string, EventStep[]>();
  for (const [at, event] of events.entries()) {
    const own = isV0(event) ? fromV0(event) : fromV1(event);
    if (!own) log.skip(unknownType(event.kind));
    const timestamp = asString(event.timestamp);
    // V0 numbers each conversation's events from zero, so it takes the time to tell them apart.
    const key = timestamp && `${idOf(event.id)}@${timestamp}`;
    const keyed = own?.map((step, part) => ({ ...step, timestamp, key: key && `${key}:${part}` }));
    steps.set(key ?? String(at), keyed ?? []);
  }
  return joinObservations([...steps.values()].flat());
}

function conversationFolder(path: string): string {
  const folder = dirname(resolve(path));
  return basename(folder) === 'events' ? dirname(folder) : folder;
}

export const openHands: LogReader = {
  format: 'openhands',
  recognises: ({ head }) => head.some((each) => isEvent(each) || wrappedIn(each).some(isEvent)),
  *read(log) {
    const events: Fields[] = [];
    for (const record of log.records()) {
      const wrapped = wrappedIn(record);
      if (wrapped.length) yield { steps: stepsOf(wrapped, log) };
      else events.push(record);
    }
    const id = events.length === 1 ? conversationFolder(log.path) : undefined;
    yield { id, steps: stepsOf(events, log) };
  },
};
