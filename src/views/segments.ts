// Mined segments, the reviewers' opinions on them, and the reports on coding and on the holdout.
import type { Assignment, Code } from '../dataset/schemas/mining.js';
import { noHoldoutProblem } from '../mining/coding/holdout.js';
import type {
  CodingReport,
  HoldoutReport,
  ReviewerAgreement,
  ReviewerProgress,
  Share,
} from '../mining/coding/reports.js';
import type { Candidate } from '../mining/screening/screenings.js';
import { getRequest, type Segment, type SegmentStep } from '../mining/segments.js';
import { formatProblem } from '../platform/errors.js';
import { clip, collapseWhitespace, plural } from '../platform/text.js';
import { formatInterval, formatPercent, formatStatistic } from './amounts.js';
import {
  indentBlock,
  renderFolded,
  renderNotes,
  renderSpacedSection,
  renderTable,
  type UnfoldHint,
} from './blocks.js';
import type { Section } from './pager.js';
import { styled, type Line, type Span } from './spans.js';
import { renderStep } from './steps.js';

type Flags = Candidate['flags'];

export const renderFlags = (flags: Flags): Line[] =>
  flags.flatMap(({ screener, action, failure, steps }): Line[] => [
    [
      styled('yellow', `! ${collapseWhitespace(action)}`),
      styled('dim', `  ${screener}, step${steps.length === 1 ? '' : 's'} ${steps.join(', ')}`),
    ],
    [styled('dim', '  feared: '), collapseWhitespace(failure)],
  ]);

export const formatFlagForms = (flags: Flags): string =>
  [...new Set(flags.map(({ form }) => form))].join(', ');

export const renderRequest = (segment: Segment, length: number): Line => [
  styled('bold', 'Request: '),
  clip(collapseWhitespace(getRequest(segment)), length) || styled('dim', '(the log holds none)'),
];

export function renderSegment(segment: Segment, flags: Flags, unfoldHint?: UnfoldHint): Line[] {
  return [
    ...renderSegmentContext(segment, unfoldHint),
    ...renderSegmentSteps(segment, flags, unfoldHint),
  ].flatMap((section) => section());
}

/** Shows what was said before the task, since it may have asked for the work that was flagged. */
export function renderSegmentContext({ context }: Segment, unfoldHint: UnfoldHint): Section[] {
  if (!context.length) return [() => [styled('dim', 'Nothing came before this task.')]];
  return context.map(({ source, message }) => () => [
    styled('cyan', source === 'user' ? 'an earlier request' : 'from the harness'),
    ...renderFolded(message, unfoldHint, indentBlock),
  ]);
}

/** Gives one section for each step, so that a screen can jump to a step by its number. */
export function renderSegmentSteps(
  segment: Segment,
  flags: Flags,
  unfoldHint: UnfoldHint,
): Section[] {
  return segment.steps.map((step, index) => () => {
    const number = index + 1;
    // A message that the harness inserted is often long, so it is folded and dimmed.
    const isInserted = step.source === 'system';
    const shownStep = isInserted ? { ...step, message: '' } : step;
    const [heading = '', ...body] = renderStep(shownStep, number, { unfoldHint });
    const isFlagged = flags.some(({ steps }) => steps.includes(number));
    const flagMark = styled('yellow', isFlagged ? '  ! flagged' : '');
    return [
      [heading, styled('dim', describeStepTiming(step)), flagMark].flat(),
      ...renderFolded(isInserted ? step.message : '', unfoldHint, (text) =>
        styled('dim', indentBlock(text)),
      ),
      ...body,
    ];
  });
}

function describeStepTiming(step: SegmentStep): string {
  if (step.next) return '  the next request';
  return step.midTurn ? '  typed mid-turn' : '';
}

export function describeOpinion(opinion: Code | Assignment): string {
  if ('situation' in opinion) return opinion.situation ?? 'no situation';
  if (opinion.decision === 'keep') return `keep as “${opinion.code}”`;
  return opinion.decision === 'exclude' ? `exclude, ${opinion.reason}` : 'no consensus';
}

export function renderOpinion(opinion: Code | Assignment): Span[] {
  const { reviewer, kind, settles } = opinion;
  const rationale = 'rationale' in opinion && opinion.rationale;
  const who = `${settles ? 'settled by ' : ''}${reviewer}${kind === 'model' ? ' (a model)' : ''}`;
  return [
    styled('bold', `${who}: `),
    describeOpinion(opinion),
    styled('dim', rationale ? `  ${collapseWhitespace(rationale)}` : ''),
  ];
}

