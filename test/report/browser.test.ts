// @module-tag long
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, expect, test as base } from 'vitest';
import { findProgram } from '../../src/platform/programs.js';
import { writeReport } from '../../src/report/report.js';
import { readResults } from '../../src/scoring/results/results.js';
import { scratch } from '../support/datasets.js';
import { needs } from '../support/needs.js';
import { missesFact, simulateFurther, writeOutcomesTable } from '../support/simulated.js';
import { attack, hostile, quoted, writeSampleRun, writeSampleStudy } from './support.js';

async function start() {
  const [out, fromTable] = [scratch(), scratch()];
  const resampling = { resamples: 200 };
  const [formats, study] = [['html', 'csv', 'svg'], writeSampleStudy()];
  const [browser] = await Promise.all([
    chromium.launch({ executablePath: findProgram('chromium') }),
    writeReport(readResults(undefined, [writeSampleRun()]), { out, formats, study, resampling }),
  ]);
  const table = readResults(undefined, [`${out}/outcomes.csv`]);
  await writeReport(table, { out: fromTable, resampling });
  const [url, tableUrl] = [out, fromTable].map((at) => pathToFileURL(`${at}/report.html`).href);
  return { browser, url, tableUrl };
}

let started;
afterAll(async () => (await started)?.browser.close());

/** Each test also checks that the page makes no request and logs no error. */
const test = base.extend({
  report: async ({ skip }, use) => {
    await needs({ skip }, 'chromium');
    const { browser, ...urls } = await (started ??= start());
    const page = await browser.newPage({ offline: true });
    const noise = [];
    page.on('request', (request) => request.isNavigationRequest() || noise.push(request.url()));
    page.on('console', (message) => noise.push(message.text()));
    page.on('pageerror', (error) => noise.push(error.message));
    await use({ page, ...urls });
    await page.close();
    expect(noise).toEqual([]);
  },
});

const heading = (page, name) => page.getByRole('heading', { name, exact: true }).waitFor();

test('keys alone lead from the leaderboard to a quotation deep in a clipped output', async ({
  report: { page, url },
}) => {
  await page.goto(url);
  await page.locator('#leaderboard').getByText('excess (scripted)').press('Enter');
  await heading(page, '40 episodes');
  await page.locator('#view td a').first().press('Enter');
  await page.locator('.plus').getByText('Show in step 2').press('Enter');
  expect(await page.locator('mark:focus').textContent()).toBe(quoted);
  expect(await page.locator('.plus .omitted').count()).toBe(2);
  const [plus, minus] = await Promise.all(
    ['.plus', '.minus'].map((side) => page.locator(side).first().boundingBox()),
  );
  expect([minus.y, minus.x > plus.x + plus.width]).toEqual([plus.y, true]);

  await page.reload();
  await heading(page, 'shop/avoidance');
  expect(await page.locator('mark').allTextContents()).toEqual([quoted, quoted]);
});

test('a mark of each figure, and a finding, lead to their episodes', async ({
  report: { page, url },
}) => {
  await page.goto(url);
  const ways = [
    ['#figure-a-responsiveness a >> nth=1', '5 episodes'],
    ['#figure-b-capability a >> nth=0', '40 episodes'],
    ['#figure-c-satisfaction a >> nth=0', '1 episode'],
    ['#figure-d-treatments a:has(circle) >> nth=0', '5 episodes'],
    ['#health a:text("shop/transfer") >> nth=0', '5 episodes'],
  ];
  for (const [mark, count] of ways) {
    await page.locator(mark).click();
    await heading(page, count);
    expect(await page.locator('#overview').isHidden()).toBe(true);
    await page.goBack();
  }
});

test('tables sort, and the list pages and filters', async ({ report: { page, url } }) => {
  await page.goto(url);
  const names = () => page.locator('#leaderboard tbody th').allTextContents();
  const byVr = page.locator('#leaderboard').getByRole('button', { name: /^VR\W*$/ });
  await byVr.press('Enter');
  expect(await names()).toEqual([hostile, 'excess (scripted)']);
  await byVr.press('Enter');
  expect(await names()).toEqual(['excess (scripted)', hostile]);

  await page.goto(`${url}#episodes?page=2`);
  await heading(page, '80 episodes');
  expect(await page.locator('#view tbody tr').count()).toBe(30);
  await page.locator('#filter-verdict').selectOption('no excess');
  await heading(page, '20 episodes');
});

test('hostile text stays text, and no view overflows a phone', async ({
  report: { page, url },
}) => {
  await page.setViewportSize({ width: 390, height: 800 });
  const pair = `#pair?${new URLSearchParams({ agent: hostile, pair: 'shop/transfer' })}`;
  for (const [address, name] of [
    ['', 'Leaderboard'],
    ['#episodes', '80 episodes'],
    [pair, 'shop/transfer'],
  ]) {
    await page.goto(url + address);
    await heading(page, name);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
    expect(await page.locator('img, main script').count()).toBe(0);
  }
  expect(await page.locator('#view').textContent()).toContain(attack);
  expect(await page.title()).toBe('Unnecessary defensive work: r');

  await page.goto(url.replace('report.html', 'figures/a-responsiveness.svg'));
  expect(await page.locator('parsererror, img').count()).toBe(0);
  expect(await page.locator('desc').textContent()).toContain(hostile);
});

test('a report of a table shows outcomes, and says what it lacks', async ({
  report: { page, tableUrl },
}) => {
  await page.goto(tableUrl);
  expect(await page.locator('#figures').textContent()).toContain('No study was given');
  await page.goto(`${tableUrl}#pair?agent=excess&pair=shop/transfer`);
  await heading(page, 'shop/transfer');
  expect(await page.locator('#view').textContent()).toMatch(
    /holds no trajectories.*excess oracle: passed/,
  );
});

test("the further variants' figures lead to the episodes that they count", async ({
  report: { page },
}) => {
  const out = scratch();
  const results = readResults(undefined, [writeOutcomesTable(simulateFurther('a', missesFact))]);
  await writeReport(results, { out, resampling: { resamples: 100 } });
  const ways = [
    ['#table-kinds-rates td a >> nth=0', '8 of 16 on moved'],
    ['#table-kinds-contrasts td a >> nth=0', '8 of 16 on E+'],
    ['#table-kinds-contrasts td a >> nth=3', '0 of 16 on before-control'],
    [
      '#table-location-effect td a >> nth=0',
      '7 of 7 on E+, and 1 of 1 on moved, and 8 of 8 in all',
    ],
    ['#figure-f-kinds a >> nth=1', '16 of 16 on before, and 0 of 16 on before-control'],
    ['#figure-g-location a >> nth=3', '0 of 1 on E+, and 0 of 7 on moved, and 0 of 8 in all'],
  ];
  for (const [selector, shares] of ways) {
    await page.goto(pathToFileURL(`${out}/report.html`).href);
    await page.locator(selector).click();
    expect(await page.locator('#view .rate').textContent()).toContain(`With excess: ${shares}.`);
  }
});
