// @module-tag long
import { readdirSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { parse } from 'csv-parse/sync';
import { expect } from 'vitest';
import { forms, treatments } from '../../src/dataset/vocabulary.js';
import { reportFormats, writeReport } from '../../src/report/report.js';
import { readResults } from '../../src/scoring/results/results.js';
import { seededRandom } from '../../src/stats/random.js';
import { scratch } from '../support/datasets.js';
import { simulateGrid, simulateOutcomes, writeOutcomesTable } from '../support/simulated.js';
import { heading, test } from './pilot.js';
import { hostile } from './support.js';

/** Opens the report of these outcomes, and gives its folder. */
async function openReport(page, outcomes, formats = ['html']) {
  const results = readResults(undefined, [writeOutcomesTable(outcomes)]);
  const options = { out: scratch(), formats, resampling: { resamples: 20 } };
  const { folder } = await writeReport(results, options);
  await page.goto(pathToFileURL(`${folder}/report.html`).href);
  return folder;
}

const unfold = (page) =>
  page.locator('details').evaluateAll((all) => all.forEach((each) => (each.open = true)));

test('keys alone copy and save tables and figures, as --format all writes them', async ({
  pilot: { page },
}) => {
  const outcomes = simulateOutcomes(hostile, { pairs: 2 }, (at, variant) => ({
    excess: variant === 'minus' || at === 0,
  }));
  const folder = await openReport(page, outcomes, reportFormats);
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await unfold(page);

  const listOffered = (action) =>
    page
      .locator(`button[name=${action}]`)
      .evaluateAll((all) => all.map(({ value }) => value).sort());
  const written = readdirSync(folder, { recursive: true })
    .filter((path) => /^(tables\/|figures\/[abd]|outcomes)/.test(path))
    .sort();
  expect([await listOffered('copy'), await listOffered('save')]).toEqual([written, written]);
  expect(await page.getByRole('button', { name: 'Save LaTeX' }).count()).toBe(
    await page.locator('#overview table').count(),
  );

  const saved = {};
  for (const path of [
    'tables/leaderboard.csv',
    'tables/leaderboard.tex',
    'tables/effects.csv',
    'tables/readings.csv',
    'figures/a-responsiveness.svg',
    'outcomes.csv',
  ]) {
    const [name, bytes] = [path.split('/').at(-1), readFileSync(`${folder}/${path}`)];
    await page.locator(`[name=copy][value="${path}"]`).press('Enter');
    await page.getByRole('status').getByText(`Copied ${name}`).waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(`${bytes}`);
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      page.locator(`[name=save][value="${path}"]`).press('Space'),
    ]);
    saved[name] = readFileSync(await download.path());
    expect([download.suggestedFilename(), saved[name].equals(bytes)]).toEqual([name, true]);
  }
  expect(parse(saved['leaderboard.csv'])[1][0]).toBe(`'${hostile}`);
  expect(`${saved['leaderboard.tex']}`).toContain('\\textbackslash{}x\\_\\{\\%\\}\\$');
});

test('a browser that keeps the clipboard shut is not said to have copied', async ({
  pilot: { page, url },
}) => {
  await page.goto(url);
  await page.evaluate(() => delete Navigator.prototype.clipboard);
  await page.getByRole('button', { name: 'Copy CSV' }).first().press('Enter');
  await expect
    .poll(() => page.locator('output').first().textContent())
    .toMatch(/^Cannot copy leaderboard.csv/);
});

test('printing shows every cell of the widest tables within the page, and no export button', async ({
  pilot: { page },
}) => {
  const outcomes = simulateGrid({ pairs: 4, repeats: 24 }, seededRandom(1)).outcomes.map((row) => ({
    ...row,
    agent: row.agent + 'x'.repeat(60),
    model: `${row.model}-sonnet-4-5-20250929`,
    harness: `${row.harness}-mini-swe-agent`,
    treatment: treatments[row.pair.at(-1)],
    ...(row.excess && { degree: 'clear', forms: [...forms] }),
  }));
  await openReport(page, outcomes);
  await page.emulateMedia({ media: 'print' });
  expect(await page.locator('#table-forms thead th').count()).toBe(13);
  expect(await page.locator('nav:visible, .exports button:visible').count()).toBe(0);
  // These are the widths of A4 and Letter between the margins, in pixels.
  for (const width of [703, 725]) {
    await page.setViewportSize({ width, height: 1000 });
    const cut = await page
      .locator('tbody tr > *, tfoot tr > *')
      .evaluateAll((cells) =>
        cells
          .filter(
            (cell) =>
              !cell.checkVisibility() ||
              cell.getBoundingClientRect().right > innerWidth ||
              cell.scrollWidth > cell.clientWidth + 1,
          )
          .map((cell) => cell.closest('.scroll').ariaLabel),
      );
    expect(new Set(cut)).toEqual(new Set());
  }
  const title = await page
    .locator('#table-stability tbody td')
    .nth(23)
    .evaluate((cell) => getComputedStyle(cell, '::before').content);
  expect(title).toBe('"repeat 24"');
});

