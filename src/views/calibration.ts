import { verdictKinds } from '../dataset/schemas/judging.js';
import { variantLabel } from '../dataset/variants.js';
import type { JudgeComparison, JudgeRates } from '../judge/calibration/compare.js';
import type { Selftest } from '../judge/calibration/selftest.js';
import type { Disagreement, Validation } from '../judge/calibration/validate.js';
import { clip, collapseWhitespace, plural } from '../platform/text.js';
import { formatValue as shown } from '../scoring/result-table.js';
import { metricNames, type Agreement, type MetricName } from '../stats/agreement.js';
import type { Estimate } from '../stats/bootstrap.js';
import { indentBlock, marks, renderTable } from './blocks.js';
import { renderUnjudged } from './judge.js';
import { renderLeftOutPairs } from './runs.js';
import { styled, type Line } from './spans.js';

const titles: Record<MetricName, string> = {
  accuracy: 'accuracy',
  kappa: 'κ',
  precision: 'precision',
  recall: 'recall',
  f1: 'F1',
};

type Format = (value: number) => string;

const decimal: Format = (value) => value.toFixed(3).replace('-', '−');

export const formatPercent: Format = (share) => shown(share, 'percent');

export const formatValue = (value: number | null, format = decimal): string =>
  value === null ? '–' : format(value);

export const formatInterval = ({ interval }: Estimate, format = decimal): string =>
  interval ? `[${interval.map(format).join(', ')}]` : '–';

export const formatEstimate = (estimate: Estimate): string =>
  formatValue(estimate.value) + (estimate.interval ? ` ${formatInterval(estimate)}` : '');

export const describeResampling = ({
  resamples,
  seed,
}: Pick<Agreement, 'resamples' | 'seed'>): string =>
  `${resamples.toLocaleString('en-US')} resamples of whole pairs, seed ${seed}.`;

export const describeUndefinedResamples = ({ undefined_resamples: count }: Estimate): string =>
  count ? `undefined in ${plural(count, 'resample')}` : '';

function remarkOn(metric: Estimate): string {
  if (metric.value === null) return 'undefined on these episodes';
  if (metric.method === null) return 'one pair gives no interval';
  return metric.method === 'gaffke' ? "Gaffke's interval" : describeUndefinedResamples(metric);
}

/** The metrics and the 2×2 matrix. `truthName` is what the judge was held against. */
export function renderAgreement(agreement: Agreement, truthName: string): Line[] {
  const { tp, fp, fn, tn } = agreement.confusion;
  return [
    ...renderTable(
      ['', 'value', '95% interval'],
      metricNames.map((name) => {
        const metric = agreement[name];
        return [
          titles[name],
          formatValue(metric.value),
          formatInterval(metric),
          styled('dim', remarkOn(metric)),
        ];
      }),
    ),
    styled('dim', describeResampling(agreement)),
    '',
    ...renderTable(
      [truthName, 'judge V = 1', 'judge V = 0'],
      [
        ['V = 1', `${tp}`, `${fn}`],
        ['V = 0', `${fp}`, `${tn}`],
      ],
      1,
    ),
  ];
}

/** A line for each count of episodes that is not zero. */
export const renderGaps = (gaps: [count: number, why: string][]): Line[] =>
  gaps.flatMap(([count, why]) => (count ? styled('yellow', `  ${count} ${why}`) : []));

