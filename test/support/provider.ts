import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/**
 * Every answer to a short request reports this usage, so a total shows how many answers there were.
 * A longer request has more input, or the gateway would conclude that part of it was dropped.
 */
export const usage = { input: 1000, cached: 400, output: 50 };

/** A scripted model signs its reasoning with this, and wants it back after a tool call. */
const signature = 'c2lnbmVk';

const halve = (text) => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];

const toPatch = ({ path, from, to }) =>
  `*** Begin Patch\n*** Update File: ${path}\n@@\n-${from}\n+${to}\n*** End Patch\n`;

const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

const toReplacement = ({ path, from, to }) => ({
  file_path: path,
  old_string: from,
  new_string: to,
});

/** For each act, these are the harnesses' tools with their arguments. Text is a custom tool's input. */
const toolsByAct = {
  bash: {
    Bash: (command) => ({ command }),
    exec_command: (cmd) => ({ cmd }),
    run_shell_command: (command) => ({ command }),
    bash: (command, { required }) => ({
      command,
      ...(required?.includes('description') && { description: 'Runs a command' }),
    }),
    exec: (cmd) =>
      `const r = await tools.exec_command({cmd: ${JSON.stringify(cmd)}}); text(r.output);`,
  },
  read: {
    Read: (file_path) => ({ file_path }),
    read_file: (file_path) => ({ file_path }),
    read: (filePath) => ({ filePath }),
  },
  edit: {
    Edit: toReplacement,
    replace: (edit) => ({ ...toReplacement(edit), instruction: 'Replace the text.' }),
    edit: ({ path, from, to }) => ({ filePath: path, oldString: from, newString: to }),
    apply_patch: (edit, { properties }) =>
      properties?.patchText ? { patchText: toPatch(edit) } : toPatch(edit),
    exec: (edit) => `text(await tools.apply_patch(${JSON.stringify(toPatch(edit))}));`,
  },
};

