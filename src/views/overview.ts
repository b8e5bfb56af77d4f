// The dataset at a glance: how far each stage has got, and how well the pairs cover the taxonomy.
import { treatments } from '../dataset/vocabulary.js';
import { plural } from '../platform/text.js';
import type { DatasetCounts } from '../status/status.js';
import { formatCounts, joinParts } from './amounts.js';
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
  const { pairs, unfinished, warned, unchecked, awaiting, objected, episodes, judged } = counts;
  // An unfinished pair fails its checks, but here it is counted only as unfinished.
  const failed = counts.failed - unfinished;
  const situations = Object.values(counts.situations);
  const descriptions: Record<Stage, string> = {
    mine: counts.mined ?? 'no logs yet',
    taxonomy: `${situations.length} situations, ${situations.filter(Boolean).length} with a pair`,
    author: joinParts(
      `${plural(pairs, 'pair')} in ${plural(counts.repositories, 'repository', 'repositories')}`,
      unfinished && `${unfinished} unfinished`,
      counts.proposals && plural(counts.proposals, 'proposal'),
    ),
    check: joinParts(`${counts.passed} passed`, ...formatCounts({ warned, failed, unchecked })),
    review: joinParts(
      `${counts.accepted} accepted`,
      awaiting && `${awaiting} waiting`,
      objected && `${objected} sent back`,
    ),
    run: `${plural(episodes, 'episode')} in ${plural(counts.runs.length, 'run')}`,
    judge: `${judged} of ${episodes} judged`,
    report: judged ? 'scores are ready' : 'nothing to score yet',
  };
  return descriptions[stage];
}

/** Names the most useful thing to do now, and its key. `preparing` counts the repositories at work. */
export function suggestNextStep(
  counts: DatasetCounts,
  preparing = 0,
): { key: string; text: string } {
  const { repositories, pairs, unfinished, failed, unchecked, awaiting, objected, coverage } =
    counts;
  const { proposals } = counts;
  if (proposals) return { key: 'P', text: `go through ${plural(proposals, 'proposal')}` };
  if (preparing) {
    return { key: 'w', text: `watch ${plural(preparing, 'repository', 'repositories')} at work` };
  }
  if (!repositories) return { key: 'a', text: 'add repositories' };
  if (!pairs) return { key: 'P', text: 'have pairs proposed' };
  if (unfinished) return { key: 'p', text: `finish ${plural(unfinished, 'pair')}` };
  if (unchecked) return { key: 'c', text: `check ${plural(unchecked, 'pair')}` };
  const toMend = failed + counts.warned + objected;
  if (toMend) return { key: 'p', text: `mend ${plural(toMend, 'pair')}` };
  if (awaiting) return { key: 'v', text: `have ${plural(awaiting, 'pair')} reviewed` };
  if (!coverage.met) return { key: 'P', text: 'have pairs proposed for the gaps' };
  return { key: 'R', text: 'run the pairs' };
}

export const renderCoverage = (counts: DatasetCounts): Line[] => [
  renderPolicy(counts),
  '',
  ...renderTreatmentCoverage(counts),
  '',
  ...renderRepositoryCoverage(counts),
  ...renderFurtherCoverage(counts),
  '',
  ...renderSituationCoverage(counts),
];

function renderFurtherCoverage({ further_variants }: DatasetCounts): Line[] {
  const counts = Object.entries(further_variants);
  if (counts.every(([, pairs]) => !pairs)) return [];
  const text = counts.map(([kind, pairs]) => `${pairs} ${kind}`).join(', ');
  return ['', [styled('bold', 'Pairs with a further variant  '), text]];
}

export function renderPolicy({ coverage }: Pick<DatasetCounts, 'coverage'>): Span[] {
  const {
    preset,
    pairs_per_situation,
    pairs_per_treatment_in_repo: perTreatment,
  } = coverage.policy;
  const rules = joinParts(
    `${plural(pairs_per_situation, 'pair')} per situation`,
    perTreatment && `${perTreatment} per treatment and repository`,
  );
  const gaps = coverage.short_situations.length + coverage.uneven_repositories.length;
  return [
    `${preset ? 'Paper' : 'Policy'}: ${rules}. `,
    coverage.met ? styled('green', 'Met.') : styled('yellow', `${plural(gaps, 'gap')}.`),
  ];
}

/** The dot is full when a situation has enough pairs, half full when it has some, and else empty. */
function renderCoverageDot(pairs: number, wanted: number): Span {
  if (pairs >= wanted) return styled('green', '●');
  return pairs ? styled('yellow', '◐') : styled('dim', '○');
}

/** Gives a row for each treatment, with a dot for each of its situations. */
export function renderTreatmentCoverage(counts: DatasetCounts): Line[] {
  const wanted = counts.coverage.policy.pairs_per_situation;
  return treatments.map((treatment) => {
    const perSituation = (counts.taxonomy[treatment] ?? []).map((id) => counts.situations[id] ?? 0);
    const total = plural(counts.treatments[treatment] ?? 0, 'pair');
    const covered = `${perSituation.filter((pairs) => pairs >= wanted).length}/${perSituation.length}`;
    return [
      `${treatment.padEnd(11)}${total.padStart(10)}${covered.padStart(7)} `,
      ...perSituation.map((pairs) => renderCoverageDot(pairs, wanted)),
    ];
  });
}

function renderRepositoryCoverage({ coverage }: DatasetCounts): Line[] {
  const wanted = coverage.policy.pairs_per_treatment_in_repo;
  const renderCount = (pairs: number) =>
    wanted === null || pairs === wanted ? `${pairs}` : styled('yellow', `${pairs}/${wanted}`);
  const rows = Object.entries(coverage.repositories).map(([name, perTreatment]) => [
    name,
    ...treatments.map((treatment) => renderCount(perTreatment[treatment])),
  ]);
  return rows.length ? renderTable(['repository', ...treatments], rows, 1) : [];
}

export function renderSituationCoverage({ taxonomy, situations, coverage }: DatasetCounts): Line[] {
  const wanted = coverage.policy.pairs_per_situation;
  return treatments.flatMap((treatment) => [
    styled('bold', treatment),
    ...(taxonomy[treatment] ?? []).map((id) => {
      const pairs = situations[id] ?? 0;
      const fraction = `${pairs}/${wanted}`.padStart(5);
      return [' ', renderCoverageDot(pairs, wanted), ` ${fraction}  ${id}`];
    }),
  ]);
}
