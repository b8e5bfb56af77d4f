import { treatments } from '../dataset/vocabulary.js';
import { plural } from '../platform/text.js';
import type { DatasetCounts } from '../status/status.js';
import { styled, type Line, type Span } from './spans.js';
import { table } from './table.js';

export function policyLine({ coverage }: Pick<DatasetCounts, 'coverage'>): Span[] {
  const { preset, pairs_per_situation: least, pairs_per_treatment_in_repo: each } = coverage.policy;
  const rules = `${plural(least, 'pair')} per situation${each ? `, ${each} per treatment and repository` : ''}`;
  const gaps = coverage.short_situations.length + coverage.uneven_repositories.length;
  return [
    `${preset ? 'Paper' : 'Policy'}: ${rules}. `,
    coverage.met ? styled('green', 'Met.') : styled('yellow', `${plural(gaps, 'gap')}.`),
  ];
}

function mark(count: number, wanted: number): Span {
  return count >= wanted
    ? styled('green', '●')
    : count
      ? styled('yellow', '◐')
      : styled('dim', '○');
}

/** A row for each treatment, with a dot for each of its situations. */
export function treatmentLines({
  taxonomy,
  situations,
  treatments: pairs,
  coverage,
}: DatasetCounts): Line[] {
  const wanted = coverage.policy.pairs_per_situation;
  return treatments.map((treatment) => {
    const counts = (taxonomy[treatment] ?? []).map((id) => situations[id] ?? 0);
    const covered = `${counts.filter((count) => count >= wanted).length}/${counts.length}`;
    const head = `${treatment.padEnd(11)}${plural(pairs[treatment] ?? 0, 'pair').padStart(10)}${covered.padStart(7)} `;
    return [head, ...counts.map((count) => mark(count, wanted))];
  });
}

export function repositoryLines(
  { coverage }: Pick<DatasetCounts, 'coverage'>,
  most = Infinity,
): Line[] {
  const wanted = coverage.policy.pairs_per_treatment_in_repo;
  const all = Object.entries(coverage.repositories);
  const shown = all.length > most ? all.slice(0, Math.max(0, most - 1)) : all;
  const rows = shown.map(([name, own]) => [
    name,
    ...treatments.map((treatment) => {
      const count = own[treatment];
      return wanted === null || count === wanted
        ? `${count}`
        : styled('yellow', `${count}/${wanted}`);
    }),
  ]);
  const more =
    all.length > shown.length ? [styled('dim', `… and ${all.length - shown.length} more`)] : [];
  return all.length ? [...table(['repository', ...treatments], rows, 1), ...more] : [];
}

export function situationLines({ taxonomy, situations, coverage }: DatasetCounts): Line[] {
  const wanted = coverage.policy.pairs_per_situation;
  return treatments.flatMap((treatment) => [
    styled('bold', treatment),
    ...(taxonomy[treatment] ?? []).map((id) => {
      const count = situations[id] ?? 0;
      return [' ', mark(count, wanted), ` ${`${count}/${wanted}`.padStart(5)}  ${id}`];
    }),
  ]);
}

export const coverageLines = (counts: DatasetCounts): Line[] => [
  policyLine(counts),
  '',
  ...treatmentLines(counts),
  '',
  ...repositoryLines(counts),
  '',
  ...situationLines(counts),
];
