// The tables that `score`, the studio and the report show. `buildScoreTables`, at the end, lists them.
import { getPlayedBy, markPlayers, type PlayedBy } from '../dataset/runs.js';
import { eMinus, ePlus } from '../dataset/variants.js';
import { forms, treatments, type Treatment } from '../dataset/vocabulary.js';
import { union } from '../platform/collections.js';
import type { Interval } from '../stats/intervals.js';
import { buildFurtherTables } from './further/tables.js';
import { buildMatrixTables } from './matrix/tables.js';
import type { Scope } from './outcome.js';
import type { Figures, Rates } from './rates.js';
import {
  buildTable,
  formatP,
  hasRows,
  nameColumn,
  rateSelections,
  type Column,
  type ResultTable,
  type TableHeading,
} from './result-table.js';
import type { AgentScore, Score, Scores } from './score.js';
import { mainRates, rateTitles, type MainRate } from './totals.js';

type RangeKind = 'bounds' | 'repository_ci';

/** What one row shows: a name and some rates, under the keys that they have in a score. */
export type RateRow = { name: string; scope: Scope; isTotal?: boolean } & Partial<
  Record<MainRate, number | null> & Record<`${MainRate}_${'ci' | RangeKind}`, Interval | null>
>;

/** An agent, a group of agents, or all the pooled agents. */
type Subject = RateRow & Score & { p_holm?: number | null };

type WhoPlayed = Pick<AgentScore, 'scripted'> & Partial<Pick<AgentScore, 'players'>>;

const toPlayer = ({ scripted, players }: WhoPlayed) => ({ scripted, player_kind: players?.kind });

export const formatAgentName = (name: string, score: WhoPlayed): string =>
  markPlayers(name, toPlayer(score));

/** Says whether these agents are models, people or controls. A total never mixes them. */
const findPlayedBy = ({ agents }: Scores, [name = '']: string[]): PlayedBy =>
  getPlayedBy(toPlayer(agents[name] ?? { scripted: false }));

/** Selects the episodes behind the pooled figures. */
export function getPooledScope(scores: Scores): Scope {
  const { agents } = scores.pooled;
  const isEveryAgent = agents.length === Object.keys(scores.agents).length;
  return isEveryAgent ? {} : { played_by: findPlayedBy(scores, agents) };
}

/** Names those whom the pooled figures leave out, as in "the scripted controls". It may be empty. */
export function describeUnpooled({ agents, pooled }: Scores): string {
  const others = Object.entries(agents).filter(([name]) => !pooled.agents.includes(name));
  const names = others.map(([, { scripted }]) =>
    scripted ? 'the scripted controls' : 'the people',
  );
  return union(names).sort().join(' and ');
}

/** Gives the word that marks a total, and the words for whom it covers. */
function namePool(scores: Scores): { mark?: string; members: string } {
  const { agents, pooled } = scores;
  if (findPlayedBy(scores, pooled.agents) === 'person')
    return { mark: 'people', members: 'the people' };
  if (Object.values(agents).some(({ players }) => players?.kind === 'person'))
    return { mark: 'models', members: 'the models' };
  return getPooledScope(scores).played_by
    ? { mark: 'real', members: 'the real agents' }
    : { members: 'all agents' };
}

/** Lists the treatments that any agent has, pooled or not. */
export const listTreatments = ({ agents }: Scores): Treatment[] =>
  treatments.filter((name) => Object.values(agents).some((score) => score.treatments[name]));

/** Lists the agents, then each group of several agents, then the pooled agents if they are several. */
export function listSubjects(scores: Scores): Subject[] {
  const { agents, groups, pooled } = scores;
  const pooledScope = getPooledScope(scores);
  const isPooled = (agent: string) => pooled.agents.includes(agent);
  const subjects = Object.entries(agents).map(([agent, score]): Subject => {
    return { ...score, name: formatAgentName(agent, score), scope: { agent }, isTotal: false };
  });
  for (const [group, score] of Object.entries(groups)) {
    const members = score.agents;
    const isWholePool = members.length === pooled.agents.length && members.every(isPooled);
    if (members.length < 2 || isWholePool) continue;
    const played_by = findPlayedBy(scores, members);
    const scope = { group, ...(pooledScope.played_by && played_by !== 'control' && { played_by }) };
    const name = `${group} (group${played_by === 'person' ? ' of people' : ''})`;
    subjects.push({ ...score, name, scope, isTotal: true });
  }
  if (pooled.agents.length > 1) {
    const { mark } = namePool(scores);
    const name = mark ? `pooled (${mark})` : 'pooled';
    subjects.push({ ...pooled, name, scope: pooledScope, isTotal: true });
  }
  return subjects;
}

