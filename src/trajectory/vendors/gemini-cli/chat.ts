// Reads the files under `~/.gemini/tmp/<project>/chats`. A file is either one JSON document, or a
// header line followed by lines that add or update messages.

import { asFields, asFieldsList, asString, type Fields } from '../../../platform/json-lines.js';
import { skipUnknownType, type LogFile, type LogReader } from '../../logs/reader.js';
import { listTextBlocks } from '../../messages.js';
import { createStep, hasContent, type Step } from '../../trajectory.js';
import { readCall, type SavedOutputReader } from './tools.js';

const injectedText =
  /^(?:<(?:session_context|state_snapshot|hook_context)>|System: |This is the Gemini CLI\. |I ran the following shell command:|Here is (?:the user's editor context|a summary of changes in the user's editor))/;

const ignoredTypes = new Set<unknown>(['info', 'warning', 'error']);

type ChatFile = Pick<LogFile, 'records' | 'skip'>;

export const geminiCliReader: LogReader = {
  format: 'gemini-cli',
  canRead: ({ head }) => head.some((record) => 'sessionId' in record && 'projectHash' in record),
  read: (log) => [readChat(log).session],
};

/**
 * Reads the messages that `earlier`, an older state of the same file, lacks. `endsWithAnswer` is
 * true when the last of them is the model's and calls no tool.
 */
export function readChat(log: ChatFile, readSaved?: SavedOutputReader, earlier?: ChatFile) {
  const { header, messages: all, responses } = collectMessages(log);
  const earlierIds = new Set(earlier && collectMessages(earlier).messages.map(({ id }) => id));
  const messages = all.filter((message) => !earlierIds.has(message.id) && !isCopiedAnswer(message));
  const id = asString(header.sessionId);
  // A sub-agent may be logged under its parent's session id, so its start time is added.
  const subagent =
    header.kind === 'subagent' ? `${id ?? ''}/${asString(header.startTime) ?? ''}` : undefined;

  function readMessage(message: Fields): Step[] {
    if (message.type === 'gemini') return [readReply(message, responses, readSaved)];
    if (message.type === 'user') return readUserMessage(message, subagent !== undefined);
    if (!ignoredTypes.has(message.type)) skipUnknownType(log, message.type);
    return [];
  }

  const steps = messages.flatMap((message) => {
    const key = asString(message.id);
    const timestamp = asString(message.timestamp);
    return readMessage(message)
      .filter(hasContent)
      .map((step, index) => ({
        ...step,
        // Only a UUID can serve as a key. The opening context has the same id in every session.
        ...(key?.includes('-') && { key: index ? `${key}:context` : key }),
        ...(timestamp && { timestamp }),
        ...(subagent && { subagent }),
      }));
  });
  const last = messages.at(-1);
  const endsWithAnswer = last?.type === 'gemini' && !asFieldsList(last.toolCalls).length;
  return { session: { id: subagent ?? id, steps }, endsWithAnswer };
}

/**
 * After compressing a conversation, the CLI logs the answers that it kept again, under new ids.
 * Unlike an answer from the model, such a copy is a list of parts and names no model.
 */
const isCopiedAnswer = ({ type, model, content, toolCalls }: Fields) =>
  type === 'gemini' && !model && !toolCalls && asFieldsList(content).length > 0;

/** Applies the file's updates. What a rewind, patch or snapshot drops or shortens is kept whole. */
function collectMessages(log: ChatFile) {
  let header: Fields = {};
  const messages = new Map<unknown, Fields>();
  const responses = new Map<unknown, Fields>();
  function update(message: Fields): void {
    const id = asString(message.id) ?? messages.size;
    messages.set(id, { ...messages.get(id), ...message });
    for (const part of asFieldsList(message.content)) {
      const response = asFields(part.functionResponse);
      if (part.functionResponse) responses.set(response.id, response);
    }
  }

  for (const record of log.records()) {
    if ('projectHash' in record) {
      header = record;
      asFieldsList(record.messages).forEach(update);
    } else if ('$set' in record) {
      for (const message of asFieldsList(asFields(record.$set).messages)) {
        if (!messages.has(message.id)) update(message);
      }
    } else if (!('$rewindTo' in record || '$patch' in record)) update(record);
  }
  return { header, messages: [...messages.values()], responses };
}

function readContent(content: unknown): string {
  const parts = asFieldsList(content).filter(({ thought }) => !thought);
  const texts = typeof content === 'string' ? [content] : listTextBlocks(parts);
  return texts.join('\n').trim();
}

/** A slash command or an `@file` is expanded for the model. `displayContent` is what was typed. */
function readUserMessage({ content, displayContent }: Fields, isToSubagent: boolean): Step[] {
  const text = readContent(content);
  const typed = readContent(displayContent);
  const context = createStep('system', text);
  if (isToSubagent || (!typed && injectedText.test(text))) return [context];
  const prompt = createStep('user', typed || text);
  return prompt.message === text ? [prompt] : [prompt, context];
}

/** `responses` holds, by call id, the results that came in later messages. */
function readReply(
  message: Fields,
  responses: Map<unknown, Fields>,
  readSaved?: SavedOutputReader,
): Step {
  const reasoning = asFieldsList(message.thoughts)
    .map(({ subject, description }) => [subject, description].filter(asString).join(': '))
    .join('\n\n');
  const calls = asFieldsList(message.toolCalls).map((entry) => {
    const inline = asFieldsList(entry.result).find((part) => part.functionResponse);
    const { response } = asFields(inline?.functionResponse ?? responses.get(entry.id));
    return readCall(entry, asFields(response), readSaved);
  });
  const step = createStep('agent', readContent(message.content), calls);
  return reasoning ? { ...step, reasoning } : step;
}
