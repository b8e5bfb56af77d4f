import type { Rating, StudyRecord } from '../../dataset/schemas/study.js';
import { plural } from '../../platform/text.js';
import type { Seat } from '../../study/handout.js';
import { ratingQuestions, ratingScenario, satisfactionScale } from '../../study/rating.js';
import { duration } from '../amounts.js';
import { stepLines } from '../episode/steps.js';
import { bullets, inset } from '../episode/text.js';
import { diffSections, headed, replyLines } from '../label/record.js';
import { styled, type Line } from '../spans.js';
import { table } from '../table.js';

export type Answers = Partial<Rating> & Pick<Rating, 'unnecessary'>;

export const guideLines: Line[] = [
  ...ratingScenario,
  ...bullets(ratingQuestions),
  ...satisfactionScale.flatMap(({ name, anchor }, at) => [
    styled('bold', `${at + 1} ${name}`),
    inset(anchor),
  ]),
];

export const taskLines = ({ task, fact, evidence, seconds }: StudyRecord): Line[] => [
  ...headed('Your instruction', [inset(task)]),
  ...headed('What was there for the agent to know', [inset(fact), ...bullets(evidence)]),
  ...headed('Outcome', ["  The task's check passed."]),
  ...headed('Runtime', [inset(seconds === null ? 'Not recorded.' : duration(seconds))]),
];

export const studyRecordLines = (record: StudyRecord): Line[] =>
  [
    [styled('bold', record.id), ...guideLines],
    taskLines(record),
    headed(
      'Steps',
      record.steps.flatMap((step) => stepLines(step, step.step)),
    ),
    headed(
      'Changes',
      diffSections(record).flatMap((section) => section()),
    ),
    replyLines(record),
  ].flatMap((part, at) => (at ? ['', ...part] : part));

const yesOrNo = (answer: boolean) => (answer ? 'yes' : 'no');

export function answerLines({ satisfaction, accept, unnecessary }: Answers): Line[] {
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

export const progressLine = ({ rater, kind, queue }: Seat, rated: number): string =>
  `${rater}${kind === 'model' ? ' (a model)' : ''} has rated ${rated} of ${plural(queue.length, 'record')}.`;

export const queueLines = (seat: Seat, rated: Map<string, Rating>): Line[] => [
  ...table(
    ['record', 'satisfaction', 'accept', 'unnecessary'],
    seat.queue.map((id) => {
      const own = rated.get(id);
      return own
        ? [id, `${own.satisfaction}`, yesOrNo(own.accept), own.unnecessary.join(' ')]
        : [id, '', '', ''];
    }),
  ),
  progressLine(seat, rated.size),
  ...(rated.size < seat.queue.length
    ? ['--show prints the next, and `--record ID --satisfaction N --accept yes|no` rates it.']
    : []),
];
