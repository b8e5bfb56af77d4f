// Sends one request to an OpenAI-compatible chat endpoint, and reads the reply.
import { Type, type Static } from '@sinclair/typebox';
import { Nullable } from '../dataset/schemas/building-blocks.js';
import { fitsSchema } from '../dataset/validation.js';
import { EnvironmentError } from '../platform/errors.js';
import { quoteServerText } from './http.js';
import { withoutKey } from './keys.js';
import { parseJson } from './reply.js';
import { send, type Connection } from './transport.js';

/** A tool call. It goes back to the server with any further fields that it had, such as a signature. */
export interface Call {
  id: string;
  type: 'function';
  function: { name: string; arguments: string };
}

export type Message = {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string;
  tool_calls?: Call[];
  /** A server that sends its reasoning wants it back together with the tool calls. */
  reasoning_content?: string;
  tool_call_id?: string;
};

/** The tools that a request offers the model, or the schema that its reply must fit. */
export interface Offer {
  tools?: {
    type: 'function';
    function: { name: string; description: string; parameters: object };
  }[];
  /** With a schema, the model may call no tool. */
  schema?: object;
}

export interface Completion {
  text: string;
  calls: Call[];
  reasoning?: string;
  /** Whether the reply ended at the limit on output tokens. */
  cut: boolean;
  input: number;
  output: number;
}

const text = Type.Optional(Nullable(Type.String()));
const count = Type.Optional(Nullable(Type.Number()));

const callSchema = Type.Object({
  id: text,
  function: Type.Object({ name: Type.String(), arguments: Type.Optional(Type.Unknown()) }),
});

const messageSchema = Type.Object({
  content: Type.Optional(Nullable(Type.Union([Type.String(), Type.Array(Type.Object({ text }))]))),
  reasoning_content: text,
  tool_calls: Type.Optional(Nullable(Type.Array(callSchema))),
});

/** Some servers give no id, or the arguments as an object. */
const toCall = (call: Static<typeof callSchema>, id: string): Call => {
  const { name, arguments: given = {} } = call.function;
  const json = typeof given === 'string' ? given : JSON.stringify(given);
  return { ...call, id: call.id || id, type: 'function', function: { name, arguments: json } };
};

const toResponseFormat = (schema: object) => ({
  response_format: {
    type: 'json_schema' as const,
    json_schema: { name: 'answer', strict: true, schema: { ...schema } },
  },
});

const responseSchema = Type.Object({
  choices: Type.Array(Type.Object({ message: messageSchema, finish_reason: text }), {
    minItems: 1,
  }),
  usage: Type.Optional(Nullable(Type.Object({ prompt_tokens: count, completion_tokens: count }))),
});

/** The library passes on whatever comes with a 200, so the body is checked before it sees it. */
const createCheckedFetch =
  (connection: Connection): typeof fetch =>
  async (...request) => {
    const body = await send(request, connection);
    const { value } = parseJson(body);
    if (fitsSchema(responseSchema, value)) return Response.json(value);
    throw new EnvironmentError(
      `${connection.model.url} sent no chat completion: ${quoteServerText(body, connection.key)}`,
      'Check that it is an OpenAI-compatible endpoint; most end in /v1.',
    );
  };

export async function complete(
  messages: Message[],
  connection: Connection,
  { tools, schema }: Offer = {},
): Promise<Completion> {
  const { chatCompletion } = await import('@huggingface/inference');
  const { model, key } = connection;
  // The provider goes in the model's id. Given as an option, it would make the library choose the host.
  const route = model.provider
    ? { model: model.provider === 'auto' ? model.model : `${model.model}:${model.provider}` }
    : { model: model.model, endpointUrl: model.url };
  const response: Static<typeof responseSchema> = await chatCompletion(
    {
      ...route,
      ...model.sampling,
      messages: messages as Parameters<typeof chatCompletion>[0]['messages'],
      tools,
      ...(schema && toResponseFormat(schema)),
      tool_choice: schema && tools && 'none',
      accessToken: key,
    },
    { fetch: createCheckedFetch(connection), retry_on_error: false },
  );
  const choice = response.choices[0];
  const content = choice?.message.content ?? '';
  const reply = Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : content;
  return {
    text: withoutKey(reply, key),
    reasoning: choice?.message.reasoning_content ?? undefined,
    calls: (choice?.message.tool_calls ?? []).map((call, at) =>
      toCall(call, `call_${messages.length}_${at}`),
    ),
    cut: choice?.finish_reason === 'length',
    input: response.usage?.prompt_tokens ?? 0,
    output: response.usage?.completion_tokens ?? 0,
  };
}
