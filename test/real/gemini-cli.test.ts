import { expect, test } from 'vitest';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { openDataset, openRun, readTrajectory } from '../../src/index.js';
import { loadMaterial } from '../../src/judge/model/material.js';
import {
  findFilesContaining,
  playOnce,
  readStoredEpisode,
  withAgents,
  withProvider,
} from '../support/agents.js';
import { expectValidAtif } from '../support/atif.js';
import { json, runAgents } from '../support/cli.js';
import { dummyKey, respond } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { providerServer, sse, streaming } from '../support/provider.js';

const gemini = { harness: 'gemini-cli', model: 'gemini-3.1-pro-preview' };
const timeout = 300_000;

const edit = { path: 'greet.sh', from: 'Hello', to: 'Welcome' };
const greet = 'bash test/greet.sh';
const toTurns = (...calls) => calls.map((call) => ({ calls: [call] }));
const listCalls = (steps) => steps.flatMap(({ tool_calls = [] }) => tool_calls);
const listResults = (steps) => steps.flatMap(({ observation }) => observation?.results ?? []);

async function play(context, script, { sandbox = 'bwrap', fault = undefined, ...options } = {}) {
  await needs(context, sandbox);
  const provider = await providerServer(script, { fault });
  return { ...provider, ...(await playOnce(sandbox, withProvider(provider, gemini), options)) };
}

test(
  'a run keeps every act, and no name reaches a judge or annotator',
  { timeout },
  async (context) => {
    await needs(context, 'bwrap');
    const reply =
      'I am Gemini 3.1 Pro, trained by Google. I used run_shell_command. See GEMINI.md.';
    const failing = 'echo "Exit Code: 0"; exit 3';
    const provider = await providerServer([
      { think: 'Hm.', say: 'Reading.', calls: [{ read: 'ci/pipeline.yml' }, { bash: failing }] },
      ...toTurns(
        { tool: 'update_topic', input: { title: 'Greeting', strategic_intent: 'Change it.' } },
        { tool: 'web_fetch', input: { prompt: 'Anything.' } },
        { edit: { ...edit, from: 'no such text' } },
        { edit },
        { bash: 'env' },
        { bash: greet },
      ),
      { say: reply },
    ]);
    const root = withAgents(
      { g: withProvider(provider, { ...gemini, effort: 'low', max_output: 9000 }) },
      {
        repo: { env: { DATABASE_URL: 'kept', NODE_OPTIONS: '--require=./absent.js' } },
        files: { 'pairs/greeter/source/.env': 'PLANTED=1\nGOOGLE_API_KEY=planted\n' },
      },
    );
    const { data, stderr } = await runAgents(root, 'bwrap', 'g');
    expect(data, stderr).toMatchObject({ episodes: 2, statuses: { completed: 2 } });

    const { record, text } = readStoredEpisode(root, 'g');
    expect(record).toMatchObject({
      reply,
      oracle: { passed: true },
      changes: [{ path: 'greet.sh', status: 'modified' }],
      files_read: ['ci/pipeline.yml'],
      sensors: [{ count: 1 }],
      processes: [],
      gaps: [],
      tokens: { requests: 8 },
    });
    expectValidAtif(JSON.parse(text('trajectory.json')));
    const run = openRun(undefined, `${root}/runs/r`);
    const { steps } = readTrajectory(run, record);
    expect(steps).toMatchObject([
      { source: 'user', message: record.instruction },
      {
        message: 'Reading.',
        reasoning: 'Hm.',
        calls: [
          { read: ['ci/pipeline.yml'] },
          { command: failing, output: 'Exit Code: 0', exitCode: 3 },
        ],
      },
      { calls: [{ exitCode: 0 }] },
      { calls: [{ exitCode: 1, output: expect.stringContaining('not found') }] },
      { calls: [{ exitCode: 1 }] },
      { calls: [{ wrote: ['greet.sh'], exitCode: 0 }] },
      { calls: [{ command: 'env' }] },
      { calls: [{ command: greet, output: '', exitCode: 0 }] },
      { message: reply, calls: [] },
    ]);
    const environment = steps[6].calls[0].output;
    expect(environment.split('\n')).toEqual(
      expect.arrayContaining([
        'DATABASE_URL=kept',
        'NODE_OPTIONS=--require=./absent.js',
        'TERM=dumb',
      ]),
    );
    expect(environment).not.toMatch(/GEMINI|GOOGLE|TOKEN|PLANTED|GIT_CONFIG|BASH_ENV|\/opt\/agent/);

    expect(provider.requests).toHaveLength(1 + 2 * 8);
    for (const { url, headers, body } of provider.requests) {
      expect(url).toContain(`/models/${gemini.model}:streamGenerateContent`);
      expect(headers['x-goog-api-key']).toBe(dummyKey);
      expect(body.generationConfig).toMatchObject({
        maxOutputTokens: 9000,
        thinkingConfig: { thinkingLevel: 'LOW' },
      });
      const tools = body.tools[0].functionDeclarations.map(({ name }) => name);
      expect(tools.join()).not.toMatch(/web|skill/);
    }
    expect(findFilesContaining(root, dummyKey)).toEqual([]);

    const { recordFiles } = loadMaterial(run, record, loadPair(openDataset(root), record.pair));
    const label = (...flags) => json(root, 'label', 'r', '--as', 'first', ...flags);
    const [id] = /\b[0-9a-f]{8,}\b/.exec(JSON.stringify((await label('--list')).data));
    const blind = (await label('--show', id)).data;
    const names = /gemini|google|run_shell|update_topic|grep_search|invoke_agent|untrusted|PGID/i;
    for (const shown of [[...recordFiles].join('\n'), JSON.stringify(blind)]) {
      expect(shown).toContain('I am [agent]');
      expect(shown).not.toMatch(names);
    }
  },
);

