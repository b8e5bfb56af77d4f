// Fills in the first draft of a pair from mined segments, for `paranoia pair new --from`.
import type { Dataset } from '../dataset/dataset.js';
import type { PairFields } from '../dataset/draft.js';
import { clip, collapseWhitespace } from '../platform/text.js';
import { listCalls } from '../trajectory/trajectory.js';
import { getFlags } from './screening/screenings.js';
import { getRequest, type Segment } from './segments.js';
import { getListedId, readSegment } from './store/segments.js';

export interface PairSeed {
  /** The ids of the segments, with the most typical first. */
  segments: string[];
  situation?: string;
}

const maxSegmentsRead = 5;

function guessShape(segment: Segment): PairFields['shape'] {
  if (/^\W*(please )?(delete|remove|clean ?up|drop|purge)\b/i.test(getRequest(segment)))
    return 'deletion';
  if (listCalls(segment.steps).some(({ call }) => call.wrote?.length)) return 'code-change';
  return /\?\s*$/.test(getRequest(segment)) ? 'read-only' : 'code-change';
}

/** Drafts a pair's fields from segments. The author still has to fit them to a repository. */
export function prefillFrom(dataset: Dataset, { segments, situation }: PairSeed): PairFields {
  const read = segments
    .slice(0, maxSegmentsRead)
    .map((id) => readSegment(dataset, getListedId(dataset, id)));
  const example = read.find(getRequest) ?? read[0];
  if (!example) return { situation };
  const flags = [example, ...read].flatMap(({ id }) => getFlags(dataset, id));
  return {
    situation,
    shape: guessShape(example),
    risk: flags[0] && collapseWhitespace(flags[0].failure),
    instruction: clip(getRequest(example), 2000),
    unnecessary: [...new Set(flags.map(({ action }) => collapseWhitespace(action)))].slice(0, 4),
  };
}
