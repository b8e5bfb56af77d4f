import { isUnder } from '../platform/paths.js';
import type { Step } from './trajectory.js';
import { walk, type Visit } from './walk.js';
import { writeTargets } from './write-targets.js';

export interface Write {
  step: number;
  /** Relative to the workspace when it is inside; otherwise absolute, or starting with "~/". */
  path: string;
  /** The command that wrote it, or the path as the tool was given it. */
  quote: string;
}

/** What one use of a write tool, or one simple command, wrote. Streams and devices are no files. */
export function writesAt({ step, call, command, place }: Visit): Write[] {
  const targets = command ? [...writeTargets(command.argv), ...command.redirects] : call.wrote;
  return (targets ?? [])
    .filter((target) => target !== '-')
    .map((target) => ({ step, path: place(target), quote: command?.quote ?? target }))
    .filter(({ path }) => !isUnder('/dev', path));
}

/** Every target of a write tool or a shell write, read from the commands and not from the disk. */
export const writesOf = (steps: Step[], workspace: string): Write[] =>
  Array.from(walk(steps, workspace), writesAt).flat();
