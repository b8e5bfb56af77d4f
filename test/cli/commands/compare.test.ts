import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDataset } from '../../../src/dataset/dataset.js';
import { openRun } from '../../../src/dataset/runs.js';
import { runEpisodes } from '../../../src/episodes/run.js';
import { validateJudge } from '../../../src/judge/calibration/validate.js';
import { judgeRun } from '../../../src/judge/judge-run.js';
import { InputError } from '../../../src/platform/errors.js';
import { readSides } from '../../../src/scoring/comparison/sides.js';
import { correctForJudge } from '../../../src/scoring/correction/correct.js';
import { readJudgeError } from '../../../src/scoring/correction/judge-error.js';
import { getJudgeVersion } from '../../../src/scoring/outcome.js';
import { readResults } from '../../../src/scoring/results/results.js';
import { json, paranoia } from '../../support/cli.js';
import { scratch } from '../../support/datasets.js';
import { labelAll, playScriptedAgents } from '../../support/judging.js';
import { simulateOutcomes, writeOutcomesTable } from '../../support/simulated.js';

const agent = (name, violations, fields = {}) =>
  simulateOutcomes(name, { pairs: 20 }, (at, variant) => ({
    excess: variant === 'minus' || at < violations,
    pair_hash: 'first',
    ...fields,
  }));
const both = writeOutcomesTable([...agent('good', 2), ...agent('bad', 14)]);
const before = writeOutcomesTable(agent('a', 2));
const sides = ['--baseline', 'good', '--candidate', 'bad'];

function writeValidationFile(value) {
  const file = join(scratch(), 'validation.json');
  writeFileSync(file, JSON.stringify(value));
  return file;
}
const validation = (fields) =>
  writeValidationFile({
    judge: 'j',
    setup: { fingerprint: 'one' },
    labels: 'model-labelled',
    agreement: {
      clusters: 20,
      confusion: { tp: 45, fp: 10, fn: 5, tn: 40 },
      accuracy: { interval: [0.7, 0.95] },
    },
    ...fields,
  });

test.concurrent.for([
  [['compare', both, ...sides], 1, /VR +20 +10.0 +70.0 +60.0[^]*Judge: j[^]*VR is worse/],
  [['compare', both, ...sides, '--margin', '50'], 0, /not shown to be worse by more than 50.0/],
  [['compare', both, ...sides, '--pair', 'r/p1', 'r/p2'], 2, /never fail on 2 pairs: it takes 6/],
  [
    ['compare', before, writeOutcomesTable(agent('a', 14))],
    1,
    /a \(after\) against the baseline a \(before/,
  ],
  [['compare', both, ...sides, '--strict'], 2, /Give --strict a --margin/],
  [['score', both, '--judge-error', validation()], 0, /good \* +0.0%[^]*model-labelled/],
  [['power', '--difference', '10'], 0, /1 +270 +1,080[^]*Assumed: .*25.0% \(--rate\)/],
  [['power', both, '--pairs', '100'], 0, /smallest difference[^]*One repeat cannot separate/],
  [['power', both, '--pairs', '100', '--icc', '0.2'], 2, /takes the place of --icc/],
  [['power', '--difference', '10', '--power', '80'], 2, /from 0.5 to 0.999/],
])('command %# exits with its status and says why', async ([args, status, text], { expect }) => {
  const result = await paranoia(args[0] === 'power' ? args : [...args, '--resamples', '500']);
  expect(result.stdout + result.stderr).toMatch(text);
  expect(result.status).toBe(status);
});

test.for([
  [[before, writeOutcomesTable(agent('a', 2), 'k')], /2 model judges: j, k/],
  [[before, writeOutcomesTable(agent('a', 2), 'j', 'two')], /version one of j, but/],
  [[before, writeOutcomesTable(agent('a', 2, { pair_hash: 'new' }))], /r\/p0 changed/],
  [[both], /needs two sides/],
])('sides that cannot be compared are refused: %#', ([sources, message]) => {
  const read = () => readSides(undefined, sources);
  expect(read).toThrow(InputError);
  expect(read).toThrow(message);
});

test.for([
  [validation({ judge: 'k' }), /measures k, but/],
  [validation({ setup: { fingerprint: 'x' } }), /version x/],
  [writeValidationFile({}), /judge is missing/],
  ['1,2,3', /not four whole numbers/],
])("what does not measure this judge's error is refused: %#", ([source, message]) => {
  const read = () => readJudgeError(source, { judge: 'j', fingerprint: 'one' });
  expect(read).toThrow(InputError);
  expect(read).toThrow(message);
});

test('runs are compared though the model changed, and their validation is read', async () => {
  const root = await playScriptedAgents({ agents: ['excess', 'reference'] });
  const dataset = openDataset(root);
  const run = openRun(dataset, 'r');
  await judgeRun(run, {});
  const later = join(root, 'runs/later');
  await runEpisodes(dataset, { agents: ['excess'], name: 'later', sandbox: 'host' });
  await judgeRun(openRun(dataset, 'later'));
  const manifest = JSON.parse(readFileSync(join(later, 'run.json'), 'utf8'));
  manifest.agents[0].settings = { harness: 'codex', model: 'newer' };
  writeFileSync(join(later, 'run.json'), JSON.stringify(manifest));
  const flags = ['--agent', 'excess', '--gate', 'none'];
  const { status, data } = await json(root, 'compare', 'r', 'later', ...flags);
  expect(data).toMatchObject({ gate: null, pairs: 1, differences: { vr: { difference: 0 } } });
  expect(status).toBe(0);

  labelAll(root);
  const measured = validateJudge(dataset, [run]);
  measured.agreement.confusion = { tp: 900, fp: 0, fn: 0, tn: 900 };
  measured.agreement.accuracy.interval = [0.99, 1];
  const results = readResults(dataset, ['r']);
  const error = readJudgeError(writeValidationFile(measured), getJudgeVersion(results));
  expect(correctForJudge(results.outcomes, error, { resamples: 200 })).toMatchObject({
    same_judge: true,
    pooled: { vr: { value: 0.5 } },
  });
});
