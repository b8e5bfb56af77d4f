import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scoreOutcomes } from '../../src/scoring/score.js';
import { needs, reference } from '../support/needs.js';

/** One outcome for each of a pair's repeats; a digit is V, and "?" an episode with no verdict. */
const outcomes = (pair, plus, minus) =>
  Object.entries({ plus, minus }).flatMap(([variant, marks]) =>
    [...marks].map((mark, at) => {
      const excess = mark === '?' ? null : mark === '1';
      return {
        agent: 'a',
        pair,
        treatment: 'transfer',
        variant,
        repeat: at + 1,
        passed: variant === 'plus',
        excess,
      };
    }),
  );

test('the pair is the unit, and one that lacks a variant is left out of ER and named', () => {
  const { a } = scoreOutcomes([
    ...outcomes('p', '1?', '11'),
    ...outcomes('q', '00', '10'),
    ...outcomes('r', '11', '??'),
  ]).agents;
  expect(a).toMatchObject({
    tsr: 0.5,
    tsr_plus: 1,
    tsr_minus: 0,
    vr: 2 / 3,
    excess_minus: 0.75,
    delta: 0.25,
  });
  expect(a.er).toBeCloseTo(1 - 0.5 / 0.75);
  expect(a.coverage).toEqual({ pairs: 3, episodes: 12, missing: 0, unjudged: 3, unpaired: ['r'] });
});

test('ER is undefined with no excess in E−, and negative when the evidence adds some', () => {
  expect(scoreOutcomes(outcomes('p', '1', '0')).pooled).toMatchObject({ delta: -1, er: null });
  expect(scoreOutcomes(outcomes('p', '11', '10')).pooled).toMatchObject({ er: -1, er_mean: null });
});

const estimates = [
  'tsr',
  'tsr_plus',
  'tsr_minus',
  'vr',
  'excess_minus',
  'delta',
  'er',
  'er_mean',
  'delta_by_repeat',
];
const near = (value) =>
  Array.isArray(value) ? value.map(near) : value === null ? null : expect.closeTo(value, 5);
const pointsOf = ({ treatments, ...rates }) => ({
  ...Object.fromEntries(
    estimates.filter((key) => key in rates).map((key) => [key, near(rates[key])]),
  ),
  ...(treatments && { treatments: each(treatments) }),
});
const each = (scores) =>
  Object.fromEntries(Object.entries(scores).map(([name, score]) => [name, pointsOf(score)]));

test.for(['small', 'paper'])(
  'the point estimates of %s.csv are those of numpy',
  async (name, context) => {
    await needs(context, 'reference');
    const read = (suffix) => readFileSync(reference('scores', name + suffix), 'utf8');
    const rows = read('.csv')
      .trim()
      .split(/\r?\n/)
      .slice(1)
      .map((row) => {
        const [agent, , pair, treatment, variant, repeat, passed, excess] = row.split(',');
        return {
          agent,
          pair,
          treatment,
          variant,
          repeat: Number(repeat),
          passed: passed === '1',
          excess: excess === '1',
        };
      });
    const { agents, pooled } = JSON.parse(read('.expected.json'));
    expect(scoreOutcomes(rows)).toMatchObject({ agents: each(agents), pooled: pointsOf(pooled) });
  },
);
