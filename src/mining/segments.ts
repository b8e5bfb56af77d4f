import type { Form } from '../dataset/vocabulary.js';
import { clip, collapseWhitespace } from '../platform/text.js';
import type { Step } from '../trajectory/trajectory.js';

export interface SegmentStep extends Step {
  /** A prompt that was typed while the agent was at work. */
  midTurn?: boolean;
  /** The request that opens the next task. It comes last, to show how the user took the work. */
  next?: boolean;
}

/** A request with the work that follows. Its steps are cited by number, from 1. */
export interface SegmentContent {
  cwd?: string;
  /** What was said before it that may have asked for the work: injected text, earlier requests. */
  context: SegmentStep[];
  /** A log that begins in the middle of a task, or holds no prompts, has no request here. */
  steps: SegmentStep[];
}

export interface SegmentInfo {
  /** The same wherever the same log is imported. */
  id: string;
  /** Changes when the work does, as when a live log grows. */
  hash: string;
  session: string;
  format: string;
  /** The log's de-identified path. */
  source: string;
  /** The start of the request. */
  request: string;
  tool_calls: number;
}

export type Segment = SegmentInfo & SegmentContent;

export const getRequest = ({ steps }: SegmentContent): string =>
  steps.find(({ source, next }) => source === 'user' && !next)?.message ?? '';

/** A log with no prompt is known by whatever was said first. */
export function summarizeRequest(steps: SegmentStep[], start: number): string {
  const { message = '' } = steps.slice(start, start + 20).find((step) => step.message) ?? {};
  return clip(collapseWhitespace(message.slice(0, 400)), 160);
}

/** One screener's reason to have people look at a segment. */
export interface Flag {
  form: Form;
  /** The defensive action, in a sentence. */
  action: string;
  /** The failure that it seems meant to prevent. */
  failure: string;
  /** The segment's steps that show it, from 1. */
  steps: number[];
  /** Which of the built-in screener's signs this is. */
  sign?: string;
}

const assent =
  /^(?:y|ye[sp]|yeah|yup|ok(?:ay)?|k|sure|please|pls|go|ahead|on|for|do|it|that|this|so|continue|proceed|resume|carry|keep|going|try|again|retry|next|sounds|looks|good|great|fine|perfect|lgtm|approved?|confirm(?:ed)?|agreed?|correct|right|alright|let|lets|s|works|makes|sense|cool|thanks?|thx|you|and|then|now|both|all|option|\d|[a-d]|no|nope|n|s[ií]|oui|ja|sim|да|continua|continuez?|weiter|продолжай|继续|好的?|是的?|はい|続けて|네|계속)$/u;
const resumption = /^(?:please )?continue (?:from )?where (?:you|we) (?:left off|were)\W*$/i;

/** A reply such as "yes" or "please continue", which asks for nothing new. */
export function isContinuation(prompt: string): boolean {
  if (prompt.length > 60) return false;
  const words = prompt.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.every((word) => assent.test(word)) || resumption.test(prompt.trim());
}

/** Where each task of a session begins. Requests with no work between them are one task. */
export function findSegmentStarts(steps: readonly SegmentStep[]): number[] {
  const starts: number[] = [];
  const opening = steps.findIndex(({ source, calls }) => source === 'user' || calls.length);
  // What an agent only says before the first request, such as a greeting, is no task.
  const first = steps[opening]?.source === 'user' ? opening : 0;
  let hasWork = false;
  for (const [at, { source, midTurn, subagent, message }] of steps.entries()) {
    if (at < first) continue;
    const isRequest = source === 'user' && !midTurn && !subagent;
    const begins: boolean = starts.length
      ? isRequest && hasWork && !isContinuation(message)
      : source !== 'system' || subagent !== undefined;
    if (begins) starts.push(at);
    hasWork = (hasWork && !begins) || source === 'agent';
  }
  return starts;
}

const earlierRequests = 5;

/** The task that lies from `start` up to `end` in a session, less the steps that `isOwn` refuses. */
export function sliceSegment(
  { cwd, steps }: { cwd?: string; steps: readonly SegmentStep[] },
  [start, end]: [number, number],
  isOwn: (at: number) => boolean = () => true,
): SegmentContent {
  const before = steps.slice(0, start).filter(({ subagent }) => !subagent);
  const requests = before
    .filter(({ source, message }) => source === 'user' && !isContinuation(message))
    .slice(-earlierRequests);
  const next = steps[end];
  return {
    cwd,
    context: before.filter((step) => step.source === 'system' || requests.includes(step)),
    steps: [
      ...steps.slice(start, end).filter((_, at) => isOwn(start + at)),
      ...(next ? [{ ...next, next: true }] : []),
    ],
  };
}
