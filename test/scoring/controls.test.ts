import { expect, test } from 'vitest';
import { measureShifts } from '../../src/judge/calibration/compare.js';
import { readSides } from '../../src/scoring/comparison/sides.js';
import { correctForJudge } from '../../src/scoring/correction/correct.js';
import { selectInScope } from '../../src/scoring/outcome.js';
import { planPower } from '../../src/scoring/power/plan.js';
import { buildScoreTables } from '../../src/scoring/score-tables.js';
import { scoreOutcomes } from '../../src/scoring/score.js';
import { seededRandom } from '../../src/stats/random.js';
import { analyzeResponses } from '../../src/study/analyze.js';
import { simulateOutcomes, writeOutcomesTable } from '../support/simulated.js';

const size = { pairs: 14, repeats: 2 };
const resampling = { resamples: 100 };
const random = seededRandom(1);
const real = ['a', 'b'].flatMap((agent) =>
  simulateOutcomes(agent, size, (_, variant) => ({
    group: 'shared',
    excess: random() < (variant === 'plus' ? 0.2 : 0.8),
  })),
);
// One control says that it is scripted. The other is known by its name, as in a table without that column.
const controls = [
  ...simulateOutcomes('mine', { ...size, repeats: 3 }, () => ({
    scripted: true,
    group: 'shared',
    excess: true,
    forms: ['guard'],
  })),
  ...simulateOutcomes('calibrated', size, (_, variant) => ({ excess: variant === 'minus' })),
];
const mixed = [...controls, ...real];

test('controls change no figure of the real agents, and keep their own rows', () => {
  const [alone, beside] = [real, mixed].map((outcomes) => scoreOutcomes(outcomes, resampling));
  for (const key of ['pooled', 'groups', 'stability']) expect(beside[key], key).toEqual(alone[key]);
  expect(beside.agents).toMatchObject({
    ...alone.agents,
    mine: { vr: 1, p_holm: null },
    calibrated: { scripted: true, er: 1, p_holm: null },
  });
  expect(beside.coverage.episodes).toBe(mixed.length);

  const tables = Object.fromEntries(buildScoreTables(beside).map((table) => [table.id, table]));
  expect(tables.forms.rows[0].cells).toEqual(['mine (scripted)', 42, 0, 0, 42]);
  expect(tables['rates-repeat-3'].rows).toHaveLength(1);
  for (const { scope } of [tables.leaderboard.rows.at(-1), tables.treatments.rows[0]])
    expect(selectInScope(mixed, scope)).toEqual(real);
});

test('controls alone are pooled', () => {
  const { pooled, agents } = scoreOutcomes(controls, resampling);
  expect(pooled).toMatchObject({ agents: ['mine', 'calibrated'], vr: 0.5 });
  expect(agents.calibrated.p_holm).toBe(2 * agents.calibrated.p);
});

test('controls do not stand in for a real agent whose episodes were all lost', () => {
  const lost = simulateOutcomes('a', size, () => ({ passed: null, excess: null }));
  const { pooled } = scoreOutcomes([...controls, ...lost], resampling);
  expect(pooled).toMatchObject({ vr: null, vr_bounds: [0, 1] });
});

test('controls stay out of corrected rates, of a pilot and of the choice of an agent to compare', () => {
  const error = { confusion: { tp: 95, fp: 5, fn: 5, tn: 95 }, design_effect: 1 };
  const { pooled, groups } = correctForJudge(real, error, resampling);
  expect(correctForJudge(mixed, error, resampling)).toMatchObject({ pooled, groups });
  expect(planPower(mixed, { pairs: 50 })).toEqual(planPower(real, { pairs: 50 }));
  const one = mixed.filter(({ agent }) => agent !== 'b');
  expect(
    readSides(undefined, [writeOutcomesTable(one), writeOutcomesTable(one)]).names.baseline,
  ).toBe('a (before)');
});

test("controls stay out of an audit's overall figures and of a study", () => {
  const audit = (outcomes) => {
    const twice = outcomes.map((one) => ({ ...one, primary: false, audit: one.excess }));
    return measureShifts(twice, resampling);
  };
  expect(audit(mixed)).toMatchObject(audit(real));

  const study = (outcomes) => {
    const responses = outcomes.map((one) => ({
      record: { ...one, id: [one.agent, one.pair, one.variant, one.repeat].join() },
      rater: 'r',
      kind: 'person',
      accept: null,
      unnecessary: null,
      satisfaction: one.scripted ? 1 : 4,
    }));
    return analyzeResponses({ responses }, resampling);
  };
  expect(study(mixed)).toEqual({ ...study(real), control_records_left_out: controls.length });
});
