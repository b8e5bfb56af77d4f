import { expect, test } from 'vitest';
import { correctForJudge } from '../../src/scoring/correction/correct.js';
import { readJudgeError } from '../../src/scoring/correction/judge-error.js';
import { seededRandom } from '../../src/stats/random.js';
import { measureShare, simulateOutcomes } from '../support/simulated.js';

const counts = (text) => readJudgeError(text, { judge: 'j', fingerprint: null });
const observed = (plus, minus) =>
  simulateOutcomes('a', { pairs: 100 }, (at, variant) => ({
    excess: at < { plus, minus }[variant],
  }));
const corrected = (outcomes, error) => correctForJudge(outcomes, error, { resamples: 2000 }).pooled;

test('the correction undoes a known error', () => {
  const { vr, excess_minus, delta, er } = corrected(observed(24, 45), counts('80,10,20,90'));
  const values = [vr, excess_minus, delta, er].map(({ value }) => value);
  expect(values).toEqual([0.2, 0.5, 0.3, 0.6].map((value) => expect.closeTo(value, 9)));
  expect(vr.clipped).toBe(false);
});

test('a rate below the false alarms is clipped and marked, and ER is then undefined', () => {
  expect(corrected(observed(4, 8), counts('80,10,20,90'))).toMatchObject({
    vr: { value: 0, clipped: true },
    er: { value: null, ci: null },
  });
});

test('the interval of a clipped rate is at least as wide as that of 0 in 100 under a perfect judge', () => {
  const { vr } = corrected(observed(3, 45), counts('80,10,20,90'));
  expect(vr.ci).toEqual([0, expect.closeTo(0.0362, 4)]);
});

test('fewer labels, or labels that are alike, widen the interval', () => {
  const width = (error) =>
    corrected(observed(40, 60), error).vr.ci.reduce((low, high) => high - low);
  const many = counts('800,100,200,900');
  expect(width(counts('16,2,4,18'))).toBeGreaterThan(1.4 * width(many));
  expect(width({ ...many, design_effect: 50 })).toBe(width(counts('16,2,4,18')));
});

test.for([
  ['10,10,10,10', 'better than chance'],
  ['2,9,8,1', 'better than chance'],
  ['3,2,2,3', 'better than chance'],
  ['0,3,0,40', 'no episode with excess'],
])('the counts %s are refused', ([text, message]) => {
  expect(() => corrected(observed(30, 50), counts(text))).toThrow(message);
});

test('the intervals cover the true figures about 95% of the time', () => {
  const random = seededRandom(3);
  const said = (truth) => random() < (truth ? 0.85 : 0.08);
  const flagged = (truth) => Array.from({ length: 80 }, () => said(truth)).filter(Boolean).length;
  const results = Array.from({ length: 400 }, (_, seed) => {
    const leanings = Array.from({ length: 80 }, random);
    const outcomes = simulateOutcomes('a', { pairs: 80, repeats: 2 }, (at, variant) => ({
      excess: said(random() < 0.5 * leanings[at] + (variant === 'minus' ? 0.3 : 0)),
    }));
    const [tp, fp] = [flagged(true), flagged(false)];
    const error = counts([tp, fp, 80 - tp, 80 - fp].join());
    return correctForJudge(outcomes, error, { seed, resamples: 400 }).pooled;
  });
  for (const [name, truth] of Object.entries({ vr: 0.25, delta: 0.3, er: 0.3 / 0.55 })) {
    const covered = measureShare(results.length, (at) => {
      const [low, high] = results[at][name].ci;
      return low <= truth && truth <= high;
    });
    expect(covered).toBeGreaterThan(0.92);
    expect(covered).toBeLessThan(0.98);
  }
});
