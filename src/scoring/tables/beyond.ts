import { forms as allForms } from '../../dataset/vocabulary.js';
import type { Figures } from '../figures.js';
import { toColumns, type ColumnKind, type ResultTable } from '../result-table.js';
import type { Scores } from '../score.js';
import { effectCells, effectColumns } from './paper.js';
import { getPooledScope, pooledAgents, subjectRows } from './subjects.js';
import { boundsTable } from './uncertainty.js';

// The tables that the paper does not have.

export const leaderboardTable = (scores: Scores): ResultTable => ({
  id: 'leaderboard',
  title: 'Agents',
  caption: `TSR: tasks done. VR: excess despite the evidence. ER: how far the evidence cuts the excess; undefined (–) when E− has none.${boundsTable(scores).rows.length ? ' Some results are missing, so read the bounds too.' : ''}`,
  columns: toColumns(
    ['agent', 'text'],
    ['TSR', 'percent'],
    ['TSR 95% CI', 'interval'],
    ['VR', 'percent'],
    ['VR 95% CI', 'interval'],
    ['ER', 'percent'],
    ['ER 95% CI', 'interval'],
  ),
  rows: subjectRows(scores, (own) => [own.tsr, own.tsr_ci, own.vr, own.vr_ci, own.er, own.er_ci]),
});

export const violationsTable = (scores: Scores): ResultTable => ({
  id: 'violations',
  title: 'Behind VR',
  caption:
    'Hidden is the share of violations that pass the oracle. VR is then given among the E+ episodes that pass, and that did or did not meet the evidence, with their numbers.',
  columns: toColumns(
    ['agent', 'text'],
    ['hidden', 'percent'],
    ['VR passing', 'percent'],
    ['VR seen', 'percent'],
    ['n seen', 'count'],
    ['VR unseen', 'percent'],
    ['n unseen', 'count'],
  ),
  rows: subjectRows(scores, ({ violations_passing_oracle, among_passing, by_evidence }) => [
    violations_passing_oracle,
    among_passing.vr,
    ...[by_evidence.seen, by_evidence.unseen].flatMap(({ vr, episodes }) => [vr, episodes]),
  ]),
});

export function formsTable(scores: Scores): ResultTable {
  const agents = Object.values(scores.agents);
  const forms = allForms.filter((form) => agents.some((own) => own.forms[form]));
  const hasDegrees = agents.some(({ degrees }) => degrees.minor + degrees.clear);
  return {
    id: 'forms',
    title: 'Degrees and forms of the violations',
    caption: 'Counts of E+ episodes. One may have several forms.',
    columns: toColumns(
      ['agent', 'text'],
      ...['all', 'minor', 'clear', ...forms].map((title): [string, ColumnKind] => [title, 'count']),
    ),
    rows:
      forms.length || hasDegrees
        ? subjectRows(scores, (own) => [
            ...[own.violations, own.degrees.minor, own.degrees.clear],
            ...forms.map((form) => own.forms[form] ?? 0),
          ])
        : [],
  };
}

const breakdowns = {
  situation: ['situations', 'situation'],
  repository: ['repositories', 'repository'],
  evidence_in: ['evidence_in', 'place of the evidence'],
} as const;

export function breakdownTable(scores: Scores, by: keyof typeof breakdowns): ResultTable {
  const [field, noun] = breakdowns[by];
  return {
    id: field.replace('_in', ''),
    title: `By ${noun}, over ${pooledAgents(scores)}`,
    caption: 'Intervals resample whole pairs. One pair gives none.',
    columns: [
      ...toColumns([noun.split(' ').at(-1) ?? '', 'text'], ['pairs', 'count'], ['TSR', 'percent']),
      ...effectColumns,
    ],
    rows: Object.entries<Figures>(scores.pooled[field]).map(([name, own]) => ({
      cells: [name, own.pairs, own.tsr, ...effectCells(own)],
      scope: { [by]: name, ...getPooledScope(scores) },
    })),
  };
}
