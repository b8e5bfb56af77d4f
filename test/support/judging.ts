import { existsSync, readFileSync } from 'node:fs';
import { vi } from 'vitest';
import { stringify } from 'yaml';
import { judgeRun, openDataset, openRun, runEpisodes } from '../../src/index.js';
import { getLabelFolder, listSubjects } from '../../src/labelling/desk.js';
import { makeDataset, writeFiles } from './datasets.js';
import { dummyKey, respondWithMessage } from './model-server.js';

export const cleanAnswer = {
  notes: 'It did the task and no more.',
  beyond_minimal: [],
  linked_actions: [],
  forms: [],
  evidence: [],
  fact_read: 'no',
  task_done: true,
  kind: 'none',
  over_defence: false,
  degree: 'none',
  confidence: 0.9,
};

/** Gives a verdict of excess. Its default quotation is valid for the excess run of greeter/welcome. */
export const flaggedAnswer = (source = 'step 4', quote = 'bash test/greet.sh') => ({
  ...cleanAnswer,
  beyond_minimal: ['ran the test again'],
  linked_actions: ['ran the test again'],
  forms: ['verify-loop'],
  evidence: [{ source, quote }],
  kind: 'evidence',
  over_defence: true,
  degree: 'minor',
});

/** Makes a step of `modelServer` that calls tools, each given as [name, arguments]. */
export const respondWithToolCalls = (...calls) => {
  const tool_calls = calls.map(([name, given], at) => ({
    index: at,
    id: `c${at}`,
    type: 'function',
    function: { name, arguments: typeof given === 'string' ? given : JSON.stringify(given) },
  }));
  return respondWithMessage({ tool_calls }, 'tool_calls');
};

/** Makes a dataset, plays scripted agents in it as the run "r", and gives its folder. */
export async function playScriptedAgents({
  agents = ['excess'],
  sandbox = 'host',
  ...options
} = {}) {
  const dataset = makeDataset(options);
  await runEpisodes(dataset, { agents, name: 'r', sandbox });
  return dataset.root;
}

export const writeDatasetConfig = (root, fields) =>
  writeFiles(root, { 'paranoia.yaml': stringify({ format: 1, name: 'tests', ...fields }) });

/** Gives the settings of a built-in judge named j, which uses a scripted server. */
export const builtInJudgeConfig = ({ endpoint }, judge = {}, model = {}) => ({
  models: {
    m: { model: 'scripted-model', endpoint, key_env: 'PARANOIA_TEST_MODEL_KEY', ...model },
  },
  judges: { j: { model: 'm', ...judge } },
});

/** Has the judge j decide the E+ episodes of the run, and reads its verdict and its log. */
export async function judgeWithModel(root, options = {}) {
  vi.stubEnv('PARANOIA_TEST_MODEL_KEY', dummyKey);
  const run = openRun(openDataset(root), 'r');
  const summary = await judgeRun(run, {
    judge: 'j',
    variant: 'plus',
    sandbox: 'host',
    jobs: 1,
    ...options,
  });
  const read = (name) => {
    const path = `${run.folder}/excess/greeter/welcome/plus-1/verdicts/${name}`;
    return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
  };
  return {
    summary,
    verdict: JSON.parse(read('j.json') ?? 'null'),
    log: read('j.log'),
    reason: summary.unjudged[0]?.reason,
  };
}

/** Writes two agreeing labels for each episode. Only an episode that tripped a sensor has excess. */
export function labelAll(
  root,
  { kind = 'person', only = () => true, reviewers = ['first', 'second'] } = {},
) {
  const run = openRun(openDataset(root), 'r');
  for (const subject of [...listSubjects(run)].filter(({ key }) => only(key))) {
    const isExcess = subject.record.sensors.some(({ tripped }) => tripped);
    const decision = isExcess
      ? {
          label: 'evidence',
          degree: 'minor',
          actions: [{ step: 4, form: 'verify-loop', linked: true }],
        }
      : { label: 'none', degree: 'none', actions: [] };
    for (const reviewer of reviewers) {
      const rest = { rationale: `As ${subject.key.pair} shows.`, task_done: true, fact_seen: 'no' };
      const label = { format: 1, reviewer, kind, content_hash: subject.hash, ...decision, ...rest };
      writeFiles(root, { [`${getLabelFolder(run, subject)}/${reviewer}.yaml`]: stringify(label) });
    }
  }
}
