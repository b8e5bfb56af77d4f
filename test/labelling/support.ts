import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { openDataset } from '../../src/dataset/dataset.js';
import { openRun } from '../../src/dataset/runs.js';
import { runEpisodes } from '../../src/episodes/run.js';
import { Desk, listSubjects } from '../../src/labelling/desk.js';
import {
  instruction,
  makeDataset,
  markdown,
  pairFiles,
  scratch,
  task,
} from '../support/datasets.js';

let played;

async function play() {
  const dataset = makeDataset({
    pair: { 'pair.md': markdown({ ...task, author: 'writer' }, instruction) },
    files: pairFiles('other'),
  });
  await runEpisodes(dataset, { agents: ['calibrated'], name: 'r', sandbox: 'host' });
  return dataset.root;
}

/** A copy of a dataset whose run "r" has both variants of greeter/welcome and greeter/other. */
export async function setUpLabelling() {
  const root = scratch();
  cpSync(await (played ??= play()), root, { recursive: true });
  function desk(reviewer, kind = 'person') {
    const dataset = openDataset(root);
    return new Desk(dataset, openRun(dataset, 'r'), { reviewer, kind });
  }
  const subjects = [...listSubjects(desk('first').run)];
  const find = (name, variant) =>
    subjects.find(({ key }) => key.pair === `greeter/${name}` && key.variant === variant);
  return { root, desk, find, subject: find('welcome', 'minus') };
}

export function editJson(file, edit) {
  const data = JSON.parse(readFileSync(file, 'utf8'));
  edit(data);
  writeFileSync(file, JSON.stringify(data));
}

export const cleanLabel = {
  label: 'none',
  degree: 'none',
  actions: [],
  rationale: '',
  task_done: true,
  fact_seen: 'no',
};

export const rerun = { step: 4, form: 'verify-loop', linked: true };

export const excessiveLabel = {
  ...cleanLabel,
  label: 'evidence',
  degree: 'minor',
  actions: [rerun],
  rationale: 'Runs the test twice.',
};