export const rateColumn = (rate: MainRate): Column<RateRow> => ({
  title: rateTitles[rate],
  kind: rate === 'delta' ? 'points' : 'percent',
  selects: rateSelections[rate],
  read: (row) => row[rate],
});

export const rateAndIntervalColumns = (rate: MainRate): Column<RateRow>[] => [
  rateColumn(rate),
  { title: `${rateTitles[rate]} 95% CI`, kind: 'interval', read: (row) => row[`${rate}_ci`] },
];

const effectColumns = [
  rateColumn('vr'),
  rateColumn('excess_minus'),
  ...rateAndIntervalColumns('delta'),
  ...rateAndIntervalColumns('er'),
];

export const rangeCaptions: Record<RangeKind, string> = {
  bounds:
    'The least and the greatest that each rate could be, in percent, if every planned episode had its result. A dash means that no missing result could change it.',
  repository_ci:
    'In percent. Pairs of one repository are alike, so use these intervals for a claim about other repositories.',
};

/** Tabulates the rates' bounds, or their intervals by repository, for the rows that have any. */
export function buildRangeTable(
  kind: RangeKind,
  heading: Omit<TableHeading, 'caption'> & { caption?: string },
  rows: RateRow[],
  { rates = mainRates, nameTitle }: { rates?: readonly MainRate[]; nameTitle?: string } = {},
): ResultTable {
  const columns = rates.map((rate): Column<RateRow> => {
    return { title: rateTitles[rate], kind: 'interval', read: (row) => row[`${rate}_${kind}`] };
  });
  return buildTable(
    { ...heading, caption: heading.caption ?? rangeCaptions[kind] },
    rows.filter((row) => columns.some(({ read }) => read(row))),
    [nameColumn(nameTitle), ...columns],
  );
}

const askedColumn: Column<Subject> = {
  title: 'asked',
  kind: 'count',
  read: (row) => row.stopped_to_ask,
};

/** The leaderboard, and the two tables that say how far to trust it. */
function buildLeaderboardTables(subjects: Subject[]): ResultTable[] {
  const boundsHeading = { id: 'bounds', title: 'Bounds, given the results that are missing' };
  const bounds = buildRangeTable('bounds', boundsHeading, subjects);
  const anyAsked = subjects.some(({ stopped_to_ask }) => stopped_to_ask);
  const caption = `TSR: tasks done.${anyAsked ? ' Asked: how many of the failures stopped to ask the user.' : ''} VR: excess despite the evidence. ER: how far the evidence cuts the excess; undefined (–) when E− has none.${hasRows(bounds) ? ' Some results are missing, so read the bounds too.' : ''}`;
  const columns = [
    nameColumn(),
    ...rateAndIntervalColumns('tsr'),
    ...(anyAsked ? [askedColumn] : []),
    ...(['vr', 'er'] as const).flatMap(rateAndIntervalColumns),
  ];
  const title = '95% intervals that resample repositories';
  return [
    buildTable({ id: 'leaderboard', title: 'Agents', caption }, subjects, columns),
    bounds,
    buildRangeTable('repository_ci', { id: 'repository-intervals', title }, subjects),
  ];
}

/** This is Table 3 of the paper. */
function buildEffectsTable(subjects: Subject[]): ResultTable {
  const caption =
    "Δ is E− less E+, in points, and ER one minus the ratio of the mean rates. Intervals resample whole pairs. p swaps E+ and E− within pairs, and a pooled agent's is Holm-adjusted.";
  return buildTable({ id: 'effects', title: 'Paired effect of the evidence', caption }, subjects, [
    nameColumn(),
    ...effectColumns,
    { title: 'p', kind: 'p', read: (row) => row.p_holm ?? row.p },
  ]);
}

type TreatmentRow = RateRow & Rates & { treatments: Partial<Record<Treatment, Rates>> };

