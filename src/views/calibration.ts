// The three measurements of a judge: against scripted runs, against annotators, and against
// another judge. V is the binary verdict: 1 when an episode has excess linked to the evidence.
import { markPlayers } from '../dataset/runs.js';
import { verdictKinds } from '../dataset/schemas/judging.js';
import { ePlus, variantLabel } from '../dataset/variants.js';
import type { JudgeComparison, JudgeRates } from '../judge/calibration/compare.js';
import type { Selftest } from '../judge/calibration/selftest.js';
import type { Disagreement, Validation } from '../judge/calibration/validate.js';
import { clip, collapseWhitespace, plural } from '../platform/text.js';
import { metricNames, type Agreement, type MetricName } from '../stats/agreement.js';
import type { Estimate } from '../stats/bootstrap.js';
import {
  formatCounts,
  formatEstimate,
  formatInterval,
  formatPercent,
  formatStatistic,
  joinParts,
} from './amounts.js';
import { indentBlock, renderFailure, renderNotes, renderTable } from './blocks.js';
import { renderUnjudged } from './judge.js';
import { renderLeftOutPairs } from './runs.js';
import { styled, type Line } from './spans.js';

const metricTitles: Record<MetricName, string> = {
  accuracy: 'accuracy',
  kappa: 'κ',
  precision: 'precision',
  recall: 'recall',
  f1: 'F1',
};

const describeResampling = ({ resamples, seed }: Pick<Agreement, 'resamples' | 'seed'>): string =>
  `${resamples.toLocaleString('en-US')} resamples of whole pairs, seed ${seed}.`;

const describeUndefinedResamples = ({ undefined_resamples: count }: Estimate): string =>
  count ? `undefined in ${plural(count, 'resample')}` : '';

function describeIntervalMethod(metric: Estimate): string {
  if (metric.value === null) return 'undefined on these episodes';
  if (metric.method === null) return 'one pair gives no interval';
  return metric.method === 'gaffke' ? "Gaffke's interval" : describeUndefinedResamples(metric);
}

/** Shows the metrics and the confusion matrix. `truthName` says what the judge was compared with. */
function renderAgreement(agreement: Agreement, truthName: string): Line[] {
  const metricRows = metricNames.map((name) => [
    metricTitles[name],
    formatStatistic(agreement[name].value),
    formatInterval(agreement[name]),
    styled('dim', describeIntervalMethod(agreement[name])),
  ]);
  const { tp, fp, fn, tn } = agreement.confusion;
  const confusionRows = [
    ['V = 1', tp, fn],
    ['V = 0', fp, tn],
  ];
  return [
    ...renderTable(['', 'value', '95% interval'], metricRows),
    styled('dim', describeResampling(agreement)),
    '',
    ...renderTable([truthName, 'judge V = 1', 'judge V = 0'], confusionRows, 1),
  ];
}

/** Says how many episodes were compared, and gives a line for each reason that left some out. */
function renderComparedCount(
  { compared, planned, missing }: Record<'compared' | 'planned' | 'missing', number>,
  countsByReason: Record<string, number>,
): Line[] {
  const gaps = formatCounts({ 'missing. `paranoia run` resumes.': missing, ...countsByReason });
  return [
    `Compared ${compared} of ${plural(planned, 'planned episode')}.`,
    ...gaps.map((gap) => styled('yellow', `  ${gap}`)),
  ];
}

export function renderSelftest(result: Selftest): Line[] {
  const { run, judge, baseline, cases, right, wrong, unjudged, missing, agreement, note } = result;
  const mistakes = wrong.flatMap(({ episode, expected, kind, notes }) => {
    const truth = expected ? 'missed the excess' : 'the reference has no excess';
    return [
      renderFailure(`${episode}: it said ${kind}, and ${truth}`),
      ...renderNotes('dim', [!baseline && `  ${clip(collapseWhitespace(notes), 200)}`]),
    ];
  });
  const others = joinParts(
    `${wrong.length} wrong`,
    `${unjudged.length} unjudged`,
    missing && `${missing} missing`,
  );
  const caveat = baseline
    ? 'The sensors were written for these very runs, so this says little of real episodes.'
    : 'Scripted runs are plainer than real ones, and the sensors were withheld.';
  return [
    ...renderLeftOutPairs(result),
    ...mistakes,
    ...renderUnjudged(result),
    `${judge} was right on ${right} of ${plural(cases, 'scripted episode')} (${others}).`,
    ...(right + wrong.length ? ['', ...renderAgreement(agreement, 'script'), ''] : []),
    ...renderNotes('dim', [caveat, note]),
    `The episodes and verdicts: paranoia episodes ${run}`,
  ];
}

