// What the coding screen and the holdout screen share: a queue of segments, and the annotations on
// the current segment that the user may see.

import type { ComponentType } from 'react';
import { hashDispute } from '../../../annotation/consensus.js';
import type { Dataset } from '../../../dataset/dataset.js';
import type { SegmentQueue, Signer } from '../../../mining/coding/segment-queue.js';
import type { SegmentAnnotation } from '../../../mining/coding/segment-store.js';
import { getFlags, type Candidate } from '../../../mining/screening/screenings.js';
import type { Segment, SegmentInfo } from '../../../mining/segments.js';
import { readSegment } from '../../../mining/store/segments.js';
import { renderOpinion } from '../../../views/segments.js';
import { styled, type Line } from '../../../views/spans.js';
import { useStudio } from '../../hooks.js';
import { bind, type Binding, type Keys } from '../../keys.js';
import type { Studio } from '../../studio.js';
import { bindNewPair } from '../mining/segments.js';
import { QueueScreen, useQueueCursor, type QueueItemProps } from './queue.js';

/** A task that reviewers do on segments, each alone or, if `isSettling`, in a discussion. */
interface SegmentTask<T extends SegmentAnnotation> {
  dataset: Dataset;
  queue: SegmentQueue<T>;
  isSettling: boolean;
  /** The first word of the title, such as "Code". */
  verb: string;
  /** A segment to open at, instead of the first that waits. */
  start?: SegmentInfo;
  listDisputes: () => SegmentInfo[];
  /** The last page shows the report, and offers `discuss` while there are disputes. */
  renderReport: () => Line[];
  discuss: Binding;
  SegmentScreen: ComponentType<SegmentProps<T>>;
}

/** What the screen for one segment receives. */
export interface SegmentProps<T extends SegmentAnnotation> extends QueueItemProps<
  ReturnType<typeof readItem<T>>
> {
  task: SegmentTask<T>;
  onSaved: () => void;
}

export function openSegmentQueue<T extends SegmentAnnotation>(
  studio: Studio,
  task: SegmentTask<T>,
) {
  const { queue, isSettling, start } = task;
  const signer = { reviewer: studio.user, kind: 'person', settling: isSettling } as const;
  // If the user may not decide on this segment, they learn that before they read it.
  if (start) queue.sign(start, signer);
  const { done, waiting } = queue.listFor(signer);
  // The segments that the user has decided on come first, so that the user can go back to them.
  const doneIds = done.map(({ id }) => id);
  const ids = new Set(doneIds);
  for (const { id } of isSettling ? task.listDisputes() : waiting) ids.add(id);
  if (start) ids.add(start.id);
  studio.push(<SegmentQueueScreen task={task} ids={[...ids]} doneIds={doneIds} />);
}

function SegmentQueueScreen<T extends SegmentAnnotation>(props: {
  task: SegmentTask<T>;
  ids: string[];
  doneIds: string[];
}) {
  const { task, ids, doneIds } = props;
  const studio = useStudio();
  const cursor = useQueueCursor(ids, doneIds, task.start && ids.indexOf(task.start.id));
  const { id, position, unsavedCount } = cursor;

  function buildLastPage() {
    task.queue.refresh();
    return {
      title: `${task.verb}: the end of the queue, ${unsavedCount} left`,
      lines: task.renderReport(),
      keys: !task.isSettling && task.listDisputes().length > 0 && task.discuss,
    };
  }

  const keys = [
    unsavedCount > 0 &&
      bind('u', id ? '' : 'undecided', 'the first that is undecided', cursor.goToUnsaved),
    id !== undefined && [
      bind('e', '', 'the end of the queue: the figures', () => cursor.move(Infinity)),
      bindNewPair(studio, id),
    ],
  ];
  return (
    <QueueScreen
      cursor={cursor}
      noun="segment"
      title={`${task.verb} ${position} · ${unsavedCount} left`}
      keys={keys}
      readItem={(each) => readItem(task, each, studio.user)}
      buildLastPage={buildLastPage}
    >
      {(item) => <task.SegmentScreen {...item} task={task} onSaved={() => cursor.finishItem()} />}
    </QueueScreen>
  );
}

/**
 * Reads a segment, and what the user may see of its annotations. In a discussion, `sides` holds the
 * two reviewers' annotations. Otherwise it is empty, so that the user decides blind. `earlier` is
 * the decision that a save would replace.
 */
function readItem<T extends SegmentAnnotation>(
  { dataset, queue, isSettling }: SegmentTask<T>,
  id: string,
  reviewer: string,
): { segment: Segment; flags: Candidate['flags']; sides: T[]; earlier?: T; signer: Signer } {
  const segment = readSegment(dataset, id);
  const flags = getFlags(dataset, id);
  const user = { reviewer, kind: 'person' } as const;
  if (!isSettling) {
    const earlier = queue.findOwn(segment, user);
    return { segment, flags, sides: [], earlier, signer: user };
  }
  const { state, independent: sides, consensus } = queue.findStatus(segment, user.kind);
  const earlier = state === 'adjudicated' ? consensus : undefined;
  // With this hash, the save is refused if either annotation changes while it is on the screen.
  return { segment, flags, sides, earlier, signer: { ...user, settling: hashDispute(sides) } };
}

/** The keys that settle a dispute the way that one of its two reviewers decided. */
const sideKeys = 'ab';

export const bindSides = <T extends SegmentAnnotation>(
  sides: T[],
  adopt: (side: T) => void,
): Keys =>
  sides
    .slice(0, sideKeys.length)
    .map((side, index) =>
      bind(sideKeys.charAt(index), '', `settle as ${side.reviewer} decided`, () => adopt(side)),
    );

export function renderSide(side: Parameters<typeof renderOpinion>[0], index: number): Line {
  return [styled('cyan', sideKeys.charAt(index).padEnd(2)), ...renderOpinion(side)];
}
