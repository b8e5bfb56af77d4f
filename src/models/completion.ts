// Streams one reply of a chat model through the AI SDK, and says how that reply ended.
import type {
  AssistantModelMessage,
  LanguageModelMiddleware,
  ModelMessage,
  ToolCallPart,
} from 'ai';
import { sum } from '../stats/summary.js';
import type { TokenBudget } from './budget.js';
import { withoutKey } from './keys.js';
import { openProtocol, readExtraFields } from './protocols.js';
import { BadRequestError, Failure, withRetries, type Connection } from './transport.js';

export interface Message {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
  /** In a tool's message, this is the call that it answers. */
  call?: ToolCallPart;
  /** A reply with tool calls goes back as it came, since providers want its reasoning again. */
  original?: AssistantModelMessage;
  /** In a reply with tool calls, this is the server's count of the messages before it. */
  tokensBefore?: number;
}

/** The tools that a request offers the model, or the schema that its reply should fit. */
export interface Offer {
  tools?: { name: string; description: string; parameters: object }[];
  /** With a schema, the model may call no tool. */
  schema?: object;
  /** Has the server make the model call one of the tools. */
  mustCall?: boolean;
  /** What pays for the request, and the limit on the reply if the model's settings have none. */
  spending?: {
    budget: TokenBudget;
    replyTokens: number;
    /** With this much room or more, a reply gets no limit from the budget. */
    unlimitedFrom?: number;
  };
}

export type Completion = Awaited<ReturnType<typeof streamReply>> & {
  /** The server refused the schema or the forced call, and this reply was made without it. */
  isUnconstrained?: boolean;
  isOverBudget?: boolean;
};

function toModelMessage({ role, content, call, original }: Message): ModelMessage {
  if (original) return original;
  // Some servers refuse an empty message.
  if (!call) return { role, content: content || '(nothing)' } as ModelMessage;
  const { toolCallId, toolName } = call;
  const output = { type: 'text', value: content } as const;
  return { role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output }] };
}

async function streamReply(
  messages: Message[],
  connection: Connection,
  { tools = [], schema, mustCall, mayCall }: Offer & { mayCall: boolean },
  fetch: typeof globalThis.fetch,
) {
  const { streamText, jsonSchema, wrapLanguageModel } = await import('ai');
  // The SDK would print its warnings over the screen. They are returned instead.
  globalThis.AI_SDK_LOG_WARNINGS ??= false;
  const { model, ...settings } = await openProtocol(connection, fetch);
  // These go in below `streamText`, which would fail a reply from a server that ignores them.
  const limits = {
    ...(tools.length && !mayCall && ({ toolChoice: { type: 'none' } } as const)),
    ...(mustCall && ({ toolChoice: { type: 'required' } } as const)),
    responseFormat: schema && ({ type: 'json', name: 'answer', schema } as const),
  };
  const middleware: LanguageModelMiddleware = {
    specificationVersion: 'v3',
    transformParams: ({ params }) => Promise.resolve({ ...params, ...limits }),
  };
  const result = streamText({
    ...settings,
    model: wrapLanguageModel({ model, middleware }),
    messages: messages.map(toModelMessage),
    allowSystemInMessages: true,
    tools: Object.fromEntries(
      tools.map(({ name, description, parameters }) => [
        name,
        { description, inputSchema: jsonSchema(parameters) },
      ]),
    ),
    // A reply can name a file by its URL, which the SDK would otherwise fetch.
    experimental_download: (files) => Promise.resolve(files.map(() => null)),
    includeRawChunks: true,
    maxRetries: 0,
    onError: () => undefined,
  });
  const chunks: unknown[] = [];
  for await (const part of result.fullStream) {
    if (part.type === 'error') throw part.error;
    if (part.type === 'raw') chunks.push(part.rawValue);
  }
  const [step] = await result.steps;
  // OpenRouter's package assumes that a stream with tool calls is whole, even if it gives no reason.
  const isRaw =
    step?.finishReason === 'other' || (model.provider === 'openrouter' && !step?.rawFinishReason);
  const ending = isRaw ? step?.rawFinishReason : step?.finishReason;
  const cut = /length|max_tokens/i.test(ending ?? '');
  if (!step || !(cut || /^(stop|eos|end_turn|tool-calls|content-filter)/i.test(ending ?? ''))) {
    const hint = 'Try again later.';
    throw new Failure(`broke off its reply (${ending ?? 'no reason given'})`, hint, 'temporary');
  }

  const text = withoutKey(step.text, connection.key);
  const { refusal, ...reasoning } = readExtraFields(chunks);
  const [reply] = step.response.messages;
  const parts = reply?.role === 'assistant' && Array.isArray(reply.content) ? reply.content : [];
  const original: AssistantModelMessage = {
    role: 'assistant',
    // A compatible server gets its reasoning back in the fields that it used, and in no others.
    content: parts.filter((part) => part.type !== 'reasoning' || part.providerOptions),
    providerOptions: { openaiCompatible: reasoning },
  };
  const filtered = ending === 'content-filter' ? text || step.rawFinishReason || '' : undefined;
  return {
    text,
    original,
    calls: (cut ? [] : step.toolCalls) as ToolCallPart[],
    /** Whether the reply ended at the limit on output tokens. Such a reply must not be used. */
    cut,
    refusal: typeof refusal === 'string' && refusal ? refusal : filtered,
    input: step.usage.inputTokens ?? 0,
    output: step.usage.outputTokens ?? 0,
    cache: {
      cached: step.usage.inputTokenDetails.cacheReadTokens,
      cache_writes: step.usage.inputTokenDetails.cacheWriteTokens,
    },
    warnings: (step.warnings ?? []).map((warning) =>
      warning.type === 'other'
        ? warning.message
        : (warning.details ?? `${warning.feature} is not supported, and is left out`),
    ),
  };
}

