import { expect, test } from 'vitest';
import { listDeclaredNames, readAgent } from '../../src/agents/settings.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { planRun } from '../../src/episodes/plan.js';
import { listReaches } from '../../src/trust/reaches.js';
import { renderRunPlan } from '../../src/views/runs.js';
import { toPlainText } from '../../src/views/spans.js';
import { makeDataset, writeFiles } from '../support/datasets.js';

const { root } = makeDataset();
const declare = (text) =>
  openDataset(writeFiles(root, { 'paranoia.yaml': `format: 1\nname: d\n${text}` }));

const matrix = `matrix:
  models:
    - claude-sonnet-5
    - { name: sol, model: gpt-5.6-sol }
    - { model: 'Qwen/qwen3:8b', endpoint: 'http://localhost:1/v1', api: [openai, anthropic] }
  harnesses:
    - claude-code
    - { harness: codex, effort: low }
    - { name: mine, harness: command, run: my-agent }
`;

const plan = (text, ...agents) => planRun(declare(text), { agents });
const listPlanned = (...args) => plan(...args).agents.map(({ name }) => name);

test('each model is an agent in each harness that speaks one of its APIs', () => {
  const dataset = declare(matrix);
  const apis = listDeclaredNames(dataset).map((name) => [
    name,
    readAgent(dataset, name).provider.api,
  ]);
  expect(Object.fromEntries(apis)).toEqual({
    'claude-sonnet-5+claude-code': 'anthropic',
    'claude-sonnet-5+mine': 'anthropic',
    'sol+codex': 'openai',
    'sol+mine': 'openai',
    'qwen3-8b+claude-code': 'anthropic',
    'qwen3-8b+codex': 'openai',
    'qwen3-8b+mine': 'openai',
  });
});

test('a cell is the same agent as one that is declared alone', () => {
  const alone = 'agents:\n  alone: { harness: codex, model: gpt-5.6-sol, effort: low }\n';
  const [cell, declared] = plan(matrix + alone, 'sol+codex', 'alone').agents;
  expect(cell.settings).toEqual(declared.settings);
});

test('a run can name the matrix, a model or a harness, and says which cells it leaves out', () => {
  expect(listPlanned(matrix, 'matrix')).toHaveLength(7);
  expect(listPlanned(matrix, 'sol', 'codex', 'noop')).toEqual([
    'sol+codex',
    'sol+mine',
    'qwen3-8b+codex',
    'noop',
  ]);
  const lines = renderRunPlan(plan(`${matrix}  exclude: [qwen3-8b+codex]\n`, 'codex'));
  expect(lines.map(toPlainText).filter((line) => line.includes('not run'))).toEqual([
    '  claude-sonnet-5+codex is not run: codex speaks the openai API, and the server of claude-sonnet-5 offers anthropic.',
    '  qwen3-8b+codex is not run: matrix.exclude names it.',
  ]);
});

test('an entry under agents takes the place of its cell', () => {
  const own = 'agents:\n  sol+claude-code: { harness: claude-code, model: other }\n';
  const { agents, skipped_agents } = plan(matrix + own, 'sol');
  expect([agents[0].settings.model, skipped_agents]).toEqual(['other', []]);
});

test("each API's own URL is used, and needs consent", () => {
  const dataset = declare(`matrix:
  models:
    - model: m
      key_env: PARANOIA_KEY
      endpoint: { openai: 'https://one.example/v1', anthropic: 'https://two.example/v1' }
  harnesses: [claude-code, codex]
`);
  expect(readAgent(dataset, 'm+claude-code').provider.endpoint).toBe('https://two.example/v1');
  expect(listReaches(root).reaches.filter(({ file }) => file === 'paranoia.yaml')).toMatchObject([
    { what: expect.stringMatching(/"m\+claude-code" .*PARANOIA_KEY.* https:..two/) },
    { what: expect.stringMatching(/"m\+codex" .*PARANOIA_KEY.* https:..one/) },
  ]);
});

test.for([
  ['', '', 'sol+claude-code', /yaml:6: matrix.models\[1\] cannot run as sol\+claude-code/],
  ['', '', 'sol+codx', /Did you mean "sol\+codex"/],
  ['- claude-code', '- claude-cod', 'sol', /yaml:9: .*cannot be "claude-cod"[^]*"claude-code"/],
  ['name: sol,', 'nmae: sol,', 'matrix', /yaml:6: unknown field "matrix.models\[1\].nmae"/],
  ['name: sol,', 'name: codex,', 'matrix', /yaml:10: .*has the name codex, which is taken/],
  ['name: sol,', 'name: noop,', 'noop', /yaml:3: matrix and an agent both use the name noop/],
  [
    'name: sol,',
    'name: sol, context: 200000,',
    'sol',
    /yaml:6: .*context does not apply[^]*sol\+mine/,
  ],
  [', run: my-agent', '', 'mine', /yaml:11: matrix.harnesses\[2\] needs `run`/],
  ['- claude-sonnet-5', '- llama', 'matrix', /yaml:5: .*does not say who serves llama/],
  ["endpoint: 'http://localhost:1/v1', ", '', 'matrix', /yaml:7: .*needs `endpoint`/],
  [
    "'http://localhost:1/v1'",
    "{ openai: 'http://localhost:1' }",
    'matrix',
    /no endpoint for anthropic/,
  ],
  ['my-agent }', 'my-agent }\n  exclude: [sol+codx]', 'sol', /yaml:12: .*not in the matrix/],
])('with "%s" changed to "%s", %s is refused', ([from, to, agent, error]) => {
  expect(() => plan(matrix.replace(from, to), agent)).toThrow(error);
});

test('a mistake in a harness does not stop other agents', () => {
  expect(listPlanned(matrix.replace('- claude-code', '- claude-cod'), 'noop')).toEqual(['noop']);
});
