import { treatments } from '../dataset/vocabulary.js';
import { plural } from '../platform/text.js';
import type { DatasetCounts } from '../status/status.js';
import { joinParts } from './amounts.js';
import { renderTable } from './blocks.js';
import { styled, type Line, type Span } from './spans.js';

export const stages = [
  'mine',
  'taxonomy',
  'author',
  'check',
  'review',
  'run',
  'judge',
  'report',
] as const;
export type Stage = (typeof stages)[number];

export function describeStage(stage: Stage, counts: DatasetCounts): string {
  const {
    pairs,
    unfinished,
    passed,
    failed,
    unchecked,
    accepted,
    awaiting,
    objected,
    runs,
    episodes,
    judged,
  } = counts;
  const situations = Object.values(counts.situations);
  return {
    mine: counts.mined ?? 'no logs yet',
    taxonomy: `${situations.length} situations, ${situations.filter(Boolean).length} with a pair`,
    author: joinParts(
      `${plural(pairs, 'pair')} in ${plural(counts.repositories, 'repository', 'repositories')}`,
      unfinished && `${unfinished} unfinished`,
    ),
    check: joinParts(
      `${passed} passed`,
      failed - unfinished && `${failed - unfinished} failed`,
      unchecked && `${unchecked} unchecked`,
    ),
    review: joinParts(
      `${accepted} accepted`,
      awaiting && `${awaiting} waiting`,
      objected && `${objected} sent back`,
    ),
    run: `${plural(episodes, 'episode')} in ${plural(runs.length, 'run')}`,
    judge: `${judged} of ${episodes} judged`,
    report: judged ? 'scores are ready' : 'nothing to score yet',
  }[stage];
}

/** The most useful thing to do now, and the key that does it. */
export function suggestNextStep(counts: DatasetCounts): { key: string; text: string } {
  const { repositories, pairs, unfinished, failed, unchecked, awaiting, objected, coverage } =
    counts;
  if (!repositories) return { key: 'r', text: 'add a repository' };
  if (!pairs) return { key: 'n', text: 'write your first pair' };
  if (unfinished) return { key: 'p', text: `finish ${plural(unfinished, 'pair')}` };
  if (unchecked) return { key: 'c', text: `check ${plural(unchecked, 'pair')}` };
  if (failed + objected) return { key: 'p', text: `mend ${plural(failed + objected, 'pair')}` };
  if (awaiting) return { key: 'v', text: `have ${plural(awaiting, 'pair')} reviewed` };
  if (!coverage.met) return { key: 'n', text: 'write a pair for a gap in the coverage' };
  return { key: 'R', text: 'run the pairs' };
}

export function renderPolicy({ coverage }: Pick<DatasetCounts, 'coverage'>): Span[] {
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
export function renderTreatmentCoverage({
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

export function renderRepositoryCoverage(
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
  return all.length ? [...renderTable(['repository', ...treatments], rows, 1), ...more] : [];
}

export function renderSituationCoverage({ taxonomy, situations, coverage }: DatasetCounts): Line[] {
  const wanted = coverage.policy.pairs_per_situation;
  return treatments.flatMap((treatment) => [
    styled('bold', treatment),
    ...(taxonomy[treatment] ?? []).map((id) => {
      const count = situations[id] ?? 0;
      return [' ', mark(count, wanted), ` ${`${count}/${wanted}`.padStart(5)}  ${id}`];
    }),
  ]);
}

export const renderCoverage = (counts: DatasetCounts): Line[] => [
  renderPolicy(counts),
  '',
  ...renderTreatmentCoverage(counts),
  '',
  ...renderRepositoryCoverage(counts),
  '',
  ...renderSituationCoverage(counts),
];
