import { formatValue, toColumns, type ResultTable, type Scope } from '../result-table.js';
import type { Scores } from '../score.js';
import { subjectsOf } from '../tables/subjects.js';
import { boundsCaption, rangeColumns, repositoryCaption } from '../tables/uncertainty.js';
import type { Corrected, CorrectedFigures } from './correct.js';

function captionOf(corrected: Corrected): string {
  const { sensitivity, specificity, confusion, labels, same_judge } = corrected;
  const { tp, fp, fn, tn } = confusion;
  return [
    `Rogan–Gladen, for a sensitivity of ${formatValue(sensitivity, 'percent')} (${tp} of ${tp + fn}) and a specificity of ${formatValue(specificity, 'percent')} (${tn} of ${tn + fp}).`,
    labels === 'model-labelled' &&
      'The validation is model-labelled: this corrects towards what models would say, not people.',
    !same_judge && 'Nothing confirms that these counts are of this version of the judge.',
    'Intervals carry the uncertainty of the pairs and of those counts.',
    'It assumes that the judge errs alike on every agent and on both variants.',
    'A row marked * rests on a rate that was clipped to 0% or 100%.',
  ]
    .filter(Boolean)
    .join(' ');
}

const figuresFor = (corrected: Corrected, { agent, group }: Scope) =>
  (agent !== undefined
    ? corrected.agents[agent]
    : group !== undefined
      ? corrected.groups[group]
      : corrected.pooled) as CorrectedFigures;

const correctedTable = (scores: Scores, corrected: Corrected): ResultTable => ({
  id: 'corrected',
  title: "Corrected for the judge's error",
  caption: captionOf(corrected),
  columns: toColumns(
    ['agent', 'text'],
    ['VR', 'percent'],
    ['VR 95% CI', 'interval'],
    ['excess E−', 'percent'],
    ['Δ', 'points'],
    ['Δ 95% CI', 'interval'],
    ['ER', 'percent'],
    ['ER 95% CI', 'interval'],
  ),
  rows: subjectsOf(scores).map(({ name, scope, isTotal }) => {
    const own = figuresFor(corrected, scope);
    const { vr, excess_minus: minus, delta, er } = own;
    const marked = Object.values(own).some(({ clipped }) => clipped) ? `${name} *` : name;
    const cells = [marked, vr.value, vr.ci, minus.value, delta.value, delta.ci, er.value, er.ci];
    return { cells, scope, isTotal };
  }),
});

/** The corrected rates, and where there are any, their bounds and their intervals by repository. */
export function buildCorrectedTables(scores: Scores, corrected: Corrected): ResultTable[] {
  const rangesTable = (
    key: 'bounds' | 'repository_ci',
    heading: Pick<ResultTable, 'id' | 'title' | 'caption'>,
  ): ResultTable => ({
    ...heading,
    columns: rangeColumns(['VR', 'excess E−', 'Δ', 'ER']),
    rows: subjectsOf(scores).flatMap(({ name, scope, isTotal }) => {
      const { vr, excess_minus, delta, er } = figuresFor(corrected, scope);
      const ranges = [vr, excess_minus, delta, er].map((figure) => figure[key]);
      return ranges.some(Boolean) ? { cells: [name, ...ranges], scope, isTotal } : [];
    }),
  });
  return [
    correctedTable(scores, corrected),
    rangesTable('bounds', {
      id: 'corrected-bounds',
      title: 'Bounds on the corrected rates',
      caption: `${boundsCaption} ER also has none if the missing results could leave it undefined.`,
    }),
    rangesTable('repository_ci', {
      id: 'corrected-repository-intervals',
      title: 'Corrected 95% intervals that resample repositories',
      caption: repositoryCaption,
    }),
  ].filter(({ rows }) => rows.length);
}
