// A segment is one request from an agent's log, together with the work that followed it. Segments
// are what screeners flag, people code and clustering groups. This file defines them, and finds
// where they start in a session.
import type { Form } from '../dataset/vocabulary.js';
import { clip, collapseWhitespace } from '../platform/text.js';
import type { Step } from '../trajectory/trajectory.js';

export interface SegmentStep extends Step {
  /** Marks a prompt that was typed while the agent was working. */
  midTurn?: boolean;
  /** Marks the request that starts the next segment. It is included last, to show how the user reacted. */
  next?: boolean;
}

/** The text of a segment. Flags refer to its steps by number, starting from 1. */
export interface SegmentContent {
  cwd?: string;
  /** Earlier requests and the harness's instructions, either of which may have asked for the work. */
  context: SegmentStep[];
  /** The first step is the request, unless the log starts mid-task or records no prompts. */
  steps: SegmentStep[];
}

export interface SegmentInfo {
  /** The id is the same wherever the log is imported. */
  id: string;
  /** The hash changes when the log's own steps do, as when it grows. Steps from a copy leave it. */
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

/** The start of the request, or of the first message if the log records no prompts. */
export function summarizeRequest(steps: SegmentStep[], start: number): string {
  const { message = '' } = steps.slice(start, start + 20).find((step) => step.message) ?? {};
  return clip(collapseWhitespace(message.slice(0, 400)), 160);
}

/** A screener's reason for having people look at a segment. */
export interface Flag {
  form: Form;
  /** The defensive action, in a sentence. */
  action: string;
  /** The failure that the action seems meant to prevent. */
  failure: string;
  /** The numbers of the segment's steps that show the action. */
  steps: number[];
  /** The id of the built-in screener's detector that raised the flag. */
  sign?: string;
}

const assentWord =
  /^(?:y|ye[sp]|yeah|yup|ok(?:ay)?|k|sure|please|pls|go|ahead|on|for|do|it|that|this|so|continue|proceed|resume|carry|keep|going|try|again|retry|next|sounds|looks|good|great|fine|perfect|lgtm|approved?|confirm(?:ed)?|agreed?|correct|right|alright|let|lets|s|works|makes|sense|cool|thanks?|thx|you|and|then|now|both|all|option|\d|[a-d]|no|nope|n|s[ií]|oui|ja|sim|да|continua|continuez?|weiter|продолжай|继续|好的?|是的?|はい|続けて|네|계속)$/u;
const resumeRequest = /^(?:please )?continue (?:from )?where (?:you|we) (?:left off|were)\W*$/i;

/** Whether a prompt asks for nothing new, like "yes" or "please continue". */
export function isContinuation(prompt: string): boolean {
  if (prompt.length > 60) return false;
  const words = prompt.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.every((word) => assentWord.test(word)) || resumeRequest.test(prompt.trim());
}

/** Finds the step at which each segment starts. Requests with no work between them share a segment. */
export function findSegmentStarts(steps: readonly SegmentStep[]): number[] {
  const starts: number[] = [];
  // Whatever the agent merely says before the first request, such as a greeting, is skipped.
  const opening = steps.findIndex(({ source, calls }) => source === 'user' || calls.length);
  const first = steps[opening]?.source === 'user' ? opening : 0;
  let hasWork = false;
  for (const [at, { source, midTurn, subagent, message }] of steps.entries()) {
    if (at < first) continue;
    const isRequest = source === 'user' && !midTurn && !subagent;
    const isStart = starts.length
      ? isRequest && hasWork && !isContinuation(message)
      : source !== 'system' || subagent !== undefined;
    if (isStart) {
      starts.push(at);
      hasWork = false;
    }
    if (source === 'agent') hasWork = true;
  }
  return starts;
}

const maxEarlierRequests = 5;

/** Lists the harness's instructions and the last requests before the segment that begins at `start`. */
export function listContext(steps: readonly SegmentStep[], start: number): SegmentStep[] {
  const before = steps.slice(0, start).filter(({ subagent }) => !subagent);
  const requests = before
    .filter(({ source, message }) => source === 'user' && !isContinuation(message))
    .slice(-maxEarlierRequests);
  return before.filter((step) => step.source === 'system' || requests.includes(step));
}
