import { asFields, asFieldsList, asString, type Fields } from '../../../platform/json-lines.js';
import { unknownType, type LoggedStep, type LogReader } from '../reader.js';
import { callOf } from './gemini-calls.js';
import { said } from './harness-text.js';

const injected =
  /^(?:<(?:session_context|state_snapshot|hook_context)>|System: |This is the Gemini CLI\. |I ran the following shell command:|Here is (?:the user's editor context|a summary of changes in the user's editor))/;
const notices = new Set<unknown>(['info', 'warning', 'error']);

const textOf = (content: unknown) =>
  (
    asString(content) ??
    asFieldsList(content)
      .flatMap(({ text, thought }) => (thought ? [] : (asString(text) ?? [])))
      .join('\n')
  ).trim();

function agentStep(message: Fields, responses: Map<unknown, Fields>): LoggedStep {
  const reasoning = asFieldsList(message.thoughts)
    .map(({ subject, description }) => [subject, description].filter(asString).join(': '))
    .join('\n\n');
  return {
    source: 'agent',
    message: textOf(message.content),
    calls: asFieldsList(message.toolCalls).map((call) => callOf(call, responses)),
    ...(reasoning && { reasoning }),
  };
}

/** A slash command or an `@file` is expanded for the model. `displayContent` is what was typed. */
function userSteps({ content, displayContent }: Fields, isBrief: boolean): LoggedStep[] {
  const [text, typed] = [textOf(content), textOf(displayContent)];
  const context = said('system', text);
  if (isBrief || (!typed && injected.test(text))) return [context];
  const prompt = said('user', typed || text);
  return prompt.message === text ? [prompt] : [prompt, context];
}

/** The files under `~/.gemini/tmp/<project>/chats`: one document, or a header and its updates. */
export const geminiCli: LogReader = {
  format: 'gemini-cli',
  recognises: ({ head }) => head.some((record) => 'sessionId' in record && 'projectHash' in record),

  *read(log) {
    let header: Fields = {};
    const messages = new Map<unknown, Fields>();
    const responses = new Map<unknown, Fields>();
    function put(message: Fields): void {
      const id = asString(message.id) ?? messages.size;
      messages.set(id, { ...messages.get(id), ...message });
      for (const { functionResponse } of asFieldsList(message.content))
        if (functionResponse)
          responses.set(asFields(functionResponse).id, asFields(functionResponse));
    }

    // What a rewind or a snapshot drops from the model's history did happen, so it is kept.
    for (const record of log.records()) {
      if ('projectHash' in record) {
        header = record;
        asFieldsList(record.messages).forEach(put);
      } else if ('$set' in record) {
        for (const message of asFieldsList(asFields(record.$set).messages))
          if (!messages.has(message.id)) put(message);
      } else if (!('$rewindTo' in record)) put(record);
    }

    const id = asString(header.sessionId);
    // A sub-agent may be logged under the id of its parent's session.
    const subagent =
      header.kind === 'subagent' ? `${id ?? ''}/${asString(header.startTime) ?? ''}` : undefined;
    function stepsOf(message: Fields): LoggedStep[] {
      if (message.type === 'gemini') return [agentStep(message, responses)];
      if (message.type === 'user') return userSteps(message, subagent !== undefined);
      if (!notices.has(message.type)) log.skip(unknownType(message.type));
      return [];
    }
    const steps = [...messages.values()].flatMap((message) => {
      const [key, timestamp] = [asString(message.id), asString(message.timestamp)];
      return stepsOf(message)
        .filter((step) => Boolean(step.message || step.calls.length || step.reasoning))
        .map((step, at) => ({
          ...step,
          // The opening context has the same id in every session.
          ...(key?.includes('-') && { key: at ? `${key}:context` : key }),
          ...(timestamp && { timestamp }),
          ...(subagent && { subagent }),
        }));
    });
    yield { id: subagent ?? id, steps };
  },
};
