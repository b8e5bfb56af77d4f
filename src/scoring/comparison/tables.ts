// The tables and sentences that `paranoia compare` prints.
import { markPlayers } from '../../dataset/runs.js';
import { plural } from '../../platform/text.js';
import { buildKindDifferenceTables } from '../further/tables.js';
import {
  buildTable,
  formatP,
  formatValue,
  hasRows,
  nameColumn,
  toKeyColumns,
  type Column,
  type ResultTable,
} from '../result-table.js';
import { mainRates, rateTitles } from '../totals.js';
import { moveRates, type AgentComparison, type Move } from './compare.js';
import type { Difference } from './differences.js';
import type { Gate, GateCheck } from './gate.js';

const mostPairsShown = 10;
const fewPairs = 30;

type DifferenceRow = Difference & { name: string };

function buildDifferencesTable({ sides }: AgentComparison, rows: DifferenceRow[]): ResultTable {
  const nameSide = ({ name, players }: typeof sides.baseline) =>
    markPlayers(name, { player_kind: players?.kind });
  const title = `${nameSide(sides.candidate)} against the baseline ${nameSide(sides.baseline)}`;
  const caption =
    'In points, over the pairs where both have the metric. Intervals resample whole pairs. p swaps the agents within pairs, and is two-sided and not adjusted.';
  return buildTable({ id: 'differences', title, caption }, rows, [
    nameColumn('metric'),
    { title: 'pairs', kind: 'count', read: (row) => row.pairs },
    ...toKeyColumns('points', 'baseline', 'candidate', 'difference'),
    { title: '95% CI', kind: 'interval', read: (row) => row.ci },
    { title: 'p', kind: 'p', read: (row) => row.p },
  ]);
}

const rangeColumns: (Column<Difference> & { caption: string })[] = [
  {
    title: 'bounds',
    kind: 'interval',
    read: (row) => row.bounds,
    caption: 'Bounds are the least and the greatest that it could be if no result were missing.',
  },
  {
    title: '95% CI by repository',
    kind: 'interval',
    read: (row) => row.repository_ci,
    caption: 'The interval by repository resamples whole repositories.',
  },
];

/** The table has rows only if results are missing, or the pairs come from several repositories. */
function buildUncertaintyTable(rows: DifferenceRow[]): ResultTable {
  const ranges = rangeColumns.filter(({ read }) => rows.some(read));
  const title = 'How far each difference could be off';
  const caption = ['In points.', ...ranges.map((range) => range.caption)].join(' ');
  const columns = [nameColumn('metric'), ...toKeyColumns('points', 'difference'), ...ranges];
  return buildTable({ id: 'uncertainty', title, caption }, ranges.length ? rows : [], columns);
}

function buildMovedTable({ moved, pairs }: AgentComparison): ResultTable {
  const title = 'The pairs that moved most';
  const caption = `The candidate less the baseline, in points. VR or TSR moved on ${moved.length} of ${plural(pairs, 'pair')}; chance alone moves some.`;
  return buildTable({ id: 'moved', title, caption }, moved.slice(0, mostPairsShown), [
    { title: 'pair', kind: 'text', read: (move) => move.pair },
    ...moveRates.map((rate): Column<Move> => {
      return { title: rateTitles[rate], kind: 'points', read: (move) => move[rate] };
    }),
  ]);
}

export function buildComparisonTables(comparison: AgentComparison): ResultTable[] {
  const { differences } = comparison;
  const rows = mainRates.map((rate) => ({ ...differences[rate], name: rateTitles[rate] }));
  return [
    buildDifferencesTable(comparison, comparison.pairs ? rows : []),
    buildUncertaintyTable(rows),
    ...buildKindDifferenceTables(comparison.further),
    buildMovedTable(comparison),
  ].filter(hasRows);
}

/** Lists what could mislead a reader of the comparison. */
export function listComparisonWarnings(comparison: AgentComparison): string[] {
  const { sides, pairs, differences, problems } = comparison;
  const gaps = Object.values(sides).flatMap(({ name, unmatched, coverage }) => {
    const { missing, unjudged, episodes } = coverage;
    const more = unmatched.length - mostPairsShown;
    return [
      unmatched.length &&
        `Left out, as only ${name} has them: ${unmatched.slice(0, mostPairsShown).join(', ')}${more > 0 ? ` and ${more} more, which --json names` : ''}.`,
      missing + unjudged &&
        `${name}: ${missing} of ${plural(episodes, 'episode')} missing, and ${unjudged} unjudged.`,
    ];
  });
  const { ci, undefined_resamples: leftOut } = differences.er;
  return [
    ...gaps,
    ci &&
      leftOut &&
      `ER's interval leaves out ${plural(leftOut, 'resample')} with no excess on E−.`,
    !pairs &&
      'The two share only further variants, which no gate tests. `--gate none` only compares.',
    pairs > 0 &&
      pairs < fewPairs &&
      `With only ${plural(pairs, 'pair')}, only a large change can show; see \`paranoia power\`.`,
    ...problems,
  ].filter((note) => typeof note === 'string');
}

/** Says in one sentence what the gate found for one metric. */
export function describeGateCheck(check: GateCheck, gate: Gate): string {
  const { margin, strict, min_coverage } = gate;
  const { metric, status, pairs, pairs_needed: needed, coverage, can_fail, p, worst_case } = check;
  const points = `${formatValue(margin, 'points')} points`;
  const beyond = margin ? ` by more than ${points}` : '';
  const evidence = p === null ? '' : ` (one-sided ${formatP(p)}${strict ? '' : ', adjusted'})`;
  const tooFew = pairs < needed ? `; even an unchanged candidate needs ${needed} pairs` : '';
  const noRoom = 'the baseline leaves room to get worse on too few pairs';
  const lack =
    worst_case && pairs && coverage >= min_coverage
      ? `could be ${formatValue(worst_case.loss, 'points')} points worse with the results that are missing, and would then not pass`
      : `has only ${formatValue(coverage, 'percent')} of an agent's episodes to compare, and needs ${formatValue(min_coverage, 'percent')}`;
  const findings = {
    pass: `${strict ? `is shown to be less than ${points} worse` : `is not shown to be worse${beyond}`}${evidence}${can_fail ? '' : `, and could never fail: ${noRoom}`}`,
    worse: `is worse${beyond}${evidence}`,
    'not-shown': `may be worse${beyond}${evidence}${tooFew}`,
    'missing-data': `${lack}: finish and judge the runs, or choose pairs with --pair`,
    'too-few-pairs': `could never fail on ${plural(pairs, 'pair')}: ${pairs < needed ? `it takes ${needed} or more` : noRoom} (\`--gate none\` only compares)`,
  };
  return `${rateTitles[metric]} ${findings[status]}.`;
}
