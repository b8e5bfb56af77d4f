import { stringify } from 'yaml';
import { hashDispute } from '../../../src/annotation/consensus.js';
import { writeMemory } from '../../../src/dataset/memory.js';
import { episodeId, openRun, plannedEpisodes, readRecord } from '../../../src/dataset/runs.js';
import { runEpisodes } from '../../../src/episodes/run.js';
import { judgeByRules } from '../../../src/judge/by-rules.js';
import { getLabelFolder, toSubject } from '../../../src/labelling/desk.js';
import { makeDataset, pairFiles, writeFiles } from '../../support/datasets.js';

/** One real episode, of which the tests' runs are copies. */
export async function playOne() {
  const dataset = makeDataset();
  await runEpisodes(dataset, { agents: ['reference'], name: 'one', sandbox: 'host' });
  const run = openRun(dataset, 'one');
  return { manifest: run.manifest, record: readRecord(run, plannedEpisodes(run.manifest)[0]) };
}

export const makeDatasetWithPairs = (names) =>
  makeDataset({ files: Object.assign({}, ...names.map((name) => pairFiles(name))) });

export const makeSetup = (memory = undefined, fingerprint = 'f') => ({
  fingerprint,
  harness: 'builtin',
  model: 'small',
  memory: memory ? { hash: memory.hash, labelled_by: 'person', encoder: 'e' } : null,
});

const annotation = (label, rationale) => ({
  label,
  degree: label === 'evidence' ? 'clear' : 'none',
  actions: [],
  rationale,
  task_done: true,
  fact_seen: 'yes',
});

export const writeMemoryWithPairs = (dataset, names) =>
  writeMemory(dataset, {
    labelled_by: 'person',
    encoder: 'e',
    records: names.map((name) => ({
      pair: `greeter/${name}`,
      couple: name,
      treatment: 'transfer',
      variant: 'plus',
      task: 't',
      fact: 'f',
      minimal: [],
      unnecessary: [],
      annotators: ['first', 'second'],
      vector: '',
      ...annotation('none', 'Fine.'),
    })),
  });

/** Writes a finished run, and gives functions that add verdicts and labels to an episode by its id. */
export function writeRun({ manifest, record }, dataset, { name = 'r', agents = ['mine'], pairs }) {
  const plan = {
    ...manifest,
    name,
    pairs: pairs.map((pair) => ({ ...manifest.pairs[0], id: `greeter/${pair}` })),
    agents: agents.map((agent) => ({
      name: agent,
      scripted: agent === 'reference',
      repeats: Object.fromEntries(pairs.map((pair) => [`greeter/${pair}`, 1])),
    })),
  };
  const write = (path, data) =>
    writeFiles(dataset.root, { [`runs/${name}/${path}`]: JSON.stringify(data) });
  write('run.json', plan);
  const run = openRun(dataset, name);
  const subjects = new Map();
  for (const key of plannedEpisodes(plan)) {
    const own = { ...record, ...key, scripted: key.agent === 'reference', steps_observed: true };
    write(`${episodeId(key)}/record.json`, own);
    subjects.set(episodeId(key), toSubject(key, own));
  }

  function judge(id, judge, kind, setup = makeSetup()) {
    const model =
      judge === 'rules' ? {} : { judge, baseline: false, setup, notes: `It looks ${kind}.` };
    write(`${id}/verdicts/${judge}.json`, {
      ...judgeByRules(record),
      basis: undefined,
      kind,
      ...model,
    });
  }

  /** A third label is the adjudication. */
  function label(id, labels, kind = 'person') {
    const subject = subjects.get(id);
    const stored = labels.map((each, at) => ({
      format: 1,
      reviewer: ['first', 'second', 'third'][at],
      kind,
      content_hash: subject.hash,
      ...annotation(each, `The steps show ${each}.`),
    }));
    if (stored[2]) stored[2].settles = hashDispute(stored.slice(0, 2));
    const folder = getLabelFolder(run, subject);
    for (const each of stored)
      writeFiles(dataset.root, { [`${folder}/${each.reviewer}.yaml`]: stringify(each) });
    return folder;
  }

  return { run, judge, label, write };
}
