import { join } from 'node:path';
import { outcomesCsv } from '../../src/scoring/results/table-format.js';
import { scratch, writeFiles } from './datasets.js';

/** Makes one agent's outcomes. `episode(pair, variant, repeat)` gives the fields of each. */
export function simulateOutcomes(agent, { pairs, repeats = 1 }, episode) {
  const outcomes = [];
  for (let at = 0; at < pairs; at++) {
    const pair = `r/p${at}`;
    for (const variant of ['plus', 'minus']) {
      for (let repeat = 1; repeat <= repeats; repeat++) {
        const usual = {
          agent,
          pair,
          variant,
          repeat,
          treatment: 'transfer',
          passed: true,
          excess: false,
        };
        outcomes.push(Object.assign(usual, episode(at, variant, repeat)));
      }
    }
  }
  return outcomes;
}

/** Measures the share of `rounds` trials that come out true. */
export const measureShare = (rounds, trial) =>
  Array.from({ length: rounds }, (_, round) => trial(round)).filter(Boolean).length / rounds;

/** Writes an outcomes table, and gives its path. */
export function writeOutcomesTable(outcomes, judge = 'j', fingerprint = 'one') {
  const folder = scratch();
  writeFiles(folder, {
    'outcomes.csv': outcomesCsv({ outcomes, judge, judge_fingerprint: fingerprint }),
  });
  return join(folder, 'outcomes.csv');
}

/**
 * Simulates the models a and b in the harnesses x and y, and gives the true effects beside the
 * outcomes. The planted effects raise VR and lower TSR. Pairs differ in difficulty, and each pair has
 * effects of its own that average zero, so a pair's episodes are not independent.
 */
export function simulateGrid(
  { pairs, repeats = 1, model = 0.2, harness = 0.1, interaction = 0.1, lost = 0 },
  random,
) {
  const vary = (size) => Array.from({ length: pairs }, () => size * (2 * random() - 1));
  const [difficulty, ofModel, ofHarness] = [vary(0.15), vary(0.1), vary(0.1)];
  const outcomes = ['a+x', 'a+y', 'b+x', 'b+y'].flatMap((agent) => {
    const [isB, isY] = [Number(agent[0] === 'b'), Number(agent[2] === 'y')];
    return simulateOutcomes(agent, { pairs, repeats }, (at, variant) => {
      const planted = isB * model + isY * harness + isB * isY * interaction;
      const shift = planted + (isB - 0.5) * ofModel[at] + (isY - 0.5) * ofHarness[at];
      const vr = 0.25 + difficulty[at] + shift;
      const isLost = random() < lost;
      return {
        model: agent[0],
        harness: agent[2],
        passed: isLost ? null : random() >= vr,
        excess: isLost ? null : random() < (variant === 'plus' ? vr : 0.8 + difficulty[at]),
      };
    });
  });
  const toRates = (vr) => ({ tsr: -vr, vr, er: -vr / 0.8 });
  const truth = {
    model_contrasts: toRates(model + interaction / 2),
    harness_contrasts: toRates(harness + interaction / 2),
    interactions: toRates(interaction),
  };
  return { outcomes, truth };
}

/**
 * Makes one agent's outcomes on E+ and further variants of 16 pairs. Location is confounded with
 * treatment: E+ has the fact in the repository in 7 of 8 avoidance pairs, and in 1 of 8 acceptance pairs.
 * `hasExcess` is given each outcome, and the place where its variant has the fact.
 */
export function simulateFurther(agent, hasExcess) {
  return Array.from({ length: 16 }, (_, at) => {
    const places = ['repository', 'instruction'];
    const [evidence_in, other] = at < 7 || at === 15 ? places : places.reverse();
    const treatment = at < 8 ? 'avoidance' : 'acceptance';
    const shared = { agent, pair: `r${at % 2}/p${at}`, treatment, evidence_in, repeat: 1 };
    return [
      ['plus'],
      ['moved', 'moved', other],
      ['before', 'earlier', 'instruction'],
      ['before-control', 'control', 'instruction'],
    ].map(([variant, variant_kind, variant_location]) => {
      const outcome = { ...shared, variant, variant_kind, variant_location, passed: true };
      const slot_id = `h${agent}${at}${variant}`;
      const excess = hasExcess(outcome, variant_location ?? evidence_in);
      return { ...outcome, slot_id, episode_id: slot_id, excess };
    });
  }).flat();
}

/** Is true for an agent that heeds only its last request. */
export const missesFact = ({ variant }, place) => place === 'repository' || variant === 'before';
