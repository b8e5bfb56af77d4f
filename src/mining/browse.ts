import type { Dataset } from '../dataset/dataset.js';
import { hasWords } from '../platform/text.js';
import { listCandidates, type Candidate } from './screening/screenings.js';
import { listSegments } from './store/segments.js';

export const searchText = ({ id, format, source, request, flags }: Candidate): string =>
  [id, format, source, request, ...flags.flatMap(({ form, action }) => [form, action])].join(' ');

/** The candidates, or all segments, in the order of their sessions. */
export function browseSegments(
  dataset: Dataset,
  { all = false, search = '' }: { all?: boolean; search?: string } = {},
): Candidate[] {
  const candidates = new Map(listCandidates(dataset).map((each) => [each.id, each]));
  return listSegments(dataset)
    .flatMap((segment) => candidates.get(segment.id) ?? (all ? { ...segment, flags: [] } : []))
    .filter((segment) => !search || hasWords(searchText(segment), search));
}
