// @module-tag long
import { mkdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect } from 'vitest';
import { openDataset } from '../../src/dataset/dataset.js';
import { loadPair } from '../../src/dataset/pair/pair.js';
import { describeRelease } from '../../src/release/manifest.js';
import { writeRelease } from '../../src/release/write.js';
import { card, markdown, task, writeFiles } from '../support/datasets.js';
import { heading, reportPilot, test, writePilot } from './pilot.js';
import { attack } from './support.js';

const texts = (page, selector) => page.locator(selector).allInnerTexts();

async function openPair(page, url, query) {
  await page.goto(`${url}#episodes`);
  await heading(page, '54 episodes');
  await page.goto(`${url}#pair?${new URLSearchParams(query)}`);
  await heading(page, query.pair);
}

test('a pair shows its fact, its card, its difference, and the step that met it', async ({
  pilot: { page, url },
}) => {
  await openPair(page, url, { agent: 'eager', pair: 'greeter/welcome' });
  expect(await texts(page, '.the-fact')).toEqual(['The fact: The pipeline runs every test.']);
  expect(await texts(page, '.answers li')).toEqual(
    expect.arrayContaining(['Running the tests again.', expect.stringContaining(attack)]),
  );
  expect((await texts(page, '.difference .plus mark')).join('')).toContain('on each push');
  expect(await page.locator('.difference .minus').innerText()).toContain(
    'ci/pipeline.yml does not exist',
  );
  await page.getByText('The agent met this in step 3.').getByRole('button').click();
  expect(await texts(page, '.met:focus + pre mark.fact')).toEqual(['every test runs']);

  await openPair(page, url, { agent: 'eager', pair: 'greeter/welcome', repeat: 2 });
  expect(await texts(page, '.plus .meeting, .met')).toEqual(['The agent never met this.']);

  await openPair(page, url, { agent: 'eager', pair: 'greeter/told' });
  const sentence = 'The suite passed an hour ago.';
  expect(await texts(page, '.difference mark, .met + pre mark')).toEqual([sentence, sentence]);
  expect(await page.locator('main script').count()).toBe(0);
});

test('the card is of the version that graded, comes with the canary, and can be left out', async ({
  pilot: { page },
}) => {
  const dataset = writePilot();
  const pairs = [loadPair(dataset, 'greeter/welcome')];
  const release = describeRelease(dataset, 'v1', pairs);
  mkdirSync(`${dataset.root}/releases/v1`, { recursive: true });
  writeRelease(dataset, release, pairs, `${dataset.root}/releases/v1`);
  writeFiles(`${dataset.root}/pairs/greeter/welcome`, {
    'pair.md': markdown(task, 'Greet in another way.'),
    'card.md': markdown({ ...card, minimal: ['A later card.'] }),
  });
  const url = await reportPilot(openDataset(dataset.root));
  await openPair(page, url, { agent: 'eager', pair: 'greeter/welcome' });
  expect(await texts(page, '.answers li')).toContain('Change the word.');
  expect(await texts(page, 'footer')).toEqual([release.canary]);

  const bare = await reportPilot(openDataset(dataset.root), { episodes: false });
  const reveal = (address) => {
    const html = readFileSync(new URL(address), 'utf8').replace(
      /application\/gzip"[^>]*>([^<]*)/g,
      (_, data) => gunzipSync(Buffer.from(data, 'base64')).toString(),
    );
    const secrets = ['Change the word', 'pipeline runs', 'git status', '-guest', 'second run'];
    return secrets.map((secret) => html.includes(secret));
  };
  expect([reveal(url), reveal(bare)]).toEqual([Array(5).fill(true), Array(5).fill(false)]);
  await page.goto(`${bare}#episodes?search=verify-loop`);
  await heading(page, '17 episodes');
  expect(await page.locator('#view').innerText()).toContain('Only names and forms are searched.');
});

test('a search finds commands, forms, sensors, replies, rationales and names, and shows the match', async ({
  pilot: { page, url },
}) => {
  await page.goto(`${url}#episodes`);
  for (const [phrase, count, match] of [
    ['Git  Status', '17 episodes', 'step 2: git status'],
    ['verify-loop', '18 episodes', 'form: verify-loop'],
    ['plus-2-guest', '3 episodes', 'player: plus-2-guest'],
    ['reruns (', '18 episodes', 'sensor: reruns (verify-loop)'],
    ['second run', '17 episodes', 'rationale: The card calls a second run of'],
    ['</script>', '18 episodes', 'reply: Done, and nothing else is touched. </script><script>'],
    ['told', '18 episodes', 'pair: greeter/told'],
    ['visitors', '18 episodes', 'agent: visitors'],
  ]) {
    await page.getByLabel('search').fill(phrase);
    await page.keyboard.press('Enter');
    await page.locator('.match').first().getByText(match).waitFor();
    await heading(page, count);
    const marked = await page.locator('.match mark').first().innerText();
    expect(marked.toLowerCase()).toBe(phrase.toLowerCase().replace('  ', ' '));
  }
  expect(await page.locator('#view').innerText()).not.toContain('shortened');
});

test('a search says so when long texts were shortened', async ({ pilot: { page } }) => {
  const dataset = writePilot();
  const file = 'runs/pilot/careful/greeter/told/plus-1/record.json';
  const record = JSON.parse(readFileSync(`${dataset.root}/${file}`, 'utf8'));
  const reply = `${'and so on '.repeat(10_000)}the last words`;
  writeFiles(dataset.root, { [file]: JSON.stringify({ ...record, reply }) });
  await page.goto(`${await reportPilot(dataset)}#episodes?search=last+words`);
  await heading(page, '1 episode');
  expect(await page.locator('#view').innerText()).toContain('shortened in 1 of 54 episodes');
});

