// What the coding screen and the holdout screen share: a queue of segments, and the annotations on
// the current segment that the user may see.

import { useMemo, type ReactElement } from 'react';
import { hashDispute } from '../../../annotation/consensus.js';
import type { Dataset } from '../../../dataset/dataset.js';
import type { SegmentQueue, Signer } from '../../../mining/coding/segment-queue.js';
import type { SegmentAnnotation } from '../../../mining/coding/segment-store.js';
import { getFlags, type Candidate } from '../../../mining/screening/screenings.js';
import type { Segment, SegmentInfo } from '../../../mining/segments.js';
import { readSegment } from '../../../mining/store/segments.js';
import type { Line } from '../../../views/spans.js';
import { useStudio } from '../../hooks.js';
import { bind, type Keys } from '../../keys.js';
import { startPairFromSegments } from '../mining/segments.js';
import { QueueScreen, useQueueCursor, type QueueItemProps } from './queue.js';

/** What the screen for one segment receives. */
export interface SegmentProps extends QueueItemProps<{
  segment: Segment;
  flags: Candidate['flags'];
}> {
  dataset: Dataset;
  onSaved: () => void;
}

interface SegmentQueueScreenProps {
  dataset: Dataset;
  /** The first word of the title, such as "Code". */
  verb: string;
  /** The segments that the user has decided on. They come first, so that the user can go back. */
  done: SegmentInfo[];
  waiting: SegmentInfo[];
  /** A segment to open at, instead of the first that waits. */
  start?: SegmentInfo;
  /** Builds the last page, which shows the report. */
  buildReport: () => { lines: Line[]; keys: Keys };
  children: (props: SegmentProps) => ReactElement;
}

export function SegmentQueueScreen(props: SegmentQueueScreenProps) {
  const { dataset, verb, done, waiting, start, buildReport, children } = props;
  const studio = useStudio();
  const ids = useMemo(() => {
    const segments = start ? [...done, ...waiting, start] : [...done, ...waiting];
    return [...new Set(segments.map(({ id }) => id))];
  }, []);
  const doneIds = done.map(({ id }) => id);
  const cursor = useQueueCursor(ids, doneIds, start && ids.indexOf(start.id));
  const { id, position, unsavedCount } = cursor;

  const keys = [
    unsavedCount > 0 &&
      bind('u', id ? '' : 'undecided', 'the first that is undecided', cursor.goToUnsaved),
    id !== undefined && [
      bind('e', '', 'the end of the queue: the figures', () => cursor.move(Infinity)),
      bind('n', 'new pair', 'start a pair from this segment', () =>
        startPairFromSegments(studio, { segments: [id] }),
      ),
    ],
  ];
  return (
    <QueueScreen
      cursor={cursor}
      noun="segment"
      title={`${verb} ${position} · ${unsavedCount} left`}
      keys={keys}
      readItem={(each) => ({ segment: readSegment(dataset, each), flags: getFlags(dataset, each) })}
      buildLastPage={() => ({
        title: `${verb}: the end of the queue, ${unsavedCount} left`,
        ...buildReport(),
      })}
    >
      {(item) => children({ ...item, dataset, onSaved: () => cursor.finishItem() })}
    </QueueScreen>
  );
}

/**
 * Reads what the user may see of a segment's annotations. In a discussion, `sides` holds the two
 * reviewers' annotations, each with the key that adopts it. Otherwise it is empty, so that the user
 * decides blind. `earlier` is the decision that a save would replace.
 */
export function useSegmentAnnotations<T extends SegmentAnnotation>(
  queue: SegmentQueue<T>,
  segment: Segment,
  isSettling: boolean,
): { sides: { key: string; annotation: T }[]; earlier?: T; signer: Signer } {
  const user = { reviewer: useStudio().user, kind: 'person' } as const;
  return useMemo(() => {
    if (!isSettling) {
      return { sides: [], earlier: queue.findOwn(segment, user), signer: user };
    }
    const { state, independent, consensus } = queue.findStatus(segment, user.kind);
    return {
      sides: independent.map((annotation, index) => ({ key: 'ab'.charAt(index), annotation })),
      earlier: state === 'adjudicated' ? consensus : undefined,
      // With this hash, the save is refused if either annotation changes while it is on the screen.
      signer: { ...user, settling: hashDispute(independent) },
    };
  }, [segment]);
}

/** Binds a and b, which settle a dispute the way that one of its two reviewers decided. */
export const bindSides = <T extends SegmentAnnotation>(
  sides: { key: string; annotation: T }[],
  adopt: (annotation: T) => void,
): Keys =>
  sides.map(
    ({ key, annotation }) =>
      key !== '' &&
      bind(key, '', `settle as ${annotation.reviewer} decided`, () => adopt(annotation)),
  );
