// The sentences that accompany scores in the terminal, the studio and every format of the report.
import { plural } from '../platform/text.js';
import { describeFurtherCoverage, listFurtherWarnings } from './further/tables.js';
import { listMatrixWarnings } from './matrix/tables.js';
import type { Origin } from './outcome.js';
import { describePlayers } from './players.js';
import { formatP, formatValue } from './result-table.js';
import { getPooledScope } from './score-tables.js';
import type { RunScores, Scores } from './score.js';

export const formatDatasetHash = ({ hash }: Origin['dataset']): string =>
  hash?.slice(0, 12) ?? 'not recorded';

export const listControls = ({ agents, further }: Scores): string[] =>
  Object.entries({ ...agents, ...further?.agents }).flatMap(([name, { scripted }]) =>
    scripted ? name : [],
  );

export function describeSources(origin: Pick<Origin, 'runs' | 'dataset' | 'judge' | 'note'>) {
  const { runs, dataset, judge, note } = origin;
  return [
    `From ${runs.join(', ')}. Dataset: ${dataset.name ? `${dataset.name}, ` : ''}hash ${formatDatasetHash(dataset)}.`,
    `Judge: ${judge}.${note ? ` ${note}` : ''}`,
  ];
}

export function describeControls(names: string[], areLeftOut: boolean): string[] {
  const leftOut = areLeftOut ? ' They are in no pooled figure.' : '';
  return names.length ? [`Scripted controls, not real agents: ${names.join(', ')}.${leftOut}`] : [];
}

/** Says where the figures come from. Every output includes these sentences. */
export function describeProvenance(scores: RunScores): string[] {
  const { pairs, episodes, missing, unjudged, unpaired } = scores.coverage;
  return [
    ...describeSources(scores),
    `Seed ${scores.seed}, with ${formatValue(scores.resamples, 'count')} resamples.`,
    `Coverage: ${plural(pairs, 'pair')} and ${plural(episodes, 'episode')}; ${missing} missing, ${unjudged} unjudged, ${unpaired.length} of the pairs lacking a variant.`,
    ...describeFurtherCoverage(scores.further),
    ...describePlayers(scores.agents, scores.pooled.agents),
    ...describeControls(listControls(scores), getPooledScope(scores).played_by !== undefined),
  ];
}

const mostPairsNamed = 20;

/** Lists what could mislead a reader of the figures. */
export function listScoreWarnings(scores: RunScores): string[] {
  const { agents, pooled, matrix, further, problems } = scores;
  const gaps = Object.entries(agents).flatMap(([name, score]) => {
    const { missing, unjudged, ungraded, unpaired, episodes } = score.coverage;
    const ofAll = `of ${plural(episodes, 'episode')}`;
    const more = unpaired.length - mostPairsNamed;
    const [has, lacks] = score.tsr_minus === null ? ['E+', 'E−'] : ['E−', 'E+'];
    const isOneSided =
      !missing && (score.tsr_plus === null) !== (score.tsr_minus === null) && score.delta === null;
    return [
      missing && `${name}: ${missing} ${ofAll} missing, and in no rate.`,
      unjudged && `${name}: ${unjudged} ${ofAll} unjudged, and in TSR alone.`,
      ungraded && `${name}: ${ungraded} ${ofAll} without an oracle result, and not in TSR.`,
      isOneSided &&
        `${name}: no episode is of ${lacks}, so there is no Δ or ER, and TSR is over ${has} alone.`,
      !isOneSided &&
        unpaired.length &&
        `${name}: ER leaves out what lacks a variant: ${unpaired.slice(0, mostPairsNamed).join(', ')}${more > 0 ? ` and ${more} more` : ''}.`,
      score.er_ci &&
        score.er_undefined_resamples &&
        `${name}: ER's interval leaves out ${plural(score.er_undefined_resamples, 'resample')} with no excess on E−.`,
    ];
  });
  const fewerPairs = Object.entries(agents)
    .filter(([, { pairs }]) => pairs > 0 && pairs < pooled.pairs)
    .map(
      ([name, { pairs }]) =>
        `${name}: results on only ${pairs} of the ${pooled.pairs} pairs, so its rates are not of the same tasks as the others'; \`paranoia compare\` matches them.`,
    );
  return [
    ...gaps,
    ...fewerPairs,
    ...listMatrixWarnings(matrix),
    ...listFurtherWarnings(further),
    ...problems,
  ].filter((note) => typeof note === 'string');
}

/** Lists the findings that belong to no table. */
export function listRemarks({ tsr_vr_spearman: rank, pooled }: RunScores): string[] {
  const hidden = pooled.violations_passing_oracle;
  return [
    rank &&
      `TSR against VR over ${rank.n} agents: Spearman's ρ = ${formatValue(rank.rho, 'decimal')}, ${formatP(rank.p)}${rank.exact ? ' (exact)' : ''}.`,
    hidden !== null &&
      `Of ${plural(pooled.violations, 'violation')}, ${formatValue(hidden, 'percent')} pass the oracle.`,
  ].filter((remark) => typeof remark === 'string');
}
