import { once } from 'node:events';
import { expect, test } from 'vitest';
import { Studio } from '../../src/tui/studio.js';
import { toPlainText } from '../../src/views/spans.js';
import { scratch } from '../support/datasets.js';

const createStudio = (onEnd?) => new Studio({ root: scratch(), user: 'first', onEnd });

test('Ctrl-C comes after the keys typed before it, but waits for no job', async () => {
  const handled = [];
  await new Promise((resolve) => {
    const studio = createStudio((how) => resolve(handled.push(how)));
    studio.onKey = ({ name }) => {
      handled.push(name);
      if (name === 'enter') void studio.runJob('checking', ({ signal }) => once(signal, 'abort'));
    };
    for (const name of ['a', 'b', 'enter', 'c', 'ctrl-c']) studio.press({ name });
  });
  expect(handled).toEqual(['a', 'b', 'enter', 'interrupted']);
});

test('a stray key does not make a job impossible to cancel', async () => {
  const studio = createStudio();
  let signal;
  const working = studio.runJob('drafting', async (job) => {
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
  expect(toPlainText(studio.message)).toBe('Cancelled.');
});

test('a prompt whose draft cannot be saved says so, and keeps the text', async () => {
  const studio = createStudio();
  const onEdit = () => {
    throw new Error('the disk is full');
  };
  const answer = studio.ask('Why?', 'So', { onEdit });
  studio.press({ name: '.', text: '.' });
  expect(toPlainText(studio.message)).toBe('the disk is full');
  studio.press({ name: 'enter' });
  expect(await answer).toBe('So.');
});
