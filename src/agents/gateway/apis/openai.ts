// OpenAI's Responses API, and the chat completions that most other servers copy.

import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  parseFields,
  type Fields,
} from '../../../platform/json-lines.js';
import { joinTextBlocks, listBlocks } from '../../../trajectory/messages.js';
import type { AnswerContent, ModelApi, RequestMessage, Route, TokenUsage } from './api.js';

const routes = new Map<string, Omit<Route, 'path'>>([
  ['/v1/responses', {}],
  ['/v1/responses/compact', { repeatsCalls: true }],
  ['/v1/chat/completions', { hidesUsage: true }],
]);

/** With these reasons, a server ends an answer that it failed to finish. */
const failureReasons: unknown[] = [
  'error',
  'abort',
  'insufficient_system_resource',
  'network_error',
];

export const openai: ModelApi = {
  vendor: {
    key: { endpoint: 'https://api.openai.com/v1', key_env: 'OPENAI_API_KEY' },
    subscription: {
      endpoint: 'https://chatgpt.com/backend-api/codex',
      key_env: 'CODEX_ACCESS_TOKEN',
    },
  },
  getKeyHeaders: (key) => ({ authorization: `Bearer ${key}` }),
  getClientEnv: (url, token) => ({
    OPENAI_BASE_URL: `${url}/v1`,
    OPENAI_API_BASE: `${url}/v1`,
    OPENAI_API_KEY: token,
  }),

  findRoute(path, query) {
    const route = routes.get(path);
    return route && { ...route, path: path.slice('/v1'.length) + query };
  },

  readOutputLimit: ({ max_tokens, max_completion_tokens, max_output_tokens, n }) => ({
    tokens: asInteger(max_tokens ?? max_completion_tokens ?? max_output_tokens),
    answers: asInteger(n),
  }),

  readMessages: ({ instructions, messages, input }) => [
    { role: 'system', content: instructions },
    ...(typeof input === 'string' ? [{ role: 'user', content: input }] : []),
    ...[...asFieldsList(messages), ...asFieldsList(input)].map(readItem),
  ],

  readEvent(event, content) {
    const answer = asFields(event.response ?? event);
    const choices = asFieldsList(event.choices);
    for (const choice of choices) addChatChoice(choice, content);
    if (event.type === 'response.output_item.done') addResponsesItem(asFields(event.item), content);
    // The last event of the Responses API lists every item again.
    const items = asFieldsList(answer.output);
    if (items.length) content.text = '';
    for (const item of items) addResponsesItem(item, content);

    const failedChoice = choices.find((choice) => failureReasons.includes(choice.finish_reason));
    const isLast =
      event.type === 'response.completed' ||
      event.type === 'response.incomplete' ||
      Array.isArray(event.output) ||
      choices.some((choice) => choice.finish_reason);
    const written: Fields = {
      ...asFields(choices[0]?.delta ?? choices[0]?.message),
      role: undefined,
    };
    const isRefusal =
      Boolean(written.refusal) || items.some((item) => listBlocks(item, 'refusal').length > 0);
    const reason = asFields(answer.incomplete_details).reason ?? choices[0]?.finish_reason;
    return {
      usage: readUsage(asFields(answer.usage)),
      isLast,
      isOpening: event.choices
        ? !isLast && !Object.values(written).some(Boolean)
        : /^response\.(created|queued|in_progress)$/.test(String(event.type)),
      stopReason: isRefusal ? 'refusal' : asString(reason),
      error: event.type === 'error' ? event : (answer.error ?? failedChoice),
      model: asString(answer.model),
    };
  },
};

function readItem({ role, type, content, tool_call_id, call_id, output }: Fields): RequestMessage {
  if (role === 'tool' || role === 'function') {
    return { role: 'tool', content, callKey: tool_call_id ?? '' };
  }
  if (asString(type)?.endsWith('_output')) {
    return { role: 'tool', content: output, callKey: call_id };
  }
  // An item without a role is the model's call or reasoning, which a server may leave out.
  return role ? { role, content } : { role: 'assistant', content: '' };
}

function readUsage(usage: Fields): TokenUsage {
  const input = asInteger(usage.input_tokens ?? usage.prompt_tokens);
  const details = asFields(usage.input_tokens_details ?? usage.prompt_tokens_details);
  const cached = asInteger(details.cached_tokens);
  const cacheWrites = asInteger(details.cache_write_tokens);
  const output = asInteger(usage.output_tokens ?? usage.completion_tokens);
  // Some providers count reasoning tokens only in the total.
  const totalMinusInput = (asInteger(usage.total_tokens) ?? 0) - (input ?? Infinity);
  return {
    uncached: input === undefined ? undefined : input - (cached ?? 0) - (cacheWrites ?? 0),
    cacheWrites,
    cached,
    output: output === undefined ? undefined : Math.max(output, totalMinusInput),
  };
}

function addChatChoice(choice: Fields, answer: AnswerContent): void {
  const { tool_calls, function_call, content } = asFields(choice.delta ?? choice.message);
  const isAlternative = Boolean(choice.index);
  if (!isAlternative) answer.text += joinTextBlocks(content);
  for (const part of asFieldsList(function_call ? [{ function: function_call }] : tool_calls)) {
    const position = JSON.stringify([choice.index, part.index]);
    const id = asString(part.id) ?? '';
    const { name, arguments: args, input } = asFields(part.function ?? part.custom);
    let call = choice.delta ? answer.callsByPosition.get(position) : undefined;
    // Some servers give every call the index 0, or no index. Then a new call is shown by a new
    // id, or by a name that follows complete arguments.
    if (!call || (id ? id !== call.id : name && parseFields(call.json))) {
      call = answer.startCall(position, { id, tool: '', json: '', isAlternative });
    }
    call.tool ||= asString(name) ?? '';
    if (typeof args === 'string') call.json += args;
    else if (typeof input === 'string') {
      call.input = { input: (asString(call.input?.input) ?? '') + input };
    } else if (args) call.input = asFields(args);
  }
}

function addResponsesItem(item: Fields, answer: AnswerContent): void {
  const type = asString(item.type) ?? '';
  const id = asString(item.call_id);
  if (type === 'message') answer.text += joinTextBlocks(item.content);
  if (!type.endsWith('_call') || id === undefined || answer.callsByPosition.has(id)) return;
  const tool = asString(item.name) ?? type.replace(/_call$/, '');
  const input =
    typeof item.input === 'string'
      ? { input: item.input }
      : asFields(item.arguments ?? item.action ?? item.operation);
  answer.startCall(id, { id, tool, json: asString(item.arguments) ?? '', input });
}
