import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** Every answer reports this usage, so a total shows how many answers there were. */
export const usage = { input: 1000, cached: 400, output: 50 };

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

function buildAnthropicAnswer({ say, calls = [] }, turn, { model }) {
  const content = [
    ...(say ? [{ type: 'text', text: say }] : []),
    ...calls.map((call, at) => ({ type: 'tool_use', id: turn.callId(at), ...toClaudeCall(call) })),
  ];
  const counts = {
    input_tokens: usage.input - usage.cached,
    cache_read_input_tokens: usage.cached,
  };
  const message = { id: `msg_${turn.id}`, type: 'message', role: 'assistant', model };
  const end = { stop_reason: calls.length ? 'tool_use' : 'end_turn' };
  const block = (part, index) => [
    {
      type: 'content_block_start',
      index,
      content_block: part.text ? { ...part, text: '' } : { ...part, input: {} },
    },
    {
      type: 'content_block_delta',
      index,
      delta: part.text
        ? { type: 'text_delta', text: part.text }
        : { type: 'input_json_delta', partial_json: JSON.stringify(part.input) },
    },
    { type: 'content_block_stop', index },
  ];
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

function buildOpenAiAnswer({ say, calls = [] }, turn, { tools, model }) {
  const output = [
    ...(say
      ? [
          {
            type: 'message',
            role: 'assistant',
            id: `msg_${turn.id}`,
            content: [{ type: 'output_text', text: say }],
          },
        ]
      : []),
    ...calls.map((call, at) => ({ call_id: turn.callId(at), ...toCodexCall(call, !tools) })),
  ];
  const whole = {
    id: `resp_${turn.id}`,
    model,
    output,
    usage: {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cached },
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    },
  };
  return {
    whole,
    events: [
      { type: 'response.created', response: { id: whole.id } },
      ...output.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: whole },
    ],
  };
}

export const sse = (events) =>
  events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');

export const streaming = { 'content-type': 'text/event-stream' };

/**
 * Starts a scripted model on loopback that speaks Anthropic's Messages API and OpenAI's Responses API.
 *
 * `script` is a list of turns, each `{ say, calls }`, or a function from a request's text to one. A
 * call is `{ bash }`, `{ read }`, `{ edit: { path, from, to } }`, `{ script }` or `{ tool, input }`.
 * The turn is read from the call ids in the request, so episodes can share a server. `fault` is
 * given each request's number, and may return a function that answers it instead.
 */
export async function providerServer(script, { fault = () => undefined } = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request).catch(() => '');
    const body = JSON.parse(raw || '{}');
    const id = requests.push({ url: request.url, headers: request.headers, body, raw });
    const at = Math.max(0, ...[...raw.matchAll(/"call_(\d+)_\d+_\d+"/g)].map(([, n]) => +n + 1));
    const turn = (typeof script === 'function' ? script(raw) : script)[at] ?? { say: 'The end.' };
    const buildAnswer = request.url.includes('/messages')
      ? buildAnthropicAnswer
      : buildOpenAiAnswer;
    const answer = buildAnswer(turn, { id, callId: (n) => `call_${at}_${n}_${id}` }, body);
    const instead = fault(id, request);
    if (instead) instead(response, answer);
    else if (body.stream) response.writeHead(200, streaming).end(sse(answer.events));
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
