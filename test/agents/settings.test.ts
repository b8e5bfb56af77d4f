import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { builtInHarnesses, resolveAgent } from '../../src/agents/settings.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { agentSchema } from '../../src/dataset/schemas/agent.js';
import { toManifestPair, writeManifest } from '../../src/episodes/manifest.js';
import { makePlan } from '../../src/episodes/plan.js';
import { readRequest } from '../../src/episodes/request.js';
import { chooseJudge } from '../../src/judge/settings.js';
import { declareAgents, withAgents } from '../support/agents.js';
import { scratch, writeFiles } from '../support/datasets.js';
import { writeDatasetConfig } from '../support/judging.js';

const resolveSpec = (agent) => resolveAgent(openDataset(withAgents({ a: agent })), 'a');

test("a vendor's CLI gets the pinned version, the paper's effort, and the vendor's endpoint", () => {
  expect(resolveSpec({ harness: 'codex', model: 'm' })).toMatchObject({
    settings: { version: '0.177.4', effort: 'high', cpus: 3, memory_mb: 3072 },
    declared: { provider: { endpoint: 'https://api.openai.com/v1', key_env: 'OPENAI_API_KEY' } },
  });
  expect(resolveSpec({ harness: 'claude-code', model: 'm', auth: 'subscription' })).toMatchObject({
    settings: { version: '2.1.358' },
    declared: { provider: { key_env: 'CLAUDE_CODE_OAUTH_TOKEN' } },
  });
});

test('the schema names the default version of every CLI', () => {
  for (const { id, cli } of builtInHarnesses.filter(({ cli }) => cli))
    expect(agentSchema.properties.version.description).toContain(`${id} ${cli.version}`);
});

test('another server gets no key unless one is named', () => {
  const { provider } = resolveSpec({
    harness: 'claude-code',
    model: 'm',
    endpoint: 'http://localhost:1/',
  }).declared;
  expect([provider.endpoint, provider.key_env]).toEqual(['http://localhost:1/v1', undefined]);
});

const codex = { harness: 'codex', model: 'm' };

test('a declared agent replaces the selective control of its name', () => {
  const dataset = openDataset(withAgents({ 'heeds-plain': codex }));
  expect(resolveAgent(dataset, 'heeds-plain').settings).toMatchObject(codex);
  expect(resolveAgent(dataset, 'heeds-instruction')).toEqual({ name: 'heeds-instruction' });
});

test.for([
  [{ harness: 'codex' }, /paranoia.yaml:4: agents.a needs `model`/],
  [{ ...codex, efort: 'low' }, /paranoia.yaml:7: .*efort[^]*"effort"/],
  [{ ...codex, run: 'x' }, /run does not apply to this codex agent/],
  [{ harness: 'claude-code', model: 'm', effort: 'hihg' }, /effort cannot be hihg[^]*"high"/],
  [{ harness: 'claude-code', model: 'm', context: 32000 }, /100000 to 1000000/],
  [{ ...codex, api: 'anthropic' }, /api cannot be anthropic[^]*speaks only openai/],
  [{ harness: 'command', run: 'x', unknown_model: 'accept' }, /does not apply/],
  ...['gemini-cli', 'opencode', 'mini-swe-agent'].map((harness) => [
    { harness, model: 'm', auth: 'subscription' },
    /auth cannot be subscription[^]*Use an API key/,
  ]),
  [{ harness: 'command', run: 'x', api: 'openai', auth: 'subscription' }, /Use an API key/],
  [{ ...codex, version: 'latest' }, /version/],
  [{ ...codex, model: '--yolo' }, /model/],
  [{ ...codex, key_env: 'AWS_SECRET_ACCESS_KEY' }, /does not name a model key's variable/],
  [{ ...codex, key_env: 'OPENAI_API_KEY', endpoint: 'https://example.com' }, /is sent only to/],
  [{ harness: 'command', run: 'x', endpoint: 'http://localhost:1' }, /Add `api: openai`/],
  [{ harness: 'command', run: 'x', program: '.' }, /apart from its pairs, runs/],
  [{ harness: 'command', run: 'x', program: 'pairs/greeter' }, /apart from its pairs, runs/],
  [{ harness: 'command', run: 'x', program: 'absent' }, /is no folder/],
])('%j is refused when it is used, and the dataset still opens', ([agent, message]) => {
  const dataset = openDataset(withAgents({ a: agent }));
  expect(() => resolveAgent(dataset, 'a')).toThrow(message);
});

test.for([undefined, 'r'])(
  'a run named %s of an earlier default version says how to resume',
  (name) => {
    const root = withAgents({ a: { ...codex, version: '0.146.0' } });
    const options = { agents: ['a'], name };
    const request = readRequest(openDataset(root), options);
    const pairs = request.pairs.map((pair) => toManifestPair(pair, 'bwrap'));
    writeManifest(
      openDataset(root),
      { ...request, name: 'r', folder: `${root}/runs/r` },
      { pairs },
    );
    const plan = (fields) => {
      const dataset = openDataset(declareAgents(root, { a: { ...codex, ...fields } }));
      const later = readRequest(dataset, options);
      makePlan(dataset, later, options);
      return later.name;
    };
    expect(() => plan({})).toThrow('Set `version: 0.146.0` for a in paranoia.yaml');
    expect(plan({ version: '0.146.0', unknown_model: 'accept' })).toBe('r');
  },
);

test.for([
  ['claude-sonnet-5', 'none'],
  ['claude-haiku-4-5-20251001', 'none'],
  ['claude-sonnet-5-6', 'low'],
  ['claude-fable-5', 'low'],
  ['opus', 'low'],
])('a Claude Code judge on %s has the effort %s', ([model, effort]) => {
  const root = withAgents({});
  writeDatasetConfig(root, { judges: { j: { harness: 'claude-code', model } } });
  expect(chooseJudge(openDataset(root), 'j').engine.cli.spec.effort).toBe(effort);
});

test('a program may not be a link out of the dataset', () => {
  const root = withAgents({ a: { harness: 'command', run: 'x', program: 'tool' } });
  symlinkSync(scratch(), `${root}/tool`);
  expect(() => resolveAgent(openDataset(root), 'a')).toThrow('must lie in the dataset');
});

test('agents can share settings through a YAML merge, and none can take the name of a control', () => {
  const agents =
    'agents:\n  noop: &shared { harness: codex, model: m }\n  a:\n    <<: *shared\n    effort: low';
  const dataset = openDataset(
    writeFiles(withAgents({}), { 'paranoia.yaml': `format: 1\nname: t\n${agents}` }),
  );
  expect(resolveAgent(dataset, 'a').settings).toMatchObject({ model: 'm', effort: 'low' });
  expect(() => resolveAgent(dataset, 'noop')).toThrow('has the name of a scripted control');
});
