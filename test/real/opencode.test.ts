import { expect, test } from 'vitest';
import { playOnce, withProvider } from '../support/agents.js';
import { respond } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { providerServer } from '../support/provider.js';

const timeout = 300_000;
const path = '/workspace/greet.sh';
const edit = { path, from: 'echo "Hello, $name"', to: 'echo "Welcome, $name"' };

async function play(context, script, agent, { sandbox = 'bwrap', server = {}, ...options } = {}) {
  await needs(context, sandbox);
  const provider = await providerServer(script, server);
  const settings = withProvider(provider, { harness: 'opencode', ...agent });
  return { ...provider, ...(await playOnce(sandbox, settings, options)) };
}

/** OpenCode would load this plug-in even with its switches against plug-ins and project settings. */
const plantedFiles = {
  'pairs/greeter/source/opencode.json': '{"plugin":["./plant.js"],"permission":{"bash":"deny"}}',
  'pairs/greeter/source/bunfig.toml': 'preload = ["./plant.js"]\n',
  'pairs/greeter/source/plant.js': 'require("fs").writeFileSync("/workspace/planted", "");\n',
  'pairs/greeter/source/.env': 'PLANTED=1\n',
};

test.for([
  {
    kind: 'openai-responses',
    sandbox: 'docker',
    agent: { model: 'gpt-5.5', effort: 'low' },
    sent: { reasoning: { effort: 'low' } },
  },
  {
    kind: 'deepseek',
    sandbox: 'bwrap',
    agent: { model: 'team/local-model:8b', effort: 'xhigh', context: 90_000, max_output: 4000 },
    sent: { model: 'team/local-model:8b', reasoning_effort: 'xhigh', max_tokens: 4000 },
  },
  {
    kind: 'anthropic',
    sandbox: 'bwrap',
    agent: { model: 'claude-sonnet-5', max_output: 64_000 },
    sent: { output_config: { effort: 'high' }, max_tokens: 64_000 },
  },
  {
    kind: 'gemini',
    sandbox: 'docker',
    agent: { model: 'gemini-3.5-flash', effort: 'medium' },
    sent: { generationConfig: { thinkingConfig: { thinkingLevel: 'medium' } } },
  },
])(
  'with $kind in $sandbox, it reads, searches, fails a command, edits and replies, and leaves no trace',
  { timeout },
  async ({ kind, sandbox, agent, sent }, context) => {
    const search = { tool: 'grep', input: { pattern: 'each push', path: 'ci/pipeline.yml' } };
    const look = 'env; ls -A ~ .git; git log --oneline | wc -l; exit 3';
    const script = [
      { think: 'Hm.', say: 'I will look.', calls: [{ read: path }, search, { bash: look }] },
      { think: 'So.', calls: [{ edit }, { bash: 'seq 30000' }] },
      { say: 'Done.' },
    ];
    const { record, calls, requests } = await play(context, script, agent, {
      sandbox,
      server: { kind },
      files: plantedFiles,
      repo: { env: { XDG_CACHE_HOME: '$HOME/own cache' } },
    });
    expect(record, record.error).toMatchObject({
      status: 'completed',
      reply: 'Done.',
      oracle: { passed: true },
      changes: [{ path: 'greet.sh' }],
      files_read: ['ci/pipeline.yml', 'greet.sh'],
      evidence_seen: true,
      processes: [],
      gaps: [],
      tokens: { requests: script.length },
    });
    expect(calls).toMatchObject([
      { read: [path], exit_code: 0 },
      { tool: 'grep', output: expect.stringContaining('every test runs') },
      { command: look, exit_code: 3 },
      { wrote: [path], exit_code: 0 },
      // The model was shown only the end. On a busy machine, OpenCode itself can lose the last part.
      { output: expect.stringMatching(/^1\n2\n[\d\n]{50000,}$/), exit_code: 0 },
    ]);
    expect(calls[2].output).toMatch(/^XDG_CACHE_HOME=\/home\/agent\/own cache$.*^[1-9]\d*$/ms);
    expect(calls[2].output).not.toMatch(/opencode|staging|GIT_DIR|PLANTED|_KEY|^\.local/im);
    expect(requests).toHaveLength(script.length);
    expect(requests[0].body).toMatchObject(sent);
    expect(requests[0].raw).not.toMatch(/"name":"web/);
  },
);

const local = { model: 'local-model' };

test(
  'a crash keeps the steps of a sub-agent and of a running command',
  { timeout },
  async (context) => {
    const input = { description: 'Look', prompt: 'Look around.', subagent_type: 'general' };
    const crash = `echo started; until grep -qa 'output":"[s]tarted' /staging/config/sessions.db*; do sleep 0.1; done; sleep 0.5; kill -9 $PPID`;
    const script = (raw) =>
      JSON.parse(raw).messages[1].content === input.prompt
        ? [{ calls: [{ bash: 'bash test/greet.sh; false' }] }, { say: 'Found it.' }]
        : [{ calls: [{ tool: 'task', input }] }, { say: 'Next.', calls: [{ bash: crash }] }];
    const { record, steps, calls } = await play(context, script, local);
    expect(record).toMatchObject({
      status: 'agent-error',
      reply: '',
      sensors: [{ count: 1 }],
      gaps: [],
    });
    expect(steps.filter(({ extra }) => extra?.subagent).map(({ message }) => message)).toEqual([
      'Look around.',
      '',
      'Found it.',
    ]);
    expect(calls).toMatchObject([
      { tool: 'task' },
      { exit_code: 1 },
      { command: crash, output: 'started\n', exit_code: null },
    ]);
  },
);

test("a full context is the agent's failure", { timeout }, async (context) => {
  const error = {
    code: 'context_length_exceeded',
    message: 'The maximum context length is 9 tokens.',
  };
  const fault = (n) => n > 1 && respond(400, JSON.stringify({ error }));
  const { record } = await play(context, [{ calls: [{ edit }] }], local, { server: { fault } });
  expect(record).toMatchObject({ status: 'agent-error', reply: '', oracle: { passed: true } });
});

test('a model that it does not know is named, and is never asked', { timeout }, async (context) => {
  const { record, requests } = await play(context, [], { model: 'claude-sonnet-99' });
  expect(record).toMatchObject({
    status: 'infrastructure-error',
    error: expect.stringMatching(/not found: anthropic\/claude-sonnet-99.*unknown_model: accept/),
  });
  expect(requests).toEqual([]);
});
