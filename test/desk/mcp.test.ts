// @module-tag long
import { expect, test } from 'vitest';
import { editCommand, readStoredEpisode } from '../support/agents.js';
import { makeDataset } from '../support/datasets.js';
import { needs } from '../support/needs.js';
import { connectMcp } from '../support/mcp.js';
import { openDesk } from './players.js';

const underWay = 'That is still under way. Call `wait` for its result.';

async function callUntilDone(call, tool, input = {}) {
  let answer = await call(tool, input);
  while (answer.text === underWay) answer = await call('wait');
  return answer;
}

test('a client plays an episode, across a closing of the desk', async (context) => {
  await needs(context, 'bwrap');
  const dataset = makeDataset();
  const first = await openDesk(dataset.root);
  await first.stop();

  const { client, call } = await connectMcp(first.command, 'ada');
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join(' ')).toBe('next run read write edit wait reply leave');
  expect(tools[1].inputSchema.required).toEqual(['command']);
  expect(await call('next')).toEqual({ text: expect.stringContaining('closed'), isError: true });

  const second = await openDesk(dataset.root);
  expect((await call('next')).text).toContain('Greet with "Welcome"');
  expect(await call('run', { command: 'echo no; exit 3' })).toEqual({
    text: 'no\n\n[exit status 3]',
    isError: false,
  });
  expect((await call('run', { command: editCommand })).text).toBe('(no output)');
  expect((await call('run', { cmd: 'ls' })).isError).toBe(true);
  expect(await call('reply', { message: 'Done.' })).toEqual({
    text: 'Give `text`, as a string.',
    isError: true,
  });
  expect((await call('reply', { text: 'Done.' })).text).toContain('Thank you');

  const other = await connectMcp(second.command, 'bob');
  await other.call('next');
  await other.call('reply', { text: 'No.' });
  await second.done;
  const records = ['plus', 'minus'].map(
    (variant) => readStoredEpisode(dataset.root, 'model', `greeter/welcome/${variant}-1`).record,
  );
  expect(records.find(({ player }) => player.name === 'ada')).toMatchObject({
    reply: 'Done.',
    oracle: { passed: true },
  });
});

test('a long command outlasts its call, and stops when a call is cancelled', async (context) => {
  await needs(context, 'bwrap');
  const { command } = await openDesk(makeDataset().root);
  const hasty = await connectMcp(command, 'ada', '--patience', '0.05');
  await callUntilDone(hasty.call, 'next');

  expect((await hasty.call('run', { command: 'sleep 0.5; echo late' })).text).toBe(underWay);
  expect((await hasty.call('reply', { text: 'Done.' })).text).toContain('Call `wait` first');
  expect((await callUntilDone(hasty.call, 'wait')).text).toBe('late\n');
  expect((await hasty.call('wait')).isError).toBe(true);

  expect((await hasty.call('run', { command: 'sleep 7001' })).text).toBe(underWay);
  expect((await callUntilDone(hasty.call, 'wait', { stop: true })).text).toBe('Stopped.');

  // The desk takes one call at a time, so each later call returns only if the one before was stopped.
  const patient = await connectMcp(command, 'ada');
  const timedOut = patient.call('run', { command: 'sleep 7002' }, { timeout: 300 });
  await expect(timedOut).rejects.toThrow('timed out');
  expect((await hasty.call('run', { command: 'sleep 7003' })).text).toBe(underWay);
  await hasty.client.close();
  const listing = "cat /proc/[0-9]*/cmdline | tr '\\0' ' '";
  const { text } = await patient.call('run', { command: listing });
  expect(text).toContain('bash');
  expect(text).not.toContain('sleep 700');
});
