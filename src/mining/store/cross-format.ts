import { groupBy } from '../../platform/collections.js';
import { sha256 } from '../../platform/hash.js';
import type { SegmentStep } from '../segments.js';
import type { SessionOutline } from './packs.js';
import { tellingMoves } from './step-keys.js';

// Twins are one session in two formats, such as Claude Code's file and SpecStory's export. Their
// steps share no ids and are divided differently, so they are compared by their moves: what the
// agent said and what it ran.

/** Formats differ in their spacing and in the rules and fences that they draw. */
const stripLayout = (text: string): string => text.replace(/[\s`]|-{3,}/g, '');

/** Each format spells a tool's name and arguments in its own way, so such calls are only counted. */
const otherCall = 'other call';

export const listPortableMoves = (steps: SegmentStep[]): string[] =>
  steps
    .filter(({ source }) => source === 'agent')
    .flatMap(({ message, calls }) => [
      stripLayout(message),
      ...calls.map(({ command }) => (command ? stripLayout(command) : otherCall)),
    ])
    .filter(Boolean);

/** Any agent may answer "Done." or "yes", so a shorter message tells nothing about its session. */
const shortestTellingMessage = 12;

/** What it takes to find twins without reading their text. */
export function describeOpening(steps: SegmentStep[]): Pick<SessionOutline, 'opening' | 'began'> {
  const own = steps.filter(({ source, subagent }) => source === 'agent' && !subagent);
  const telling = own.map((step) =>
    step.message.length < shortestTellingMessage ? { ...step, message: '' } : step,
  );
  const opening = listPortableMoves(telling)
    .filter((move) => move !== otherCall)
    .slice(0, tellingMoves)
    .map((move) => sha256(move).slice(0, 8));
  return { opening, began: own[0]?.timestamp };
}

/** Some formats round their times, and some stamp a step when it ends. */
const mostTimeApartMs = 5 * 60_000;

export interface SessionOpening extends Pick<SessionOutline, 'id' | 'format' | 'began'> {
  opening: string[];
  /** The first request. It is empty in a log that records no prompts. */
  request: string;
}

function areTwins(a: SessionOpening, b: SessionOpening): boolean {
  if (a.format === b.format) return false;
  if (a.id === b.id) return true;
  if (Math.abs(Date.parse(a.began ?? '') - Date.parse(b.began ?? '')) > mostTimeApartMs)
    return false;
  const length = Math.min(a.opening.length, b.opening.length);
  if (a.opening.slice(0, length).some((move, at) => move !== b.opening[at])) return false;
  if (!a.request || !b.request) return length === tellingMoves;
  // Unrelated runs of one task often share a first move, such as `ls`.
  return length > 1 && stripLayout(a.request) === stripLayout(b.request);
}

/** Each two sessions that are twins, in the order in which they were given. */
export function findTwins<T extends SessionOpening>(sessions: T[]): [T, T][] {
  const byId = groupBy(sessions, ({ id }) => id);
  const byFirstMove = groupBy(sessions, ({ id, opening }) => opening[0] ?? id);
  const twins: [T, T][] = [];
  for (const group of [...byId.values(), ...byFirstMove.values()]) {
    if (group.every(({ format }) => format === group[0]?.format)) continue;
    for (const [at, first] of group.entries())
      for (const second of group.slice(at + 1))
        if (areTwins(first, second)) twins.push([first, second]);
  }
  return twins;
}

/** The segments whose every move is also among `held`. Each held move answers for one other. */
export function findCovered<T extends { moves: string[] }>(segments: T[], held: T[]): T[] {
  const countMoves = (moves: string[]) =>
    Array.from(groupBy(moves, String), ([move, uses]) => [move, uses.length] as const);
  const left = new Map(countMoves(held.flatMap(({ moves }) => moves)));
  return segments.filter(({ moves }) => {
    const rest = countMoves(moves).map(([move, n]) => [move, (left.get(move) ?? 0) - n] as const);
    if (rest.some(([, count]) => count < 0)) return false;
    for (const [move, count] of rest) left.set(move, count);
    return true;
  });
}
