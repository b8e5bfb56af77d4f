// Recognises one session that was saved in two formats, such as Claude Code's own file and
// SpecStory's export of it. Their steps share no ids and are divided differently, so the sessions
// are compared by the agent's outputs: the messages that it wrote and the commands that it ran.
import { groupBy, union } from '../../platform/collections.js';
import { sha256 } from '../../platform/hash.js';
import { blurPlaceholders } from '../privacy/spans.js';
import type { SegmentStep } from '../segments.js';
import type { SessionOutline } from './packs.js';
import { decodeStepKeys, stepsToIdentify } from './step-keys.js';

/** Formats differ in their spacing, and in the lines and code fences that they add. */
export const stripLayout = (text: string): string =>
  blurPlaceholders(text).replace(/[\s`]|-{3,}/g, '');

/** Any agent may answer "Done." or "yes", so a shorter message tells nothing about its session. */
export const minDistinctiveLength = 12;

/** Whether a message is so long that two runs would hardly both write it. */
export const isRemark = (text: string): boolean => text.length >= 40;

const hashFirst = (texts: string[]): string[] =>
  texts.slice(0, stepsToIdentify).map((text) => sha256(text).slice(0, 8));

/** Summarises how a session starts, so that its copies can be found without reading its text. */
export function describeOpening(
  steps: SegmentStep[],
): Pick<SessionOutline, 'opening' | 'remarks' | 'began'> {
  const own = steps.filter(({ source, subagent }) => source === 'agent' && !subagent);
  // Each format spells a tool's name and arguments in its own way, so only commands are compared.
  const outputs = own.flatMap(({ message, calls }) => [
    message.length < minDistinctiveLength ? '' : message,
    ...calls.map(({ command = '' }) => command),
  ]);
  return {
    opening: hashFirst(outputs.map(stripLayout).filter(Boolean)),
    remarks: hashFirst(union(own.map(({ message }) => stripLayout(message)).filter(isRemark))),
    began: own[0]?.timestamp,
  };
}

/** Some formats round their times, and some stamp a step when it ends. */
const maxTimeApartMs = 5 * 60_000;

export const areTimesApart = (a = '', b = ''): boolean =>
  Math.abs(Date.parse(a) - Date.parse(b)) > maxTimeApartMs;

export interface SessionOpening extends Pick<SessionOutline, 'id' | 'format' | 'began' | 'keys'> {
  opening: string[];
  remarks: string[];
  /** The first request. It is empty in a log that records no prompts. */
  request: string;
}

/** Two forks share only their first steps. Logs that share a step after they differ are copies. */
function haveGaps(a: SessionOpening, b: SessionOpening): boolean {
  const [first, second] = [decodeStepKeys(a.keys), decodeStepKeys(b.keys)];
  const parting = first.findIndex((key, at) => key !== second[at]);
  if (parting < 0) return false;
  const later = new Set(second.subarray(parting));
  return first.subarray(parting).some((key) => later.has(key));
}

/** Whether two logs of one session can each hold the same request with steps that the other lacks. */
export const canMerge = (a: SessionOpening, b: SessionOpening): boolean =>
  a.format !== b.format || (a.id === b.id && haveGaps(a, b));

function isSameSession(a: SessionOpening, b: SessionOpening): boolean {
  if (a.id === b.id) return true;
  if (areTimesApart(a.began, b.began)) return false;
  const hasRequests = !!a.request && !!b.request;
  if (hasRequests && stripLayout(a.request) !== stripLayout(b.request)) return false;
  // A log may lack one of the first steps. One remark is too few, as a model has stock openings.
  if (a.remarks.filter((remark) => b.remarks.includes(remark)).length > 1) return true;
  const length = Math.min(a.opening.length, b.opening.length);
  if (a.opening.slice(0, length).some((output, at) => output !== b.opening[at])) return false;
  // Unrelated runs of one task often share a first command, such as `ls`.
  return hasRequests ? length > 1 : length === stepsToIdentify;
}

/** Finds the groups of sessions that are copies of each other. Each group keeps the list's order. */
export function groupCopies(sessions: SessionOpening[]): SessionOpening[][] {
  const groups = new Map<SessionOpening, SessionOpening[]>();
  function join(a: SessionOpening, b: SessionOpening): void {
    if (groups.has(a) && groups.get(a) === groups.get(b)) return;
    const group = [...(groups.get(a) ?? [a]), ...(groups.get(b) ?? [b])];
    for (const session of group) groups.set(session, group);
  }
  const clues = sessions.flatMap((session) => {
    const { id, opening, remarks } = session;
    return union([id], opening.slice(0, 1), remarks).map((clue) => ({ clue, session }));
  });
  for (const [clue, found] of groupBy(clues, ({ clue }) => clue)) {
    const formats = [...groupBy(found, ({ session }) => session.format).values()];
    for (const [at, alike] of formats.entries()) {
      const others = formats.slice(at + 1).flat();
      const fullest = alike[0]?.session as SessionOpening;
      for (const { session } of alike) {
        if (clue === session.id && canMerge(fullest, session)) join(fullest, session);
        for (const other of others)
          if (isSameSession(session, other.session)) join(session, other.session);
      }
    }
  }
  const copies = sessions.filter((session) => groups.has(session));
  return [...groupBy(copies, (session) => groups.get(session)).values()];
}