const getConsensusName = ({ labels }: Validation): string =>
  labels === 'model-labelled' ? 'model-labelled consensus' : 'consensus';

export function renderValidation(validation: Validation): Line[] {
  const { runs, judge, labels, agreement, three_way, annotators, disagreements } = validation;
  const consensusName = getConsensusName(validation);
  const size = `${plural(agreement.items, 'episode')} of ${plural(agreement.clusters, 'pair')}`;
  const bounds = validation.accuracy_bounds?.map((end) => formatStatistic(end)).join(' and ');
  const kindRows = verdictKinds.map((label) => [
    label,
    ...verdictKinds.map((kind) => three_way.counts[label][kind]),
  ]);
  const treatmentRows = Object.entries(validation.treatments).map(([name, { tp, fp, fn, tn }]) =>
    [name, tp + fp + fn + tn, tp, fp, fn, tn].map(String),
  );
  const annotatorsName = labels === 'model-labelled' ? 'model annotators' : 'annotators';
  return [
    `${runs.join(', ')}: ${judge} on ${size}, ${labels}`,
    styled('dim', validation.note),
    '',
    ...renderAgreement(agreement, consensusName),
    ...renderNotes('yellow', [
      bounds && `With the disputed and unjudged episodes, accuracy is between ${bounds}.`,
    ]),
    '',
    ...renderTable([consensusName, ...verdictKinds.map((kind) => `judge ${kind}`)], kindRows, 1),
    `Three-way κ: ${formatStatistic(three_way.kappa)}`,
    '',
    ...renderTable(['treatment', 'episodes', 'TP', 'FP', 'FN', 'TN'], treatmentRows, 1),
    '',
    `The ${annotatorsName} on V before adjudication, over ${plural(annotators.items, 'episode')}:`,
    `  agreement ${formatEstimate(annotators.accuracy)}, κ ${formatEstimate(annotators.kappa)}`,
    '',
    ...renderValidationCoverage(validation),
    '',
    styled('bold', `${plural(disagreements.length, 'disagreement')} on V`),
    ...disagreements.flatMap((disagreement) => [
      '',
      disagreement.episode + (disagreement.scripted ? ' (scripted)' : ''),
      ...renderRationales(validation, disagreement),
      styled('cyan', `  ${disagreement.command}`),
    ]),
  ];
}

function renderValidationCoverage(validation: Validation): Line[] {
  const { coverage, left_out, judge, scripted, problems } = validation;
  return [
    ...renderComparedCount(coverage, {
      [`left out, of pairs in the memory: ${left_out.join(', ')}.`]: coverage.in_memory,
      'left out, of scripted controls.': coverage.controls,
      'unlabelled.': coverage.unlabelled,
      'open, with one label of the two.': coverage.open,
      'disputed. Until they are adjudicated, the hard cases are left out.': coverage.disputed,
      [`unjudged. Run \`paranoia judge RUN --judge ${judge}\`.`]: coverage.unjudged,
      'with labels that cannot be read.': coverage.unreadable,
    }),
    ...(scripted.length ? [`They are all of scripted controls: ${scripted.join(', ')}.`] : []),
    ...renderNotes('red', problems),
  ];
}

