// A pack is the stored, de-identified form of one log. It has a line of JSON for each session, then
// a line with the outline, and last a line with the outline's offset. The outline or a single
// session can therefore be read without reading the rest.
import {
  appendFileSync,
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { tempPathFor } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import { parseFields } from '../../platform/json-lines.js';
import type { SurveyedLog } from '../importing/survey.js';
import type { Replaced, Scrubber } from '../privacy/scrubber.js';
import type { SegmentStep } from '../segments.js';

export type ByteRange = [offset: number, length: number];

export interface StoredSession {
  source: string;
  cwd?: string;
  steps: SegmentStep[];
}

/** What the index needs in order to find a session's segments and copies without reading its text. */
export interface SessionOutline {
  id: string;
  format: string;
  source: string;
  /** Where the session's line is in the pack. */
  place: ByteRange;
  /** Eight bytes for each step, in base64. All copies of a step have the same key. */
  keys: string;
  /** For each step: how many calls the agent made, or -1 if the step is not the agent's. */
  calls: number[];
  /** Hashes of the agent's first outputs. An older pack gains these when it is next rewritten. */
  opening?: string[];
  /** Hashes of the agent's first long messages. */
  remarks?: string[];
  /** The time of the agent's first step. */
  began?: string;
  /** The first step and the shortened request of each segment. */
  tasks: { start: number; request: string }[];
}

export interface Outline {
  /** The id of the scrubber that the pack has been through. */
  rules: string;
  files: Omit<SurveyedLog, 'path'>[];
  replaced: Replaced;
  /** The length of the log's text before scrubbing. Of two copies of a log, the longer one counts. */
  weight: number;
  sessions: SessionOutline[];
}

const trailerLength = 16;

export const getPackPath = (store: string, name: string): string =>
  join(store, 'logs', name.slice(0, 2), `${name}.jsonl`);

/** Lists the names of the packs, and removes any that a killed import left half written. */
export function listPacks(store: string): string[] {
  const logs = join(store, 'logs');
  const folders = existsSync(logs) ? readdirSync(logs).filter((name) => /^\w\w$/.test(name)) : [];
  return folders.flatMap((folder) =>
    readdirSync(join(logs, folder)).flatMap((name) => {
      if (name.endsWith('.tmp')) rmSync(join(logs, folder, name));
      return /^(\w+-\w+)\.jsonl$/.exec(name)?.[1] ?? [];
    }),
  );
}

/** Writes a pack one session at a time. The pack appears only when it is complete. */
export class PackWriter {
  private readonly temporaryPath: string;
  private size = 0;

  constructor(private readonly path: string) {
    this.temporaryPath = tempPathFor(path);
  }

  add(value: StoredSession | Outline): ByteRange {
    const line = Buffer.from(`${JSON.stringify(value)}\n`);
    mkdirSync(dirname(this.path), { recursive: true });
    appendFileSync(this.temporaryPath, line);
    this.size += line.length;
    return [this.size - line.length, line.length];
  }

  finish(outline: Outline): void {
    const [offset] = this.add(outline);
    appendFileSync(this.temporaryPath, `${String(offset).padStart(trailerLength - 1)}\n`);
    renameSync(this.temporaryPath, this.path);
  }
}

/** Reads part of a file. A damaged pack may give a range that makes no sense, which reads as empty. */
function readRange(path: string, [offset, length]: ByteRange): string {
  if (!Number.isInteger(offset) || offset < 0 || length <= 0 || !existsSync(path)) return '';
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.toString('utf8', 0, readSync(file, bytes, 0, length, offset));
  } finally {
    closeSync(file);
  }
}

/** Returns undefined if the pack is missing or damaged. */
export function readOutline(path: string): Outline | undefined {
  const end = (statSync(path, { throwIfNoEntry: false })?.size ?? 0) - trailerLength;
  const offset = Number(readRange(path, [end, trailerLength]));
  return parseFields(readRange(path, [offset, end - offset])) as Outline | undefined;
}

export function readSession(path: string, place: ByteRange): StoredSession {
  const session = parseFields(readRange(path, place)) as StoredSession | undefined;
  if (session) return session;
  const hint = 'Import its log again, with --again.';
  throw new InputError({ file: path, message: 'this stored log is missing or damaged', hint });
}

/**
 * De-identifies a session. The scrubber gets the log's texts as lists rather than objects, because
 * it also replaces keys, and a user's pattern must not rename the pack's own fields.
 */
export function scrubSession(scrubber: Scrubber, { source, cwd, steps }: StoredSession) {
  const stepTexts = steps.map(({ message, reasoning, subagent, calls }) => {
    const callTexts = calls.map(
      ({ tool, arguments: given, output, shown, command, cwd, wrote, read }) =>
        [tool, given, output, shown, command, cwd, wrote, read] as const,
    );
    return [message, reasoning, subagent, callTexts] as const;
  });
  // Only the command shows that the short output of `cat password.txt` is a secret.
  const clues = steps
    .flatMap(({ calls }) => calls)
    .filter(({ command, output }) => command && output.length < 500)
    .map(
      ({ command = '', output }) =>
        `${command.slice(-200)}\n${output.trim().split('\n').at(-1) ?? ''}`,
    );
  const { data, replaced } = scrubber.scrub([source, cwd, stepTexts] as const, clues);
  const [cleanSource, cleanCwd, cleanTexts] = data;
  const clean = steps.map(({ source, timestamp, midTurn, calls }, at): SegmentStep => {
    const [message, reasoning, subagent, callTexts] = cleanTexts[at] as (typeof stepTexts)[number];
    return {
      source,
      message,
      reasoning,
      subagent,
      timestamp: timestamp && /^[\d:.+TZ -]+$/.test(timestamp) ? timestamp : undefined,
      midTurn,
      calls: callTexts.map(([tool, given, output, shown, command, cwd, wrote, read], number) => ({
        id: `${at + 1}.${number + 1}`,
        tool,
        arguments: given,
        output,
        shown,
        command,
        cwd,
        wrote,
        read,
        exitCode: calls[number]?.exitCode ?? null,
        cut: calls[number]?.cut,
      })),
    };
  });
  return { session: { source: cleanSource, cwd: cleanCwd, steps: clean }, replaced };
}
