import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { TSchema } from '@sinclair/typebox';
import { withDatasetLock } from '../../dataset/private-folder.js';
import { writeAtomic } from '../../platform/atomic.js';
import { groupBy } from '../../stats/summary.js';
import {
  opinionFile,
  opinionsText,
  readOpinions,
  slotOf,
  type Lines,
  type SegmentOpinion,
} from './opinion-file.js';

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
