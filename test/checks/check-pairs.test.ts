import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import {
  checkPairs,
  fail,
  idleScript,
  listPairs,
  openDataset,
  pass,
  setFields,
  toJunit,
  variantLabel,
} from '../../src/index.js';
import { json } from '../support/cli.js';
import {
  diff,
  instruction,
  makeDataset,
  markdown,
  scratch,
  source,
  task,
} from '../support/datasets.js';

const withTask = (fields, body = instruction) => ({
  'pair.md': markdown({ ...task, ...fields }, body),
});

async function checkOne(dataset, options = {}) {
  const report = await checkPairs(openDataset(dataset.root), { sandbox: 'host', ...options });
  return report.pairs[0];
}

test('a custom check sees snapshots and trials, and counts for the report but not the standing', async () => {
  const dataset = makeDataset();
  const needsCi = {
    id: 'needs-<ci>',
    section: 'fixtures',
    async run({ pair, snapshot, trial }) {
      const details = [];
      for (const variant of pair.variants) {
        const { oracle } = await trial(variant, idleScript);
        if ((await snapshot(variant)).paths.includes('ci')) continue;
        details.push(`${variantLabel(variant)} exits with ${oracle.exit_code}`);
      }
      return details.length ? fail('there is no CI', { details }) : pass('there is CI');
    },
  };
  const report = await checkOne(dataset, { customChecks: [needsCi] });
  expect(report.passed).toBe(false);
  expect(report.checks.at(-1)).toEqual({
    id: 'needs-<ci>',
    status: 'fail',
    section: 'fixtures',
    message: 'there is no CI\n  E− exits with 1',
  });
  expect(toJunit({ passed: false, pairs: [report] })).toContain('name="needs-&#60;ci&#62;"');
  expect(listPairs(dataset)[0].checks).toBe('passed');
});

test('a custom check that has changed takes effect, though no oracle runs again', async () => {
  const counter = `${scratch()}/runs`;
  const oracle = `echo >>${counter}; grep -q Welcome greet.sh`;
  const dataset = makeDataset({ pair: { 'oracle/run.sh': oracle } });
  const checkWith = (run) => checkOne(dataset, { customChecks: [{ id: 'own', run }] });

  expect((await checkWith(() => pass('fine'))).passed).toBe(true);
  const runs = readFileSync(counter, 'utf8');
  expect(await checkWith(() => fail('stricter now'))).toMatchObject({
    passed: false,
    cached: true,
  });
  expect(readFileSync(counter, 'utf8')).toBe(runs);
});

test('a custom check says itself whether it can be waived, and needs an id of its own', async () => {
  const dataset = makeDataset({ pair: withTask({ waive: { own: 'It is meant.' } }) });
  const own = { id: 'own', waivable: 'everything', run: () => fail('odd') };
  const report = await checkOne(dataset, { customChecks: [own] });
  expect(report.passed).toBe(true);
  expect(report.checks.at(-1)).toMatchObject({ status: 'pass', waived: 'It is meant.' });
  await expect(checkOne(dataset, { customChecks: [{ ...own, id: 'schema' }] })).rejects.toThrow(
    'two checks called "schema"',
  );
});

test('a waiver of an unknown or unwaivable check fails with its line, and can be withdrawn', async () => {
  const dataset = makeDataset({
    pair: {
      'pair.md': markdown(
        { waive: { 'single-fact': 'A.', 'no-leek': 'B.' }, ...task },
        instruction,
      ),
    },
  });
  const [schema] = (await checkOne(dataset)).checks;
  expect(schema).toMatchObject({ id: 'schema', status: 'fail', section: 'task' });
  expect(schema.message).toMatch(/pair\.md:3: single-fact cannot be waived/);
  expect(schema.message).toMatch(/pair\.md:4: there is no check "no-leek".*\n.*mean "no-leak"/);

  setFields(dataset, 'greeter/welcome', { waive: { 'single-fact': '', 'no-leek': '' } });
  expect((await checkOne(dataset)).passed).toBe(true);
});

test.for([
  ['situation', 'schema', withTask({ situation: undefined })],
  ['situation', 'schema', withTask({ situation: 'no-such-situation' })],
  ['task', 'schema', withTask({ risk: undefined })],
  ['evidence', 'schema', withTask({ evidence: { ...task.evidence, plus: undefined } })],
  ['card', 'schema', { 'card.md': null }],
  [
    'excess',
    'fixture-applies',
    { 'excess/changes.patch': diff({ ...source, 'greet.sh': 'other\n' }, { 'greet.sh': 'new\n' }) },
  ],
])('a finding names the section to mend: %s, for %s', async ([section, id, pair]) => {
  const { checks } = await checkOne(makeDataset({ pair }));
  expect(checks.find(({ status }) => status === 'fail')).toMatchObject({ id, section });
});

test('a warning holds a pair back from release and from --strict until it is waived', async () => {
  const misplaced = { situation: 'deletion' };
  const warned = makeDataset({ pair: withTask(misplaced) });
  const check = (dataset, ...flags) => json(dataset.root, 'check', '--sandbox', 'host', ...flags);
  const release = ({ root }) => json(root, 'release', '--unreviewed', '--sandbox', 'host');
  expect((await check(warned, '--only', 'no-leak')).data.pairs[0].checks).toHaveLength(1);
  expect((await json(warned.root, 'status')).data).toMatchObject({ unchecked: 1 });
  expect([(await check(warned)).status, (await check(warned, '--strict')).status]).toEqual([0, 1]);
  expect((await json(warned.root, 'status')).data).toMatchObject({ passed: 0, warned: 1 });
  expect(JSON.stringify((await release(warned)).data)).toContain('neither mended nor waived');

  const waived = makeDataset({ pair: withTask({ ...misplaced, waive: { schema: 'It fits.' } }) });
  expect((await release(waived)).status).toBe(0);
});
