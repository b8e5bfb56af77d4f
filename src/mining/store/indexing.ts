// Builds the store's index, which lists every segment of every pack. Work that several logs share
// is listed only once.
import { appendFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../platform/collections.js';
import { sha256 } from '../../platform/hash.js';
import { joinLines } from '../../platform/text.js';
import { sum } from '../../stats/summary.js';
import { canMerge, groupCopies, type SessionOpening } from './cross-format.js';
import { indexFile, listStepPlaces, messagePart, type IndexEntry } from './entries.js';
import { mergeCopies } from './merging.js';
import { listPacks, getPackPath, readOutline, readSession, type SessionOutline } from './packs.js';
import type { StoreCounts } from './state.js';
import { decodeStepKeys, StepOwnership, stepsToIdentify } from './step-keys.js';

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

interface IndexedSession {
  opening: SessionOpening;
  entries: IndexEntry[];
  session: PackedSession;
}

const isListed = ({ copy }: IndexEntry): boolean => !copy;

/** Finds the log under which this one counts as a session. A fork is a session of its own. */
const findFullestLog = (logs: IndexedSession[], log: IndexedSession): IndexedSession =>
  logs.find(
    (other) =>
      other === log || (other.entries.some(isListed) && canMerge(other.opening, log.opening)),
  ) ?? log;

/** Merges the entries of a session's logs. The listed entries take the id of the fullest log. */
function mergeLogs(logs: IndexedSession[]): void {
  const copies = logs.map(({ opening, entries, session: { path, place, tasks } }) => {
    const starts = tasks.map(({ start }) => start);
    return { opening, entries, starts, steps: readSession(path, place).steps };
  });
  mergeCopies(copies);
  for (const log of logs) {
    const { session } = findFullestLog(logs, log);
    for (const entry of log.entries.filter(isListed)) {
      const parts = entry.added?.flatMap((step) => step.parts) ?? [];
      entry.tool_calls += parts.filter((part) => part !== messagePart).length;
      entry.session = session.id;
    }
  }
}

/** Counts the logs of one session. */
function countSession(counts: StoreCounts, logs: IndexedSession[]): void {
  const listed = logs.flatMap(({ entries }) => entries).filter(isListed);
  const addedFrom = groupBy(
    listed.flatMap(({ added = [] }) => added),
    ({ from }) => from,
  );
  let logsWithWork = 0;
  for (const { entries, session } of logs) {
    const isWork = (step: number) => isAgentStep(session.calls[step] ?? -1);
    const shown = entries.flatMap((entry) =>
      entry.copy
        ? (addedFrom.get(entry.id) ?? [])
        : listStepPlaces(entry, {}).filter(({ step }) => step < entry.range[1]),
    );
    const steps = session.calls.filter(isAgentStep).length;
    counts.duplicate_steps += steps - new Set(shown.map(({ step }) => step).filter(isWork)).size;
    if (steps) logsWithWork++;
  }
  const withListed = logs.filter(({ entries }) => entries.some(isListed));
  const sessions = new Set(withListed.map((log) => findFullestLog(logs, log))).size;
  counts.segments += listed.length;
  counts.sessions += sessions;
  counts.duplicate_sessions += logsWithWork - sessions;
}

function toOpening(session: SessionOutline): SessionOpening {
  const { id, format, began, keys, opening = [], remarks = [], tasks, calls } = session;
  const [first] = tasks;
  const request = first && calls[first.start] === -1 ? first.request : '';
  return { id, format, began, keys, opening, remarks, request };
}

/** Summarises each pack. The longest comes first, so that it is the one to own any shared steps. */
function summarizePacks(store: string) {
  const packs = listPacks(store).map((name) => {
    const { weight = 0, sessions = [] } = readOutline(getPackPath(store, name)) ?? {};
    const stepCount = sum(sessions.map(({ calls }) => calls.length));
    return { name, weight, stepCount, openings: sessions.map(toOpening) };
  });
  // Pack names differ from store to store, so ties are broken by the content.
  const describe = ({ openings: [first] }: (typeof packs)[number]) =>
    [first?.id, first?.format, first?.keys].join(' ');
  return packs.sort((a, b) => b.weight - a.weight || (describe(a) < describe(b) ? -1 : 1));
}

/**
 * Indexes all the stored logs, so that each step of an agent is in exactly one listed segment. The
 * outlines are read several times rather than kept, so that a large store needs little memory.
 */
export function rebuildIndex(store: string): StoreCounts {
  removeOutgrownPacks(store);
  const packs = summarizePacks(store);
  const allOpenings = packs.flatMap(({ openings }) => openings);
  function* readAllKeys() {
    for (const { keys } of allOpenings) yield decodeStepKeys(keys);
  }
  const owners = new StepOwnership(sum(packs.map(({ stepCount }) => stepCount)), readAllKeys());
  const groups = groupCopies(allOpenings);

  const counts = { sessions: 0, segments: 0, duplicate_sessions: 0, duplicate_steps: 0 };
  const temporaryPath = join(store, `.${indexFile}.tmp`);
  writeFileSync(temporaryPath, '');
  function write(logs: IndexedSession[]): void {
    countSession(counts, logs);
    const lines = logs.flatMap(({ entries }) => entries).map((each) => JSON.stringify(each));
    appendFileSync(temporaryPath, joinLines(lines));
  }

  // A session with several logs is written last, once the entries of all of them are known.
  const hasCopy = new Set(groups.flat());
  const deferred = new Map<SessionOpening, IndexedSession>();
  for (const { name, openings } of packs) {
    const path = getPackPath(store, name);
    for (const [at, session] of (readOutline(path)?.sessions ?? []).entries()) {
      const entries = createEntries(name, session, owners);
      const log = {
        opening: openings[at] as SessionOpening,
        entries,
        session: { ...session, path },
      };
      if (hasCopy.has(log.opening)) deferred.set(log.opening, log);
      else write([log]);
    }
  }
  for (const group of groups) {
    const logs = group.map((opening) => deferred.get(opening) as IndexedSession);
    mergeLogs(logs);
    write(logs);
  }
  renameSync(temporaryPath, join(store, indexFile));
  return counts;
}
