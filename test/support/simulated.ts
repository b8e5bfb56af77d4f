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
