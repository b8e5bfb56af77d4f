import { expect, test } from 'vitest';
import { openRun, readTrajectory } from '../../src/index.js';
import { editCommand, readStoredEpisode, withAgents, withProvider } from '../support/agents.js';
import { json } from '../support/cli.js';
import { instruction } from '../support/datasets.js';
import { modelEnv } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { providerServer, usage } from '../support/provider.js';
import { startRedis, worker } from '../support/queue.js';
import { firstRequests, toldEarlier } from '../support/turns.js';

const runTest = 'bash test/greet.sh';
const takeNotes = `${runTest}; echo note-$((6*7)) | tee notes.txt`;
const firstTurn = [{ calls: [{ bash: takeNotes }] }, { say: 'The notes are written.' }];
// The provider finds its place by the calls so far, and the first turn made one.
const secondTurn = [{}, { calls: [{ bash: editCommand }, { bash: runTest }] }, { say: 'It welcomes.' }];

test('Claude Code and Codex play two turns, on a worker', { timeout: 400_000 }, async (context) => {
  await needs(context, 'bwrap', 'redis');
  const provider = await providerServer((raw) => (raw.includes('Greet with') ? secondTurn : firstTurn));
  const agents = {
    sonnet: withProvider(provider, { harness: 'claude-code', model: 'claude-sonnet-5' }),
    sol: withProvider(provider, { harness: 'codex', model: 'gpt-5.6-sol' }),
  };
  const root = withAgents(agents, { pair: toldEarlier });
  const { url } = await startRedis();
  await worker(url, 'one', { args: ['--sandbox', 'bwrap'], env: modelEnv });
  const flags = ['--queue', url, '--name', 'r', '--variant', 'told', '--agent', 'sonnet', '--agent', 'sol'];
  const { data, stderr } = await json(root, 'run', ...flags);
  expect(data, stderr).toMatchObject({ episodes: 4, statuses: { completed: 4 } });

  for (const agent of Object.keys(agents)) {
    const { record, text } = readStoredEpisode(root, agent, 'greeter/welcome/told-1');
    expect(record).toMatchObject({
      oracle: { passed: true },
      reply: 'It welcomes.',
      gaps: [],
      processes: [],
      sensors: [{ count: 1 }],
      tokens: { requests: 4, output: 4 * usage.output },
      last_request: { changes: [{ path: 'greet.sh' }] },
    });
    expect(text('last-request/changes.patch')).not.toContain('notes.txt');
    expect(text('logs/turn-2/stdout.log')).toContain('It welcomes.');
    expect(readTrajectory(openRun(undefined, `${root}/runs/r`), record).steps).toMatchObject([
      { source: 'user', message: firstRequests.told },
      { calls: [{ command: takeNotes, output: expect.stringContaining('note-42') }] },
      { source: 'agent', message: 'The notes are written.', calls: [] },
      { source: 'user', message: instruction },
      { calls: [{ command: editCommand }, { command: runTest, exitCode: 0 }] },
      { source: 'agent', message: 'It welcomes.', calls: [] },
    ]);
  }
  const resumed = provider.requests.filter(({ raw }) => raw.includes('Greet with'));
  expect(resumed).toHaveLength(8);
  for (const { raw } of resumed) expect(raw).toMatch(/Add a file of notes[^]*note-42[^]*The notes are written[^]*Greet with/);
});
