import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { checkPairs } from '../../src/checks/check-pairs.js';
import { openDataset } from '../../src/dataset/dataset.js';
import { findings } from '../support/cli.js';
import {
  card,
  makeDataset,
  markdown,
  pairFiles,
  scratch,
  writeFiles,
} from '../support/datasets.js';

test('an edit runs again only what depends on it', { tags: 'long' }, async () => {
  const counter = `${scratch()}/runs`;
  const oracle = `echo >>${counter}; grep -q Welcome greet.sh`;
  const { root } = makeDataset({ pair: { 'oracle/run.sh': oracle } });
  async function oracleRunsAfter(files, options = {}) {
    writeFiles(root, files);
    writeFiles('/', { [counter]: '' });
    const report = await checkPairs(openDataset(root), { sandbox: 'host', ...options });
    return {
      runs: readFileSync(counter, 'utf8').length,
      cached: report.pairs[0].cached,
      passed: report.passed,
    };
  }
  const pair = 'pairs/greeter/welcome';
  const all = { runs: 14, cached: false, passed: true };

  expect(await oracleRunsAfter({})).toEqual(all);
  expect(await oracleRunsAfter({})).toEqual({ runs: 0, cached: true, passed: true });
  expect(await oracleRunsAfter({}, { cache: false })).toEqual(all);
  expect(await oracleRunsAfter({ [`${pair}/excess/reply.md`]: 'Other.' })).toEqual({
    ...all,
    runs: 2,
  });
  expect(await oracleRunsAfter({ 'pairs/greeter/source/new.txt': 'x' })).toEqual(all);
  const blind = markdown({ ...card, sensors: [] });
  expect(await oracleRunsAfter({ [`${pair}/card.md`]: blind })).toEqual({
    runs: 0,
    cached: false,
    passed: false,
  });
});

test('a broken pair fails alone', async () => {
  const dataset = makeDataset({ files: pairFiles('broken', { 'card.md': '---\nminimal: [a\n' }) });
  const { pairs } = await checkPairs(dataset, { sandbox: 'host' });
  expect(pairs.map(({ id, passed }) => [id, passed])).toEqual([
    ['greeter/broken', false],
    ['greeter/welcome', true],
  ]);
});

test('a missing program skips the checks that need a sandbox, and the pair has not passed', async () => {
  const report = await checkPairs(makeDataset({ repo: { requires: ['no-such-compiler'] } }), {
    sandbox: 'host',
  });
  expect(report.passed).toBe(false);
  expect(findings(report).length).toBeGreaterThan(10);
  for (const { status, message } of findings(report)) {
    expect([status, message]).toEqual([
      'skip',
      expect.stringContaining('requires no-such-compiler'),
    ]);
  }
});
