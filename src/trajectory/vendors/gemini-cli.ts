// Reads the files under `~/.gemini/tmp/<project>/chats`. A file is either one JSON document, or a
// header line followed by lines that add or update messages.

import { asFields, asFieldsList, asString, type Fields } from '../../platform/json-lines.js';
import { skipUnknownType, type LogFile, type LogReader } from '../logs/reader.js';
import { listTextBlocks } from '../messages.js';
import { asStrings, createBareCall } from '../tool-calls.js';
import { createStep, hasContent, type Step, type ToolCall } from '../trajectory.js';

const injectedText =
  /^(?:<(?:session_context|state_snapshot|hook_context)>|System: |This is the Gemini CLI\. |I ran the following shell command:|Here is (?:the user's editor context|a summary of changes in the user's editor))/;

const ignoredTypes = new Set<unknown>(['info', 'warning', 'error']);

const fileTools = new Map<string, 'read' | 'wrote'>([
  ['read_file', 'read'],
  ['read_many_files', 'read'],
  ['replace', 'wrote'],
  ['write_file', 'wrote'],
]);

export const geminiCliReader: LogReader = {
  format: 'gemini-cli',
  canRead: ({ head }) => head.some((record) => 'sessionId' in record && 'projectHash' in record),

  *read(log) {
    const { header, messages, responses } = collectMessages(log);
    const id = asString(header.sessionId);
    // A sub-agent may be logged under its parent's session id, so its start time is added.
    const subagent =
      header.kind === 'subagent' ? `${id ?? ''}/${asString(header.startTime) ?? ''}` : undefined;

    function readMessage(message: Fields): Step[] {
      if (message.type === 'gemini') return [readReply(message, responses)];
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
    yield { id: subagent ?? id, steps };
  },
};

/** Applies the file's updates. A message that a rewind or snapshot drops is still kept. */
function collectMessages(log: LogFile) {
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
    } else if (!('$rewindTo' in record)) update(record);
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

function readReply(message: Fields, responses: Map<unknown, Fields>): Step {
  const reasoning = asFieldsList(message.thoughts)
    .map(({ subject, description }) => [subject, description].filter(asString).join(': '))
    .join('\n\n');
  const calls = asFieldsList(message.toolCalls).map((call) => readCall(call, responses));
  const step = createStep('agent', readContent(message.content), calls);
  return reasoning ? { ...step, reasoning } : step;
}

/** `responses` holds, by call id, the results that came in later messages. */
function readCall(entry: Fields, responses: Map<unknown, Fields>): ToolCall {
  const { id, name, status } = entry;
  const args = asFields(entry.args);
  const inline = asFieldsList(entry.result).find((part) => part.functionResponse)?.functionResponse;
  const response = asFields(asFields(inline ?? responses.get(id)).response);
  const call = createBareCall(id, name, args);
  call.output = asString(response.output ?? response.error ?? entry.resultDisplay) ?? '';
  if (status === 'success') call.exitCode = 0;
  if (status === 'error') call.exitCode = 1;

  // A command that the user declined was attempted, but did not run.
  const wasDeclined =
    status === 'cancelled' && /did not allow|denied/.test(call.output.slice(0, 200));
  if (call.tool === 'run_shell_command' && typeof args.command === 'string' && !wasDeclined) {
    call.command = args.command;
    const cwd = asString(args.dir_path ?? args.directory);
    if (cwd) call.cwd = cwd;
    if (status === 'success') call.exitCode = findExitCode(call.output);
  }
  const effect = fileTools.get(call.tool);
  if (effect && status === 'success') {
    call[effect] = asStrings(args.file_path ?? args.absolute_path ?? args.paths ?? args.include);
  }
  return call;
}

/** Gemini CLI prints the exit code after the output. Its later versions leave out a code of 0. */
function findExitCode(output: string): number | null {
  const end = output.slice(-500);
  const code = [...end.matchAll(/^Exit Code: (.+)/gm)].at(-1)?.[1];
  if (code) return /^-?\d+$/.test(code) ? Number(code) : null;
  const isUnfinished = /^Command (?:was|moved|is running)/.test(output) || /^Signal: /m.test(end);
  return isUnfinished ? null : 0;
}
