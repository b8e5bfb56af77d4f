// The tables of the rates that are corrected for the judge's error.
import { buildTable, formatValue, hasRows, type ResultTable } from '../result-table.js';
import {
  buildRangeTable,
  listSubjects,
  rangeCaptions,
  rateAndIntervalColumns,
  rateColumn,
  type RateRow,
} from '../score-tables.js';
import type { Scores } from '../score.js';
import { correctedRates, type Corrected, type CorrectedFigures } from './correct.js';

function describeCorrection(corrected: Corrected): string {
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

function toCorrectedRow(corrected: Corrected, { name, scope, isTotal }: RateRow) {
  let figures = corrected.pooled;
  if (scope.agent !== undefined) figures = corrected.agents[scope.agent] as CorrectedFigures;
  if (scope.group !== undefined) figures = corrected.groups[scope.group] as CorrectedFigures;
  const row: RateRow = { name, scope, isTotal };
  for (const rate of correctedRates) {
    row[rate] = figures[rate].value;
    for (const key of ['ci', 'bounds', 'repository_ci'] as const)
      row[`${rate}_${key}`] = figures[rate][key];
  }
  return { ...row, isClipped: Object.values(figures).some(({ clipped }) => clipped) };
}

/** Builds the table of corrected rates, and those of their bounds and their intervals by repository. */
export function buildCorrectedTables(scores: Scores, corrected: Corrected): ResultTable[] {
  const rows = listSubjects(scores).map((subject) => toCorrectedRow(corrected, subject));
  const caption = describeCorrection(corrected);
  const bounds = {
    id: 'corrected-bounds',
    title: 'Bounds on the corrected rates',
    caption: `${rangeCaptions.bounds} ER also has none if the missing results could leave it undefined.`,
  };
  const byRepository = {
    id: 'corrected-repository-intervals',
    title: 'Corrected 95% intervals that resample repositories',
  };
  return [
    buildTable({ id: 'corrected', title: "Corrected for the judge's error", caption }, rows, [
      {
        title: 'agent',
        kind: 'text',
        read: ({ name, isClipped }) => (isClipped ? `${name} *` : name),
      },
      ...rateAndIntervalColumns('vr'),
      rateColumn('excess_minus'),
      ...rateAndIntervalColumns('delta'),
      ...rateAndIntervalColumns('er'),
    ]),
    buildRangeTable('bounds', bounds, rows, { rates: correctedRates }),
    buildRangeTable('repository_ci', byRepository, rows, { rates: correctedRates }),
  ].filter(hasRows);
}
