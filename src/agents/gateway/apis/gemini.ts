// Google's Gemini API. A request may spell each field in camel case or in snake case.

import { takeFirst } from '../../../platform/collections.js';
import {
  asFields,
  asFieldsList,
  asInteger,
  asString,
  type Fields,
} from '../../../platform/json-lines.js';
import { joinTextBlocks } from '../../../trajectory/messages.js';
import type { AnswerContent, ModelApi, RequestMessage, TokenUsage } from './api.js';

const routePattern =
  /^\/v1(?:beta|alpha)?\/models\/(\w[\w.@-]*(?:\/\w[\w.@-]*)*):(generateContent|streamGenerateContent|countTokens)$/;

export const gemini: ModelApi = {
  vendor: {
    key: {
      endpoint: 'https://generativelanguage.googleapis.com/v1beta',
      key_env: 'GEMINI_API_KEY',
    },
  },
  completeEndpoint: (url) => (/\/v\d/.test(new URL(url).pathname) ? url : `${url}/v1beta`),
  getKeyHeaders: (key) => ({ 'x-goog-api-key': key }),
  getClientEnv: (url, token) => ({
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_API_BASE: `${url}/v1beta`,
    GEMINI_API_KEY: token,
  }),
  holdsWholeStream: true,

  findRoute(path, query) {
    const [, model, method] = routePattern.exec(path) ?? [];
    const isStream = method === 'streamGenerateContent';
    if (!model || (isStream && new URLSearchParams(query).get('alt') !== 'sse')) return undefined;
    // The rest of the query is dropped. It may hold the token, or leave the usage out of the answer.
    const route = `/models/${model}:${method ?? ''}${isStream ? '?alt=sse' : ''}`;
    return { path: route, model, isAuxiliary: method === 'countTokens' };
  },

  readOutputLimit(request) {
    const config = asFields(request.generationConfig ?? request.generation_config);
    return {
      tokens: asInteger(config.maxOutputTokens ?? config.max_output_tokens),
      answers: asInteger(config.candidateCount ?? config.candidate_count),
    };
  },

  readMessages(request) {
    const system = asFields(request.systemInstruction ?? request.system_instruction);
    const messages: RequestMessage[] = [{ role: 'system', content: system.parts }];
    let calls: { id: unknown; name: unknown; key: string }[] = [];
    for (const { role = 'user', parts } of asFieldsList(request.contents)) {
      const hasResults = asFieldsList(parts).some(findResult);
      for (const part of asFieldsList(parts)) {
        const { id, name, args } = asFields(part.functionCall ?? part.function_call);
        if (name) calls.push({ id, name, key: toCallKey(name, args, calls) });
        const result = asFields(findResult(part));
        if (!result.name) continue;
        const call =
          takeFirst(calls, (each) => Boolean(each.id) && each.id === result.id) ??
          takeFirst(calls, (each) => each.name === result.name);
        messages.push({ role: 'tool', callKey: call?.key, ...readResponse(result.response) });
      }
      const content = joinText(parts);
      if (content || !hasResults) {
        messages.push({ role: role === 'model' ? 'assistant' : role, content });
      }
      if (role !== 'model' && !hasResults) calls = [];
    }
    return messages;
  },

  readEvent(event, content) {
    const candidates = asFieldsList(event.candidates);
    for (const candidate of candidates) addCandidate(candidate, content);
    // A prompt that is blocked gets no candidate.
    const { blockReason } = asFields(event.promptFeedback);
    const finishReason = candidates.find((each) => each.finishReason)?.finishReason;
    return {
      usage: readUsage(asFields(event.usageMetadata)),
      isLast: Boolean(blockReason ?? finishReason),
      stopReason: blockReason ? `prompt blocked: ${asString(blockReason)}` : asString(finishReason),
      error: event.error,
      model: asString(event.modelVersion),
    };
  },
};

const findResult = (part: Fields) => part.functionResponse ?? part.function_response;

const joinText = (parts: unknown): string =>
  joinTextBlocks(asFieldsList(parts).filter(({ thought }) => !thought));

/**
 * Gemini may give a call no id, and clients then invent one. So a call is known by its name, its
 * arguments, and the number of equal calls before it in the same answer.
 */
function toCallKey(name: unknown, args: unknown, earlier: { key?: string }[]): string {
  const call = JSON.stringify([name, Object.entries(asFields(args)).sort()]);
  return call + String(earlier.filter(({ key }) => key?.startsWith(call)).length);
}

/** A tool's result is any object. These are the fields in which the usual clients put its text. */
function readResponse(response: unknown): Pick<RequestMessage, 'content' | 'is_error'> {
  const { output, content, result, error } = asFields(response);
  const text = asString(output ?? content ?? result ?? error);
  return { content: text ?? JSON.stringify(response), is_error: Boolean(error) };
}

function addCandidate({ content, index }: Fields, answer: AnswerContent): void {
  const { parts } = asFields(content);
  const isAlternative = Boolean(index);
  if (!isAlternative) answer.text += joinText(parts);
  for (const part of asFieldsList(parts)) {
    const { id, name, args } = asFields(part.functionCall);
    if (typeof name !== 'string') continue;
    const key = toCallKey(name, args, answer.calls);
    const call = { id: asString(id) ?? '', key, tool: name, json: '', input: asFields(args) };
    answer.startCall(key, { ...call, isAlternative });
  }
}

/** A count of zero is left out. The prompt includes its cached tokens, and thoughts are output. */
function readUsage(usage: Fields): TokenUsage {
  if (!usage.promptTokenCount) return {};
  const count = (name: string) => asInteger(usage[`${name}TokenCount`]) ?? 0;
  return {
    uncached: count('prompt') - count('cachedContent'),
    cached: count('cachedContent'),
    output: count('candidates') + count('thoughts'),
  };
}