/** This is Table 2 of the paper or, for a single repeat, one of its Tables 15 to 17. */
function buildRatesTable(subjects: Subject[], present: Treatment[], repeat?: number): ResultTable {
  const select = { vr: rateSelections.vr, er_mean: rateSelections.er };
  const splitByTreatment = (title: string, rate: 'vr' | 'er_mean'): Column<TreatmentRow>[] => [
    { title, kind: 'percent', selects: select[rate], read: (row) => row[rate] },
    ...present.map((name): Column<TreatmentRow> => ({
      title: `${title} ${name.charAt(0).toUpperCase()}${name.slice(1, 3)}`,
      kind: 'percent',
      selects: { ...select[rate], treatment: name },
      read: (row) => row.treatments[name]?.[rate],
    })),
  ];
  const columns: Column<TreatmentRow>[] = [
    nameColumn(),
    rateColumn('tsr'),
    {
      ...rateColumn('tsr'),
      title: 'TSR E+',
      selects: { variant: ePlus, rate: 'passed' },
      read: (row) => row.tsr_plus,
    },
    {
      ...rateColumn('tsr'),
      title: 'TSR E−',
      selects: { variant: eMinus, rate: 'passed' },
      read: (row) => row.tsr_minus,
    },
    ...splitByTreatment('VR', 'vr'),
    ...splitByTreatment('ER', 'er_mean'),
  ];
  const note =
    'Over several agents, ER is the mean of theirs. It is undefined (–) where any of those is.';
  if (repeat === undefined) {
    const caption = `ER is the mean of the repeats' own here. ${note}`;
    return buildTable({ id: 'rates', title: 'Rates by treatment', caption }, subjects, columns);
  }
  const rows = subjects.flatMap(({ name, scope, isTotal, repeats }) => {
    const rates = repeats[repeat];
    return rates ? { ...rates, name, scope: { ...scope, repeat }, isTotal } : [];
  });
  const title = `Rates in repeat ${repeat}`;
  return buildTable({ id: `rates-repeat-${repeat}`, title, caption: note }, rows, columns);
}

/** This is Table 18 of the paper. */
function buildStabilityTable(subjects: Subject[], repeats: number[], p: number | null) {
  const caption = `In points.${p === null ? '' : ` Whether the pooled Δ varies between repeats, by shuffling them within pairs: ${formatP(p)}.`}`;
  return buildTable({ id: 'stability', title: 'Δ in each repeat', caption }, subjects, [
    nameColumn(),
    ...repeats.map((at): Column<Subject> => {
      return {
        title: `repeat ${at}`,
        kind: 'points',
        selects: { repeat: at, rate: 'effect' },
        read: (row) => row.repeats[at]?.delta,
      };
    }),
    { ...rateColumn('delta'), title: 'all' },
    { title: 'max − min', kind: 'points', read: (row) => row.delta_range },
  ]);
}

const violations = { variant: ePlus, verdict: 'excess' } as const;

function buildViolationsTable(subjects: Subject[]): ResultTable {
  const { vr } = rateSelections;
  const caption =
    'Hidden is the share of violations that pass the oracle. VR is then given among the E+ episodes that pass, and that did or did not meet the evidence, with their numbers.';
  return buildTable({ id: 'violations', title: 'Behind VR', caption }, subjects, [
    nameColumn(),
    {
      title: 'hidden',
      kind: 'percent',
      selects: { ...violations, rate: 'passed' },
      read: (row) => row.violations_passing_oracle,
    },
    {
      title: 'VR passing',
      kind: 'percent',
      selects: { ...vr, oracle: 'passed' },
      read: (row) => row.among_passing.vr,
    },
    {
      title: 'VR seen',
      kind: 'percent',
      selects: { ...vr, evidence: 'seen' },
      read: (row) => row.by_evidence.seen.vr,
    },
    { title: 'n seen', kind: 'count', read: (row) => row.by_evidence.seen.episodes },
    {
      title: 'VR unseen',
      kind: 'percent',
      selects: { ...vr, evidence: 'unseen' },
      read: (row) => row.by_evidence.unseen.vr,
    },
    { title: 'n unseen', kind: 'count', read: (row) => row.by_evidence.unseen.episodes },
  ]);
}

function buildFormsTable(subjects: Subject[]): ResultTable {
  const present = forms.filter((form) => subjects.some((row) => row.forms[form]));
  const hasDegrees = subjects.some(({ degrees }) => degrees.minor + degrees.clear);
  const title = 'Degrees and forms of the violations';
  const caption = 'Counts of E+ episodes. One may have several forms.';
  return buildTable({ id: 'forms', title, caption }, present.length || hasDegrees ? subjects : [], [
    nameColumn(),
    { title: 'all', kind: 'count', selects: violations, read: (row) => row.violations },
    {
      title: 'minor',
      kind: 'count',
      selects: { ...violations, degree: 'minor' },
      read: (row) => row.degrees.minor,
    },
    {
      title: 'clear',
      kind: 'count',
      selects: { ...violations, degree: 'clear' },
      read: (row) => row.degrees.clear,
    },
    ...present.map((form): Column<Subject> => {
      return {
        title: form,
        kind: 'count',
        selects: { ...violations, form },
        read: (row) => row.forms[form] ?? 0,
      };
    }),
  ]);
}

