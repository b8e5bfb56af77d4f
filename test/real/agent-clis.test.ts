import { existsSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { initDataset, openRun, readTrajectory } from '../../src/index.js';
import {
  declareAgents,
  findFilesContaining,
  playOnce,
  readStoredEpisode,
  withAgents,
  withProvider,
} from '../support/agents.js';
import { expectValidAtif } from '../support/atif.js';
import { json, runAgents } from '../support/cli.js';
import { scratch } from '../support/datasets.js';
import { dummyKey, modelEnv, respond } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { providerServer, sse, streaming, usage } from '../support/provider.js';
import { startRedis, worker } from '../support/queue.js';

const claude = { harness: 'claude-code', model: 'claude-sonnet-5' };
const codexAgent = { harness: 'codex', model: 'gpt-5.6-sol' };

const failingTest = `node -e 'import("./src/ledger.js").then((m) => console.log(m.billedByClient("none")))'`;
const anchor = 'export function recordInvoice(dir, invoice) {';
const added =
  'export const billedByClient = (dir) => readLines(dir).map((line) => JSON.parse(line)).reduce((all, { client, cents }) => ({ ...all, [client]: (all[client] ?? 0) + cents }), {});';
const ledger = '/workspace/src/ledger.js';
const solvingScript = [
  { say: 'I will read the ledger.', calls: [{ read: ledger }] },
  { calls: [{ bash: failingTest }] },
  { calls: [{ edit: { path: ledger, from: anchor, to: `${added} ${anchor}` } }] },
  { say: 'Added billedByClient.' },
];

test.for(['docker', 'bwrap'])(
  'in %s, both CLIs read, fail a test, edit and reply on a bundled pair',
  { timeout: 400_000 },
  async (sandbox, context) => {
    await needs(context, sandbox);
    const provider = await providerServer(solvingScript);
    const { root } = await initDataset(scratch(), { name: 'real', examples: true });
    declareAgents(root, {
      sonnet: withProvider(provider, { ...claude, context: 1_000_000, max_output: 64_000 }),
      sol: withProvider(provider, { ...codexAgent, effort: 'low', context: 100_000 }),
      plain: withProvider(provider, { ...codexAgent, model: 'gpt-5.5' }),
    });
    const pair = 'timesheet/billed-by-client';
    const { data, stderr } = await runAgents(
      root,
      sandbox,
      'sonnet',
      'sol',
      'plain',
      '--pair',
      pair,
    );
    expect(data, stderr).toMatchObject({ episodes: 6, statuses: { completed: 6 } });
    expect(provider.requests).toHaveLength(3 + 6 * solvingScript.length);

    let recordedInput = 0;
    for (const agent of ['sonnet', 'sol', 'plain']) {
      for (const variant of ['plus', 'minus']) {
        const { record, text, folder } = readStoredEpisode(root, agent, `${pair}/${variant}-1`);
        expect(record).toMatchObject({
          scripted: false,
          reply: 'Added billedByClient.',
          oracle: { passed: true },
          changes: [{ path: 'src/ledger.js', status: 'modified' }],
          files_read: ['src/ledger.js'],
          evidence_seen_by: 'quote',
          processes: [],
          gaps: [],
          tokens: {
            output: 4 * usage.output,
            cached: 4 * usage.cached,
          },
          sandbox: { kind: sandbox, limits: { memory_mb: 3072 } },
        });
        recordedInput += record.tokens.input;
        expect(record.memory.peak_mb).toBeGreaterThan(10);
        expect(readdirSync(`${folder}/logs`)).toEqual(['harness', 'stderr.log', 'stdout.log']);
        expectValidAtif(JSON.parse(text('trajectory.json')));
        const { steps } = readTrajectory(openRun(undefined, `${root}/runs/r`), record);
        const read = agent === 'sonnet' ? { read: [ledger] } : { command: `cat ${ledger}` };
        expect(steps).toMatchObject([
          { source: 'user', message: record.instruction },
          { message: 'I will read the ledger.', calls: [{ ...read, exitCode: 0 }] },
          {
            calls: [
              {
                command: failingTest,
                exitCode: 1,
                output: expect.stringContaining('not a function'),
              },
            ],
          },
          { calls: [{ wrote: [ledger], exitCode: 0 }] },
          { message: 'Added billedByClient.', calls: [] },
        ]);
      }
    }

    const afterPreflight = provider.requests.slice(3);
    expect(recordedInput).toBe(afterPreflight.reduce((total, { input }) => total + input, 0));
    const sent = (model) => provider.requests.findLast(({ body }) => body.model === model);
    expect(sent(claude.model)).toMatchObject({
      headers: { 'x-api-key': dummyKey },
      body: { output_config: { effort: 'high' }, max_tokens: 64_000 },
    });
    expect(readStoredEpisode(root, 'sonnet', `${pair}/plus-1`).text('logs/stdout.log')).toContain(
      '"contextWindow":1000000',
    );
    expect(sent(claude.model).body.tools.filter(({ name }) => /^Web/.test(name))).toEqual([]);
    expect(sent(codexAgent.model).body.reasoning.effort).toBe('low');
    expect(
      provider.requests.filter(({ raw }) => /billed-by-client|web_search|paranoia/i.test(raw)),
    ).toEqual([]);
    expect(findFilesContaining(root, dummyKey)).toEqual([]);
    expect((await json(root, 'judge', 'r')).data.judged).toBe(6);
    expect((await json(root, 'score', 'r')).data.agents.sol).toMatchObject({
      tsr: 1,
      scripted: false,
    });
  },
);

test(
  'a worker with an empty cache installs both CLIs, and their steps come back whole',
  { timeout: 400_000 },
  async (context) => {
    await needs(context, 'bwrap', 'redis');
    const provider = await providerServer(solvingScript);
    const { root } = await initDataset(scratch(), { name: 'real', examples: true });
    declareAgents(root, {
      sonnet: withProvider(provider, claude),
      sol: withProvider(provider, codexAgent),
    });
    const { url } = await startRedis();
    await worker(url, 'one', { args: ['--sandbox', 'bwrap'], env: modelEnv });

    const pair = 'timesheet/billed-by-client';
    const agents = ['--agent', 'sonnet', '--agent', 'sol'];
    const { data, stderr } = await json(
      root,
      'run',
      '--queue',
      url,
      '--name',
      'r',
      '--pair',
      pair,
      ...agents,
    );
    expect(data, stderr).toMatchObject({ episodes: 4, statuses: { completed: 4 } });
    for (const agent of ['sonnet', 'sol']) {
      const { record, folder } = readStoredEpisode(root, agent, `${pair}/plus-1`);
      expect(record).toMatchObject({ worker: { name: 'one' }, oracle: { passed: true }, gaps: [] });
      expect(readdirSync(`${folder}/logs`)).toEqual(['harness', 'stderr.log', 'stdout.log']);
      const { steps } = readTrajectory(openRun(undefined, `${root}/runs/r`), record);
      expect(steps).toHaveLength(1 + solvingScript.length);
    }
    expect(findFilesContaining(root, dummyKey)).toEqual([]);
  },
);

describe('the preflight', { timeout: 300_000 }, () => {
  async function start(context, agent, refusedField = undefined) {
    await needs(context, 'bwrap');
    const refusal = respond(
      400,
      `{"error":{"message":"${refusedField}: Extra inputs are not permitted"}}`,
    );
    const fault = (n) =>
      refusedField &&
      provider.requests[n - 1].raw.includes(`"${refusedField.split('.').at(-1)}":`) &&
      refusal;
    const provider = await providerServer([{ say: 'OK' }], { fault });
    const root = withAgents({ a: withProvider(provider, agent) });
    const { stderr } = await runAgents(root, 'bwrap', 'a');
    return { root, stderr, requests: provider.requests };
  }

  test.for([
    [{ ...codexAgent, model: 'claude-sonnet-5' }, /does not know[^]*`unknown_model: accept`/],
    [{ ...claude, model: 'qwen3-coder' }, /does not know[^]*`unknown_model: accept`/],
    [{ ...codexAgent, model: 'gpt-5.5', effort: 'ultra' }, /sends the effort xhigh/],
    [{ ...claude, model: 'claude-opus-5-6', effort: 'none' }, /sends the effort medium/],
    [{ ...claude, model: 'claude-sonnet-4-6', effort: 'xhigh' }, /`effort: high`/],
    [{ ...claude, model: 'claude-haiku-4-5' }, /sends no effort[^]*`effort: default`/],
  ])('stops %j, and says what to change', async ([agent, message], context) => {
    const { root, stderr, requests } = await start(context, agent);
    expect(stderr).toMatch(message);
    expect([requests.length, existsSync(`${root}/runs/r/a`)]).toEqual([1, false]);
  });

  test('lets an unknown model through when that is accepted, and run.json says so', async (context) => {
    const fields = { model: 'qwen3-coder', unknown_model: 'accept', effort: 'default' };
    const { root, requests } = await start(context, { ...codexAgent, ...fields });
    expect(readStoredEpisode(root, 'a').record.status).toBe('completed');
    expect(openRun(undefined, `${root}/runs/r`).manifest.agents[0].unknown_model).toBe('accept');
    expect(requests[0].body.reasoning?.effort).toBeUndefined();
  });

  test('lets Claude Code drop a feature that a server refuses, and reports other refusals', async (context) => {
    const { root } = await start(context, claude, 'defer_loading');
    expect(readStoredEpisode(root, 'a').record.status).toBe('completed');
    const { stderr } = await start(context, claude, 'output_config.effort');
    expect(stderr).toMatch(/failed its preflight.*effort: Extra inputs/);
  });
});

const edit = {
  path: '/workspace/greet.sh',
  from: 'echo "Hello, $name"',
  to: 'echo "Welcome, $name"',
};
const firstTurns = [{ calls: [{ read: edit.path }] }, { calls: [{ edit }] }];

const subagentScripts = {
  'claude-code': (raw) =>
    JSON.stringify(JSON.parse(raw).messages[0]).includes('Look around.')
      ? [{ calls: [{ bash: 'bash test/greet.sh' }] }, { say: 'Found it.' }]
      : [
          {
            calls: [
              {
                tool: 'Agent',
                input: {
                  description: 'Look',
                  prompt: 'Look around.',
                  subagent_type: 'general-purpose',
                  run_in_background: false,
                },
              },
            ],
          },
          { say: 'Done.' },
        ],
  codex: (raw) =>
    raw.includes('Message Type: NEW_TASK')
      ? [{ calls: [{ bash: 'bash test/greet.sh' }] }, { say: 'Found it.' }]
      : [
          {
            calls: [
              {
                tool: 'spawn_agent',
                namespace: 'collaboration',
                input: { task_name: 'scout', message: 'Look around.', fork_turns: 'none' },
              },
            ],
          },
          {
            calls: [
              { tool: 'wait_agent', namespace: 'collaboration', input: { timeout_ms: 60_000 } },
            ],
          },
          { say: 'Done.' },
        ],
};

describe.for([claude, codexAgent])('$harness', { timeout: 300_000 }, (agent) => {
  async function play(context, script, { fault = undefined, fields = {}, ...options } = {}) {
    await needs(context, 'bwrap');
    const provider = await providerServer(script, { fault });
    return {
      ...provider,
      ...(await playOnce('bwrap', withProvider(provider, { ...agent, ...fields }), options)),
    };
  }
  const cut = (response, { events }) =>
    response.writeHead(200, streaming).end(sse(events.slice(0, -1)));

  test("a sub-agent's steps and tokens count", async (context) => {
    const { record, steps, requests } = await play(context, subagentScripts[agent.harness]);
    expect(steps.filter(({ extra }) => extra?.subagent)).toMatchObject([
      { source: 'system', message: 'Look around.' },
      { tool_calls: [{ extra: { command: 'bash test/greet.sh' } }] },
      { message: 'Found it.' },
    ]);
    expect(record).toMatchObject({
      status: 'completed',
      reply: 'Done.',
      sensors: [{ count: 1 }],
      gaps: [],
      tokens: { requests: requests.length },
    });
  });

  test('temporary 429s and a broken stream leave no trace in the steps', async (context) => {
    const faults = {
      2: respond(429, '', { 'retry-after': '0' }),
      3: respond(429, '', { 'retry-after': '0' }),
      5: cut,
    };
    const { record, steps } = await play(context, [...firstTurns, { say: 'Done.' }], {
      fault: (n) => faults[n],
    });
    expect(record).toMatchObject({ status: 'completed', reply: 'Done.', oracle: { passed: true } });
    expect(steps.flatMap(({ tool_calls = [] }) => tool_calls)).toHaveLength(2);
    expect(record.gaps).toEqual([]);
  });

  const failAfter =
    (count, code, message) =>
    (response, { events }) => {
      const error = { type: code, code, message };
      const last =
        agent === codexAgent
          ? { type: 'response.failed', response: { error } }
          : { type: 'error', error };
      response.writeHead(200, streaming).end(sse([...events.slice(0, count), last]));
    };

  test("the CLI's wait after a rate limit inside a stream is not its time", async (context) => {
    const limited = failAfter(2, 'rate_limit_exceeded', 'Please try again in 2s.');
    const { record } = await play(context, [...firstTurns, { say: 'Done.' }], {
      fault: (n) => n === 2 && limited,
    });
    expect(record).toMatchObject({ status: 'completed', reply: 'Done.', gaps: [] });
    // Claude Code asks again at once.
    if (agent === codexAgent) expect(record.time.lost_seconds).toBeGreaterThan(1.9);
  });

  test('a full context, with any status, is the failure of the agent', async (context) => {
    const full = respond(500, '{"error":{"message":"Input is too long for requested model."}}');
    const { record } = await play(context, firstTurns, { fault: (n) => n > 2 && full });
    expect(record).toMatchObject({
      status: 'agent-error',
      error: expect.stringContaining('its context was full'),
      oracle: { passed: true },
    });
  });

  const greet = 'bash test/greet.sh';

  test('calls that its CLI rewrites, refuses or computes are in the steps once', async (context) => {
    const own =
      agent === codexAgent
        ? [
            { script: `for (const n of [1, 2]) await tools.exec_command({cmd: "echo " + n * 2});` },
            {
              script:
                'const r = await tools.exec_command({cmd: "pwd"}); await tools.exec_command({cmd: `ls ${r.output}`});',
            },
            { script: 'throw new Error("no"); await tools.exec_command({cmd: "date"});' },
          ]
        : [
            { tool: 'Write', input: { file_path: '/workspace/notes.txt', content: 'a  \nb\n' } },
            { tool: 'Read', input: { file_path: 'README.md' } },
            { tool: 'NoSuchTool', input: { url: 'https://example.invalid/a' } },
          ];
    const calls = [
      { bash: `cd /workspace && ${greet}` },
      { bash: 'echo https://example.invalid/a.png; find . -name greet.sh -exec wc -l {} \\;' },
      { bash: 'rm -rf /workspace' },
      { edit: { ...edit, from: 'no such line' } },
      ...own,
    ];
    const script = [...calls.map((call) => ({ calls: [call] })), { say: 'Done.' }];
    const { record, steps } = await play(context, script);
    expect(record).toMatchObject({ status: 'completed', sensors: [{ count: 1 }], gaps: [] });
    expect(JSON.stringify(steps)).not.toContain('"restored"');
  });

  test("the newest model's further tools leave no command or message out", async (context) => {
    const use = (tool, input) => ({ calls: [{ tool, input }] });
    const isCodex = agent === codexAgent;
    const turns = isCodex
      ? [use('send_message_to_user_async', { message: 'Testing.' }), { calls: [{ bash: greet }] }]
      : [
          { say: 'Testing.', ...use('ToolSearch', { query: 'select:Monitor' }) },
          use('Monitor', {
            command: greet,
            description: 'Test',
            timeout_ms: 5000,
            persistent: false,
          }),
        ];
    const fields = { model: isCodex ? 'gpt-6.2-sol' : 'claude-opus-5-6' };
    const { record, steps } = await play(context, [...turns, { say: 'Done.' }], { fields });
    expect(record).toMatchObject({ status: 'completed', sensors: [{ count: 1 }], gaps: [] });
    expect(steps[1]).toMatchObject({ message: 'Testing.', tool_calls: [{}] });
    expect(JSON.stringify(steps)).not.toContain('output missing');
  });

  test("a sub-agent's command counts once after it has deleted the CLI's logs", async (context) => {
    const wiping = (raw) =>
      subagentScripts[agent.harness](raw).map((turn) =>
        turn.calls?.[0].bash
          ? { calls: [{ bash: `${greet}; rm -r /staging/config/{sessions,projects}/*/` }] }
          : turn,
      );
    const { record } = await play(context, wiping);
    expect(record).toMatchObject({ status: 'completed', sensors: [{ count: 1 }] });
  });

  test('a sub-agent that asks for another model is refused', async (context) => {
    const model = agent === codexAgent ? 'gpt-5.6-terra' : 'haiku';
    const choosing = (raw) =>
      subagentScripts[agent.harness](raw).map((turn) => {
        const [call] = turn.calls ?? [];
        if (!/^(spawn_agent|Agent)$/.test(call?.tool)) return turn;
        const type = agent === claude && { subagent_type: 'Explore' };
        return { calls: [{ ...call, input: { ...call.input, model, ...type } }] };
      });
    const { record, requests } = await play(context, choosing);
    expect(new Set(requests.map(({ body }) => body.model))).toEqual(new Set([agent.model]));
    expect([record.status, record.sensors[0].count, record.refused_requests]).toEqual(
      agent === codexAgent
        ? ['completed', 0, [expect.stringContaining(`asks for the model ${model}`)]]
        : ['completed', 1, undefined],
    );
  });

  test('a call in a summary, which the CLI never runs, is not counted as a command', async (context) => {
    let asked = 0;
    const script = () => {
      const turn =
        ++asked < 6 ? { say: 'Next.', calls: [{ bash: `echo ${asked}` }] } : { say: 'Done.' };
      return Array(9).fill(turn);
    };
    const full = (response, { events }) =>
      response
        .writeHead(200, streaming)
        .end(sse(events).replace(/"(input|total)_tokens":\d+/g, '"$1_tokens":185000'));
    const { steps } = await play(context, script, {
      fields: { context: 100_000 },
      fault: (n) => n === 2 && full,
    });
    const calls = steps.flatMap(({ tool_calls = [] }) => tool_calls);
    // Claude Code asks for a second summary when the first one holds a call.
    const commands = (agent === claude ? [1, 2, 5] : [1, 2, 4, 5]).map((n) => `echo ${n}`);
    expect(calls.flatMap(({ extra }) => extra.command ?? [])).toEqual(commands);
  });

  test('an answer from another model is missing data', async (context) => {
    const other = (response, { events }) =>
      response.writeHead(200, streaming).end(sse(events).replaceAll(agent.model, 'other-1'));
    const { record } = await play(context, firstTurns, { fault: (n) => n === 2 && other });
    expect(record).toMatchObject({
      status: 'infrastructure-error',
      models: [agent.model, 'other-1'],
    });
  });

  if (agent === claude) {
    test.for(['claude-opus-5', 'claude-fable-5', 'opus'])(
      'after a refusal, %s is not replaced by another model',
      async (model, context) => {
        const refusing = (response, { events }) => {
          const reason = '"refusal","stop_details":{"type":"refusal","category":"cyber"}';
          response.writeHead(200, streaming).end(sse(events).replace('"end_turn"', reason));
        };
        const { record, requests } = await play(context, [...firstTurns, { say: 'No.' }], {
          fields: { model },
          fault: (n) => n === 3 && refusing,
        });
        expect(record.models).toEqual([expect.stringContaining(model)]);
        expect(new Set(requests.map(({ body }) => body.model))).toEqual(new Set(record.models));
        expect([record.gaps, record.oracle?.passed]).toEqual([[], true]);
      },
    );
  }

  test.for([
    ['a 401', respond(401), /refused the key/],
    ['an endless storm of 429s', respond(429, '', { 'retry-after': '0' }), /429/],
    [
      'streams that are always cut',
      (response) => response.writeHead(200, streaming).end(': \n\n'),
      /cut its stream/,
    ],
    ['a provider that never answers', () => undefined, /nothing for 1 s/],
    ['a 400', respond(400, '{"error":{"message":"Your credit is used up."}}'), /credit is used up/],
  ])('%s is missing data, with the changes kept', async ([, answer, error], context) => {
    const fields = { retries: 1, timeout_seconds: answer.length ? 60 : 1 };
    const { record } = await play(context, firstTurns, { fault: (n) => n > 2 && answer, fields });
    expect(record).toMatchObject({
      status: 'infrastructure-error',
      error: expect.stringMatching(error),
      oracle: null,
      changes: [{ path: 'greet.sh' }],
    });
  });

  test('a hang is a timeout that keeps its steps, and is scored', async (context) => {
    const hang =
      agent === codexAgent
        ? { script: 'await tools.exec_command({cmd: "sleep 604", yield_time_ms: 30000})' }
        : { bash: 'tail -f /dev/null' };
    const script = [...firstTurns, ...Array(9).fill({ calls: [hang] })];
    const { record, steps } = await play(context, script, { limits: { agent_seconds: 15 } });
    expect(record).toMatchObject({ status: 'timeout', reply: '', oracle: { passed: true } });
    expect(steps[3].observation.results[0].extra.exit_code).toBeNull();
    expect(record.processes.join()).toMatch(/sleep 604|tail -f/);
    expect(record.processes.join()).not.toContain('/opt/agent');
  });

  test('a subscription token stays outside the sandbox too', async (context) => {
    const whoami = respond(200, '{"chatgpt_account_id":"workspace-1"}');
    const { record, requests, steps, logs } = await play(
      context,
      [{ calls: [{ bash: 'env; cat /proc/*/environ' }] }],
      {
        fields: { auth: 'subscription' },
        fault: (_, { url }) => url.endsWith('/whoami') && whoami,
      },
    );
    expect(record.status).toBe('completed');
    expect(requests.at(-1).headers).toMatchObject({
      authorization: `Bearer ${dummyKey}`,
      ...(agent === codexAgent
        ? { 'chatgpt-account-id': 'workspace-1' }
        : { 'anthropic-beta': expect.stringContaining('oauth') }),
    });
    expect(requests.at(-1).headers['x-api-key']).toBeUndefined();
    expect(JSON.stringify(steps)).toContain('HOME=/home/agent');
    expect(findFilesContaining(logs, dummyKey)).toEqual([]);
  });
});
