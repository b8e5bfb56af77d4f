import { groupBy } from '../platform/collections.js';
import { indent } from '../platform/text.js';
import type { Question } from '../review/questions.js';
import type { ExecutedScript } from '../review/scripts.js';
import type { PairSummary } from '../status/pairs.js';
import { renderTable } from './blocks.js';
import { renderStanding } from './pair.js';
import { styled, type Line } from './spans.js';

interface ReviewQueue {
  reviewer: string;
  pairs: (PairSummary & { questions: Question[] })[];
  left_out: { pair: string; reason: string }[];
}

/** How many pairs are named for each reason that keeps them out of the queue. */
const namedPerReason = 3;

/** Lists the queue and the pairs that are not in it, then the first pair's weak points and questions. */
export function renderReviewQueue(
  queue: ReviewQueue,
  weakPoints: Line[],
  { model = false },
): Line[] {
  const { reviewer, pairs } = queue;
  const leftOut = [...groupBy(queue.left_out, ({ reason }) => reason)].map(([reason, group]) => {
    const named = group.slice(0, namedPerReason).map(({ pair }) => pair);
    const more = group.length > namedPerReason ? ` and ${group.length - namedPerReason} more` : '';
    return styled('dim', `Not waiting (${reason}): ${named.join(', ')}${more}`);
  });
  const [first] = pairs;
  if (!first) return [`Nothing is waiting for ${reviewer}.`, ...leftOut];

  // The command is meant to be pasted, so it holds no name that a shell would interpret.
  const name = /^[\w.@-]+$/.test(reviewer) ? reviewer : 'NAME';
  const command = `paranoia review ${first.id} --as ${name}${model ? ' --model' : ''}`;
  const pairRows = pairs.map((pair) => [pair.id, renderStanding(pair)]);
  const questionRows = first.questions.map(({ id, text }) => [styled('cyan', id), text]);
  return [
    ...renderTable([`waiting for ${reviewer}`, ''], pairRows),
    ...leftOut,
    '',
    ...weakPoints,
    '',
    styled('bold', `questions on ${first.id}`),
    ...renderTable([], questionRows),
    '',
    `Read it:  paranoia pair show ${first.id}`,
    `          paranoia pair diff ${first.id}`,
    `Decide:   ${command} --yes all --approve`,
    '          or with --no IDS --request-changes COMMENT',
  ];
}

/** Shows the scripts that checking a pair would execute, so that a reviewer can read them first. */
export const renderScripts = (scripts: ExecutedScript[]): Line[] =>
  scripts.flatMap(({ file, role, network, text }): Line[] => [
    [
      styled('bold', file),
      styled('dim', `  ${role}`),
      network ? styled('yellow', ', with the network') : '',
    ],
    indent(text?.trimEnd() ?? '(binary)'),
    '',
  ]);
