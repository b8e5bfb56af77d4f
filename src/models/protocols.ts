// Sets up the AI SDK for each protocol. Every provider is given its URL and its key, even an empty
// one, because the SDK would otherwise take them from the environment.
import type { CallSettings, JSONValue, LanguageModel } from 'ai';
import type { Protocol } from '../dataset/schemas/model.js';
import { asFields, asFieldsList, parseFields, type Fields } from '../platform/json-lines.js';
import { suggestChange } from './advice.js';
import { quoteServerText } from './http.js';
import { addVersion, type Model } from './model.js';
import { Failure, type Connection } from './transport.js';

type Fetch = typeof fetch;
type Server = { baseURL: string; apiKey: string; fetch: Fetch };
type Setup = CallSettings & {
  model: Extract<LanguageModel, { specificationVersion: 'v3' }>;
  providerOptions?: Record<string, Record<string, JSONValue | undefined>>;
};

const protocolsByHost: Record<string, Protocol> = {
  'api.openai.com': 'openai-responses',
  'api.anthropic.com': 'anthropic',
  'generativelanguage.googleapis.com': 'gemini',
  'openrouter.ai': 'openrouter',
};

export const chooseProtocol = ({ protocol, url }: Model): Protocol =>
  protocol ?? protocolsByHost[new URL(url).host] ?? 'openai-compatible';

const toCallSettings = ({ sampling = {} }: Model): CallSettings => ({
  temperature: sampling.temperature,
  topP: sampling.top_p,
  seed: sampling.seed,
  maxOutputTokens: sampling.max_completion_tokens ?? sampling.max_tokens,
});

/** Gemini 2 takes a number of tokens for its reasoning, where later models take a level. */
const geminiBudgets: Fields = { none: 0, minimal: 1024, low: 1024, medium: 8192, high: 24576 };

const protocols: Record<
  Protocol,
  (server: Server, model: Model, effort?: string) => Promise<Setup>
> = {
  async 'openai-responses'(server, model, reasoningEffort) {
    const { createOpenAI } = await import('@ai-sdk/openai');
    const providerOptions = { openai: { store: false, reasoningEffort } };
    return { ...toCallSettings(model), providerOptions, model: createOpenAI(server)(model.model) };
  },
  async anthropic(server, model, effort) {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    const anthropic = effort === 'none' ? { thinking: { type: 'disabled' } } : { effort };
    const settings = { ...toCallSettings(model), providerOptions: { anthropic } };
    return { ...settings, model: createAnthropic(server)(model.model) };
  },
  async gemini(server, model, effort) {
    const { createGoogleGenerativeAI } = await import('@ai-sdk/google');
    const thinkingConfig =
      effort === 'none' || model.model.includes('gemini-2')
        ? { thinkingBudget: geminiBudgets[effort ?? ''] as number | undefined }
        : { thinkingLevel: effort };
    const providerOptions = { google: effort ? { thinkingConfig } : {} };
    const baseURL = server.baseURL.replace(/\/openai$/, '');
    const provider = createGoogleGenerativeAI({ ...server, baseURL });
    return { ...toCallSettings(model), providerOptions, model: provider(model.model) };
  },
  async openrouter(server, { model, sampling }) {
    const { createOpenRouter } = await import('@openrouter/ai-sdk-provider');
    return { model: createOpenRouter({ ...server, extraBody: sampling }).chat(model) };
  },
  async 'openai-compatible'(server, { model, provider, sampling }) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    const create = createOpenAICompatible({
      ...server,
      fetch: provider ? sendThroughHuggingFace(server) : server.fetch,
      // Only under this name does the SDK send back the signatures of Gemini's tool calls.
      name: 'google',
      // Mistral refuses this option, and reports usage without it.
      includeUsage: new URL(server.baseURL).host !== 'api.mistral.ai',
      supportsStructuredOutputs: true,
      transformRequestBody: (body) => ({ ...body, ...sampling }),
    });
    // Hugging Face's router takes the provider in the model's id.
    return { model: create(provider && provider !== 'auto' ? `${model}:${provider}` : model) };
  },
};

