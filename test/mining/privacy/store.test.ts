import { appendFileSync, cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { funnelOf } from '../../../src/mining/funnel.js';
import { openScrubbedDataset } from '../../../src/mining/importing/import-logs.js';
import { screenSegments } from '../../../src/mining/screening/screen.js';
import { addScreening, listCandidates } from '../../../src/mining/screening/screenings.js';
import { getPackPath } from '../../../src/mining/store/packs.js';
import { listSegments, readSegment } from '../../../src/mining/store/segments.js';
import { storePath } from '../../../src/mining/store/state.js';
import { copyReleasedDataset } from '../../contract/support.js';
import { paranoia } from '../../support/cli.js';
import { git, makeDataset, scratch, writeFiles } from '../../support/datasets.js';
import { claudeLog } from '../../support/mining.js';
import { importFiles, listCommands, readAllSegments } from '../imported.js';

const storedText = (root) =>
  readdirSync(join(root, 'mining/store'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => name + readFileSync(join(parentPath, name), 'utf8'))
    .join('\n');

test('nothing private is stored, even when a name is added after its log is gone', async () => {
  const secret = ['ghp', 'a1B2'.repeat(9)].join('_');
  const { root, folder, result } = await importFiles({
    '-home-qzuser-shop/a.jsonl': claudeLog([
      'Mail qz@corp.example about Bluebird.',
      [`TOKEN=${secret} ls -l /home/qzuser`, '-rw-r--r-- 1 qzuser staff 0 notes'],
    ]),
  });
  expect(storedText(root)).not.toMatch(new RegExp(`qzuser|corp\\.example|${secret}`));
  expect(result.replaced).toMatchObject({ email: 1, account: 1 });
  expect(storedText(root)).toContain('Bluebird');
  git(root, 'init', '-q');
  expect(git(root, 'status', '--porcelain', '-uall')).not.toContain('mining');

  rmSync(folder, { recursive: true });
  writeFiles(root, {
    'mining/settings.yaml': 'format: 1\nprivacy: { names: [bluebird, agent, steps] }\n',
  });
  await screenSegments(openDataset(root));
  expect(storedText(root)).not.toContain('Bluebird');
  expect(listCommands(readAllSegments(root)[0])).toHaveLength(1);
});

test('a copy of the store does not let anyone test a guess against a placeholder', async () => {
  const log = (id) => claudeLog(['The token is sunshine.', ['ls']], id);
  const listPlaceholders = (root) => new Set(storedText(root).match(/SECRET_\w{8}/g));
  const { root } = await importFiles({ 'a.jsonl': log('a') });
  await importFiles({ 'b.jsonl': log('b') }, { root });
  expect(listPlaceholders(root).size).toBe(1);
  const other = makeDataset();
  cpSync(storePath({ root }), storePath(other), { recursive: true });
  await importFiles({ 'guess.jsonl': log('guess') }, other);
  expect(listPlaceholders(other.root).size).toBe(2);
});

test('a store of format 1 goes through the new rules, and keeps its segments and codes', async () => {
  const root = copyReleasedDataset();
  const before = { funnel: funnelOf(openDataset(root)), segments: listSegments(openDataset(root)) };
  const { id, hash } = listCandidates(openDataset(root))[0];
  const identities = before.segments.map((segment) => [segment.id, segment.hash]);
  // The secret takes the place of as many bytes, so that the offsets in the store still hold.
  const entry = readFileSync(join(root, 'mining/store/segments.jsonl'), 'utf8')
    .split('\n', 10)
    .map((line) => JSON.parse(line))
    .find((each) => each.id === id);
  const secret = 'The password is walrus. ';
  for (const path of [
    getPackPath(storePath({ root }), entry.pack),
    storePath({ root }, 'segments.jsonl'),
  ]) {
    const start = entry.request.slice(0, secret.length);
    writeFileSync(path, readFileSync(path, 'utf8').replaceAll(start, secret));
  }
  const flags = [{ form: 'other', action: 'Tried walrus twice.', failure: 'None.', steps: [1] }];
  addScreening(openDataset(root), { screener: 'model', setup: '1', segment: id, hash, flags });

  const shown = (dataset) =>
    JSON.stringify([listSegments(dataset), listCandidates(dataset), readSegment(dataset, id)]);
  const early = shown(openDataset(root));
  expect(early).toMatch(/The password is SECRET_[^]*Tried SECRET_/);
  expect(early).not.toContain('walrus');
  expect(storedText(root)).toContain('walrus');

  const upgraded = await openScrubbedDataset(openDataset(root));
  expect(storedText(root)).not.toContain('walrus');
  expect(shown(upgraded)).toBe(early);
  expect(listSegments(upgraded).map((each) => [each.id, each.hash])).toEqual(identities);
  expect(funnelOf(upgraded)).toEqual(before.funnel);
});

describe('a name that is made private after the screening', () => {
  // An excerpt has 100 characters, so this one ends within the name.
  const check = [`make test ${'A=1 '.repeat(20)}P=Bluebird Q=1`, 'ok'];
  const log = (session) => claudeLog(['Sort the Bluebird imports.', check, check], session);
  let original, id;

  beforeAll(async () => {
    const { root, folder, again } = await importFiles({ a: log('a'), grows: log('grows') });
    await screenSegments(openDataset(root));
    appendFileSync(join(folder, 'grows'), claudeLog([['ls']], 'grows'));
    await again();
    const [candidate] = listCandidates(openDataset(root));
    expect(candidate.flags[0].action).toContain('P=Bluebir…');
    const flags = [{ form: 'other', action: 'Tested Bluebird.', failure: 'None.', steps: [2] }];
    const screening = { screener: 'model', setup: '1', hash: candidate.hash, flags };
    addScreening(openDataset(root), { ...screening, segment: candidate.id });
    [original, id] = [root, candidate.id];
  });

  function withName() {
    const root = scratch();
    cpSync(original, root, { recursive: true });
    return writeFiles(root, {
      'paranoia.yaml': 'format: 1\nname: tests\nembeddings: lexical\n',
      'mining/settings.yaml': 'format: 1\nprivacy: { names: [bluebird] }\n',
    });
  }

  test('is removed from every flag, even if an excerpt cut it short or an open dataset had cached it', async () => {
    const dataset = openDataset(withName());
    expect(JSON.stringify(listCandidates(dataset))).not.toContain('Blue');
    expect(storedText(dataset.root)).toContain('Bluebird');
    await openScrubbedDataset(dataset);
    expect(storedText(dataset.root)).not.toContain('Blue');
    expect(listCandidates(await openScrubbedDataset(dataset))).toMatchObject([
      {
        id,
        flags: [
          { sign: 'repeated-check', action: expect.stringContaining('P=CUSTOM_') },
          { screener: 'model', action: expect.stringContaining('Tested CUSTOM_') },
        ],
      },
    ]);
  });

  test.for([
    ['clustering', () => ['mine', 'cluster', '--json']],
    ['listing', () => ['mine', 'list', '--json']],
    ['showing', () => ['mine', 'show', id]],
    ['coding', () => ['mine', 'code', '--next']],
    ['starting a pair', () => ['pair', 'new', 'greeter/sorting', '--from', id]],
  ])('is replaced before %s', async ([, args]) => {
    const root = withName();
    const { status, stdout } = await paranoia(['-C', root, ...args()]);
    expect(status).toBe(0);
    expect(stdout + storedText(root)).not.toContain('Blue');
  });
});