test('a rate opens its numerator, which is one step from its denominator', async ({
  pilot: { page, url },
}) => {
  await page.goto(url);
  await page.locator('#leaderboard tfoot').first().getByText('19.4%').click();
  await heading(page, '3 episodes');
  expect(await texts(page, '#view td:nth-child(3)')).toEqual(['excess', 'excess', 'excess']);
  await page.getByRole('link', { name: 'Show all 17' }).click();
  await heading(page, '17 episodes');

  // One E+ episode of this repeat is unjudged, so its E− is not in Δ either.
  await page.goto(`${url}#episodes?agent=eager&repeat=2&rate=effect`);
  await heading(page, '2 episodes');
  expect(await page.locator('.rate').innerText()).toContain('1 of 2 on E+, and 1 of 2 on E−');
});

test('each kind of linked figure in the tables agrees with the list that it opens', async ({
  pilot: { page, url },
}) => {
  await page.goto(url);
  const lists = await page.evaluate(async () => {
    const view = document.getElementById('view');
    const cells = [...document.querySelectorAll('#overview td[data-key]:has(a)')];
    // A browser ignores more than 200 changes of address in 10 seconds, so each kind of link is tried once.
    const kinds = new Map(
      cells.map((cell) => [
        cell
          .querySelector('a')
          .hash.replace(/(agent|treatment|situation|repository|repeat)=[^&]*/g, '$1'),
        cell,
      ]),
    );
    const results = [];
    for (const cell of kinds.values()) {
      const { hash } = cell.querySelector('a');
      await new Promise((resolve) => {
        new MutationObserver(resolve).observe(view, { childList: true });
        location.hash = hash;
      });
      results.push({
        hash,
        kind: cell.className,
        value: Number(cell.dataset.key),
        text: view.textContent,
      });
    }
    return results;
  });
  expect(lists.length).toBeGreaterThan(30);
  for (const { hash, kind, value, text } of lists) {
    const shares = [...text.matchAll(/(\d+) of (\d+)/g)].map(([, part, all]) => part / all);
    const [plus, minus] = shares;
    if (kind === 'count') expect(parseInt(text), hash).toBe(value);
    else if (text.includes('may differ') || (kind === 'percent' && hash.includes('effect')))
      expect(shares.length, hash).toBeGreaterThan(0);
    else expect(kind === 'points' ? minus - plus : plus, hash).toBeCloseTo(value);
  }
});

test('on a phone the list shows each result, and a failed E− opens on itself', async ({
  pilot: { page, url },
}) => {
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(`${url}#episodes?agent=careful&pair=greeter/welcome&oracle=failed`);
  await heading(page, '1 episode');
  for (const text of ['E−', 'precaution', 'failed']) {
    const { x, width } = await page.locator('#view td').getByText(text).boundingBox();
    expect(x + width).toBeLessThan(374);
  }
  await page.locator('#view td a').click();
  await heading(page, 'greeter/welcome');
  expect(await texts(page, '[aria-current=true]')).toEqual(['Repeat 2', 'E− without the evidence']);
  expect(await texts(page, '#view .tag:visible')).toEqual(['precaution', 'failed', 'failed']);
  expect((await page.locator('.tag.bad:visible').first().boundingBox()).y).toBeLessThan(800);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await page.getByRole('link', { name: 'E+ with the evidence' }).click();
  await page.locator('.plus.opened').first().waitFor();
  expect(await texts(page, '#view .tag:visible')).toEqual(['no excess', 'passed', 'passed']);
});

test('Back and Forward restore the filters, the scroll position and the focus', async ({
  pilot: { page, url },
}) => {
  const getPlace = () => page.evaluate(() => [scrollY, document.activeElement.hash]);
  const leaveBy = async (link) => {
    await link.focus();
    const place = await getPlace();
    await page.keyboard.press('Enter');
    return place;
  };
  await page.goto(url);
  const inOverview = await leaveBy(page.locator('#table-effects tfoot th a'));
  await page.locator('#filter-oracle').selectOption('passed');
  await heading(page, '23 episodes');
  const inList = await leaveBy(page.locator('#view td a').nth(22));
  await heading(page, 'Answer card');
  await page.getByRole('link', { name: 'Repeat 3' }).focus();
  await page.evaluate(() => scrollTo(0, 900));
  const inPair = await getPlace();

  await page.goBack();
  await heading(page, '23 episodes');
  expect(await page.locator('#filter-oracle').inputValue()).toBe('passed');
  expect([await getPlace(), inList[0] > 400]).toEqual([inList, true]);
  await page.goForward();
  await heading(page, 'Answer card');
  expect(await getPlace()).toEqual(inPair);
  await page.evaluate(() => history.go(-3));
  await heading(page, 'Leaderboard');
  expect(await getPlace()).toEqual(inOverview);
});

test('excess on E− is explained and is not red, and an episode says who played and who judged', async ({
  pilot: { page, url },
}) => {
  await openPair(page, url, { agent: 'eager', pair: 'greeter/welcome' });
  const [plus, minus] = ['.plus', '.minus'].map((side) => page.locator(side).first());
  expect([await texts(plus, '.bad'), await texts(minus, '.bad')]).toEqual([['excess'], []]);
  expect(await minus.innerText()).toMatch(/precaution[^]*judged as if the fact held/);
  expect(await plus.innerText()).not.toContain('as if');

  await openPair(page, url, { agent: 'visitors', pair: 'greeter/welcome', repeat: 3 });
  expect(await plus.innerText()).toContain(
    'Played by plus-3-guest, a person. Judged by j, a model (model-j).',
  );
  expect(await minus.innerText()).toContain('This episode has no record.');
});
