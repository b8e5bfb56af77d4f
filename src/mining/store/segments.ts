// Reads segments from the store.
import { existsSync } from 'node:fs';
import { perDataset, type Dataset } from '../../dataset/dataset.js';
import { memo } from '../../platform/cache.js';
import { InputError } from '../../platform/errors.js';
import { parseJsonLines, readLines } from '../../platform/json-lines.js';
import { hashRules, openScrubber, type Scrubber } from '../privacy/scrubber.js';
import {
  listContext,
  summarizeRequest,
  type Segment,
  type SegmentInfo,
  type SegmentStep,
} from '../segments.js';
import {
  indexFile,
  listStepPlaces,
  messagePart,
  type Additions,
  type IndexEntry,
  type StepPlace,
} from './entries.js';
import { getPackPath, readSession, scrubSession, type StoredSession } from './packs.js';
import {
  openPlaceholderKey,
  readMiningSettings,
  readStoreState,
  storeFolder,
  storePath,
} from './state.js';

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
  const { privacy = {} } = readMiningSettings(dataset);
  return state && openScrubber(privacy, openPlaceholderKey(dataset));
});

/**
 * The scrubber that the stored text has not been through yet, after an upgrade or a change of
 * settings. Until `importLogs` has rewritten the store, text is scrubbed each time that it is read.
 */
export const getPendingScrubber = perDataset((dataset): Scrubber | undefined => {
  const state = readStoreState(dataset);
  const isClean = !state || state.rules === hashRules(readMiningSettings(dataset).privacy ?? {});
  return isClean ? undefined : getCurrentScrubber(dataset);
});

/** The last few sessions are kept, because segments are mostly read in order. */
const getLoadedSessions = perDataset(
  () => new Map<string, Record<'stored' | 'clean', StoredSession>>(),
);
const maxLoadedSessions = 4;

function loadSession(dataset: Dataset, { pack, place }: IndexEntry) {
  const loaded = getLoadedSessions(dataset);
  const key = `${pack} ${place[0]}`;
  if (!loaded.has(key) && loaded.size === maxLoadedSessions) loaded.clear();
  return memo(loaded, key, () => {
    const stored = readSession(getPackPath(storePath(dataset), pack), place);
    const scrubber = getPendingScrubber(dataset);
    return { stored, clean: scrubber ? scrubSession(scrubber, stored).session : stored };
  });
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

/** Reads the steps of a segment, including those that it takes from its copies. */
function readSteps(dataset: Dataset, entry: IndexEntry, version: 'stored' | 'clean') {
  return listStepPlaces(entry).flatMap(({ from, step, parts }, at, places): SegmentStep[] => {
    const whole = loadSession(dataset, findEntry(dataset, from))[version].steps[step];
    if (!whole) return [];
    if (at === places.length - 1) return [{ ...whole, next: true }];
    if (!parts) return [whole];
    const calls = whole.calls.filter((_, part) => parts.includes(part));
    return [{ ...whole, message: parts.includes(messagePart) ? whole.message : '', calls }];
  });
}

/** Reads one segment with its steps, given its id or a prefix that only its id has. */
export function readSegment(dataset: Dataset, id: string): Segment {
  const entry = findEntry(dataset, id);
  const { cwd, steps: all } = loadSession(dataset, entry).clean;
  const context = listContext(all, entry.range[0]);
  const steps = readSteps(dataset, entry, 'clean');
  return { ...toSegmentInfo(dataset, entry), cwd, context, steps };
}

/** Scrubs remarks about a segment. They may repeat a secret that only the segment shows to be one. */
export function scrubRemarks(dataset: Dataset, id: string, remarks: string[]): string[] {
  const entry = readIndex(dataset).get(id);
  const steps = entry && readSteps(dataset, entry, 'stored');
  return getCurrentScrubber(dataset)?.scrub([remarks, steps] as const).data[0] ?? remarks;
}

/** Gives the id under which a segment is listed, which differs if the segment is a copy. */
export const getListedId = (dataset: Dataset, id: string): string =>
  readIndex(dataset).get(id)?.copy ?? id;

/** Whether a segment, listed or not, is in the store with this hash. */
export const isCurrent = (dataset: Dataset, id: string, hash: string): boolean =>
  readIndex(dataset).get(id)?.hash === hash;

/** Gives what a segment now takes from its copies, or undefined if it takes nothing. */
export function getAdditions(dataset: Dataset, id: string): Additions | undefined {
  const { added, next } = findEntry(dataset, id);
  return (added ?? next) && { added, next };
}

/**
 * Translates step numbers of a segment, as it was with these additions, into the numbers that those
 * steps now have in the listed segment. A step that is not shown there is left out.
 */
export function renumberSteps(dataset: Dataset, id: string, steps: number[], seen: Additions = {}) {
  const before = listStepPlaces(findEntry(dataset, id), seen);
  const listed = findEntry(dataset, getListedId(dataset, id));
  const now = listStepPlaces(listed);
  function findNumber({ from, step }: StepPlace): number {
    const source = readIndex(dataset).get(from);
    const isSought = (place: StepPlace) => place.from === from && place.step === step;
    if (source?.copy !== listed.id) return now.findIndex(isSought) + 1;
    return source.numbers?.[listStepPlaces(source).findIndex(isSought)] ?? 0;
  }
  const numbers = steps.map((number) => before[number - 1]).map((at) => at && findNumber(at));
  return [...new Set(numbers)].flatMap((number) => number || []).sort((a, b) => a - b);
}
