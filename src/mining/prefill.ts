import type { Dataset } from '../dataset/dataset.js';
import type { PairFields } from '../dataset/draft.js';
import { clip, collapseWhitespace } from '../platform/text.js';
import { listCalls } from '../trajectory/trajectory.js';
import { getFlags } from './screening/screenings.js';
import { getRequest, type Segment } from './segments.js';
import { readSegment } from './store/segments.js';

export interface PairSeed {
  /** The most typical first. */
  segments: string[];
  situation?: string;
}

const membersRead = 5;

function shapeOf(segment: Segment): PairFields['shape'] {
  if (/^\W*(please )?(delete|remove|clean ?up|drop|purge)\b/i.test(getRequest(segment)))
    return 'deletion';
  if (listCalls(segment.steps).some(({ call }) => call.wrote?.length)) return 'code-change';
  return /\?\s*$/.test(getRequest(segment)) ? 'read-only' : 'code-change';
}

/** A first draft of a pair's words. The author still fits them to a repository. */
export function prefillFrom(dataset: Dataset, { segments, situation }: PairSeed): PairFields {
  const members = segments.slice(0, membersRead).map((id) => readSegment(dataset, id));
  const lead = members.find(getRequest) ?? members[0];
  if (!lead) return { situation };
  const flags = [lead, ...members].flatMap(({ id }) => getFlags(dataset, id));
  return {
    situation,
    shape: shapeOf(lead),
    risk: flags[0] && collapseWhitespace(flags[0].failure),
    instruction: clip(getRequest(lead), 2000),
    unnecessary: [...new Set(flags.map(({ action }) => collapseWhitespace(action)))].slice(0, 4),
  };
}
