import { noHoldoutProblem } from '../../mining/coding/holdout.js';
import type { HoldoutReport } from '../../mining/coding/reports.js';
import { formatProblem } from '../../platform/errors.js';
import { clip, collapseWhitespace, plural } from '../../platform/text.js';
import { styled, type Line } from '../spans.js';
import { table } from '../table.js';
import { agreementRows, figureHead, progressLines, shareRow } from './opinions.js';

type Drawn = Pick<HoldoutReport, 'size' | 'seed' | 'drawn_from' | 'coded_by' | 'late'>;

const warnings = (...notes: (string | false)[]): Line[] =>
  notes.filter((note) => note !== false).map((note) => styled('yellow', note));

export const sampleLines = ({ size, seed, drawn_from, coded_by, late }: Drawn): Line[] => [
  `Held out: ${size} of ${plural(drawn_from, 'kept segment')}, with seed ${seed}.`,
  ...warnings(
    coded_by === 'model' && 'Model-labelled: models kept these segments, and no person did.',
    late && 'The sample was not held out from the start: consolidation had begun.',
  ),
];

export const barredLine = (name: string): Line =>
  `${name} coded the kept segments or built the taxonomy, so two others assign.`;

function uncoveredLines({ uncovered }: HoldoutReport): Line[] {
  const name = (situation: string | null) => situation ?? 'none';
  const lines = uncovered.flatMap(({ id, request, situations, settled }): Line[] => [
    `${id}  ${situations.map(name).join(' / ')}${settled === undefined ? '' : ` → ${name(settled)}`}`,
    styled('dim', `  ${clip(collapseWhitespace(request), 72)}`),
  ]);
  return lines.length ? ['', styled('bold', 'Not covered'), ...lines] : [];
}

export function holdoutLines(report: HoldoutReport | undefined): Line[] {
  if (!report) return [formatProblem(noHoldoutProblem)];
  const { kind, coverage, coverage_after_discussion: after, pending, discounted } = report;
  const figures = [
    shareRow('coverage', coverage),
    ...(after.count === coverage.count ? [] : [shareRow('coverage after discussion', after)]),
    ...agreementRows(report.agreement),
  ];
  return [
    ...sampleLines(report),
    ...warnings(
      kind === 'model' && "Model-labelled: these assignments are models', not people's.",
      pending.missing.length > 0 &&
        `mining/store lacks ${pending.missing.length} of them. Copy it from whoever drew the sample.`,
      discounted.length > 0 &&
        `Not counted, for having shaped the taxonomy: ${discounted.join(', ')}.`,
    ),
    `Pending: ${pending.open.length} open, ${pending.disputed.length} disputed.`,
    ...progressLines(report.reviewers),
    ...(coverage.of ? ['', ...table(figureHead, figures, 1)] : []),
    ...uncoveredLines(report),
  ];
}
