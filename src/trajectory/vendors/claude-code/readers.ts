import { asFields, asString, type Fields } from '../../../platform/json-lines.js';
import { skipUnknownType, type LoggedSession, type LogReader } from '../../logs/reader.js';
import { Conversation } from './conversation.js';
import { applyCwdResets } from './tools.js';
import { isMessageEvent } from './transcript.js';

const ignoredSessionTypes = new Set<unknown>([
  'agent-color',
  'agent-name',
  'agent-setting',
  'ai-title',
  'api-request',
  'api-request-blob',
  'api-request-route',
  'api-request-shape',
  'atis-latch',
  'attribution-snapshot',
  'call-started',
  'cost-state',
  'custom-title',
  'file-history-snapshot',
  'last-prompt',
  'mode',
  'permission-mode',
  'pr-link',
  'summary',
  'tag',
  'tools-used',
  'worktree-state',
]);

/** Reads the files under `~/.claude/projects`, in file order, since `parentUuid` may branch. */
export const claudeSessionReader: LogReader = {
  format: 'claude-code',
  canRead: ({ head }) =>
    head.some((record) => 'parentUuid' in record && 'sessionId' in record && 'uuid' in record) ||
    head.some(({ type }) => type === 'file-history-snapshot') ||
    head.some(({ type, leafUuid }) => type === 'summary' && leafUuid),

  *read(log) {
    const conversation = new Conversation();
    const subagentByRecord = new Map<unknown, string>();
    let id: string | undefined;
    let subagentSessionId: string | undefined;
    let cwd: string | undefined;

    /** Version 1 does not name sub-agents, so each is named after the first record of its chain. */
    function findSubagent({ isSidechain, agentId, uuid, parentUuid }: Fields): string | undefined {
      if (isSidechain !== true) return undefined;
      const name =
        asString(agentId) ?? subagentByRecord.get(parentUuid) ?? asString(uuid) ?? 'sub-agent';
      subagentByRecord.set(uuid, name);
      return name;
    }

    /** A progress record may wrap an event of a sub-agent. */
    function addProgress({ data, parentToolUseID }: Fields): void {
      const { type, message, agentId } = asFields(data);
      const event = asFields(message);
      if (type !== 'agent_progress' || !conversation.markSeen(event)) return;
      if (event.type === 'user' || event.type === 'assistant') {
        conversation.addEvent(event, asString(agentId ?? parentToolUseID) ?? 'sub-agent');
      }
    }

    for (const record of log.records()) {
      const { type, sessionId } = record;
      if (ignoredSessionTypes.has(type) || !conversation.markSeen(record)) continue;
      const subagent = findSubagent(record);
      cwd ??= asString(record.cwd);
      // A resumed session begins with the records of the earlier one, so the last id is its own.
      if (typeof sessionId === 'string' && (type === 'user' || type === 'assistant')) {
        if (subagent) subagentSessionId ??= `${sessionId}/${subagent}`;
        else id = sessionId;
      }
      if (isMessageEvent(record)) conversation.addEvent(record, subagent);
      else if (type === 'attachment') conversation.addAttachment(record, subagent);
      else if (type === 'progress') addProgress(record);
      else if (type === 'queue-operation') conversation.addQueueOperation(record);
      else skipUnknownType(log, type);
    }
    yield { id: id ?? subagentSessionId, cwd, steps: conversation.finish(log) };
  },
};

/** `result` and `stream_event` are ignored because they repeat what the messages say. */
const ignoredStreamTypes = new Set<unknown>([
  'auth_status',
  'control_request',
  'control_response',
  'keep_alive',
  'rate_limit_event',
  'result',
  'stream_event',
  'tool_progress',
  'tool_use_summary',
]);

/** Reads what `claude -p --output-format stream-json` prints. One file may hold several runs. */
export const claudeStreamReader: LogReader = {
  format: 'claude-stream-json',
  canRead: ({ head }) =>
    head.some(
      (event) =>
        'session_id' in event &&
        ((event.type === 'system' && event.subtype === 'init') ||
          (event.type === 'assistant' && 'parent_tool_use_id' in event)),
    ),

  *read(log) {
    let conversation = new Conversation();
    let id: string | undefined;
    let cwd: string | undefined;
    function finishSession(): LoggedSession {
      const steps = conversation.finish(log);
      applyCwdResets(steps);
      return { id, cwd, steps };
    }

    for (const event of log.records()) {
      const sessionId = asString(event.session_id);
      if (event.subtype === 'init') {
        if (id && sessionId !== id) {
          yield finishSession();
          conversation = new Conversation();
        }
        id = sessionId;
        cwd = asString(event.cwd);
      }
      if (event.type === 'assistant') id ??= sessionId;
      if (!isMessageEvent(event)) {
        if (!ignoredStreamTypes.has(event.type)) skipUnknownType(log, event.type);
      } else if (conversation.markSeen(event)) {
        conversation.addEvent(event, asString(event.parent_tool_use_id));
      }
    }
    yield finishSession();
  },
};