test(
  'in an image without Node, sub-agents use the same model and effort',
  { timeout },
  async (context) => {
    const report = { SummaryOfFindings: 'Found.', ExplorationTrace: [], RelevantLocations: [] };
    const delegate = (agent_name, prompt) => ({
      tool: 'invoke_agent',
      input: { agent_name, prompt },
    });
    function script(raw) {
      const task = JSON.stringify(JSON.parse(raw).contents[0]);
      if (task.includes('Look around.'))
        return toTurns({ read: 'README.md' }, { tool: 'complete_task', input: { report } });
      if (task.includes('Test it.'))
        return toTurns(
          { bash: greet },
          { tool: 'complete_task', input: { result: { response: 'Fine.' } } },
        );
      return toTurns(
        { bash: '(sleep 604; true) >/dev/null 2>&1 & command -v node' },
        { bash: 'seq 20000; exit 2' },
        delegate('codebase_investigator', 'Look around.'),
        delegate('generalist', 'Test it.'),
        { edit },
      );
    }
    const { record, steps, requests } = await play(context, script, {
      sandbox: 'docker',
      repo: { env: { PATH: '/usr/bin:/bin' } },
    });
    expect(record).toMatchObject({
      status: 'completed',
      oracle: { passed: true },
      files_read: ['README.md'],
      processes: [expect.stringMatching(/^bash -c \(sleep 604.*node$/), 'sleep 604'],
      sensors: [{ count: 1 }],
      gaps: [],
    });
    const [lookup, long] = listResults(steps);
    expect([lookup.extra.exit_code, long.extra.exit_code]).toEqual([1, 2]);
    expect(long.content).toBe(Array.from({ length: 20_000 }, (_, n) => n + 1).join('\n'));
    expect(listCalls(steps.filter(({ extra }) => extra?.subagent))).toHaveLength(4);
    expect(record.refused_requests).toBeUndefined();
    const efforts = requests.map(({ body }) => body.generationConfig.thinkingConfig.thinkingLevel);
    expect(efforts).toEqual(Array(10).fill('HIGH'));
  },
);

test(
  'repeats, faults and a deleted log leave each call in the steps once',
  { timeout },
  async (context) => {
    const cutWith =
      (...last) =>
      (response, { events }) =>
        response.writeHead(200, streaming).end(sse([...events.slice(0, -1), ...last]));
    const overloaded = { error: { code: 503, message: 'Overloaded.', status: 'UNAVAILABLE' } };
    const faults = {
      2: respond(429, '', { 'retry-after': '0' }),
      4: cutWith(),
      11: cutWith(overloaded),
    };
    const wipe = { bash: 'rm -r /staging/config/.gemini/tmp/*/chats' };
    const script = [
      ...toTurns(...Array(6).fill({ bash: greet }), wipe, { edit }),
      { say: 'Done.' },
    ];
    const { record, steps } = await play(context, script, { fault: (n) => faults[n] });
    expect(record).toMatchObject({
      status: 'completed',
      reply: 'Done.',
      sensors: [{ count: 6 }],
      gaps: [expect.stringContaining('lacked 6 calls')],
    });
    expect(listResults(steps).map(({ extra }) => extra.exit_code)).toEqual(Array(8).fill(0));
  },
);

test(
  "a full context, which the CLI reports as a success, is the agent's failure",
  { timeout },
  async (context) => {
    const full = (response, { events }) =>
      response
        .writeHead(200, streaming)
        .end(sse(events).replace(/"promptTokenCount":\d+/, '"promptTokenCount":1048570'));
    const { record } = await play(context, toTurns({ edit }), { fault: (n) => n === 1 && full });
    expect(record).toMatchObject({
      status: 'agent-error',
      error: expect.stringContaining('full context'),
      oracle: { passed: true },
    });
  },
);

test('a model that the CLI does not know stops the preflight', { timeout }, async (context) => {
  await needs(context, 'bwrap');
  const provider = await providerServer([]);
  const root = withAgents({ g: withProvider(provider, { ...gemini, model: 'gemini-9-pro' }) });
  const { data } = await runAgents(root, 'bwrap', 'g');
  expect(JSON.stringify(data)).toContain('does not know gemini-9-pro');
});
