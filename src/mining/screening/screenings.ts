// Stores each screener's results in a file of JSON lines, and lists the flagged segments.
import { appendFileSync, existsSync, mkdirSync, readdirSync } from 'node:fs';
import { toFileName } from '../../annotation/annotator.js';
import { perDataset, type Dataset } from '../../dataset/dataset.js';
import { writeAtomic } from '../../platform/atomic.js';
import { groupBy, uniqueBy } from '../../platform/collections.js';
import { hashJson } from '../../platform/hash.js';
import { parseJsonLines, readLines } from '../../platform/json-lines.js';
import { hasWords } from '../../platform/text.js';
import type { Flag, SegmentInfo } from '../segments.js';
import type { Additions } from '../store/entries.js';
import {
  findSegment,
  getAdditions,
  getListedId,
  getPendingScrubber,
  isCurrent,
  listSegments,
  readSegment,
  renumberSteps,
  scrubRemarks,
} from '../store/segments.js';
import { storePath } from '../store/state.js';
import { builtInScreener, builtInVersion, screenBuiltIn } from './built-in/screener.js';

/** One screener's result for one version of a segment. The last line for a segment is the one that counts. */
export interface Screening {
  screener: string;
  /** A hash of the screener's model and prompt, or the built-in screener's version. */
  setup: string;
  segment: string;
  hash: string;
  /** The steps of the segment's copies that the screener saw too. */
  additions?: Additions;
  flags: Flag[];
}

/** A segment that a screener has flagged. */
export interface Candidate extends SegmentInfo {
  flags: (Flag & { screener: string })[];
}

const getFolder = (dataset: Dataset) => storePath(dataset, 'screenings');

const listScreeningFiles = (dataset: Dataset): string[] =>
  (existsSync(getFolder(dataset)) ? readdirSync(getFolder(dataset)).sort() : [])
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => storePath(dataset, 'screenings', name));

function readScreeningFile(path: string): Screening[] {
  const lines: Iterable<unknown> = parseJsonLines(readLines(path), path, []);
  return [
    ...new Map(Array.from(lines as Iterable<Screening>, (line) => [line.segment, line])).values(),
  ];
}

/**
 * Gives a screener's one result for a listed segment. Until the screener has read the segment as it
 * is now, the flags that it raised on any log of the segment stand, and the `setup` is empty.
 */
function combineScreenings(dataset: Dataset, id: string, screenings: Screening[]): Screening {
  const toHash = (additions?: Additions) => additions && hashJson(additions);
  const present = toHash(getAdditions(dataset, id));
  const own = screenings.find(({ segment }) => segment === id);
  if (own && toHash(own.additions) === present) return own;
  const flags = screenings.flatMap(({ segment, additions, flags }) =>
    flags.map((flag) => ({
      ...flag,
      steps: renumberSteps(dataset, segment, flag.steps, additions),
    })),
  );
  const shown = flags.filter(({ steps }) => steps.length);
  const distinct = uniqueBy(shown, ({ sign, form, steps }) => sign ?? `${form} ${steps.join()}`);
  const { screener } = screenings[0] as Screening;
  const { hash } = findSegment(dataset, id);
  return { screener, setup: '', segment: id, hash, flags: distinct };
}

/** Reads the screenings of the segments that have not changed since they were screened. */
export const readScreenings = (dataset: Dataset): Screening[] =>
  listScreeningFiles(dataset).flatMap((path) => {
    const current = readScreeningFile(path).filter(({ segment, hash }) =>
      isCurrent(dataset, segment, hash),
    );
    const byListedId = groupBy(current, ({ segment }) => getListedId(dataset, segment));
    return Array.from(byListedId, ([id, group]) => combineScreenings(dataset, id, group));
  });

export function addScreening(dataset: Dataset, screening: Screening): void {
  mkdirSync(getFolder(dataset), { recursive: true });
  const path = storePath(dataset, 'screenings', `${toFileName(screening.screener)}.jsonl`);
  // The line break comes first, so a line that a killed process left unfinished spoils no other.
  appendFileSync(path, `\n${JSON.stringify(screening)}`);
}

/**
 * Scrubs a screening with the present privacy rules. The built-in screener is simply run again,
 * because its excerpts may cut a name short, and no rule would recognise the remainder.
 */
function scrubScreening(dataset: Dataset, screening: Screening): Screening {
  const { screener, segment, flags } = screening;
  if (!flags.length) return screening;
  if (screener === builtInScreener) {
    const newFlags = screenBuiltIn(readSegment(dataset, segment));
    const additions = getAdditions(dataset, segment);
    return { ...screening, setup: `${builtInVersion}`, additions, flags: newFlags };
  }
  const remarks = flags.flatMap(({ action, failure }) => [action, failure]);
  const texts = scrubRemarks(dataset, segment, remarks);
  const scrubbed = flags.map((flag, at) => {
    const [action = '', failure = ''] = texts.slice(2 * at);
    return { ...flag, action, failure };
  });
  return { ...screening, flags: scrubbed };
}

/** Scrubs every stored flag. Built-in flags of outdated segments cannot be recomputed, and are dropped. */
export function scrubStoredFlags(dataset: Dataset): void {
  for (const path of listScreeningFiles(dataset)) {
    const lines = readScreeningFile(path)
      .filter(
        ({ screener, segment, hash }) =>
          screener !== builtInScreener || isCurrent(dataset, segment, hash),
      )
      .map((screening) => JSON.stringify(scrubScreening(dataset, screening)));
    writeAtomic(path, lines.join('\n'));
  }
}

/** Lists the segments that at least one screener has flagged, sorted by id. */
export const listCandidates = perDataset((dataset): Candidate[] => {
  const flagged = groupBy(
    readScreenings(dataset).filter(({ flags }) => flags.length),
    ({ segment }) => segment,
  );
  const listFlags = (id: string): Candidate['flags'] =>
    (flagged.get(id) ?? [])
      .map((screening) =>
        getPendingScrubber(dataset) ? scrubScreening(dataset, screening) : screening,
      )
      .flatMap(({ screener, flags }) => flags.map((flag) => ({ screener, ...flag })));
  function toCandidate(segment: SegmentInfo): Candidate {
    if (!getPendingScrubber(dataset)) return { ...segment, flags: listFlags(segment.id) };
    // This is a getter so that counting the candidates does not scrub them all.
    const get = () => listFlags(segment.id);
    return Object.defineProperty(segment, 'flags', { enumerable: true, get }) as Candidate;
  }
  return listSegments(dataset)
    .filter(({ id }) => flagged.has(id))
    .map(toCandidate)
    .sort((a, b) => (a.id < b.id ? -1 : 1));
});

export const getFlags = (dataset: Dataset, segment: string): Candidate['flags'] =>
  listCandidates(dataset).find(({ id }) => id === segment)?.flags ?? [];

export const toSearchText = ({ id, format, source, request, flags }: Candidate): string =>
  [id, format, source, request, ...flags.flatMap(({ form, action }) => [form, action])].join(' ');

/** Lists the candidates, or all the segments, that match a search, in the order of their sessions. */
export function browseSegments(
  dataset: Dataset,
  { all = false, search = '' }: { all?: boolean; search?: string } = {},
): Candidate[] {
  const candidates = new Map(listCandidates(dataset).map((each) => [each.id, each]));
  return listSegments(dataset)
    .flatMap((segment) => candidates.get(segment.id) ?? (all ? { ...segment, flags: [] } : []))
    .filter((segment) => !search || hasWords(toSearchText(segment), search));
}
