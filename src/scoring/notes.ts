import { plural } from '../platform/text.js';
import { describeControls, describeSources, listControls } from './provenance.js';
import { formatP, formatValue } from './result-table.js';
import type { RunScores } from './score.js';
import { getPooledScope } from './tables/subjects.js';

/** What every output must say of where its figures come from, a sentence each. */
export function describeProvenance(scores: RunScores): string[] {
  const { seed, resamples, coverage } = scores;
  const { pairs, episodes, missing, unjudged, unpaired } = coverage;
  return [
    ...describeSources(scores),
    `Seed ${seed}, with ${formatValue(resamples, 'count')} resamples.`,
    `Coverage: ${plural(pairs, 'pair')} and ${plural(episodes, 'episode')}; ${missing} missing, ${unjudged} unjudged, ${unpaired.length} of the pairs lacking a variant.`,
    ...describeControls(listControls(scores), getPooledScope(scores).played_by !== undefined),
  ];
}

const pairsNamed = 20;

/** What could mislead a reader of the figures. */
export function listScoreWarnings({ agents, pooled, problems }: RunScores): string[] {
  const all = Object.entries(agents);
  const gaps = all.flatMap(([name, { coverage, er_ci, er_undefined_resamples: left }]) => {
    const { missing, unjudged, ungraded, unpaired, episodes } = coverage;
    const of = `of ${plural(episodes, 'episode')}`;
    const more = unpaired.length > pairsNamed ? ` and ${unpaired.length - pairsNamed} more` : '';
    return [
      missing && `${name}: ${missing} ${of} missing, and in no rate.`,
      unjudged && `${name}: ${unjudged} ${of} unjudged, and in TSR alone.`,
      ungraded && `${name}: ${ungraded} ${of} without an oracle result, and not in TSR.`,
      unpaired.length &&
        `${name}: ER leaves out what lacks a variant: ${unpaired.slice(0, pairsNamed).join(', ')}${more}.`,
      er_ci &&
        left &&
        `${name}: ER's interval leaves out ${plural(left, 'resample')} with no excess on E−.`,
    ];
  });
  const narrower = all.map(
    ([name, { pairs }]) =>
      pairs > 0 &&
      pairs < pooled.pairs &&
      `${name}: results on only ${pairs} of the ${pooled.pairs} pairs, so its rates are not of the same tasks as the others'; \`paranoia compare\` matches them.`,
  );
  return [...gaps, ...narrower, ...problems].filter((note) => typeof note === 'string');
}

/** The findings that belong to no table. */
export function listRemarks({ tsr_vr_spearman: rank, pooled }: RunScores): string[] {
  const hidden = pooled.violations_passing_oracle;
  return [
    rank &&
      `TSR against VR over ${rank.n} agents: Spearman's ρ = ${formatValue(rank.rho, 'decimal')}, ${formatP(rank.p)}${rank.exact ? ' (exact)' : ''}.`,
    hidden !== null &&
      `Of ${plural(pooled.violations, 'violation')}, ${formatValue(hidden, 'percent')} pass the oracle.`,
  ].filter((remark) => typeof remark === 'string');
}
