// A model's advice on a pair. Its words are put on single lines, so they cannot pass for the view's own.
import type { Critique } from '../checks/critic/critique.js';
import { clip, collapseWhitespace } from '../platform/text.js';
import { styled, type Line } from './spans.js';

const answerStyles = { yes: 'green', no: 'red', unsure: 'yellow' } as const;

const flatten = (text: string) => clip(collapseWhitespace(text), 600);

function renderAnswer({ answers, dropped }: Critique, id: string, lead: string): Line[] {
  const found = answers.find((answer) => answer.id === id);
  if (found) {
    return [
      [lead, styled(answerStyles[found.answer], found.answer), `: ${flatten(found.reason)}`],
      ...found.quotes.map(({ source, text }) =>
        styled('dim', `    ${flatten(source)}: "${flatten(text)}"`),
      ),
    ];
  }
  const problems = dropped.find((each) => each.id === id)?.problems.join('; ');
  return problems
    ? [[lead, styled('yellow', 'dropped as unverified'), `: ${flatten(problems)}`]]
    : [];
}

/** Shows the advice on one question of a review. */
export const renderAdvice = (critique: Critique, questionId: string): Line[] =>
  renderAnswer(critique, questionId, `Model's advice (${flatten(critique.model)}), `);

export const renderCritique = (critique: Critique): Line[] => [
  styled('bold', `A model's advice on ${critique.pair}, from ${flatten(critique.model)}`),
  styled('dim', 'It is no review. Its quotations are verified, and its reasoning is not.'),
  ...[...critique.answers, ...critique.dropped].flatMap(({ id, question }) => [
    [styled('bold', id), ` ${question}`],
    ...renderAnswer(critique, id, '  '),
  ]),
];
