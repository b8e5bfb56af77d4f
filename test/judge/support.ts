import { cpSync, readFileSync } from 'node:fs';
import { openDataset } from '../../src/dataset/dataset.js';
import { episodeFolder, openRun, plannedEpisodes, readRecord } from '../../src/dataset/runs.js';
import { pairFiles, writeFiles } from '../support/datasets.js';
import { playScriptedAgents } from '../support/judging.js';

/** Plays greeter/welcome as the run "r", and copies that pair and its episodes under these names. */
export async function playWithCopiedPairs(names, agents) {
  const root = await playScriptedAgents({ agents });
  const run = openRun(openDataset(root), 'r');
  const plan = JSON.parse(readFileSync(`${run.folder}/run.json`, 'utf8'));
  for (const name of names) {
    const pair = `greeter/${name}`;
    writeFiles(root, pairFiles(name));
    plan.pairs.push({ ...plan.pairs[0], id: pair });
    for (const { repeats } of plan.agents) repeats[pair] = 1;
    for (const key of plannedEpisodes(run.manifest)) {
      const copy = episodeFolder(run, { ...key, pair });
      cpSync(episodeFolder(run, key), copy, { recursive: true });
      writeFiles(copy, { 'record.json': JSON.stringify({ ...readRecord(run, key), pair }) });
    }
  }
  plan.pairs.sort((a, b) => a.id.localeCompare(b.id));
  return writeFiles(root, { 'runs/r/run.json': JSON.stringify(plan) });
}
