import { appendFileSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { toFileName } from '../../annotation/annotator.js';
import { perDataset, type Dataset } from '../../dataset/dataset.js';
import { writeAtomic } from '../../platform/atomic.js';
import { groupBy } from '../../platform/collections.js';
import { parseJsonLines, readLines } from '../../platform/json-lines.js';
import { hasWords } from '../../platform/text.js';
import type { Flag, SegmentInfo } from '../segments.js';
import { getPendingScrubber, listSegments, readSegment, scrubRemarks } from '../store/segments.js';
import { storePath } from '../store/state.js';
import { builtInScreener, builtInVersion, screenBuiltIn } from './built-in/screener.js';

/** What one screener made of one version of a segment. A line of its file; the last one counts. */
export interface Screening {
  screener: string;
  /** Its model and prompt, or its version. */
  setup: string;
  segment: string;
  hash: string;
  flags: Flag[];
}

export interface Candidate extends SegmentInfo {
  flags: (Flag & { screener: string })[];
}

const folderOf = (dataset: Dataset) => storePath(dataset, 'screenings');

const filesOf = (dataset: Dataset): string[] =>
  (existsSync(folderOf(dataset)) ? readdirSync(folderOf(dataset)).sort() : [])
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => storePath(dataset, 'screenings', name));

function readFile(path: string): Screening[] {
  const lines = parseJsonLines(
    readLines(path),
    path,
    [],
  ) as Iterable<unknown> as Iterable<Screening>;
  return [...new Map(Array.from(lines, (line) => [line.segment, line])).values()];
}

/** Those of the segments as they are now. */
export function readScreenings(dataset: Dataset): Screening[] {
  const hashes = new Map(listSegments(dataset).map(({ id, hash }) => [id, hash]));
  return filesOf(dataset)
    .flatMap(readFile)
    .filter(({ segment, hash }) => hashes.get(segment) === hash);
}

export function addScreening(dataset: Dataset, screening: Screening): void {
  mkdirSync(folderOf(dataset), { recursive: true });
  const path = storePath(dataset, 'screenings', `${toFileName(screening.screener)}.jsonl`);
  // The line end comes first, so that a line which a kill cut off takes no other with it.
  appendFileSync(path, `\n${JSON.stringify(screening)}`);
}

/**
 * A current screening under the privacy rules as they are now. The built-in screener's flags are made
 * anew: its excerpts may end within a name, where no rule would know it.
 */
function scrubScreening(dataset: Dataset, screening: Screening): Screening {
  const { screener, segment, flags } = screening;
  if (!flags.length) return screening;
  if (screener === builtInScreener) {
    const anew = screenBuiltIn(readSegment(dataset, segment));
    return { ...screening, setup: `${builtInVersion}`, flags: anew };
  }
  const texts = scrubRemarks(
    dataset,
    segment,
    flags.flatMap(({ action, failure }) => [action, failure]),
  );
  return {
    ...screening,
    flags: flags.map((flag, at) => ({
      ...flag,
      action: texts[2 * at] ?? '',
      failure: texts[2 * at + 1] ?? '',
    })),
  };
}

/** Rewrites every stored flag under the new privacy rules. Outdated built-in flags cannot be made anew, and go. */
export function scrubStoredFlags(dataset: Dataset): void {
  const hashes = new Map(listSegments(dataset).map(({ id, hash }) => [id, hash]));
  for (const path of filesOf(dataset)) {
    const lines = readFile(path)
      .filter(
        ({ screener, segment, hash }) =>
          screener !== builtInScreener || hashes.get(segment) === hash,
      )
      .map((screening) => JSON.stringify(scrubScreening(dataset, screening)));
    writeAtomic(path, lines.join('\n'));
  }
}

/** The segments that any screener has flagged, by id. One flag is enough. */
export const listCandidates = perDataset((dataset): Candidate[] => {
  const flagged = groupBy(
    readScreenings(dataset).filter(({ flags }) => flags.length),
    ({ segment }) => segment,
  );
  const namedFlags = (id: string): Candidate['flags'] =>
    (flagged.get(id) ?? [])
      .map((screening) =>
        getPendingScrubber(dataset) ? scrubScreening(dataset, screening) : screening,
      )
      .flatMap(({ screener, flags }) => flags.map((flag) => ({ screener, ...flag })));
  return listSegments(dataset)
    .filter(({ id }) => flagged.has(id))
    .map((segment) =>
      getPendingScrubber(dataset)
        ? (Object.defineProperty(segment, 'flags', {
            enumerable: true,
            get: () => namedFlags(segment.id),
          }) as Candidate)
        : { ...segment, flags: namedFlags(segment.id) },
    )
    .sort((a, b) => (a.id < b.id ? -1 : 1));
});

export const getFlags = (dataset: Dataset, segment: string): Candidate['flags'] =>
  listCandidates(dataset).find(({ id }) => id === segment)?.flags ?? [];

export const toSearchText = ({ id, format, source, request, flags }: Candidate): string =>
  [id, format, source, request, ...flags.flatMap(({ form, action }) => [form, action])].join(' ');

/** The candidates, or all segments, in the order of their sessions. */
export function browseSegments(
  dataset: Dataset,
  { all = false, search = '' }: { all?: boolean; search?: string } = {},
): Candidate[] {
  const candidates = new Map(listCandidates(dataset).map((each) => [each.id, each]));
  return listSegments(dataset)
    .flatMap((segment) => candidates.get(segment.id) ?? (all ? { ...segment, flags: [] } : []))
    .filter((segment) => !search || hasWords(toSearchText(segment), search));
}
