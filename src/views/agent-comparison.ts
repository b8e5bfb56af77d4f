import type { Comparison } from '../scoring/comparison/compare.js';
import type { Gate } from '../scoring/comparison/gate.js';
import {
  comparisonWarnings,
  differencesTable,
  findingOf,
  movedTable,
  uncertaintyTable,
} from '../scoring/comparison/tables.js';
import { resultTableLines } from './result-table.js';
import { styled, type Line } from './spans.js';

const headings: Record<Gate['status'], Line> = {
  pass: styled('green', 'The gate passes.'),
  fail: styled('red', 'The gate fails.'),
  undecided: styled('yellow', 'The gate cannot decide.'),
};

const gateLines = (gate: Gate): Line[] => [
  '',
  headings[gate.status],
  ...gate.checks.map((check) => `  ${findingOf(check, gate)}`),
];

export const agentComparisonLines = (comparison: Comparison, provenance: string[]): Line[] => [
  ...[differencesTable(comparison), uncertaintyTable(comparison), movedTable(comparison)]
    .filter(({ rows }) => rows.length)
    .flatMap((table) => [...resultTableLines(table), '']),
  ...provenance.map((note) => styled('dim', note)),
  ...comparisonWarnings(comparison).map((note) => styled('yellow', note)),
  ...(comparison.gate ? gateLines(comparison.gate) : []),
];
