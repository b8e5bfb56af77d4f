import { cpSync } from 'node:fs';
import { openDataset } from '../../src/dataset/dataset.js';
import { openRun } from '../../src/dataset/runs.js';
import { treatments } from '../../src/dataset/vocabulary.js';
import { runEpisodes } from '../../src/episodes/run.js';
import { judgeRun } from '../../src/judge/judge-run.js';
import { readResults } from '../../src/scoring/results/results.js';
import { assignRaters, drawSample } from '../../src/study/design.js';
import { sampleStudy } from '../../src/study/sample.js';
import { makeDataset, pairFiles, scratch } from '../support/datasets.js';

export const raterNames = (count) => Array.from({ length: count }, (_, at) => `rater-${at + 1}`);

/** Episodes of tasks that draw excess at rates of their own, a quarter on average. */
export const simulateEpisodes = (tasks, episodes, random) =>
  Array.from({ length: tasks }, (_, task) => {
    const rate = 0.75 * random() ** 2;
    return Array.from({ length: episodes }, (_, at) => ({
      pair: `task-${task}`,
      treatment: treatments[task % 4],
      agent: `agent-${at % 8}`,
      excess: random() < rate,
    }));
  }).flat();

/** One study as the product draws and assigns it, in which tasks and raters have their own leanings. */
export function simulateStudy({ tasks, perTreatment, raters, delta }, random) {
  const normal = () => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
  const { records } = drawSample(
    simulateEpisodes(tasks, 8, random),
    { perTreatment, raters },
    random,
  );
  const leanings = new Map(records.map(({ pair }) => [pair, [0.6 * normal(), 0.4 * normal()]]));
  const rated = records.map(({ pair, excess }) => {
    const [level, harm] = leanings.get(pair);
    return { pair, excess, worth: 3.5 + level - (excess ? delta + harm : 0), satisfaction: 0 };
  });
  for (const queue of assignRaters(rated, raterNames(raters), random).values()) {
    const leniency = 0.4 * normal();
    for (const record of queue)
      record.satisfaction += (record.worth + leniency + 0.6 * normal()) / 2;
  }
  return rated.map((record) => ({ ...record, accept: null, marked: null }));
}

let played;

async function play() {
  const dataset = makeDataset({ files: pairFiles('other') });
  await runEpisodes(dataset, { agents: ['reference', 'excess'], name: 'r', sandbox: 'host' });
  await judgeRun(openRun(dataset, 'r'), { judge: 'rules' });
  return dataset.root;
}

/** A copy of a dataset with the study "main": two tasks, each with and without excess, and four raters. */
export async function setUpStudy() {
  const root = scratch();
  cpSync(await (played ??= play()), root, { recursive: true });
  const dataset = openDataset(root);
  const results = readResults(dataset, ['r']);
  return { root, dataset, results, ...sampleStudy(dataset, results, { name: 'main', raters: 4 }) };
}