/** Sends the request with retries. Under a budget, each try gets a limit on its reply. */
function send(
  messages: Message[],
  connection: Connection,
  offer: Offer & { mayCall: boolean },
  limitField: 'max_tokens' | 'max_completion_tokens',
): Promise<Completion> {
  const { model } = connection;
  const { spending, tools, schema } = offer;
  return withRetries(connection, (fetch) => {
    if (!spending) return streamReply(messages, connection, offer, fetch);
    const { max_tokens, max_completion_tokens, ...others } = model.sampling ?? {};
    const replyTokens = max_completion_tokens ?? max_tokens ?? spending.replyTokens;
    const request = { prompt: { messages, tools, schema }, replyTokens };
    return spending.budget.spend(request, fetch, (limit, watchedFetch, room) => {
      if (room >= (spending.unlimitedFrom ?? Infinity))
        return streamReply(messages, connection, offer, watchedFetch);
      const limited = { ...model, sampling: { ...others, [limitField]: limit } };
      return streamReply(messages, { ...connection, model: limited }, offer, watchedFetch);
    });
  });
}

/**
 * Servers refuse schemas and forced calls for many reasons, so a refused request is sent again
 * without them. Some also want another name for the limit that a budget adds.
 */
export async function complete(
  messages: Message[],
  connection: Connection,
  offer: Offer,
): Promise<Completion> {
  const request = { ...offer, mayCall: !offer.schema };
  const hasOwnField = connection.model.sampling?.max_completion_tokens;
  const field = hasOwnField ? 'max_completion_tokens' : 'max_tokens';
  return send(messages, connection, request, field).catch(async (error: unknown) => {
    if (!(error instanceof BadRequestError)) throw error;
    if (offer.spending && error.message.includes('max_completion_tokens')) {
      return send(messages, connection, request, 'max_completion_tokens');
    }
    if (!offer.schema && !offer.mustCall) throw error;
    const free = { ...request, schema: undefined, mustCall: false };
    return { ...(await send(messages, connection, free, field)), isUnconstrained: true };
  });
}

/** Matches a word, a short number or a run of signs. Tokenisers spend a token or more on each. */
const tokenPattern = /[^\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}|[^\s\p{L}\p{N}]+\s*/gu;

const countLeastTokens = (messages: Message[]): number =>
  0.8 * sum(messages.map(({ content }) => content.match(tokenPattern)?.length ?? 0));

/**
 * Whether a server that counted `input` tokens must have dropped part of the prompt, as Ollama does.
 * The count is too low for the text, or has not grown by the tool results since the last request.
 */
export function isPromptCut(messages: Message[], { schema }: Offer, input: number): boolean {
  // No server cuts a prompt as short as this, and a chat template can vary by as much.
  const slack = 256;
  if (input < slack) return false;
  const at = messages.findLastIndex(({ role }) => role !== 'tool');
  // With a schema, a server may leave the tools out of the prompt, so the counts do not compare.
  const before = schema ? 0 : (messages[at]?.tokensBefore ?? 0);
  const grown = before + countLeastTokens(messages.slice(at + 1)) - slack;
  return input < Math.max(countLeastTokens(messages), grown);
}

/** Drops what depends on the messages before this one. Call it after changing any of those. */
export function detachFromHistory(message: Message): void {
  delete message.tokensBefore;
  // Anthropic refuses reasoning that was signed for another history.
  if (!Array.isArray(message.original?.content)) return;
  message.original.content = message.original.content.filter(
    (part) => part.type !== 'reasoning' || !part.providerOptions?.anthropic,
  );
}
