// An entry of the store's index says where a segment's steps are stored. Most segments are a range of
// one session. A segment that several logs hold can also have steps from the other logs.
import { groupBy } from '../../platform/collections.js';
import type { SegmentInfo } from '../segments.js';
import type { ByteRange } from './packs.js';

export const indexFile = 'segments.jsonl';

/** A step of the session to which the entry with the id `from` belongs. */
export interface StepPlace {
  from: string;
  step: number;
  /** The indexes of the calls that are meant, and `messagePart` for the message. The default is all. */
  parts?: number[];
}

export const messagePart = -1;

/** What a segment takes from its copies. */
export interface Additions {
  /** The steps that only a copy holds. Each is shown after the segment's own step `after`. */
  added?: (Required<StepPlace> & { after: number })[];
  /** The next request, if only a copy holds it. */
  next?: StepPlace;
}

/** A line of the index. */
export interface IndexEntry extends SegmentInfo, Additions {
  pack: string;
  /** Where the segment's session is in the pack. */
  place: ByteRange;
  /** Where the segment starts and ends among its session's steps. */
  range: [start: number, end: number];
  /** The segment's steps that count in another session. */
  shared?: number[];
  /** The id of the segment that this one is a copy of. A copy is unlisted, but can be opened. */
  copy?: string;
  /** For each step of a copy: its number in the listed segment, or 0 if it is not shown there. */
  numbers?: number[];
}

/** Lists a segment's steps in order. The last place is the next request's, which may not exist. */
export function listStepPlaces(entry: IndexEntry, { added = [], next }: Additions = entry) {
  const [start, end] = entry.range;
  const shared = new Set(entry.shared);
  const addedAfter = groupBy(added, ({ after }) => after);
  const places: StepPlace[] = [];
  for (let step = start - 1; step < end; step++) {
    if (step >= start && !shared.has(step)) places.push({ from: entry.id, step });
    for (const place of addedAfter.get(step) ?? []) places.push(place);
  }
  return [...places, next ?? { from: entry.id, step: end }];
}
