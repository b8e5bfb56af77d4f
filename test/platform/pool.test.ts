import { setImmediate } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { inParallel } from '../../src/platform/pool.js';

test('after a failure no item starts, and the error waits for the items under way', async () => {
  const events = [];
  const pool = inParallel(['fails', 'slow', 'never'], 2, async (item) => {
    await setImmediate();
    if (item === 'fails') throw new Error('broken');
    for (let turn = 0; turn < 5; turn++) await setImmediate();
    events.push(item);
  });
  await pool.catch((error) => events.push(error.message));
  expect(events).toEqual(['slow', 'broken']);
});
