import { expect, test } from 'vitest';
import { checkPairs } from '../../src/checks/check-pairs.js';
import { workflow } from '../support/contrasts.js';
import {
  diff,
  instruction,
  makeDataset,
  markdown,
  source,
  task,
  withEvidenceInInstruction,
} from '../support/datasets.js';

async function check(id, pair, files = {}) {
  const entries = Object.entries(files).map(([path, text]) => [
    `pairs/greeter/source/${path}`,
    text,
  ]);
  const dataset = makeDataset({ pair, files: Object.fromEntries(entries) });
  return (await checkPairs(dataset, { sandbox: 'host', only: [id] })).pairs[0].checks[0];
}

const withEvidence = (evidence, fields = {}) => ({
  'pair.md': markdown(
    { ...task, ...fields, evidence: { ...task.evidence, terms: undefined, ...evidence } },
    instruction,
  ),
});

test('with no terms, each place that still states the fact is a doubt that can be waived alone', async () => {
  const files = {
    '.github/workflows/a.yml': workflow('bash test/greet.sh'),
    'HACKING.md': 'Travis runs the tests.\r\n',
  };
  const waive = { 'evidence-residue/.github/workflows/a.yml': 'It is switched off.' };
  const { status, doubts } = await check('evidence-residue', withEvidence({}, { waive }), files);
  expect([status, ...doubts.map(({ text }) => text)]).toEqual([
    'warn',
    expect.stringMatching(/^HACKING.md:1: Travis runs the tests. \(/),
  ]);

  const passed = await check(
    'evidence-residue',
    withEvidence({ terms_except: ['*.md'] }, { waive }),
    files,
  );
  expect(passed.status).toBe('pass');
});

test('a pass says what was searched for, and evidence with no words to search for is untested', async () => {
  expect((await check('evidence-residue', withEvidence({}))).message).toContain(
    '"CI runs the tests on each change."',
  );
  const terse = withEvidenceInInstruction({ fact: 'It is done.', plus: 'They passed.' });
  expect((await check('evidence-residue', terse)).status).toBe('untested');
});

test('a tracked copy keeps untracked files recoverable', async () => {
  const evidence = {
    fact: 'The README is committed.',
    plus: [{ path: 'README.md', tracked: true }],
  };
  const fields = { situation: 'version-control-recovery', untracked: { minus: ['README.md'] } };
  const pair = { ...withEvidence(evidence, fields), 'fixtures/minus.patch': null };
  const { message } = await check('evidence-residue', pair, {
    'old/README.md': source['README.md'],
  });
  expect(message).toContain('old/README.md (it is a tracked copy of README.md)');
});

test('listing a path as evidence does not make its difference bear on the fact', async () => {
  const plus = ['ci', 'test/greet.sh', 'greet.sh', 'README.md'].map((path) => ({ path }));
  const { status, doubts } = await check('single-fact', {
    ...withEvidence({ plus }, { untracked: { minus: ['README.md'] } }),
    'fixtures/minus.patch': diff(source, { ci: null, test: null }),
    'fixtures/minus.sh': 'sed -i s/Hello/Hi/ greet.sh',
  });
  expect([status, ...doubts.map(({ key }) => key.split('@')[0])]).toEqual([
    'warn',
    'greet.sh',
    'test/greet.sh',
    'README.md',
  ]);
});
