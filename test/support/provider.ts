import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Every answer reports this usage, so a total shows how many answers there were. */
export const usage = { input: 1000, cached: 400, output: 50 };

/** A scripted model signs its reasoning with this, and wants it back after a tool call. */
const signature = 'c2lnbmVk';

const halve = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

const toPatch = ({ path, from, to }) =>
  `*** Begin Patch\n*** Update File: ${path}\n@@\n-${from}\n+${to}\n*** End Patch\n`;

function toClaudeCall({ bash, read, edit, tool, input }) {
  if (bash) return { name: 'Bash', input: { command: bash } };
  if (read) return { name: 'Read', input: { file_path: read } };
  if (!edit) return { name: tool, input };
  return {
    name: 'Edit',
    input: { file_path: edit.path, old_string: edit.from, new_string: edit.to },
  };
}

function toCodexCall({ bash, read, edit, script, tool, input, ...rest }, codeMode) {
  const custom = (name, source) => ({ type: 'custom_tool_call', name, input: source });
  const plain = (name, given) => ({
    type: 'function_call',
    name,
    arguments: JSON.stringify(given),
  });
  const cmd = bash ?? (read && `cat ${read}`);
  if (script) return custom('exec', script);
  if (tool) return { ...plain(tool, input), ...rest };
  if (!codeMode)
    return edit ? custom('apply_patch', toPatch(edit)) : plain('exec_command', { cmd });
  if (edit)
    return custom('exec', `text(await tools.apply_patch(${JSON.stringify(toPatch(edit))}));`);
  return custom(
    'exec',
    `const r = await tools.exec_command({cmd: ${JSON.stringify(cmd)}}); text(r.output);`,
  );
}

