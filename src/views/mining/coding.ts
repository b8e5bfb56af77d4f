import type { CodingReport } from '../../mining/coding/reports.js';
import { plural } from '../../platform/text.js';
import { styled, type Line } from '../spans.js';
import { table } from '../table.js';
import { agreementRows, figureHead, progressLines, shareRow } from './opinions.js';

export const noCandidates = 'No segment is flagged yet. `paranoia mine screen` finds candidates.';

export function codingLines(report: CodingReport): Line[] {
  const { kind, counts, agreement, screeners } = report;
  const { candidates, ...outcomes } = counts;
  if (!candidates) return [noCandidates];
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
    ...(agreement.raw.of ? ['', ...table(figureHead, figures, 1)] : []),
    ...(reasons.length ? ['', ...table(['reason to exclude', 'times given'], reasons, 1)] : []),
  ];
}