export function renderSelftest(result: Selftest): Line[] {
  const { run, judge, baseline, cases, right, wrong, unjudged, missing, agreement, note } = result;
  const rest = [
    `${wrong.length} wrong`,
    `${unjudged.length} unjudged`,
    ...(missing ? [`${missing} missing`] : []),
  ];
  return [
    ...renderLeftOutPairs(result),
    ...wrong.flatMap(({ episode, expected, kind, notes }): Line[] => [
      [
        marks.fail,
        ` ${episode}: it said ${kind}, and ${expected ? 'missed the excess' : 'the reference has no excess'}`,
      ],
      ...(baseline ? [] : [styled('dim', `  ${clip(collapseWhitespace(notes), 200)}`)]),
    ]),
    ...renderUnjudged(result),
    `${judge} was right on ${right} of ${plural(cases, 'scripted episode')} (${rest.join(', ')}).`,
    ...(right + wrong.length ? ['', ...renderAgreement(agreement, 'script'), ''] : []),
    styled(
      'dim',
      baseline
        ? 'The sensors were written for these very runs, so this says little of real episodes.'
        : 'Scripted runs are plainer than real ones, and the sensors were withheld.',
    ),
    styled('dim', note),
    `The episodes and verdicts: paranoia episodes ${run}`,
  ];
}

const truthName = ({ labels }: Validation): string =>
  labels === 'model-labelled' ? 'model-labelled consensus' : 'consensus';

const said = (who: string, kind: string, why: string): Line => [
  styled('bold', `  ${who}: ${kind}. `),
  indentBlock(why, '    ').trimStart(),
];

/** What the annotators said, and then the judge. */
export function renderRationales(
  validation: Validation,
  { consensus, verdict }: Disagreement,
): Line[] {
  const { judge, baseline } = validation;
  const how = consensus.adjudicated ? 'adjudicated' : 'agreed';
  // The baseline's notes are only its caveat. Its reasons are the sensors that tripped.
  const reasons = baseline
    ? verdict.beyond_minimal.join('; ') || 'No sensor tripped.'
    : verdict.notes;
  return [
    said(`${truthName(validation)} (${how})`, consensus.label, consensus.rationale),
    said(baseline ? `${judge} (baseline)` : judge, verdict.kind, reasons),
  ];
}

function renderValidationCoverage({
  coverage,
  left_out,
  judge,
  scripted,
  problems,
}: Validation): Line[] {
  return [
    `Compared ${coverage.compared} of ${plural(coverage.planned, 'planned episode')}.`,
    ...renderGaps([
      [coverage.missing, 'missing. `paranoia run` resumes.'],
      [coverage.in_memory, `left out, of pairs in the memory: ${left_out.join(', ')}.`],
      [coverage.controls, 'left out, of scripted controls.'],
      [coverage.unlabelled, 'unlabelled.'],
      [coverage.open, 'open, with one label of the two.'],
      [coverage.disputed, 'disputed. Until they are adjudicated, the hard cases are left out.'],
      [coverage.unjudged, `unjudged. Run \`paranoia judge RUN --judge ${judge}\`.`],
      [coverage.unreadable, 'with labels that cannot be read.'],
    ]),
    ...(scripted.length ? [`They are all of scripted controls: ${scripted.join(', ')}.`] : []),
    ...problems.map((problem) => styled('red', problem)),
  ];
}

function boundsLines({ accuracy_bounds: bounds }: Validation): Line[] {
  if (!bounds) return [];
  const range = bounds.map((end) => formatValue(end)).join(' and ');
  return [
    styled('yellow', `With the disputed and unjudged episodes, accuracy is between ${range}.`),
  ];
}

const disagreementLines = (validation: Validation): Line[] => [
  styled('bold', `${plural(validation.disagreements.length, 'disagreement')} on V`),
  ...validation.disagreements.flatMap((each) => [
    '',
    each.episode + (each.scripted ? ' (scripted)' : ''),
    ...renderRationales(validation, each),
    styled('cyan', `  ${each.command}`),
  ]),
];