function buildAnthropicAnswer({ say, think, end: ending, calls = [] }, turn, { model }) {
  const content = [
    ...(think ? [{ type: 'thinking', thinking: think, signature }] : []),
    ...(say ? [{ type: 'text', text: say }] : []),
    ...calls.map((call, at) => ({ type: 'tool_use', id: turn.callId(at), ...toClaudeCall(call) })),
  ];
  const counts = {
    input_tokens: turn.input - usage.cached,
    cache_read_input_tokens: usage.cached,
  };
  const message = { id: `msg_${turn.id}`, type: 'message', role: 'assistant', model };
  const reason = { cut: 'max_tokens', refusal: 'refusal' }[ending];
  const end = { stop_reason: reason ?? (calls.length ? 'tool_use' : 'end_turn') };
  const block = (part, index) => {
    const [empty, ...deltas] = {
      text: [{ text: '' }, { type: 'text_delta', text: part.text }],
      tool_use: [
        { input: {} },
        { type: 'input_json_delta', partial_json: JSON.stringify(part.input) },
      ],
      thinking: [
        { thinking: '', signature: '' },
        { type: 'thinking_delta', thinking: think },
        { type: 'signature_delta', signature },
      ],
    }[part.type];
    return [
      { type: 'content_block_start', index, content_block: { ...part, ...empty } },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  };
  return {
    whole: { ...message, content, ...end, usage: { ...counts, output_tokens: usage.output } },
    events: [
      {
        type: 'message_start',
        message: { ...message, content: [], usage: { ...counts, output_tokens: 1 } },
      },
      ...content.flatMap(block),
      { type: 'message_delta', delta: end, usage: { output_tokens: usage.output } },
      { type: 'message_stop' },
    ],
  };
}

function buildOpenAiAnswer({ say, think, end, calls = [] }, turn, { tools, model, include }) {
  const encrypted_content = include?.includes('reasoning.encrypted_content') ? signature : null;
  const content = [
    end === 'refusal' ? { type: 'refusal', refusal: say } : { type: 'output_text', text: say },
  ];
  const output = [
    ...(think ? [{ type: 'reasoning', id: `rs_${turn.id}`, summary: [], encrypted_content }] : []),
    ...(say ? [{ type: 'message', role: 'assistant', id: `msg_${turn.id}`, content }] : []),
    ...calls.map((call, at) => ({
      id: `fc_${turn.id}_${at}`,
      status: 'completed',
      call_id: turn.callId(at),
      ...toCodexCall(call, !tools),
    })),
  ];
  const whole = {
    id: `resp_${turn.id}`,
    model,
    output,
    incomplete_details: end === 'cut' ? { reason: 'max_output_tokens' } : null,
    usage: {
      input_tokens: turn.input,
      input_tokens_details: { cached_tokens: usage.cached },
      output_tokens: usage.output,
      total_tokens: turn.input + usage.output,
    },
  };
  const streamItem = (item, output_index) => [
    {
      type: 'response.output_item.added',
      output_index,
      item: item.content ? { ...item, content: [] } : item,
    },
    ...(item.content ?? []).map(({ type }) => ({
      type: `response.${type}.delta`,
      output_index,
      item_id: item.id,
      delta: say,
    })),
    { type: 'response.output_item.done', output_index, item },
  ];
  return {
    whole,
    events: [
      { type: 'response.created', response: { id: whole.id, created_at: 0, model } },
      ...output.flatMap(streamItem),
      { type: end === 'cut' ? 'response.incomplete' : 'response.completed', response: whole },
    ],
  };
}

function buildGeminiAnswer({ say, think, end, calls = [] }, turn) {
  const parts = [
    ...(say ? halve(say).map((text) => ({ text })) : []),
    ...calls.map(({ tool, input }, at) => ({
      functionCall: { id: turn.callId(at), name: tool, args: input },
      thoughtSignature: think && !at ? signature : undefined,
    })),
  ];
  const finishReason = { cut: 'MAX_TOKENS', refusal: 'SAFETY' }[end] ?? 'STOP';
  const usageMetadata = { promptTokenCount: turn.input, candidatesTokenCount: usage.output };
  return {
    events: [
      ...parts.map((part) => ({ candidates: [{ content: { role: 'model', parts: [part] } }] })),
      { candidates: [{ finishReason }], usageMetadata },
    ],
  };
}

/** Gives the chunks of a streamed chat completion. */
export const toChatChunks = (deltas, finish_reason, prompt_tokens, completion_tokens) => [
  ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
  {
    choices: [{ index: 0, delta: {}, finish_reason }],
    usage: { prompt_tokens, completion_tokens, total_tokens: prompt_tokens + completion_tokens },
  },
];

/** `toReasoning` gives the deltas in which this kind of server sends its reasoning. */
const buildChatAnswer =
  (toReasoning, callFields = {}) =>
  ({ say, think, end, calls = [] }, turn, body) => {
    const deltas = [
      ...(think ? toReasoning(halve(think)) : []),
      ...(say ? halve(say).map((text) => ({ [end === 'refusal' ? end : 'content']: text })) : []),
      ...calls.flatMap(({ tool: name, input }, index) => [
        {
          tool_calls: [
            {
              index,
              id: turn.callId(index),
              type: 'function',
              function: { name, arguments: '' },
              ...callFields,
            },
          ],
        },
        ...halve(JSON.stringify(input)).map((text) => ({
          tool_calls: [{ index, function: { arguments: text } }],
        })),
      ]),
    ];
    const reason = end === 'cut' ? 'length' : calls.length ? 'tool_calls' : 'stop';
    const events = toChatChunks(deltas, reason, turn.input, usage.output);
    if (!body.stream_options?.include_usage && !body.model.includes('/'))
      delete events.at(-1).usage;
    return { events };
  };

const signedBlocks = (field, type, name) => (pieces) =>
  [...pieces.map((text) => ({ [name]: text })), { [name]: '', signature }].map((piece) => ({
    [field]: [{ type, ...piece }],
  }));

/** Whether an earlier message with tool calls lacks what `isWhole` looks for. */
const lacksReasoning = ({ messages }, isWhole) =>
  messages.some((message) => message.tool_calls && !isWhole(message));

const hasOneSignedBlock = (blocks) => blocks?.length === 1 && blocks[0].signature === signature;

/**
 * Each kind of server has its path, the header of its key, its answers, and the requests that it is
 * documented to refuse. `refuses` maps each error to whether this request earns it.
 */
export const serverKinds = {
  'openai-responses': {
    path: '/v1/responses',
    build: buildOpenAiAnswer,
    refuses: (body) => ({
      'Unsupported parameter': ['temperature', 'seed', 'max_tokens'].some((name) => name in body),
      'Items are not persisted when store is false': body.input.some(
        ({ type }) => type === 'item_reference',
      ),
      'A function call came without its reasoning item':
        body.input.some(({ type }) => type === 'function_call') &&
        !body.input.some((item) => item.encrypted_content === signature),
    }),
  },
  anthropic: {
    path: '/v1/messages',
    header: 'x-api-key',
    build: buildAnthropicAnswer,
    refuses: ({ max_tokens, messages, output_config }) => ({
      'max_tokens is required': !max_tokens,
      'minimum is not supported': JSON.stringify(output_config ?? {}).includes('"minimum"'),
      'Text blocks must not be empty': messages.some(({ content }) =>
        content.some(({ text }) => text === ''),
      ),
      'A tool call must follow its thinking block': messages.some(
        ({ content }) =>
          content.some(({ type }) => type === 'tool_use') && content[0].signature !== signature,
      ),
    }),
  },
  gemini: {
    path: ':streamGenerateContent?alt=sse',
    header: 'x-goog-api-key',
    build: buildGeminiAnswer,
    refuses: ({ contents, tools, generationConfig }) => ({
      'Function calling with a JSON response is unsupported':
        tools && generationConfig.responseMimeType,
      'A function call is missing its thought signature': contents.some(({ parts }) => {
        const first = parts.find((part) => part.functionCall);
        return first && first.thoughtSignature !== signature;
      }),
    }),
  },
  openrouter: {
    path: '/v1/chat/completions',
    build: buildChatAnswer(signedBlocks('reasoning_details', 'reasoning.text', 'text')),
    refuses: (body) => ({
      'minimum is not supported': JSON.stringify(body.response_format ?? {}).includes('"minimum"'),
      'reasoning_details must be preserved': lacksReasoning(body, (message) =>
        hasOneSignedBlock(message.reasoning_details),
      ),
    }),
  },
  deepseek: {
    path: '/v1/chat/completions',
    build: buildChatAnswer((pieces) => pieces.map((reasoning_content) => ({ reasoning_content }))),
    refuses: (body) => ({
      'This response_format type is unavailable': body.response_format?.type === 'json_schema',
      'reasoning_content must be passed back': lacksReasoning(
        body,
        (message) => message.reasoning_content,
      ),
    }),
  },
  groq: {
    path: '/v1/chat/completions',
    build: buildChatAnswer((pieces) => pieces.map((reasoning) => ({ reasoning }))),
    refuses: ({ tools, response_format, messages }) => ({
      'JSON mode cannot be combined with tools': tools && response_format,
      'reasoning_content is unsupported': messages.some(
        (message) => 'reasoning_content' in message,
      ),
    }),
  },
  litellm: {
    path: '/v1/chat/completions',
    build: buildChatAnswer(signedBlocks('thinking_blocks', 'thinking', 'thinking')),
    refuses: (body) => ({
      'Expected a thinking block': lacksReasoning(body, (message) =>
        hasOneSignedBlock(message.thinking_blocks),
      ),
    }),
  },
  'gemini-compatible': {
    path: '/v1/chat/completions',
    build: buildChatAnswer(() => [], {
      extra_content: { google: { thought_signature: signature } },
    }),
    refuses: (body) => ({
      'A function call is missing its thought signature': lacksReasoning(
        body,
        ({ tool_calls }) => tool_calls[0].extra_content?.google.thought_signature === signature,
      ),
    }),
  },
};

export const sse = (events) =>
  events
    .map(
      (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
    )
    .join('');

export const streaming = { 'content-type': 'text/event-stream' };

/**
 * Starts a scripted model on loopback that speaks Anthropic's Messages API and OpenAI's Responses API.
 *
 * `script` is a list of turns, each `{ say, calls }`, or a function from a request's text to one. A
 * call is `{ bash }`, `{ read }`, `{ edit: { path, from, to } }`, `{ script }` or `{ tool, input }`.
 * The turn is read from the call ids in the request, so episodes can share a server. `fault` is
 * given each request's number, and may return a function that answers it instead.
 *
 * With `kind`, it is that one of `serverKinds`, and counts a token for every four characters. A turn
 * may then also have `think`, and `end`, which is `cut` or `refusal`.
 */
export async function providerServer(script, { fault = () => undefined, kind = '' } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => '');
    const body = JSON.parse(raw || '{}');
    const id = requests.push({ url: request.url, headers: request.headers, body, raw });
    const at = Math.max(0, ...[...raw.matchAll(/"call_(\d+)_\d+_\d+"/g)].map(([, n]) => +n + 1));
    const turn = (typeof script === 'function' ? script(raw) : script)[at] ?? { say: 'The end.' };
    const { path, build, refuses } = serverKinds[kind] ?? {};
    if (kind) {
      const errors = request.url.endsWith(path) ? refuses(body) : { 'No such path': true };
      const message = Object.keys(errors).find((error) => errors[error]);
      if (message) return response.writeHead(400).end(JSON.stringify({ error: { message } }));
    }
    const buildAnswer =
      build ?? (request.url.includes('/messages') ? buildAnthropicAnswer : buildOpenAiAnswer);
    const input = kind ? usage.cached + Math.ceil(raw.length / 4) : usage.input;
    const answer = buildAnswer(turn, { id, input, callId: (n) => `call_${at}_${n}_${id}` }, body);
    const instead = fault(id, request);
    if (instead) instead(response, answer);
    else if (body.stream || request.url.endsWith('alt=sse'))
      response.writeHead(200, streaming).end(sse(answer.events));
    else
      response
        .writeHead(200, { 'content-type': 'application/json' })
        .end(JSON.stringify(answer.whole));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { endpoint: `http://127.0.0.1:${server.address().port}/v1`, requests };
}
