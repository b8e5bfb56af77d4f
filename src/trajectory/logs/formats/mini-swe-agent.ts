import { asFieldsList, asString, type Fields } from '../../../platform/json-lines.js';
import type { LogReader } from '../reader.js';
import { conversationsIn, stepsOfMessages, wordsOf, type Dialect } from './message-list.js';
import { fencedCall } from './text-calls.js';

const typedByPerson =
  /^(?:The user added a new task|Interrupted by user|Command not executed\. The user rejected your command with the following message): /;

const dialect: Dialect = {
  textCalls: (reply, next) =>
    /^(?:Please always provide EXACTLY ONE|Format error|Command not executed)/.test(next)
      ? []
      : fencedCall(reply),
  interjection: (text) => (typedByPerson.test(text) ? text.replace(typedByPerson, '') : undefined),
};

const isOwnMessage = (message: Fields) =>
  message.type === undefined &&
  (message.role === 'user'
    ? wordsOf(message).startsWith('<returncode>')
    : message.role === 'system' && wordsOf(message).includes('```mswea_bash_command'));

export const miniSweAgent: LogReader = {
  format: 'mini-swe-agent',
  recognises: ({ head }) =>
    head.some(
      (record) =>
        asString(record.trajectory_format)?.startsWith('mini-swe-agent') ?? isOwnMessage(record),
    ),
  *read(log) {
    for (const { messages } of conversationsIn(log))
      yield {
        steps: stepsOfMessages(asFieldsList(messages), dialect, (reason) => log.skip(reason)),
      };
  },
};
