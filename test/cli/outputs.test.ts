// @module-tag long
import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { expect, test } from 'vitest';
import { outputFile, Outputs } from '../../src/dataset/outputs.js';
import { exportHarbor, exportHf, writeReport } from '../../src/index.js';
import { setUpStudy } from '../study/support.js';
import { paranoia } from '../support/cli.js';
import { git, makeDataset, scratch, writeFiles } from '../support/datasets.js';

const read = (path) => readFileSync(path, 'utf8');

test('an output file is replaced only while it is unedited, also in a copy of its folder', () => {
  const [folder, copy] = [scratch(), scratch()];
  outputFile(`${folder}/a.csv`).write('one');
  outputFile(`${folder}/a.csv`).write('two');
  cpSync(folder, copy, { recursive: true });
  outputFile(`${copy}/a.csv`).write('three');
  expect([read(`${folder}/a.csv`), read(`${copy}/a.csv`)]).toEqual(['two', 'three']);
  expect(readdirSync(folder)).toEqual(['.a.paranoia.json', 'a.csv']);

  appendFileSync(`${folder}/a.csv`, ' edited');
  expect(() => outputFile(`${folder}/a.csv`).write('four')).toThrow(/has been changed[^]*--force/);
  expect(read(`${folder}/a.csv`)).toBe('two edited');
  outputFile(`${folder}/a.csv`, { force: true }).write('four');
  outputFile(`${folder}/a.csv`).write('five');
  expect(read(`${folder}/a.csv`)).toBe('five');
});

test('a set of files is written whole or not at all, and may replace empty or identical files', () => {
  const folder = scratch();
  writeFiles(folder, { empty: '', equal: 'same', mine: 'my text', 'sub/x': '' });
  symlinkSync('mine', `${folder}/link`);
  const write = (files, options) => () => new Outputs(folder, 'set', options).write(files);
  expect(write({ fresh: 'x', mine: 'x', link: 'x' })).toThrow(/mine: it exists[^]*link: it exists/);
  expect(write({ fresh: 'x', mine: null })).toThrow('mine: it exists');
  expect(write({ sub: 'x' }, { force: true })).toThrow('this is a folder');
  expect(write({ 'mine/x': 'x' }, { force: true })).toThrow('cannot be written');
  expect(write({ mine: 'x' }, { force: true, inputs: [`${folder}/link`] })).toThrow('own input');
  expect(readdirSync(folder)).toEqual(['empty', 'equal', 'link', 'mine', 'sub']);
  write({ empty: 'x', equal: 'same' })();
  expect([read(`${folder}/empty`), read(`${folder}/mine`)]).toEqual(['x', 'my text']);
});

test.for([
  ['score', 'r', '--resamples', '10', '--outcomes'],
  ['study', 'analyze', '--resamples', '10', '--ratings'],
  ['study', 'rate', '--as', 'rater-1', '--export'],
  ['label', 'r', '--as', 'first', '--blank', '--export'],
  ['check', '--changed', 'HEAD', '--junit'],
])("%s %s keeps a user's file unless it is forced", async (args) => {
  const root = args[0] === 'check' ? makeCommittedDataset() : (await setUpStudy()).root;
  const file = `${scratch()}/out.csv`;
  writeFileSync(file, 'mine');
  const refused = await paranoia(['-C', root, ...args, file]);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('--force') });
  expect(read(file)).toBe('mine');
  expect((await paranoia(['-C', root, ...args, file, '--force'])).status).toBe(0);
  expect(read(file)).not.toBe('mine');
});

function makeCommittedDataset() {
  const { root } = makeDataset();
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Add']]) git(root, ...args);
  return root;
}

test('a report is written again, but not over an edited file of it', async () => {
  const { results } = await setUpStudy();
  const out = scratch();
  const write = (seed) =>
    writeReport(results, { out, formats: ['html', 'latex'], resampling: { resamples: 10, seed } });
  await write(1);
  await write(2);
  appendFileSync(`${out}/report.tex`, 'My paragraph.');
  rmSync(`${out}/report.html`);
  await expect(write(3)).rejects.toThrow('report.tex: it has been changed');
  expect(read(`${out}/report.tex`)).toContain('My paragraph.');
  expect(existsSync(`${out}/report.html`)).toBe(false);
});

test('an export is made again, but not over an edited card or a task that has a new file', async () => {
  const dataset = makeDataset();
  const [hf, harbor] = [scratch(), scratch()];
  await exportHf(dataset, hf);
  await exportHf(dataset, hf, { license: 'mit' });
  appendFileSync(`${hf}/README.md`, 'My paragraph.');
  await expect(exportHf(dataset, hf)).rejects.toThrow('README.md: it has been changed');

  const [{ name }] = (await exportHarbor(dataset, harbor)).tasks;
  await exportHarbor(dataset, harbor, { openNetwork: true });
  writeFileSync(`${harbor}/${name}/tests/mine.sh`, 'true');
  await expect(exportHarbor(dataset, harbor)).rejects.toThrow(`${name}: it has been changed`);
  await exportHarbor(dataset, harbor, { force: true });
  expect(existsSync(`${harbor}/${name}/tests/mine.sh`)).toBe(false);
});
