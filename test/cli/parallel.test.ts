// @module-tag long
import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readDraft } from '../../src/dataset/draft.js';
import { freezeRelease, movePin, openDataset } from '../../src/index.js';
import { openHandout, ratingsOf, seatOf } from '../../src/study/handout.js';
import { setUpStudy } from '../study/support.js';
import { paranoia } from '../support/cli.js';
import { diff, makeDataset, scratch, source, writeFiles } from '../support/datasets.js';

const id = 'greeter/welcome';
const host = { sandbox: 'host' };
const read = ({ root }, name) => readFileSync(`${root}/pairs/${id}/${name}`, 'utf8');

/** Starts every command at once, and gives their exit statuses. */
async function runAtOnce({ root }, commands) {
  const results = await Promise.all(commands.map((args) => paranoia(['-C', root, ...args])));
  return results.map(({ status }) => status);
}

test('ratings that are saved at once are all kept', async () => {
  const { dataset } = await setUpStudy();
  const seat = seatOf(openHandout(dataset, 'main'), 'rater-1', 'person');
  const rate = ['study', 'rate', '--as', 'rater-1', '--satisfaction', '3', '--accept', 'yes'];
  const commands = seat.queue.map((record) => [...rate, '--record', record]);
  expect(await runAtOnce(dataset, commands)).toEqual([0, 0]);
  expect([...ratingsOf(seat).keys()]).toEqual(seat.queue);
});

test('edits of one pair that are made at once are all kept', async () => {
  const dataset = makeDataset();
  const sensor = (name) => [
    'pair',
    'sensors',
    id,
    '--add',
    `{id: ${name}, form: other, command: x}`,
  ];
  const insert = (file) => ['pair', 'edit', id, '--part', 'setup', '--insert', file, '--with', 'x'];
  const statuses = await runAtOnce(dataset, [
    ['pair', 'set', id, '--risk', 'A new risk.'],
    ['pair', 'set', id, '--baseline', 'One test.'],
    ['taxonomy', 'rename', readDraft(dataset, id).spec.situation, 'renamed'],
    ...['one', 'two'].map(sensor),
    ...['a.txt', 'b.txt'].map((file) => [...insert(file), '--sandbox', 'host']),
  ]);
  expect(statuses).toEqual([0, 0, 0, 0, 0, 0, 0]);
  const { spec, card } = readDraft(openDataset(dataset.root), id);
  expect(spec).toMatchObject({ risk: 'A new risk.', situation: 'renamed' });
  expect(card.baseline).toEqual(['One test.']);
  expect(card.sensors.map((each) => each.id)).toEqual(expect.arrayContaining(['one', 'two']));
  expect(read(dataset, 'fixtures/setup.patch')).toMatch(/a\.txt[^]*b\.txt/);
});

test('of two releases that take one name at once, only one reports success', async () => {
  const dataset = makeDataset();
  const freeze = () => freezeRelease(dataset, { ...host, name: 'v1', unreviewed: true });
  const outcomes = await Promise.allSettled([freeze(), freeze()]);
  expect(outcomes.flatMap(({ reason }) => reason?.message ?? [])).toEqual([
    expect.stringContaining('this exists already'),
  ]);
  expect(readdirSync(`${dataset.root}/releases`)).toEqual(['v1']);
});

test('moving a pin keeps a patch that is edited meanwhile', async () => {
  const dataset = makeDataset();
  const mine = diff(source, { 'greet.sh': 'echo mine\n' });
  const onStep = (step) => {
    if (step.startsWith('rebasing'))
      writeFiles(`${dataset.root}/pairs/${id}`, { 'reference/changes.patch': mine });
  };
  const moved = writeFiles(scratch(), { ...source, 'new.txt': 'x\n' });
  await expect(movePin(dataset, 'greeter', moved, { ...host, onStep })).rejects.toThrow(
    'changed while the patches were being rebased',
  );
  expect(read(dataset, 'reference/changes.patch')).toBe(mine);
  expect(readdirSync(`${dataset.root}/pairs/greeter/source`)).not.toContain('new.txt');
});
