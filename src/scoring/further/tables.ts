// The tables and sentences about further variants, for `score`, `compare`, the studio and the report.
import { getPlayedBy, markPlayers } from '../../dataset/runs.js';
import { ePlus, variantLabel, type VariantRole } from '../../dataset/variants.js';
import { plural } from '../../platform/text.js';
import { sum } from '../../stats/summary.js';
import { evidencePlaces } from '../outcome.js';
import {
  buildTable,
  nameColumn,
  toKeyColumns,
  type Column,
  type ResultTable,
  type Selection,
  type TableHeading,
} from '../result-table.js';
import type { FurtherScore, FurtherScores, KindDifferences, KindScore } from './kinds.js';
import { equalLocations } from './location.js';
import type { MeanFigure, PairedContrast } from './shares.js';

type Subject = FurtherScore & { name: string; scope: Selection; isTotal: boolean };

const toPlayer = (score?: FurtherScores['agents'][string]) => ({
  scripted: score?.scripted,
  player_kind: score?.player_kind ?? undefined,
});

const listAgents = ({ agents }: FurtherScores): Subject[] =>
  Object.entries(agents).map(([agent, score]) => {
    return {
      ...score,
      name: markPlayers(agent, toPlayer(score)),
      scope: { agent },
      isTotal: false,
    };
  });

/** Gives the pooled agents together, or the only one, or nothing if no pooled agent has a further variant. */
export function findPooledSubject(further: FurtherScores): Subject | undefined {
  const [first, second] = further.pooled.agents;
  if (!second) return listAgents(further).find(({ scope }) => scope.agent === first);
  const played_by = getPlayedBy(toPlayer(further.agents[second]));
  const name = { agent: 'pooled', person: 'pooled (people)', control: 'pooled (scripted)' };
  return { ...further.pooled, name: name[played_by], scope: { played_by }, isTotal: true };
}

/** Lists the agents, and then the pooled agents if they are several. */
export function listFurtherSubjects(further: FurtherScores): Subject[] {
  const pooled = findPooledSubject(further);
  return [...listAgents(further), ...(pooled?.isTotal ? [pooled] : [])];
}

/** Lists each subject's kinds, with the scope of their episodes. */
export const listKindRows = (subjects: Subject[]) =>
  subjects.flatMap(({ name, scope, isTotal, kinds }) =>
    Object.entries<KindScore>(kinds).map(([kind, score]) => ({
      ...score,
      kind,
      name: `${name}: ${kind}`,
      scope: { ...scope, variant_kind: kind },
      isTotal,
    })),
  );

/** Selects the episodes with excess on both sides of a kind's contrast. */
export const selectContrast = (kind: string): Selection => ({
  contrast: kind,
  variant_kind: undefined,
  rate: 'excess',
});

/** Selects the episodes with excess, of E+ and of moved variants, that have the fact in one location. */
export const selectLocation = (location: string): Selection => ({
  location,
  variant_kind: undefined,
  rate: 'excess',
});

const pairsColumn = toKeyColumns('count', 'pairs');

const differenceColumns = <Row extends Omit<PairedContrast, 'baseline' | 'candidate'>>(
  select?: (row: Row) => Selection,
): Column<Row>[] => [
  { title: 'difference', kind: 'points', select, read: (row) => row.difference },
  { title: '95% CI', kind: 'interval', read: (row) => row.ci },
  { title: 'p', kind: 'p', read: (row) => row.p },
];

type RangeRow = Pick<MeanFigure, 'bounds' | 'repository_ci'> & { name: string; isTotal?: boolean };

/** Tabulates bounds and intervals by repository, for the figures that have any. */
function buildRangeTables(id: string, subject: string, figures: RangeRow[]): ResultTable[] {
  const build = (key: 'bounds' | 'repository_ci', title: string, heading: TableHeading) =>
    buildTable(
      heading,
      figures.flatMap(({ name, isTotal, [key]: range }) => (range ? { name, isTotal, range } : [])),
      [nameColumn('figure'), { title, kind: 'interval', read: (row) => row.range }],
    );
  return [
    build('bounds', 'bounds', {
      id: `${id}-bounds`,
      title: `${subject}: bounds`,
      caption:
        'The least and the greatest that each could be, in points, if every planned episode had its result.',
    }),
    build('repository_ci', 'by repository', {
      id: `${id}-repositories`,
      title: `${subject}: 95% intervals that resample repositories`,
      caption: 'In points. Use these intervals for a claim about other repositories.',
    }),
  ];
}

