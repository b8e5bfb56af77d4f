import { variantLabel } from '../dataset/variants.js';
import type { JudgeComparison, JudgeRates } from '../judge/calibration/compare.js';
import { plural } from '../platform/text.js';
import type { Estimate } from '../stats/bootstrap.js';
import {
  estimateText,
  gapLines,
  intervalText,
  percent,
  resamplingText,
  undefinedText,
  valueText,
} from './calibration.js';
import { styled, type Line } from './spans.js';
import { table } from './table.js';

function points(difference: number): string {
  const size = Math.abs(difference * 100).toFixed(1);
  return size === '0.0' ? size : `${difference < 0 ? '−' : '+'}${size}`;
}

const rateCells = ({ episodes, primary, audit }: JudgeRates): string[] => [
  `${episodes}`,
  percent(primary),
  percent(audit),
];

const differenceText = (estimate: Estimate): string =>
  `${valueText(estimate.value, points)} points${estimate.interval ? ` ${intervalText(estimate, points)}` : ''}`;

function interactionText({ interaction: { p, clusters } }: JudgeComparison): string {
  if (p === null) return 'not tested, since no pair has two agents';
  return `p ${p < 0.001 ? '< 0.001' : `= ${p.toFixed(3)}`}, over ${plural(clusters, 'pair')}`;
}

function coverageLines({ coverage, primary, audit, left_out, problems }: JudgeComparison): Line[] {
  return [
    `Compared ${coverage.compared} of ${plural(coverage.planned, 'planned episode')}.`,
    ...gapLines([
      [coverage.missing, 'missing. `paranoia run` resumes.'],
      [coverage.primary_only, `judged by ${primary.judge} alone.`],
      [coverage.audit_only, `judged by ${audit.judge} alone.`],
      [coverage.unjudged, 'judged by neither.'],
    ]),
    ...(left_out.length
      ? [styled('yellow', `No episode to compare for ${left_out.join(', ')}.`)]
      : []),
    ...problems.map((problem) => styled('red', problem)),
  ];
}

export function auditLines(comparison: JudgeComparison): Line[] {
  const { runs, variant, primary, audit, overall, agreement } = comparison;
  const agents = Object.entries(comparison.agents);
  const rate = variant === 'plus' ? 'VR' : 'excess';
  const which = variant === 'both' ? 'both variants' : variantLabel(variant);
  const rows = agents.map(([name, own]) => [
    own.scripted ? `${name} (scripted)` : name,
    ...rateCells(own),
    valueText(own.centred.value, points),
    intervalText(own.centred, points),
  ]);
  const notes = [
    "Centred: the agent's audit rate less its primary rate, less the overall",
    'difference, in points. One pair, or one agent, gives no interval (–).',
    ...(new Set(agents.map(([, { scripted }]) => scripted)).size > 1
      ? ['The overall figures leave the scripted controls out.']
      : []),
    resamplingText(comparison),
    ...agents.flatMap(([name, { centred }]) =>
      centred.undefined_resamples ? `${name}: ${undefinedText(centred)}.` : [],
    ),
    primary.note,
    audit.note,
  ];
  return [
    `${runs.join(', ')}: ${primary.judge} audited by ${audit.judge}, on ${which} of ${plural(overall.pairs, 'pair')}`,
    '',
    ...table(
      ['agent', 'n', `primary ${rate}`, `audit ${rate}`, 'centred', '95% interval'],
      [...rows, ['overall', ...rateCells(overall)].map((cell) => styled('bold', cell))],
      1,
    ),
    '',
    `Audit less primary: ${differenceText(overall.difference)}`,
    `Agreement on V: ${estimateText(agreement.accuracy)}, κ ${estimateText(agreement.kappa)}`,
    `Judge × agent interaction: ${interactionText(comparison)}`,
    '',
    ...notes.map((note) => styled('dim', note)),
    ...coverageLines(comparison),
  ];
}
