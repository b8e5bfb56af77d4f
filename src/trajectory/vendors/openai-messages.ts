// Reads plain chat messages: a data set with one conversation in each record, or a proxy's log in
// which each request repeats the conversation so far.

import { takeFirst } from '../../platform/collections.js';
import { asFields, asFieldsList, isFields, type Fields } from '../../platform/json-lines.js';
import { readChatSteps, readConversations, type ChatDialect } from '../logs/chat.js';
import { hashHistory, toKeyedSession, type LoggedSession, type LogReader } from '../logs/reader.js';
import { findFencedCalls, findTaggedCalls } from '../messages.js';

const toolOutput = /^(?:observation:|<returncode>|EXECUTION RESULT of|<tool_response>)/i;

const dialect: ChatDialect = {
  findCalls(reply, nextMessage) {
    const calls = findTaggedCalls(reply);
    // A shell block is only advice, unless the next message is its output.
    return calls.length || !toolOutput.test(nextMessage) ? calls : findFencedCalls(reply);
  },
  findPrompt: (text, isOutputExpected) =>
    isOutputExpected || toolOutput.test(text) ? undefined : text,
};

/** This many conversations may alternate in a proxy's log. The limit keeps memory use bounded. */
const maxOpenConversations = 16;

const roles = new Set<unknown>(['system', 'developer', 'user', 'assistant']);

function isChatMessage(record: Fields = {}): boolean {
  return roles.has(record.role) && ('content' in record || 'tool_calls' in record);
}

/** Both arguments come from `hashHistory`, so comparing one hash compares everything before it. */
function isPrefix(shorter: string[], longer: string[]): boolean {
  return shorter.at(-1) === longer[shorter.length - 1];
}

export const openAiMessagesReader: LogReader = {
  format: 'openai-messages',
  canRead: ({ head }) =>
    head.some(({ messages }) => asFieldsList(messages).some(isChatMessage)) ||
    // Event streams hold messages too, but they give each record a type.
    (isChatMessage(head[0]) && head[0]?.type === undefined),

  *read(log) {
    const open: { session: LoggedSession; history: string[] }[] = [];
    for (const record of readConversations(log)) {
      const messages = asFieldsList(record.messages);
      const reply = asFieldsList(asFields(record.response).choices)[0]?.message;
      if (isFields(reply)) messages.push(reply);
      const steps = readChatSteps(messages, dialect, log);
      const history = hashHistory(steps);
      // Of two records where one continues the other, only the longer is kept.
      const earlier = takeFirst(open, (other) => isPrefix(other.history, history));
      if (!earlier && open.some((other) => isPrefix(history, other.history))) continue;
      // Separate runs in a data set can begin with the same words, but not with the same call ids.
      const canBeKeyed = reply ?? steps.find(({ source }) => source === 'agent')?.calls[0]?.id;
      open.push({ session: canBeKeyed ? toKeyedSession(steps, history) : { steps }, history });
      yield* open.splice(0, open.length - maxOpenConversations).map(({ session }) => session);
    }
    yield* open.map(({ session }) => session);
  },
};
