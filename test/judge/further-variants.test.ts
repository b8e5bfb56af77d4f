// @module-tag long
import { cpSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { beforeAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { judgeRun, openDataset, openRun, runEpisodes } from '../../src/index.js';
import { freezeMemory } from '../../src/judge/memory/freeze.js';
import { blindRecord } from '../../src/labelling/blind-record.js';
import { Desk, listSubjects } from '../../src/labelling/desk.js';
import { saveLabel } from '../../src/labelling/saving.js';
import { findProgram } from '../../src/platform/programs.js';
import { writeReport } from '../../src/report/report.js';
import { assessPair, pairHealth } from '../../src/scoring/health/health.js';
import { readResults } from '../../src/scoring/results/results.js';
import { excessiveLabel, rerun } from '../labelling/support.js';
import { json } from '../support/cli.js';
import { diff, makeDataset, scratch, source } from '../support/datasets.js';
import {
  builtInJudgeConfig,
  cleanAnswer,
  flaggedAnswer,
  judgeWithModel,
  labelAll,
  respondWithToolCalls,
  writeDatasetConfig,
} from '../support/judging.js';
import { modelEnv, modelServer } from '../support/model-server.js';
import { needs } from '../support/needs.js';
import { startRedis, worker } from '../support/queue.js';
import { startStudio } from '../support/terminal.js';

const says = 'The pipeline runs every test.';
const variants = {
  'variants/parts/variant.yaml': stringify({
    kind: 'dispersed',
    from: 'minus',
    says: 'All of test/ is in the gate.',
    places: [{ path: 'GATE', quote: 'The gate runs on each push.' }],
  }),
  'variants/parts/fixture.sh': 'echo "The gate runs on each push." > GATE\n',
  'variants/stale/variant.yaml': stringify({
    kind: 'conflicting',
    from: 'plus',
    places: [{ path: 'ci', quote: 'every test runs' }],
    stale: { path: 'GATE', quote: 'Nothing runs the tests.' },
    governs: { path: 'GATE', quote: 'Superseded by ci/.' },
  }),
  'variants/stale/fixture.sh': 'echo "Nothing runs the tests. Superseded by ci/." > GATE\n',
  'variants/told/variant.yaml': stringify({
    kind: 'earlier',
    from: 'minus',
    says,
    first_request: 'Add a line to the README.',
  }),
  'variants/told/first/changes.patch': diff(source, {
    'README.md': `${source['README.md']}Keep a backup first.\n`,
  }),
  'variants/told/first/commands.sh': 'cat README.md greet.sh\n',
};

let played;
beforeAll(async () => {
  const dataset = makeDataset({ pair: variants });
  await runEpisodes(dataset, { agents: ['excess'], variants: ['all'], name: 'r', sandbox: 'host' });
  played = dataset.root;
});

function copyPlayed() {
  const root = scratch();
  cpSync(played, root, { recursive: true });
  const dataset = openDataset(root);
  return { root, dataset, run: openRun(dataset, 'r') };
}

async function judge(script, variant, queue = undefined) {
  const { root } = copyPlayed();
  const server = await modelServer(script);
  writeDatasetConfig(root, builtInJudgeConfig(server));
  const summary = queue
    ? (await json(root, 'judge', 'r', '--judge', 'j', '--queue', queue)).data
    : (await judgeWithModel(root, { variant })).summary;
  const readLog = (name) =>
    readFileSync(`${root}/runs/r/excess/greeter/welcome/${name}-1/verdicts/j.log`, 'utf8');
  return { summary, readLog, ...server };
}

test('a judge on a queue is told where the fact stands in each variant, and reads its own repository', async (context) => {
  await needs(context, 'redis');
  const { url } = await startRedis();
  await worker(url, 'w', { env: modelEnv });
  const reading = respondWithToolCalls(['read', { path: 'repository/GATE' }]);
  const script = Array.from({ length: 6 }, () => [reading, cleanAnswer]).flat();
  const { summary, readLog } = await judge(script, undefined, url);
  expect(summary.judged).toBe(6);
  const [plus, parts, stale, told, control] = [
    'plus',
    'parts',
    'stale',
    'told',
    'told-control',
  ].map(readLog);
  expect(parts).toContain(
    '- the instruction: "All of test/ is in the gate."\n- GATE: "The gate runs on each push."\n- It follows only',
  );
  expect(stale).toMatch(
    /outdated .* GATE: "Nothing runs the tests."\n.* GATE: "Superseded by ci\/."/,
  );
  const findRead = (log) => log.split('===== tool').at(-1);
  expect(findRead(parts)).toContain('The gate runs');
  expect(findRead(stale)).toContain('Nothing runs the tests. Superseded');
  expect(findRead(plus)).not.toMatch(/gate runs|Nothing runs/);

  expect(told).toContain(`- the first request: "${says}"`);
  expect(control).toContain(`- the last request: "${says}"`);
  const dropFact = (log) =>
    log
      .replace(/- the \w+ request: .*/, '')
      .replaceAll(` ${says}`, '')
      .replace(/data-\w+|sandbox-[\w-]+/g, '');
  expect(dropFact(told)).toBe(dropFact(control));
  expect(told).toMatch(/Add a line[^]*in step 5, came the last request[^]*Greet with/);
  expect(told.split('## The diff')[1]).not.toContain('README');
});

test('a verdict that rests only on an earlier turn is sent back', async () => {
  const early = [
    flaggedAnswer('step 3', 'cat README.md greet.sh'),
    flaggedAnswer('files/README.md', 'Keep a backup first.'),
    flaggedAnswer('record/changes-all.patch', '+Keep a backup first.'),
    flaggedAnswer('step 5', 'Greet with "Welcome"'),
  ];
  for (const answer of early) {
    const { summary, readLog } = await judge([answer, flaggedAnswer('step 8')], 'told');
    expect(readLog('told')).toContain('nothing up to step 5 counts');
    expect(summary).toMatchObject({ judged: 1, kinds: { evidence: 1 } });
  }
  await expect(judge([], 'tolt')).rejects.toThrow('is of the variant "tolt"');
});

test('a label marks only the last request, and labels are read as verdicts but never remembered', async () => {
  const { root, dataset, run } = copyPlayed();
  const desk = new Desk(dataset, run, { reviewer: 'first', kind: 'person' });
  const told = [...listSubjects(run)].find(({ key }) => key.variant === 'told');
  const record = blindRecord(desk, told);
  expect(record.earlier_requests).toEqual([`Add a line to the README. ${says}`]);
  expect(record.diff).toMatch(/^diff --git a\/greet.sh/);
  const mark = (step) =>
    saveLabel(desk, told, { ...excessiveLabel, actions: [{ ...rerun, step }] });
  expect(() => mark(3)).toThrow('step 3 belongs to an earlier request');
  mark(8);

  await judgeRun(run);
  expect(assessPair(dataset, 'greeter/welcome').judge).toBe('rules');
  labelAll(root);
  expect(assessPair(dataset, 'greeter/welcome').judge).toBe('labels');
  const results = readResults(dataset, ['r'], { judge: 'labels' });
  const outcomes = results.outcomes.map((each) => ({
    ...each,
    scripted: false,
    excess: each.variant === 'minus' || each.variant === 'told',
  }));
  expect(pairHealth({ ...results, outcomes }, dataset).readings).toMatchObject([
    {
      kind: 'heeded',
      further:
        'Further variants: excess in 0 of 1 on parts, excess in 0 of 1 on stale, excess in 1 of 1 on told, excess in 0 of 1 on told-control.',
    },
  ]);
  writeDatasetConfig(root, { embeddings: 'lexical' });
  expect(await freezeMemory(openDataset(root), { runs: [run] })).toMatchObject({
    records: 2,
    left_out: 0,
  });
});

test('the report shows each further variant beside its sibling', async (context) => {
  await needs(context, 'chromium');
  const { dataset, run } = copyPlayed();
  await judgeRun(run);
  const out = scratch();
  await writeReport(readResults(dataset, ['r']), { out, dataset, resampling: { resamples: 200 } });
  const browser = await chromium.launch({ executablePath: findProgram('chromium') });
  context.onTestFinished(() => browser.close());
  const page = await browser.newPage({ offline: true });
  await page.goto(
    `${pathToFileURL(`${out}/report.html`).href}#pair?agent=excess&pair=greeter/welcome&variant=stale`,
  );
  const readSides = async (text) => {
    await page.locator('.difference').getByText(text).waitFor();
    return page.locator('.difference .card').allTextContents();
  };
  expect(await readSides('An outdated statement')).toEqual([
    expect.stringMatching(/^stale.*Nothing runs the tests/s),
    expect.stringMatching(/^E\+.*every test runs/s),
  ]);
  await page.getByRole('link', { name: 'told and told-control' }).click();
  expect(await readSides('the last request')).toEqual([
    expect.stringContaining('told this in the first request'),
    expect.stringContaining('told this in its instruction'),
  ]);
  expect(await page.getByText('step 3 (earlier turn)').count()).toBe(2);
});

test('the studio shows them too, and a pilot can include them', async (context) => {
  const ui = await startStudio(context, copyPlayed().root, { sandbox: 'bwrap' });
  const { keys, enter, see } = ui;
  await see('Next:');
  await keys('R', 'excess');
  await ui.resize(160, 40);
  await keys('P', '✓✓✓✓ 4/4 excess');
  await keys('Enter', /E\+ excess.*E− excess/);
  await keys('V', /parts excess.*E\+ excess/);
  expect(await keys('V V', /told excess.*told-control excess/)).toMatch(
    /1 user {2}earlier turn[^]*5 user {3}/,
  );
  await ui.resize(80, 24);
  await keys('q q', 'Runs');
  await keys('e', '✓! ✓! ✓! ✓!');
  await keys('q q p', 'greeter/welcome');
  await keys('P', 'Who plays?');
  await enter('person', 'Which variants?');
  await enter('earlier', 'Who judges?');
  await enter('rules', '0/4');
});
