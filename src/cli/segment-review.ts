import type { Dataset } from '../dataset/dataset.js';
import type { Assignment, Code } from '../dataset/schemas/mining.js';
import {
  listUnsealedOnSegment,
  type SegmentQueue,
  type Signer,
} from '../mining/coding/segment-queue.js';
import { getFlags } from '../mining/screening/screenings.js';
import type { SegmentInfo } from '../mining/segments.js';
import { readSegment } from '../mining/store/segments.js';
import { InputError } from '../platform/errors.js';
import { findUserName } from '../platform/git.js';
import { plural } from '../platform/text.js';
import {
  renderFlags,
  renderOpinion,
  renderSegmentContext,
  renderSegmentSteps,
} from '../views/segments.js';
import { styled, type Line } from '../views/spans.js';
import { exitStatus, type ExecutionFlags, type Invocation } from './invocation.js';

/** What `mine code` and `mine holdout` both take. */
export interface ReviewFlags extends ExecutionFlags {
  as?: string;
  model?: boolean;
  settle?: boolean;
  next?: number;
  status?: boolean;
}

export const signerOf = ({ as, model, settle }: ReviewFlags, { root }: Dataset): Signer => ({
  reviewer: findUserName(as, root),
  kind: model ? 'model' : 'person',
  settling: settle,
});

export const wantsScreen = ({ options, terminal }: Invocation<ReviewFlags>): boolean =>
  terminal.isInteractive && !options.model && !options.status && !options.next;

export function namedSegment({ args: [id] }: Invocation<ReviewFlags>): string {
  if (id !== undefined) return id;
  const hint = 'Give its id first. --next shows what waits for you.';
  throw new InputError({ message: 'a decision needs a segment', hint });
}

/** Prints whole segments, with the opinions on them that this reviewer may read. */
export function printSegments<T extends Code | Assignment>(
  { terminal }: Invocation<ReviewFlags>,
  dataset: Dataset,
  round: SegmentQueue<T>,
  shown: SegmentInfo[],
  waiting: number,
  { reviewer, kind, settling }: Signer,
  howToDecide: string,
): number {
  const segments = shown.map((info) => ({
    ...readSegment(dataset, info.id),
    flags: getFlags(dataset, info.id),
    opinions: listUnsealedOnSegment(round, info, { reviewer, kind }),
  }));
  const linesOf = (segment: (typeof segments)[number]): Line[] => [
    styled('bold', `${segment.id}  ${segment.format}`),
    ...renderFlags(segment.flags),
    ...segment.opinions.map(renderOpinion),
    '',
    ...[
      ...renderSegmentContext(segment, undefined),
      ...renderSegmentSteps(segment, segment.flags, undefined),
    ].flatMap((section) => section()),
    '',
  ];
  terminal.result({ reviewer, kind, waiting, segments }, () => [
    ...segments.flatMap(linesOf),
    `${plural(waiting, 'segment waits', 'segments wait')} for ${reviewer}.`,
    ...(waiting ? [`To decide: paranoia ${howToDecide}${settling ? ', with --settle' : ''}`] : []),
  ]);
  return exitStatus.fine;
}

export function printSaved(
  { terminal }: Invocation<ReviewFlags>,
  { reviewer, kind }: Signer,
  saved: { segment: string; file: string; state: string },
): number {
  const whose = kind === 'model' ? " as a model's, which never counts as a person's" : '';
  terminal.result({ ...saved, reviewer, kind }, () => [
    `Saved in ${saved.file}${whose}. ${saved.segment}: ${saved.state.replace('_', ' ')}.`,
  ]);
  return exitStatus.fine;
}