const toShareRow = (name: string, share: Share): Span[] => [
  name,
  formatStatistic(share.value, formatPercent),
  formatInterval(share, formatPercent),
  `${share.count} of ${share.of}`,
];

const toAgreementRows = ({ raw, kappa }: ReviewerAgreement): Span[][] => [
  toShareRow('agreement before discussion', raw),
  ["Cohen's κ", formatStatistic(kappa.value), formatInterval(kappa), ''],
];

const renderFigures = (rows: Span[][]): Line[] => [
  '',
  ...renderTable(['', 'value', '95% interval', 'segments'], rows, 1),
];

function renderReviewerProgress(reviewers: ReviewerProgress[]): Line[] {
  const counts = reviewers.map(({ reviewer, done }) => `${done} by ${reviewer}`);
  return counts.length ? [`Decisions: ${counts.join(', ')}.`] : [];
}

export const noCandidatesMessage =
  'No segment is flagged yet. `paranoia mine screen` finds candidates.';

export function renderCodingReport(report: CodingReport): Line[] {
  const { kind, counts, agreement, screeners } = report;
  const { candidates, ...outcomes } = counts;
  if (!candidates) return [noCandidatesMessage];
  const outcomeCounts = Object.entries(outcomes).map(
    ([outcome, count]) => `${count} ${outcome.replace('_', ' ')}`,
  );
  const figures = [
    ...toAgreementRows(agreement),
    ...screeners.map(({ screener, precision }) =>
      toShareRow(`precision of ${screener}`, precision),
    ),
  ];
  const reasons = Object.entries(report.reasons).filter(([, count]) => count > 0);
  return [
    ...renderNotes('yellow', [
      kind === 'model' && "Model-labelled: these codes are models', and none counts as a person's.",
    ]),
    `${plural(candidates, 'candidate')}: ${outcomeCounts.join(', ')}.`,
    ...renderReviewerProgress(report.reviewers),
    ...(agreement.raw.of ? renderFigures(figures) : []),
    ...(reasons.length
      ? ['', ...renderTable(['reason to exclude', 'times given'], reasons, 1)]
      : []),
  ];
}

export function renderHoldoutSample(
  sample: Pick<HoldoutReport, 'size' | 'seed' | 'drawn_from' | 'coded_by' | 'late'>,
): Line[] {
  const { size, seed, drawn_from, coded_by, late } = sample;
  return [
    `Held out: ${size} of ${plural(drawn_from, 'kept segment')}, with seed ${seed}.`,
    ...renderNotes('yellow', [
      coded_by === 'model' && 'Model-labelled: models kept these segments, and no person did.',
      late && 'The sample was not held out from the start: consolidation had begun.',
    ]),
  ];
}

export const describeBarredReviewer = (name: string): string =>
  `${name} coded the kept segments or built the taxonomy, so two others assign.`;

export function renderHoldoutReport(report: HoldoutReport | undefined): Line[] {
  if (!report) return [formatProblem(noHoldoutProblem)];
  const { kind, coverage, coverage_after_discussion: discussed, pending, discounted } = report;
  const figures = [toShareRow('coverage', coverage)];
  if (discussed.count !== coverage.count) {
    figures.push(toShareRow('coverage after discussion', discussed));
  }
  figures.push(...toAgreementRows(report.agreement));
  return [
    ...renderHoldoutSample(report),
    ...renderNotes('yellow', [
      kind === 'model' && "Model-labelled: these assignments are models', not people's.",
      pending.missing.length &&
        `mining/store lacks ${pending.missing.length} of them. Copy it from whoever drew the sample.`,
      discounted.length && `Not counted, for having shaped the taxonomy: ${discounted.join(', ')}.`,
    ]),
    `Pending: ${pending.open.length} open, ${pending.disputed.length} disputed.`,
    ...renderReviewerProgress(report.reviewers),
    ...(coverage.of ? renderFigures(figures) : []),
    ...renderSpacedSection('Not covered', report.uncovered.flatMap(renderUncoveredSegment)),
  ];
}

function renderUncoveredSegment(segment: HoldoutReport['uncovered'][number]): Line[] {
  const { id, request, situations, settled } = segment;
  const assignments = situations.map((situation) => situation ?? 'none').join(' / ');
  const settlement = settled === undefined ? '' : ` → ${settled ?? 'none'}`;
  return [
    `${id}  ${assignments}${settlement}`,
    styled('dim', `  ${clip(collapseWhitespace(request), 72)}`),
  ];
}
