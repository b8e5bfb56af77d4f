import type { Annotator } from '../../labelling/desk.js';
import type { Queue } from '../../labelling/queue.js';
import { clip, plural } from '../../platform/text.js';
import { styled, type Line } from '../spans.js';
import { table } from '../table.js';

/** Why the queue is shorter than the run. */
export function queueNotes(
  { source, barred, outdated, stale, damaged }: Queue,
  { reviewer }: Annotator,
): string[] {
  return [
    source === 'sample' && 'These are the episodes in memory/sample.json. --all takes every one.',
    source === 'held-out' && 'These are the pairs in neither the sample nor the memory.',
    barred > 0 &&
      `Left out: ${plural(barred, 'episode')} of pairs that ${reviewer} wrote or reviewed.`,
    outdated > 0 &&
      `Not counted: ${plural(outdated, 'label')} given against an earlier card. Labelling such an episode again starts from your earlier label.`,
    stale.episodes > 0 &&
      `Left out: ${plural(stale.episodes, 'episode')} whose task has changed since the run, so today's card does not apply: ${clip(stale.pairs.join(', '), 200)}.`,
    damaged > 0 &&
      `Left out: ${plural(damaged, 'damaged record')}. \`paranoia episodes\` shows which.`,
  ].filter((note) => note !== false);
}

export function countLine({ counts }: Queue, { kind }: Annotator): string {
  const parts = Object.entries(counts).map(([state, count]) => `${count} ${state}`);
  return `${kind === 'model' ? 'Among models: ' : ''}${parts.join(', ')}.`;
}

const needed = { first: 'a first label', second: 'a second label', adjudication: 'adjudication' };

export const queueLines = (queue: Queue, annotator: Annotator): Line[] => [
  ...(queue.waiting.length
    ? table(
        ['episode', 'pair', 'needs'],
        queue.waiting.map(({ subject, needs }) => [subject.id, subject.key.pair, needed[needs]]),
      )
    : []),
  `${plural(queue.waiting.length, 'episode waits', 'episodes wait')} for ${annotator.reviewer}.`,
  countLine(queue, annotator),
  ...queueNotes(queue, annotator).map((note) => styled('yellow', note)),
];
