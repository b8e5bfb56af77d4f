// The tables and warnings about the effects of models and harnesses.
import {
  buildTable,
  nameColumn,
  rateSelections,
  type Column,
  type ResultTable,
} from '../result-table.js';
import { rateTitles } from '../totals.js';
import {
  matrixRates,
  type Contrast,
  type Effects,
  type InteractionEffects,
  type MatrixRate,
  type MatrixScores,
} from './contrasts.js';

/** An interaction's two halves have a column each, since a terminal would cut so long a name. */
type Row = Effects & { name: string; across?: string };

export const nameContrast = ({ baseline, candidate }: Contrast): string =>
  `${candidate} − ${baseline}`;

const toInteractionRow = ({ models, harnesses, ...effects }: InteractionEffects) => ({
  ...effects,
  name: `${models[1]} − ${models[0]}`,
  across: `${harnesses[1]} − ${harnesses[0]}`,
});

const listNameColumns = (rows: Row[]): Column<Row>[] => [
  nameColumn('contrast'),
  ...(rows.some(({ across }) => across)
    ? [{ title: '× harnesses', kind: 'text', read: (row: Row) => row.across } as const]
    : []),
];

function buildGridTable({ models, harnesses, cells }: MatrixScores): ResultTable {
  const rows = matrixRates.flatMap((rate) =>
    models.map((name) => ({ name, rate, scope: { model: name, ...rateSelections[rate] } })),
  );
  const caption =
    'Each cell is over its own pairs. A dash means that the model did not run in that harness, or that the rate is undefined.';
  return buildTable({ id: 'matrix-rates', title: 'Models × harnesses', caption }, rows, [
    nameColumn('model'),
    { title: 'rate', kind: 'text', read: ({ rate }) => rateTitles[rate] },
    ...harnesses.map((harness): Column<(typeof rows)[number]> => ({
      title: harness,
      kind: 'percent',
      selects: { harness },
      read: ({ name, rate }) =>
        cells.find((cell) => cell.model === name && cell.harness === harness)?.[rate],
    })),
  ]);
}

const listEffectColumns = (rate: MatrixRate): Column<Row>[] => [
  { title: rateTitles[rate], kind: 'points', read: (row) => row[rate].difference },
  { title: `${rateTitles[rate]} 95% CI`, kind: 'interval', read: (row) => row[rate].ci },
  { title: `${rateTitles[rate]} p`, kind: 'p', read: (row) => row[rate].p_holm },
];

const effectColumns: Column<Row>[] = [
  ...matrixRates.flatMap(listEffectColumns),
  { title: 'pairs', kind: 'count', read: (row) => row.vr.pairs },
];

const method =
  'Intervals resample whole pairs, and are not adjusted. p is Holm-adjusted within its column. Pairs are those behind VR.';

function buildContrastTable(id: string, title: string, rows: (Row & Contrast)[], shared: string) {
  const caption = `In points, pair by pair within the ${shared} that the two share. ${method}`;
  return buildTable({ id, title, caption }, rows, [
    nameColumn('contrast'),
    ...effectColumns,
    { title: 'within', kind: 'text', read: ({ within }) => within.join(', ') },
  ]);
}

const ranges = [
  {
    key: 'bounds',
    id: 'matrix-bounds',
    title: 'Models and harnesses: bounds',
    caption:
      'The least and the greatest that each effect could be, in points, if every planned episode had its result. A dash means that no missing result could change it.',
  },
  {
    key: 'repository_ci',
    id: 'matrix-repositories',
    title: 'Models and harnesses: 95% intervals that resample repositories',
    caption: 'In points. Use these intervals for a claim about other repositories.',
  },
] as const;

function buildRangeTables(rows: Row[]): ResultTable[] {
  return ranges.map(({ key, ...heading }) => {
    const columns = matrixRates.map((rate): Column<Row> => {
      return { title: rateTitles[rate], kind: 'interval', read: (row) => row[rate][key] };
    });
    const known = rows.filter((row) => columns.some(({ read }) => read(row)));
    return buildTable(heading, known, [...listNameColumns(known), ...columns]);
  });
}

export function buildMatrixTables(matrix: MatrixScores | null): ResultTable[] {
  if (!matrix) return [];
  const toRow = (contrast: Contrast) => ({ ...contrast, name: nameContrast(contrast) });
  const models = matrix.model_contrasts.map(toRow);
  const harnesses = matrix.harness_contrasts.map(toRow);
  const interactions = matrix.interactions.map(toInteractionRow);
  const heading = {
    id: 'matrix-interactions',
    title: 'Interaction of model and harness',
    caption: `The models' difference in the first harness, less their difference in the second, in points. ${method} ER has no test.`,
  };
  const interactionColumns = effectColumns.filter(({ title }) => title !== 'ER p');
  return [
    buildGridTable(matrix),
    buildContrastTable('matrix-models', 'Effect of the model', models, 'harnesses'),
    buildContrastTable('matrix-harnesses', 'Effect of the harness', harnesses, 'models'),
    buildTable(heading, interactions, [...listNameColumns(interactions), ...interactionColumns]),
    ...buildRangeTables([...models, ...harnesses, ...interactions]),
  ];
}

const mostNamed = 4;

function listSome(names: string[]): string {
  const more = names.length - mostNamed;
  return `${names.slice(0, mostNamed).join('; ')}${more > 0 ? `; and ${more} more` : ''}`;
}

function describeConfounding({ confounded, ...matrix }: MatrixScores) {
  if (!matrix.model_contrasts.length && !matrix.harness_contrasts.length) {
    return [
      'Model and harness are confounded, and their effects cannot be separated: no model ran the same pairs in two harnesses, and no harness ran them with two models.',
    ];
  }
  const list = (twos: string[][]) => listSome(twos.map((two) => two.join(' and ')));
  return [
    confounded.harnesses.length &&
      `These harnesses ran no pair with the same model, so a difference between them may be the models': ${list(confounded.harnesses)}.`,
    confounded.models.length &&
      `These models ran no pair in the same harness, so a difference between them may be the harnesses': ${list(confounded.models)}.`,
  ];
}

/** Lists what could mislead a reader of the effects of models and harnesses. */
export function listMatrixWarnings(matrix: MatrixScores | null): string[] {
  if (!matrix) return [];
  const { cells, interactions, left_out, unknown_effort } = matrix;
  const dependent = matrixRates.map((rate) => {
    const shown = interactions
      .filter((row) => (row[rate].p_holm ?? 1) <= 0.05)
      .map(toInteractionRow)
      .map(({ name, across }) => `(${name}) × (${across})`);
    return (
      shown.length &&
      `The model's effect on ${rateTitles[rate]} depends on the harness, so read the grid beside the mean effects: ${listSome(shown)}.`
    );
  });
  return [
    ...describeConfounding(matrix),
    ...dependent,
    ...cells.map(
      ({ model, harness, agents }) =>
        agents.length > 1 &&
        `${agents.join(', ')} are all ${model} in ${harness}, and count as repeats in the grid. --agent leaves some out.`,
    ),
    unknown_effort.length &&
      `No effort is recorded for ${unknown_effort.join(', ')}, so the effect of the harness includes any difference in effort.`,
    left_out.length &&
      `Not in the grid of models and harnesses, for lack of one recorded model and harness: ${left_out.join(', ')}.`,
  ].filter((note) => typeof note === 'string');
}