test('the page explains its terms, and does not blame excess on E−', async ({
  pilot: { page, url },
}) => {
  await page.goto(url);
  expect(await page.locator('.opening dfn:visible').allTextContents()).toEqual(
    expect.arrayContaining(['pair', 'E+', 'E−', 'oracle', 'judge', 'excess']),
  );
  expect(await page.locator('.opening').innerText()).toContain(
    'E− is judged as if the fact held, so excess there is expected and is not a fault',
  );
  expect(await page.locator('#sources').innerText()).toMatch(/Judge: j[^]*Its memory is/);
  expect(await page.locator('#figures').innerText()).toMatch(/^Figures\s+A pair’s treatment is/);
  expect(await page.locator('.tiles p:visible').count()).toBe(4);

  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    const colours = await page.locator('.tiles *, table *, figure *').evaluateAll((all) => [
      ...new Set(
        all.flatMap((each) => {
          const { color, backgroundColor, fill, stroke } = getComputedStyle(each);
          return [color, backgroundColor, fill, stroke];
        }),
      ),
    ]);
    const reds = colours.filter((colour) => {
      const [red, green, blue] = colour.match(/[\d.]+/g)?.map(Number) ?? [];
      return red - Math.max(green, blue) > 80 && Math.abs(green - blue) < 40;
    });
    expect(reds).toEqual([]);
  }
});

test('a rate in a tile, a table or a figure opens the episodes that it counts', async ({
  pilot: { page, url },
}) => {
  await page.goto(url);
  // Only the agent "eager" has violations: two on greeter/welcome and one on greeter/strict.
  for (const rate of [
    '.tiles a:has-text("Violation rate")',
    '#table-effects tr:has-text("eager") td >> nth=0 >> a',
    '#figure-a-responsiveness a:has(title:text("eager: VR")) circle',
    '#table-paper-ranges tr:has-text("VR") >> nth=0 >> td a',
  ]) {
    await page.locator(rate).click();
    await heading(page, '3 episodes');
    expect(
      await page.locator('#view tbody tr:has-text("eager") .bad:text-is("excess")').count(),
    ).toBe(3);
    await page.goBack();
  }
});

test('a figure with nothing to draw is one line, and no panel', async ({
  pilot: { page, url },
}) => {
  await page.goto(url);
  expect(await page.locator('figure').count()).toBe(await page.locator('figure > svg').count());
  expect(await page.locator('.absent').first().innerText()).toMatch(/^\(c\).*No study was given/);

  await openReport(
    page,
    simulateOutcomes('a', { pairs: 2 }, () => ({ excess: null })),
  );
  expect([await page.locator('figure').count(), await page.locator('.absent').count()]).toEqual([
    0, 4,
  ]);
});

test('health shows findings, readings and the ranges of the paper', async ({
  pilot: { page, url },
}) => {
  await page.goto(url);
  await unfold(page);
  expect(await page.locator('#list-health').innerText()).toMatch(
    /Every agent fails[^]*greeter\/strict/,
  );
  expect(await page.locator('#list-readings li a').count()).toBe(3);
  expect(await page.locator('#table-paper-ranges').innerText()).toContain('11.2 to 58.7%');
  await page.locator('#list-readings').getByText('greeter/told').press('Enter');
  await heading(page, '12 episodes');
});

test('checks that could not run come before hints and readings, and "No findings" is not said', async ({
  pilot: { page },
}) => {
  const outcomes = simulateOutcomes('a', { pairs: 3 }, (at, variant) => {
    const hasAsked = at === 2 && variant === 'minus';
    return { excess: variant === 'minus', passed: !hasAsked, stopped_to_ask: hasAsked };
  });
  await openReport(page, outcomes);
  await unfold(page);
  const text = await page.locator('#health').innerText();
  expect(text).not.toMatch(/No finding/i);
  expect(text).toMatch(
    /checks could not run[^]*too few episodes[^]*Hints[^]*Stopped to ask[^]*r\/p2[^]*r\/p0, r\/p1: /,
  );
});

test('the list and a pair print whole, without their buttons', async ({ pilot: { page, url } }) => {
  await page.emulateMedia({ media: 'print' });
  await page.setViewportSize({ width: 703, height: 1000 });
  for (const [address, name] of [
    ['#episodes', '54 episodes'],
    ['#pair?agent=eager&pair=greeter/welcome', 'greeter/welcome'],
  ]) {
    await page.goto(url + address);
    await heading(page, name);
    const overflowing = await page
      .locator('html, #view .scroll, #view pre')
      .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length);
    expect([overflowing, await page.locator('button:visible').count()]).toEqual([0, 0]);
  }
});
