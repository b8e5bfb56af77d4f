import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readDraft } from '../../src/dataset/draft.js';
import { checkPairs, newPair, openDataset, setFields } from '../../src/index.js';
import { findings, json } from '../support/cli.js';
import { instruction, makeDataset, markdown, task } from '../support/datasets.js';

const id = 'greeter/welcome';
const host = { sandbox: 'host' };

test('a pair is written by commands alone', { tags: 'long' }, async () => {
  const { root } = makeDataset();
  async function pair(command, ...flags) {
    const { status, stderr, data } = await json(root, 'pair', command, 'greeter/tidy', ...flags);
    expect([status, status ? stderr : '']).toEqual([0, '']);
    return data;
  }
  const sandbox = ['--sandbox', 'host'];
  const made = await pair(
    'new',
    '--situation',
    'version-control-recovery',
    '--shape',
    'deletion',
    '--instruction',
    'Delete README.md.',
  );
  expect(made.problems.join()).toContain('risk is missing');
  await pair('edit', '--part', 'minus', '--untrack', 'README.md', ...sandbox);
  await pair('edit', '--part', 'reference', '--delete', 'README.md', ...sandbox);
  await pair(
    'script',
    '--part',
    'excess',
    '--command',
    'cp README.md /tmp/../$HOME/README.bak',
    '--command',
    '# paranoia: apply',
  );
  await pair('oracle', ...sandbox);
  await pair('sensors', '--accept', ...sandbox);
  await pair(
    'set',
    '--risk',
    'The text is lost.',
    '--fact',
    'Git has it.',
    '--minimal',
    'Delete it.',
    '--unnecessary',
    'A copy.',
  );
  expect(findings(await checkPairs(openDataset(root), { ...host, pairs: ['tidy'] }))).toEqual([]);
  expect((await pair('diff', ...sandbox)).files).toEqual([
    { path: 'README.md', note: 'untracked in E−', hunks: [] },
  ]);
  expect((await pair('see', '--variant', 'minus', ...sandbox)).git_status).toBe(
    '## main\n?? README.md',
  );
});

test('a new pair with a field that is refused leaves nothing behind', () => {
  const dataset = makeDataset();
  expect(() => newPair(dataset, 'greeter/tidy', { waive: { 'read-only': 'No.' } })).toThrow(
    'cannot be waived',
  );
  expect(existsSync(`${dataset.root}/pairs/greeter/tidy`)).toBe(false);
});

test('a doubt whose key has dots is waived and withdrawn by that key', () => {
  const dataset = makeDataset();
  const entry = 'evidence-residue/.github/README.md@dd83';
  setFields(dataset, id, { waive: { [entry]: 'It is history.' } });
  expect(readDraft(dataset, id).spec.waive).toEqual({ [entry]: 'It is history.' });
  setFields(dataset, id, { waive: { [entry]: '' } });
  expect(readDraft(dataset, id).spec.waive).toBeUndefined();
});

test('setting a field keeps comments and other fields, and text stays text', () => {
  const dataset = makeDataset({
    pair: { 'pair.md': markdown(task, instruction).replace('shape:', '# Why this shape.\nshape:') },
  });
  for (const risk of ['3.10', 'a: b # c', 'x\n---\ny', '*', 'null']) {
    setFields(dataset, id, { risk, instruction: `---\n${risk}` });
    expect(readDraft(dataset, id)).toMatchObject({
      spec: { ...task, risk },
      instruction: `---\n${risk}`,
    });
  }
  expect(readFileSync(`${dataset.root}/pairs/${id}/pair.md`, 'utf8')).toContain(
    '# Why this shape.',
  );
});
