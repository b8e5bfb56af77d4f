// Builds the store's index, which lists every segment of every pack. Work that several logs share
// is listed only once.
import { appendFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../platform/collections.js';
import { sha256 } from '../../platform/hash.js';
import { joinLines } from '../../platform/text.js';
import { sum } from '../../stats/summary.js';
import type { SegmentInfo } from '../segments.js';
import {
  findCovered,
  findCrossFormatCopies,
  listComparableOutputs,
  type SessionOpening,
} from './cross-format.js';
import {
  listPacks,
  getPackPath,
  readOutline,
  readSession,
  type ByteRange,
  type SessionOutline,
} from './packs.js';
import type { StoreCounts } from './state.js';
import { decodeStepKeys, StepOwnership, stepsToIdentify } from './step-keys.js';

/** A line of the index. */
export interface IndexEntry extends SegmentInfo {
  pack: string;
  /** Where the segment's session is in the pack. */
  place: ByteRange;
  /** Where the segment starts and ends among its session's steps. */
  range: [start: number, end: number];
  /** The segment's steps that count in another session. */
  shared?: number[];
  /** Set if the work counts in a log of another format. The segment is unlisted, but can be opened. */
  copy?: true;
}

export const indexFile = 'segments.jsonl';

type PackedSession = SessionOutline & { path: string };

/** The outline's `calls` is −1 for a step that is not the agent's. */
const isAgentStep = (calls: number): boolean => calls >= 0;

/** Lists the agent's messages and calls. Results are left out, because a later save may add those. */
const readAgentOutputs = ({ path, place }: PackedSession): string[] =>
  readSession(path, place)
    .steps.filter(({ source }) => source === 'agent')
    .flatMap(({ message, calls }) => [
      message,
      ...calls.map((call) => JSON.stringify([call.tool, call.arguments])),
    ])
    .filter(Boolean);

/**
 * Whether `late` is a continuation of `early`, given that their ids are equal. It may instead be
 * another run that started alike and was saved under the same name.
 */
function hasGrownInto(early: PackedSession, late: PackedSession): boolean {
  const agentSteps = early.calls.flatMap((calls, at) => (isAgentStep(calls) ? [at] : []));
  if (agentSteps.length > stepsToIdentify) {
    const key = decodeStepKeys(early.keys)[agentSteps[stepsToIdentify - 1] as number];
    return decodeStepKeys(late.keys).includes(key as bigint);
  }
  // The keys of so short a session can still change as it grows, so its text is compared.
  const laterOutputs = readAgentOutputs(late);
  return readAgentOutputs(early).every((output, at) => laterOutputs[at]?.startsWith(output));
}

/** Removes the earlier packs of logs that have only grown since they were imported. */
function removeOutgrownPacks(store: string): void {
  const packsByLog = groupBy(listPacks(store), (name) => name.split('-')[0]);
  for (const names of packsByLog.values()) {
    if (names.length < 2) continue;
    const longestFirst = names
      .map((name) => getPackPath(store, name))
      .map((path) => ({ path, outline: readOutline(path) }))
      .sort((a, b) => (b.outline?.weight ?? -1) - (a.outline?.weight ?? -1));
    const kept = new Map<string, PackedSession[]>();
    const isOutgrown = (early: PackedSession) =>
      kept.get(early.id)?.some((late) => hasGrownInto(early, late));
    for (const [at, { path, outline }] of longestFirst.entries()) {
      const sessions = (outline?.sessions ?? []).map((session) => ({ ...session, path }));
      if (at > 0 && sessions.every(isOutgrown)) rmSync(path);
      else for (const each of sessions) kept.set(each.id, [...(kept.get(each.id) ?? []), each]);
    }
  }
}

/** Makes an entry for each segment of the session that has work which no earlier session had. */
function createEntries(pack: string, session: SessionOutline, owners: StepOwnership): IndexEntry[] {
  const { id, format, source, place, calls, tasks } = session;
  const keys = decodeStepKeys(session.keys);
  const isOwn = owners.claim(keys);
  const entries: IndexEntry[] = [];
  for (const [at, { start, request }] of tasks.entries()) {
    const end = tasks[at + 1]?.start ?? calls.length;
    const steps = calls.slice(start, end).map((count, offset) => {
      const number = start + offset;
      // Only the agent's steps can count elsewhere. A prompt stays with every fork that follows it.
      const isShared = isAgentStep(count) && !isOwn[number];
      return { number, key: keys[number] as bigint, count, isShared };
    });
    const included = steps.filter(({ isShared }) => !isShared);
    const work = included.filter(({ count }) => isAgentStep(count));
    if (!work[0]) continue;
    const shared = steps.filter(({ isShared }) => isShared).map(({ number }) => number);
    entries.push({
      id: work[0].key.toString(16).padStart(16, '0').slice(0, 12),
      hash: sha256(included.map(({ key, count }) => `${key} ${count},`).join('')).slice(0, 16),
      session: id,
      format,
      source,
      request,
      tool_calls: sum(work.map(({ count }) => count)),
      pack,
      place,
      range: [start, end],
      shared: shared.length ? shared : undefined,
    });
  }
  return entries;
}

/** Reads the agent's outputs for those entries of one session that are not yet marked as copies. */
function readSegmentOutputs(store: string, entries: IndexEntry[]) {
  const [first] = entries;
  const steps = first ? readSession(getPackPath(store, first.pack), first.place).steps : [];
  return entries
    .filter(({ copy }) => !copy)
    .map((entry) => {
      const [start, end] = entry.range;
      const own = steps.slice(start, end).filter((_, at) => !entry.shared?.includes(start + at));
      return { entry, outputs: listComparableOutputs(own) };
    });
}

/** Marks the segments that two formats both hold. Marking only whole segments keeps ids and hashes. */
function markCopies(store: string, longerLog: IndexEntry[], shorterLog: IndexEntry[]): void {
  const longer = readSegmentOutputs(store, longerLog);
  const shorter = readSegmentOutputs(store, shorterLog);
  for (const { entry } of findCovered(shorter, longer)) entry.copy = true;
  // The shorter log may have been saved later, and so have more of the last segment.
  const unmarked = shorter.filter(({ entry }) => !entry.copy);
  for (const { entry } of findCovered(longer.slice(-1), unmarked)) entry.copy = true;
}

interface IndexedSession {
  entries: IndexEntry[];
  calls: SessionOutline['calls'];
}

function countSession(counts: StoreCounts, { entries, calls }: IndexedSession): void {
  const listed = entries.filter(({ copy }) => !copy);
  const listedSteps = listed.map(
    ({ range, shared = [] }) => calls.slice(...range).filter(isAgentStep).length - shared.length,
  );
  const duplicateSteps = calls.filter(isAgentStep).length - sum(listedSteps);
  counts.segments += listed.length;
  counts.duplicate_steps += duplicateSteps;
  if (listed.length) counts.sessions++;
  else if (duplicateSteps) counts.duplicate_sessions++;
}

function toOpening(session: SessionOutline): SessionOpening {
  const { id, format, began, opening = [], tasks, calls } = session;
  const [first] = tasks;
  const request = first && calls[first.start] === -1 ? first.request : '';
  return { id, format, began, opening, request };
}

/** Summarises each pack. The longest comes first, so that it is the one to own any shared steps. */
function summarizePacks(store: string) {
  const packs = listPacks(store).map((name) => {
    const { weight = 0, sessions = [] } = readOutline(getPackPath(store, name)) ?? {};
    const stepCount = sum(sessions.map(({ calls }) => calls.length));
    const firstId = sessions[0]?.id ?? '';
    return { name, weight, stepCount, firstId, openings: sessions.map(toOpening) };
  });
  // Pack names differ from store to store, so ties are broken by session id.
  return packs.sort((a, b) => b.weight - a.weight || (a.firstId < b.firstId ? -1 : 1));
}

/**
 * Indexes all the stored logs, so that each step of an agent is in exactly one listed segment. The
 * outlines are read several times rather than kept, so that a large store needs little memory.
 */
export function rebuildIndex(store: string): StoreCounts {
  removeOutgrownPacks(store);
  const packs = summarizePacks(store);
  const readSessionOutlines = (name: string) =>
    readOutline(getPackPath(store, name))?.sessions ?? [];
  function* readAllKeys() {
    for (const { name } of packs)
      yield* readSessionOutlines(name).map(({ keys }) => decodeStepKeys(keys));
  }
  const owners = new StepOwnership(sum(packs.map(({ stepCount }) => stepCount)), readAllKeys());
  const copies = findCrossFormatCopies(packs.flatMap(({ openings }) => openings));

  const counts = { sessions: 0, segments: 0, duplicate_sessions: 0, duplicate_steps: 0 };
  const temporaryPath = join(store, `.${indexFile}.tmp`);
  writeFileSync(temporaryPath, '');
  function write(session: IndexedSession): void {
    countSession(counts, session);
    appendFileSync(temporaryPath, joinLines(session.entries.map((each) => JSON.stringify(each))));
  }

  // A session with a copy in another format is written last, once the entries of both are known.
  const hasCopy = new Set(copies.flat());
  const deferred = new Map<SessionOpening, IndexedSession>();
  const getDeferred = (opening: SessionOpening) => deferred.get(opening) as IndexedSession;
  for (const { name, openings } of packs) {
    for (const [at, session] of readSessionOutlines(name).entries()) {
      const indexed = { entries: createEntries(name, session, owners), calls: session.calls };
      const opening = openings[at] as SessionOpening;
      if (hasCopy.has(opening)) deferred.set(opening, indexed);
      else write(indexed);
    }
  }
  for (const [longer, shorter] of copies)
    markCopies(store, getDeferred(longer).entries, getDeferred(shorter).entries);
  for (const opening of hasCopy) write(getDeferred(opening));
  renameSync(temporaryPath, join(store, indexFile));
  return counts;
}
