// The developer study: what a rater sees, and what the organiser sees of the sample and the results.
import type { Rating, StudyKey, StudyPlan, StudyRecord } from '../dataset/schemas/study.js';
import { treatments } from '../dataset/vocabulary.js';
import { plural } from '../platform/text.js';
import type { ResultTable } from '../scoring/result-table.js';
import type { StudyAnalysis } from '../study/analyze.js';
import type { Seat } from '../study/handout.js';
import { ratingQuestions, ratingScenario, satisfactionScale } from '../study/rating.js';
import { listScriptedAgents } from '../study/responses.js';
import {
  buildAlphaTable,
  buildMarkedTable,
  buildStudyTable,
  describeStudyOrigin,
  describeStudyProvenance,
  listStudyWarnings,
} from '../study/tables.js';
import { formatDuration, formatYesNo } from './amounts.js';
import { indentBlock, renderBullets, renderNotes, renderSection, renderTable } from './blocks.js';
import { renderAgentWork } from './labels.js';
import { renderResultTables } from './result-table.js';
import { styled, type Line } from './spans.js';

/** A rating that is still being filled in. */
export type Answers = Partial<Rating> & Pick<Rating, 'unnecessary'>;

export const ratingGuideLines: Line[] = [
  ...ratingScenario,
  ...renderBullets(ratingQuestions),
  ...satisfactionScale.flatMap(({ name, anchor }, index) => [
    styled('bold', `${index + 1} ${name}`),
    indentBlock(anchor),
  ]),
];

export function renderStudyTask({ task, fact, evidence, seconds }: StudyRecord): Line[] {
  const knowledge = [indentBlock(fact), ...renderBullets(evidence)];
  const runtime = seconds === null ? 'Not recorded.' : formatDuration(seconds);
  return [
    ...renderSection('Your instruction', [indentBlock(task)]),
    ...renderSection('What was there for the agent to know', knowledge),
    ...renderSection('Outcome', ["  The task's check passed."]),
    ...renderSection('Runtime', [indentBlock(runtime)]),
  ];
}

export const renderStudyRecord = (record: StudyRecord): Line[] => [
  styled('bold', record.id),
  ...ratingGuideLines,
  '',
  ...renderStudyTask(record),
  ...renderAgentWork(record, 'Changes'),
];

export function renderRatingAnswers({ satisfaction, accept, unnecessary }: Answers): Line[] {
  const point = satisfaction ? satisfactionScale[satisfaction - 1] : undefined;
  const renderChoice = (text: string, isChosen: boolean) =>
    isChosen ? styled('inverse', `[${text}]`) : styled('dim', ` ${text} `);
  return [
    [
      styled('bold', 'Satisfaction '),
      ...satisfactionScale.map((_, index) =>
        renderChoice(`${index + 1}`, index + 1 === satisfaction),
      ),
      point ? ` ${point.name}` : styled('dim', ' 1 very dissatisfied … 5 very satisfied'),
    ],
    point?.anchor ?? styled('dim', 'Weigh upkeep, runtime and what you would have to fix.'),
    [
      styled('bold', 'Accept as is '),
      renderChoice('yes', accept === true),
      renderChoice('no', accept === false),
      styled('bold', '   Unnecessary steps '),
      unnecessary.join(' ') || styled('dim', 'none'),
    ],
  ];
}

export const formatRatingProgress = ({ rater, kind, queue }: Seat, rated: number): string =>
  `${rater}${kind === 'model' ? ' (a model)' : ''} has rated ${rated} of ${plural(queue.length, 'record')}.`;

export function renderRatingQueue(seat: Seat, ratings: Map<string, Rating>): Line[] {
  const rows = seat.queue.map((id) => {
    const rating = ratings.get(id);
    if (!rating) return [id];
    return [id, rating.satisfaction, formatYesNo(rating.accept), rating.unnecessary.join(' ')];
  });
  const usage =
    '--show prints the next, and `--record ID --satisfaction N --accept yes|no` rates it.';
  return [
    ...renderTable(['record', 'satisfaction', 'accept', 'unnecessary'], rows),
    formatRatingProgress(seat, ratings.size),
    ...(ratings.size < seat.queue.length ? [usage] : []),
  ];
}

export function renderStudySample(key: StudyKey, { raters }: StudyPlan): Line[] {
  const { records, seed, shortfalls } = key;
  const pairsWithExcess = new Set(records.filter(({ excess }) => excess).map(({ pair }) => pair));
  const rows = treatments.map((name) => {
    const all = records.filter(({ treatment }) => treatment === name);
    const without = all.filter(({ excess }) => !excess);
    const matched = without.filter(({ pair }) => pairsWithExcess.has(pair));
    return [name, all.length - without.length, without.length, matched.length];
  });
  const workloads = [...new Set(raters.map((rater) => rater.records.length))].sort((a, b) => a - b);
  const tasks = new Set(records.map(({ pair }) => pair)).size;
  const origin = describeStudyOrigin({ ...key, scripted: listScriptedAgents(records) });
  return [
    ...renderTable(['treatment', 'with excess', 'without', 'of those, on the same tasks'], rows, 1),
    '',
    `${plural(records.length, 'record')} on ${plural(tasks, 'task')}, each rated twice: ${workloads.join(' or ')} for each of ${raters.map(({ name }) => name).join(', ')}.`,
    ...renderNotes('dim', [...origin, `Seed ${seed}.`]),
    ...renderNotes('yellow', shortfalls),
  ];
}

export const renderStudyAnalysis = (analysis: StudyAnalysis): Line[] => [
  ...(analysis.coverage.ratings
    ? renderResultTables(buildAnalysisTables(analysis))
    : [`No ${analysis.kind} has rated a record yet.`]),
  ...renderNotes('dim', describeStudyProvenance(analysis)),
  ...renderNotes('yellow', listStudyWarnings(analysis)),
];

function buildAnalysisTables(analysis: StudyAnalysis): ResultTable[] {
  const { all } = analysis.groups;
  const hasMarkedSteps = (all.with.marked ?? all.without.marked) !== null;
  const main = buildStudyTable(analysis);
  // The titles are shortened so that the main table fits 80 columns.
  const columns = main.columns.map(({ title, kind }) => ({
    title: title.replace(/.* w\/o/, 'w/o').replace('accept', 'acc.'),
    kind,
  }));
  return [
    { ...main, columns },
    ...(hasMarkedSteps ? [buildMarkedTable(analysis)] : []),
    buildAlphaTable(analysis),
  ];
}
