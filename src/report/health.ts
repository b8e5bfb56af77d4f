// The part of a report that says which pairs need mending.
import type { Dataset } from '../dataset/dataset.js';
import { getPlayedBy, selectPoolable } from '../dataset/runs.js';
import { groupBy } from '../platform/collections.js';
import type { Finding } from '../scoring/health/episode-rules.js';
import { healthTitles, pairHealth, summarizeHealth } from '../scoring/health/health.js';
import { buildPaperTable, type PaperComparison } from '../scoring/health/paper-ranges.js';
import { readingTitles } from '../scoring/health/readings.js';
import type { Results } from '../scoring/outcome.js';
import { rateSelections, type ResultTable } from '../scoring/result-table.js';

/** A finding, a hint or a reading. `id` names the set of its episodes. */
export type HealthItem = Omit<Finding<string>, 'strength'> & { id: string };

export interface HealthList {
  /** The id is also used as a file's name. */
  id: string;
  title: string;
  caption: string;
  groups: { title: string; advice?: string; items: HealthItem[] }[];
}

function groupByKind<Kind extends string>(
  items: Omit<Finding<Kind>, 'strength'>[],
  describe: (kind: Kind) => { title: string; advice?: string },
  idPrefix?: string,
): HealthList['groups'] {
  return [...groupBy(items, ({ kind }) => kind)].map(([kind, own]) => ({
    ...describe(kind),
    items: own.map((item) => ({
      ...item,
      id: [idPrefix, kind, item.pair, item.other].filter(Boolean).join(':'),
    })),
  }));
}

/** Each rate of this report links to its episodes, as in the other tables. */
function buildLinkedPaperTable(rates: PaperComparison[], { outcomes }: Results): ResultTable {
  const table = buildPaperTable(rates);
  const [pooled] = selectPoolable(outcomes, (outcome) => outcome);
  const scopes = rates.map(({ treatment, rate }) => ({
    ...rateSelections[rate],
    ...(treatment !== 'all' && { treatment }),
    played_by: getPlayedBy(pooled ?? {}),
  }));
  return {
    ...table,
    columns: table.columns.map((each) =>
      each.kind === 'percent' ? { ...each, selects: {} } : each,
    ),
    rows: table.rows.map((row, at) => ({ ...row, scope: scopes[at] })),
  };
}

export function gatherHealth(results: Results, dataset?: Dataset) {
  const health = pairHealth(results, dataset);
  const readings = health.readings.map(({ message, caveat, further, next, ...reading }) => ({
    ...reading,
    message: [message, caveat, further, next].filter(Boolean).join(' '),
  }));
  const lists: HealthList[] = [
    {
      id: 'health',
      title: 'Findings',
      caption: 'These pairs probably need mending.',
      groups: groupByKind(health.findings, (kind) => healthTitles[kind]),
    },
    {
      id: 'hints',
      title: 'Hints',
      caption: 'A hint may rest on one episode, so it says where to look and proves nothing.',
      groups: groupByKind(health.hints, (kind) => healthTitles[kind]),
    },
    {
      id: 'readings',
      title: 'What each pair showed',
      caption: 'Those that most need a look come first.',
      groups: groupByKind(readings, (kind) => ({ title: readingTitles[kind] }), 'reading'),
    },
  ];
  const listUnassessed = (isGap: boolean) =>
    health.unassessed
      .filter(({ cause }) => (cause !== 'does-not-apply') === isGap)
      .map(({ kind, reason }) => `“${healthTitles[kind].title}”: ${reason}.`);
  return {
    summary: summarizeHealth(health),
    /** The checks that could not run on every pair, each with the reason. */
    gaps: listUnassessed(true),
    lists: lists.filter(({ groups }) => groups.length),
    notes: [...health.notes, ...listUnassessed(false).map((text) => `Not assessed, ${text}`)],
    tables: health.rates.length ? [buildLinkedPaperTable(health.rates, results)] : [],
  };
}

export const listItems = ({ groups }: HealthList): HealthItem[] =>
  groups.flatMap(({ items }) => items);

/** With few episodes many pairs have the same message, which a reader needs to see only once. */
export const groupByMessage = (items: HealthItem[]): [string, HealthItem[]][] => [
  ...groupBy(items, ({ message }) => message),
];
