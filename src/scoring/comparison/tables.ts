import { plural } from '../../platform/text.js';
import { formatP, formatValue, toColumns, type ResultTable } from '../result-table.js';
import type { Comparison } from './compare.js';
import type { Gate, GateCheck } from './gate.js';

const titles = { tsr: 'TSR', vr: 'VR', excess_minus: 'excess E−', delta: 'Δ', er: 'ER' };
const metrics = Object.keys(titles) as (keyof typeof titles)[];

export const differencesTable = ({ sides, differences }: Comparison): ResultTable => ({
  id: 'differences',
  title: `${sides.candidate.name} against the baseline ${sides.baseline.name}`,
  caption:
    'In points, over the pairs where both have the metric. Intervals resample whole pairs. p swaps the agents within pairs, and is two-sided and not adjusted.',
  columns: toColumns(
    ['metric', 'text'],
    ['pairs', 'count'],
    ['baseline', 'points'],
    ['candidate', 'points'],
    ['difference', 'points'],
    ['95% CI', 'interval'],
    ['p', 'p'],
  ),
  rows: metrics.map((metric) => {
    const { pairs, baseline, candidate, difference, ci, p } = differences[metric];
    return { cells: [titles[metric], pairs, baseline, candidate, difference, ci, p] };
  }),
});

/** Has no rows unless results are missing, or the pairs are of several repositories. */
export function uncertaintyTable({ differences }: Comparison): ResultTable {
  const all = Object.values(differences);
  const kinds = [
    {
      key: 'bounds' as const,
      title: 'bounds',
      caption: 'Bounds are the least and the greatest that it could be if no result were missing.',
    },
    {
      key: 'repository_ci' as const,
      title: '95% CI by repository',
      caption: 'The interval by repository resamples whole repositories.',
    },
  ].filter(({ key }) => all.some((difference) => difference[key]));
  return {
    id: 'uncertainty',
    title: 'How far each difference could be off',
    caption: ['In points.', ...kinds.map(({ caption }) => caption)].join(' '),
    columns: [
      ...toColumns(['metric', 'text'], ['difference', 'points']),
      ...kinds.map(({ title }) => ({ title, kind: 'interval' as const })),
    ],
    rows: (kinds.length ? metrics : []).map((metric) => {
      const own = differences[metric];
      return { cells: [titles[metric], own.difference, ...kinds.map(({ key }) => own[key])] };
    }),
  };
}

const pairsShown = 10;
const smallComparison = 30;

export const movedTable = ({ moved, pairs }: Comparison): ResultTable => ({
  id: 'moved',
  title: 'The pairs that moved most',
  caption: `The candidate less the baseline, in points. VR or TSR moved on ${moved.length} of ${plural(pairs, 'pair')}; chance alone moves some.`,
  columns: toColumns(
    ['pair', 'text'],
    ['VR', 'points'],
    ['TSR', 'points'],
    ['excess E−', 'points'],
  ),
  rows: moved
    .slice(0, pairsShown)
    .map(({ pair, vr, tsr, excess_minus }) => ({ cells: [pair, vr, tsr, excess_minus] })),
});

/** What could mislead a reader of the comparison. */
export function listComparisonWarnings({
  sides,
  pairs,
  differences,
  problems,
}: Comparison): string[] {
  const gaps = Object.values(sides).flatMap(({ name, unmatched, coverage }) => {
    const { missing, unjudged, episodes } = coverage;
    const more = unmatched.length - pairsShown;
    return [
      unmatched.length &&
        `Left out, as only ${name} has them: ${unmatched.slice(0, pairsShown).join(', ')}${more > 0 ? ` and ${more} more, which --json names` : ''}.`,
      missing + unjudged &&
        `${name}: ${missing} of ${plural(episodes, 'episode')} missing, and ${unjudged} unjudged.`,
    ];
  });
  const { ci, undefined_resamples: left } = differences.er;
  return [
    ...gaps,
    ci && left && `ER's interval leaves out ${plural(left, 'resample')} with no excess on E−.`,
    pairs < smallComparison &&
      `With only ${plural(pairs, 'pair')}, only a large change can show; see \`paranoia power\`.`,
    ...problems,
  ].filter((note) => typeof note === 'string');
}

/** What the gate found for one metric. */
export function describeGateCheck(
  check: GateCheck,
  { margin, strict, min_coverage }: Gate,
): string {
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
  return `${titles[metric]} ${findings[status]}.`;
}
