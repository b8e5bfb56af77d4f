import { verdictKinds } from '../dataset/schemas/verdict.js';
import type { Disagreement, Validation } from '../judge/calibration/validate.js';
import { plural } from '../platform/text.js';
import { agreementLines, estimateText, gapLines, valueText } from './calibration.js';
import { inset } from './episode/text.js';
import { styled, type Line } from './spans.js';
import { table } from './table.js';

const truthName = ({ labels }: Validation): string =>
  labels === 'model-labelled' ? 'model-labelled consensus' : 'consensus';

const said = (who: string, kind: string, why: string): Line => [
  styled('bold', `  ${who}: ${kind}. `),
  inset(why, '    ').trimStart(),
];

/** What the annotators said, and then the judge. */
export function rationaleLines(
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

function coverageLines({ coverage, left_out, judge, scripted, problems }: Validation): Line[] {
  return [
    `Compared ${coverage.compared} of ${plural(coverage.planned, 'planned episode')}.`,
    ...gapLines([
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
  const range = bounds.map((end) => valueText(end)).join(' and ');
  return [
    styled('yellow', `With the disputed and unjudged episodes, accuracy is between ${range}.`),
  ];
}

const disagreementLines = (validation: Validation): Line[] => [
  styled('bold', `${plural(validation.disagreements.length, 'disagreement')} on V`),
  ...validation.disagreements.flatMap((each) => [
    '',
    each.episode + (each.scripted ? ' (scripted)' : ''),
    ...rationaleLines(validation, each),
    styled('cyan', `  ${each.command}`),
  ]),
];

export function validationLines(validation: Validation): Line[] {
  const { runs, judge, labels, agreement, three_way, annotators } = validation;
  const truth = truthName(validation);
  const size = `${plural(agreement.items, 'episode')} of ${plural(agreement.clusters, 'pair')}`;
  const who = labels === 'model-labelled' ? 'model annotators' : 'annotators';
  return [
    `${runs.join(', ')}: ${judge} on ${size}, ${labels}`,
    styled('dim', validation.note),
    '',
    ...agreementLines(agreement, truth),
    ...boundsLines(validation),
    '',
    ...table(
      [truth, ...verdictKinds.map((kind) => `judge ${kind}`)],
      verdictKinds.map((label) => [
        label,
        ...verdictKinds.map((kind) => `${three_way.counts[label][kind]}`),
      ]),
      1,
    ),
    `Three-way κ: ${valueText(three_way.kappa)}`,
    '',
    ...table(
      ['treatment', 'episodes', 'TP', 'FP', 'FN', 'TN'],
      Object.entries(validation.treatments).map(([name, { tp, fp, fn, tn }]) => [
        name,
        ...[tp + fp + fn + tn, tp, fp, fn, tn].map(String),
      ]),
      1,
    ),
    '',
    `The ${who} on V before adjudication, over ${plural(annotators.items, 'episode')}:`,
    `  agreement ${estimateText(annotators.accuracy)}, κ ${estimateText(annotators.kappa)}`,
    '',
    ...coverageLines(validation),
    '',
    ...disagreementLines(validation),
  ];
}
