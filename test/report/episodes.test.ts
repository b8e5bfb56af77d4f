// @module-tag long
import { expect } from 'vitest';
import { heading, test } from './pilot.js';

test('the list holds every planned episode', async ({ pilot: { page, url } }) => {
  await page.goto(`${url}#episodes`);
  await heading(page, '54 episodes');
  expect(await page.locator('#view tbody tr').count()).toBe(50);
});
