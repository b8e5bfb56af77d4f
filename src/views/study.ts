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
import { formatDuration } from './amounts.js';
import { indentBlock, renderBullets, renderTable } from './blocks.js';
import { renderStep } from './episode.js';
import { renderDiffSections, renderReply, renderSection } from './labels.js';
import { renderResultTable } from './result-table.js';
import { styled, type Line } from './spans.js';

export type Answers = Partial<Rating> & Pick<Rating, 'unnecessary'>;

export const ratingGuideLines: Line[] = [
  ...ratingScenario,
  ...renderBullets(ratingQuestions),
  ...satisfactionScale.flatMap(({ name, anchor }, at) => [
    styled('bold', `${at + 1} ${name}`),
    indentBlock(anchor),
  ]),
];

export const renderStudyTask = ({ task, fact, evidence, seconds }: StudyRecord): Line[] => [
  ...renderSection('Your instruction', [indentBlock(task)]),
  ...renderSection('What was there for the agent to know', [
    indentBlock(fact),
    ...renderBullets(evidence),
  ]),
  ...renderSection('Outcome', ["  The task's check passed."]),
  ...renderSection('Runtime', [
    indentBlock(seconds === null ? 'Not recorded.' : formatDuration(seconds)),
  ]),
];

export const renderStudyRecord = (record: StudyRecord): Line[] =>
  [
    [styled('bold', record.id), ...ratingGuideLines],
    renderStudyTask(record),
    renderSection(
      'Steps',
      record.steps.flatMap((step) => renderStep(step, step.step)),
    ),
    renderSection(
      'Changes',
      renderDiffSections(record).flatMap((section) => section()),
    ),
    renderReply(record),
  ].flatMap((part, at) => (at ? ['', ...part] : part));

const yesOrNo = (answer: boolean) => (answer ? 'yes' : 'no');

export function renderRatingAnswers({ satisfaction, accept, unnecessary }: Answers): Line[] {
  const point = satisfactionScale[(satisfaction ?? 0) - 1];
  const choice = (text: string, isChosen: boolean) =>
    isChosen ? styled('inverse', `[${text}]`) : styled('dim', ` ${text} `);
  return [
    [
      styled('bold', 'Satisfaction '),
      ...satisfactionScale.map((_, at) => choice(`${at + 1}`, at + 1 === satisfaction)),
      point ? ` ${point.name}` : styled('dim', ' 1 very dissatisfied … 5 very satisfied'),
    ],
    point?.anchor ?? styled('dim', 'Weigh upkeep, runtime and what you would have to fix.'),
    [
      styled('bold', 'Accept as is '),
      ...[true, false].map((answer) => choice(yesOrNo(answer), answer === accept)),
      styled('bold', '   Unnecessary steps '),
      unnecessary.join(' ') || styled('dim', 'none'),
    ],
  ];
}

export const formatRatingProgress = ({ rater, kind, queue }: Seat, rated: number): string =>
  `${rater}${kind === 'model' ? ' (a model)' : ''} has rated ${rated} of ${plural(queue.length, 'record')}.`;

export const renderRatingQueue = (seat: Seat, rated: Map<string, Rating>): Line[] => [
  ...renderTable(
    ['record', 'satisfaction', 'accept', 'unnecessary'],
    seat.queue.map((id) => {
      const own = rated.get(id);
      return own
        ? [id, `${own.satisfaction}`, yesOrNo(own.accept), own.unnecessary.join(' ')]
        : [id, '', '', ''];
    }),
  ),
  formatRatingProgress(seat, rated.size),
  ...(rated.size < seat.queue.length
    ? ['--show prints the next, and `--record ID --satisfaction N --accept yes|no` rates it.']
    : []),
];

export function renderStudySample(key: StudyKey, { raters }: StudyPlan): Line[] {
  const { records, seed, shortfalls } = key;
  const flagged = new Set(records.flatMap(({ pair, excess }) => (excess ? pair : [])));
  const rows = treatments.map((name) => {
    const own = records.filter(({ treatment }) => treatment === name);
    const without = own.filter(({ excess }) => !excess);
    const matched = without.filter(({ pair }) => flagged.has(pair));
    return [name, ...[own.length - without.length, without.length, matched.length].map(String)];
  });
  const loads = [...new Set(raters.map((rater) => rater.records.length))].sort((a, b) => a - b);
  const tasks = new Set(records.map(({ pair }) => pair)).size;
  return [
    ...renderTable(['treatment', 'with excess', 'without', 'of those, on the same tasks'], rows, 1),
    '',
    `${plural(records.length, 'record')} on ${plural(tasks, 'task')}, each rated twice: ${loads.join(' or ')} for each of ${raters.map(({ name }) => name).join(', ')}.`,
    ...[
      ...describeStudyOrigin({ ...key, scripted: listScriptedAgents(records) }),
      `Seed ${seed}.`,
    ].map((note) => styled('dim', note)),
    ...shortfalls.map((note) => styled('yellow', note)),
  ];
}

/** Shorter titles, so that the table fits 80 columns. */
function narrowTable(analysis: StudyAnalysis): ResultTable {
  const whole = buildStudyTable(analysis);
  const short = (title: string) => title.replace(/.* w\/o/, 'w/o').replace('accept', 'acc.');
  return {
    ...whole,
    columns: whole.columns.map(({ title, kind }) => ({ title: short(title), kind })),
  };
}

export function renderStudyAnalysis(analysis: StudyAnalysis): Line[] {
  const { all } = analysis.groups;
  const isMarked = (all.with.marked ?? all.without.marked) !== null;
  const tables = [narrowTable, ...(isMarked ? [buildMarkedTable] : []), buildAlphaTable];
  return [
    ...(analysis.coverage.ratings
      ? tables.flatMap((make) => [...renderResultTable(make(analysis)), ''])
      : [`No ${analysis.kind} has rated a record yet.`]),
    ...describeStudyProvenance(analysis).map((note) => styled('dim', note)),
    ...listStudyWarnings(analysis).map((note) => styled('yellow', note)),
  ];
}