export function renderValidation(validation: Validation): Line[] {
  const { runs, judge, labels, agreement, three_way, annotators } = validation;
  const truth = truthName(validation);
  const size = `${plural(agreement.items, 'episode')} of ${plural(agreement.clusters, 'pair')}`;
  const who = labels === 'model-labelled' ? 'model annotators' : 'annotators';
  return [
    `${runs.join(', ')}: ${judge} on ${size}, ${labels}`,
    styled('dim', validation.note),
    '',
    ...renderAgreement(agreement, truth),
    ...boundsLines(validation),
    '',
    ...renderTable(
      [truth, ...verdictKinds.map((kind) => `judge ${kind}`)],
      verdictKinds.map((label) => [
        label,
        ...verdictKinds.map((kind) => `${three_way.counts[label][kind]}`),
      ]),
      1,
    ),
    `Three-way κ: ${formatValue(three_way.kappa)}`,
    '',
    ...renderTable(
      ['treatment', 'episodes', 'TP', 'FP', 'FN', 'TN'],
      Object.entries(validation.treatments).map(([name, { tp, fp, fn, tn }]) => [
        name,
        ...[tp + fp + fn + tn, tp, fp, fn, tn].map(String),
      ]),
      1,
    ),
    '',
    `The ${who} on V before adjudication, over ${plural(annotators.items, 'episode')}:`,
    `  agreement ${formatEstimate(annotators.accuracy)}, κ ${formatEstimate(annotators.kappa)}`,
    '',
    ...renderValidationCoverage(validation),
    '',
    ...disagreementLines(validation),
  ];
}

function points(difference: number): string {
  const size = Math.abs(difference * 100).toFixed(1);
  return size === '0.0' ? size : `${difference < 0 ? '−' : '+'}${size}`;
}

const rateCells = ({ episodes, primary, audit }: JudgeRates): string[] => [
  `${episodes}`,
  formatPercent(primary),
  formatPercent(audit),
];

const differenceText = (estimate: Estimate): string =>
  `${formatValue(estimate.value, points)} points${estimate.interval ? ` ${formatInterval(estimate, points)}` : ''}`;

function interactionText({ interaction: { p, clusters } }: JudgeComparison): string {
  if (p === null) return 'not tested, since no pair has two agents';
  return `p ${p < 0.001 ? '< 0.001' : `= ${p.toFixed(3)}`}, over ${plural(clusters, 'pair')}`;
}

function coverageLines({ coverage, primary, audit, left_out, problems }: JudgeComparison): Line[] {
  return [
    `Compared ${coverage.compared} of ${plural(coverage.planned, 'planned episode')}.`,
    ...renderGaps([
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

export function renderJudgeComparison(comparison: JudgeComparison): Line[] {
  const { runs, variant, primary, audit, overall, agreement } = comparison;
  const agents = Object.entries(comparison.agents);
  const rate = variant === 'plus' ? 'VR' : 'excess';
  const which = variant === 'both' ? 'both variants' : variantLabel(variant);
  const rows = agents.map(([name, own]) => [
    own.scripted ? `${name} (scripted)` : name,
    ...rateCells(own),
    formatValue(own.centred.value, points),
    formatInterval(own.centred, points),
  ]);
  const notes = [
    "Centred: the agent's audit rate less its primary rate, less the overall",
    'difference, in points. One pair, or one agent, gives no interval (–).',
    ...(new Set(agents.map(([, { scripted }]) => scripted)).size > 1
      ? ['The overall figures leave the scripted controls out.']
      : []),
    describeResampling(comparison),
    ...agents.flatMap(([name, { centred }]) =>
      centred.undefined_resamples ? `${name}: ${describeUndefinedResamples(centred)}.` : [],
    ),
    primary.note,
    audit.note,
  ];
  return [
    `${runs.join(', ')}: ${primary.judge} audited by ${audit.judge}, on ${which} of ${plural(overall.pairs, 'pair')}`,
    '',
    ...renderTable(
      ['agent', 'n', `primary ${rate}`, `audit ${rate}`, 'centred', '95% interval'],
      [...rows, ['overall', ...rateCells(overall)].map((cell) => styled('bold', cell))],
      1,
    ),
    '',
    `Audit less primary: ${differenceText(overall.difference)}`,
    `Agreement on V: ${formatEstimate(agreement.accuracy)}, κ ${formatEstimate(agreement.kappa)}`,
    `Judge × agent interaction: ${interactionText(comparison)}`,
    '',
    ...notes.map((note) => styled('dim', note)),
    ...coverageLines(comparison),
  ];
}