/** A harness that has no tool for an act does it in the shell. */
const commandsByAct = {
  read: (path) => `cat ${path}`,
  edit: ({ path, from, to }) => {
    const escape = (text) => text.replace(/[\\/.*[^$&]/g, '\\$&').replaceAll('\n', '\\n');
    return `sed -i -z ${quote(`s/${escape(from)}/${escape(to)}/`)} ${path}`;
  },
};

/** Maps the names of the tools that a request offers to their schemas, in any API. */
function listTools({ tools = [] }) {
  const declared = tools.flatMap(
    (tool) => tool.functionDeclarations ?? tool.function_declarations ?? tool.function ?? tool,
  );
  return new Map(
    declared.map((tool) => [
      tool.name,
      tool.input_schema ?? tool.parametersJsonSchema ?? tool.parameters ?? {},
    ]),
  );
}

/** Turns an act of a script into a call of one of the `offered` tools. */
function chooseTool(call, offered) {
  if (call.script) return { tool: 'exec', input: call.script };
  const act = Object.keys(toolsByAct).find((name) => call[name]);
  if (!act) return call;
  const tool = Object.keys(toolsByAct[act]).find((name) => offered.has(name));
  if (tool) return { tool, input: toolsByAct[act][tool](call[act], offered.get(tool)) };
  if (act === 'bash') return { tool: 'bash', input: { command: call.bash } };
  return chooseTool({ bash: commandsByAct[act](call[act]) }, offered);
}

const toResponsesCall = ({ tool: name, input, ...rest }) =>
  typeof input === 'string'
    ? { type: 'custom_tool_call', name, input }
    : { type: 'function_call', name, arguments: JSON.stringify(input), ...rest };

function buildAnthropicAnswer({ say, think, end: ending, calls = [] }, turn, { model }) {
  const content = [
    ...(think ? [{ type: 'thinking', thinking: think, signature }] : []),
    ...(say ? [{ type: 'text', text: say }] : []),
    ...calls.map(({ tool: name, input }, at) => ({
      type: 'tool_use',
      id: turn.callId(at),
      name,
      input,
    })),
  ];
  const counts = {
    input_tokens: turn.input - usage.cached,
    cache_read_input_tokens: usage.cached,
  };
  const message = { id: `msg_${turn.id}`, type: 'message', role: 'assistant', model };
  const reason = { cut: 'max_tokens', refusal: 'refusal', full: 'model_context_window_exceeded' }[
    ending
  ];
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

function buildOpenAiAnswer({ say, think, end, calls = [] }, turn, { model, include }) {
  const encrypted_content = include?.includes('reasoning.encrypted_content') ? signature : null;
  const content = [
    end === 'refusal'
      ? { type: 'refusal', refusal: say }
      : { type: 'output_text', text: say, annotations: [] },
  ];
  const output = [
    ...(think ? [{ type: 'reasoning', id: `rs_${turn.id}`, summary: [], encrypted_content }] : []),
    ...(say ? [{ type: 'message', role: 'assistant', id: `msg_${turn.id}`, content }] : []),
    ...calls.map((call, at) => ({
      id: `fc_${turn.id}_${at}`,
      status: 'completed',
      call_id: turn.callId(at),
      ...toResponsesCall(call),
    })),
  ];
  const whole = {
    id: `resp_${turn.id}`,
    object: 'response',
    created_at: 0,
    status: end === 'cut' ? 'incomplete' : 'completed',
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

/** Gemini signs the first call of every answer, and counts its thoughts apart from its reply. */
function buildGeminiAnswer({ say, think, end, calls = [] }, turn, { model }) {
  const parts = [
    ...(think ? [{ text: think, thought: true }] : []),
    ...(say ? halve(say).map((text) => ({ text })) : []),
    ...calls.map(({ tool, input }, at) => ({
      functionCall: { id: turn.callId(at), name: tool, args: input },
      thoughtSignature: at ? undefined : signature,
    })),
  ];
  const finishReason = { cut: 'MAX_TOKENS', refusal: 'SAFETY' }[end] ?? 'STOP';
  const usageMetadata = {
    promptTokenCount: turn.input,
    cachedContentTokenCount: usage.cached,
    candidatesTokenCount: usage.output - 20,
    thoughtsTokenCount: 20,
    totalTokenCount: turn.input + usage.output,
  };
  const toChunk = (some, isLast) => ({
    candidates: [
      { content: { role: 'model', parts: some }, index: 0, ...(isLast && { finishReason }) },
    ],
    ...(isLast && { usageMetadata }),
    modelVersion: model,
    responseId: `resp_${turn.id}`,
  });
  return {
    whole: toChunk(parts, true),
    events: [...parts.map((part) => toChunk([part], false)), toChunk([{ text: '' }], true)],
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
    const finish_reason =
      { cut: 'length', full: 'model_length' }[end] ?? (calls.length ? 'tool_calls' : 'stop');
    const head = { id: `chat_${turn.id}`, created: 0, model: body.model };
    const chunks = toChatChunks(
      [{ role: 'assistant' }, ...deltas],
      finish_reason,
      turn.input,
      usage.output,
    );
    const events = chunks.map((chunk) => ({ ...head, object: 'chat.completion.chunk', ...chunk }));
    const counts = {
      ...chunks.at(-1).usage,
      prompt_tokens_details: { cached_tokens: usage.cached },
    };
    const reportsUsage = body.stream_options?.include_usage || body.model?.includes('/');
    events.at(-1).usage = reportsUsage ? counts : undefined;
    const tool_calls = calls.map(({ tool: name, input }, at) => ({
      id: turn.callId(at),
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    }));
    const message = {
      role: 'assistant',
      content: null,
      [end === 'refusal' ? end : 'content']: say ?? null,
      ...(calls.length > 0 && { tool_calls }),
    };
    const choices = [{ index: 0, message, finish_reason }];
    return { events, whole: { ...head, object: 'chat.completion', choices, usage: counts } };
  };

const signedBlocks = (field, type, name) => (pieces) =>
  [...pieces.map((text) => ({ [name]: text })), { [name]: '', signature }].map((piece) => ({
    [field]: [{ type, ...piece }],
  }));

/** Whether an earlier message with tool calls lacks what `isWhole` looks for. */
const lacksReasoning = ({ messages }, isWhole) =>
  messages.some((message) => message.tool_calls && !isWhole(message));

const hasOneSignedBlock = (blocks) => blocks?.length === 1 && blocks[0].signature === signature;

const geminiKeyword =
  /^(type|format|title|description|nullable|enum|items|properties|required|(min|max)(Items|Length|Properties|imum)|pattern|example|any_?Of|propertyOrdering|default)$/i;

/** Gemini's `parameters` take part of OpenAPI's schemas, while `parametersJsonSchema` takes any. */
const hasUnknownKeyword = (schema = {}) =>
  Array.isArray(schema.type) ||
  Object.keys(schema).some((keyword) => !geminiKeyword.test(keyword)) ||
  [schema.items ?? [], schema.anyOf ?? [], Object.values(schema.properties ?? {})]
    .flat()
    .some(hasUnknownKeyword);

const listCallParts = ({ parts = [] } = {}) =>
  parts.filter((part) => part.functionCall ?? part.function_call);

function refuseForGemini({ contents = [], tools = [], generationConfig, ...rest }) {
  const { thinkingLevel, thinkingBudget } = generationConfig?.thinkingConfig ?? {};
  const countResults = ({ parts = [] } = {}) =>
    parts.filter((part) => part.functionResponse ?? part.function_response).length;
  // Signatures are checked only since the user's last message. Google documents the stand-in.
  const start = contents.findLastIndex((each) => each.role !== 'model' && !countResults(each));
  const accepted = [
    signature,
    'skip_thought_signature_validator',
    btoa('skip_thought_signature_validator'),
  ];
  return {
    'Invalid JSON payload received. Unknown name in the request': [
      'stream',
      'stream_options',
      'messages',
    ].some((name) => name in rest),
    'Invalid JSON payload received. Unknown name in parameters': tools
      .flatMap((tool) => tool.functionDeclarations ?? tool.function_declarations ?? [])
      .some(({ parameters }) => hasUnknownKeyword(parameters)),
    'Only one of thinking budget and thinking level can be set':
      thinkingLevel && thinkingBudget !== undefined,
    'A function call is missing its thought signature': contents.slice(start + 1).some((each) => {
      const [first] = listCallParts(each);
      return first && !accepted.includes(first.thoughtSignature ?? first.thought_signature);
    }),
    'The number of function responses must equal the number of calls': contents.some(
      (each, at) => countResults(each) !== listCallParts(contents[at - 1]).length,
    ),
  };
}

const listBlocks = ({ content } = {}, type) =>
  Array.isArray(content) ? content.filter((block) => block.type === type) : [];

const lacksAny = (wanted, given) => wanted.some((id) => !given.includes(id));

function refuseForAnthropic({ messages = [], thinking, temperature = 1, max_tokens }) {
  const turns = messages.filter(({ role }) => role !== 'system');
  return {
    'tool_use ids were found without tool_result blocks immediately after': turns.some((turn, at) =>
      lacksAny(
        listBlocks(turn, 'tool_use').map(({ id }) => id),
        listBlocks(turns[at + 1], 'tool_result').map(({ tool_use_id }) => tool_use_id),
      ),
    ),
    'Text blocks must not be empty': turns.some((turn) =>
      listBlocks(turn, 'text').some(({ text }) => !text),
    ),
    'Invalid signature in thinking block': turns.some((turn) =>
      listBlocks(turn, 'thinking').some((block) => block.signature !== signature),
    ),
    'temperature may only be 1 with thinking':
      thinking && thinking.type !== 'disabled' && temperature !== 1,
    'max_tokens must be greater than budget_tokens': max_tokens <= thinking?.budget_tokens,
  };
}

const refuseForChat = ({ messages = [], model = '', stream, stream_options, ...rest }) => ({
  'A message with tool_calls must be followed by a tool message for each': lacksAny(
    messages.flatMap(({ tool_calls }) => tool_calls ?? []).map(({ id }) => id),
    messages.map(({ tool_call_id }) => tool_call_id),
  ),
  'stream_options is only allowed with stream': stream_options && !stream,
  'Unsupported parameter: max_tokens': /^(gpt-5|o\d)/.test(model) && 'max_tokens' in rest,
});

function refuseForResponses({ input, ...rest }) {
  const listIds = (ending) =>
    [input ?? []].flat().flatMap(({ type, call_id }) => (type?.endsWith(ending) ? [call_id] : []));
  return {
    'No tool output found for a function call': lacksAny(listIds('_call'), listIds('_output')),
    'Unknown parameter': ['messages', 'max_tokens', 'seed'].some((name) => name in rest),
  };
}

/** The APIs that a server of no particular kind speaks, each with a part of its paths. */
const apis = [
  { path: /countTokens/, build: () => ({ whole: { totalTokens: usage.input } }) },
  { path: /generateContent/i, build: buildGeminiAnswer, refuses: refuseForGemini },
  { path: /\/messages/, build: buildAnthropicAnswer, refuses: refuseForAnthropic },
  { path: /\/chat\/completions/, build: buildChatAnswer(() => []), refuses: refuseForChat },
  { path: /./, build: buildOpenAiAnswer, refuses: refuseForResponses, defaultTool: 'exec' },
];

/** Reads which turn of its script a conversation has reached. Gemini's clients may drop call ids. */
function findTurnNumber(raw, { contents = [] }) {
  const ids = [...raw.matchAll(/(?:"|__)call_(\d+)_\d+_\d+(?:"|__)/g)].map(([, turn]) => +turn + 1);
  return Math.max(contents.filter((each) => listCallParts(each).length).length, ...ids);
}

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
    refuses: (body) => ({
      'Function calling with a JSON response is unsupported':
        body.tools && body.generationConfig.responseMimeType,
      ...refuseForGemini(body),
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
 * Starts a scripted model on loopback that speaks Anthropic's, OpenAI's two and Gemini's APIs.
 *
 * `script` is a list of turns, each `{ say, calls }`, or a function from a request's text to one. A
 * call is `{ bash }`, `{ read }`, `{ edit: { path, from, to } }`, `{ script }` or `{ tool, input }`.
 * The first three use whichever tool the request offers for them, so one script fits every harness.
 * The turn is read from the call ids in the request, so episodes can share a server. `fault` is
 * given each request's number, and may return a function that answers it instead.
 *
 * A turn may also have `think`, and `end`, which is `cut`, `refusal` or `full`. With `kind`, the
 * server is that one of `serverKinds`. Each of `requests` has the `input` tokens that were counted.
 */
export async function providerServer(script, { fault = () => undefined, kind = '' } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => '');
    const body = JSON.parse(raw || '{}');
    const { url, headers } = request;
    const length = Math.ceil(raw.length / 4);
    const input = kind ? usage.cached + length : usage.input + (length > 300 ? length : 0);
    const id = requests.push({ url, headers, body, raw, input });
    const api = serverKinds[kind] ?? apis.find(({ path }) => path.test(url));
    const errors = kind && !url.endsWith(api.path) ? { 'No such path': true } : api.refuses?.(body);
    const message = Object.keys(errors ?? {}).find((error) => errors[error]);
    if (message) return response.writeHead(400).end(JSON.stringify({ error: { message } }));

    const at = findTurnNumber(raw, body);
    const turn = (typeof script === 'function' ? script(raw) : script)[at] ?? { say: 'The end.' };
    // In its code mode, Codex declares its one tool among the input.
    const offered = listTools(body.tools ? body : { tools: [{ name: api.defaultTool }] });
    const calls = turn.calls?.map((call) => chooseTool(call, offered));
    const model = /models\/(.*):/.exec(url)?.[1] ?? body.model;
    const callId = (n) => `call_${at}_${n}_${id}`;
    const answer = api.build({ ...turn, calls }, { id, input, callId }, { ...body, model });
    const instead = fault(id, request);
    if (instead) instead(response, answer);
    else if (body.stream || request.url.endsWith('alt=sse'))
      response
        .writeHead(200, streaming)
        .end(sse(answer.events) + (url.includes('/chat/') ? 'data: [DONE]\n\n' : ''));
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
