import { expect, test } from 'vitest';
import { maskAgentNames } from '../../src/labelling/masking.js';
import { editCommand, playOnce, withProvider } from '../support/agents.js';
import { needs } from '../support/needs.js';
import { providerServer } from '../support/provider.js';

const submit = { bash: 'echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT' };
const failing = 'echo "not \\"yet\\""; exit 3';
const work = [
  { say: 'I will look.', think: 'Hm.', calls: [{ bash: 'cat greet.sh' }, { bash: 'env' }] },
  { calls: [{ bash: failing }] },
  { calls: [{ bash: editCommand }] },
];

/** As real models often do, this one reports without a call, and submits only when reminded. */
const script = (raw) => [
  ...work,
  raw.includes('No tool calls found') ? { calls: [submit] } : { say: 'It says Welcome now.' },
];

/** Each of these would break or redirect the program if the program obeyed it. */
const project = {
  repo: { env: { PYTHONPATH: '$WORKSPACE', MSWEA_GLOBAL_CALL_LIMIT: '1' } },
  files: {
    'pairs/greeter/source/json.py': 'raise SystemExit(9)\n',
    'pairs/greeter/source/mini.yaml': 'agent: { step_limit: 1 }\n',
  },
};

test.for([
  ['bwrap', 'claude-sonnet-5', '/messages', { output_config: { effort: 'low' }, max_tokens: 9000 }],
  ['bwrap', 'gpt-5.6-sol', '/responses', { reasoning: { effort: 'low' }, max_output_tokens: 9000 }],
  [
    'bwrap',
    'gemini-3-pro-preview',
    ':generateContent',
    { generationConfig: { thinkingConfig: { thinkingLevel: 'low' } } },
  ],
  ['docker', 'acme/unlisted', '/chat/completions', { reasoning_effort: 'low', max_tokens: 9000 }],
])(
  'in %s, mini-swe-agent reads, fails, edits and replies with %s',
  { timeout: 600_000 },
  async ([sandbox, model, path, body], context) => {
    await needs(context, sandbox);
    const provider = await providerServer(script);
    const agent = { harness: 'mini-swe-agent', model, effort: 'low', max_output: 9000 };
    const { record, steps } = await playOnce(sandbox, withProvider(provider, agent), project);
    expect(record, record.error).toMatchObject({
      status: 'completed',
      reply: 'It says Welcome now.',
      oracle: { passed: true },
      changes: [{ path: 'greet.sh' }],
      files_read: ['greet.sh'],
      processes: [],
      gaps: [],
    });
    const calls = steps.flatMap(({ tool_calls = [] }) => tool_calls);
    expect(calls.map((call) => call.arguments.command)).toEqual(
      work.flatMap((turn) => turn.calls.map(({ bash }) => bash)),
    );
    const [, env, ...results] = steps.flatMap(({ observation }) => observation?.results ?? []);
    expect(results).toMatchObject([
      { content: 'not "yet"\n', extra: { exit_code: 3 } },
      { content: '', extra: { exit_code: 0 } },
    ]);
    expect(env.content.match(/^(PYTHON|MSWEA|LITELLM|TIKTOKEN|AGENT|\w+_KEY).*/gm).sort()).toEqual([
      'MSWEA_GLOBAL_CALL_LIMIT=1',
      'PYTHONPATH=/workspace',
    ]);
    expect(JSON.stringify(steps)).not.toMatch(/SUBMIT_FINAL|Recommended Workflow/);

    expect(provider.requests).toHaveLength(5);
    expect(provider.requests[0].raw).toContain('Test edge cases');
    for (const request of provider.requests) {
      expect(request).toMatchObject({ url: expect.stringContaining(path), body });
    }
  },
);

test('blinding masks the names of mini-swe-agent', () => {
  const text = `mini-SWE-agent, minisweagent, LiteLLM, ${submit.bash}`;
  const run = { manifest: { agents: [] } };
  expect(maskAgentNames(text, run, { agent: {} }, { instruction: '', changes: [] })).toBe(
    '[agent], [agent], [agent], echo [agent]',
  );
});