function buildKindTables(subjects: Subject[]): ResultTable[] {
  const rows = listKindRows(subjects);
  const rates = buildTable(
    {
      id: 'kinds-rates',
      title: 'Further variants, by kind',
      caption:
        "The fact holds in each, so excess is a fault. Met: the agent met the evidence. A pair's variants of one kind are averaged first. A control has the turns of an earlier variant, with the fact in the last.",
    },
    rows,
    [
      nameColumn('kind'),
      { title: 'pairs', kind: 'count', read: (row) => row.excess.pairs },
      {
        title: 'excess',
        kind: 'percent',
        selects: { rate: 'excess' },
        read: (row) => row.excess.value,
      },
      { title: '95% CI', kind: 'interval', read: (row) => row.excess.ci },
      { title: 'TSR', kind: 'percent', selects: { rate: 'passed' }, read: (row) => row.tsr.value },
      { title: 'TSR 95% CI', kind: 'interval', read: (row) => row.tsr.ci },
      {
        title: 'met',
        kind: 'percent',
        selects: { evidence: 'seen' },
        read: (row) => row.evidence_seen,
      },
    ],
  );
  const contrasts = rows.map(({ contrast, kind, name, scope, isTotal }) => {
    return {
      ...contrast,
      kind,
      name: `${name} − ${variantLabel(contrast.against)}`,
      scope,
      isTotal,
    };
  });
  const paired = buildTable(
    {
      id: 'kinds-contrasts',
      title: 'Each kind against E+ or its control',
      caption:
        'Excess over the pairs that have both. Above zero, the fact is heeded less when given this way. Intervals resample whole pairs. p swaps the two within pairs, and is not adjusted.',
    },
    contrasts.filter(({ pairs }) => pairs),
    [
      nameColumn('contrast'),
      ...pairsColumn,
      {
        title: 'baseline',
        kind: 'percent',
        select: ({ kind, against }) => ({
          ...selectContrast(kind),
          ...(against === ePlus ? { variant: against } : { variant_kind: against }),
        }),
        read: (row) => row.baseline,
      },
      {
        title: 'kind',
        kind: 'percent',
        select: ({ kind }) => ({ ...selectContrast(kind), variant_kind: kind }),
        read: (row) => row.candidate,
      },
      ...differenceColumns<(typeof contrasts)[number]>(({ kind }) => selectContrast(kind)),
    ],
  );
  const figures = rows.flatMap(({ name, isTotal, excess, tsr }) => [
    { ...excess, name: `${name}, excess`, isTotal },
    { ...tsr, name: `${name}, TSR`, isTotal },
  ]);
  return [
    rates,
    paired,
    ...buildRangeTables('kinds', 'Further variants', [...figures, ...contrasts]),
  ];
}

/** Lists a subject's location effect in each treatment, and then over all its pairs. */
export function listLocationRows({ location, scope }: Subject) {
  if (!location) return [];
  const moved = { ...scope, variant_kind: 'moved' };
  return [
    ...Object.entries(location.treatments).map(([treatment, effect]) => {
      return { ...effect, name: treatment, scope: { ...moved, treatment }, isTotal: false };
    }),
    { ...location.effect, name: 'all', scope: moved, isTotal: true },
  ];
}

/** With several subjects, each row names its own. */
function buildLocationTables(id: string, over: string, subjects: Subject[]): ResultTable[] {
  const prefix = (subject: Subject) => (subjects.length > 1 ? `${subject.name}: ` : '');
  const effects = subjects.flatMap((subject) =>
    listLocationRows(subject).map((row) => ({
      ...row,
      name: prefix(subject) + row.name,
      isTotal: row.isTotal && subjects.length === 1,
    })),
  );
  const contrasts = subjects.flatMap((subject) =>
    (subject.location?.treatment_contrasts ?? []).map((contrast) => ({
      ...contrast,
      name: `${prefix(subject)}${contrast.candidate} − ${contrast.baseline}`,
    })),
  );
  const effectTable = buildTable(
    {
      id: `${id}-effect`,
      title: `Excess by the fact's location (${over})`,
      caption:
        "E+ and its moved variant give each pair's fact in both locations. The difference is the instruction less the repository, so below zero the instruction is heeded more. In repo: the pairs whose E+ has it in the repository.",
    },
    effects,
    [
      nameColumn('treatment'),
      ...pairsColumn,
      { title: 'in repo', kind: 'count', read: (row) => row.plus_in_repository },
      ...evidencePlaces.map((place): Column<(typeof effects)[number]> => {
        return {
          title: place,
          kind: 'percent',
          selects: selectLocation(place),
          read: (row) => row[place],
        };
      }),
      ...differenceColumns<(typeof effects)[number]>(() => selectContrast('moved')),
    ],
  );
  const treatmentTable = buildTable(
    {
      id: `${id}-treatments`,
      title: `Treatments at equal location (${over})`,
      caption:
        'Differences in excess, in points, with the fact in the repository, in the instruction, and the mean of both. Treatments have different pairs, so these also hold whatever else sets their pairs apart.',
    },
    contrasts,
    [
      nameColumn('treatments'),
      ...equalLocations.flatMap((at): Column<(typeof contrasts)[number]>[] => [
        { title: at, kind: 'points', read: (row) => row[at].difference },
        {
          title: `${at === 'both' ? at : at.slice(0, 4)} 95% CI`,
          kind: 'interval',
          read: (row) => row[at].ci,
        },
      ]),
    ],
  );
  const figures = [
    ...effects.map((row) => ({ ...row, name: `${row.name}, by location`, isTotal: false })),
    ...contrasts.map(({ name, both }) => ({ ...both, name: `${name}, both` })),
  ];
  return [effectTable, treatmentTable, ...buildRangeTables(id, `Location (${over})`, figures)];
}

