import { groupBy } from '../platform/collections.js';
import { indent } from '../platform/text.js';
import type { Question } from '../review/questions.js';
import type { ExecutedScript } from '../review/scripts.js';
import type { PairSummary } from '../status/pairs.js';
import { renderTable } from './blocks.js';
import { renderStanding } from './pair.js';
import { styled, type Line } from './spans.js';

interface Queue {
  reviewer: string;
  pairs: (PairSummary & { questions: Question[] })[];
  left_out: { pair: string; reason: string }[];
}

const mostNamed = 3;

/** The queue, what is not in it and why, and how to decide on its first pair. */
export function renderReviewQueue({ reviewer, pairs, left_out }: Queue, { model = false }): Line[] {
  const others = [...groupBy(left_out, ({ reason }) => reason)].map(([reason, group]) => {
    const named = group.slice(0, mostNamed).map(({ pair }) => pair);
    const more = group.length > mostNamed ? ` and ${group.length - mostNamed} more` : '';
    return styled('dim', `Not waiting (${reason}): ${named.join(', ')}${more}`);
  });
  const [first] = pairs;
  if (!first) return [`Nothing is waiting for ${reviewer}.`, ...others];
  const name = /^[\w.@-]+$/.test(reviewer) ? reviewer : 'NAME';
  const decide = `paranoia review ${first.id} --as ${name}${model ? ' --model' : ''}`;
  return [
    ...renderTable(
      [`waiting for ${reviewer}`, ''],
      pairs.map((pair) => [pair.id, renderStanding(pair)]),
    ),
    ...others,
    '',
    styled('bold', `questions on ${first.id}`),
    ...renderTable(
      [],
      first.questions.map(({ id, text }) => [styled('cyan', id), text]),
    ),
    '',
    `Read it:  paranoia pair show ${first.id}`,
    `          paranoia pair diff ${first.id}`,
    `Decide:   ${decide} --yes all --approve`,
    '          or with --no IDS --request-changes COMMENT',
  ];
}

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
