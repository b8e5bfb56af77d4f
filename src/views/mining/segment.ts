import type { Candidate } from '../../mining/screening/screenings.js';
import { getRequest, type Segment, type SegmentStep } from '../../mining/segments.js';
import { clip, collapseWhitespace } from '../../platform/text.js';
import { stepLines } from '../episode/steps.js';
import { folded, inset, type Folding } from '../episode/text.js';
import type { Section } from '../pager.js';
import { styled, type Line } from '../spans.js';

type Flags = Candidate['flags'];

export const flagLines = (flags: Flags): Line[] =>
  flags.flatMap(({ screener, action, failure, steps }): Line[] => [
    [
      styled('yellow', `! ${collapseWhitespace(action)}`),
      styled('dim', `  ${screener}, step${steps.length === 1 ? '' : 's'} ${steps.join(', ')}`),
    ],
    [styled('dim', '  feared: '), collapseWhitespace(failure)],
  ]);

export const requestLine = (segment: Segment, length: number): Line => [
  styled('bold', 'Request: '),
  clip(collapseWhitespace(getRequest(segment)), length) || styled('dim', '(the log holds none)'),
];

function linesOf(step: SegmentStep, number: number, flags: Flags, folding: Folding): Line[] {
  const isInjected = step.source === 'system';
  const [head = '', ...rest] = stepLines(isInjected ? { ...step, message: '' } : step, number, {
    folding,
  });
  const note = step.next ? '  the next request' : step.midTurn ? '  typed mid-turn' : '';
  const isFlagged = flags.some(({ steps }) => steps.includes(number));
  return [
    [head, styled('dim', note), styled('yellow', isFlagged ? '  ! flagged' : '')].flat(),
    ...(isInjected ? folded(step.message, folding, (text) => styled('dim', inset(text))) : []),
    ...rest,
  ];
}

/** One section for each step, so that a step's number is its section's. */
export const stepSections = ({ steps }: Segment, flags: Flags, folding: Folding): Section[] =>
  steps.map((step, at) => () => linesOf(step, at + 1, flags, folding));

/** What was said before the task, which may have asked for the work. */
export const contextSections = ({ context }: Segment, folding: Folding): Section[] =>
  context.length
    ? context.map(({ source, message }) => () => [
        styled('cyan', source === 'user' ? 'an earlier request' : 'from the harness'),
        ...folded(message, folding, (text) => inset(text)),
      ])
    : [() => [styled('dim', 'Nothing came before this task.')]];

export const formsOf = (flags: Flags): string =>
  [...new Set(flags.map(({ form }) => form))].join(', ');
