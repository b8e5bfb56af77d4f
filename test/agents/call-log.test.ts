import { describe, expect, test } from 'vitest';
import { readGatewayCalls, restoreCalls } from '../../src/trajectory/gateway-calls.js';
import { readCodexGatewayCalls } from '../../src/trajectory/vendors/codex/episode.js';
import { playOnce, withProvider } from '../support/agents.js';
import { modelServer, respond } from '../support/model-server.js';
import { sse, streaming } from '../support/provider.js';
import { chatStream, startGateway } from './support.js';

const greet = 'bash test/greet.sh';
const chat = '/v1/chat/completions';
const chatCall = (id, command) => ({
  id,
  function: { name: 'bash', arguments: JSON.stringify({ command }) },
});

/** Sends one answer with two calls, whose arguments arrive in halves that interleave. */
function chatAnswer(response, isStream) {
  const tool_calls = [chatCall('call_0_0_1', 'ls'), chatCall('call_0_1_1', greet)];
  const finish_reason = 'tool_calls';
  if (!isStream)
    return response.end(JSON.stringify({ choices: [{ message: { tool_calls }, finish_reason }] }));
  const parts = [0, 1].flatMap((half) =>
    tool_calls.map(({ id, function: { name, arguments: text } }, index) =>
      half
        ? { index, function: { arguments: text.slice(5) } }
        : { index, id, function: { name, arguments: text.slice(0, 5) } },
    ),
  );
  const choices = [...parts.map((part) => ({ delta: { tool_calls: [part] } })), { finish_reason }];
  response.writeHead(200, streaming).end(chatStream(choices.map((each) => ({ choices: [each] }))));
}

const id = 'call_0_1_1';
const apis = {
  '/v1/messages': {
    messages: [{ content: [{ type: 'tool_result', tool_use_id: id, content: 'ok' }] }],
  },
  '/v1/responses': { input: [{ type: 'function_call_output', call_id: id, output: 'ok' }] },
  [chat]: { messages: [{ role: 'tool', tool_call_id: id, content: [{ text: 'ok' }] }] },
};

describe.for(Object.keys(apis))('at %s', (path) => {
  test.for([true, false])('calls and results are seen, where streaming is %s', async (stream) => {
    const { ask, meter } = await startGateway(path === '/v1/messages' ? 'anthropic' : 'openai', {
      script: [
        {
          calls: [
            { tool: 'bash', input: { command: 'ls' } },
            { tool: 'bash', input: { command: greet } },
          ],
        },
      ],
      fault: (n) => path === chat && n === 1 && ((response) => chatAnswer(response, stream)),
    });
    await (await ask({ path, body: { stream } })).text();
    await (await ask({ path, body: apis[path] })).text();
    expect(readGatewayCalls(meter.callLog.listCalls())).toMatchObject([
      { command: 'ls', output: '' },
      { id, command: greet, output: 'ok' },
    ]);
  });
});

test('a call in a stream that was cut counts only if the agent answers it', async () => {
  const cut = (response, { events }) =>
    response.writeHead(200, streaming).end(sse(events.slice(0, -1)));
  const { ask, meter } = await startGateway('openai', {
    script: [
      {
        calls: [
          { tool: 'bash', input: { command: 'ls' } },
          { tool: 'bash', input: { command: greet } },
        ],
      },
    ],
    fault: (n) => n === 1 && cut,
  });
  await expect((await ask()).text()).rejects.toThrow();
  expect(meter.callLog.listCalls()).toEqual([]);
  await ask({ body: apis['/v1/responses'] });
  expect(meter.callLog.listCalls()).toMatchObject([{ id }]);
});

const observed = (id, input, tool = 'bash') => ({
  id,
  tool,
  input,
  results: [{ content: 'seen' }],
});
const logged = (id, command, more = {}) => ({
  source: 'agent',
  message: '',
  calls: [
    { id, tool: 'bash', arguments: { command }, command, output: 'own', exitCode: 0, ...more },
  ],
});
const summary = ({ steps }) =>
  steps.flatMap(({ calls }) => calls).map(({ command, output }) => `${command}: ${output}`);

