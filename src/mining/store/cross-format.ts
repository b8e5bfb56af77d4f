// Recognises one session that was saved in two formats, such as Claude Code's own file and
// SpecStory's export of it. Their steps share no ids and are divided differently, so the sessions
// are compared by the agent's outputs: the messages that it wrote and the commands that it ran.
import { countOccurrences, groupBy } from '../../platform/collections.js';
import { sha256 } from '../../platform/hash.js';
import type { SegmentStep } from '../segments.js';
import type { SessionOutline } from './packs.js';
import { stepsToIdentify } from './step-keys.js';

/** Formats differ in their spacing, and in the lines and code fences that they add. */
const stripLayout = (text: string): string => text.replace(/[\s`]|-{3,}/g, '');

/** Each format spells a tool's name and arguments in its own way, so such calls are only counted. */
const otherCall = 'other call';

/** Lists the agent's messages and commands in a form that does not depend on the log's format. */
export const listComparableOutputs = (steps: SegmentStep[]): string[] =>
  steps
    .filter(({ source }) => source === 'agent')
    .flatMap(({ message, calls }) => [
      stripLayout(message),
      ...calls.map(({ command }) => (command ? stripLayout(command) : otherCall)),
    ])
    .filter(Boolean);

/** Any agent may answer "Done." or "yes", so a shorter message tells nothing about its session. */
const minDistinctiveLength = 12;

/** Summarises how a session starts, so that its copies can be found without reading its text. */
export function describeOpening(steps: SegmentStep[]): Pick<SessionOutline, 'opening' | 'began'> {
  const own = steps.filter(({ source, subagent }) => source === 'agent' && !subagent);
  const distinctive = own.map((step) =>
    step.message.length < minDistinctiveLength ? { ...step, message: '' } : step,
  );
  const opening = listComparableOutputs(distinctive)
    .filter((output) => output !== otherCall)
    .slice(0, stepsToIdentify)
    .map((output) => sha256(output).slice(0, 8));
  return { opening, began: own[0]?.timestamp };
}

/** Some formats round their times, and some stamp a step when it ends. */
const maxTimeApartMs = 5 * 60_000;

export interface SessionOpening extends Pick<SessionOutline, 'id' | 'format' | 'began'> {
  opening: string[];
  /** The first request. It is empty in a log that records no prompts. */
  request: string;
}

function isSameSession(a: SessionOpening, b: SessionOpening): boolean {
  if (a.format === b.format) return false;
  if (a.id === b.id) return true;
  if (Math.abs(Date.parse(a.began ?? '') - Date.parse(b.began ?? '')) > maxTimeApartMs)
    return false;
  const length = Math.min(a.opening.length, b.opening.length);
  if (a.opening.slice(0, length).some((output, at) => output !== b.opening[at])) return false;
  if (!a.request || !b.request) return length === stepsToIdentify;
  // Unrelated runs of one task often share a first command, such as `ls`.
  return length > 1 && stripLayout(a.request) === stripLayout(b.request);
}

/** Finds every two sessions that are copies in different formats. The earlier in the list comes first. */
export function findCrossFormatCopies<T extends SessionOpening>(sessions: T[]): [T, T][] {
  const byId = groupBy(sessions, ({ id }) => id);
  const byFirstOutput = groupBy(sessions, ({ id, opening }) => opening[0] ?? id);
  const copies: [T, T][] = [];
  for (const group of [...byId.values(), ...byFirstOutput.values()]) {
    if (group.every(({ format }) => format === group[0]?.format)) continue;
    for (const [at, first] of group.entries())
      for (const second of group.slice(at + 1))
        if (isSameSession(first, second)) copies.push([first, second]);
  }
  return copies;
}

/** Finds the segments whose outputs all occur in `others`. Each output there can be matched only once. */
export function findCovered<T extends { outputs: string[] }>(segments: T[], others: T[]): T[] {
  const unmatched = countOccurrences(others.flatMap(({ outputs }) => outputs));
  const countUnmatched = (output: string) => unmatched.get(output) ?? 0;
  return segments.filter(({ outputs }) => {
    const needed = [...countOccurrences(outputs)];
    if (needed.some(([output, count]) => count > countUnmatched(output))) return false;
    for (const [output, count] of needed) unmatched.set(output, countUnmatched(output) - count);
    return true;
  });
}
