import { expect } from 'vitest';

const allowed = {
  root: 'schema_version session_id agent steps final_metrics notes extra',
  agent: 'name version model_name extra',
  step: 'step_id timestamp source message observation extra',
  agentStep: 'model_name reasoning_effort reasoning_content tool_calls metrics',
  call: 'tool_call_id function_name arguments extra',
  result: 'source_call_id content extra',
  metrics:
    'total_prompt_tokens total_completion_tokens total_cached_tokens total_cost_usd total_steps',
};

const expectOnly = (object, ...names) =>
  expect(Object.keys(object).filter((key) => !names.join(' ').split(' ').includes(key))).toEqual(
    [],
  );

/** Checks the rules of ATIF 1.7, which has no published schema. */
export function expectValidAtif(trajectory) {
  const text = expect.any(String);
  expectOnly(trajectory, allowed.root);
  expectOnly(trajectory.agent, allowed.agent);
  expectOnly(trajectory.final_metrics, allowed.metrics);
  expect(trajectory).toMatchObject({
    schema_version: 'ATIF-v1.7',
    agent: { name: text, version: text },
  });
  for (const [at, step] of trajectory.steps.entries()) {
    expectOnly(step, allowed.step, step.source === 'agent' ? allowed.agentStep : '');
    expect(step).toMatchObject({ step_id: at + 1, message: text });
    if (step.timestamp) expect(Date.parse(step.timestamp)).not.toBeNaN();
    for (const call of step.tool_calls ?? []) {
      expectOnly(call, allowed.call);
      expect(call).toMatchObject({ tool_call_id: text, function_name: text, arguments: {} });
    }
    for (const result of step.observation?.results ?? []) {
      expectOnly(result, allowed.result);
      expect(step.tool_calls.map((call) => call.tool_call_id)).toContain(result.source_call_id);
    }
  }
}