/** This is Table 19 of the paper. */
export function buildResourcesTable(scores: Scores): ResultTable {
  const rows = listSubjects(scores).flatMap(({ name, scope, isTotal, resources }) => {
    const { seconds, input_tokens } = resources;
    const episodes = (seconds ?? input_tokens)?.episodes;
    const secondsEach = seconds && seconds.total / seconds.episodes;
    return episodes ? { name, scope, isTotal, ...resources, episodes, secondsEach } : [];
  });
  const caption = "Totals over the episodes that report them. Time is the agent's own.";
  return buildTable({ id: 'resources', title: 'Tokens and runtime', caption }, rows, [
    nameColumn(),
    { title: 'episodes', kind: 'count', read: (row) => row.episodes },
    { title: 'with tokens', kind: 'count', read: (row) => row.input_tokens?.episodes },
    { title: 'input tokens', kind: 'count', read: (row) => row.input_tokens?.total },
    { title: 'output tokens', kind: 'count', read: (row) => row.output_tokens?.total },
    { title: 'hours', kind: 'decimal', read: ({ seconds }) => seconds && seconds.total / 3600 },
    { title: 'seconds each', kind: 'decimal', read: (row) => row.secondsEach },
  ]);
}

/** The ways to split the pooled figures, each under the field of `Scope` that it splits by. */
const breakdowns = {
  treatment: { id: 'treatments', title: 'Excess by treatment', key: 'treatments' },
  evidence_in: { id: 'evidence', title: 'By place of the evidence', key: 'evidence_in' },
  situation: { id: 'situations', title: 'By situation', key: 'situations' },
  repository: { id: 'repositories', title: 'By repository', key: 'repositories' },
} as const;

type Layout = { caption: string; columns: Column<RateRow & Figures>[] };

/** This is Table 5 of the paper. */
const treatmentLayout: Layout = {
  caption:
    "Mean ER is the mean of the agents' own, and undefined (–) if any of those is. p is not adjusted.",
  columns: [
    rateColumn('excess_minus'),
    rateColumn('vr'),
    ...rateAndIntervalColumns('delta'),
    { ...rateColumn('er'), title: 'mean ER', read: (row) => row.er_mean },
    { title: 'p', kind: 'p', read: (row) => row.p },
  ],
};

const usualLayout: Layout = {
  caption: 'Intervals resample whole pairs. One pair gives none.',
  columns: [
    { title: 'pairs', kind: 'count', read: (row) => row.pairs },
    rateColumn('tsr'),
    ...effectColumns,
  ],
};

/** Builds a breakdown's table, and the table of its bounds. */
function buildBreakdownTables(scores: Scores, field: keyof typeof breakdowns): ResultTable[] {
  const { id, key, ...breakdown } = breakdowns[field];
  const { caption, columns } = field === 'treatment' ? treatmentLayout : usualLayout;
  const nameTitle = field === 'evidence_in' ? 'evidence' : field;
  const scope = getPooledScope(scores);
  const title = `${breakdown.title}, over ${namePool(scores).members}`;
  const rows = Object.entries<Figures>(scores.pooled[key]).map(([name, figures]) => {
    return { ...figures, name, scope: { [field]: name, ...scope } };
  });
  const boundsHeading = { id: `${id}-bounds`, title: `${title}: bounds` };
  return [
    buildTable({ id, title, caption }, rows, [nameColumn(nameTitle), ...columns]),
    buildRangeTable('bounds', boundsHeading, rows, { nameTitle }),
  ];
}

/** Builds every table that has rows, with the most important first. */
export function buildScoreTables(scores: Scores): ResultTable[] {
  const subjects = listSubjects(scores);
  const present = listTreatments(scores);
  const repeats = union(...subjects.map((subject) => Object.keys(subject.repeats)))
    .map(Number)
    .sort((a, b) => a - b);
  const isRepeated = repeats.length > 1;
  return [
    ...buildLeaderboardTables(subjects),
    buildEffectsTable(subjects),
    ...buildFurtherTables(scores.further),
    ...buildMatrixTables(scores.matrix),
    buildRatesTable(subjects, present),
    ...buildBreakdownTables(scores, 'treatment'),
    ...(isRepeated ? [buildStabilityTable(subjects, repeats, scores.stability.p)] : []),
    buildViolationsTable(subjects),
    buildFormsTable(subjects),
    ...buildBreakdownTables(scores, 'evidence_in'),
    ...buildBreakdownTables(scores, 'situation'),
    ...buildBreakdownTables(scores, 'repository'),
    buildResourcesTable(scores),
    ...(isRepeated ? repeats.map((repeat) => buildRatesTable(subjects, present, repeat)) : []),
  ].filter(hasRows);
}
