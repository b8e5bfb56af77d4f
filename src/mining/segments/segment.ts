import { clip, collapseWhitespace } from '../../platform/text.js';
import type { Step } from '../../trajectory/trajectory.js';

export interface SegmentStep extends Step {
  /** A prompt that was typed while the agent was at work. */
  midTurn?: boolean;
  /** The request that opens the next task. It comes last, to show how the user took the work. */
  next?: boolean;
}

/** A request with the work that follows. Its steps are cited by number, from 1. */
export interface Task {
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

export type Segment = SegmentInfo & Task;

export const requestOf = ({ steps }: Task): string =>
  steps.find(({ source, next }) => source === 'user' && !next)?.message ?? '';

/** A log with no prompt is known by whatever was said first. */
export function requestAt(steps: SegmentStep[], start: number): string {
  const { message = '' } = steps.slice(start, start + 20).find((step) => step.message) ?? {};
  return clip(collapseWhitespace(message.slice(0, 400)), 160);
}
