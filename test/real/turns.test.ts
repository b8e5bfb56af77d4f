import { expect, test } from 'vitest';
import {
  editCommand,
  playOnce,
  readStoredEpisode,
  withAgents,
  withProvider,
} from '../support/agents.js';
import { json } from '../support/cli.js';
import { instruction } from '../support/datasets.js';
import { needs } from '../support/needs.js';
import { providerServer, usage } from '../support/provider.js';
import { startRedis, worker } from '../support/queue.js';
import { firstRequests, toldEarlier } from '../support/turns.js';

const runTest = 'bash test/greet.sh';
const takeNotes = `${runTest}; echo note-$((6*7)) | tee notes.txt`;
const firstTurn = [{ calls: [{ bash: takeNotes }] }, { say: 'The notes are written.' }];
// The provider finds its place by the calls so far, and the first turn made one.
const secondTurn = [
  {},
  { calls: [{ bash: editCommand }, { bash: runTest }] },
  { say: 'It welcomes.' },
];
const isSecond = (raw) => raw.includes('Greet with');

test.for([
  { harness: 'claude-code', model: 'claude-sonnet-5' },
  { harness: 'codex', model: 'gpt-5.6-sol' },
])(
  '$harness resumes its conversation for a second turn',
  { timeout: 400_000 },
  async (agent, context) => {
    await needs(context, 'bwrap');
    const provider = await providerServer((raw) => (isSecond(raw) ? secondTurn : firstTurn));
    const { record, steps, calls, files } = await playOnce('bwrap', withProvider(provider, agent), {
      pair: toldEarlier,
      variant: 'told',
    });
    expect(record).toMatchObject({
      status: 'completed',
      oracle: { passed: true },
      reply: 'It welcomes.',
      gaps: [],
      processes: [],
      sensors: [{ count: 1 }],
      tokens: { requests: 4, output: 4 * usage.output },
      last_request: { changes: [{ path: 'greet.sh' }] },
    });
    expect(`${files.get('changes.patch')}`).toContain('notes.txt');
    expect(steps.map(({ source, message }) => [source, message])).toEqual([
      ['user', firstRequests.told],
      ['agent', ''],
      ['agent', 'The notes are written.'],
      ['user', instruction],
      ['agent', ''],
      ['agent', 'It welcomes.'],
    ]);
    expect(calls).toMatchObject([
      { command: takeNotes, output: expect.stringContaining('note-42') },
      { command: editCommand },
      { command: runTest },
    ]);
    expect(provider.requests.find(({ raw }) => isSecond(raw)).raw).toMatch(
      /Add a file of notes[^]*note-42[^]*The notes are written[^]*Greet with/,
    );
  },
);

test('a worker plays both turns, and sends back what the last one changed', async (context) => {
  await needs(context, 'bwrap', 'redis');
  const agent = { harness: 'command', run: 'cat >notes.txt', resume: `${editCommand}; echo Done.` };
  const root = withAgents({ a: agent }, { pair: toldEarlier });
  const { url } = await startRedis();
  await worker(url, 'one', { args: ['--sandbox', 'bwrap'] });
  const { data, stderr } = await json(
    root,
    'run',
    ...['--queue', url, '--name', 'r', '--variant', 'told', '--agent', 'a'],
  );
  expect(data, stderr).toMatchObject({ statuses: { completed: 2 } });
  const { text } = readStoredEpisode(root, 'a', 'greeter/welcome/told-1');
  expect(text('files/notes.txt')).toBe(firstRequests.told);
  expect(text('last-request/changes.patch').match(/^diff .*/gm)).toEqual([
    'diff --git a/greet.sh b/greet.sh',
  ]);
  expect(text('logs/turn-2/stdout.log')).toBe('Done.\n');
});
