import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { TSchema } from '@sinclair/typebox';
import { toFileName, type Settling } from '../../annotation/consensus.js';
import { withDatasetLock } from '../../dataset/dataset.js';
import { refuseNewerFormat } from '../../dataset/stored.js';
import { findSchemaProblems } from '../../dataset/validation.js';
import { writeAtomic } from '../../platform/atomic.js';
import { groupBy } from '../../platform/collections.js';
import { InputError } from '../../platform/errors.js';
import { hashJson } from '../../platform/hash.js';
import { decodeText } from '../../platform/text-file.js';

export interface SegmentOpinion extends Settling {
  format: 1;
  segment: string;
}

/** A file's opinions by their slots. Each keeps its text, so that a save touches one line alone. */
export type Lines<T> = Map<string, { opinion: T; text: string }>;

/** An opinion replaces the one in its slot. Slots sort by segment. */
export const slotOf = ({ segment, kind, content_hash, settles }: SegmentOpinion): string =>
  `${segment} ${kind} ${content_hash}${settles ? ' settles' : ''}`;

export const opinionFile = (reviewer: string): string => `${toFileName(reviewer)}.jsonl`;

function parseLine(file: string, line: number, text: string, schema: TSchema): SegmentOpinion {
  const wrong = (message: string, hint?: string) => new InputError({ file, line, message, hint });
  if (/^([<=>|])\1{6}/.test(text)) {
    throw wrong('a git conflict marker', 'Remove the markers, and keep one line for each segment.');
  }
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    throw wrong('not valid JSON', 'Mend the line or remove it: each holds one opinion.');
  }
  refuseNewerFormat(file, data);
  const [problem] = findSchemaProblems(schema, data);
  if (problem) throw wrong(problem.message.replace(/^the file/, 'the line'), problem.hint);
  return data as SegmentOpinion;
}

/** Refuses the whole file over one bad line, since the next save would otherwise drop that line. */
export function readOpinions<T extends SegmentOpinion>(
  path: string,
  file: string,
  schema: TSchema,
): Lines<T> {
  const content = decodeText(file, readFileSync(path), Infinity);
  const lines: Lines<T> = new Map();
  let owner: string | undefined;
  for (const [at, raw] of content.split('\n').entries()) {
    const [line, text] = [at + 1, raw.trim()];
    if (!text) continue;
    const opinion = parseLine(file, line, text, schema) as T;
    if (
      opinion.reviewer !== owner &&
      opinionFile(opinion.reviewer) !== basename(file).normalize()
    ) {
      const hint = `Move it to ${opinionFile(opinion.reviewer)}.`;
      throw new InputError({ file, line, message: `this line is ${opinion.reviewer}'s`, hint });
    }
    owner = opinion.reviewer;
    const twin = lines.get(slotOf(opinion));
    if (twin && hashJson(twin.opinion) !== hashJson(opinion)) {
      const message = `a second opinion on ${opinion.segment}`;
      throw new InputError({ file, line, message, hint: 'Keep one of the two lines.' });
    }
    lines.set(slotOf(opinion), { opinion, text });
  }
  return lines;
}

export const opinionsText = (lines: Lines<unknown>): string =>
  [...lines.keys()]
    .sort()
    .map((slot) => `${lines.get(slot)?.text}\n`)
    .join('');

function stampOf(path: string): string {
  const stat = statSync(path, { throwIfNoEntry: false });
  return stat ? `${stat.ino} ${stat.size} ${stat.mtimeMs}` : '';
}

/** A folder of opinions on segments, one file for each reviewer, held in memory. */
export class Ledger<T extends SegmentOpinion> {
  private readonly files = new Map<string, { stamp: string; lines: Lines<T> }>();
  private bySegment = new Map<string, T[]>();

  constructor(
    private readonly root: string,
    private readonly folder: string,
    private readonly schema: TSchema,
  ) {
    this.refresh();
  }

  on(segment: string): T[] {
    return this.bySegment.get(segment) ?? [];
  }

  all(): T[] {
    return [...this.files.values()].flatMap(({ lines }) =>
      Array.from(lines.values(), ({ opinion }) => opinion),
    );
  }

  /** Reads the files that have changed since, as they do with a pull or in another terminal. */
  refresh(): void {
    const path = join(this.root, this.folder);
    const present = (existsSync(path) ? readdirSync(path) : []).filter((name) =>
      /^[^.].*\.jsonl$/.test(name),
    );
    const changed = [...new Set([...present, ...this.files.keys()])].flatMap((name) => {
      const stamp = stampOf(join(path, name));
      if (stamp === this.files.get(name)?.stamp) return [];
      const lines: Lines<T> = stamp
        ? readOpinions(join(path, name), `${this.folder}/${name}`, this.schema)
        : new Map<string, never>();
      return [{ name, stamp, lines }];
    });
    for (const { name, ...file } of changed) this.files.set(name, file);
    if (changed.length) this.bySegment = groupBy(this.all(), ({ segment }) => segment);
  }

  /** Saves the opinion that `make` gives in view of the files as they now are. */
  save(make: () => T): { file: string } {
    return withDatasetLock({ root: this.root }, () => {
      this.refresh();
      return this.write(make());
    });
  }

  private write(opinion: T): { file: string } {
    const name = opinionFile(opinion.reviewer);
    const path = join(this.root, this.folder, name);
    const lines: Lines<T> = new Map(this.files.get(name)?.lines);
    const earlier = lines.get(slotOf(opinion))?.opinion;
    lines.set(slotOf(opinion), { opinion, text: JSON.stringify(opinion) });
    writeAtomic(path, opinionsText(lines));
    this.files.set(name, { stamp: stampOf(path), lines });
    const others = this.on(opinion.segment).filter((each) => each !== earlier);
    this.bySegment.set(opinion.segment, [...others, opinion]);
    return { file: `${this.folder}/${name}` };
  }
}
