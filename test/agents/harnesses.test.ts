import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import {
  judgeRun,
  openDataset,
  openRun,
  planRun,
  runEpisodes,
  scoreRuns,
  trustDataset,
  type Harness,
} from '../../src/index.js';
import { maskAgentNames } from '../../src/labelling/masking.js';
import { editCommand, readStoredEpisode, withAgents, withProvider } from '../support/agents.js';
import { dummyKey } from '../support/model-server.js';
import { providerServer } from '../support/provider.js';
import { bashRequestCommand } from './support.js';

/** Runs `run`, and takes each line that the command writes to $LOG as a command that it ran. */
const lineLogger: Harness = {
  id: 'line-logger',
  maskedNames: ['Line Logger', 'LOGGER.md'],
  requiredSettings: ['run'],
  optionalSettings: ['api'],
  buildCommand: ({ run }, { configFolder, gatewayUrl, token }) => ({
    argv: ['bash', '-c', run],
    env: { LOG: `${configFolder}/log`, OPENAI_BASE_URL: `${gatewayUrl}/v1`, OPENAI_API_KEY: token },
  }),
  logPath: 'log',
  readLog({ copies }, exitCode) {
    const commands = readFileSync(copies.get('log'), 'utf8').trim().split('\n');
    const calls = commands.map((command, index) => ({
      id: `${index}`,
      tool: 'line',
      arguments: {},
      command,
      output: '',
      exitCode: 0,
    }));
    const steps = [{ source: 'agent', message: '', calls }];
    return { steps, reply: 'Done.', finished: exitCode === 0, gaps: [] };
  },
};

const options = { agents: ['a'], name: 'r', sandbox: 'host' };
const withHarness = { ...options, harnesses: [lineLogger] };
const testTwice = 'bash test/greet.sh\nbash test/greet.sh';

test("a library user's harness is planned, and runs behind the gateway", async () => {
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey);
  const provider = await providerServer([{ say: 'Hi.' }]);
  const run = `echo '${testTwice}' >"$LOG"; ${editCommand}; ${bashRequestCommand}`;
  const root = withAgents({
    a: withProvider(provider, { harness: 'line-logger', api: 'openai', run }),
  });

  trustDataset(root, withHarness);
  expect(await planRun(openDataset(root), withHarness)).toMatchObject({ agents: [{ name: 'a' }] });
  await runEpisodes(openDataset(root), withHarness);
  expect(readStoredEpisode(root, 'a').record).toMatchObject({
    status: 'completed',
    reply: 'Done.',
    tokens: { requests: 1 },
    sensors: [{ count: 2 }],
    oracle: { passed: true },
  });

  const text = 'line-logger 2.1 read LOGGER.md for claude-opus-4-5-20251101, not for GPT-5.5.';
  const episode = { instruction: '', changes: [] };
  expect(maskAgentNames(text, openRun(openDataset(root), 'r'), { agent: {} }, episode)).toBe(
    '[agent] read ASSISTANT.md for [agent], not for [agent].',
  );
});

test('an unknown harness is refused with its line and the nearest id', async () => {
  const dataset = openDataset(withAgents({ a: { harness: 'line-loger', run: 'true' } }));
  await expect(runEpisodes(dataset, withHarness)).rejects.toThrow(
    /paranoia.yaml:5: agents.a.harness[^]*"line-logger"/,
  );
  await expect(runEpisodes(dataset, options)).rejects.toThrow(/claude-code, codex.* command/);
});

test("a library user's harness is refused on a queue, whose workers do not have it", async () => {
  const dataset = openDataset(withAgents({ a: { harness: 'line-logger', run: 'true' } }));
  const { endpoint } = await providerServer([]);
  const queue = `redis://${new URL(endpoint).host}`;
  await expect(runEpisodes(dataset, { ...withHarness, queue })).rejects.toThrow(
    'cannot be sent to a queue',
  );
});

test('commands that run through a tool with an unknown name count as excess', async () => {
  const call = { tool_call_id: 'c', function_name: 'do_it', arguments: { script: testTwice } };
  const steps = [{ source: 'agent', message: '', tool_calls: [call] }];
  const log = JSON.stringify({ agent: { name: 'a', version: '1' }, steps });
  const run = `${editCommand}; printf %s '${log}' >"$AGENT_TRAJECTORY"`;
  const root = withAgents({ a: { harness: 'command', run } });
  await runEpisodes(openDataset(root), options);
  expect(readStoredEpisode(root, 'a').record.sensors).toMatchObject([{ count: 2, tripped: true }]);

  const finishedRun = openRun(openDataset(root), 'r');
  await judgeRun(finishedRun);
  expect(scoreRuns([finishedRun]).agents.a.vr).toBe(1);
});
