import { asString } from '../../../platform/json-lines.js';
import { placeCommands } from '../../readers/claude-tools.js';
import { unknownType, type LogReader, type Session } from '../reader.js';
import { Conversation } from './claude-conversation.js';

/** `result` and `stream_event` repeat what the messages say. */
const bookkeeping = new Set<unknown>([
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

/** What `claude -p --output-format stream-json` prints. One file may hold several runs. */
export const claudeStream: LogReader = {
  format: 'claude-stream-json',
  recognises: ({ head }) =>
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
    function finish(): Session {
      const steps = conversation.finish((why) => log.skip(why));
      placeCommands(steps.flatMap(({ calls, subagent }) => (subagent ? [] : calls)));
      return { id, cwd, steps };
    }

    for (const event of log.records()) {
      const { type } = event;
      const given = asString(event.session_id);
      if (event.subtype === 'init') {
        if (id && given !== id) {
          yield finish();
          conversation = new Conversation();
        }
        [id, cwd] = [given, asString(event.cwd)];
      }
      if (type === 'assistant') id ??= given;
      if (type === 'user' || type === 'assistant' || type === 'system') {
        if (conversation.isNew(event))
          conversation[type](event, asString(event.parent_tool_use_id));
      } else if (!bookkeeping.has(type)) log.skip(unknownType(type));
    }
    yield finish();
  },
};
