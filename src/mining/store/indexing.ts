import { appendFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { groupBy } from '../../platform/collections.js';
import { sha256 } from '../../platform/hash.js';
import { sum } from '../../stats/summary.js';
import type { SegmentInfo } from '../segments.js';
import { findCovered, findTwins, listPortableMoves } from './cross-format.js';
import {
  listPacks,
  packPath,
  readOutline,
  readSession,
  type Outline,
  type SessionOutline,
} from './packs.js';
import type { StoreCounts } from './state.js';
import { decodeStepKeys, StepOwnership, tellingMoves } from './step-keys.js';

/** A line of segments.jsonl. */
export interface IndexEntry extends SegmentInfo {
  pack: string;
  place: [number, number];
  /** Where it starts and ends among its session's steps. */
  range: [number, number];
  /** Those of its steps that count in another session. */
  shared?: number[];
  /** Its work counts in a log of another format. It is not listed, but its id still opens it. */
  copy?: true;
}

export const indexFile = 'segments.jsonl';

type PackedSession = SessionOutline & { path: string };

/** What the agent said and called, in order, and none of the results, which may have come later. */
const listMoves = ({ path, place }: PackedSession): string[] =>
  readSession(path, place)
    .steps.filter(({ source }) => source === 'agent')
    .flatMap(({ message, calls }) => [
      message,
      ...calls.map((call) => JSON.stringify([call.tool, call.arguments])),
    ])
    .filter(Boolean);

/**
 * Another run that was saved under the same name may open alike, and so have the same id. A later
 * move tells the two apart. In a log without ids, keys are final only after the telling moves, so a
 * shorter session is compared by its text.
 */
function grewInto(early: PackedSession, late: PackedSession): boolean {
  const moves = early.calls.flatMap((calls, at) => (calls >= 0 ? [at] : []));
  if (moves.length > tellingMoves)
    return decodeStepKeys(late.keys).includes(
      decodeStepKeys(early.keys)[moves[tellingMoves - 1] ?? 0] ?? 0n,
    );
  const later = listMoves(late);
  return listMoves(early).every((move, at) => later[at]?.startsWith(move));
}

/** A log that has only grown since it was imported leaves no need for its earlier pack. */
function dropOutgrown(store: string): void {
  for (const names of groupBy(listPacks(store), (name) => name.split('-')[0]).values()) {
    if (names.length < 2) continue;
    const versions = names.map((name) => ({ name, outline: readOutline(packPath(store, name)) }));
    versions.sort((a, b) => (b.outline?.weight ?? -1) - (a.outline?.weight ?? -1));
    const held = new Map<string, PackedSession[]>();
    const isHeld = (early: PackedSession) =>
      held.get(early.id)?.some((late) => grewInto(early, late));
    for (const [at, { name, outline }] of versions.entries()) {
      const path = packPath(store, name);
      const sessions = (outline?.sessions ?? []).map((session) => ({ ...session, path }));
      if (at && sessions.every(isHeld)) rmSync(path);
      else for (const each of sessions) held.set(each.id, [...(held.get(each.id) ?? []), each]);
    }
  }
}

function entriesOf(pack: string, session: SessionOutline, keys: BigUint64Array, isOwn: boolean[]) {
  const { id, format, source, place, calls, tasks } = session;
  return tasks.flatMap(({ start, request }, at): IndexEntry[] => {
    const end = tasks[at + 1]?.start ?? calls.length;
    const [work, shared]: [number[], number[]] = [[], []];
    let text = '';
    for (let step = start; step < end; step++) {
      const isAgents = (calls[step] ?? -1) >= 0;
      // What was said to the agent stays with each branch that follows from it.
      if (isAgents) (isOwn[step] ? work : shared).push(step);
      if (!isAgents || isOwn[step]) text += `${keys[step] ?? ''} ${calls[step] ?? ''},`;
    }
    if (work[0] === undefined) return [];
    return [
      {
        id: (keys[work[0]] ?? 0n).toString(16).padStart(16, '0').slice(0, 12),
        hash: sha256(text).slice(0, 16),
        session: id,
        format,
        source,
        request,
        tool_calls: sum(work.map((step) => calls[step] ?? 0)),
        pack,
        place,
        range: [start, end],
        ...(shared.length && { shared }),
      },
    ];
  });
}

/** The entries of one session that still count, each with the moves of its own steps. */
function readMoves(store: string, entries: IndexEntry[]) {
  const [first] = entries;
  const steps = first ? readSession(packPath(store, first.pack), first.place).steps : [];
  return entries
    .filter(({ copy }) => !copy)
    .map((entry) => {
      const [start, end] = entry.range;
      const own = steps.slice(start, end).filter((_, at) => !entry.shared?.includes(start + at));
      return { entry, moves: listPortableMoves(own) };
    });
}

/** Only whole segments are marked, so that no id or hash changes. */
function markCopies(store: string, fuller: IndexEntry[], lesser: IndexEntry[]): void {
  const [first, second] = [readMoves(store, fuller), readMoves(store, lesser)];
  for (const { entry } of findCovered(second, first)) entry.copy = true;
  // The lesser log may have been saved later, and so hold more of the last task.
  const rest = second.filter(({ entry }) => !entry.copy);
  for (const { entry } of findCovered(first.slice(-1), rest)) entry.copy = true;
}

/** Lists the segments of all stored logs, so that each step of an agent is in one of them. */
export function rebuildIndex(store: string): StoreCounts {
  dropOutgrown(store);
  const outlineOf = (name: string): Pick<Outline, 'weight' | 'sessions'> =>
    readOutline(packPath(store, name)) ?? { weight: 0, sessions: [] };
  const packs = listPacks(store).map((name) => {
    const { weight, sessions } = outlineOf(name);
    const steps = sum(sessions.map(({ calls }) => calls.length));
    const candidates = sessions.map(({ id, format, began, opening = [], tasks: [task], calls }) => {
      const request = task && calls[task.start] === -1 ? task.request : '';
      return {
        id,
        format,
        began,
        opening,
        request,
        entries: [] as IndexEntry[],
        calls: [] as number[],
      };
    });
    return { name, weight, steps, first: sessions[0]?.id ?? '', candidates };
  });
  // Pack names depend on the store, and the order must not.
  packs.sort((a, b) => b.weight - a.weight || (a.first < b.first ? -1 : 1));
  function* everyKey() {
    for (const { name } of packs)
      yield* outlineOf(name).sessions.map(({ keys }) => decodeStepKeys(keys));
  }
  const repeats = new StepOwnership(sum(packs.map(({ steps }) => steps)), everyKey());

  const counts = { sessions: 0, segments: 0, duplicate_sessions: 0, duplicate_steps: 0 };
  const draft = join(store, `.${indexFile}.tmp`);
  writeFileSync(draft, '');
  let text = '';
  function write(entries: IndexEntry[], calls: number[]) {
    const listed = entries.filter(({ copy }) => !copy);
    const countSteps = (part: number[]) => part.filter((count) => count >= 0).length;
    const own = listed.map(
      (each) => countSteps(calls.slice(...each.range)) - (each.shared?.length ?? 0),
    );
    const shared = countSteps(calls) - sum(own);
    counts.segments += listed.length;
    counts.duplicate_steps += shared;
    if (listed.length) counts.sessions++;
    else if (shared) counts.duplicate_sessions++;
    for (const entry of entries) text += `${JSON.stringify(entry)}\n`;
    if (text.length < 2 ** 18) return;
    appendFileSync(draft, text);
    text = '';
  }

  // Twins are written last, when the entries of both are known.
  const twins = findTwins(packs.flatMap(({ candidates }) => candidates));
  const waiting = new Set(twins.flat());
  for (const { name, candidates } of packs) {
    for (const [at, session] of outlineOf(name).sessions.entries()) {
      const keys = decodeStepKeys(session.keys);
      const isOwn = repeats.claim(keys);
      const entries = entriesOf(name, session, keys, isOwn);
      const twin = candidates[at];
      if (twin && waiting.has(twin)) Object.assign(twin, { entries, calls: session.calls });
      else write(entries, session.calls);
    }
  }
  for (const [fuller, lesser] of twins) markCopies(store, fuller.entries, lesser.entries);
  for (const { entries, calls } of waiting) write(entries, calls);
  appendFileSync(draft, text);
  renameSync(draft, join(store, indexFile));
  return counts;
}
