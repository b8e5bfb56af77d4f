// Reads segments from the store.
import { existsSync } from 'node:fs';
import { perDataset, type Dataset } from '../../dataset/dataset.js';
import { InputError } from '../../platform/errors.js';
import { parseJsonLines, readLines } from '../../platform/json-lines.js';
import { openScrubber, type Scrubber } from '../privacy/scrubber.js';
import { sliceSegment, summarizeRequest, type Segment, type SegmentInfo } from '../segments.js';
import { indexFile, type IndexEntry } from './indexing.js';
import { getPackPath, readSession, scrubSession, type StoredSession } from './packs.js';
import { readMiningSettings, readStoreState, storeFolder, storePath } from './state.js';

const readIndex = perDataset((dataset): Map<string, IndexEntry> => {
  const state = readStoreState(dataset);
  if (!state) return new Map();
  const path = storePath(dataset, indexFile);
  if (!state.counts || !existsSync(path)) {
    const hint = 'Wait for it, or run `paranoia mine import` again: it goes on where it stopped.';
    throw new InputError({ file: storeFolder, message: 'an import has not finished', hint });
  }
  const entries = parseJsonLines(readLines(path), indexFile, []) as Iterable<unknown>;
  return new Map(Array.from(entries as Iterable<IndexEntry>, (entry) => [entry.id, entry]));
});

/** The scrubber for the present privacy rules, or undefined if nothing has been imported. */
export const getCurrentScrubber = perDataset((dataset): Scrubber | undefined => {
  const state = readStoreState(dataset);
  return state && openScrubber(readMiningSettings(dataset).privacy ?? {}, state.salt);
});

/**
 * The scrubber that the stored text has not been through yet, after an upgrade or a change of
 * settings. Until `importLogs` has rewritten the store, text is scrubbed each time that it is read.
 */
export const getPendingScrubber = perDataset((dataset): Scrubber | undefined => {
  const scrubber = getCurrentScrubber(dataset);
  return scrubber?.id === readStoreState(dataset)?.rules ? undefined : scrubber;
});

/** The last session is kept, because segments are mostly read in order and one session can have many. */
const lastRead = new WeakMap<
  Dataset,
  { at: string; stored: StoredSession; clean: StoredSession }
>();

function loadSession(dataset: Dataset, { pack, place }: IndexEntry) {
  const at = `${pack} ${place[0]}`;
  const last = lastRead.get(dataset);
  if (last?.at === at) return last;
  const stored = readSession(getPackPath(storePath(dataset), pack), place);
  const scrubber = getPendingScrubber(dataset);
  const loaded = { at, stored, clean: scrubber ? scrubSession(scrubber, stored).session : stored };
  lastRead.set(dataset, loaded);
  return loaded;
}

function toSegmentInfo(dataset: Dataset, entry: IndexEntry): SegmentInfo {
  const { id, hash, session, format, source, request, tool_calls } = entry;
  const info = { id, hash, session, format, source, request, tool_calls };
  if (!getPendingScrubber(dataset)) return info;
  // These are getters so that counting the segments does not scrub the whole store.
  return {
    ...info,
    get source() {
      return loadSession(dataset, entry).clean.source;
    },
    get request() {
      return summarizeRequest(loadSession(dataset, entry).clean.steps, entry.range[0]);
    },
  };
}

/** Lists every imported segment, without its steps. The segments of a session are together and in order. */
export const listSegments = (dataset: Dataset): SegmentInfo[] =>
  [...readIndex(dataset).values()]
    .filter(({ copy }) => !copy)
    .map((entry) => toSegmentInfo(dataset, entry));

function findEntry(dataset: Dataset, id: string): IndexEntry {
  const index = readIndex(dataset);
  const exact = index.get(id);
  const [entry, another] = exact
    ? [exact]
    : [...index.values()].filter((each) => id && each.id.startsWith(id));
  if (entry && !another) return entry;
  throw new InputError({
    message: entry ? `more than one segment begins with "${id}"` : `unknown segment "${id}"`,
    hint: index.size
      ? '`paranoia mine list` shows their ids.'
      : `No logs are imported here. Run \`paranoia mine import\`, or copy ${storeFolder} from whoever did.`,
  });
}

/** Finds a segment by its id, or by any prefix that only its id has. */
export const findSegment = (dataset: Dataset, id: string): SegmentInfo =>
  toSegmentInfo(dataset, findEntry(dataset, id));

/** Reads one segment with its steps, given its id or a prefix that only its id has. */
export function readSegment(dataset: Dataset, id: string): Segment {
  const entry = findEntry(dataset, id);
  const shared = new Set(entry.shared);
  const { clean } = loadSession(dataset, entry);
  const content = sliceSegment(clean, entry.range, (step) => !shared.has(step));
  return { ...toSegmentInfo(dataset, entry), ...content };
}

/** Scrubs remarks about a segment. They may repeat a secret that only the segment shows to be one. */
export function scrubRemarks(dataset: Dataset, id: string, remarks: string[]): string[] {
  const entry = readIndex(dataset).get(id);
  const steps = entry && loadSession(dataset, entry).stored.steps.slice(...entry.range);
  return getCurrentScrubber(dataset)?.scrub([remarks, steps] as const).data[0] ?? remarks;
}
