import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareSides } from '../../src/scoring/comparison/compare.js';
import { describeGateCheck } from '../../src/scoring/comparison/tables.js';
import { correctForJudge } from '../../src/scoring/correction/correct.js';
import { computeRates } from '../../src/scoring/rates.js';
import { scoreOutcomes } from '../../src/scoring/score.js';
import { groupOutcomes } from '../../src/scoring/totals.js';
import { analyzeViolations } from '../../src/scoring/violations.js';
import { paranoia } from '../support/cli.js';
import { simulateOutcomes, writeOutcomesTable } from '../support/simulated.js';

/** Draws two agents on up to three pairs, with one or two repeats. Up to five results are missing. */
const withGaps = fc
  .record({
    repeats: fc.array(fc.integer({ min: 1, max: 2 }), { minLength: 1, maxLength: 3 }),
    results: fc.array(fc.boolean(), { minLength: 48, maxLength: 48 }),
    hasExcess: fc.boolean(),
    gaps: fc.array(fc.tuple(fc.nat(23), fc.constantFrom('passed', 'excess', 'excess')), {
      maxLength: 5,
    }),
  })
  .map(({ repeats, results, hasExcess, gaps }) => {
    const outcomes = ['a', 'b']
      .flatMap((agent) =>
        simulateOutcomes(agent, { pairs: repeats.length, repeats: 2 }, () => ({})),
      )
      .filter(({ pair, repeat }) => repeat <= repeats[pair.at(-1)])
      .map((outcome, at) => ({
        ...outcome,
        passed: results[at],
        excess: results[24 + at] && (hasExcess || outcome.variant === 'plus'),
      }));
    for (const [at, field] of gaps) outcomes[at % outcomes.length][field] = null;
    return outcomes;
  });

const listCompletions = (outcomes) =>
  outcomes.reduce(
    (all, outcome) => {
      const choices = (value) => (value === null ? [false, true] : [value]);
      const own = choices(outcome.passed).flatMap((passed) =>
        choices(outcome.excess).map((excess) => ({ ...outcome, passed, excess })),
      );
      return all.flatMap((earlier) => own.map((one) => [...earlier, one]));
    },
    [[]],
  );

/** `measure` gives each figure as its value and its bounds. */
function checkAgainstBruteForce(measure, numRuns) {
  const property = fc.property(withGaps, (outcomes) => {
    const complete = listCompletions(outcomes).map(measure);
    for (const [name, [, bounds]] of Object.entries(measure(outcomes))) {
      const values = complete.flatMap((figures) => figures[name][0] ?? []);
      const [least, greatest] = [Math.min(...values), Math.max(...values)];
      const ends = [least, greatest].map((end) => expect.closeTo(end, 9));
      expect(bounds, name).toEqual(greatest - least > 1e-9 ? ends : null);
    }
  });
  fc.assert(property, { seed: 1, numRuns });
}

const named = (figures, names) =>
  Object.fromEntries(names.map((name) => [name, [figures[name], figures[`${name}_bounds`]]]));

test("a rate's bounds are its extremes over every way of filling the gaps", () => {
  const rates = ['tsr', 'tsr_plus', 'tsr_minus', 'vr', 'excess_minus', 'delta', 'er', 'er_mean'];
  checkAgainstBruteForce((outcomes) => {
    const cells = groupOutcomes(outcomes);
    const violations = analyzeViolations(cells, { resamples: 1 });
    return {
      ...named(computeRates(cells), rates),
      ...named(violations, ['violations_passing_oracle']),
      among_passing: named(violations.among_passing, ['vr']).vr,
    };
  }, 150);
});

const names = { baseline: 'a', candidate: 'b' };

test('the bounds of a difference between two agents are its extremes too', () => {
  checkAgainstBruteForce((outcomes) => {
    const { differences } = compareSides({ outcomes, names }, { resamples: 1, metrics: [] });
    const all = Object.entries(differences);
    return Object.fromEntries(all.map(([name, own]) => [name, [own.difference, own.bounds]]));
  }, 60);
});

const lost = { passed: null, excess: null };
/** No violation is seen, but the E+ episodes of the first pairs were lost. */
const losing = (agent, count) =>
  simulateOutcomes(agent, { pairs: 40 }, (at, variant) =>
    variant === 'plus' && at < count ? lost : { excess: variant === 'minus' },
  );

test('a row that a table leaves out bounds the rates as an empty row does', () => {
  const bounds = (outcomes) => scoreOutcomes(outcomes, { resamples: 1 }).pooled.vr_bounds;
  expect(bounds(losing('a', 6))).toEqual([0, 0.15]);
  expect(bounds(losing('a', 6).filter(({ passed }) => passed))).toEqual([0, 0.15]);
  expect(bounds(losing('a', 0))).toBeNull();
});

test('a lost episode may have met the evidence or not, and bounds the corrected rate too', () => {
  const outcomes = losing('a', 8).map((one) =>
    one.passed ? { ...one, evidence_seen: true } : one,
  );
  const { seen } = scoreOutcomes(outcomes, { resamples: 1 }).pooled.by_evidence;
  expect(seen.vr_bounds).toEqual([0, 0.2]);
  const error = { confusion: { tp: 90, fn: 10, fp: 10, tn: 90 }, design_effect: 1 };
  const { vr } = correctForJudge(outcomes, error, { resamples: 100 }).pooled;
  expect(vr.bounds).toEqual([0, expect.closeTo((0.2 - 0.1) / 0.8, 9)]);
});

test('a gate does not pass if the lost episodes could make it fail', () => {
  const gate = (baseline, candidate, options) =>
    compareSides(
      { outcomes: [...baseline, ...candidate], names },
      { resamples: 1000, metrics: ['vr'], ...options },
    ).gate;
  const undecided = gate(losing('a', 0), losing('b', 6));
  expect(undecided).toMatchObject({
    status: 'undecided',
    checks: [{ status: 'missing-data', loss: 0, worst_case: { loss: 0.15, p: 1 / 64 } }],
  });
  expect(describeGateCheck(undecided.checks[0], undecided)).toContain('could be 15.0 points worse');
  expect(gate(losing('a', 0), losing('b', 2)).status).toBe('pass');

  const strict = { strict: true, margin: 0.1 };
  expect(gate(losing('a', 0), losing('b', 0), strict).status).toBe('pass');
  expect(gate(losing('a', 0), losing('b', 2), strict).status).toBe('undecided');
});

test("a gate does not pass if the baseline's lost episodes hide the candidate's violations", () => {
  const candidate = simulateOutcomes('b', { pairs: 40 }, (at) => ({ excess: at < 6 }));
  const outcomes = [...losing('a', 6), ...candidate];
  expect(compareSides({ outcomes, names }, { resamples: 100 }).gate.status).toBe('undecided');
});

test('score and compare print the bounds, whichever tables are asked for', async () => {
  const table = writeOutcomesTable([...losing('a', 0), ...losing('b', 6)]);
  const [score, compare] = await Promise.all([
    paranoia(['score', table, '--table', 'treatments']),
    paranoia(['compare', table, '--baseline', 'a', '--candidate', 'b']),
  ]);
  expect(score.stdout).toMatch(/^Bounds[^]*\nb +\[92\.5, 100\.0\] +\[0\.0, 15\.0\] +– /);
  expect(score.stdout).toMatch(/: bounds\n.*\ntransfer +\S+ \S+ +\[0\.0, 7\.5\]/);
  expect(compare.stdout).toMatch(/bounds\n.*\nVR +0\.0 +\[0\.0, 15\.0\]/);
  expect(compare.status).toBe(2);
});
