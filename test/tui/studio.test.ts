import { once } from 'node:events';
import { expect, test } from 'vitest';
import { Studio } from '../../src/tui/studio.js';
import { toPlainText } from '../../src/views/spans.js';
import { scratch } from '../support/datasets.js';

const opened = (onEnd?) => new Studio(scratch(), 'host', { columns: 80, rows: 24 }, onEnd);

test('Ctrl-C comes after the keys typed before it, but waits for no job', async () => {
  const heard = [];
  await new Promise((resolve) => {
    const studio = opened((how) => resolve(heard.push(how)));
    studio.onKey = ({ name }) => {
      heard.push(name);
      if (name === 'enter') void studio.work('checking', ({ signal }) => once(signal, 'abort'));
    };
    for (const name of ['a', 'b', 'enter', 'c', 'ctrl-c']) studio.press({ name });
  });
  expect(heard).toEqual(['a', 'b', 'enter', 'interrupted']);
});

test('a stray key does not make a job impossible to cancel', async () => {
  const studio = opened();
  let signal;
  const working = studio.work('drafting', async (job) => {
    ({ signal } = job);
    await once(signal, 'abort');
    signal.throwIfAborted();
  });
  studio.press({ name: 'enter' });
  studio.press({ name: 'esc' });
  expect(signal.aborted).toBe(false);
  studio.press({ name: 'esc' });
  expect(signal.aborted).toBe(true);
  await working;
  expect(toPlainText(studio.notice)).toBe('Cancelled.');
});

test('a prompt whose draft cannot be saved says so, and keeps the text', async () => {
  const studio = opened();
  const onEdit = () => {
    throw new Error('the disk is full');
  };
  const answer = studio.ask('Why?', 'So', { onEdit });
  studio.press({ name: '.', text: '.' });
  expect(toPlainText(studio.notice)).toBe('the disk is full');
  studio.press({ name: 'enter' });
  expect(await answer).toBe('So.');
});
