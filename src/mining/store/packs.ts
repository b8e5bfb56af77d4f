import {
  closeSync,
  existsSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { tempPathFor } from '../../platform/atomic.js';
import { InputError } from '../../platform/errors.js';
import { parseFields } from '../../platform/json-lines.js';
import type { SurveyedLog } from '../importing/survey.js';
import type { Replaced, Scrubber } from '../privacy/scrubber.js';
import type { SegmentStep } from '../segments.js';

// A pack holds one log: a session on each line, then the outline, then the outline's offset.

export interface StoredSession {
  source: string;
  cwd?: string;
  steps: SegmentStep[];
}

/** All that it takes to find a session's segments and copies without reading its text. */
export interface SessionOutline {
  id: string;
  format: string;
  source: string;
  /** The offset and length of its line. */
  place: [number, number];
  /** Eight bytes for each step, in base64. Copies of a step have the same. */
  keys: string;
  /** For each step: how many calls the agent made, or -1 if the step is not the agent's. */
  calls: number[];
  /** Digests of the agent's first moves. An older pack gains them when it is next rewritten. */
  opening?: string[];
  /** The time of the agent's first step. */
  began?: string;
  tasks: { start: number; request: string }[];
}

export interface Outline {
  rules: string;
  files: Omit<SurveyedLog, 'path'>[];
  replaced: Replaced;
  /** The length of its text as it was read. Of two copies, the fuller one counts. */
  weight: number;
  sessions: SessionOutline[];
}

const trailerLength = 16;

export const packPath = (store: string, name: string): string =>
  join(store, 'logs', name.slice(0, 2), `${name}.jsonl`);

/** Every pack's name. What a killed import left half written is removed. */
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

/** Writes a pack a session at a time. It appears whole or not at all. */
export class PackWriter {
  private readonly draft: string;
  private file?: number;
  private size = 0;

  constructor(private readonly path: string) {
    this.draft = tempPathFor(path);
  }

  add(value: StoredSession | Outline): [number, number] {
    const line = Buffer.from(`${JSON.stringify(value)}\n`);
    if (this.file === undefined) mkdirSync(dirname(this.path), { recursive: true });
    writeFileSync((this.file ??= openSync(this.draft, 'w')), line);
    this.size += line.length;
    return [this.size - line.length, line.length];
  }

  finish(outline: Outline): void {
    const [offset] = this.add(outline);
    const file = this.file as number;
    writeFileSync(file, `${`${offset}`.padStart(trailerLength - 1)}\n`);
    closeSync(file);
    renameSync(this.draft, this.path);
  }
}

type Read = (offset: number, length: number) => string;

function readPart(path: string, find: (read: Read, size: number) => string): unknown {
  if (!existsSync(path)) return undefined;
  const file = openSync(path, 'r');
  const read: Read = (offset, length) => {
    if (!(offset >= 0 && length > 0)) return '';
    const bytes = Buffer.allocUnsafe(length);
    return bytes.toString('utf8', 0, readSync(file, bytes, 0, length, offset));
  };
  try {
    return parseFields(find(read, fstatSync(file).size));
  } finally {
    closeSync(file);
  }
}

/** Undefined for a pack that is absent or damaged. */
export const readOutline = (path: string) =>
  readPart(path, (read, size) => {
    const offset = Number(read(size - trailerLength, trailerLength));
    return Number.isInteger(offset) ? read(offset, size - trailerLength - offset) : '';
  }) as Outline | undefined;

export function readSession(path: string, place: [number, number]): StoredSession {
  const session = readPart(path, (read) => read(...place));
  if (session) return session as StoredSession;
  const hint = 'Import its log again, with --again.';
  throw new InputError({ file: path, message: 'this stored log is missing or damaged', hint });
}

/** Only what the log said is gone over, so a user's pattern cannot rename our own fields. */
export function scrubSession(
  scrubber: Scrubber,
  { source, cwd, steps }: StoredSession,
): { session: StoredSession; replaced: Replaced } {
  const said = steps.map(({ message, reasoning, subagent, calls }) => {
    const made = calls.map(
      ({ tool, arguments: given, output, shown, command, cwd, wrote, read }) =>
        [tool, given, output, shown, command, cwd, wrote, read] as const,
    );
    return [message, reasoning, subagent, made] as const;
  });
  // Only its command shows that the short output of `cat password.txt` is a secret.
  const clues = steps
    .flatMap(({ calls }) => calls)
    .filter(({ command, output }) => command && output.length < 500)
    .map(
      ({ command = '', output }) =>
        `${command.slice(-200)}\n${output.trim().split('\n').at(-1) ?? ''}`,
    );
  const { data, replaced } = scrubber.scrub([source, cwd, said] as const, clues);
  const clean = steps.map(({ source, timestamp, midTurn, calls }, at) => {
    const [message, reasoning, subagent, made] = data[2][at] as (typeof said)[number];
    return {
      source,
      message,
      reasoning,
      subagent,
      timestamp: timestamp && /^[\d:.+TZ -]+$/.test(timestamp) ? timestamp : undefined,
      midTurn,
      calls: made.map(([tool, given, output, shown, command, cwd, wrote, read], number) => ({
        id: `${at + 1}.${number + 1}`,
        ...{ tool, arguments: given, output, shown, command, cwd, wrote, read },
        exitCode: calls[number]?.exitCode ?? null,
        cut: calls[number]?.cut,
      })),
    };
  });
  return { session: { source: data[0], cwd: data[1], steps: clean }, replaced };
}
