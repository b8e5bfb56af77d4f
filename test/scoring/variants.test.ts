import { expect, test } from 'vitest';
import { compareSides } from '../../src/scoring/comparison/compare.js';
import { correctForJudge } from '../../src/scoring/correction/correct.js';
import { pairHealth } from '../../src/scoring/health/health.js';
import { describeProvenance, listRemarks, listScoreWarnings } from '../../src/scoring/notes.js';
import { planPower } from '../../src/scoring/power/plan.js';
import { buildScoreTables } from '../../src/scoring/score-tables.js';
import { scoreOutcomes } from '../../src/scoring/score.js';
import { seededRandom } from '../../src/stats/random.js';
import { simulateOutcomes } from '../support/simulated.js';

const resampling = { resamples: 100 };
const random = seededRandom(3);

// Some results are missing, so that there are bounds. The first pair has excess on E+ only.
const outcomes = ['a', 'b'].flatMap((agent) =>
  simulateOutcomes(agent, { pairs: 12, repeats: 3 }, (pair, variant, repeat) => {
    if (pair === 0) return { excess: variant === 'plus' };
    if (pair === 1 && repeat === 1) return { passed: null, excess: null };
    return { passed: random() < 0.9, excess: random() < (variant === 'plus' ? 0.2 : 0.6) };
  }).map((outcome) => ({ ...outcome, model: agent, harness: 'x' })),
);

const further = outcomes
  .filter(({ variant }) => variant === 'minus')
  .map((outcome, at) => ({
    ...outcome,
    variant: at % 2 ? 'further' : 'other',
    variant_kind: at % 2 ? 'moved' : 'dispersed',
    variant_location: 'instruction',
    // A third agent, and one more pair, have only further variants.
    ...(at % 5 === 0 && { agent: 'c' }),
    ...(at % 7 === 0 && { pair: 'r/more' }),
    passed: false,
    excess: at % 4 ? true : null,
  }));

const judgeError = { confusion: { tp: 90, fp: 5, fn: 10, tn: 95 }, design_effect: 1 };
const names = { baseline: 'a', candidate: 'b' };

/** Gives every table and sentence but those about further variants. */
function describeScores(own) {
  const scores = { ...scoreOutcomes(own, resampling), runs: [], dataset: {}, problems: [] };
  const notes = [describeProvenance, listScoreWarnings, listRemarks].flatMap((list) =>
    list(scores),
  );
  return {
    tables: buildScoreTables(scores).filter(({ id }) => !/^(kinds|location)-/.test(id)),
    notes: notes.filter((note) => !/^Further variants|no contrast|moved variant/.test(note)),
  };
}

/** All that is said of further variants stands under keys named `further`. */
const dropFurther = (result) =>
  JSON.parse(JSON.stringify(result), (key, value) => (key === 'further' ? undefined : value));

test.for([
  ['rate, interval, bound or count of a score', (own) => scoreOutcomes(own, resampling)],
  ['table or note', describeScores],
  ['size from two agents', (own) => planPower(own, { difference: 0.1 })],
  ['comparison', (own) => compareSides({ outcomes: own, names }, resampling)],
  ['corrected rate', (own) => correctForJudge(own, judgeError, resampling)],
  ['sample size', (own) => planPower(own, { target: 'delta', difference: 0.1 })],
  // A pair that has only further variants gets a reading of its own.
  [
    'finding about a pair',
    (own) => pairHealth({ outcomes: own.filter(({ pair }) => pair !== 'r/more') }),
  ],
])('episodes of a further variant change no %s', ([, compute]) => {
  expect(dropFurther(compute([...further, ...outcomes]))).toEqual(dropFurther(compute(outcomes)));
});

test('the same episodes do change the E− rates once they are labelled E−', () => {
  const asMinus = further.map((one) => ({
    ...one,
    variant: 'minus',
    variant_kind: undefined,
    repeat: one.repeat + 3,
  }));
  const before = scoreOutcomes(outcomes, resampling).pooled;
  const after = scoreOutcomes([...asMinus, ...outcomes], resampling).pooled;
  for (const rate of ['tsr', 'excess_minus', 'delta', 'er'])
    expect(after[rate]).not.toBe(before[rate]);
  expect(after.vr).toBe(before.vr);
});