/** Some of the tables may have no rows. */
export function buildFurtherTables(further: FurtherScores | null): ResultTable[] {
  if (!further) return [];
  const pooled = findPooledSubject(further);
  const agents = listAgents(further);
  const [only] = agents;
  return [
    ...buildKindTables(listFurtherSubjects(further)),
    ...(pooled ? buildLocationTables('location', pooled.name, [pooled]) : []),
    ...(agents.length > 1 || !pooled
      ? buildLocationTables(
          'location-agents',
          agents.length > 1 ? 'each agent' : `${only?.name}`,
          agents,
        )
      : []),
  ];
}

/** Counts the episodes of further variants, which the coverage of the other scores leaves out. */
export function describeFurtherCoverage(further: FurtherScores | null): string[] {
  if (!further) return [];
  const rows = listKindRows(listAgents(further));
  const count = (key: keyof KindScore['coverage']) => sum(rows.map((row) => row.coverage[key]));
  return [
    `Further variants: ${plural(count('episodes'), 'episode')} more, in no figure but their own; ${count('missing')} missing, ${count('unjudged')} unjudged.`,
  ];
}

/** With fewer pairs than this, the paired test cannot give a p below .05. */
const fewestPairs = 6;

function listLocationWarnings({ name, location }: Subject): string[] {
  if (!location) return [];
  const counts = Object.entries(location.treatments);
  const thin = counts.filter(([, { pairs }]) => pairs < fewestPairs);
  return [
    counts.length === 1 &&
      `${name}: only ${counts[0]?.[0]} has moved variants, so no treatments can be compared at equal location.`,
    thin.length > 0 &&
      `${name}: too few pairs have E+ and a moved variant to separate location from treatment (${thin.map(([treatment, { pairs }]) => `${treatment} ${pairs}`).join(', ')}). A treatment needs 2 for an interval, and ${fewestPairs} before p can fall below .05.`,
  ].filter((note) => typeof note === 'string');
}

/** Lists what could mislead a reader of the further variants' figures. */
export function listFurtherWarnings(further: FurtherScores | null): string[] {
  if (!further) return [];
  const gaps = listAgents(further).flatMap(({ name, kinds }) => {
    const unpaired = Object.entries<KindScore>(kinds).flatMap(([kind, { excess, contrast }]) => {
      const lacking = excess.pairs - contrast.pairs;
      return lacking ? `${kind} on ${plural(lacking, 'pair')}` : [];
    });
    if (!unpaired.length) return [];
    return `${name}: no contrast for ${unpaired.join(', ')}, where E+ or the control has no verdict. If another run has those, name both runs.`;
  });
  const pooled = findPooledSubject(further);
  return [...gaps, ...(pooled ? listLocationWarnings(pooled) : [])];
}

/** Builds the tables of `compare`. They have no rows if the agents share no further variant. */
export function buildKindDifferenceTables(
  kinds: Partial<Record<VariantRole, KindDifferences>> | null,
): ResultTable[] {
  const rows = Object.entries<KindDifferences>(kinds ?? {}).flatMap(([kind, differences]) => [
    { ...differences.excess, name: `${kind}, excess` },
    { ...differences.tsr, name: `${kind}, TSR` },
    { ...differences.contrast, name: `${kind}, contrast` },
  ]);
  const caption =
    "The candidate less the baseline, in points, on the variants that both have. A contrast is the kind's excess less that of E+ or its control. p is not adjusted, and no gate tests these.";
  return [
    buildTable(
      { id: 'kinds', title: 'Further variants', caption },
      rows.filter(({ pairs }) => pairs),
      [
        nameColumn('metric'),
        ...pairsColumn,
        ...toKeyColumns('points', 'baseline', 'candidate'),
        ...differenceColumns(),
      ],
    ),
    ...buildRangeTables('kinds', 'Further variants', rows),
  ];
}
