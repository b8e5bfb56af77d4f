// Anthropic's Messages API.

import { asFields, asFieldsList, asInteger, asString } from '../../../platform/json-lines.js';
import type { Fields } from '../../../platform/json-lines.js';
import { joinTextBlocks, listBlocks } from '../../../trajectory/messages.js';
import type { AnswerContent, ModelApi, RequestMessage } from './api.js';

const endpoint = 'https://api.anthropic.com/v1';

export const anthropic: ModelApi = {
  vendor: {
    key: { endpoint, key_env: 'ANTHROPIC_API_KEY' },
    subscription: { endpoint, key_env: 'CLAUDE_CODE_OAUTH_TOKEN' },
  },
  completeEndpoint: (url) => url.replace(/(\/v1)?$/, '/v1'),
  // Other servers of this API may want the key in either header, so they get both.
  getKeyHeaders: (key, { isVendor, isSubscription }) => ({
    ...(!isSubscription && { 'x-api-key': key }),
    ...((isSubscription || !isVendor) && { authorization: `Bearer ${key}` }),
  }),
  getClientEnv: (url, token) => ({ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: token }),

  findRoute(path, query) {
    const [, route, counting] = /^\/v1(\/messages(\/count_tokens)?)$/.exec(path) ?? [];
    return route ? { path: route + query, isAuxiliary: Boolean(counting) } : undefined;
  },

  readOutputLimit: (request) => ({ tokens: asInteger(request.max_tokens) }),

  readMessages: ({ system, messages }) => [
    { role: 'system', content: system },
    ...asFieldsList(messages).flatMap(splitMessage),
  ],

  readEvent(event, content) {
    addContent(event, content);
    const message = asFields(event.message);
    const usage = asFields(event.usage ?? message.usage);
    return {
      usage: {
        uncached: asInteger(usage.input_tokens),
        cacheWrites: asInteger(usage.cache_creation_input_tokens),
        hourWrites: asInteger(asFields(usage.cache_creation).ephemeral_1h_input_tokens),
        cached: asInteger(usage.cache_read_input_tokens),
        output: asInteger(usage.output_tokens),
      },
      isLast: event.type === 'message_stop' || event.type === 'message',
      isOpening: event.type === 'message_start',
      stopReason: asString(asFields(event.delta ?? event).stop_reason),
      error: event.error,
      model: asString(event.model ?? message.model),
    };
  },
};

function splitMessage(message: Fields): RequestMessage[] {
  const results = listBlocks(message, 'tool_result').map(({ tool_use_id, content, is_error }) => ({
    role: 'tool',
    content,
    callKey: tool_use_id,
    is_error: is_error === true,
  }));
  const text = joinTextBlocks(message.content);
  return text || !results.length ? [...results, { role: message.role, content: text }] : results;
}

function addContent({ content, content_block, delta, index }: Fields, answer: AnswerContent): void {
  answer.text += joinTextBlocks(content) + (asString(asFields(delta).text) ?? '');
  for (const block of [...asFieldsList(content), asFields(content_block)]) {
    if (block.type !== 'tool_use') continue;
    const id = asString(block.id) ?? '';
    const tool = asString(block.name) ?? '';
    answer.startCall(index, { id, tool, json: '', input: asFields(block.input) });
  }
  const call = answer.callsByPosition.get(index);
  if (call) call.json += asString(asFields(delta).partial_json) ?? '';
}
