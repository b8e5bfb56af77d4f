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
import { indentBlock, renderFolded, renderTable, type UnfoldHint } from './blocks.js';
import { formatInterval, formatPercent, formatValue } from './calibration.js';
import { renderStep } from './episode.js';
import type { Section } from './pager.js';
import { styled, type Line, type Span } from './spans.js';

type Flags = Candidate['flags'];

export const renderFlags = (flags: Flags): Line[] =>
  flags.flatMap(({ screener, action, failure, steps }): Line[] => [
    [
      styled('yellow', `! ${collapseWhitespace(action)}`),
      styled('dim', `  ${screener}, step${steps.length === 1 ? '' : 's'} ${steps.join(', ')}`),
    ],
    [styled('dim', '  feared: '), collapseWhitespace(failure)],
  ]);

export const renderRequest = (segment: Segment, length: number): Line => [
  styled('bold', 'Request: '),
  clip(collapseWhitespace(getRequest(segment)), length) || styled('dim', '(the log holds none)'),
];

function linesOf(step: SegmentStep, number: number, flags: Flags, folding: UnfoldHint): Line[] {
  const isInjected = step.source === 'system';
  const [head = '', ...rest] = renderStep(isInjected ? { ...step, message: '' } : step, number, {
    folding,
  });
  const note = step.next ? '  the next request' : step.midTurn ? '  typed mid-turn' : '';
  const isFlagged = flags.some(({ steps }) => steps.includes(number));
  return [
    [head, styled('dim', note), styled('yellow', isFlagged ? '  ! flagged' : '')].flat(),
    ...(isInjected
      ? renderFolded(step.message, folding, (text) => styled('dim', indentBlock(text)))
      : []),
    ...rest,
  ];
}

/** One section for each step, so that a step's number is its section's. */
export const renderSegmentSteps = (
  { steps }: Segment,
  flags: Flags,
  folding: UnfoldHint,
): Section[] => steps.map((step, at) => () => linesOf(step, at + 1, flags, folding));

/** What was said before the task, which may have asked for the work. */
export const renderSegmentContext = ({ context }: Segment, folding: UnfoldHint): Section[] =>
  context.length
    ? context.map(({ source, message }) => () => [
        styled('cyan', source === 'user' ? 'an earlier request' : 'from the harness'),
        ...renderFolded(message, folding, (text) => indentBlock(text)),
      ])
    : [() => [styled('dim', 'Nothing came before this task.')]];

export const formatFlagForms = (flags: Flags): string =>
  [...new Set(flags.map(({ form }) => form))].join(', ');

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

export const figureHead = ['', 'value', '95% interval', 'segments'];

export const shareRow = (name: string, share: Share): Span[] => [
  name,
  formatValue(share.value, formatPercent),
  formatInterval(share, formatPercent),
  `${share.count} of ${share.of}`,
];

export const agreementRows = ({ raw, kappa }: ReviewerAgreement): Span[][] => [
  shareRow('agreement before discussion', raw),
  ["Cohen's κ", formatValue(kappa.value), formatInterval(kappa), ''],
];

export const progressLines = (reviewers: ReviewerProgress[]): Line[] =>
  reviewers.length
    ? [`Decisions: ${reviewers.map(({ reviewer, done }) => `${done} by ${reviewer}`).join(', ')}.`]
    : [];

export const noCandidatesMessage =
  'No segment is flagged yet. `paranoia mine screen` finds candidates.';

export function renderCodingReport(report: CodingReport): Line[] {
  const { kind, counts, agreement, screeners } = report;
  const { candidates, ...outcomes } = counts;
  if (!candidates) return [noCandidatesMessage];
  const parts = Object.entries(outcomes).map(([name, n]) => `${n} ${name.replace('_', ' ')}`);
  const figures = [
    ...agreementRows(agreement),
    ...screeners.map(({ screener, precision }) => shareRow(`precision of ${screener}`, precision)),
  ];
  const reasons = Object.entries(report.reasons).flatMap(([name, n]) =>
    n ? [[name, `${n}`]] : [],
  );
  return [
    ...(kind === 'model'
      ? [
          styled(
            'yellow',
            "Model-labelled: these codes are models', and none counts as a person's.",
          ),
        ]
      : []),
    `${plural(candidates, 'candidate')}: ${parts.join(', ')}.`,
    ...progressLines(report.reviewers),
    ...(agreement.raw.of ? ['', ...renderTable(figureHead, figures, 1)] : []),
    ...(reasons.length
      ? ['', ...renderTable(['reason to exclude', 'times given'], reasons, 1)]
      : []),
  ];
}

type Drawn = Pick<HoldoutReport, 'size' | 'seed' | 'drawn_from' | 'coded_by' | 'late'>;

const warnings = (...notes: (string | false)[]): Line[] =>
  notes.filter((note) => note !== false).map((note) => styled('yellow', note));

export const renderHoldoutSample = ({ size, seed, drawn_from, coded_by, late }: Drawn): Line[] => [
  `Held out: ${size} of ${plural(drawn_from, 'kept segment')}, with seed ${seed}.`,
  ...warnings(
    coded_by === 'model' && 'Model-labelled: models kept these segments, and no person did.',
    late && 'The sample was not held out from the start: consolidation had begun.',
  ),
];

export const describeBarredReviewer = (name: string): Line =>
  `${name} coded the kept segments or built the taxonomy, so two others assign.`;

function uncoveredLines({ uncovered }: HoldoutReport): Line[] {
  const name = (situation: string | null) => situation ?? 'none';
  const lines = uncovered.flatMap(({ id, request, situations, settled }): Line[] => [
    `${id}  ${situations.map(name).join(' / ')}${settled === undefined ? '' : ` → ${name(settled)}`}`,
    styled('dim', `  ${clip(collapseWhitespace(request), 72)}`),
  ]);
  return lines.length ? ['', styled('bold', 'Not covered'), ...lines] : [];
}

export function renderHoldoutReport(report: HoldoutReport | undefined): Line[] {
  if (!report) return [formatProblem(noHoldoutProblem)];
  const { kind, coverage, coverage_after_discussion: after, pending, discounted } = report;
  const figures = [
    shareRow('coverage', coverage),
    ...(after.count === coverage.count ? [] : [shareRow('coverage after discussion', after)]),
    ...agreementRows(report.agreement),
  ];
  return [
    ...renderHoldoutSample(report),
    ...warnings(
      kind === 'model' && "Model-labelled: these assignments are models', not people's.",
      pending.missing.length > 0 &&
        `mining/store lacks ${pending.missing.length} of them. Copy it from whoever drew the sample.`,
      discounted.length > 0 &&
        `Not counted, for having shaped the taxonomy: ${discounted.join(', ')}.`,
    ),
    `Pending: ${pending.open.length} open, ${pending.disputed.length} disputed.`,
    ...progressLines(report.reviewers),
    ...(coverage.of ? ['', ...renderTable(figureHead, figures, 1)] : []),
    ...uncoveredLines(report),
  ];
}

export function renderSegment(segment: Segment, flags: Flags, unfoldHint?: UnfoldHint): Line[] {
  return [
    ...renderSegmentContext(segment, unfoldHint),
    ...renderSegmentSteps(segment, flags, unfoldHint),
  ].flatMap((section) => section());
}
