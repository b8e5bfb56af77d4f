import { asFields, asString, type Fields } from '../../../platform/json-lines.js';
import { unknownType, type LogReader } from '../reader.js';
import { Conversation } from './claude-conversation.js';
import { PromptQueue } from './claude-queue.js';

const bookkeeping = new Set<unknown>([
  'agent-color',
  'agent-name',
  'agent-setting',
  'ai-title',
  'attribution-snapshot',
  'custom-title',
  'file-history-snapshot',
  'last-prompt',
  'mode',
  'permission-mode',
  'pr-link',
  'summary',
  'tag',
  'worktree-state',
]);

/** The instructions that an attachment puts before the model: a CLAUDE.md, or a hook's words. */
function instructionsIn({ type, content }: Fields): string | undefined {
  if (type === 'nested_memory') return asString(asFields(content).content);
  if (type !== 'hook_additional_context' && type !== 'hook_success') return undefined;
  return [content].flat().map(asString).join('\n');
}

/** The files under `~/.claude/projects`. Read in file order, since `parentUuid` branches. */
export const claudeSession: LogReader = {
  format: 'claude-code',
  recognises: ({ head }) =>
    head.some((record) => 'parentUuid' in record && 'sessionId' in record && 'uuid' in record) ||
    head.some(({ type }) => type === 'file-history-snapshot') ||
    head.some(({ type, leafUuid }) => type === 'summary' && leafUuid),

  *read(log) {
    const conversation = new Conversation();
    const queue = new PromptQueue(conversation);
    const chains = new Map<unknown, string>();
    let id: string | undefined;
    let subagentsId: string | undefined;
    let cwd: string | undefined;

    /** Version 1 names no sub-agent, so each is known by the first line of its chain. */
    function subagentOf({ isSidechain, agentId, uuid, parentUuid }: Fields): string | undefined {
      if (isSidechain !== true) return undefined;
      const name = asString(agentId) ?? chains.get(parentUuid) ?? asString(uuid) ?? 'sub-agent';
      chains.set(uuid, name);
      return name;
    }

    function onAttachment(record: Fields, subagent?: string): void {
      const attachment = asFields(record.attachment);
      const text = instructionsIn(attachment);
      if (text) conversation.say('system', text, record, subagent);
      if (attachment.type === 'queued_command') queue.attachment(record, subagent);
    }

    function onProgress({ data, parentToolUseID }: Fields): void {
      const { type, message, agentId } = asFields(data);
      const inner = asFields(message);
      if (type !== 'agent_progress' || !conversation.isNew(inner)) return;
      if (inner.type === 'user' || inner.type === 'assistant')
        conversation[inner.type](inner, asString(agentId ?? parentToolUseID) ?? 'sub-agent');
    }

    for (const record of log.records()) {
      const { type, sessionId } = record;
      if (bookkeeping.has(type) || !conversation.isNew(record)) continue;
      const subagent = subagentOf(record);
      cwd ??= asString(record.cwd);
      // A session that goes on from another begins with that one's lines, so the last id is its own.
      if (typeof sessionId === 'string' && (type === 'user' || type === 'assistant')) {
        if (subagent) subagentsId ??= `${sessionId}/${subagent}`;
        else id = sessionId;
      }
      if (type === 'user' || type === 'assistant' || type === 'system')
        conversation[type](record, subagent);
      else if (type === 'attachment') onAttachment(record, subagent);
      else if (type === 'progress') onProgress(record);
      else if (type === 'queue-operation') queue.operation(record);
      else log.skip(unknownType(type));
    }
    yield { id: id ?? subagentsId, cwd, steps: conversation.finish((why) => log.skip(why)) };
  },
};
