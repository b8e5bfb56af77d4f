import { asFields, asFieldsList, isFields, type Fields } from '../../../platform/json-lines.js';
import { hashHistory, toKeyedSession, type LogReader, type Session } from '../reader.js';
import { conversationsIn, isMessage, stepsOfMessages, type Dialect } from './message-list.js';
import { fencedCall, functionCalls } from './text-calls.js';

const observation = /^(?:observation:|<returncode>|EXECUTION RESULT of|<tool_response>)/i;

const dialect: Dialect = {
  textCalls(reply, next) {
    const calls = functionCalls(reply);
    // In a plain chat, a block of shell is only advice.
    return calls.length || !observation.test(next) ? calls : fencedCall(reply);
  },
  interjection: (text, isAwaited) => (isAwaited || observation.test(text) ? undefined : text),
};

/** How many conversations may take turns in a request log. Holding all would hold a whole data set. */
const interleaved = 16;

const roles = new Set<unknown>(['system', 'developer', 'user', 'assistant']);
const isChat = (messages: Fields[]) =>
  messages.some((message) => isMessage(message) && roles.has(message.role));

export const openAiMessages: LogReader = {
  format: 'openai-messages',
  recognises: ({ head }) =>
    head.some(({ messages }) => isChat(asFieldsList(messages))) ||
    // Event streams hold messages too, but give each record a type.
    (isChat(head.slice(0, 1)) && head[0]?.type === undefined),
  *read(log) {
    const held: { session: Session; history: string[] }[] = [];
    const isStartOf = (part: string[], whole: string[]) => part.at(-1) === whole[part.length - 1];
    for (const record of conversationsIn(log)) {
      const reply = asFieldsList(asFields(record.response).choices)[0]?.message;
      const messages = [...asFieldsList(record.messages), ...[reply].filter(isFields)];
      const steps = stepsOfMessages(messages, dialect, (reason) => log.skip(reason));
      const history = hashHistory(steps);
      const earlier = held.findIndex((each) => isStartOf(each.history, history));
      if (earlier >= 0) held.splice(earlier, 1);
      else if (held.some((each) => isStartOf(history, each.history))) continue;
      // Separate runs in a data set can begin with the same words, but not with the same call ids.
      const isTraceable = reply ?? steps.find(({ source }) => source === 'agent')?.calls[0]?.id;
      held.push({ session: isTraceable ? toKeyedSession(steps, history) : { steps }, history });
      yield* held.splice(0, held.length - interleaved).map(({ session }) => session);
    }
    yield* held.map(({ session }) => session);
  },
};
