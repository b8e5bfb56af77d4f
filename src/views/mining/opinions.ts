import type { Assignment, Code } from '../../dataset/schemas/coding.js';
import type { ReviewerAgreement, Share } from '../../mining/coding/reports.js';
import type { ReviewerProgress } from '../../mining/coding/segment-queue.js';
import { collapseWhitespace } from '../../platform/text.js';
import { intervalText, percent, valueText } from '../calibration.js';
import { styled, type Line, type Span } from '../spans.js';

export function decisionText(opinion: Code | Assignment): string {
  if ('situation' in opinion) return opinion.situation ?? 'no situation';
  if (opinion.decision === 'keep') return `keep as “${opinion.code}”`;
  return opinion.decision === 'exclude' ? `exclude, ${opinion.reason}` : 'no consensus';
}

export function opinionLine(opinion: Code | Assignment): Span[] {
  const { reviewer, kind, settles } = opinion;
  const rationale = 'rationale' in opinion && opinion.rationale;
  const who = `${settles ? 'settled by ' : ''}${reviewer}${kind === 'model' ? ' (a model)' : ''}`;
  return [
    styled('bold', `${who}: `),
    decisionText(opinion),
    styled('dim', rationale ? `  ${collapseWhitespace(rationale)}` : ''),
  ];
}

export const figureHead = ['', 'value', '95% interval', 'segments'];

export const shareRow = (name: string, share: Share): Span[] => [
  name,
  valueText(share.value, percent),
  intervalText(share, percent),
  `${share.count} of ${share.of}`,
];

export const agreementRows = ({ raw, kappa }: ReviewerAgreement): Span[][] => [
  shareRow('agreement before discussion', raw),
  ["Cohen's κ", valueText(kappa.value), intervalText(kappa), ''],
];

export const progressLines = (reviewers: ReviewerProgress[]): Line[] =>
  reviewers.length
    ? [`Decisions: ${reviewers.map(({ reviewer, done }) => `${done} by ${reviewer}`).join(', ')}.`]
    : [];