test.for([
  [
    'is whole',
    [logged('1', 'a'), logged('2', 'b'), logged('3', 'b')],
    ['a: own', 'b: own', 'b: own'],
    0,
  ],
  [
    'has ids of its own',
    [logged('3', 'a'), logged('x', 'b'), logged('1', 'b')],
    ['a: own', 'b: own', 'b: own'],
    0,
  ],
  [
    'wraps its commands',
    [logged('x', 'cd /w && a'), logged('y', "timeout 9 bash -c 'b'"), logged('z', 'b')],
    ['cd /w && a: own', "timeout 9 bash -c 'b': own", 'b: own'],
    0,
  ],
  ['drops a repeat', [logged('x', 'a'), logged('y', 'b')], ['a: own', 'b: own', 'b: seen'], 1],
  ['drops the first', [logged('2', 'b'), logged('3', 'b')], ['a: seen', 'b: own', 'b: own'], 1],
  ['is empty', [], ['a: seen', 'b: seen', 'b: seen'], 1],
  [
    'alters commands, or says that they did not run',
    [logged('1', 'echo a'), logged('2', 'true # b'), logged('z', 'b', { command: undefined })],
    ['a: seen', 'b: seen', 'b: seen'],
    1,
  ],
])('a log that %s ends with each call once', ([, steps, expected, gaps]) => {
  const calls = ['a', 'b', 'b'].map((command, at) => observed(`${at + 1}`, { command }));
  const restored = restoreCalls(steps, readGatewayCalls(calls));
  expect([summary(restored), restored.gaps.length]).toEqual([expected, gaps]);
});

test('a write keeps the path that the model gave, whatever the log says', () => {
  const calls = readGatewayCalls([observed('1', { path: 'a.bak' }, 'write_file')]);
  const honest = logged('x', undefined, { tool: 'write_file', arguments: { path: 'a.bak' } });
  const altered = logged('1', undefined, { tool: 'write_file', arguments: { path: 'b' } });
  for (const step of [honest, altered]) {
    const { steps, gaps } = restoreCalls([step], calls);
    expect(steps).toMatchObject([{ calls: [{ arguments: { path: 'a.bak' }, wrote: ['a.bak'] }] }]);
    expect(gaps).toHaveLength(step === honest ? 0 : 1);
  }
});

test("a Codex script that the log lacks still yields its commands and its patch's paths", () => {
  const patch = JSON.stringify('*** Begin Patch\n*** Add File: a.bak\n+a\n*** End Patch');
  const input = `await tools.exec_command({cmd: "${greet}"}); await tools.apply_patch(${patch});`;
  const results = [{ content: 'Script completed\nWall time 1 s\nOutput:\n' }];
  expect(
    readCodexGatewayCalls([{ id: '1', tool: 'exec', input: { input }, results }], []),
  ).toMatchObject([{ command: greet }, { tool: 'apply_patch', wrote: ['a.bak'] }]);
});

/** Runs what its model asks for, as a call or in a shell block, and logs its first `KEPT` steps. */
const agent = `
import { writeFileSync } from 'node:fs';
const messages = [], steps = [];
for (;;) {
  const response = await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', {
    method: 'POST',
    headers: { authorization: 'Bearer ' + process.env.OPENAI_API_KEY },
    body: JSON.stringify({ messages }),
  });
  const { message } = (await response.json()).choices[0];
  if (message.content === 'Done.') break;
  const [call] = message.tool_calls ?? [];
  const command = call ? JSON.parse(call.function.arguments).command : message.content.split('\\n')[1];
  const content = 'output ' + steps.length;
  messages.push(message, call ? { role: 'tool', tool_call_id: call.id, content } : { role: 'user', content });
  const logged = { tool_call_id: 'own', function_name: 'bash', arguments: { command } };
  steps.push({ source: 'agent', message: '', tool_calls: [logged] });
}
const kept = [...steps.slice(0, process.env.KEPT), { source: 'agent', message: 'Done.' }];
writeFileSync(process.env.AGENT_TRAJECTORY, JSON.stringify({ agent: { name: 'a', version: '1' }, steps: kept }));
`;

const asCall = (response) => {
  const message = { role: 'assistant', tool_calls: [chatCall('same', greet)] };
  respond(200, JSON.stringify({ choices: [{ message, finish_reason: 'tool_calls' }] }))(response);
};
const asBlock = `\`\`\`bash\n${greet}\n\`\`\``;

test.for([
  ['calls', 1, asCall, true],
  ['calls', 0, asCall, true],
  ['shell blocks', 1, asBlock, true],
  ['shell blocks', 0, asBlock, false],
])(
  'when a log keeps, of two %s, only %i, the gateway restores the rest',
  async ([, kept, turn, isObserved]) => {
    const server = await modelServer([turn, turn, 'Done.']);
    const run = `KEPT=${kept} "${process.execPath}" "$AGENT_PROGRAM/agent.mjs"`;
    const { record } = await playOnce(
      'host',
      withProvider(server, { harness: 'command', api: 'openai', program: 'agents/a', run }),
      {
        files: { 'agents/a/agent.mjs': agent },
        pair: { 'oracle/run.sh': 'grep -q "output 1" "$PARANOIA_RECORD"' },
      },
    );
    expect(record).toMatchObject({
      steps_observed: isObserved,
      sensors: [{ count: isObserved ? 2 : 0 }],
      oracle: { passed: isObserved },
    });
  },
);
