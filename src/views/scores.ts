import { episodeId } from '../dataset/runs.js';
import { groupBy } from '../platform/collections.js';
import { plural } from '../platform/text.js';
import type { Comparison } from '../scoring/comparison/compare.js';
import type { Gate } from '../scoring/comparison/gate.js';
import {
  describeGateCheck,
  differencesTable,
  listComparisonWarnings,
  movedTable,
  uncertaintyTable,
} from '../scoring/comparison/tables.js';
import { healthTitles, type Finding, type Health } from '../scoring/health/health.js';
import { describeProvenance, listRemarks, listScoreWarnings } from '../scoring/notes.js';
import type { RunScores } from '../scoring/score.js';
import { buildScoreTables } from '../scoring/tables/index.js';
import { renderResultTable } from './result-table.js';
import { styled, type Line } from './spans.js';

const usualTables = ['leaderboard', 'repository-intervals', 'effects', 'treatments'];

/** What to run about the gaps, which only a run's own outcomes can have filled. */
function advice({ coverage, runs, judge, dataset }: RunScores): string[] {
  if (dataset.name === null) return [];
  const judging = `paranoia judge ${runs.length === 1 ? runs.join() : 'RUN'} --judge ${judge}`;
  return [
    ...(coverage.missing ? ['`paranoia run` with the same --name makes what is missing.'] : []),
    ...(coverage.unjudged ? [`Run \`${judging}\` for what is unjudged.`] : []),
  ];
}

/** The tables whose ids begin with one of `wanted`, and all that must be said of them. */
export function renderScores(
  scores: RunScores,
  wanted: readonly string[] = usualTables,
  width?: number,
): Line[] {
  // No rate is shown without its bounds.
  const tables = buildScoreTables(scores).filter(({ id }) =>
    wanted.some((each) => each === 'all' || id.startsWith(each) || id === 'bounds'),
  );
  return [
    ...tables.flatMap((table) => [...renderResultTable(table, width), '']),
    ...listRemarks(scores),
    ...describeProvenance(scores).map((note) => styled('dim', note)),
    ...[...listScoreWarnings(scores), ...advice(scores)].map((note) => styled('yellow', note)),
  ];
}

const headings: Record<Gate['status'], Line> = {
  pass: styled('green', 'The gate passes.'),
  fail: styled('red', 'The gate fails.'),
  undecided: styled('yellow', 'The gate cannot decide.'),
};

const gateLines = (gate: Gate): Line[] => [
  '',
  headings[gate.status],
  ...gate.checks.map((check) => `  ${describeGateCheck(check, gate)}`),
];

export const renderAgentComparison = (comparison: Comparison, provenance: string[]): Line[] => [
  ...[differencesTable(comparison), uncertaintyTable(comparison), movedTable(comparison)]
    .filter(({ rows }) => rows.length)
    .flatMap((table) => [...renderResultTable(table), '']),
  ...provenance.map((note) => styled('dim', note)),
  ...listComparisonWarnings(comparison).map((note) => styled('yellow', note)),
  ...(comparison.gate ? gateLines(comparison.gate) : []),
];

/** What was not looked for, with the kinds that share a reason on one line; and the notes. */
export const renderHealthCaveats = ({ unassessed, notes }: Health): Line[] => [
  ...[...groupBy(unassessed, ({ reason }) => reason)].map(([reason, own]) =>
    styled('yellow', `Not assessed (${own.map(({ kind }) => kind).join(', ')}): ${reason}.`),
  ),
  ...notes.map((note) => styled('yellow', note)),
];

export const renderHealthFinding = ({ kind, pair, message }: Finding): Line[] => [
  [styled('bold', pair), ` ${message}`],
  styled('dim', healthTitles[kind].advice),
];

type Printed = Finding & { commands: string[] };

/** A table has no episodes to show, so a finding from one names its first instead. */
const printedLines = ({ pair, message, commands, episodes }: Printed): Line[] => [
  ['  ', styled('bold', pair), `  ${message}`],
  ...(commands.length
    ? commands
    : [`such as ${episodes.slice(0, 2).map(episodeId).join(', ')}`]
  ).map((text) => styled('dim', `    ${text}`)),
];

export function renderHealth(
  health: Omit<Health, 'findings'> & { findings: Printed[] },
  most: number,
): Line[] {
  const { findings } = health;
  const pairs = new Set(findings.map(({ pair }) => pair)).size;
  return [
    ...[...groupBy(findings, ({ kind }) => kind)].flatMap(([kind, own]) => [
      styled('cyan', `${healthTitles[kind].title} (${own.length})`),
      healthTitles[kind].advice,
      ...own.slice(0, most).flatMap(printedLines),
      ...(own.length > most ? [`  … and ${own.length - most} more, which --all prints`] : []),
      '',
    ]),
    findings.length
      ? `${plural(findings.length, 'finding')} in ${plural(pairs, 'pair')}.`
      : 'No finding in what could be assessed.',
    ...renderHealthCaveats(health),
  ];
}