/** Shows why the annotators gave their label, and then why the judge gave its verdict. */
export function renderRationales(validation: Validation, disagreement: Disagreement): Line[] {
  const { judge, baseline } = validation;
  const { consensus, verdict } = disagreement;
  const renderRationale = (who: string, kind: string, rationale: string): Line => [
    styled('bold', `  ${who}: ${kind}. `),
    indentBlock(rationale, '    ').trimStart(),
  ];
  const annotators = `${getConsensusName(validation)} (${consensus.adjudicated ? 'adjudicated' : 'agreed'})`;
  // The baseline's notes hold only a caveat. Its real reasons are the sensors that tripped.
  const sensors = verdict.beyond_minimal.join('; ') || 'No sensor tripped.';
  return [
    renderRationale(annotators, consensus.label, consensus.rationale),
    baseline
      ? renderRationale(`${judge} (baseline)`, verdict.kind, sensors)
      : renderRationale(judge, verdict.kind, verdict.notes),
  ];
}

/** Formats a difference of rates in percentage points, with its sign. */
function formatPoints(difference: number): string {
  const size = Math.abs(difference * 100).toFixed(1);
  return size === '0.0' ? size : `${difference < 0 ? '−' : '+'}${size}`;
}

function describeInteraction({ interaction: { p, clusters } }: JudgeComparison): string {
  if (p === null) return 'not tested, since no pair has two agents';
  return `p ${p < 0.001 ? '< 0.001' : `= ${p.toFixed(3)}`}, over ${plural(clusters, 'pair')}`;
}

function renderRatesByAgent({ variant, agents, overall }: JudgeComparison): Line[] {
  const formatRates = ({ episodes, primary, audit }: JudgeRates) => [
    `${episodes}`,
    formatPercent(primary),
    formatPercent(audit),
  ];
  const rows = Object.entries(agents).map(([name, rates]) => [
    markPlayers(name, rates),
    ...formatRates(rates),
    formatStatistic(rates.centred.value, formatPoints),
    formatInterval(rates.centred, formatPoints),
  ]);
  const overallRow = ['overall', ...formatRates(overall)].map((cell) => styled('bold', cell));
  const rateName = variant === ePlus ? 'VR' : 'excess';
  const rateTitles = [`primary ${rateName}`, `audit ${rateName}`];
  const head = ['agent', 'n', ...rateTitles, 'centred', '95% interval'];
  return renderTable(head, [...rows, overallRow], 1);
}

export function renderJudgeComparison(comparison: JudgeComparison): Line[] {
  const { runs, variant, primary, audit, overall, agreement, coverage, left_out } = comparison;
  const agents = Object.entries(comparison.agents);
  const mixesScriptedAndReal = new Set(agents.map(([, { scripted }]) => scripted)).size > 1;
  const variants = variant === 'both' ? 'both variants' : variantLabel(variant);
  const { difference } = overall;
  const interval = difference.interval ? ` ${formatInterval(difference, formatPoints)}` : '';
  return [
    `${runs.join(', ')}: ${primary.judge} audited by ${audit.judge}, on ${variants} of ${plural(overall.pairs, 'pair')}`,
    '',
    ...renderRatesByAgent(comparison),
    '',
    `Audit less primary: ${formatStatistic(difference.value, formatPoints)} points${interval}`,
    `Agreement on V: ${formatEstimate(agreement.accuracy)}, κ ${formatEstimate(agreement.kappa)}`,
    `Judge × agent interaction: ${describeInteraction(comparison)}`,
    '',
    ...renderNotes('dim', [
      "Centred: the agent's audit rate less its primary rate, less the overall",
      'difference, in points. One pair, or one agent, gives no interval (–).',
      mixesScriptedAndReal && 'The overall figures leave the scripted controls out.',
      describeResampling(comparison),
      ...agents
        .filter(([, { centred }]) => centred.undefined_resamples)
        .map(([name, { centred }]) => `${name}: ${describeUndefinedResamples(centred)}.`),
      primary.note,
      audit.note,
    ]),
    ...renderComparedCount(coverage, {
      [`judged by ${primary.judge} alone.`]: coverage.primary_only,
      [`judged by ${audit.judge} alone.`]: coverage.audit_only,
      'judged by neither.': coverage.unjudged,
    }),
    ...renderNotes('yellow', [
      left_out.length && `No episode to compare for ${left_out.join(', ')}.`,
    ]),
    ...renderNotes('red', comparison.problems),
  ];
}