/** Gives the SDK's model and the settings for a call to it. Every request goes through `fetch`. */
export function openProtocol({ model, key }: Connection, fetch: Fetch): Promise<Setup> {
  const protocol = chooseProtocol(model);
  const baseURL = model.url.endsWith('/chat/completions')
    ? model.url.replace(/\/chat\/completions$/, '')
    : addVersion(model.url, protocol === 'gemini' ? 'v1beta' : 'v1');
  const server = { baseURL, apiKey: key ?? '', fetch: acceptWholeReplies(fetch, { model, key }) };
  return protocols[protocol](server, model, model.sampling?.reasoning_effort);
}

const toEvent = (data: unknown): string => `data: ${JSON.stringify(data)}\n\n`;
const asStream = { headers: { 'content-type': 'text/event-stream' } };

/** Has Hugging Face's own library send the SDK's request, and hands its chunks back as a stream. */
const sendThroughHuggingFace =
  ({ apiKey, fetch }: Server): Fetch =>
  async (_, init) => {
    const { chatCompletionStream } = await import('@huggingface/inference');
    const request = JSON.parse(init?.body as string) as Parameters<typeof chatCompletionStream>[0];
    const chunks = chatCompletionStream({ ...request, accessToken: apiKey }, { fetch });
    async function* encode() {
      for await (const chunk of chunks) yield Buffer.from(toEvent(chunk));
    }
    return new Response(encode(), asStream);
  };

/** Some servers ignore `stream` and send a whole completion. That becomes a stream of one chunk. */
const acceptWholeReplies =
  (fetch: Fetch, { model, key }: Connection): Fetch =>
  async (...request) => {
    const response = await fetch(...request);
    if (response.headers.get('content-type')?.includes('event-stream')) return response;
    const text = await response.text();
    if (/^data:/m.test(text)) return new Response(text, asStream);
    const { choices, usage, error } = parseFields(text) ?? {};
    if (error) return new Response(toEvent({ error }), asStream);
    const [{ message, finish_reason } = {}] = asFieldsList(choices);
    if (!message) {
      const hint = `${suggestChange('path', model.setting)} Most endpoints end in /v1.`;
      throw new Failure(`sent no chat completion: ${quoteServerText(text, key)}`, hint);
    }
    const calls = asFieldsList(asFields(message).tool_calls);
    const delta = { ...message, tool_calls: calls.map((call, index) => ({ ...call, index })) };
    const choice = { index: 0, delta, finish_reason: finish_reason ?? 'stop' };
    return new Response(toEvent({ choices: [choice], usage }), asStream);
  };

const extraFields = [
  'refusal',
  'reasoning',
  'reasoning_content',
  'reasoning_details',
  'thinking_blocks',
];

/** Joins the fields of a streamed chat completion that the SDK drops or renames. */
export function readExtraFields(chunks: unknown[]): Record<string, JSONValue> {
  const deltas = chunks.map((chunk) => asFields(asFieldsList(asFields(chunk).choices)[0]?.delta));
  const fields: Fields = {};
  for (const name of extraFields) {
    const pieces = deltas.map((delta) => delta[name]);
    const texts = pieces.filter((piece) => typeof piece === 'string');
    if (texts.length) fields[name] = texts.join('');
    else if (pieces.some(Array.isArray)) fields[name] = joinBlocks(pieces.flatMap(asFieldsList));
  }
  return fields as Record<string, JSONValue>;
}

/** A block of reasoning is streamed in pieces of text, and its signature ends it. */
function joinBlocks(pieces: Fields[]): Fields[] {
  const blocks: Fields[] = [];
  for (const piece of pieces) {
    const last = blocks.at(-1);
    const name = ['text', 'thinking', 'summary'].find((each) => typeof last?.[each] === 'string');
    if (!last || !name || last.type !== piece.type || last.signature) blocks.push({ ...piece });
    else Object.assign(last, piece, { [name]: [last[name], piece[name]].join('') });
  }
  return blocks;
}
